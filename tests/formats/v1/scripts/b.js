globalThis.behavior = {
  Start() {
    print("JavaScript, first by its Asset ID");
  },
};
