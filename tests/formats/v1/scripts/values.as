class Values {
    bool flag;
    int count;
    float speed;
    string text;
    Vector2 spot;
    Vector3 place;
    [Entity] uint door;
    [Entity] uint nobody = 10;

    void Start() { print("properties:", flag, count, speed, text, spot, place, GetPath(door), nobody); }
}
