//! Compiles the lowered statements of [Halide](https://halide-lang.org) 21 to Terrace's IR.
//!
//! [`parse()`] reads a `.stmt` file into a [`tree`], and [`import`] makes a module with a function for each pipeline.
//! The context needs the dialects of `terrace-dialects` and `terrace-dialect-llvm`.

mod embedded;
mod harness;
mod lower;
mod parse;
mod pipeline;
mod signature;
pub mod tree;
mod types;
mod unsupported;

use terrace_ir::{Body, Builder, Context, Diagnostic, Loc, Result, SourceId, bail, builtin};
use terrace_passes::Registry;

pub use self::embedded::Contents;
pub use self::harness::Main;
pub use self::parse::parse;
use self::pipeline::Pipeline;
pub use self::signature::ArgumentType;
pub use self::types::{Kind, Type};

const CLEAN_UP: &str = "sccp,cse,symbol-dce,affine-simplify-structures,\
                        promote-buffers-to-stack{max-alloc-size-in-bytes=1024 max-rank-of-allocated-memref=3},\
                        buffer-deallocation,loop-invariant-code-motion";

/// What the file does not say, and what to make of it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The contents of the embedded buffers, by name.
    pub buffers: Vec<(String, Contents)>,
    /// The types of arguments, by name. Only those that the pipeline never uses need one.
    pub parameters: Vec<(String, ArgumentType)>,
    /// How the pipeline is called.
    pub entry: Entry,
}

/// How an imported pipeline is called.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub enum Entry {
    /// With a memref for each buffer.
    #[default]
    MemRefs,
    /// The same, and the module also has a `main` that does so.
    Main(Main),
    /// As Halide's own code is: with pointers to `halide_buffer_t`. It answers bounds queries, and returns 0.
    C,
}

/// A verified module, and what is doubtful about it.
#[non_exhaustive]
pub struct Imported {
    /// It has a function for each pipeline, of the same name.
    pub module: Body,
    /// For literals that may have been rounded, and parallel loops that cannot use threads.
    pub warnings: Vec<Diagnostic>,
}

/// Reads a file that `compile_to_lowered_stmt` wrote, builds its pipelines, and tidies them with a few passes.
pub fn import(ctx: &Context, registry: &Registry, source: SourceId, options: &Options) -> Result<Imported> {
    let (tree, start) = (parse(ctx, source)?, Loc::at(source, 0));
    unsupported::check(&tree)?;
    let functions = Vec::from_iter(tree.functions.iter().filter(|function| function.is_pipeline));
    let Some(first) = functions.first() else { bail!(start, "the file holds no pipeline") };

    let buffers = tree.buffers.iter().map(|(name, _)| &**name);
    check_names(options.buffers.iter().map(|(name, _)| name), buffers, "embedded buffer", start)?;
    let arguments = functions.iter().flat_map(|function| &function.arguments).map(|(name, _)| &**name);
    check_names(options.parameters.iter().map(|(name, _)| name), arguments, "argument", first.loc)?;

    let (mut module, mut warnings) = (builtin::Module::new_body(start), Vec::new());
    let b = &mut Builder::at_root(ctx, &mut module);
    for function in &functions {
        b.loc = function.loc;
        let pipeline = Pipeline::new(&tree, function, options, b)?;
        warnings.extend(pipeline.define(matches!(options.entry, Entry::C), b)?);
        match &options.entry {
            Entry::Main(_) if functions.len() > 1 => bail!(functions[1].loc, "a 'main' can call only one pipeline"),
            Entry::Main(main) => main.define(&pipeline, b)?,
            Entry::MemRefs | Entry::C => {}
        }
    }
    terrace_ir::verify(ctx, &module)?;
    terrace_passes::Pipeline::parse(registry, CLEAN_UP)?.run(ctx, &mut module)?;
    terrace_ir::verify(ctx, &module)?;
    Ok(Imported { module, warnings })
}

/// An option for a name that the file lacks is a mistake, and most likely a misspelling.
fn check_names<'a>(
    mut given: impl Iterator<Item = &'a String>,
    known: impl Iterator<Item = &'a str> + Clone,
    noun: &str,
    loc: Loc,
) -> Result<()> {
    match given.find(|given| !known.clone().any(|name| name == *given)) {
        Some(name) => {
            Err(Diagnostic::error(loc, format!("the file has no {noun} '{name}'")).with_suggestion(name, known))
        }
        None => Ok(()),
    }
}
