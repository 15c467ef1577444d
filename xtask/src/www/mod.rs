//! The npm package.

mod likeness;
mod rearrange;

use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::GzEncoder;
use wasm_bindgen_cli_support::Bindgen;

use crate::shell::{root, run, target_dir};
use crate::tools::{self, WASM_TARGET};

const RUNTIME: &str = "terrace-wasm-runtime";
const MAX_GZIPPED_BYTES: usize = 2_000_000;

/// How the package's compiler is built.
#[derive(Clone, Copy, PartialEq)]
pub enum Profile {
    /// As it is published, which takes minutes.
    Small,
    /// Unoptimised, for the tests.
    Quick,
}

pub fn folder() -> PathBuf {
    root().join("www")
}

/// Where [`build`] puts the package.
pub fn package() -> PathBuf {
    folder().join("pkg")
}

/// One of the tools that `package.json` names, installed if need be.
pub fn tool(name: &str) -> Result<Command> {
    tools::ensure_node()?;
    let changed = |path: &str| fs::metadata(folder().join(path)).and_then(|file| file.modified()).ok();
    if changed("node_modules/.package-lock.json") < changed("package-lock.json") {
        run(Command::new("npm").args(["ci", "--no-audit", "--no-fund"]).current_dir(folder()))?;
    }
    let mut command = Command::new(folder().join("node_modules/.bin").join(name));
    command.current_dir(folder());
    Ok(command)
}

/// Builds a crate for wasm32, and returns the module.
fn wasm_module(name: &str, profile: &str) -> Result<Vec<u8>> {
    let target = target_dir().join("wasm");
    let mut cargo = tools::cargo_with_wasm_target()?;
    cargo.args(["build", "--locked", "--profile", profile, "--target", WASM_TARGET, "--package", name]);
    // Compiled programs need SIMD anyway. The runtime's matrix kernels use it, and it shortens the compiler's copies.
    cargo.env("CARGO_ENCODED_RUSTFLAGS", "-Ctarget-feature=+simd128");
    if name != RUNTIME {
        // wasm-bindgen reads a section that stripping would remove, and strips the module itself. In Cargo.toml, this
        // setting would make `cargo install` warn of a package that it does not know.
        cargo.arg("--config").arg(format!("profile.{profile}.package.{name}.strip='debuginfo'"));
    }
    run(cargo.env("CARGO_TARGET_DIR", &target))?;
    let path = target.join(WASM_TARGET).join(profile).join(name.replace('-', "_")).with_extension("wasm");
    fs::read(&path).with_context(|| format!("cannot read {}", path.display()))
}

/// Writes the compiler's module and its bindings, and returns the module.
fn build_compiler(profile: Profile) -> Result<Vec<u8>> {
    let module =
        wasm_module("terrace-wasm-compiler", if profile == Profile::Small { "www-small" } else { "www-quick" })?;
    let mut generator = Bindgen::new();
    generator.input_bytes("terrace", module).no_modules(true)?.omit_default_module_path(true);
    let mut output = generator.remove_name_section(true).remove_producers_section(true).generate_output()?;
    // The bindings hold one instance for good. Inside a function, they can be made again after a trap.
    let bindings = format!("export function bind() {{\n{}\nreturn wasm_bindgen;\n}}\n", output.js());
    fs::write(package().join("compiler/bindings.js"), bindings)?;
    fs::copy(folder().join("src/compiler/bindings.d.ts"), package().join("compiler/bindings.d.ts"))?;
    let module = output.wasm_mut().emit_wasm();
    let module = if profile == Profile::Small { rearrange::rearrange(&module)? } else { module };
    fs::write(package().join("compiler/terrace.wasm"), &module)?;
    Ok(module)
}

fn check_size(module: &[u8]) -> Result<()> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
    encoder.write_all(module)?;
    let gzipped = encoder.finish()?.len();
    eprintln!("The compiler has {} bytes, and {gzipped} gzipped", module.len());
    ensure!(gzipped <= MAX_GZIPPED_BYTES, "the compiler may have {MAX_GZIPPED_BYTES} bytes gzipped, but has {gzipped}");
    Ok(())
}

pub fn build(profile: Profile) -> Result<()> {
    if package().exists() {
        fs::remove_dir_all(package())?;
    }
    run(&mut tool("tsc")?)?;
    let runtime = BASE64_STANDARD.encode(wasm_module(RUNTIME, "www")?);
    fs::write(package().join("runtime/binary.js"), format!("export const RUNTIME = \"{runtime}\";\n"))?;
    fs::copy(folder().join("package.json"), package().join("package.json"))?;
    for licence in ["LICENSE-APACHE", "LICENSE-MIT"] {
        fs::copy(root().join(licence), package().join(licence))?;
    }
    fs::copy(root().join("docs/npm.md"), package().join("README.md"))?;
    fs::set_permissions(package().join("bin/terrace.js"), fs::Permissions::from_mode(0o755))?;
    let compiler = build_compiler(profile)?;
    if profile == Profile::Small { check_size(&compiler) } else { Ok(()) }
}

pub fn lint() -> Result<()> {
    run(tool("tsc")?.arg("--noEmit"))?;
    run(&mut tool("eslint")?)
}
