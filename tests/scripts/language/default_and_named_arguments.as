// A default is evaluated at each call, in the function's namespace, and never sees the caller's locals.
namespace Shop {
    int price = 5;
    string order(string item = "tea", int count = 1, int each = price) { return item + count + "@" + each; }
}

void main() {
    int price = 99;
    println(Shop::order()); // expect: tea1@5
    Shop::price = 7;
    println(Shop::order(count: 3)); // expect: tea3@7
    println(Shop::order("jam", each: price, count: 2)); // expect: jam2@99
}
