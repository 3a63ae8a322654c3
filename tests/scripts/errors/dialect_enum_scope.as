// args: --option require_enum_scope=true
enum Side { Left }

void main() {
    Side scoped = Side::Left;
    Side bare = Left; // error: named `Left`
}
