// The destructors of a garbage cycle see it intact, and run once even if one of them brings it back.
class Twin {
    Twin@ other;
    bool rescues;
    ~Twin() {
        if (other.other is this) destroyed++;
        if (rescues) @rescued = this;
    }
}

Twin@ rescued;
int destroyed = 0;

void litter(bool rescues) {
    Twin a, b;
    @a.other = b;
    @b.other = a;
    a.rescues = rescues;
}

void main() {
    litter(true);
    int pairs = 1;
    for (; rescued is null; pairs++) litter(false);
    println("" + (rescued.other.other is rescued)); // expect: true
    println("" + (destroyed > 0 && destroyed % 2 == 0 && destroyed <= 2 * pairs)); // expect: true
}
