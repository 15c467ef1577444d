//! The attributes of vector ops.

use terrace_ir::Dims;
use terrace_ir::decl::prelude::*;

use crate::linalg::IteratorName;

keyword_enum! {
    /// How a reduction combines two elements.
    pub enum CombiningKind: I32 {
        Add = 0 => "add",
        Mul = 1 => "mul",
        MinUI = 2 => "minui",
        MinSI = 3 => "minsi",
        MinNumF = 4 => "minnumf",
        MaxUI = 5 => "maxui",
        MaxSI = 6 => "maxsi",
        MaxNumF = 7 => "maxnumf",
        And = 8 => "and",
        Or = 9 => "or",
        Xor = 10 => "xor",
        MinimumF = 11 => "minimumf",
        MaximumF = 12 => "maximumf",
    }
}

impl CombiningKind {
    /// Whether it can combine elements of this type.
    pub fn accepts(self, ctx: &Context, element: Type) -> bool {
        match self {
            Self::Add | Self::Mul => element.is_int_or_index(ctx) || element.is_float(ctx),
            Self::MinNumF | Self::MaxNumF | Self::MinimumF | Self::MaximumF => element.is_float(ctx),
            _ => element.is_int_or_index(ctx),
        }
    }
}

keyword_enum! {
    /// What `vector.print` writes after its value.
    pub enum Punctuation: I32 {
        None = 0 => "no_punctuation",
        NewLine = 1 => "newline",
        Comma = 2 => "comma",
        Open = 3 => "open",
        Close = 4 => "close",
    }
}

attr_value!(pub I64List: Dims = "an array of i64 constants",
    |ctx, attr| attr.as_array(ctx)?.iter().map(|&item| I64Attr::decode(ctx, item)).collect(),
    |list| ctx.array(&list.iter().map(|&item| I64Attr::encode(ctx, item)).collect::<Vec<_>>()));

attrs! {
    /// The kind of a loop of a contraction.
    IteratorTypeAttr = "vector.iterator_type" { params: { kind: IteratorName }, format: "<$kind>", transparent: true }

    /// How a reduction combines two elements.
    KindAttr = "vector.kind" { params: { value: CombiningKind }, format: "<$value>", transparent: true }

    /// What `vector.print` writes after its value.
    PunctuationAttr = "vector.punctuation" { params: { value: Punctuation }, format: "<$value>", transparent: true }
}
