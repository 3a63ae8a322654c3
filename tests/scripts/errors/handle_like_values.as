class Door {}

void main() {
    Door door;
    ref a = door; // error: has no `opAssign`
    Door@ handle = door;
    door = @handle; // error: cannot convert `Door@`
}
