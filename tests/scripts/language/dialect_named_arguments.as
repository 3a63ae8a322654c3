// args: --option named_arguments=warn
// `=` names an argument.
void move(int x = 0, int y = 0) { println(x + " " + y); }

void main() {
    move(y = 2); // warning: named with `=`
    // expect: 0 2
}
