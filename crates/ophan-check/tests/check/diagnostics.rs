//! Diagnostics as a script's author sees them.

use crate::Session;

macro_rules! snapshots {
    ($($name:ident: $source:literal)*) => {$(
        #[test]
        fn $name() {
            insta::with_settings!({ omit_expression => true }, {
                insta::assert_snapshot!(Session::default().render($source.trim_start()));
            });
        }
    )*};
}

snapshots! {
    misspelled_names: "
class Door { bool open; }
enum Side { Left, Right }
void main() {
    Door front;
    front.opne = true;
    fornt.open = true;
    Side side = Side::Rihgt;
    flaot width;
}"
    candidates: r#"
void move(int steps) {}
void move(float x, float y) {}
void move(const string &in place, bool run = false) {}
void turn(int8 degrees) {}
void turn(int16 degrees) {}
void main() {
    move("hall", 2);
    turn(90);
}"#
    one_candidate: r#"
class Door { void open(float speed) {} }
void test(Door@ door, const Door@ view) {
    door.open("fast");
    door.open(pace: 2);
    view.open(1);
}"#
    conversions: "
enum Side { Left }
class Base {}
class Door : Base {}
void test(Base@ base) {
    Door@ door = base;
    Side side = 1;
    if (base) base = null;
}"
    the_other_place: "
interface Named { string name(); }
class Door : Named { private int code; }
int count;
void count() {}
int peek(Door@ door) { return door.code; }"
    missing_return: "
int sign(int n) {
    if (n < 0) return -1;
    else if (n > 0) return 1;
}"
    default_argument: "
void wait(int frames = delay) {}
void main() {
    int delay = 3;
    wait();
}"
    constructors: "
class Door {
    int width;
    Door(bool wide) {
        if (wide) width = 2;
    }
}"
    warnings: "
int round(float real, uint count) {
    int whole = real;
    if (whole < count) { int whole = 0; }
    return whole;
}"
}
