class Extra {
    string word;
    void Start() { print("mod:", word, Save::Get("count", 0), GetName(10)); }
}
