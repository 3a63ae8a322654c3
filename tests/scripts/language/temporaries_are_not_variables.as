// Changing a converted or chosen string leaves the variable that it came from alone.
void main() {
    string name = "a";
    string(name) += "b";
    (true ? name : "other") += "c";
    println(name); // expect: a
}
