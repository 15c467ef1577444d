//! The stack lies at the bottom of memory, so that an overflow traps instead of overwriting data.

fn main() {
    if std::env::var("CARGO_CFG_TARGET_FAMILY").is_ok_and(|family| family == "wasm") {
        println!("cargo::rustc-link-arg=--stack-first");
        println!("cargo::rustc-link-arg=-zstack-size={}", 32 << 20);
    }
}
