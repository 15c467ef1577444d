//! Terrace's development tasks: `cargo xtask --help`.

mod bench;
mod fuzz;
mod gpu;
mod halide;
mod install;
mod playground;
mod shell;
mod tools;
mod www;

use anyhow::Result;
use clap::Parser;
use shell::{cargo, run};

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Install what the tests need, and run them
    Test {
        /// Run only the tests whose names hold this text
        filter: Option<String>,
    },
    /// Check the formatting, run clippy, tsc, ESLint, ruff and mypy, and build the API documentation
    Lint,
    /// Check that the compiler builds for wasm32
    Wasm,
    /// Install the last commit from a git URL and from its packages, and try it without clang. It takes minutes
    Install,
    /// Build the npm package into www/pkg, and the playground into www/dist
    Www {
        /// Leave the compiler unoptimised, as the tests do
        #[arg(long)]
        quick: bool,
    },
    /// Check that random programs print the same at every level, on every back end and under MLIR 22
    Fuzz(fuzz::Fuzz),
    /// Time Terrace beside MLIR 22
    Bench(bench::Bench),
    /// Run the tests that need an NVIDIA GPU, and time a matmul beside cuBLAS
    Gpu(gpu::Gpu),
    /// Compare the Halide front end with Halide 21, which it installs
    Halide(halide::Halide),
}

/// The package builds while the tools download.
fn prepare_tests(needs_browser: bool) -> Result<()> {
    // First, since only one apt-get can run at a time.
    tools::ensure_node()?;
    let installing = std::thread::spawn(move || {
        tools::ensure_clang()?;
        tools::ensure_native_tools()?;
        if needs_browser { tools::ensure_chromium() } else { Ok(()) }
    });
    let built = www::build(www::Profile::Quick);
    installing.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).and(built)
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Test { filter } => {
            let needs_browser = filter.as_ref().is_none_or(|text| "playground".contains(text));
            prepare_tests(needs_browser)?;
            let tests = ["test", "--workspace", "--locked", "--no-fail-fast"];
            run(cargo().args(tests).args(&filter).env("TERRACE_PACKAGE", www::package()))?;
            if filter.as_ref().is_none_or(|text| "gpu".contains(text)) {
                gpu::simulate()?;
            }
            if filter.is_none_or(|text| "fuzz".contains(&text)) {
                fuzz::Fuzz::quick().run()?;
            }
            if needs_browser { playground::test() } else { Ok(()) }
        }
        Task::Lint => {
            run(cargo().args(["fmt", "--all", "--check"]))?;
            www::lint()?;
            playground::lint()?;
            for check in [&["ruff", "format", "--check"][..], &["ruff", "check"], &["mypy"]] {
                run(tools::python_with_linters()?.arg("-m").args(check).args(["xtask", "fuzz/seed.py"]))?;
            }
            run(cargo().args(["clippy", "--workspace", "--all-targets", "--locked", "--", "-D", "warnings"]))?;
            run(cargo()
                .args(["doc", "--workspace", "--no-deps", "--lib", "--locked"])
                .env("RUSTDOCFLAGS", "-D warnings"))
        }
        Task::Wasm => run(tools::cargo_with_wasm_target()?
            .args(["check", "--locked", "--target", tools::WASM_TARGET])
            .args(["--package", "terrace-wasm-compiler"])),
        Task::Www { quick } => {
            www::build(if quick { www::Profile::Quick } else { www::Profile::Small })?;
            playground::build()
        }
        Task::Install => install::check(),
        Task::Fuzz(fuzz) => fuzz.run(),
        Task::Bench(bench) => bench.run(),
        Task::Gpu(gpu) => gpu.run(),
        Task::Halide(halide) => halide.run(),
    }
}
