// Calling an import that the host has not bound raises.
import int score() from "rules";

void main() {
    score(); // exception: Unbound function called
}
