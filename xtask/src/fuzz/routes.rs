//! The ways from a module to what it prints.

use std::fs::{self, File};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use clap::ValueEnum;

use super::program::{Program, SEPARATOR};
use crate::shell::root;

const TIME_LIMIT: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub enum Route {
    /// Cranelift at -O0, with which the others are compared
    #[value(skip)]
    Plain,
    /// Cranelift at -O3
    Optimised,
    /// Random passes, whose result is printed, must read back the same in both forms, and is run
    Passes,
    /// Checked mode, which must find nothing
    Checked,
    /// WebAssembly under Node
    Wasm,
    /// The LLVM back end
    Clang,
    /// A GPU kernel on the simulator, for the programs without tasks
    Kernel,
    /// mlir-opt and mlir-runner 22, for the programs with even seeds
    Mlir,
}

impl Route {
    pub fn takes(self, program: &Program) -> bool {
        match self {
            Self::Mlir => program.runs_under_mlir(),
            Self::Kernel => !program.has_tasks(),
            _ => true,
        }
    }
}

/// A route, with its choices made.
#[derive(Clone)]
pub struct Setup {
    pub route: Route,
    pub level: u8,
    pub passes: Vec<&'static str>,
    /// The GPU that kernels are compiled for.
    pub chip: &'static str,
}

impl Setup {
    pub const PLAIN: Self = Self { route: Route::Plain, level: 0, passes: Vec::new(), chip: "sm_70" };

    pub fn new(route: Route, seed: u64) -> Self {
        let mut rng = fastrand::Rng::with_seed(seed);
        let level = if route == Route::Optimised { 3 } else { 3 * rng.u8(..2) };
        match route {
            Route::Passes => Self { route, passes: super::pipelines::random(seed), ..Self::PLAIN },
            Route::Kernel => Self { route, level, chip: ["sm_70", "sm_80", "sm_90"][rng.usize(..3)], ..Self::PLAIN },
            _ => Self { route, level, ..Self::PLAIN },
        }
    }

    fn flags(&self) -> impl Iterator<Item = String> {
        self.passes.iter().map(|pass| format!("--{pass}"))
    }
}

impl std::fmt::Display for Setup {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:?}", self.route)?;
        if self.route != Route::Mlir {
            write!(f, " -O{}", self.level)?;
        }
        self.flags().try_for_each(|flag| write!(f, " '{flag}'"))
    }
}

/// No pass here optimises, apart from the folding that conversions do.
const MLIR_PASSES: &[&str] = &[
    "--lower-affine",
    "--convert-elementwise-to-linalg",
    "--one-shot-bufferize=bufferize-function-boundaries allow-return-allocs-from-loops copy-before-write",
    "--convert-linalg-to-loops",
    "--scf-forall-to-for",
    "--lower-vector-multi-reduction",
    "--convert-vector-to-scf=full-unroll",
    "--expand-strided-metadata",
    "--lower-affine",
    "--async-to-async-runtime",
    "--async-runtime-ref-counting",
    "--convert-async-to-llvm",
    "--convert-math-to-funcs",
    "--convert-vector-to-llvm",
    "--convert-scf-to-cf",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
];

#[derive(Default)]
pub struct Tools {
    pub terrace: PathBuf,
    /// The npm package's folder.
    pub package: PathBuf,
    /// The folder of MLIR's runtime libraries.
    pub mlir_libraries: PathBuf,
    /// The folder of the library that stands in for NVIDIA's driver.
    pub simulator: PathBuf,
}

impl Tools {
    /// What the module prints.
    pub fn run(&self, setup: &Setup, module: &str) -> Result<String> {
        let scratch = tempfile::tempdir()?;
        let folder = scratch.path();
        let terrace =
            |arguments: &[&str], input: &str| pipe(Command::new(&self.terrace).args(arguments), input, folder);
        let level = format!("-O{}", setup.level);
        let run = |backend, module: &str| terrace(&["run", "--strict-fp", &level, "--backend", backend], module);
        match setup.route {
            Route::Plain | Route::Optimised => run("cranelift", module),
            Route::Checked => terrace(&["run", "--strict-fp", "--checked", &level], module),
            Route::Clang => run("llvm", module),
            Route::Kernel => {
                let mut command = Command::new(&self.terrace);
                command.args(["run", "--strict-fp", &level]).env("LD_LIBRARY_PATH", &self.simulator);
                pipe(&mut command, &as_kernel(module, setup.chip), folder)
            }
            Route::Passes => {
                let printed = pipe(Command::new(&self.terrace).arg("opt").args(setup.flags()), module, folder)?;
                let read_back = |text: &str| terrace(&["opt"], &terrace(&["opt", "--mlir-print-op-generic"], text)?);
                run("cranelift", &settled(printed, read_back)?)
            }
            Route::Wasm => {
                terrace(&["build", "--strict-fp", &level, "--emit=wasm", "-e", "main", "-o", "module"], module)?;
                let mut node = Command::new("node");
                node.arg(root().join("www/test/runner.js")).env("TERRACE_PACKAGE", &self.package);
                if pipe(&mut node, ".\n", folder)?.trim() != "0" {
                    bail!("node: {}", fs::read_to_string(folder.join("stderr"))?);
                }
                Ok(fs::read_to_string(folder.join("stdout"))?)
            }
            Route::Mlir => {
                let lowered = pipe(Command::new("mlir-opt-22").args(MLIR_PASSES), module, folder)?;
                let libraries = ["c_runner_utils", "async_runtime"]
                    .map(|name| format!("--shared-libs={}/libmlir_{name}.so.22.1", self.mlir_libraries.display()));
                // Its crash handler may hang while it names the frames.
                let mut runner = Command::new("mlir-runner-22");
                runner.env("LLVM_DISABLE_SYMBOLIZATION", "1").args(["-O0", "--entry-point-result=void"]);
                // With AVX-512 some masked stores are wrong, and the instructions for `bf16` flush subnormal numbers.
                runner.arg("--mattr=-avx512f,-avxneconvert");
                pipe(runner.args(libraries), &lowered, folder)
            }
        }
    }
}

/// The same module, with its `@main` run by one thread of a GPU.
pub fn as_kernel(module: &str, chip: &str) -> String {
    let module = module.replace("vector.print punctuation <open>", &format!("gpu.printf \"{SEPARATOR} \""));
    let module = module.replace("vector.print", r#"gpu.printf "%lld\n","#).replace("@main", "@programs");
    format!(
        "module attributes {{gpu.container_module}} {{
gpu.module @kernels [#nvvm.target<chip = \"{chip}\">] {{
{module}gpu.func @kernel() kernel {{
  func.call @programs() : () -> ()
  gpu.return
}}
}}
func.func @main() {{
  %one = arith.constant 1 : index
  gpu.launch_func @kernels::@kernel blocks in (%one, %one, %one) threads in (%one, %one, %one)
  return
}}
}}
"
    )
}

/// Whether MLIR died before the program started, so that it has no answer to compare.
pub fn is_crash_of_mlir(reason: &str) -> bool {
    reason.contains("mlir-opt-22, signal") || reason.contains("mlir-runner-22, signal: 6 (SIGABRT): LLVM ERROR")
}

/// Checks that the text reads back the same. As in MLIR, reading may simplify an affine expression a little further.
fn settled(mut text: String, read_back: impl Fn(&str) -> Result<String>) -> Result<String> {
    let has_no_map = |line: &&str| !["affine.", "#map", "#set"].iter().any(|word| line.contains(word));
    for _ in 0..4 {
        let again = read_back(&text)?;
        if again == text {
            return Ok(text);
        }
        if again.lines().filter(has_no_map).ne(text.lines().filter(has_no_map)) {
            break;
        }
        text = again;
    }
    bail!("the printed module reads back as another")
}

/// What the command prints for this input. The streams are files, so that no pipe fills up.
fn pipe(command: &mut Command, input: &str, folder: &Path) -> Result<String> {
    let [stdin, stdout, stderr] = ["in", "out", "errors"].map(|name| folder.join(name));
    fs::write(&stdin, input)?;
    command.current_dir(folder).stdin(File::open(stdin)?).stdout(File::create(&stdout)?).stderr(File::create(&stderr)?);
    command.process_group(0);
    let name = Path::new(command.get_program()).file_name().unwrap_or_default().display().to_string();
    let (mut child, start) = (command.spawn().with_context(|| format!("cannot start {name}"))?, Instant::now());
    let limit = if name.starts_with("mlir") { TIME_LIMIT / 3 } else { TIME_LIMIT };
    let status = loop {
        if let Some(status) = child.try_wait()? {
            break status;
        }
        if start.elapsed() > limit {
            // The whole group, since it may be a clang that does not end.
            Command::new("sh").args(["-c", &format!("kill -KILL -{}", child.id())]).status()?;
            child.wait()?;
            bail!("{name} did not end");
        }
        std::thread::sleep(Duration::from_millis(2).max(start.elapsed() / 20));
    };
    let read = |path| fs::read(path).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    ensure!(status.success(), "{name}, {status}: {}", read(stderr)?.trim());
    Ok(read(stdout)?)
}
