//! The flags that watch passes run.

mod dumps;
mod measures;

use std::sync::{Mutex, MutexGuard, PoisonError};

use clap::Args;

use self::dumps::Dumps;
pub use self::measures::Stage;
use self::measures::{MeasureFlags, Measures};
use super::Outcome;
use super::output::to_stderr;
use crate::ir::{Body, Context, Diagnostic, PrintOptions, Result};
use crate::passes::{Message, Observer, Pipeline, Registry, StepInfo};

#[derive(Args)]
#[command(next_help_heading = "Watching passes (to standard error)")]
pub struct WatchFlags {
    /// Print the pipeline before running it
    #[arg(long)]
    dump_pass_pipeline: bool,

    /// Verify after every pass, not only after the last
    #[arg(long)]
    verify_each: bool,

    #[command(flatten)]
    dumps: Dumps,

    #[command(flatten)]
    measures: MeasureFlags,
}

/// Runs pipelines as the flags say.
pub struct Watch<'a> {
    flags: &'a WatchFlags,
    printing: PrintOptions,
    pub measures: Measures<'a>,
    diagnostics: Mutex<Vec<Diagnostic>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl WatchFlags {
    pub fn start(&self, ctx: &mut Context, registry: &Registry, printing: PrintOptions) -> Outcome<Watch<'_>> {
        self.dumps.check(registry)?;
        if self.dumps.is_on() {
            // Dumps must come in the order of the text.
            ctx.set_threading(false);
        }
        Ok(Watch { flags: self, printing, measures: self.measures.start(), diagnostics: Mutex::default() })
    }
}

impl Watch<'_> {
    pub fn prepare(&self, mut pipeline: Pipeline) -> Pipeline {
        pipeline.set_verify_each(self.flags.verify_each);
        if self.flags.dump_pass_pipeline {
            to_stderr(&format!("{pipeline}\n"));
        }
        if self.flags.dumps.shows_module() { pipeline.one_pass_per_step() } else { pipeline }
    }

    /// Runs a [prepared](Self::prepare) pipeline, and adds its warnings and remarks to `diagnostics`.
    pub fn run(
        &self,
        ctx: &Context,
        pipeline: &Pipeline,
        module: &mut Body,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Result<()> {
        let outcome = pipeline.run_observed(ctx, module, self);
        diagnostics.append(&mut lock(&self.diagnostics));
        outcome
    }
}

impl Observer for Watch<'_> {
    fn around(
        &self,
        ctx: &Context,
        step: StepInfo<'_>,
        body: &mut Body,
        run: &mut dyn FnMut(&mut Body) -> Result<()>,
    ) -> Result<()> {
        self.flags.dumps.around(ctx, self.printing, step, body, &mut |body| self.measures.around(step, body, run))
    }

    fn count(&self, step: StepInfo<'_>, what: &'static str, count: usize) {
        self.measures.count(step, what, count);
    }

    fn message(&self, ctx: &Context, message: Message) {
        match message {
            Message::Diagnostic(diagnostic) => lock(&self.diagnostics).push(diagnostic),
            _ => ShowMessages.message(ctx, message),
        }
    }
}

/// Writes what passes say to standard error.
pub struct ShowMessages;

impl Observer for ShowMessages {
    fn message(&self, ctx: &Context, message: Message) {
        match message {
            Message::Diagnostic(diagnostic) => to_stderr(&diagnostic.render(ctx)),
            Message::Text(text) => to_stderr(&text),
            _ => {}
        }
    }
}

/// `symbol-dce` as `SymbolDCE`, which is how MLIR's headings and reports name most passes.
fn title(pass: &str) -> String {
    let word = |word: &str| match word {
        "cse" | "dce" | "gpu" | "llvm" | "nvvm" | "sccp" | "scf" => word.to_uppercase(),
        _ => word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect(),
    };
    match pass {
        "canonicalize" => "Canonicalizer".to_owned(),
        "inline" => "Inliner".to_owned(),
        _ => pass.split('-').map(word).collect(),
    }
}
