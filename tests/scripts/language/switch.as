// Cases run on until `break`, and `continue` belongs to the loop around.
const int Two = 2;

void main() {
    for (int i = 0; i < 5; i++) {
        switch (i) {
        case 0:
            print("zero ");
        case 1:
            print("low ");
            break;
        case Two:
            continue;
        default:
            print("high ");
        }
        print("| ");
    }
    println("end"); // expect: zero low | low | high | high | end
}
