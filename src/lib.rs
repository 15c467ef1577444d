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
