//! Runs programs as WebAssembly, all in one Node process. `cargo xtask test` builds the npm package for this, and names
//! its folder in `TERRACE_PACKAGE`.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Output, Stdio};
use std::sync::{LazyLock, Mutex, PoisonError};

pub fn is_built() -> bool {
    std::env::var_os("TERRACE_PACKAGE").is_some()
}

pub fn node(script: &str) -> Command {
    let mut command = Command::new("node");
    command.arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("www/test").join(script));
    command.env("TERRACE", env!("CARGO_BIN_EXE_terrace"));
    command
}

/// It ends when this process does, and closes the pipe.
static RUNNER: LazyLock<Mutex<Child>> =
    LazyLock::new(|| node("runner.js").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap().into());

/// What `terrace run` would give. `terrace` runs the binary with the given words before the program's own flags.
pub fn run(terrace: impl FnOnce(&[&str]) -> Output) -> Output {
    let folder = tempfile::tempdir().unwrap();
    let [module, stdout, stderr] = ["module", "stdout", "stderr"].map(|name| folder.path().join(name));
    let built = terrace(&["build", "--emit=wasm", "-e", "main", "-o", module.to_str().unwrap()]);
    if !built.status.success() {
        return built;
    }
    let (mut runner, mut status) = (RUNNER.lock().unwrap_or_else(PoisonError::into_inner), String::new());
    writeln!(runner.stdin.as_mut().unwrap(), "{}", folder.path().display()).unwrap();
    BufReader::new(runner.stdout.as_mut().unwrap()).read_line(&mut status).unwrap();
    let status = ExitStatus::from_raw(status.trim().parse::<i32>().expect("Node answers with a status") << 8);
    Output { status, stdout: std::fs::read(stdout).unwrap(), stderr: std::fs::read(stderr).unwrap() }
}
