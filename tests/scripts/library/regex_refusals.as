// A pattern that is wrong, or that could not be matched in linear time, raises an exception.
void refuse(const string &in pattern) {
    try { "text".regexFind(pattern); } catch { println(getExceptionInfo().substr(0, 26)); }
}

void main() {
    refuse("("); // expect: Invalid regular expression
    refuse("(a)\\1"); // expect: Invalid regular expression
    refuse("a(?=b)"); // expect: Invalid regular expression
    refuse("((a{999}){999}){999}"); // expect: Invalid regular expression
}
