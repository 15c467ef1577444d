//! Conversions to the LLVM dialect, and what they share: one type converter, and memref descriptors.

pub(crate) mod arith;
pub(crate) mod asynchronous;
mod calls;
pub(crate) mod cf;
mod checked;
mod descriptor;
mod elementwise;
pub(crate) mod faults;
pub(crate) mod func;
pub(crate) mod gpu;
pub(crate) mod index;
pub(crate) mod math;
pub(crate) mod memref;
mod strings;
mod types;
pub(crate) mod ub;
mod unranked;
pub(crate) mod vector;

pub use calls::{call_external, call_free, call_malloc};
pub use descriptor::Descriptor;
#[doc(hidden)]
pub use gpu::ptx_symbol;
use terrace_dialect_llvm::DataLayout;
use terrace_dialects::func::Func;
use terrace_ir::decl::{OpType, Traits};
use terrace_ir::{Body, Result, bail};
pub use types::{LlvmOptions, LlvmTypes, TypeRule};
pub use unranked::UnrankedDescriptor;

use crate::OptionKind::{Bool, Int, Text};
use crate::{Conversion, Conversions, OptionDef, Options, Pass, PassContext, PassDef, Registry};

/// What a pattern of a conversion to the LLVM dialect works with.
pub type ToLlvm<'a, 'p> = Conversion<'a, 'p, LlvmTypes>;

/// The patterns of a conversion to the LLVM dialect.
pub type LlvmConversions = Conversions<LlvmTypes>;

/// Adds one dialect's patterns.
pub type AddConversions = fn(&mut LlvmConversions);

/// What `convert-to-llvm` does, by dialect.
pub(crate) const CONVERSIONS: &[(&str, AddConversions)] = &[
    ("arith", arith::add_conversions),
    ("cf", cf::add_conversions),
    ("checked", checked::add_conversions),
    ("func", func::add_conversions),
    ("index", index::add_conversions),
    ("linalg", crate::views::to_llvm::add_conversions),
    ("math", math::add_conversions),
    ("memref", memref::add_conversions),
    ("ub", ub::add_conversions),
    ("vector", vector::add_conversions),
];

/// The types that Terrace's own dialects add to the converter.
pub(crate) const TYPE_RULES: &[TypeRule] = &[crate::views::to_llvm::convert_type];

/// The option `index-bitwidth`, for a pass that is made with [`llvm_pass`].
pub const INDEX_BITWIDTH: OptionDef =
    OptionDef::new("index-bitwidth", Int(0), "The width of index; 0 takes it from the data layout");

pub(crate) const PASS: PassDef = PassDef {
    name: "convert-to-llvm",
    doc: "Converts every dialect that has a direct form in the LLVM dialect",
    options: &[
        OptionDef::new("filter-dialects", Text(""), "Convert only these dialects"),
        OptionDef::new("dynamic", Bool(false), "Has no effect: the data layout is always followed"),
        OptionDef::new("allow-pattern-rollback", Bool(true), "Has no effect: nothing is ever rolled back"),
    ],
    create: |options, registry| {
        let chosen: Vec<_> = options.list("filter-dialects").collect();
        pass_of(options, registry, registry.llvm_conversions(|dialect| chosen.is_empty() || chosen.contains(&dialect)))
    },
};

/// Makes a pass of these patterns. Those of its options that [`LlvmOptions`] knows configure the type converter.
pub fn llvm_pass(options: &Options, registry: &Registry, patterns: &[AddConversions]) -> Pass {
    let mut conversions = LlvmConversions::default();
    patterns.iter().for_each(|add| add(&mut conversions));
    pass_of(options, registry, conversions)
}

fn pass_of(options: &Options, registry: &Registry, conversions: LlvmConversions) -> Pass {
    pass_with_rules(options, registry.llvm_type_rules.clone(), conversions)
}

fn pass_with_rules(options: &Options, rules: Vec<TypeRule>, conversions: LlvmConversions) -> Pass {
    let options = LlvmOptions::from_pass(options);
    Box::new(move |cx, body| {
        if options.index_bitwidth.is_some_and(|width| !(1..=64).contains(&width)) {
            bail!(body.loc(body.root()), "'index-bitwidth' must be between 1 and 64, or 0 for the data layout's");
        }
        let layout = DataLayout::of(cx.ctx, cx.symbols().map_or(&*body, |symbols| symbols.body()));
        convert_bodies(cx, body, &conversions, &LlvmTypes::new(cx.ctx, layout, options, rules.clone()))
    })
}

/// Like `for_each_body`, but a nested module may have a data layout of its own.
fn convert_bodies(
    cx: &mut PassContext<'_>,
    body: &mut Body,
    conversions: &LlvmConversions,
    types: &LlvmTypes,
) -> Result<()> {
    if body.has_trait(body.root(), Traits::SYMBOL_TABLE) && conversions.handles(Func::def()) {
        func::adapt_external_functions(cx.ctx, types, body);
    }
    cx.for_each_inner(body, &body.isolated_ops(), &|cx, inner| {
        let own = inner.has_trait(inner.root(), Traits::SYMBOL_TABLE).then(|| types.inside(cx.ctx, inner));
        convert_bodies(cx, inner, conversions, own.as_ref().unwrap_or(types))
    })?;
    conversions.apply(cx, body, types)
}
