// args: --option unsafe_references=true
// A constructor that takes a reference to a handle is not a copy constructor.
class Token {
    int id = 0;
    Token() {}
    Token(Token@ &other) { @other = null; id = -1; }
}
int read(Token token) { return token.id; }

void main() {
    Token token;
    token.id = 7;
    println("" + read(token)); // expect: 7
}
