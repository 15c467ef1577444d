//! LLVM's intrinsics. All but those for debuggers have the [`Intrinsic`] interface, which says how it is a call
//! in LLVM IR.

pub(crate) mod debug;
pub(crate) mod math;
pub(crate) mod memory;
pub(crate) mod predicated;
pub(crate) mod system;
pub(crate) mod vector;

pub use debug::*;
pub use math::*;
pub use memory::*;
pub use predicated::*;
pub use system::*;
use terrace_ir::decl::OpDef;
pub use vector::*;

/// A type that is part of an intrinsic's name in LLVM IR.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Overload {
    /// The type of the result.
    Result,
    /// A field of the struct that it returns.
    ResultField(u8),
    /// An argument, counting the immediates.
    Argument(u8),
}

/// How an op is a call of one of LLVM's intrinsics.
#[derive(Clone, Copy, Debug)]
pub struct Intrinsic {
    /// The types that follow its name, in order.
    pub overloads: &'static [Overload],
    /// The attributes that are arguments too.
    pub immediates: &'static [&'static str],
    /// How many operands come before the immediates; None for all.
    pub immediates_at: Option<usize>,
    renamed: Option<&'static str>,
}

impl Intrinsic {
    pub(crate) const PLAIN: Self = Self::on(&[]);
    pub(crate) const ON_RESULT: Self = Self::on(&[Overload::Result]);
    pub(crate) const ON_FIRST: Self = Self::on(&[Overload::Argument(0)]);
    pub(crate) const ON_BOTH: Self = Self::on(&[Overload::Result, Overload::Argument(0)]);

    pub(crate) const fn on(overloads: &'static [Overload]) -> Self {
        Self { overloads, immediates: &[], immediates_at: None, renamed: None }
    }

    pub(crate) const fn with(self, immediates: &'static [&'static str]) -> Self {
        Self { immediates, ..self }
    }

    pub(crate) const fn at(self, position: usize) -> Self {
        Self { immediates_at: Some(position), ..self }
    }

    pub(crate) const fn named(self, name: &'static str) -> Self {
        Self { renamed: Some(name), ..self }
    }

    /// What stands between `llvm.` and the overloaded types in the name of the op `def`, such as `sqrt`.
    pub fn name(&self, def: &OpDef) -> &'static str {
        self.renamed.unwrap_or_else(|| def.name.trim_start_matches("llvm.intr."))
    }
}
