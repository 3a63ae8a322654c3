void reference(int &inout n) {} // error: `&inout` is only for objects
void gap(int a = 1, int b) {} // error: needs a default value too
void promise(); // error: without a definition
void marked() final {} // error: only a method
