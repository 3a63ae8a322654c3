// A lambda's parameter types choose between funcdefs.
funcdef void OnCount(int);
funcdef void OnText(const string &in);
void on(OnCount@ handler) { handler(1); }
void on(OnText@ handler) { handler("one"); }

void main() {
    on(function(int n) { println("count " + n); }); // expect: count 1
    on(function(const string &in text) { println("text " + text); }); // expect: text one
}
