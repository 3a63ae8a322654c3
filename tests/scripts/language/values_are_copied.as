// Strings and plain values are copied by assignment, and changed in their place.
class Body { Vector3 at; string name; }

void main() {
    Body body;
    Vector3 before = body.at;
    body.at.x += 2;
    body.at += Vector3(1, 1, 1);
    body.name = 12;
    string name = body.name;
    body.name[0] = 0x39;
    println(before.x + " " + body.at.x + " " + name + " " + body.name); // expect: 0 3 12 92
}
