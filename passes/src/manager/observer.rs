//! Watching a pipeline run: to print the IR between passes, to time them, or to hear what they have to say.

use terrace_ir::{Body, Context, Diagnostic, Result};

use super::PassDef;

/// What a pass tells the user while it succeeds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Message {
    /// A warning or a remark.
    Diagnostic(Diagnostic),
    /// A report, such as the statistics of `print-op-stats`.
    Text(String),
}

/// A step of a pipeline: a pass, or a nested pipeline.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct StepInfo<'a> {
    /// Its position in each pipeline around it, the outermost first.
    pub place: &'a [usize],
    /// The name of the ops that a nested pipeline runs on. None for a pass.
    pub anchor: Option<&'a str>,
    /// The pass; or that of a nested pipeline, if it has only one.
    pub pass: Option<&'static PassDef>,
}

/// For [`Pipeline::run_observed`](super::Pipeline::run_observed). The steps of a nested pipeline are observed once for
/// each op that they run on, from several threads unless [threading](Context::set_threading) is off.
pub trait Observer: Sync {
    /// Stands around each step, which `run` carries out. The IR need not be valid between steps.
    fn around(
        &self,
        _ctx: &Context,
        _step: StepInfo<'_>,
        body: &mut Body,
        run: &mut dyn FnMut(&mut Body) -> Result<()>,
    ) -> Result<()> {
        run(body)
    }

    /// A pass has [counted](super::PassContext::count) something.
    fn count(&self, _step: StepInfo<'_>, _what: &'static str, _count: usize) {}

    /// Messages come in the order of the passes and of the text, at any number of threads.
    fn message(&self, _ctx: &Context, _message: Message) {}
}

/// Watches nothing, and drops the messages.
impl Observer for () {}
