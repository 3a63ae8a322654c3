//! On Linux, links the command at a fixed address. Otherwise each start would begin by relocating 60,000 pointers,
//! most of them the studio's, which takes as long as all the rest of running a small script.
//!
//! Naming a `relocation-model` in `RUSTFLAGS` turns this off.

fn main() {
    let has = |variable, part| std::env::var(variable).is_ok_and(|value| value.contains(part));
    let is_dynamic_linux = has("TARGET", "-linux-gnu") && !has("CARGO_CFG_TARGET_FEATURE", "crt-static");
    if is_dynamic_linux && !has("CARGO_ENCODED_RUSTFLAGS", "relocation-model") {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
