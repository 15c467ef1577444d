//! Installing what the tests, the wasm32 build and the benchmarks need.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

use crate::shell::{cargo, is_installed, output_of, root, run, target_dir};

pub const WASM_TARGET: &str = "wasm32-unknown-unknown";

/// conda-forge has no build of the wasm32 target for the project's own Rust version; this is the nearest.
const CONDA_RUST: &str = "1.96.0";

/// The versions of clang that can compile all the tests, newest first.
const CLANG_VERSIONS: [u32; 6] = [22, 21, 20, 19, 18, 17];

const PYTHON_LINTERS: [&str; 2] = ["ruff==0.17.8", "mypy==2.5.0"];

fn apt_get(arguments: &[&str]) -> Result<()> {
    let is_root = output_of(Command::new("id").arg("-u")).is_some_and(|id| id == "0");
    let mut command = Command::new(if is_root { "env" } else { "sudo" });
    run(command
        .args(["DEBIAN_FRONTEND=noninteractive", "apt-get", "--yes", "-qq", "--no-install-recommends"])
        .args(arguments))
}

fn update_packages(wanted: &str) -> Result<()> {
    if !is_installed("apt-get") {
        bail!("install {wanted} and put it on PATH; only apt-get systems are set up automatically");
    }
    eprintln!("Installing {wanted}");
    apt_get(&["update"])
}

fn is_usable_clang(program: &str) -> bool {
    let version = output_of(Command::new(program).arg("-dumpversion"));
    version.and_then(|version| version.split('.').next()?.parse::<u32>().ok()).is_some_and(|major| major >= 17)
}

/// The tests run every program through the LLVM back end too.
pub fn ensure_clang() -> Result<()> {
    let versioned = CLANG_VERSIONS.map(|version| format!("clang-{version}"));
    let chosen = std::env::var("TERRACE_CLANG").into_iter().chain(["clang".to_owned()]);
    if chosen.chain(versioned.clone()).any(|program| is_usable_clang(&program)) {
        return Ok(());
    }
    update_packages("clang 17 or newer")?;
    let is_offered = |package: &&String| output_of(Command::new("apt-cache").args(["show", package])).is_some();
    apt_get(&["install", versioned.iter().find(is_offered).context("apt-get offers no clang 17 or newer")?])
}

/// The tests of native builds call libraries from Python, and run AArch64 objects in an emulator.
pub fn ensure_native_tools() -> Result<()> {
    let tools: [(&str, &[&str]); 3] = [
        ("python3", &["python3"]),
        ("qemu-aarch64", &["qemu-user"]),
        ("aarch64-linux-gnu-gcc", &["gcc-aarch64-linux-gnu", "libc6-dev-arm64-cross"]),
    ];
    let missing = tools.into_iter().filter(|(program, _)| !is_installed(program));
    let packages: Vec<&str> = missing.flat_map(|(_, packages)| packages).copied().collect();
    if packages.is_empty() {
        return Ok(());
    }
    update_packages(&packages.join(", "))?;
    apt_get(&[&["install"], &packages[..]].concat())
}

/// The playground is tested in a real browser.
pub fn ensure_chromium() -> Result<()> {
    if std::env::var_os("TERRACE_CHROMIUM").is_some() || is_installed("chromium") {
        return Ok(());
    }
    update_packages("Chromium")?;
    apt_get(&["install", "chromium", "fonts-dejavu-core"])
}

/// The benchmarks run MLIR 22 beside Terrace, under GNU time.
pub fn ensure_mlir() -> Result<()> {
    if ["mlir-opt-22", "mlir-runner-22", "llvm-config-22", "time"].into_iter().all(is_installed) {
        return Ok(());
    }
    update_packages("MLIR 22 and GNU time")?;
    apt_get(&["install", "mlir-22-tools", "libmlir-22", "llvm-22", "time"])
}

/// A Python that has ruff and mypy as modules.
pub fn python_with_linters() -> Result<Command> {
    python_with("linters", &PYTHON_LINTERS)
}

/// A Python that has these packages, which are kept in a folder named after their purpose.
pub fn python_with(purpose: &str, packages: &[&str]) -> Result<Command> {
    let folder = target_dir().join(format!("python-{purpose}"));
    // pip fills the folder only once it has everything.
    if !folder.join("bin").exists() {
        run(Command::new("python3").args(["-m", "pip", "install", "--quiet", "--target"]).arg(&folder).args(packages))?;
    }
    let mut command = Command::new("python3");
    command.current_dir(root()).env("PYTHONPATH", folder);
    Ok(command)
}

/// A cargo that can build for wasm32: the usual one, or where rustup cannot add the target, one from conda-forge.
pub fn cargo_with_wasm_target() -> Result<Command> {
    let libraries = output_of(Command::new("rustc").args(["--print", "target-libdir", "--target", WASM_TARGET]));
    let prefix = target_dir().join("wasm-toolchain");
    if !prefix.join("bin/cargo").exists() {
        if libraries.is_some_and(|folder| Path::new(&folder).exists())
            || output_of(Command::new("rustup").args(["target", "add", WASM_TARGET])).is_some()
        {
            return Ok(cargo());
        }
        let packages = [format!("rust={CONDA_RUST}"), format!("rust-std-{WASM_TARGET}={CONDA_RUST}")];
        let mut create = Command::new("micromamba");
        run(create.args(["create", "--yes", "--quiet", "-c", "conda-forge", "-p"]).arg(&prefix).args(packages))
            .with_context(|| format!("neither rustup nor micromamba could install the {WASM_TARGET} target"))?;
    }
    let mut command = Command::new(prefix.join("bin/cargo"));
    // Its own target folder, so that two compilers do not keep rebuilding each other's macros.
    command
        .current_dir(root())
        .env("RUSTC", prefix.join("bin/rustc"))
        .env("CARGO_TARGET_DIR", target_dir().join("wasm"));
    Ok(command)
}

/// The npm package is built and tested with Node.
pub fn ensure_node() -> Result<()> {
    let is_recent = || {
        let version = output_of(Command::new("node").arg("--version"));
        let major = version.and_then(|version| version.strip_prefix('v')?.split('.').next()?.parse::<u32>().ok());
        major.is_some_and(|major| major >= 20) && is_installed("npm")
    };
    if !is_recent() {
        update_packages("Node 20 or newer, and npm")?;
        apt_get(&["install", "nodejs", "npm"])?;
        ensure!(is_recent(), "apt-get offers no Node 20 or newer; install one and put it on PATH");
    }
    Ok(())
}
