//! The command line. Exit status: 0 on success, 1 after a diagnostic or a fault in the program, 2 on wrong usage.

mod arguments;
mod arrays;
#[cfg(feature = "build")]
mod build;
mod cases;
mod compile;
#[cfg(not(target_family = "wasm"))]
mod completions;
mod expectations;
#[cfg(not(target_family = "wasm"))]
mod halide;
mod input;
mod opt;
mod output;
mod printing;
mod run;
mod settings;
mod system;
mod translate;
mod upgrade;
#[cfg(not(target_family = "wasm"))]
mod verify_passes;
mod watch;

use std::ffi::OsString;

use clap::{Parser, Subcommand};

use crate::ir::{Context, Diagnostic};
use crate::passes::{PipelineError, Registry};

#[cfg(target_family = "wasm")]
pub use self::system::{Elements, Fault, Host};

/// MLIR's path from structured IR to running code. Flags are MLIR's, with one dash or two.
#[derive(Parser)]
#[command(name = "terrace", bin_name = "terrace", version, args_override_self = true)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Verify, transform and print IR, as mlir-opt does
    Opt(opt::Opt),
    /// Convert between MLIR and LLVM IR, as mlir-translate does
    Translate(translate::Translate),
    /// Lower, compile and run a program
    Run(run::Run),
    /// Compile ahead of time: to an executable, or to a library and a header for C
    #[cfg(feature = "build")]
    Build(build::Build),
    /// Rewrite older MLIR text as text that MLIR 22 accepts
    Upgrade(upgrade::Upgrade),
    /// Print a script that completes flags and passes in a shell
    #[cfg(not(target_family = "wasm"))]
    Completions(completions::Completions),
}

/// Why a command stops.
enum Failure {
    Diagnostic(Diagnostic),
    /// A problem with no place in the source, such as a file that cannot be read.
    Error(String),
    Usage(String),
    /// Clap has a message: a mistake, the help or the version.
    Arguments(clap::Error),
    /// The errors have been shown already.
    Reported,
    /// Whoever was reading the output has stopped, as `head` does.
    OutputClosed,
}

type Outcome<T = ()> = Result<T, Failure>;

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Diagnostic(diagnostic)
    }
}

impl From<PipelineError> for Failure {
    fn from(error: PipelineError) -> Self {
        Self::Usage(error.to_string())
    }
}

impl Failure {
    fn needs_native(what: &str) -> Self {
        Self::Usage(format!("'{what}' needs the native terrace, but this one runs as WebAssembly"))
    }

    /// Returns the exit status.
    fn report(self, ctx: &Context) -> u8 {
        let (text, status) = match self {
            Self::Diagnostic(diagnostic) => (diagnostic.render(ctx), 1),
            Self::Error(message) => (format!("error: {message}\n"), 1),
            Self::Usage(message) => (format!("error: {message}\n"), 2),
            Self::Arguments(message) => {
                let _ = system::show(&message);
                (String::new(), message.exit_code() as u8)
            }
            Self::Reported => (String::new(), 1),
            Self::OutputClosed => (String::new(), 0),
        };
        output::to_stderr(&text);
        status
    }
}

/// Does what the process's arguments say, as `terrace` does, with these dialects and passes. A program whose name ends
/// in `-opt` acts as `terrace opt`.
///
/// It is meant as all of a `main`: memory is left for the end of the process to free.
#[cfg(not(target_family = "wasm"))]
pub fn main(ctx: Context, registry: Registry) -> std::process::ExitCode {
    // The main thread's stack is too small for input nested as deeply as the limit allows.
    let worker = std::thread::Builder::new().stack_size(crate::ir::parallel::STACK_SIZE);
    let work = move || {
        system::widen_heap();
        execute(ctx, registry, std::env::args_os().collect())
    };
    let status = match worker.spawn(work) {
        Ok(worker) => worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        Err(error) => Failure::Error(format!("cannot start a thread: {error}")).report(&Context::new()),
    };
    status.into()
}

/// Does what the words say, which start with the program's name, and returns the exit status. Programs are compiled to
/// WebAssembly for the host to run. Memory is left for the end of the instance to free.
#[cfg(target_family = "wasm")]
pub fn hosted(ctx: Context, registry: Registry, words: Vec<String>, host: impl Host + 'static) -> u8 {
    system::set_host(host);
    execute(ctx, registry, words.into_iter().map(OsString::from).collect())
}

fn execute(mut ctx: Context, registry: Registry, words: Vec<OsString>) -> u8 {
    let outcome = arguments::parse(&registry, words).and_then(|(cli, passes)| match cli.command {
        Command::Opt(command) => command.execute(&mut ctx, &registry, &passes).map(|()| 0),
        Command::Translate(command) => command.execute(&mut ctx, &registry).map(|()| 0),
        #[cfg(not(target_family = "wasm"))]
        Command::Completions(command) => command.execute(&registry).map(|()| 0),
        Command::Upgrade(command) => command.execute(&mut ctx).map(|()| 0),
        Command::Run(command) => command.execute(&mut ctx, &registry),
        #[cfg(feature = "build")]
        Command::Build(command) => command.execute(&mut ctx, &registry).map(|()| 0),
    });
    let status = outcome.unwrap_or_else(|failure| failure.report(&ctx));
    // The process is about to end, which frees memory faster than dropping does.
    std::mem::forget(ctx);
    status
}
