// `auto` is a handle wherever it can be.
class Door { int id = 1; }

void main() {
    Door door;
    auto same = door;
    same.id = 2;
    auto half = 1 / 2.0f;
    const auto size = 3;
    switch (3) { case size: println(door.id + " " + half); } // expect: 2 0.5
}
