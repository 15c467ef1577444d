//! Assembly formats, as the declaration macros compile them.

use crate::{Body, Op, ParsedFields, Parser, Printer, Result};

/// A declared part of an op, by its position among those of its kind. A parameter of a type or attribute is an `Attr`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Field {
    /// A declared operand, which may be several values.
    Operand(u8),
    /// A declared result, which may be several values.
    Result(u8),
    /// A declared attribute, or a parameter.
    Attr(u8),
    /// A declared region.
    Region(u8),
    /// A declared successor.
    Successor(u8),
}

impl Field {
    /// The position among the fields of its kind.
    pub fn index(self) -> usize {
        let (Self::Operand(index)
        | Self::Result(index)
        | Self::Attr(index)
        | Self::Region(index)
        | Self::Successor(index)) = self;
        index.into()
    }
}

/// Hand-written syntax for some fields, which a format calls as `%NAME(field, ...)`.
pub struct Directive {
    /// Reads the text, and records what it says of the fields that the format names.
    pub parse: fn(&mut Parser<'_>, &mut ParsedFields<'_>, &[Field]) -> Result<()>,
    /// Writes those fields of an op.
    pub print: fn(&mut Printer<'_>, &Body, Op, &[Field]),
}

/// One piece of a compiled format. Only the declaration macros write these.
#[doc(hidden)]
pub enum Element {
    /// Printed as it is, and read as its keywords and punctuation.
    Text {
        printed: &'static str,
        tokens: &'static [&'static str],
    },
    /// `$name`
    Field(Field),
    /// `%qualified(name)`: an attribute in full, with its dialect's prefix or its type.
    Qualified(u8),
    /// `%type(name)`
    Types(Field),
    /// `%fn_type(a, b -> c)`
    FunctionType {
        inputs: &'static [Field],
        results: &'static [Field],
    },
    /// `%attrs`, and with `true`, `%keyword_attrs`.
    Attrs(bool),
    /// `%struct(a, b)`: `a = ..., b = ...` in any order, without those that are absent.
    Struct(&'static [Field]),
    /// `{ then | otherwise }`: printed if the anchor is present, and read if its first token is there.
    Group {
        anchor: Field,
        then: &'static [Element],
        otherwise: &'static [Element],
    },
    /// `%any_order({...}{...})`: groups that are read in any order.
    AnyOrder(&'static [Element]),
    Custom(&'static Directive, &'static [Field]),
}
