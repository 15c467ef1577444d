//! The attributes that choose among the forms of an op.

use terrace_ir::decl::prelude::*;
use terrace_ir::interfaces::IteratorKind;

keyword_enum! {
    /// Whether integers count as signed when an element is converted to the type of the result.
    pub enum Cast: I32 { Signed = 0 => "cast_signed", Unsigned = 1 => "cast_unsigned" }
}

keyword_enum! {
    /// A function of one, two or three scalars.
    pub enum Function: I32 {
        Exp = 0 => "exp",
        Log = 1 => "log",
        Abs = 2 => "abs",
        Ceil = 3 => "ceil",
        Floor = 4 => "floor",
        NegF = 5 => "negf",
        Reciprocal = 6 => "reciprocal",
        Round = 7 => "round",
        Sqrt = 8 => "sqrt",
        Rsqrt = 9 => "rsqrt",
        Square = 10 => "square",
        Tanh = 11 => "tanh",
        Erf = 12 => "erf",
        Add = 13 => "add",
        Sub = 14 => "sub",
        Mul = 15 => "mul",
        Div = 16 => "div",
        DivUnsigned = 17 => "div_unsigned",
        Max = 18 => "max_signed",
        Min = 19 => "min_signed",
        MaxUnsigned = 20 => "max_unsigned",
        MinUnsigned = 21 => "min_unsigned",
        PowF = 22 => "powf",
        Select = 23 => "select",
    }
}

impl Function {
    /// The number of its arguments.
    pub fn arity(self) -> usize {
        1 + usize::from(self as i32 >= Self::Add as i32) + usize::from(self == Self::Select)
    }
}

keyword_enum! {
    /// F(m, r) of Winograd's algorithm: tiles of m results from a filter of r elements.
    pub enum WinogradSize: I32 { F2x3 = 0 => "F_2_3", F4x3 = 1 => "F_4_3", F2x5 = 2 => "F_2_5" }
}

impl WinogradSize {
    /// The sizes of a tile of results, of the filter, and of a transformed tile.
    pub fn sizes(self) -> [i64; 3] {
        match self {
            Self::F2x3 => [2, 3, 4],
            Self::F4x3 => [4, 3, 6],
            Self::F2x5 => [2, 5, 6],
        }
    }
}

const ITERATORS: [IteratorKind; 2] = [IteratorKind::Parallel, IteratorKind::Reduction];
const ITERATOR_NAMES: [&str; 2] = ["parallel", "reduction"];

pub(crate) fn iterator_name(kind: IteratorKind) -> &'static str {
    ITERATOR_NAMES[kind as usize]
}

fn iterator_named(name: &str) -> Option<IteratorKind> {
    ITERATORS.into_iter().find(|&kind| iterator_name(kind) == name)
}

/// Turns the strings in the `iterator_types` of the dictionary at `start` into a dialect's attributes.
pub(crate) fn iterators_from_names(
    p: &Parser<'_>,
    state: &mut OpState,
    start: usize,
    encode: fn(&Context, IteratorKind) -> Attr,
) -> Result<()> {
    let ctx = p.ctx;
    let Some(kinds) = state.attr(ctx, "iterator_types").and_then(|kinds| kinds.as_array(ctx)) else {
        return Err(p.error_at(start, "this dictionary needs 'iterator_types', an array with a kind for each loop"));
    };
    let convert = |&kind: &Attr| match kind.as_str(ctx) {
        Some(name) => iterator_named(name)
            .map(|kind| encode(ctx, kind))
            .ok_or_else(|| p.error(format!("a loop is \"parallel\" or a \"reduction\", not {}", kind.display(ctx)))),
        None => Ok(kind),
    };
    let kinds = kinds.iter().map(convert).collect::<Result<Vec<_>>>()?;
    state.set_attr(ctx, "iterator_types", ctx.array(&kinds));
    Ok(())
}

attr_value!(pub IteratorName: IteratorKind = "\"parallel\" or \"reduction\"",
    |ctx, attr| iterator_named(attr.as_str(ctx)?), |kind| ctx.string(iterator_name(kind)),

    fn parse(p: &mut Parser<'_>) -> Result<Attr> {
        p.one_of(&ITERATOR_NAMES).map(|index| Self::encode(p.ctx, ITERATORS[index]))
    }

    fn print(p: &mut Printer<'_>, attr: Attr) {
        p.write(attr.as_str(p.ctx).unwrap_or_default());
    }
);

attrs! {
    /// The kind of a loop.
    IteratorTypeAttr = "linalg.iterator_type" { params: { kind: IteratorName }, format: "<$kind>", transparent: true }

    /// How elements are converted to the type of the result.
    CastAttr = "linalg.type_fn" { params: { kind: Cast }, format: "<$kind>", transparent: true }

    /// The function that `linalg.elementwise` applies.
    FunctionAttr = "linalg.elementwise_kind" { params: { kind: Function }, format: "<$kind>", transparent: true }
}
