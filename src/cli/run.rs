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

    #[cfg(not(target_family = "wasm"))]
    #[command(flatten)]
    arrays: super::arrays::Arrays,

    /// The program's own arguments, for -entry-point-result=exit
    #[arg(last = true)]
    arguments: Vec<OsString>,
}

impl Run {
    /// Returns the exit status.
    #[cfg(not(target_family = "wasm"))]
    #[allow(unsafe_code)]
    pub fn execute(self, ctx: &mut Context, registry: &Registry) -> Outcome<u8> {
        use std::io::Write;

        let (module, mut options) = self.compile.load(ctx, registry)?;
        if !self.arrays.is_empty() {
            return self.arrays.run(ctx, registry, module, options).map(|()| 0);
        }
        options.arguments.extend(self.arguments);
        let program = crate::Program::compile(ctx, registry, module, options)?;
        // SAFETY: running the user's program is what this process is for.
        let returned = unsafe { program.run(ctx) };
        // The program may have left threads or exit handlers that still need its code.
        std::mem::forget(program);
        let returned = returned?;
        if let Some(text) = returned.text() {
            writeln!(std::io::stdout(), "{text}").map_err(|error| super::output::failure(error, "the output"))?;
        }
        Ok(if let crate::Returned::Exit(status) = returned { status as u8 } else { 0 })
    }

    #[cfg(target_family = "wasm")]
    pub fn execute(self, ctx: &mut Context, registry: &Registry) -> Outcome<u8> {
        use crate::ir::{Diagnostic, Loc};

        let entry = self.compile.entry.clone().unwrap_or_else(|| "main".into());
        let module = self.compile.build_wasm(ctx, registry, &entry)?;
        let arguments = self.arguments.iter().map(|word| word.to_string_lossy().into_owned()).collect();
        super::system::host().run(&module, &entry, arguments).map_err(|fault| {
            let loc = fault.location.map(|(file, line, column)| Loc::file_line_column(ctx, &file, line, column));
            Diagnostic::error(loc.unwrap_or_default(), fault.message).into()
        })
    }
}
