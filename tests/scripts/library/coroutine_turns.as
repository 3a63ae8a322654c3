// Coroutines take turns in the order of their creation, and run on after main has ended.
void count(dictionary@ args) {
    string name = string(args["name"]);
    for (int i = 0; i < int(args["turns"]); i++) {
        print(name + i + " ");
        if (name == "a" && i == 1) createCoRoutine(count, dictionary = {{"name", "c"}, {"turns", 3}});
        yield();
    }
    if (name == "c") println("end"); // expect: main a0 b0 again a1 b1 c0 a2 c1 c2 end
}

void main() {
    createCoRoutine(count, dictionary = {{"name", "a"}, {"turns", 3}});
    createCoRoutine(count, dictionary = {{"name", "b"}, {"turns", 2}});
    createCoRoutine(null, null);
    print("main ");
    yield();
    print("again ");
}
