// Calling a null function handle raises.
funcdef void Action();

void main() {
    Action@ action;
    action(); // exception: Unbound function called
}
