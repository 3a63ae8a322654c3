// A funcdef in a class is named through the class.
class Button {
    funcdef void Click(Button@);
    Click@ click;
    string label = "ok";
}

void main() {
    Button button;
    Button::Click@ handler = function(b) { println(b.label); };
    @button.click = handler;
    button.click(button); // expect: ok
}
