//! The tests that launch kernels. They are built into a folder, and a script there runs them on a GPU or a simulator.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use clap::Args;

use crate::shell::{cargo, root, run, target_dir};
use crate::{fuzz, tools};

const SCRIPT: &str = "check.py";

/// The test that runs the random programs with these seeds as one kernel.
const RANDOM: &str = "random";
const SEEDS: std::ops::Range<u64> = 0..60;

#[derive(Args)]
pub struct Gpu {
    /// Only write the tests to this folder. 'python3 check.py' runs them there, with just the driver and PyTorch
    #[arg(long, value_name = "FOLDER")]
    bundle: Option<PathBuf>,
    /// Run them on a simulator, which needs no GPU and measures no speed
    #[arg(long, conflicts_with = "bundle")]
    simulate: bool,
}

impl Gpu {
    pub fn run(self) -> Result<()> {
        tools::ensure_clang()?;
        // These tests also write the generated programs.
        run(cargo().args(["test", "--workspace", "--locked", "--test", "api", "gpu::"]))?;
        if self.simulate {
            return simulate();
        }
        let folder = std::path::absolute(self.bundle.clone().unwrap_or_else(|| target_dir().join("gpu")))?;
        fs::write(generated().join(RANDOM).with_extension("mlir"), fuzz::kernel_test(&terrace(), SEEDS)?)?;
        bundle(&folder, |_| true)?;
        if self.bundle.is_some() { Ok(()) } else { run(&mut script(&folder)) }
    }
}

/// Needs what the tests in `tests/api/gpu.rs` have written.
pub fn simulate() -> Result<()> {
    let folder = tempfile::tempdir()?;
    // The whole product would take hours, so `matmul-corner` stands for it. The fuzzer runs its own programs.
    bundle(folder.path(), |name| name != "matmul" && name != RANDOM)?;
    run(script(folder.path()).env("LD_LIBRARY_PATH", simulator()?))
}

/// Builds the simulator, and returns a folder in which it has the driver's name.
pub fn simulator() -> Result<PathBuf> {
    run(cargo().args(["build", "--locked", "--package", "terrace-gpu-simulator"]))?;
    let (folder, built) =
        (target_dir().join("gpu-simulator"), format!("{DLL_PREFIX}terrace_gpu_simulator{DLL_SUFFIX}"));
    fs::create_dir_all(&folder)?;
    // The runtime tries both names, and an installed driver must not win by either.
    for name in ["libcuda.so", "libcuda.so.1"] {
        fs::copy(target_dir().join("debug").join(&built), folder.join("new"))?;
        fs::rename(folder.join("new"), folder.join(name))?;
    }
    Ok(folder)
}

fn terrace() -> PathBuf {
    target_dir().join("debug/terrace")
}

fn generated() -> PathBuf {
    target_dir().join("tmp/gpu")
}

fn script(folder: &Path) -> Command {
    let mut command = Command::new("python3");
    command.arg(SCRIPT).current_dir(folder);
    command
}

fn bundle(folder: &Path, is_wanted: impl Fn(&str) -> bool) -> Result<()> {
    fs::create_dir_all(folder)?;
    fs::copy(root().join("xtask/gpu").join(SCRIPT), folder.join(SCRIPT))?;
    for sources in [root().join("examples/gpu"), root().join("examples/gpu/checks"), generated()] {
        for entry in sources.read_dir()? {
            let name = entry?.file_name().display().to_string();
            if name.strip_suffix(".mlir").is_some_and(&is_wanted) {
                fs::copy(sources.join(&name), folder.join(&name))?;
                build(Path::new(&name), folder)?;
            }
        }
    }
    Ok(())
}

/// Puts an executable from each back end beside a program's source.
fn build(name: &Path, folder: &Path) -> Result<()> {
    for backend in ["cranelift", "llvm"] {
        let mut command = Command::new(terrace());
        command.current_dir(folder).arg("build").arg(name).args(["--backend", backend, "-o"]);
        // Only so do random programs have one right output.
        let strict = name.file_stem().is_some_and(|stem| stem == RANDOM).then_some("--strict-fp");
        run(command.arg(name.with_extension(backend)).args(strict))?;
    }
    Ok(())
}
