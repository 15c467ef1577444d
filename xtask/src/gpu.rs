//! The tests that need a GPU. They are built into a folder, and a script there runs them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use clap::Args;

use crate::shell::{cargo, root, run, target_dir};
use crate::tools;

const SCRIPT: &str = "check.py";

#[derive(Args)]
pub struct Gpu {
    /// Only write the tests to this folder. 'python3 check.py' runs them there, with just the driver and PyTorch
    #[arg(long, value_name = "FOLDER")]
    bundle: Option<PathBuf>,
}

impl Gpu {
    pub fn run(self) -> Result<()> {
        tools::ensure_clang()?;
        // These tests also write the generated programs.
        run(cargo().args(["test", "--workspace", "--locked", "--test", "api", "gpu::"]))?;
        let folder = std::path::absolute(self.bundle.clone().unwrap_or_else(|| target_dir().join("gpu")))?;
        fs::create_dir_all(&folder)?;
        fs::copy(root().join("xtask/gpu").join(SCRIPT), folder.join(SCRIPT))?;
        for sources in [root().join("examples/gpu"), root().join("examples/gpu/checks"), target_dir().join("tmp/gpu")] {
            for entry in sources.read_dir()? {
                let source = entry?.path();
                if source.extension().is_some_and(|extension| extension == "mlir") {
                    build(&source, &folder)?;
                }
            }
        }
        if self.bundle.is_some() { Ok(()) } else { run(Command::new("python3").arg(SCRIPT).current_dir(folder)) }
    }
}

/// Puts a program's source in the folder, and an executable from each back end.
fn build(source: &Path, folder: &Path) -> Result<()> {
    let name = Path::new(source.file_name().unwrap_or_default());
    fs::copy(source, folder.join(name))?;
    for backend in ["cranelift", "llvm"] {
        let mut command = Command::new(target_dir().join("debug/terrace"));
        command.current_dir(folder).arg("build").arg(name).args(["--backend", backend, "-o"]);
        run(command.arg(name.with_extension(backend)))?;
    }
    Ok(())
}
