// Using the object of a null handle raises.
class Door { bool open; }

void main() {
    Door@ door;
    door.open = true; // exception: Null pointer access
}
