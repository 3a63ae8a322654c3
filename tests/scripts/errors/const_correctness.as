class Door {
    int width;
    void open() {}
    void peek() const {
        width = 1; // error: read-only
        open(); // error: not a `const` method
    }
}

void main() {
    const int limit = 1;
    limit = 2; // error: cannot be changed
    Door door;
    const Door@ view = door;
    view.width++; // error: read-only
    view.open(); // error: not a `const` method
    Door@ loose = view; // error: cannot convert `const Door@` to `Door@`
    Door@ const pinned = door;
    @pinned = null; // error: read-only
}
