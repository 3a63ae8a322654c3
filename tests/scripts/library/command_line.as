// With no arguments, the list is empty.
void main() { println("" + getCommandLineArgs().length()); } // expect: 0
