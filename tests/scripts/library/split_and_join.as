// Splitting keeps empty pieces, so joining gives the text back.
void main() {
    array<string>@ pieces = ",a,,b,".split(",");
    println(pieces.length() + " " + join(pieces, "|")); // expect: 5 |a||b|
    println(join("a--b---c".split("--"), "+") + " " + "".split(",").length()); // expect: a+b+-c 1
    println("[" + join(array<string>(), ",") + "]"); // expect: []
}
