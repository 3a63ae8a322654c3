class Base {}
mixin class Child : Base {} // error: only list interfaces
mixin class Built { Built() {} } // error: cannot have constructors
class User : Child, Built {}
Built value; // error: a mixin class
