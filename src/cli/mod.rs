//! The command line. Exit status: 0 on success, 1 after a diagnostic or a fault in the program, 2 on wrong usage.

mod arguments;
mod arrays;
#[cfg(feature = "build")]
mod build;
mod cases;
mod compile;
mod completions;
mod expectations;
mod input;
mod opt;
mod output;
mod printing;
mod run;
mod translate;
mod upgrade;
mod watch;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::ir::{Context, Diagnostic};
use crate::passes::{PipelineError, Registry};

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
    Completions(completions::Completions),
}

/// Why a command stops.
enum Failure {
    Diagnostic(Diagnostic),
    /// A problem with no place in the source, such as a file that cannot be read.
    Error(String),
    Usage(String),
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
    fn report(self, ctx: &Context) -> ExitCode {
        let (text, status) = match self {
            Self::Diagnostic(diagnostic) => (diagnostic.render(ctx), 1),
            Self::Error(message) => (format!("error: {message}\n"), 1),
            Self::Usage(message) => (format!("error: {message}\n"), 2),
            Self::Reported => (String::new(), 1),
            Self::OutputClosed => (String::new(), 0),
        };
        output::to_stderr(&text);
        status.into()
    }
}

/// Does what the process's arguments say, as `terrace` does, with these dialects and passes. A program whose name ends
/// in `-opt` acts as `terrace opt`.
///
/// It is meant as all of a `main`: memory is left for the end of the process to free.
pub fn main(ctx: Context, registry: Registry) -> ExitCode {
    // The main thread's stack is too small for input nested as deeply as the limit allows.
    let worker = std::thread::Builder::new().stack_size(crate::ir::parallel::STACK_SIZE);
    match worker.spawn(move || execute(ctx, registry)) {
        Ok(worker) => worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        Err(error) => Failure::Error(format!("cannot start a thread: {error}")).report(&Context::new()),
    }
}

fn execute(mut ctx: Context, registry: Registry) -> ExitCode {
    let outcome = arguments::parse(&registry).and_then(|(cli, passes)| match cli.command {
        Command::Opt(command) => command.execute(&mut ctx, &registry, &passes).map(|()| ExitCode::SUCCESS),
        Command::Translate(command) => command.execute(&mut ctx, &registry).map(|()| ExitCode::SUCCESS),
        Command::Completions(command) => command.execute(&registry).map(|()| ExitCode::SUCCESS),
        Command::Upgrade(command) => command.execute(&mut ctx).map(|()| ExitCode::SUCCESS),
        Command::Run(command) => command.execute(&mut ctx, &registry),
        #[cfg(feature = "build")]
        Command::Build(command) => command.execute(&mut ctx, &registry).map(|()| ExitCode::SUCCESS),
    });
    let status = outcome.unwrap_or_else(|failure| failure.report(&ctx));
    // The process is about to end, which frees memory faster than dropping does.
    std::mem::forget(ctx);
    status
}
