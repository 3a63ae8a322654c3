// args: --max-heap 16M
// What a chain of `+` gives takes hardly more memory than its text.
void main() {
    string body;
    body.resize(100000);
    array<string> pages;
    for (int i = 0; i < 140; i++) pages.insertLast("<p>" + body + "</p> and a few more words" + i);
    println("" + pages.length()); // expect: 140
}
