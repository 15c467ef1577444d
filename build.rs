//! Links the binary at a fixed address. Otherwise each start relocates the tables of all ops, which takes a tenth of
//! the time that a small program needs from source to answer.

use std::env::var;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let is_static = var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|features| features.contains("crt-static"));
    if var("TARGET").is_ok_and(|target| target.ends_with("-linux-gnu")) && !is_static {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
