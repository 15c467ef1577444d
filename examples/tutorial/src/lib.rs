//! A small language of fixed-size arrays, on Terrace's public API. `docs/tutorial.md` walks through it.

pub mod dialect;
mod lowering;
mod simplify;

use terrace::ir::Context;
use terrace::passes::Registry;

/// Terrace's dialects and passes, with this language among them.
pub fn setup() -> (Context, Registry) {
    let (mut ctx, mut registry) = (terrace::context(), Registry::new());
    ctx.register(&dialect::DIALECT);
    registry.add_canonicalizations(simplify::add_patterns);
    registry.add_llvm_type_rule(lowering::array_as_vector);
    registry.add_llvm_conversions("arr", lowering::add_conversions);
    (ctx, registry)
}
