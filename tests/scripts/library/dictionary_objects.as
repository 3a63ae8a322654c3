// A dictionary copies an object, and shares one that is given by handle.
class Animal { int legs = 4; }
class Bird : Animal {}
funcdef int Count();
int three() { return 3; }

void main() {
    Bird bird;
    dictionary d;
    d.set("copy", bird);
    @d["shared"] = bird;
    d.set("function", @three);
    bird.legs = 2;
    println(cast<Bird>(d["copy"]).legs + " " + cast<Animal>(d["shared"]).legs + " " + cast<Count>(d["function"])()); // expect: 4 2 3
    dictionary other = d;
    cast<Bird>(d["copy"]).legs = 9;
    println(cast<Bird>(other["copy"]).legs + " " + (cast<Bird>(other["shared"]) is bird)); // expect: 4 true
    const Bird@ fixed = bird;
    d.set("const", @fixed);
    Bird@ found;
    println(d.get("const", @found) + " " + d.get("const", @fixed) + " " + (cast<dictionary>(d["copy"]) is null)); // expect: false true true
}
