// A function's local objects are destroyed before the reference that it returns is found.
int turn = 0;
class Turn { ~Turn() { turn++; } }
class Board {
    array<int> scores = {10, 20};
    int &score() { Turn ending; return scores[turn]; }
}

void main() {
    println("" + Board().score()); // expect: 20
}
