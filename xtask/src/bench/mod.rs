//! Times Terrace beside MLIR 22: whole process against whole process, in alternating runs.

mod chart;
mod peers;
mod workloads;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::Args;

use crate::shell::{cargo, output_of, root, run, target_dir};

const STAGES: [(&str, &str); 3] = [
    ("print", ""),
    ("optimize", "--canonicalize --cse"),
    ("lower", "--convert-scf-to-cf --convert-to-llvm --reconcile-unrealized-casts"),
];

/// MLIR's stock way down to the LLVM dialect for the programs that are run here.
const MLIR_LOWERING: &str = "--expand-strided-metadata --lower-affine --convert-vector-to-scf --convert-scf-to-cf \
                             --convert-vector-to-llvm --convert-to-llvm --reconcile-unrealized-casts";

#[derive(Args)]
pub struct Bench {
    /// Only the rows whose names hold this text
    #[arg(default_value = "")]
    filter: String,

    /// How often to run each side; the median time counts
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,

    /// Only time this model, beside IREE. It has a main, and one other public function on tensors
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,

    /// Also draw each group's mean into this SVG file
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,

    /// The binary to time; by default, a release build is made
    #[arg(long, value_name = "FILE")]
    terrace: Option<PathBuf>,
}

/// One comparison: two shell commands that read the file `$1`.
struct Row {
    name: String,
    input: PathBuf,
    terrace: String,
    mlir: String,
    /// Whether both must print the same; otherwise MLIR must accept what Terrace prints.
    same_output: bool,
}

struct Measurement {
    seconds: f64,
    megabytes: f64,
}

impl Bench {
    pub fn run(&self) -> Result<()> {
        if self.terrace.is_none() {
            run(cargo().args(["build", "--release", "--locked"]))?;
        }
        if let Some(model) = &self.model {
            return peers::model(&self.binary(), model, self.runs);
        }
        crate::tools::ensure_mlir()?;
        let folder = tempfile::tempdir()?;
        let rows: Vec<_> = rows(folder.path())?.into_iter().filter(|row| row.name.contains(&self.filter)).collect();
        if peers::MATMUL.contains(&self.filter) {
            peers::matmul(&self.binary(), self.runs)?;
            if rows.is_empty() {
                return Ok(());
            }
            println!();
        }
        ensure!(!rows.is_empty(), "no row's name holds '{}'", self.filter);
        println!("| Row | Terrace, ms | MB | MLIR, ms | MB | Speed | Memory |\n|---|--:|--:|--:|--:|--:|--:|");
        let mut speeds = Vec::new();
        for row in rows {
            let [ours, theirs] =
                self.compare(&row, folder.path()).with_context(|| format!("in the row {}", row.name))?;
            let cells =
                [&ours, &theirs].map(|side| format!("{:.0} | {:.0}", side.seconds * 1e3, side.megabytes)).join(" | ");
            let (speed, memory) = (theirs.seconds / ours.seconds, ours.megabytes / theirs.megabytes);
            println!("| {} | {cells} | {speed:.1}x | {memory:.2} |", row.name);
            speeds.push((row.name, speed));
        }
        let means = chart::means(&speeds);
        means.iter().for_each(|(group, mean)| println!("| {group}, geometric mean | | | | | {mean:.1}x | |"));
        self.chart.as_ref().map_or(Ok(()), |file| Ok(std::fs::write(file, chart::draw(&means))?))
    }

    fn binary(&self) -> PathBuf {
        self.terrace.clone().unwrap_or_else(|| target_dir().join("release/terrace"))
    }

    fn compare(&self, row: &Row, folder: &Path) -> Result<[Measurement; 2]> {
        let outputs = ["terrace.out", "mlir.out"].map(|name| folder.join(name));
        let mut sides = [Vec::new(), Vec::new()];
        for _ in 0..self.runs {
            sides[0].push(measure(&self.binary(), &row.terrace, &row.input, &outputs[0])?);
            sides[1].push(measure(&self.binary(), &row.mlir, &row.input, &outputs[1])?);
        }
        if row.same_output {
            ensure!(std::fs::read(&outputs[0])? == std::fs::read(&outputs[1])?, "Terrace's output is not MLIR's");
        } else {
            run(Command::new("mlir-opt-22").arg(&outputs[0]).args(["-o", "/dev/null"]))?;
        }
        Ok(sides.map(|mut side| {
            side.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
            let megabytes = side.iter().map(|measurement| measurement.megabytes).fold(0.0, f64::max);
            Measurement { seconds: side[side.len() / 2].seconds, megabytes }
        }))
    }
}

fn rows(folder: &Path) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    for (workload, generate) in workloads::ALL {
        let input = folder.join(format!("{workload}.mlir"));
        std::fs::write(&input, generate())?;
        rows.extend(STAGES.map(|(stage, flags)| Row {
            name: format!("{stage}/{workload}"),
            input: input.clone(),
            terrace: format!("\"$TERRACE\" opt \"$1\" {flags}"),
            mlir: format!("mlir-opt-22 \"$1\" {flags}"),
            same_output: flags.is_empty(),
        }));
    }
    let libraries = output_of(Command::new("llvm-config-22").arg("--libdir")).context("llvm-config-22 failed")?;
    let utilities =
        ["runner_utils", "c_runner_utils"].map(|name| format!("{libraries}/libmlir_{name}.so.22.1")).join(",");
    let kernels = "benches/kernels";
    for (group, programs, level, backend) in
        [("latency", "examples", 0, "cranelift"), ("kernel", kernels, 3, "cranelift"), ("clang", kernels, 3, "llvm")]
    {
        let mut inputs =
            root().join(programs).read_dir()?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
        inputs.retain(|input| input.extension().is_some_and(|extension| extension == "mlir"));
        inputs.sort();
        let runner = format!("mlir-runner-22 -O{level} -entry-point-result=void -shared-libs={utilities}");
        rows.extend(inputs.into_iter().map(|input| Row {
            name: format!("{group}/{}", input.file_stem().unwrap_or_default().display()),
            input,
            terrace: format!("\"$TERRACE\" run \"$1\" --backend {backend}"),
            mlir: format!("mlir-opt-22 \"$1\" {MLIR_LOWERING} | {runner}"),
            same_output: true,
        }));
    }
    Ok(rows)
}

/// GNU time reads the peak memory, since a child forked from this process would inherit its size.
fn measure(terrace: &Path, script: &str, input: &Path, output: &Path) -> Result<Measurement> {
    let peak = output.with_extension("peak");
    let mut command = Command::new("time");
    command.args(["-f%M", "-o"]).arg(&peak).args(["sh", "-c", script, "sh"]).arg(input);
    command.env("TERRACE", terrace).stdout(std::fs::File::create(output)?);
    let start = Instant::now();
    run(&mut command)?;
    let seconds = start.elapsed().as_secs_f64();
    Ok(Measurement { seconds, megabytes: std::fs::read_to_string(peak)?.trim().parse::<f64>()? / 1024.0 })
}
