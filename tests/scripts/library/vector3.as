// Vector3 is a value, with the usual operators.
string show(const Vector3 &in v) { return v.x + "," + v.y + "," + v.z; }

void main() {
    Vector3 a(1, 2, 3), b = a, zero;
    b.y = -4;
    (a += b) *= 0.5f;
    println(show(a) + " " + show(-b / 2) + " " + show(2 * a - b) + " " + show(zero)); // expect: 1,-1,3 -0.5,2,-1.5 1,2,3 0,0,0
    println(a.dot(b) + " " + show(a.cross(b)) + " " + Vector3(2, 3, 6).length()); // expect: 14 9,0,-3 7
}
