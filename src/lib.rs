//! Terrace: MLIR's path from structured IR to running code.
//!
//! ```
//! use terrace::passes::Registry;
//! use terrace::{Program, Returned, RunOptions};
//!
//! let ctx = terrace::context();
//! let text = "func.func @main() -> i32 {
//!               %six = arith.constant 6 : i32
//!               %square = arith.muli %six, %six : i32
//!               return %square : i32
//!             }";
//! let module = terrace::parse(&ctx, "square.mlir", text)?;
//! let program = Program::compile(&ctx, &Registry::new(), module, RunOptions::default())?;
//! // SAFETY: the program touches no memory.
//! assert_eq!(unsafe { program.run(&ctx) }?, Returned::I32(36));
//! # Ok::<(), terrace::ir::Diagnostic>(())
//! ```
//!
//! # Where to start
//!
//! - [`context`], [`parse`] and [`lower`] take text to the LLVM dialect. `Program` runs a module's entry function, and
//!   the `jit` module calls its functions from Rust.
//! - [`ir`] reads, builds, edits and prints IR, and declares new dialects.
//! - [`dialects`] and [`llvm`] hold the typed ops, types and attributes.
//! - [`passes`] has pipelines, patterns and conversions.
//! - [`llvm_text`] writes and reads LLVM IR, and [`older`] reads the syntax of older MLIR releases.
//!
//! # Cargo features
//!
//! `build`, `cli`, `halide` and `ndarray` are on by default.
//!
//! | Feature | Adds | Turns on |
//! |---|---|---|
//! | `jit` | Running code in this process. Without it the crate builds for wasm32. | |
//! | `wasm` | WebAssembly as an output. | |
//! | `build` | Ahead-of-time builds. | `jit`, `wasm` |
//! | `ndarray` | ndarray's views as arguments of the JIT, and its arrays as results. | `jit` |
//! | `halide` | The `halide` module, which imports Halide's lowered statements. | |
//! | `cli` | The command line. | `jit`, `halide` |
//! | `hosted-cli` | The command line for wasm32, on files and streams that a host supplies. | `wasm` |
//!
//! # Stability
//!
//! Items hidden from this documentation are public only for Terrace's own macros and crates. They are not a stable API.

#[cfg(any(feature = "jit", feature = "hosted-cli"))]
mod backend;
mod bad_pass;
#[cfg(feature = "build")]
pub mod build;
#[cfg(any(feature = "cli", all(feature = "hosted-cli", target_family = "wasm")))]
pub mod cli;
#[cfg(feature = "jit")]
mod code;
#[cfg(any(feature = "jit", feature = "wasm"))]
mod entry;
#[cfg(feature = "jit")]
pub mod jit;
#[cfg(feature = "jit")]
mod kernels;
pub mod older;
#[cfg(feature = "jit")]
mod program;
#[cfg(any(feature = "jit", feature = "hosted-cli"))]
mod values;
#[cfg(feature = "wasm")]
pub mod wasm;

#[cfg(any(feature = "jit", feature = "hosted-cli"))]
pub use backend::Backend;
pub use bad_pass::{BadPass, find_bad_pass};
#[cfg(any(feature = "jit", feature = "wasm"))]
pub use entry::EntryResult;
pub use older::{Upgraded, upgrade};
#[cfg(feature = "jit")]
pub use program::{Program, RunOptions};
pub use terrace_backend_llvm_text as llvm_text;
pub use terrace_dialect_llvm as llvm;
pub use terrace_dialects as dialects;
#[cfg(feature = "halide")]
pub use terrace_frontend_halide as halide;
pub use terrace_ir as ir;
use terrace_ir::{Body, Context, ParseOptions, Result};
pub use terrace_passes as passes;
pub use terrace_passes::Settings;
use terrace_passes::{Pipeline, Registry};
#[cfg(feature = "jit")]
pub use terrace_runtime::{LoadError, Returned, Symbols};

/// A context with all of Terrace's dialects.
pub fn context() -> Context {
    let mut ctx = Context::new();
    dialects::register(&mut ctx);
    llvm::register(&mut ctx);
    ctx
}

/// Parses and verifies a module. Diagnostics call the text `name`; [`ir::Diagnostic::render`] shows them.
pub fn parse(ctx: &Context, name: &str, text: impl Into<String>) -> Result<Body> {
    let source = ctx.add_source(name, text);
    older::read(ctx, source, 0..ctx.source_text(source).len(), ParseOptions::default(), older::Syntax::Today)
}

/// Lowers a verified module to the LLVM dialect with the default pipeline. The settings may be just a level.
/// GPU kernels become constants that hold their PTX, which needs clang.
pub fn lower(ctx: &Context, registry: &Registry, module: &mut Body, settings: impl Into<Settings>) -> Result<()> {
    let settings = settings.into();
    Pipeline::lowering(ctx, registry, module, settings)?.run(ctx, module)?;
    finish_lowering(ctx, registry, module, settings)
}

/// What [`lower`] does after its pipeline: compiles the GPU kernels, and checks that only the LLVM dialect is left.
#[cfg_attr(not(feature = "jit"), allow(unused_variables))]
pub fn finish_lowering(ctx: &Context, registry: &Registry, module: &mut Body, settings: Settings) -> Result<()> {
    #[cfg(feature = "jit")]
    kernels::embed(ctx, registry, module, settings.level)?;
    if let Some(kernels) = top_level(module).into_iter().find(|&op| module.is::<dialects::gpu::Module>(op)) {
        return Err(module.error(kernels, "holds GPU kernels, which need the native terrace with its 'jit' feature"));
    }
    passes::require_lowered(ctx, registry, module)
}

fn top_level(module: &Body) -> Vec<ir::Op> {
    let blocks = module.regions(module.root()).iter().flat_map(|&region| module.blocks(region));
    blocks.flat_map(|block| module.ops(block)).collect()
}

#[cfg(all(doctest, feature = "jit"))]
#[doc = include_str!("../docs/embedding.md")]
struct EmbeddingGuide;
