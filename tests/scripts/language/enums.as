// A value follows the one before it, may depend on later declarations, and has the enum's own size.
enum Step { First, Third = Gap + 1, Fourth }
const int Gap = Late - 1;
enum Other { Late = 2, First = 9 }
enum Mask : uint8 { All = 0xFF }
enum Wide : int64 { Big = 0x100000000 }

void main() {
    Other other = First;
    println(Step::First + " " + Third + " " + Fourth + " " + other); // expect: 0 2 3 9
    println(All + " " + Big + " " + Mask(257)); // expect: 255 4294967296 1
}
