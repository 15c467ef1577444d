//! Times Terrace beside tuned libraries: its matrix product beside NumPy's OpenBLAS, and a whole model beside IREE.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use crate::shell::root;
use crate::tools::python_with;

pub const MATMUL: &str = "openblas/matmul";

pub fn matmul(terrace: &Path, runs: u32) -> Result<()> {
    let mut sides = [Command::new(terrace), python_with("numpy", &["numpy"])?];
    sides[0].arg("run").arg(root().join("benches/matmul.mlir"));
    sides[1].arg(root().join("xtask/peers/numpy_matmul.py"));
    let mut rates = [Vec::new(), Vec::new()];
    for _ in 0..runs {
        let ([our_sum, ours], [their_sum, theirs]) = (two_numbers(&mut sides[0])?, two_numbers(&mut sides[1])?);
        ensure!(our_sum == their_sum, "Terrace's product is not NumPy's");
        rates.iter_mut().zip([ours, theirs]).for_each(|(rates, seconds)| rates.push(2.0 * 1.024f64.powi(3) / seconds));
    }
    let [ours, theirs] = rates.map(median);
    println!("| Row | Terrace, GFLOP/s | OpenBLAS, GFLOP/s | Share |\n|---|--:|--:|--:|");
    println!("| {MATMUL} | {ours:.0} | {theirs:.0} | {:.0}% |", 100.0 * ours / theirs);
    Ok(())
}

pub fn model(terrace: &Path, file: &Path, runs: u32) -> Result<()> {
    let mut iree = python_with("iree", &["iree-base-compiler", "iree-base-runtime"])?;
    iree.arg(root().join("xtask/peers/iree_model.py")).arg(std::path::absolute(file)?);
    let mut times = [const { Vec::new() }; 3];
    for _ in 0..runs {
        let start = Instant::now();
        printed(Command::new(terrace).arg("run").arg(file))?;
        let (ours, [compile, run]) = (start.elapsed().as_secs_f64(), two_numbers(&mut iree)?);
        times.iter_mut().zip([ours, compile, run]).for_each(|(times, seconds)| times.push(seconds * 1e3));
    }
    let ([ours, compile, run], name) = (times.map(median), file.file_stem().unwrap_or_default().display());
    println!("| Row | Terrace, ms in all | IREE, ms to compile | ms to run | Speed |\n|---|--:|--:|--:|--:|");
    println!("| iree/{name} | {ours:.0} | {compile:.0} | {run:.0} | {:.1}x |", (compile + run) / ours);
    Ok(())
}

fn median(mut numbers: Vec<f64>) -> f64 {
    numbers.sort_by(f64::total_cmp);
    numbers[numbers.len() / 2]
}

fn printed(command: &mut Command) -> Result<String> {
    let output = command.stderr(Stdio::inherit()).output().with_context(|| format!("cannot start {command:?}"))?;
    ensure!(output.status.success(), "{command:?} failed with {}", output.status);
    Ok(String::from_utf8(output.stdout)?)
}

fn two_numbers(command: &mut Command) -> Result<[f64; 2]> {
    let text = printed(command)?;
    let numbers = text.split_whitespace().map(str::parse).collect::<Result<Vec<f64>, _>>().ok();
    numbers.and_then(|numbers| numbers.try_into().ok()).with_context(|| format!("{command:?} printed '{text}'"))
}
