// Unlike arguments, the items of a list are evaluated from first to last.
string trace;
int note(int n) { trace += n; return n; }

void main() {
    array<int> numbers = {note(1), note(2)};
    dictionary table = {{"" + note(3), note(4)}};
    complex point = {note(5), note(6)};
    println(trace); // expect: 123456
}
