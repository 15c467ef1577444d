//! With the `archive` feature, builds this crate once more, as the static library that built programs link.
//!
//! Cargo installs no static library and offers none to a build script, so a second cargo makes it, and the crate holds
//! its bytes. The outer cargo has fetched the same dependencies, so the second one needs no network.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_else(|_| panic!("cargo sets {name} for a build script"))
}

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if env::var_os("CARGO_FEATURE_ARCHIVE").is_none() {
        return;
    }
    let (source, out) = (PathBuf::from(variable("CARGO_MANIFEST_DIR")), PathBuf::from(variable("OUT_DIR")));
    let archive = out.join("libterrace_runtime.a");
    // Clippy has an output folder of its own, and runs nothing.
    if cfg!(clippy) {
        return fs::write(archive, "").expect("the output folder can be written");
    }
    println!("cargo::rerun-if-changed=src");
    println!("cargo::rerun-if-changed=Cargo.toml");
    write_package(&source, &out);

    // The project's own versions are preferred, but the outer cargo may have fetched others.
    let pinned = source.ancestors().take(2).find_map(|folder| fs::read(folder.join("Cargo.lock")).ok());
    let mut errors = String::new();
    for (lock, offline) in [(pinned.unwrap_or_default(), true), (Vec::new(), true), (Vec::new(), false)] {
        fs::write(out.join("Cargo.lock"), lock).expect("the output folder can be written");
        let output = cargo(&source, &out).args(offline.then_some("--offline")).output().expect("cargo can be run");
        if output.status.success() {
            let built = out.join("target").join(variable("TARGET")).join("archive/libarchive.a");
            return copy_stripped(&built, &archive);
        }
        errors = String::from_utf8_lossy(&output.stderr).into();
        if errors.contains("could not compile") {
            break;
        }
    }
    panic!("the runtime cannot be built as a static library:\n{errors}");
}

/// Most of the library is the standard library's debug information, which rustc cannot leave out. It does no harm
/// where there is no `strip` for the target.
fn copy_stripped(from: &Path, to: &Path) {
    let mut strip = Command::new("strip");
    strip.args(["-D", "--strip-debug", "-R", ".llvmbc", "-R", ".llvmcmd", "-o"]).arg(to).arg(from);
    if !strip.output().is_ok_and(|output| output.status.success() && output.stderr.is_empty()) {
        fs::copy(from, to).expect("cargo has built the library");
    }
}

/// A workspace of its own, so that nothing is written beside the source and the settings are these.
fn write_package(source: &Path, out: &Path) {
    let path = source.display().to_string().replace('\\', "\\\\").replace('"', "\\\"");
    let level = if variable("PROFILE") == "debug" { 0 } else { 3 };
    // Link-time optimisation hides the standard library's symbols, which would clash with another Rust library's.
    let manifest = format!(
        r#"[workspace]
[package]
name = "archive"
edition = "2024"
[lib]
path = "lib.rs"
crate-type = ["staticlib"]
[dependencies]
terrace-runtime.path = "{path}"
[profile.archive]
inherits = "release"
opt-level = {level}
lto = true
panic = "abort"
debug = false
"#
    );
    for (name, text) in [("Cargo.toml", &manifest[..]), ("lib.rs", "extern crate terrace_runtime;\n")] {
        fs::write(out.join(name), text).expect("the output folder can be written");
    }
}

fn cargo(source: &Path, out: &Path) -> Command {
    let mut command = Command::new(variable("CARGO"));
    command.current_dir(out).args(["build", "--profile", "archive", "--target", &variable("TARGET")]);
    // The outer cargo holds the lock of its own folders.
    command.env("CARGO_TARGET_DIR", out.join("target")).env("CARGO_BUILD_BUILD_DIR", out.join("target"));
    // The outer flags may name this processor, and what is built must run on any.
    command.env("CARGO_ENCODED_RUSTFLAGS", format!("--remap-path-prefix={}=terrace-runtime", source.display()));
    // They would reach this script's second run, which would then start a third.
    command.env_remove("CARGO_FEATURE_ARCHIVE").env_remove("RUSTC_WORKSPACE_WRAPPER");
    command
}
