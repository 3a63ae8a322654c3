// args: --option unsafe_references=true
// `&inout` takes any type, and a reference keeps what it refers to alive.
class Door {}
void swap(int &a, int &b) { int old = a; a = b; b = old; }
void replace(Door@ &door) { @door = Door(); }
int &dangling() { array<int> local = {7}; return local[0]; }

void main() {
    int one = 1;
    array<int> more = {2};
    swap(one, more[0]);
    Door@ door;
    replace(door);
    println(one + " " + more[0] + " " + (door is null) + " " + dangling()); // expect: 2 1 false 7
}
