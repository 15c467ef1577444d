//! The choice of a back end.

/// What turns the LLVM dialect into machine code.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
#[cfg_attr(any(feature = "cli", feature = "hosted-cli"), derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Backend {
    /// Cranelift's JIT, which needs nothing installed
    #[default]
    Cranelift,
    /// LLVM, through clang 16 or newer: the one that TERRACE_CLANG names, or else one on PATH
    Llvm,
}
