// Words come from the command line and from `#define`.
// args: -D SERVER
#define VERBOSE

void main() {
#if SERVER && !CLIENT
    println("server"); // expect: server
#elif VERBOSE
    it's not even $ made of tokens
#endif
#undef VERBOSE
#ifndef VERBOSE
    println("quiet"); // expect: quiet
#endif
}
