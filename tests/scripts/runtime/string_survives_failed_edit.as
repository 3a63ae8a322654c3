// A string is moved out of its place to be changed, and must be back if that raises.
class Note { string text = "kept in a field"; }

void main() {
    string local = "kept";
    local += " here";
    Note note;
    try { local[99] = 65; } catch {}
    try { note.text.erase(99, 1); } catch {}
    println(local + ", " + note.text); // expect: kept here, kept in a field
}
