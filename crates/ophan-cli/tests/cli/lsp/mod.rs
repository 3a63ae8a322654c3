//! `ophan lsp`, driven over standard input and output as an editor drives it.

mod client;
mod completion;
mod damage;
mod diagnostics;
mod hosts;
mod names;
mod protocol;

const DOOR: &str = "\
/// Something that opens.
class Door {
    /// How fast it swings.
    float speed = 1;
    private int secret;
    int width { get { return 2; } }

    Door() {}
    Door(float start, bool locked = false) { speed = start; }
    /** Swings it open.
     *  Slowly. */
    bool open(float angle, int times = 1) { return angle > speed; }
    bool open(const string &in key) { return false; }
}
namespace World { enum Side { Left, Right } const int FLOORS = 3; void quake() {} }
";
