//! The `terrace` command.

mod cli;

use std::process::ExitCode;

fn main() -> ExitCode {
    // The main thread's stack is too small for input nested as deeply as the limit allows.
    let worker = std::thread::Builder::new().stack_size(terrace::ir::parallel::STACK_SIZE).spawn(cli::main);
    match worker {
        Ok(worker) => worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        Err(_) => cli::main(),
    }
}
