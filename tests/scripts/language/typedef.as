// A typedef is another name for a primitive type.
typedef double real;

void main() {
    real half = real(1) / 2;
    println("" + half); // expect: 0.5
}
