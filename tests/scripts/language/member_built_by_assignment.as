// A constructor's first assignment to a field builds it, in place of its initialiser.
class Part { Part(int id) { print("part" + id + " "); } }
class Whole {
    Part part(0);
    Whole() {}
    Whole(bool big) {
        if (big) part = Part(2);
        else part = Part(1);
    }
}

void main() {
    Whole a, b(true), c(false);
    println("done"); // expect: part0 part2 part1 done
}
