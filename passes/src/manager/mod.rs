//! The pass manager: what a pass is, how passes are found by name, and how they run on functions in parallel.

mod context;
mod cycles;
mod mlir_names;
mod observer;
mod options;
mod pipeline;
mod pipeline_text;
mod symbol_edits;

pub use context::PassContext;
pub use observer::{Message, Observer, StepInfo};
pub use options::{OptionDef, OptionKind, Options};
pub use pipeline::{Pipeline, PipelineError};
pub(crate) use symbol_edits::{rename_references, transplant};
use terrace_ir::{Body, Result, closest_match};

use crate::bufferize::Models;
use crate::to_llvm::{AddConversions, LlvmConversions, TypeRule};
use crate::{Lowering, Patterns};

/// A pass that is ready to run. It gets the body of the op that the pipeline runs it on: a module, or a function.
/// Most passes hand their work to [`PassContext::for_each_body`], and so work on either.
pub type Pass = Box<dyn Fn(&mut PassContext<'_>, &mut Body) -> Result<()> + Send + Sync>;

/// Makes a [`Pass`] that does `work` on the body it is given and on every body inside that, in parallel.
pub fn pass(work: impl Fn(&mut PassContext<'_>, &mut Body) -> Result<()> + Send + Sync + 'static) -> Pass {
    Box::new(move |cx, body| cx.for_each_body(body, &work))
}

/// A pass as the command line and pipelines know it.
pub struct PassDef {
    /// Its name in a pipeline, and as a flag without the dashes.
    pub name: &'static str,
    /// One line for `--help` and the reference, with no full stop.
    pub doc: &'static str,
    /// The options that it takes.
    pub options: &'static [OptionDef],
    /// Called once for each place in a pipeline, so this is where tables of patterns are built.
    pub create: fn(&Options, &Registry) -> Pass,
}

/// The passes, patterns and conversions that pipelines can use: Terrace's, and those that other crates add.
///
/// ```
/// use terrace_passes::{PassDef, Pipeline, Registry, pass};
///
/// static FORGET_PLACES: PassDef = PassDef {
///     name: "forget-places",
///     doc: "Make every location unknown",
///     options: &[],
///     create: |_, _| pass(|_, body| Ok(body.map_locs(&mut |_| terrace_ir::Loc::UNKNOWN))),
/// };
///
/// let mut registry = Registry::new();
/// assert!(Pipeline::parse(&registry, "cse,forget-places").is_err());
/// registry.add_pass(&FORGET_PLACES);
/// assert_eq!(Pipeline::parse(&registry, "cse,forget-places").unwrap().step_texts(), ["cse", "forget-places"]);
/// ```
#[derive(Clone)]
pub struct Registry {
    passes: Vec<&'static PassDef>,
    pub(crate) canonicalizations: Vec<fn(&mut Patterns)>,
    pub(crate) bufferizations: Vec<fn(&mut Models)>,
    pub(crate) lowerings: Vec<Lowering>,
    llvm_conversions: Vec<(&'static str, AddConversions)>,
    pub(crate) llvm_type_rules: Vec<TypeRule>,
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
            bufferizations: crate::bufferize::MODELS.to_vec(),
            llvm_conversions: crate::to_llvm::CONVERSIONS.to_vec(),
            llvm_type_rules: crate::to_llvm::TYPE_RULES.to_vec(),
            lowerings: crate::default_pipeline::LOWERINGS.to_vec(),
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

    /// Adds models to `one-shot-bufferize`. One takes the place of an earlier one for the same op.
    pub fn add_bufferizations(&mut self, add: fn(&mut Models)) {
        self.bufferizations.push(add);
    }

    /// Adds a dialect's patterns to `convert-to-llvm`, and so to the default pipeline.
    pub fn add_llvm_conversions(&mut self, dialect: &'static str, add: AddConversions) {
        self.llvm_conversions.push((dialect, add));
    }

    /// Teaches every conversion to the LLVM dialect some more types. Later rules are asked first.
    pub fn add_llvm_type_rule(&mut self, rule: TypeRule) {
        self.llvm_type_rules.push(rule);
    }

    /// Adds a step to the default pipeline, ahead of all that it has so far.
    pub fn add_lowering(&mut self, step: Lowering) {
        self.lowerings.insert(0, step);
    }

    /// The patterns of `convert-to-llvm` for the chosen dialects.
    pub(crate) fn llvm_conversions(&self, is_chosen: impl Fn(&str) -> bool) -> LlvmConversions {
        let mut conversions = LlvmConversions::default();
        self.llvm_conversions
            .iter()
            .filter(|(dialect, _)| is_chosen(dialect))
            .for_each(|(_, add)| add(&mut conversions));
        conversions
    }

    /// The pass of this name.
    pub fn pass(&self, name: &str) -> Option<&'static PassDef> {
        self.passes().find(|def| def.name == name)
    }

    /// As [`Self::pass`], with an error that suggests the right name or says that MLIR's pass is not supported.
    pub fn require_pass(&self, name: &str) -> Result<&'static PassDef, PipelineError> {
        self.pass(name).ok_or_else(|| {
            if let Some(odd) = name.chars().find_map(terrace_ir::describe_character) {
                return PipelineError(format!("Terrace has no pass '{name}', which holds {odd}"));
            }
            PipelineError(match closest_match(name, self.passes().map(|def| def.name)) {
                _ if mlir_names::has_pass(name) => format!("Terrace does not support MLIR's pass '{name}'"),
                Some(right) => format!("Terrace has no pass '{name}'; did you mean '{right}'?"),
                None => format!("Terrace has no pass '{name}'"),
            })
        })
    }

    /// Whether this is the name of a pass, here or only in MLIR.
    pub fn is_pass_name(&self, name: &str) -> bool {
        self.pass(name).is_some() || mlir_names::has_pass(name)
    }

    /// Every pass, in the order they were added.
    pub fn passes(&self) -> impl Iterator<Item = &'static PassDef> {
        self.passes.iter().copied()
    }
}
