// Strings are compared a word at a time, whatever lies beyond their ends.
class Named { string name; }

void main() {
    const string alphabet = "abcdefghijklmnopqrst";
    int wrong = 0;
    for (uint length = 0; length <= 18; length++) {
        string cut = alphabet + "!", copy = alphabet.substr(0, length);
        cut.resize(length);
        if (cut != copy || copy != cut || cut == copy + "x" || (cut == "") != (length == 0)) wrong++;
        for (uint at = 0; at < length; at++) {
            string other = copy;
            other[at] ^= 0x80;
            if (other == cut) wrong++;
        }
    }
    println("" + wrong); // expect: 0

    // A string of one byte is shared, so changing it makes a copy.
    string letter = alphabet.substr(1, 1);
    letter[0] = 65;
    letter += "!";
    println(letter + alphabet.substr(1, 1)); // expect: A!b

    // A field that is read once stays alive while it is replaced.
    Named named;
    named.name = "n" + 1;
    string before = named.name;
    named.name = formatInt(22);
    named.name += named.name;
    println(before + named.name); // expect: n12222
}
