class Base { void Start() { print("mod: base"); } }
