//! Older MLIR text: reading it, and rewriting it for today's MLIR. Nothing here does I/O.

use std::ops::Range;

use terrace_dialects::func::Func;
use terrace_dialects::views::is_view_related;
use terrace_ir::{self as ir, Body, Context, Diagnostic, ParseOptions, PrintOptions, Result, SourceId, function};
use terrace_passes::{Pipeline, Registry};

/// The MLIR that a text may be written in.
#[derive(Clone, Copy, PartialEq, Eq, Default, Debug)]
pub enum Syntax {
    /// MLIR 22's, with linalg views and typed pointers. An error says so if older syntax has caused it.
    #[default]
    Today,
    /// Also that of the versions since 2019.
    Older,
}

/// Parses and verifies a part of a source.
pub fn read(
    ctx: &Context,
    source: SourceId,
    part: Range<usize>,
    options: ParseOptions,
    syntax: Syntax,
) -> Result<Body> {
    let read_whole = |source| read_as_is(ctx, source, 0..ctx.source_text(source).len(), options);
    match syntax {
        Syntax::Older => read_whole(terrace_upgrade::respell(ctx, source, part)),
        Syntax::Today => read_as_is(ctx, source, part.clone(), options)
            .map_err(|error| terrace_upgrade::explain(ctx, source, part, error, |source| read_whole(source).map(drop))),
    }
}

fn read_as_is(ctx: &Context, source: SourceId, part: Range<usize>, options: ParseOptions) -> Result<Body> {
    let module = ir::parse_range(ctx, source, part, options)?;
    ir::verify(ctx, &module).map(|()| module)
}

/// What [`upgrade`] gives.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Upgraded {
    /// The whole file in today's syntax.
    pub text: String,
    /// One for each function that C code must now call or define in another way.
    pub warnings: Vec<Diagnostic>,
}

/// Rewrites older text as text that MLIR 22 accepts. Diagnostics call it `name`.
///
/// Comments, names and layout are kept, unless the text has linalg views or typed pointers: those are converted, and
/// the module is printed anew with only its values' names.
///
/// ```
/// let ctx = terrace::context();
/// let upgraded = terrace::upgrade(&ctx, "old.mlir", "func @sine(!llvm.float) -> f32 // From libm.")?;
/// assert_eq!(upgraded.text, "func.func private @sine(f32) -> f32 // From libm.");
/// # Ok::<(), terrace::ir::Diagnostic>(())
/// ```
pub fn upgrade(ctx: &Context, name: &str, text: impl Into<String>) -> Result<Upgraded> {
    let original = ctx.add_source(name, text);
    let source = terrace_upgrade::respell(ctx, original, 0..ctx.source_text(original).len());
    let (respelled, mut options) = (ctx.source_text(source), ParseOptions::default().allow_unregistered(true));
    options.keep_names = true;
    let mut module = read_as_is(ctx, source, 0..respelled.len(), options)?;
    let (warnings, before) = (changed_interfaces(ctx, &module), ir::print(ctx, &module, PrintOptions::default()));
    let mut pipeline = Pipeline::new();
    pipeline.add_text(&Registry::new(), "convert-views-to-memrefs,llvm-make-pointers-opaque")?;
    pipeline.run(ctx, &mut module)?;
    let after = ir::print(ctx, &module, PrintOptions::default());
    Ok(Upgraded { text: if after == before { respelled.to_owned() } else { after }, warnings })
}

/// The functions that share views with C: external ones, and those with a C interface.
fn changed_interfaces(ctx: &Context, module: &Body) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    module.walk_deep(&mut |body, op| {
        let Some(declared) = body.cast::<Func>(op) else { return };
        let mut changed = None;
        ir::SubElement::Type(declared.function_type(ctx, body)).walk(ctx, &mut |element| match element {
            ir::SubElement::Type(ty) if is_view_related(ctx, ty) => _ = changed.get_or_insert(ty),
            _ => {}
        });
        let is_shared = function::is_declaration(body, op) || body.attr(ctx, op, "llvm.emit_c_interface").is_some();
        if let Some(ty) = changed.filter(|_| is_shared) {
            let (name, ty) = (declared.sym_name(ctx, body).as_str(ctx), ty.display(ctx));
            let help = "change the C side too: a buffer or a view is now a memref, and a range a 'vector<3xindex>'";
            let message = format!("the ABI of '@{name}' changes, since '{ty}' is no longer passed as its descriptor");
            warnings.push(Diagnostic::warning(body.loc(op), message).with_help(help));
        }
    });
    warnings
}
