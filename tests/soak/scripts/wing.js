state.ballast = "edition 0".repeat(1000);
globalThis.behavior = {
  async Start() {
    Events.on("tick", (frame) => (state.frame = frame));
    await rustic.wait_seconds(60);
  },
  Update() {
    if (Math.random() < 0.02) throw new Error("edition 0");
  },
};
