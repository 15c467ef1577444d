//! Differential testing: random programs must print the same however they are compiled. See `docs/testing.md`.

mod compare;
mod pipelines;
mod program;
mod routes;

use std::collections::BTreeMap;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use compare::{Failure, fault, outcomes};
use program::Program;
use routes::{Route, Setup, Tools, as_kernel, is_crash_of_mlir};

use crate::shell::{cargo, output_of, run, target_dir};
use crate::{gpu, tools, www};

#[derive(Args)]
pub struct Fuzz {
    /// The programs to run
    #[arg(long, value_name = "FIRST..END", default_value = "0..20000", value_parser = parse_range)]
    seeds: Range<u64>,
    /// What to compare with Cranelift at -O0; by default, all of these
    #[arg(long, value_delimiter = ',')]
    routes: Vec<Route>,
    /// How many programs share a module, and so a level and an order of passes
    #[arg(long, default_value_t = 50, value_parser = clap::value_parser!(u64).range(1..))]
    batch: u64,
    /// How many failures to shrink; the others are kept as they are
    #[arg(long, default_value_t = 10)]
    shrink: usize,
    /// The binary to test; by default, a release build
    #[arg(long, value_name = "FILE")]
    terrace: Option<PathBuf>,
    /// The npm package to run WebAssembly with; by default, it is built
    #[arg(long, value_name = "FOLDER")]
    package: Option<PathBuf>,
    /// Run these seeds of the loop optimiser's random nests instead
    #[arg(long, value_name = "FIRST..END", value_parser = parse_range, exclusive = true)]
    nests: Option<Range<u64>>,
    /// Only print the programs, as one module
    #[arg(long)]
    print: bool,
}

fn parse_range(text: &str) -> Result<Range<u64>> {
    let (first, end) = text.split_once("..").context("expected two numbers, as in 0..100")?;
    let range = first.parse()?..end.parse()?;
    ensure!(!range.is_empty(), "the range is empty");
    Ok(range)
}

impl Fuzz {
    /// The fixed set of `cargo xtask test`, for the binary and the package that it has built.
    pub fn quick() -> Self {
        Self {
            seeds: 0..16,
            routes: vec![Route::Optimised, Route::Passes, Route::Checked, Route::Wasm, Route::Clang, Route::Kernel],
            batch: 8,
            shrink: 1,
            terrace: Some(target_dir().join("debug/terrace")),
            package: Some(www::package()),
            nests: None,
            print: false,
        }
    }

    pub fn run(mut self) -> Result<()> {
        if let Some(Range { start, end }) = self.nests {
            tools::ensure_clang()?;
            let test = ["test", "--release", "--locked", "--test", "api", "loop_nests::"];
            return run(cargo().args(test).env("TERRACE_NESTS", format!("{start}..{end}")));
        }
        if self.print {
            print!("{}", program::module(&self.seeds.map(Program::new).collect::<Vec<_>>()));
            return Ok(());
        }
        if self.routes.is_empty() {
            self.routes = Route::value_variants().to_vec();
        }
        let tools = self.tools()?;
        let (mut counts, mut failures) = (BTreeMap::new(), 0);
        for first in self.seeds.clone().step_by(self.batch as usize) {
            let seeds = first..self.seeds.end.min(first.saturating_add(self.batch));
            for mut failure in self.check(&tools, seeds.clone(), &mut counts) {
                failures += 1;
                if failures <= self.shrink {
                    failure.shrink(&tools);
                }
                report(&failure)?;
            }
            if seeds.end.is_multiple_of(1000) || seeds.end == self.seeds.end {
                println!("up to seed {}: {failures} failures; programs on each route: {counts:?}", seeds.end);
            }
        }
        ensure!(failures == 0, "{failures} runs failed");
        Ok(())
    }

    fn tools(&self) -> Result<Tools> {
        let uses = |route| self.routes.contains(&route);
        if self.terrace.is_none() {
            run(cargo().args(["build", "--release", "--locked"]))?;
        }
        if uses(Route::Clang) || uses(Route::Kernel) {
            tools::ensure_clang()?;
        }
        if uses(Route::Wasm) && self.package.is_none() {
            www::build(www::Profile::Quick)?;
        }
        let mut mlir_libraries = PathBuf::new();
        if uses(Route::Mlir) {
            tools::ensure_mlir()?;
            mlir_libraries =
                output_of(Command::new("llvm-config-22").arg("--libdir")).context("llvm-config-22 failed")?.into();
        }
        let terrace = self.terrace.clone().unwrap_or_else(|| target_dir().join("release/terrace"));
        let terrace = terrace.canonicalize().with_context(|| format!("cannot find {}", terrace.display()))?;
        Ok(Tools {
            terrace,
            package: std::path::absolute(self.package.clone().unwrap_or_else(www::package))?,
            mlir_libraries,
            simulator: if uses(Route::Kernel) { gpu::simulator()? } else { PathBuf::new() },
        })
    }

    fn check(&self, tools: &Tools, seeds: Range<u64>, counts: &mut BTreeMap<Route, usize>) -> Vec<Failure> {
        let programs: Vec<_> = seeds.clone().map(Program::new).collect();
        let (mut failures, mut running) = (Vec::new(), Vec::new());
        *counts.entry(Route::Plain).or_default() += programs.len();
        for (outcome, program) in outcomes(tools, &Setup::PLAIN, &programs).into_iter().zip(programs) {
            match outcome {
                Ok(expected) => running.push((program, expected)),
                Err(reason) => failures.push(Failure { program, setup: Setup::PLAIN, reason }),
            }
        }
        for &route in &self.routes {
            let suited = running.iter().filter(|(program, _)| route.takes(program));
            let (programs, expected): (Vec<_>, Vec<_>) = suited.cloned().unzip();
            if programs.is_empty() {
                continue;
            }
            let setup = Setup::new(route, seeds.start);
            for ((outcome, program), expected) in outcomes(tools, &setup, &programs).iter().zip(programs).zip(expected)
            {
                if outcome.as_ref().is_err_and(|reason| is_crash_of_mlir(reason)) {
                    println!("MLIR crashed as it compiled seed {}, which is not counted", program.seed);
                    continue;
                }
                *counts.entry(route).or_default() += 1;
                failures.extend(fault(&expected, outcome).map(|reason| Failure {
                    program,
                    setup: setup.clone(),
                    reason,
                }));
            }
        }
        failures
    }
}

/// A test for a real GPU: these programs as one kernel, and in `//>` lines what they print on the host.
pub fn kernel_test(terrace: &Path, seeds: Range<u64>) -> Result<String> {
    let programs: Vec<_> = seeds.map(Program::new).filter(|program| Route::Kernel.takes(program)).collect();
    let (module, tools) = (program::module(&programs), Tools { terrace: terrace.into(), ..Tools::default() });
    let expected = tools.run(&Setup::PLAIN, &module)?;
    Ok(expected.lines().fold(as_kernel(&module, "sm_90"), |text, line| text + "//> " + line + "\n"))
}

fn report(Failure { program, setup, reason }: &Failure) -> Result<()> {
    let folder = target_dir().join("fuzz");
    fs::create_dir_all(&folder)?;
    let path = folder.join(format!("{}-{:?}.mlir", program.seed, setup.route).to_lowercase());
    let notes: String = reason.lines().take(12).map(|line| format!("// {line}\n")).collect();
    let module = program::module(std::slice::from_ref(program));
    let module = if setup.route == Route::Kernel { as_kernel(&module, setup.chip) } else { module };
    fs::write(&path, format!("{module}// {setup}\n{notes}"))?;
    println!("{}: {setup}\n  {}", path.display(), reason.lines().next().unwrap_or_default());
    Ok(())
}
