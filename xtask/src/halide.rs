//! Comparing the Halide front end with Halide itself.

use anyhow::Result;
use clap::{Args, ValueEnum};

use crate::shell::{cargo, run, target_dir};
use crate::tools;

#[derive(Clone, Copy, ValueEnum)]
enum Action {
    /// Check that each pipeline gives what Halide's 'realize' does, on both back ends
    Compare,
    /// Time the scheduled pipelines beside Halide's own code
    Time,
    /// Write the statements in tests/halide, and the playground's example, again
    Keep,
}

#[derive(Args)]
pub struct Halide {
    #[arg(default_value = "compare")]
    action: Action,

    /// Only the pipelines whose names hold one of these texts
    filters: Vec<String>,
}

impl Halide {
    pub fn run(self) -> Result<()> {
        tools::ensure_clang()?;
        let (action, profile, folder) = match self.action {
            Action::Compare => ("compare", "dev", "debug"),
            Action::Time => ("time", "release", "release"),
            Action::Keep => ("keep", "dev", "debug"),
        };
        run(cargo().args(["build", "--locked", "--profile", profile]))?;
        let mut python = tools::python_with("halide", &["halide==21.*", "numpy"])?;
        python.args(["-B", "xtask/halide/compare.py"]).arg(target_dir().join(folder).join("terrace"));
        run(python.arg(action).args(self.filters))
    }
}
