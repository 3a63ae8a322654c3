string show(const array<int> &in numbers) {
    string text = "[";
    foreach (int number, uint index : numbers) text += (index > 0 ? " " : "") + number;
    return text + "]";
}
