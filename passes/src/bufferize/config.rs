//! `--one-shot-bufferize` and its options.

use terrace_dialects::func;
use terrace_ir::decl::Traits;
use terrace_ir::{Attr, Body, Context, Op, Type};

use super::{Models, buffers, functions};
use crate::OptionKind::{Bool, Choice, Int, Text};
use crate::{OptionDef, Options, Pass, PassDef, Registry};

const IDENTITY: &str = "identity-layout-map";
const DYNAMIC: &str = "fully-dynamic-layout-map";
const INFER: &str = "infer-layout-map";

pub(crate) const PASS: PassDef = PassDef {
    name: "one-shot-bufferize",
    doc: "Turns tensors into memrefs, in place where that is safe and with a copy where it is not",
    options: &[
        OptionDef::new("bufferize-function-boundaries", Bool(false), "Also change functions, calls and returns"),
        OptionDef::new(
            "function-boundary-type-conversion",
            Choice(&[INFER, IDENTITY, DYNAMIC]),
            "The layout of arguments and results",
        ),
        OptionDef::new("unknown-type-conversion", Choice(&[DYNAMIC, IDENTITY]), "The layout of tensors that remain"),
        OptionDef::new("allow-unknown-ops", Bool(false), "Leave ops that cannot be bufferized as they are"),
        OptionDef::new("dialect-filter", Text(""), "Bufferize only the ops of these dialects"),
        OptionDef::new("copy-before-write", Bool(false), "Copy every tensor that is written to"),
        OptionDef::new("no-analysis-func-filter", Text(""), "Copy before every write in these functions"),
        OptionDef::new("test-analysis-only", Bool(false), "Only mark which operands would be used in place"),
        OptionDef::new("buffer-alignment", Int(64), "The alignment of new buffers in bytes; 0 for none"),
        OptionDef::new("use-encoding-for-memory-space", Bool(false), "Take a tensor's encoding as its memory space"),
        OptionDef::new("allow-return-allocs-from-loops", Bool(true), "Ignored: a loop may always yield a new buffer"),
        OptionDef::new("check-parallel-regions", Bool(true), "Ignored: threads never write to one another's buffers"),
        OptionDef::new("analysis-heuristic", Text("top-down"), "Ignored: the analysis always runs from the top"),
    ],
    create,
};

fn create(options: &Options, registry: &Registry) -> Pass {
    let config = Config::new(options, registry);
    Box::new(move |cx, module| {
        if !module.has_trait(module.root(), Traits::SYMBOL_TABLE) {
            return Err(module.error(module.root(), "is not a module, which 'one-shot-bufferize' must run on"));
        }
        functions::bufferize_module(cx.ctx, &config, module)
    })
}

/// The layout of the buffers that functions take and return.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Boundary {
    Identity,
    Dynamic,
    /// Dynamic for arguments; a result has the layout of the buffer that is returned.
    Inferred,
}

pub(super) struct Config {
    pub models: Models,
    /// None if functions keep their tensors.
    pub boundary: Option<Boundary>,
    pub unknown_is_strided: bool,
    pub allows_unknown_ops: bool,
    pub only_marks: bool,
    pub alignment: Option<i64>,
    encoding_is_space: bool,
    always_copies: bool,
    always_copies_in: Vec<String>,
    dialects: Vec<String>,
}

impl Config {
    fn new(options: &Options, registry: &Registry) -> Self {
        let list = |name| options.list(name).map(str::to_owned).collect();
        let boundary = match options.text("function-boundary-type-conversion") {
            IDENTITY => Boundary::Identity,
            DYNAMIC => Boundary::Dynamic,
            _ => Boundary::Inferred,
        };
        let mut config = Self {
            models: Models::of(registry),
            boundary: options.bool("bufferize-function-boundaries").then_some(boundary),
            unknown_is_strided: options.text("unknown-type-conversion") == DYNAMIC,
            allows_unknown_ops: options.bool("allow-unknown-ops"),
            only_marks: options.bool("test-analysis-only"),
            alignment: Some(options.int("buffer-alignment")).filter(|&bytes| bytes > 0),
            encoding_is_space: options.bool("use-encoding-for-memory-space"),
            always_copies: options.bool("copy-before-write"),
            always_copies_in: list("no-analysis-func-filter"),
            dialects: list("dialect-filter"),
        };
        config.boundary = config.boundary.filter(|_| config.passes_filter(func::DIALECT.name));
        config
    }

    pub fn passes_filter(&self, dialect: &str) -> bool {
        self.dialects.is_empty() || self.dialects.iter().any(|chosen| chosen == dialect)
    }

    /// Whether the options ask for this op to be bufferized.
    pub fn covers(&self, body: &Body, op: Op) -> bool {
        let dialect = body.def(op).dialect.name;
        if dialect == func::DIALECT.name { self.boundary.is_some() } else { self.passes_filter(dialect) }
    }

    /// Whether every write in this body goes to a copy.
    pub fn always_copies(&self, ctx: &Context, body: &Body) -> bool {
        let name = terrace_ir::symbol_name(ctx, body, body.root()).map(|name| name.as_str(ctx));
        self.always_copies || self.always_copies_in.iter().any(|chosen| Some(chosen.as_str()) == name)
    }

    /// The memory space of a tensor about which only its type is known.
    pub fn space_of(&self, ctx: &Context, tensor: Type) -> Option<Attr> {
        tensor.as_tensor(ctx).and_then(|tensor| tensor.encoding).filter(|_| self.encoding_is_space)
    }

    pub fn buffer_type(&self, ctx: &Context, tensor: Type, is_strided: bool) -> Type {
        let plain = buffers::plain_type(ctx, tensor, self.space_of(ctx, tensor));
        if is_strided { buffers::with_any_layout(ctx, plain) } else { plain }
    }

    /// What a type becomes in the signature of a function.
    pub fn boundary_type(&self, ctx: &Context, ty: Type) -> Type {
        if let Some(function) = ty.as_function(ctx) {
            let convert = |types: &[Type]| types.iter().map(|&ty| self.boundary_type(ctx, ty)).collect::<Vec<_>>();
            return ctx.function_type(&convert(&function.inputs), &convert(&function.results));
        }
        if ty.is_tensor(ctx) { self.buffer_type(ctx, ty, self.boundary != Some(Boundary::Identity)) } else { ty }
    }
}
