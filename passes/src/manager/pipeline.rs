//! A list of passes, and running it.

use std::fmt;

use smallvec::SmallVec;
use terrace_ir::{Body, Context, Diagnostic, Loc, Result, bail, verify};

use super::{Observer, Options, Pass, PassContext, PassDef, Registry, StepInfo};

/// A pipeline names a pass or an option that does not exist, or is not well formed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PipelineError(pub(super) String);

impl fmt::Display for PipelineError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for PipelineError {}

impl From<PipelineError> for Diagnostic {
    fn from(error: PipelineError) -> Self {
        Self::error(Loc::UNKNOWN, error.0)
    }
}

enum Step {
    Pass {
        def: &'static PassDef,
        options: Options,
        run: Pass,
    },
    /// Runs on each op of this name (`any` for all isolated ones) that stands directly in the current op.
    Nested {
        anchor: String,
        pipeline: Pipeline,
    },
}

impl Step {
    fn only_pass(&self) -> Option<&'static PassDef> {
        match self {
            Self::Pass { def, .. } => Some(def),
            Self::Nested { pipeline, .. } => {
                if let [only] = &pipeline.steps[..] {
                    only.only_pass()
                } else {
                    None
                }
            }
        }
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Pass { def, options, .. } => write!(f, "{}{options}", def.name),
            Self::Nested { anchor, pipeline } => pipeline.write_nested(f, anchor),
        }
    }
}

/// Passes in order. It displays as the text that [`Self::parse`] reads.
///
/// ```
/// use terrace_passes::{Pipeline, Registry};
///
/// let mut ctx = terrace_ir::Context::new();
/// terrace_dialects::register(&mut ctx);
/// let text = "func.func @f() -> i32 {
///               %two = arith.constant 2 : i32
///               %four = arith.addi %two, %two : i32
///               return %four : i32
///             }";
/// let mut module = terrace_ir::parse(&ctx, ctx.add_source("f.mlir", text), Default::default())?;
/// terrace_ir::verify(&ctx, &module)?;
/// Pipeline::parse(&Registry::new(), "func.func(canonicalize,cse)")?.run(&ctx, &mut module)?;
/// assert!(terrace_ir::print(&ctx, &module, Default::default()).contains("arith.constant 4 : i32"));
/// # Ok::<(), terrace_ir::Diagnostic>(())
/// ```
#[derive(Default)]
pub struct Pipeline {
    steps: Vec<Step>,
    verify_each: bool,
}

impl Pipeline {
    /// A pipeline with no passes, which only verifies.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether it has no steps.
    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    /// Verifies the IR after every pass, to find the one that breaks it. Otherwise it is verified once, at the end.
    pub fn set_verify_each(&mut self, verify_each: bool) {
        self.verify_each = verify_each;
    }

    /// Appends a pass by name. `options` is written as on the command line: `name=value other=value`.
    pub fn add(&mut self, registry: &Registry, name: &str, options: &str) -> Result<(), PipelineError> {
        let def = registry.require_pass(name)?;
        let options = Options::parse(def, options)?;
        self.steps.push(Step::Pass { def, run: (def.create)(&options, registry), options });
        Ok(())
    }

    /// Appends a pipeline that runs, in parallel, on each op named `anchor` that stands directly in the current one.
    pub fn add_nested(&mut self, anchor: &str, pipeline: Self) {
        self.steps.push(Step::Nested { anchor: anchor.to_owned(), pipeline });
    }

    /// Appends the steps of another pipeline.
    pub fn append(&mut self, other: Self) {
        self.steps.extend(other.steps);
    }

    /// Splits the nested pipelines so that each pass is done with all functions before the next starts. That is slower,
    /// but lets an observer see the whole module after each pass.
    #[must_use]
    pub fn one_pass_per_step(self) -> Self {
        let mut steps = Vec::new();
        for step in self.steps {
            match step {
                Step::Pass { .. } => steps.push(step),
                Step::Nested { anchor, pipeline } => {
                    steps.extend(pipeline.one_pass_per_step().steps.into_iter().map(|inner| Step::Nested {
                        anchor: anchor.clone(),
                        pipeline: Self { steps: vec![inner], ..Self::default() },
                    }))
                }
            }
        }
        Self { steps, ..self }
    }

    /// Each step as [`Self::add_text`] takes it.
    pub fn step_texts(&self) -> Vec<String> {
        self.steps.iter().map(Step::to_string).collect()
    }

    /// Runs the passes on a verified module, and verifies the result. After an error the module is only fit to drop.
    pub fn run(&self, ctx: &Context, module: &mut Body) -> Result<()> {
        self.run_observed(ctx, module, &())
    }

    /// As [`Self::run`], with an observer, which also gets the passes' warnings and reports.
    pub fn run_observed(&self, ctx: &Context, module: &mut Body, observer: &dyn Observer) -> Result<()> {
        if self.is_empty() {
            return Ok(());
        }
        super::cycles::refuse_cycles(module)?;
        Run { observer, verify_each: self.verify_each }.steps(self, &[], &mut PassContext::new(ctx), module)?;
        verify(ctx, module).map_err(|error| blame(error, "the passes", "--verify-each names the pass"))
    }

    /// Runs the steps as part of a pass, which is all that an observer sees.
    pub(crate) fn run_steps(&self, cx: &mut PassContext<'_>, body: &mut Body, verify_each: bool) -> Result<()> {
        Run { observer: &(), verify_each }.steps(self, &[0], cx, body)
    }

    /// Each op's name with its passes, for a pipeline in which all are nested.
    pub(crate) fn into_nested(self) -> Result<Vec<(String, Self)>, PipelineError> {
        let split = |step| match step {
            Step::Nested { anchor, pipeline } => Ok((anchor, pipeline)),
            Step::Pass { def, .. } => {
                Err(PipelineError(format!("'{0}' needs an op to run on, as in 'func.func({0})'", def.name)))
            }
        };
        self.steps.into_iter().map(split).collect()
    }

    fn write_nested(&self, f: &mut fmt::Formatter<'_>, anchor: &str) -> fmt::Result {
        write!(f, "{anchor}({})", self.step_texts().join(","))
    }
}

/// What the steps of one run share.
struct Run<'a> {
    observer: &'a dyn Observer,
    verify_each: bool,
}

impl Run<'_> {
    fn steps(&self, pipeline: &Pipeline, outer: &[usize], cx: &mut PassContext<'_>, body: &mut Body) -> Result<()> {
        let ctx = cx.ctx;
        for (index, step) in pipeline.steps.iter().enumerate() {
            let place: SmallVec<[usize; 4]> = outer.iter().copied().chain([index]).collect();
            let anchor = if let Step::Nested { anchor, .. } = step { Some(anchor.as_str()) } else { None };
            let info = StepInfo { place: &place, anchor, pass: step.only_pass() };
            self.observer.around(ctx, info, body, &mut |body| {
                let outcome = self.step(step, &place, cx, body);
                cx.counts.drain(..).for_each(|(what, count)| self.observer.count(info, what, count));
                if outer.is_empty() {
                    cx.messages.drain(..).for_each(|message| self.observer.message(ctx, message));
                }
                outcome
            })?;
        }
        Ok(())
    }

    fn step(&self, step: &Step, place: &[usize], cx: &mut PassContext<'_>, body: &mut Body) -> Result<()> {
        match step {
            Step::Pass { def, run, .. } => {
                run(cx, body)?;
                cx.merge_own_edits(body);
                if self.verify_each {
                    let culprit = format!("the pass '{}'", def.name);
                    verify(cx.ctx, body)
                        .map_err(|error| blame(error, &culprit, "another pass may have to run first"))?;
                }
                Ok(())
            }
            Step::Nested { anchor, pipeline } => {
                if anchor != "any" && !cx.ctx.op_def(anchor).is_some_and(|def| def.owns_body()) {
                    bail!(
                        body.loc(body.root()),
                        "passes cannot be nested on '{anchor}', which is not a known isolated op"
                    );
                }
                let mut ops = body.isolated_ops();
                ops.retain(|&op| {
                    body.parent_op(op) == Some(body.root()) && (anchor == "any" || body.def(op).name == anchor)
                });
                cx.for_each_inner(body, &ops, &|cx, inner| self.steps(pipeline, place, cx, inner))
            }
        }
    }
}

fn blame(error: Diagnostic, culprit: &str, advice: &str) -> Diagnostic {
    error.with_help(format!("the IR was valid before {culprit} ran; {advice}"))
}

impl fmt::Display for Pipeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_nested(f, "builtin.module")
    }
}
