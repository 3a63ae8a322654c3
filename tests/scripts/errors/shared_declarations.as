class Local {}
shared class Heir : Local {} // error: not shared
shared void take(Local@ local) {} // error: not shared
external shared class Absent; // error: no earlier module
