class Base {
    private int secret;
    protected int family;
    private void hide() {}
    protected void share() {}
}
class Derived : Base {
    void test() {
        family = 1;
        share();
        secret = 1; // error: a private field
        hide(); // error: is private
    }
}

void main() {
    Base base;
    base.family = 1; // error: a protected field
    base.share(); // error: is protected
}
