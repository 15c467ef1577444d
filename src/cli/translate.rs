//! `terrace translate`.

use clap::Args;

use super::Outcome;
use super::cases::{Case, Cases};
use super::input::Input;
use super::output::Output;
use super::printing::Printing;
use crate::ir::{self, Context, SourceId};
use crate::llvm_text::{self, ExportOptions};
use crate::passes::{Registry, require_exportable};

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
    cases: Cases,

    #[command(flatten)]
    printing: Printing,

    #[cfg(not(target_family = "wasm"))]
    #[command(flatten)]
    halide: super::halide::HalideFlags,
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

    /// Read the .stmt file of a Halide pipeline
    #[arg(long)]
    import_halide: bool,
}

impl Translate {
    pub fn execute(&self, ctx: &mut Context, registry: &Registry) -> Outcome {
        let source = self.input.load(ctx)?;
        if self.direction.import_halide {
            return self.import_halide(ctx, registry, source);
        }
        let process = &mut |case: &mut Case<'_>| match self.direction.import_llvm {
            true => self.import(ctx, source, case),
            false => self.export(ctx, registry, source, case),
        };
        self.output.write(|sink| self.cases.for_each(ctx, source, sink, process))
    }

    fn import(&self, ctx: &Context, source: SourceId, case: &mut Case<'_>) -> ir::Result<()> {
        // LLVM IR has other comments, so a marker line cannot stay in it.
        let text = ctx.source_text(source);
        let part = (case.text.len() < text.len()).then(|| {
            let lines_above = "\n".repeat(text[..case.text.start].matches('\n').count());
            ctx.add_source(
                ctx.source_name(source),
                lines_above + text[case.text.clone()].trim_start_matches(['/', ' ', '-']),
            )
        });
        self.printing.print(ctx, llvm_text::import(ctx, part.unwrap_or(source))?, case.sink);
        Ok(())
    }

    #[cfg(not(target_family = "wasm"))]
    fn import_halide(&self, ctx: &Context, registry: &Registry, source: SourceId) -> Outcome {
        let imported = crate::halide::import(ctx, registry, source, &self.halide.options()?)?;
        imported.warnings.iter().for_each(|warning| super::output::to_stderr(&warning.render(ctx)));
        self.output.write(|sink| {
            self.printing.print(ctx, imported.module, sink);
            Ok(())
        })
    }

    #[cfg(target_family = "wasm")]
    fn import_halide(&self, _: &Context, _: &Registry, _: SourceId) -> Outcome {
        Err(super::Failure::needs_native("--import-halide"))
    }

    fn export(&self, ctx: &Context, registry: &Registry, source: SourceId, case: &mut Case<'_>) -> ir::Result<()> {
        let module = self.input.parse(ctx, source, case.text.clone(), self.input.options())?;
        require_exportable(ctx, registry, &module)?;
        let mut options = ExportOptions::default();
        options.debug_locations = self.debug_locations;
        let outcome = llvm_text::export(ctx, &module, &options, case.sink);
        // The process is about to end, which frees memory faster than dropping does.
        std::mem::forget(module);
        outcome
    }
}
