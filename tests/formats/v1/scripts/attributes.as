void Show(const string &in path, const string &in attributes) {
    string line = path + ":";
    foreach (string name : attributes.split(" ")) line += " " + name + "=" + GetAttribute(name, FindEntity(path));
    print(line);
}
