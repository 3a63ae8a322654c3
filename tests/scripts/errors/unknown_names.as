class Door { bool open; }

void main() {
    Door door;
    Dor other; // error: there is no type named `Dor`
    dor.open = true; // error: named `dor`
    door.opne = true; // error: has no member named `opne`
    Missing::call(); // error: named `Missing::call`
    int n = Door; // error: is a type
    { int inner = 0; }
    inner++; // error: named `inner`
    using namespace Nowhere; // error: no namespace
}
