// A byte order mark, CRLF and Latin-1 (é) change neither results nor line numbers.
void main() {
	println("" + "café".length()); // expect: 5
	println("" + """
ab
""".length()); // expect: 3
	throw("here"); // exception: here
}