//! The npm package.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};

use crate::shell::{root, run, target_dir};
use crate::tools::{self, WASM_TARGET};

const PROFILE: &str = "www";

fn folder() -> PathBuf {
    root().join("www")
}

/// Where [`build`] puts the package.
pub fn package() -> PathBuf {
    folder().join("pkg")
}

/// One of the tools that `package.json` names, installed if need be.
fn tool(name: &str) -> Result<Command> {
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
fn wasm_module(name: &str) -> Result<Vec<u8>> {
    let target = target_dir().join("wasm");
    let mut cargo = tools::cargo_with_wasm_target()?;
    cargo.args(["build", "--locked", "--profile", PROFILE, "--target", WASM_TARGET, "--package", name]);
    run(cargo.env("CARGO_TARGET_DIR", &target))?;
    let path = target.join(WASM_TARGET).join(PROFILE).join(name.replace('-', "_")).with_extension("wasm");
    fs::read(&path).with_context(|| format!("cannot read {}", path.display()))
}

pub fn build() -> Result<()> {
    if package().exists() {
        fs::remove_dir_all(package())?;
    }
    run(&mut tool("tsc")?)?;
    let runtime = BASE64_STANDARD.encode(wasm_module("terrace-wasm-runtime")?);
    fs::write(package().join("runtime/binary.js"), format!("export const RUNTIME = \"{runtime}\";\n"))?;
    fs::copy(folder().join("package.json"), package().join("package.json"))?;
    for licence in ["LICENSE-APACHE", "LICENSE-MIT"] {
        fs::copy(root().join(licence), package().join(licence))?;
    }
    Ok(())
}

pub fn lint() -> Result<()> {
    run(tool("tsc")?.arg("--noEmit"))?;
    run(&mut tool("eslint")?)
}
