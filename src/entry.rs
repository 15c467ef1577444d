//! A program's entry point: finding it, and checking that it can be called.

use terrace_dialect_llvm::{self as llvm, Func};
use terrace_ir::interfaces::Function;
use terrace_ir::{Attr, Body, Context, Diagnostic, Loc, Op, Result, Symbols, Type, bail, function};

/// What the entry point returns, as `-entry-point-result` names it.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[cfg_attr(any(feature = "cli", feature = "hosted-cli"), derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum EntryResult {
    /// Nothing, or a result that is ignored
    Void,
    /// A 32-bit integer, which is printed
    I32,
    /// A 64-bit integer, which is printed
    I64,
    /// A 32-bit float, which is printed
    F32,
    /// A 64-bit float, which is printed
    F64,
    /// C's main: it may take argc and argv, and its i32 is the exit status
    Exit,
}

impl EntryResult {
    fn of(results: &[Type]) -> Option<Self> {
        match results {
            [] => Some(Self::Void),
            [Type::I32] => Some(Self::I32),
            [Type::I64] => Some(Self::I64),
            [Type::F32] => Some(Self::F32),
            [Type::F64] => Some(Self::F64),
            _ => None,
        }
    }

    #[cfg(feature = "jit")]
    pub(crate) fn with_arguments(self, arguments: &[std::ffi::OsString]) -> terrace_runtime::EntryResult<'_> {
        use terrace_runtime::EntryResult as Called;
        match self {
            Self::Void => Called::Void,
            Self::I32 => Called::I32,
            Self::I64 => Called::I64,
            Self::F32 => Called::F32,
            Self::F64 => Called::F64,
            Self::Exit => Called::Exit(arguments),
        }
    }
}

/// Lowers a module that is to run as a program. Returns its entry point's place, and how to call it.
#[cfg(feature = "jit")]
pub(crate) fn lower_program(
    ctx: &Context,
    registry: &terrace_passes::Registry,
    module: &mut Body,
    options: &crate::RunOptions,
) -> Result<(Loc, EntryResult)> {
    let entry = find(ctx, module, &options.entry)?;
    let loc = module.loc(entry);
    mark(ctx, module, entry, options.settings);
    crate::lower(ctx, registry, module, options.settings)?;
    Ok((loc, signature(ctx, module, find(ctx, module, &options.entry)?, options.entry_result)?))
}

/// On a tensor argument: whether the function may reuse its buffer.
pub(crate) const WRITABLE: &str = "bufferization.writable";

pub(crate) fn is_writable(ctx: &Context, body: &Body, function: Op, argument: usize) -> bool {
    let attrs = function::dictionary_at(ctx, body, function, "arg_attrs", argument);
    attrs.and_then(|attrs| attrs.entry(ctx, WRITABLE)) == Some(Attr::TRUE)
}

/// Tells checked mode that the module runs as a whole program from this function, so that it can find leaks.
pub(crate) fn mark(ctx: &Context, module: &mut Body, entry: Op, settings: crate::Settings) {
    if settings.checked {
        let name = terrace_dialects::checked::ENTRY;
        module.edit_inner(entry, |body| body.set_attr(ctx, body.root(), name, Some(terrace_ir::Attr::UNIT)));
    }
}

/// The defined function of this name, in any dialect.
pub(crate) fn find(ctx: &Context, module: &Body, name: &str) -> Result<Op> {
    let symbols = Symbols::new(ctx, module, module.root());
    let is_defined = |op: Op| module.def(op).interface::<Function>().is_some() && !function::is_declaration(module, op);
    match symbols.get(ctx.name(name)) {
        Some(op) if is_defined(op) => Ok(op),
        Some(op) => bail!(module.loc(op), "the entry point '@{name}' is not a function with a body"),
        None => {
            let functions: Vec<_> =
                symbols.names().filter(|&name| symbols.get(ctx.name(name)).is_some_and(is_defined)).collect();
            let start = module
                .loc(module.root())
                .position(ctx)
                .map(|at| Loc::file_line_column(ctx, at.file, at.line.max(1), 1));
            let error = Diagnostic::error(start.unwrap_or_default(), format!("there is no function '@{name}' to run"));
            let error = functions
                .last()
                .into_iter()
                .fold(error, |error, last| error.with_help(format!("name the entry point, as in '-e {last}'")));
            Err(error.with_suggestion(name, functions))
        }
    }
}

/// How to call the lowered entry point: as `asked`, or as its type says.
pub(crate) fn signature(ctx: &Context, module: &Body, function: Op, asked: Option<EntryResult>) -> Result<EntryResult> {
    let (function, name) = (Func(function), Func(function).sym_name(ctx, module).as_str(ctx));
    let (loc, (inputs, results)) = (module.loc(function), function.signature(ctx, module));
    let is_c_main = matches!((inputs, results), (&[Type::I32, argv], [Type::I32]) if llvm::is_pointer(ctx, argv));
    let Some(own) = EntryResult::of(results) else {
        bail!(
            loc,
            "an entry point returns nothing, i32, i64, f32 or f64, but '@{name}' returns {}",
            Type::display_list(ctx, results)
        );
    };
    match asked {
        None | Some(EntryResult::Exit) if is_c_main => Ok(EntryResult::Exit),
        _ if !inputs.is_empty() => {
            Err(Diagnostic::error(loc, format!("the entry point '@{name}' cannot take arguments"))
                .with_help("'terrace run' passes numbers and .npy files with --input and --inout"))
        }
        None => Ok(own),
        Some(asked)
            if asked == own || asked == EntryResult::Void || (asked, own) == (EntryResult::Exit, EntryResult::I32) =>
        {
            Ok(asked)
        }
        Some(_) => {
            let message = format!(
                "'@{name}' returns {}, which is not what '-entry-point-result' says",
                Type::display_list(ctx, results)
            );
            Err(Diagnostic::error(loc, message).with_help("leave the flag out; the result's type is inferred"))
        }
    }
}
