// args: --option property_accessors=host
class Gauge {
    int level { get { return 0; } } // error: does not allow scripts to declare properties
}

int main() { return datetime().year; }
