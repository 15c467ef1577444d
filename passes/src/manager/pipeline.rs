//! A list of passes, and running it.

use std::fmt;

use terrace_ir::{Body, Context, Diagnostic, Result, bail, closest_match, verify};

use super::{Options, Pass, PassContext, PassDef, Registry};

/// A pipeline names a pass or an option that does not exist, or is not well formed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PipelineError(pub(super) String);

impl fmt::Display for PipelineError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for PipelineError {}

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

/// Passes in order. It displays as the text that [`Self::parse`] reads.
#[derive(Default)]
pub struct Pipeline {
    steps: Vec<Step>,
    verify_each: bool,
}

impl Pipeline {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    /// Verifies the IR after every pass, to find the one that breaks it. Otherwise it is verified once, at the end.
    pub fn set_verify_each(&mut self, verify_each: bool) {
        self.verify_each = verify_each;
    }

    /// Appends a pass by name. `options` is written as on the command line: `name=value other=value`.
    pub fn add(&mut self, registry: &Registry, name: &str, options: &str) -> Result<(), PipelineError> {
        let def = registry.pass(name).ok_or_else(|| {
            let hint = closest_match(name, registry.passes().map(|def| def.name))
                .map(|right| format!("; did you mean '{right}'?"));
            PipelineError(format!("Terrace has no pass '{name}'{}", hint.unwrap_or_default()))
        })?;
        let options = Options::parse(def, options)?;
        self.steps.push(Step::Pass { def, run: (def.create)(&options, registry), options });
        Ok(())
    }

    /// Appends a pipeline that runs, in parallel, on each op named `anchor` that stands directly in the current one.
    pub fn add_nested(&mut self, anchor: &str, pipeline: Self) {
        self.steps.push(Step::Nested { anchor: anchor.to_owned(), pipeline });
    }

    /// Runs the passes on a verified module, and verifies the result. After an error the module is only fit to drop.
    pub fn run(&self, ctx: &Context, module: &mut Body) -> Result<()> {
        if self.is_empty() {
            return Ok(());
        }
        self.run_steps(&mut PassContext::new(ctx), module, self.verify_each)?;
        verify(ctx, module).map_err(|error| blame(error, "the passes", "--verify-each names the pass"))
    }

    pub(crate) fn run_steps(&self, cx: &mut PassContext<'_>, body: &mut Body, verify_each: bool) -> Result<()> {
        for step in &self.steps {
            match step {
                Step::Pass { def, run, .. } => {
                    run(cx, body)?;
                    cx.merge_own_edits(body);
                    if verify_each {
                        let culprit = format!("the pass '{}'", def.name);
                        verify(cx.ctx, body)
                            .map_err(|error| blame(error, &culprit, "another pass may have to run first"))?;
                    }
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
                    cx.for_each_inner(body, &ops, &|cx, inner| pipeline.run_steps(cx, inner, verify_each))?;
                }
            }
        }
        Ok(())
    }

    fn write_nested(&self, f: &mut fmt::Formatter<'_>, anchor: &str) -> fmt::Result {
        write!(f, "{anchor}(")?;
        for (index, step) in self.steps.iter().enumerate() {
            f.write_str(if index > 0 { "," } else { "" })?;
            match step {
                Step::Pass { def, options, .. } => write!(f, "{}{options}", def.name)?,
                Step::Nested { anchor, pipeline } => pipeline.write_nested(f, anchor)?,
            }
        }
        f.write_str(")")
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
