class Door {
    Dor() {} // error: has no return type
    ~Window() {} // error: the destructor of `Door`
    void Door() {} // error: only a constructor
    void open() delete; // error: can be deleted
}
class Wall { ~Wall(int n) {} } // error: has no parameters
