//! Terrace's development tasks: `cargo xtask --help`.

mod bench;
mod install;
mod shell;
mod tools;

use anyhow::Result;
use clap::Parser;
use shell::{cargo, run};

/// The crates that the browser build needs, which must stay free of I/O and of anything native.
const PORTABLE_CRATES: [&str; 5] =
    ["terrace-ir", "terrace-upgrade", "terrace-dialects", "terrace-dialect-llvm", "terrace-passes"];

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Install what the tests need, and run them
    Test {
        /// Run only the tests whose names hold this text
        filter: Option<String>,
    },
    /// Check the formatting, run clippy and build the API documentation
    Lint,
    /// Build the IR and the passes for wasm32
    Wasm,
    /// Install the last commit from a git URL and from its packages, and try it without clang. It takes minutes
    Install,
    /// Time Terrace beside MLIR 22
    Bench(bench::Bench),
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Test { filter } => {
            tools::ensure_clang()?;
            tools::ensure_native_tools()?;
            run(cargo().args(["test", "--workspace", "--locked", "--no-fail-fast"]).args(filter))
        }
        Task::Lint => {
            run(cargo().args(["fmt", "--all", "--check"]))?;
            run(cargo().args(["clippy", "--workspace", "--all-targets", "--locked", "--", "-D", "warnings"]))?;
            run(cargo()
                .args(["doc", "--workspace", "--no-deps", "--lib", "--locked"])
                .env("RUSTDOCFLAGS", "-D warnings"))
        }
        Task::Wasm => {
            let packages = PORTABLE_CRATES.into_iter().flat_map(|name| ["--package", name]);
            run(tools::cargo_with_wasm_target()?
                .args(["build", "--locked", "--target", tools::WASM_TARGET])
                .args(packages))
        }
        Task::Install => install::check(),
        Task::Bench(bench) => bench.run(),
    }
}
