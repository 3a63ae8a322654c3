// An array of objects has to be able to build them; an array of handles does not.
class Key { Key(int code) {} }

array<Key@> fine;
array<Key> wrong; // error: no default constructor
