// However its path is spelt, a file is found and read once.
// args: -I _parts
#include "_parts\_greeting.as";
#include "_PARTS/_Greeting"
#include "/_greeting.as"
#include "include_spellings.as"

void main() {
    println(greeting()); // expect: hello
}
