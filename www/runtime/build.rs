//! Programs put their functions in the runtime's table, and count on its stack to fill the first MiB of memory.

fn main() {
    if std::env::var("CARGO_CFG_TARGET_FAMILY").is_ok_and(|family| family == "wasm") {
        for flag in ["--export-table", "--growable-table", "--stack-first", "-zstack-size=1048576"] {
            println!("cargo::rustc-link-arg={flag}");
        }
    }
}
