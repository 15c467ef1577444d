//! Finding the pass that changes what a program does.

use terrace_ir::{Body, Context, PrintOptions, Result, print};
use terrace_passes::{Pipeline, Registry};

/// The first pass after which a program behaved differently.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BadPass<T> {
    /// The pass, as a pipeline writes it. There are several if the program could not be observed between them.
    pub passes: Vec<String>,
    /// The module's text before them.
    pub before: String,
    /// Its text after them.
    pub after: String,
    /// What the program did then.
    pub found: T,
}

/// Runs a pipeline one pass at a time, and stops at the first after which the program does not do what is `expected`.
///
/// `observe` runs the module and gives what it did, or None if it cannot run in that state. It is not called after a
/// pass that changes nothing. A pass that fails, or leaves invalid IR, is an error.
///
/// ```
/// # #[cfg(feature = "jit")] {
/// use terrace::passes::{Pipeline, Registry};
/// use terrace::{Program, Returned, RunOptions};
///
/// let (ctx, registry) = (terrace::context(), Registry::new());
/// let text = "func.func @main() -> i32 {
///               %six = arith.constant 6 : i32
///               %square = arith.muli %six, %six : i32
///               return %square : i32
///             }";
/// let mut module = terrace::parse(&ctx, "square.mlir", text)?;
/// let pipeline = Pipeline::parse(&registry, "func.func(cse,canonicalize)")?;
/// let bad = terrace::find_bad_pass(&ctx, &registry, &mut module, pipeline, &Returned::I32(36), |module| {
///     let program = Program::compile(&ctx, &registry, module.clone(), RunOptions::default())?;
///     // SAFETY: the program touches no memory.
///     unsafe { program.run(&ctx) }.map(Some)
/// })?;
/// assert!(bad.is_none());
/// # }
/// # Ok::<(), terrace::ir::Diagnostic>(())
/// ```
pub fn find_bad_pass<T: PartialEq>(
    ctx: &Context,
    registry: &Registry,
    module: &mut Body,
    pipeline: Pipeline,
    expected: &T,
    mut observe: impl FnMut(&Body) -> Result<Option<T>>,
) -> Result<Option<BadPass<T>>> {
    let text_of = |module: &Body| print(ctx, module, PrintOptions::default());
    let (mut passes, mut before) = (Vec::new(), text_of(module));
    for text in pipeline.one_pass_per_step().step_texts() {
        let mut step = Pipeline::parse(registry, &text)?;
        step.set_verify_each(true);
        step.run(ctx, module)?;
        let after = text_of(module);
        if after == before {
            continue;
        }
        passes.push(text);
        match observe(module)? {
            Some(found) if found != *expected => return Ok(Some(BadPass { passes, before, after, found })),
            Some(_) => (passes, before) = (Vec::new(), after),
            None => {}
        }
    }
    Ok(None)
}
