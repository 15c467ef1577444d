//! What the declarations of dialects, ops, types and attributes turn into, and the vocabulary they are written in.
//!
//! `docs/dialects.md` describes the declaration language. A file of declarations starts with `use
//! terrace_ir::decl::prelude::*`.

pub mod constraints;
mod enums;
mod format;
mod op;
mod parametric;
pub mod values;

pub use format::{Directive, Element, Field};
pub use op::{Arity, AttrDef, Effect, Folded, OpDef, OpType, PartDef, Traits, TypeRule, ValueSlot};
pub use op::{FoldFn, VerifyFn};
pub(crate) use op::{UNREGISTERED, group_range};
pub use parametric::{ParamDef, Parametric, TypeRole};

use crate::interfaces::Inlinable;
use crate::{Attr, Body, Builder, Context, Name, Op, Result, Type, Value};

/// What a file of declarations needs.
pub mod prelude {
    pub use super::constraints::*;
    pub use super::values::*;
    pub use super::{Dialect, Directive, Field, Folded, OpDef, OpType, Parametric, Traits};
    /// The name by which declarations reach this crate, for one that depends on `terrace` alone.
    #[doc(hidden)]
    pub use crate as terrace_ir;
    pub use crate::{
        Attr, AttrKind, Block, Body, Builder, Context, Diagnostic, Loc, Name, Op, OpState, ParsedFields, Parser,
        Printer, Region, RegionStyle, Result, Symbols, Type, TypeKind, Value, attrs, bail, ensure, flag_set,
        keyword_enum, ops, plural, types,
    };
}

/// Builds the op that gives a constant of a type, or returns None if the dialect has none for it.
pub type MaterializeFn = fn(&mut Builder<'_>, Attr, Type) -> Option<Value>;

/// Checks an attribute named `dialect.something` on any op.
pub type VerifyAttrFn = fn(&Context, &Body, Op, Name, Attr) -> Result<()>;

/// A named group of ops, types and attributes. Each list holds the `OPS`, `TYPES` or `ATTRS` of one declaring file.
pub struct Dialect {
    /// The prefix of its names, without the dot.
    pub name: &'static str,
    /// The `OPS` of each [`ops!`](crate::ops!).
    pub ops: &'static [&'static [&'static OpDef]],
    /// The `TYPES` of each [`types!`](crate::types!).
    pub types: &'static [&'static [&'static ParamDef]],
    /// The `ATTRS` of each [`attrs!`](crate::attrs!).
    pub attrs: &'static [&'static [&'static ParamDef]],
    /// Without it, a fold of its ops cannot give a new constant.
    pub materialize_constant: Option<MaterializeFn>,
    /// Checks the attributes with its prefix that stand on other ops.
    pub verify_attr: Option<VerifyAttrFn>,
    /// The same for such an attribute on an argument of a function.
    pub verify_argument_attr: Option<VerifyAttrFn>,
    /// Whether the inliner may copy its ops into a caller.
    pub inlinable: Inlinable,
}

impl Dialect {
    /// An empty dialect, to fill in with `Dialect { ops: ..., ..Dialect::new("name") }`.
    pub const fn new(name: &'static str) -> Self {
        Self {
            name,
            ops: &[],
            types: &[],
            attrs: &[],
            materialize_constant: None,
            verify_attr: None,
            verify_argument_attr: None,
            inlinable: Inlinable::Never,
        }
    }

    /// As [`Self::new`], for a dialect whose ops mean the same in any function, so that they can be inlined.
    pub const fn inlinable(name: &'static str) -> Self {
        Self { inlinable: Inlinable::Anywhere, ..Self::new(name) }
    }

    /// The ops of all its files.
    pub fn all_ops(&self) -> impl Iterator<Item = &'static OpDef> + use<> {
        self.ops.iter().flat_map(|list| list.iter().copied())
    }

    /// The types of all its files.
    pub fn all_types(&self) -> impl Iterator<Item = &'static ParamDef> + use<> {
        self.types.iter().flat_map(|list| list.iter().copied())
    }

    /// The attributes of all its files.
    pub fn all_attrs(&self) -> impl Iterator<Item = &'static ParamDef> + use<> {
        self.attrs.iter().flat_map(|list| list.iter().copied())
    }
}

/// Declarations are statics, so two are the same if they are at one address.
macro_rules! compared_by_address {
    ($Def:ident) => {
        impl PartialEq for $Def {
            #[inline]
            fn eq(&self, other: &Self) -> bool {
                std::ptr::eq(self, other)
            }
        }

        impl Eq for $Def {}

        impl std::hash::Hash for $Def {
            #[inline]
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                std::ptr::hash(self, state);
            }
        }

        impl std::fmt::Debug for $Def {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(self.name)
            }
        }
    };
}

compared_by_address!(OpDef);
compared_by_address!(ParamDef);
