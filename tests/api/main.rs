//! Terrace as its users meet it: through the command line, and as a library.

mod arrays;
mod command_line;
mod deallocation;
mod embedding;
mod extension;
mod faults;
mod gpu;
mod gpu_programs;
mod halide;
mod hoisted_checks;
mod jit;
mod limits;
mod linalg;
mod loop_nests;
#[cfg(feature = "build")]
mod native_builds;
mod older;
mod optimiser;
mod reference;
mod tasks;
mod threads;
mod tool;
mod vectors;
mod verify_passes;

use std::io::Write;
use std::process::{Command, Stdio};

/// How a command ended.
#[derive(Debug)]
struct Finished {
    status: Option<i32>,
    stdout: String,
    stderr: String,
}

fn finish(command: &mut Command, input: impl AsRef<[u8]>) -> Finished {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // A command that fails early does not read its input; that shows in its status.
    let _ = child.stdin.take().unwrap().write_all(input.as_ref());
    let output = child.wait_with_output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Finished { status: output.status.code(), stdout, stderr }
}

fn binary() -> Command {
    Command::new(env!("CARGO_BIN_EXE_terrace"))
}

fn terrace(arguments: &[&str], input: impl AsRef<[u8]>) -> Finished {
    finish(binary().args(arguments), input)
}

impl Finished {
    #[track_caller]
    fn output(self) -> String {
        assert_eq!(self.status, Some(0), "{}", self.stderr);
        self.stdout
    }

    #[track_caller]
    fn fails(&self, status: i32, message: &str) {
        assert!(
            self.status == Some(status) && self.stderr.contains(message),
            "wanted {status} and '{message}', got {self:?}"
        );
    }
}
