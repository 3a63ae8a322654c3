// Calling a null function handle has an exception of its own.
funcdef void Action();

void main() {
    Action@ action;
    action(); // exception: Unbound function called
}
