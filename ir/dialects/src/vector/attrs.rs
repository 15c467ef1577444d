//! The attributes of vector ops.

use terrace_ir::decl::prelude::*;
use terrace_ir::{ApInt, Dims};

use crate::arith;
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

    /// Whether [`Self::combine`] works on numbers or vectors of this type.
    pub fn can_combine(self, ctx: &Context, ty: Type) -> bool {
        let element = ty.element_or_self(ctx);
        self.accepts(ctx, element) && (element.int_width(ctx).is_none() || element.is_signless_int(ctx))
    }

    /// Builds the `arith` op that combines two numbers or two vectors.
    pub fn combine(self, b: &mut Builder<'_>, x: Value, y: Value) -> Value {
        let is_float = b.type_of(x).element_or_self(b.ctx).is_float(b.ctx);
        let emit = match self {
            Self::Add if is_float => arith::AddF::emit,
            Self::Add => arith::AddI::emit,
            Self::Mul if is_float => arith::MulF::emit,
            Self::Mul => arith::MulI::emit,
            Self::MinUI => arith::MinUI::emit,
            Self::MinSI => arith::MinSI::emit,
            Self::MinNumF => arith::MinNumF::emit,
            Self::MaxUI => arith::MaxUI::emit,
            Self::MaxSI => arith::MaxSI::emit,
            Self::MaxNumF => arith::MaxNumF::emit,
            Self::And => arith::AndI::emit,
            Self::Or => arith::OrI::emit,
            Self::Xor => arith::XOrI::emit,
            Self::MinimumF => arith::MinimumF::emit,
            Self::MaximumF => arith::MaximumF::emit,
        };
        emit(b, x, y)
    }

    /// The number that leaves any other as it is.
    pub fn neutral(self, ctx: &Context, element: Type) -> Attr {
        let least = || ApInt::signed_min(element.int_width(ctx).unwrap_or(64));
        match self {
            Self::Add if element.is_float(ctx) => ctx.float(element, -0.0),
            Self::Mul if element.is_float(ctx) => ctx.float(element, 1.0),
            Self::MinNumF => ctx.float(element, -f64::NAN),
            Self::MaxNumF => ctx.float(element, f64::NAN),
            Self::MinimumF => ctx.float(element, f64::INFINITY),
            Self::MaximumF => ctx.float(element, f64::NEG_INFINITY),
            Self::Add | Self::Or | Self::Xor | Self::MaxUI => ctx.int(element, 0),
            Self::Mul => ctx.int(element, 1),
            Self::And | Self::MinUI => ctx.int(element, -1),
            Self::MinSI => ctx.ap_int(element, least().not()),
            Self::MaxSI => ctx.ap_int(element, least()),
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
