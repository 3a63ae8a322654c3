class Off { void Start() { print("mod: off"); } }
