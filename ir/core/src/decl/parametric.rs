//! The declaration of a dialect's type or attribute: a name and a list of parameters, each held as an attribute.

use super::{AttrDef, Element};
use crate::{Attr, Context, Parser, Printer, Result};

/// What generic code may do with a dialect's type.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum TypeRole {
    /// A vector may hold it.
    VectorElement,
    /// A memref may hold it.
    MemRefElement,
    /// It becomes a struct, which C functions take and return through a pointer.
    PassedByPointer,
}

/// What [`types!`](crate::types!) and [`attrs!`](crate::attrs!) make of one declaration.
#[allow(clippy::type_complexity, reason = "a hook's signature is its documentation")]
pub struct ParamDef {
    /// With the dialect's prefix, as in `llvm.ptr`.
    pub name: &'static str,
    /// The declaration's doc comment, which the reference shows.
    pub doc: &'static str,
    /// Its parameters, in order.
    pub params: &'static [AttrDef],
    /// For a type: where generic code accepts it.
    pub roles: &'static [TypeRole],
    /// If set, it is printed once at the top of the file under this name and a number.
    pub alias: Option<&'static str>,
    /// What follows the name.
    #[doc(hidden)]
    pub format: &'static [Element],
    /// Fills in the parameters, in place of the format.
    pub parse: Option<fn(&mut Parser<'_>, &mut [Option<Attr>]) -> Result<()>>,
    /// Writes what follows the name, in place of the format.
    pub print: Option<fn(&mut Printer<'_>, &Parametric)>,
    /// Checks parameters that were parsed, and says what is wrong with them.
    pub verify: Option<fn(&Context, &Parametric) -> Result<(), String>>,
}

impl ParamDef {
    /// A declaration with no parameters.
    pub const fn new(name: &'static str) -> Self {
        Self {
            name,
            doc: "",
            params: &[],
            roles: &[],
            alias: None,
            format: &[],
            parse: None,
            print: None,
            verify: None,
        }
    }

    /// The name without the dialect's prefix.
    pub fn mnemonic(&self) -> &'static str {
        self.name.split_once('.').map_or(self.name, |(_, mnemonic)| mnemonic)
    }
}

/// A dialect's type or attribute.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Parametric {
    /// Its declaration.
    pub def: &'static ParamDef,
    /// None is absent, or the default if there is one.
    pub params: Box<[Option<Attr>]>,
}

impl Parametric {
    /// It panics unless there is one entry for each declared parameter.
    pub fn new(ctx: &Context, def: &'static ParamDef, params: &[Option<Attr>]) -> Self {
        assert_eq!(params.len(), def.params.len(), "'{}' is given the wrong number of parameters", def.name);
        Self { def, params: params.iter().zip(def.params).map(|(value, param)| param.stored(ctx, (*value)?)).collect() }
    }
}
