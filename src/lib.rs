//! Terrace: MLIR's path from structured IR to running code.

pub use terrace_ir as ir;
pub use terrace_passes as passes;

/// A context with all of Terrace's dialects.
pub fn context() -> ir::Context {
    let mut ctx = ir::Context::new();
    terrace_dialects::register(&mut ctx);
    terrace_dialect_llvm::register(&mut ctx);
    ctx
}

/// Lowers a verified module to the LLVM dialect with the default pipeline, at an optimisation level from 0 to 3.
pub fn lower(ctx: &ir::Context, registry: &passes::Registry, module: &mut ir::Body, level: u8) -> ir::Result<()> {
    let pipeline = passes::Pipeline::lowering(registry, module, level);
    pipeline.map_err(|error| ir::Diagnostic::error(ir::Loc::UNKNOWN, error.to_string()))?.run(ctx, module)?;
    passes::require_lowered(ctx, registry, module)
}
