//! Printing the IR before and after passes.

use clap::Args;

use super::title;
use crate::cli::Outcome;
use crate::cli::output::to_stderr;
use crate::ir::{Body, Context, PrintOptions, Result, print_unverified};
use crate::passes::{Registry, StepInfo};

#[derive(Args)]
pub struct Dumps {
    /// Print the IR before these passes
    #[arg(long, value_name = "PASSES", value_delimiter = ',')]
    mlir_print_ir_before: Vec<String>,

    /// Print the IR before each pass
    #[arg(long)]
    mlir_print_ir_before_all: bool,

    /// Print the IR after these passes
    #[arg(long, value_name = "PASSES", value_delimiter = ',')]
    mlir_print_ir_after: Vec<String>,

    /// Print the IR after each pass
    #[arg(long)]
    mlir_print_ir_after_all: bool,

    /// Print the IR after a pass only if the pass has changed it
    #[arg(long)]
    mlir_print_ir_after_change: bool,

    /// Print the IR after a pass only if the pass has failed
    #[arg(long)]
    mlir_print_ir_after_failure: bool,

    /// Print the whole module, once for each pass, even for a pass that is nested on functions
    #[arg(long)]
    mlir_print_ir_module_scope: bool,
}

impl Dumps {
    pub fn check(&self, registry: &Registry) -> Outcome {
        let mut named = self.mlir_print_ir_before.iter().chain(&self.mlir_print_ir_after);
        Ok(named.try_for_each(|name| registry.require_pass(name).map(drop))?)
    }

    /// A condition without a list of passes applies to all of them.
    fn is_after_all(&self) -> bool {
        let has_condition = self.mlir_print_ir_after_change || self.mlir_print_ir_after_failure;
        self.mlir_print_ir_after_all || (has_condition && self.mlir_print_ir_after.is_empty())
    }

    pub fn is_on(&self) -> bool {
        let names_passes = !self.mlir_print_ir_before.is_empty() || !self.mlir_print_ir_after.is_empty();
        names_passes || self.mlir_print_ir_before_all || self.is_after_all()
    }

    pub fn shows_module(&self) -> bool {
        self.mlir_print_ir_module_scope
    }

    pub fn around(
        &self,
        ctx: &Context,
        options: PrintOptions,
        step: StepInfo<'_>,
        body: &mut Body,
        run: &mut dyn FnMut(&mut Body) -> Result<()>,
    ) -> Result<()> {
        let is_shown = if self.shows_module() { step.place.len() == 1 } else { step.anchor.is_none() };
        let Some(pass) = step.pass.filter(|_| is_shown).map(|def| def.name) else { return run(body) };
        let is_listed = |passes: &[String]| passes.iter().any(|name| name == pass);
        let show = |when: &str, how: &str, text: &str| {
            to_stderr(&format!("// -----// IR Dump {when} {}{how} ({pass}) //----- //\n{text}\n", title(pass)));
        };
        if self.mlir_print_ir_before_all || is_listed(&self.mlir_print_ir_before) {
            show("Before", "", &print_unverified(ctx, body, options));
        }
        if !self.is_after_all() && !is_listed(&self.mlir_print_ir_after) {
            return run(body);
        }
        // What the options leave out may change too.
        let whole = |body: &Body| crate::ir::print(ctx, body, PrintOptions::default().generic(true));
        let before = self.mlir_print_ir_after_change.then(|| whole(body));
        let outcome = run(body);
        if outcome.is_err() {
            show("After", " Failed", &print_unverified(ctx, body, options));
        } else if !self.mlir_print_ir_after_failure && before.is_none_or(|before| before != whole(body)) {
            show("After", "", &print_unverified(ctx, body, options));
        }
        outcome
    }
}
