// A coroutine cannot be suspended from inside a library function.
void main() {
    array<int> a = {2, 1};
    a.sort(function(x, y) { yield(); return x < y; }); // exception: Cannot suspend here
}
