// Destructors that make more of their kind stop at the depth limit, and later ones run again.
class Hydra { ~Hydra() { Hydra left, right; } }
class Bell { ~Bell() { println("rung"); } }

void main() {
    { Hydra first; }
    { Bell bell; } // expect: rung
}
