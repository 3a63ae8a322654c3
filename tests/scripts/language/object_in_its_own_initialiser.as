// An object cannot be used before it is built.
class Door {}

void main() {
    Door door( // warning: used before it is built
        door); // exception: Null pointer access
}
