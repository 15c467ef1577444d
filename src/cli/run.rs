//! `terrace run`.

use std::ffi::OsString;

use clap::Args;

use super::Outcome;
use super::compile::Compile;
use crate::ir::Context;
use crate::passes::Registry;

#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    compile: Compile,

    #[command(flatten)]
    arrays: super::arrays::Arrays,

    /// Run the program after each pass, and name the first that changes what it does. Implies --strict-fp
    #[cfg(not(target_family = "wasm"))]
    #[arg(long, conflicts_with_all = ["checked", "explain"])]
    verify_passes: bool,

    /// The program's own arguments, for -entry-point-result=exit
    #[arg(last = true)]
    arguments: Vec<OsString>,
}

impl Run {
    /// Returns the exit status.
    pub fn execute(self, ctx: &mut Context, registry: &Registry) -> Outcome<u8> {
        #[cfg(not(target_family = "wasm"))]
        if self.verify_passes {
            return super::verify_passes::execute(ctx, registry, &self.compile, &self.arrays, &self.arguments);
        }
        if self.arrays.is_empty() {
            self.run_program(ctx, registry)
        } else {
            self.arrays.run(ctx, registry, self.compile).map(|()| 0)
        }
    }

    #[cfg(not(target_family = "wasm"))]
    #[allow(unsafe_code)]
    fn run_program(self, ctx: &mut Context, registry: &Registry) -> Outcome<u8> {
        use std::io::Write;

        let (module, mut options) = self.compile.load(ctx, registry)?;
        options.arguments.extend(self.arguments);
        let program = crate::Program::compile(ctx, registry, module, options)?;
        // SAFETY: running the user's program is what this process is for.
        let returned = terrace_runtime::ending_on_closed_pipe(|| unsafe { program.run(ctx) });
        // The program may have left threads or exit handlers that still need its code.
        std::mem::forget(program);
        let returned = returned?;
        if let Some(text) = returned.text() {
            writeln!(std::io::stdout(), "{text}").map_err(|error| super::output::failure(error, "the output"))?;
        }
        Ok(if let crate::Returned::Exit(status) = returned { status as u8 } else { 0 })
    }

    #[cfg(target_family = "wasm")]
    fn run_program(self, ctx: &mut Context, registry: &Registry) -> Outcome<u8> {
        let (module, options) = self.compile.load(ctx, registry)?;
        let module = crate::wasm::build(ctx, registry, module, &options)?;
        let arguments = self.arguments.iter().map(|word| word.to_string_lossy().into_owned()).collect();
        let status = super::system::host().run(&module, &options.entry.unwrap_or_default(), arguments);
        status.map_err(|fault| fault.diagnose(ctx).into())
    }
}
