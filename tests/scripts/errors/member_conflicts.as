class Base { int size; void grow() {} }
class Derived : Base {
    int size; // error: already the name of a field of `Base`
    int grow; // error: already the name of a method
    const int fixed = 1; // error: cannot be `const`
}
