// What a loop reads is kept in a register only if nothing in the loop can change it, by any name.
class Box { int value = 1; array<int> items = {1, 2, 3}; Box@ next; }
class Bump { ~Bump() { limit--; } }

int limit = 6;
array<int> queue = {1};

int throughAlias(Box@ read, Box@ written) {
    int sum = read.value;
    for (int i = 0; i < 3; i++) {
        sum += read.value;
        written.value *= 2;
    }
    return sum;
}

int whileGrowing(array<int>@ read, array<int>@ written) {
    int sum = read[0];
    for (uint i = 0; i < read.length(); i++) {
        if (i < 40) written.insertLast(1);
        read[0] += 1;
        sum += read[i];
    }
    return sum;
}

int afterNull(Box@ box, int turns) {
    int sum = 0;
    for (int i = 0; i < turns; i++) sum += box is null ? 1 : box.value;
    return sum;
}

void main() {
    Box one, other;
    println(throughAlias(one, other) + " " + throughAlias(one, one)); // expect: 4 8
    println(whileGrowing(queue, queue) + " " + queue[0]); // expect: 43 42
    println(afterNull(null, 3) + " " + afterNull(one, 2)); // expect: 3 16

    int turns = 0;
    for (int i = 0; i < limit; i++) {
        Bump bump;
        turns++;
    }
    println("" + turns); // expect: 3

    for (int i = 0; i < limit; i++) {
        for (int j = 0; j < 2; j++) limit -= j;
        turns++;
    }
    println("" + turns); // expect: 5

    @one.next = one;
    @other.next = other;
    int sum = one.next.value;
    for (int i = 0; i < 2; i++) {
        sum += one.next.value;
        @one.next = other;
    }
    println("" + sum); // expect: 24

    sum = one.items[2];
    try {
        for (int i = 0; i < 2; i++) {
            sum += one.items[2];
            one.items.removeLast();
        }
    } catch {
        println(sum + " " + getExceptionInfo()); // expect: 6 Index out of bounds
    }
}
