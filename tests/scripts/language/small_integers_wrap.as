// A result is wrapped to fit the variable that takes it.
void main() {
    uint8 byte = 250;
    byte += 10;
    int8 tiny = 127;
    tiny++;
    println(byte + " " + tiny + " " + -tiny); // expect: 4 -128 -128
}
