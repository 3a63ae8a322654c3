// A returned reference to a byte changes that string, and no copy of it.
class Buffer {
    string bytes = "abc";
    uint8 &opIndex(uint i) { return bytes[i]; }
}

void main() {
    Buffer buffer;
    string before = buffer.bytes;
    buffer[0] = 65;
    buffer[2]++;
    println(buffer.bytes + " " + before); // expect: Abd abc
}
