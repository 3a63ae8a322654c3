// args: --option character_literals=true --option multiline_strings=true --option unicode_identifiers=true
// Characters are numbers, strings may span lines, and names may go beyond ASCII.
void main() {
    string größe = "a
b";
    println(größe.length() + " " + (größe[0] == 'a') + " " + 'é'); // expect: 3 true 233
}
