// A property's accessors are called to read, assign and modify it. Inside them its name is the field.
class Gauge {
    private int level = 1;
    int level {
        get const { print("get "); return level; }
        set { print("set "); level = value; }
    }
}
Gauge gauge;
Gauge@ find() { print("find "); return gauge; }

void main() {
    find().level += 4;
    println("" + gauge.level); // expect: find get set get 5
}
