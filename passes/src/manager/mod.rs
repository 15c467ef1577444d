//! The pass manager: what a pass is, how passes are found by name, and how they run on functions in parallel.

mod context;
mod options;
mod pipeline;
mod pipeline_text;
mod symbol_edits;

pub use context::PassContext;
pub use options::{OptionDef, OptionKind, Options};
pub use pipeline::{Pipeline, PipelineError};
use terrace_ir::{Body, Result};

use crate::Patterns;

/// A pass that is ready to run. It gets the body of the op that the pipeline runs it on: a module, or a function.
/// Most passes hand their work to [`PassContext::for_each_body`], and so work on either.
pub type Pass = Box<dyn Fn(&mut PassContext<'_>, &mut Body) -> Result<()> + Send + Sync>;

/// Makes a [`Pass`] that does `work` on the body it is given and on every body inside that, in parallel.
pub fn pass(work: impl Fn(&mut PassContext<'_>, &mut Body) -> Result<()> + Send + Sync + 'static) -> Pass {
    Box::new(move |cx, body| cx.for_each_body(body, &work))
}

/// A pass as the command line and pipelines know it.
pub struct PassDef {
    pub name: &'static str,
    pub doc: &'static str,
    pub options: &'static [OptionDef],
    /// Called once for each place in a pipeline, so this is where tables of patterns are built.
    pub create: fn(&Options, &Registry) -> Pass,
}

/// The passes, patterns and conversions that pipelines can use: Terrace's, and those that other crates add.
#[derive(Clone)]
pub struct Registry {
    passes: Vec<&'static PassDef>,
    pub(crate) canonicalizations: Vec<fn(&mut Patterns)>,
}

impl Default for Registry {
    fn default() -> Self {
        Self::new()
    }
}

impl Registry {
    /// A registry of everything in this crate. It only lists them; nothing is built until a pipeline uses it.
    pub fn new() -> Self {
        Self {
            passes: crate::builtin_passes::PASSES.to_vec(),
            canonicalizations: crate::canonicalize::PATTERNS.to_vec(),
        }
    }

    /// Adds a pass. It takes the place of one with the same name.
    pub fn add_pass(&mut self, def: &'static PassDef) {
        self.passes.retain(|known| known.name != def.name);
        self.passes.push(def);
    }

    /// Adds patterns to `canonicalize`.
    pub fn add_canonicalizations(&mut self, add: fn(&mut Patterns)) {
        self.canonicalizations.push(add);
    }

    pub fn pass(&self, name: &str) -> Option<&'static PassDef> {
        self.passes().find(|def| def.name == name)
    }

    pub fn passes(&self) -> impl Iterator<Item = &'static PassDef> {
        self.passes.iter().copied()
    }
}
