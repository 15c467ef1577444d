//! `terrace run`.

use std::ffi::OsString;
use std::io::Write;
use std::process::ExitCode;

use clap::Args;

use super::Outcome;
use super::arrays::Arrays;
use super::compile::Compile;
use crate::ir::Context;
use crate::passes::Registry;
use crate::{Program, Returned};

#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    compile: Compile,

    #[command(flatten)]
    arrays: Arrays,

    /// The program's own arguments, for -entry-point-result=exit
    #[arg(last = true)]
    arguments: Vec<OsString>,
}

impl Run {
    #[allow(unsafe_code)]
    pub fn execute(self, ctx: &mut Context, registry: &Registry) -> Outcome<ExitCode> {
        let (module, mut options) = self.compile.load(ctx, registry)?;
        if !self.arrays.is_empty() {
            return self.arrays.run(ctx, registry, module, options).map(|()| ExitCode::SUCCESS);
        }
        options.arguments.extend(self.arguments);
        let program = Program::compile(ctx, registry, module, options)?;
        // SAFETY: running the user's program is what this process is for.
        let returned = unsafe { program.run(ctx) };
        // The program may have left threads or exit handlers that still need its code.
        std::mem::forget(program);
        let returned = returned?;
        if let Some(text) = returned.text() {
            writeln!(std::io::stdout(), "{text}").map_err(|error| super::output::failure(error, "the output"))?;
        }
        Ok(if let Returned::Exit(status) = returned { ExitCode::from(status as u8) } else { ExitCode::SUCCESS })
    }
}
