// `&out` is a temporary that is assigned after the call, with a conversion if need be.
int seen = 1;
void produce(int &out a, string &out b = void) { a = 7; b = "text"; println("during " + seen); }

void main() {
    produce(seen); // expect: during 1
    println("after " + seen); // expect: after 7
    double real;
    string text;
    produce(real, text); // expect: during 7
    println(real + text); // expect: 7text
}
