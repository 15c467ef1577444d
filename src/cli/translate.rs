//! `terrace translate`.

use clap::Args;
use terrace::ir::Context;
use terrace::llvm_text::{self, ExportOptions};
use terrace::passes::{Registry, require_lowered};

use super::Outcome;
use super::input::Input;
use super::opt::Printing;
use super::output::Output;

#[derive(Args)]
pub struct Translate {
    #[command(flatten)]
    input: Input,

    #[command(flatten)]
    output: Output,

    #[command(flatten)]
    direction: Direction,

    /// Give exported functions line tables from their ops' locations
    #[arg(long)]
    debug_locations: bool,

    #[command(flatten)]
    printing: Printing,
}

#[derive(Args)]
#[group(required = true, multiple = false)]
struct Direction {
    /// Write a module of the LLVM dialect as LLVM IR
    #[arg(long)]
    mlir_to_llvmir: bool,

    /// Read LLVM IR into the LLVM dialect
    #[arg(long)]
    import_llvm: bool,
}

impl Translate {
    pub fn execute(&self, ctx: &mut Context, registry: &Registry) -> Outcome {
        if self.direction.import_llvm { self.import(ctx) } else { self.export(ctx, registry) }
    }

    fn import(&self, ctx: &mut Context) -> Outcome {
        let source = self.input.load(ctx)?;
        let module = llvm_text::import(ctx, source)?;
        self.output.write(|sink| {
            self.printing.print(ctx, module, sink);
            Ok(())
        })
    }

    fn export(&self, ctx: &mut Context, registry: &Registry) -> Outcome {
        let module = self.input.module(ctx)?;
        require_lowered(ctx, registry, &module)?;
        let mut options = ExportOptions::default();
        options.debug_locations = self.debug_locations;
        let outcome = self.output.write(|sink| Ok(llvm_text::export(ctx, &module, &options, sink)?));
        // The process is about to end, which frees memory faster than dropping does.
        std::mem::forget(module);
        outcome
    }
}
