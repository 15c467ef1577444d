//! What the block of a named op computes, and the `arith` and `math` ops that it takes for each element type.

use terrace_ir::decl::prelude::*;

use super::{Cast, Function, Index};
use crate::{arith, math};

/// The new element of a named op's init. Inputs are first converted to the init's type, unless it says otherwise.
#[derive(Clone, Copy)]
pub(super) enum Formula {
    /// The input.
    Convert,
    /// A function of the inputs, which are not converted.
    Apply(Function),
    /// The same for the function in the op's `kind`.
    ApplyKind,
    /// `out + a * b`.
    MultiplyAdd,
    /// `out + (a - a_zero) * (b - b_zero)`.
    QuantizedMultiplyAdd,
    /// A function of `out` and the first input. The second only gives the shape of the window.
    Pool(Function),
    /// A number between a minimum and a maximum, hashed from a seed and the two indices.
    Random,
}

/// An element, or why it cannot be computed for these types.
type Element = Result<Value, String>;

impl Formula {
    /// The number of inputs. `kind` is the op's attribute of that name.
    pub fn input_count(self, kind: Option<Function>) -> usize {
        match self {
            Self::Convert => 1,
            Self::Apply(function) => function.arity(),
            Self::ApplyKind => kind.map_or(0, Function::arity),
            Self::MultiplyAdd | Self::Pool(_) => 2,
            Self::Random => 3,
            Self::QuantizedMultiplyAdd => 4,
        }
    }

    pub fn build(
        self,
        b: &mut Builder<'_>,
        inputs: &[Value],
        out: Value,
        cast: Cast,
        kind: Option<Function>,
    ) -> Element {
        let ty = b.type_of(out);
        let [x, y] = match self {
            Self::Convert => return convert(b, inputs[0], ty, cast),
            Self::Apply(function) => return apply(b, function, inputs),
            Self::ApplyKind => return apply(b, kind.ok_or("needs a 'kind'")?, inputs),
            Self::Random => return random(b, inputs, ty),
            Self::Pool(function) => {
                let is_unsigned = matches!(function, Function::MaxUnsigned | Function::MinUnsigned);
                let input = convert(b, inputs[0], ty, if is_unsigned { Cast::Unsigned } else { cast })?;
                return apply(b, function, &[out, input]);
            }
            Self::MultiplyAdd => [convert(b, inputs[0], ty, cast)?, convert(b, inputs[1], ty, cast)?],
            Self::QuantizedMultiplyAdd => {
                let mut centred = |index: usize| {
                    let pair = [convert(b, inputs[index], ty, cast)?, convert(b, inputs[index + 2], ty, cast)?];
                    apply(b, Function::Sub, &pair)
                };
                [centred(0)?, centred(1)?]
            }
        };
        let product = apply(b, Function::Mul, &[x, y])?;
        apply(b, Function::Add, &[out, product])
    }
}

fn convert(b: &mut Builder<'_>, value: Value, to: Type, cast: Cast) -> Element {
    let (ctx, from) = (b.ctx, b.type_of(value));
    arith::convert(b, value, to, cast == Cast::Signed)
        .ok_or_else(|| format!("cannot convert elements of type '{}' to '{}'", from.display(ctx), to.display(ctx)))
}

fn apply(b: &mut Builder<'_>, function: Function, arguments: &[Value]) -> Element {
    use Function::*;
    let (ctx, types) = (b.ctx, b.types_of(arguments));
    let (x, y, ty) = (arguments[0], arguments[arguments.len() - 1], types[types.len() - 1]);
    let (float, bool) = (ty.is_float(ctx), ty == Type::I1);
    let (int, unfit) = (ty.is_signless_int(ctx), || {
        format!("cannot compute '{}' on elements of type {}", function.keyword(), Type::display_list(ctx, &types))
    });
    Ok(match function {
        Select if types[..2] == [Type::I1, ty] => arith::Select::emit(b, x, arguments[1], y),
        _ if types[0] != ty => return Err(unfit()),
        Exp if float => math::Exp::emit(b, x),
        Log if float => math::Log::emit(b, x),
        Abs if float => math::AbsF::emit(b, x),
        Ceil if float => math::Ceil::emit(b, x),
        Floor if float => math::Floor::emit(b, x),
        NegF if float => arith::NegF::emit(b, x),
        Round if float => math::Round::emit(b, x),
        Sqrt if float => math::Sqrt::emit(b, x),
        Rsqrt if float => math::Rsqrt::emit(b, x),
        Tanh if float => math::Tanh::emit(b, x),
        Erf if float => math::Erf::emit(b, x),
        PowF if float => math::PowF::emit(b, x, y),
        Reciprocal if float => {
            let one = arith::Constant::float(b, ty, 1.0);
            arith::DivF::emit(b, one, x)
        }
        Add if float => arith::AddF::emit(b, x, y),
        Sub if float => arith::SubF::emit(b, x, y),
        Mul | Square if float => arith::MulF::emit(b, x, y),
        Div if float => arith::DivF::emit(b, x, y),
        Max if float => arith::MaximumF::emit(b, x, y),
        Min if float => arith::MinimumF::emit(b, x, y),
        Max if int => arith::MaxSI::emit(b, x, y),
        Min if int => arith::MinSI::emit(b, x, y),
        Add if bool => arith::OrI::emit(b, x, y),
        Mul if bool => arith::AndI::emit(b, x, y),
        _ if bool || !int => return Err(unfit()),
        Add => arith::AddI::emit(b, x, y),
        Sub => arith::SubI::emit(b, x, y),
        Mul => arith::MulI::emit(b, x, y),
        Div => arith::DivSI::emit(b, x, y),
        DivUnsigned => arith::DivUI::emit(b, x, y),
        MaxUnsigned => arith::MaxUI::emit(b, x, y),
        MinUnsigned => arith::MinUI::emit(b, x, y),
        _ => return Err(unfit()),
    })
}

/// Two steps of a linear congruential generator, one for each index, scaled from the range of `i32`.
fn random(b: &mut Builder<'_>, inputs: &[Value], ty: Type) -> Element {
    let (min, max, seed) = (inputs[0], inputs[1], inputs[2]);
    let constant = |b: &mut Builder<'_>, value, ty| {
        let wide = arith::Constant::int(b, Type::I64, value);
        convert(b, wide, ty, Cast::Signed)
    };
    let offset = constant(b, i32::MAX.into(), Type::F64)?;
    let [column, row] = [1, 0].map(|dim| {
        let index = Index::emit(b, dim);
        arith::IndexCast::emit(b, Type::I32, index)
    });
    let mut state = seed;
    for index in [row, column] {
        state = apply(b, Function::Add, &[index, state])?;
        for (function, value) in [(Function::Mul, 1_103_515_245), (Function::Add, 12345)] {
            let value = constant(b, value, Type::I32)?;
            state = apply(b, function, &[state, value])?;
        }
    }
    let state = convert(b, state, Type::F64, Cast::Signed)?;
    let unsigned = apply(b, Function::Add, &[offset, state])?;
    let range = apply(b, Function::Sub, &[max, min])?;
    let step = arith::Constant::float(b, Type::F64, 2.328_306_4e-10);
    let scale = apply(b, Function::Mul, &[range, step])?;
    let scaled = apply(b, Function::Mul, &[unsigned, scale])?;
    let value = apply(b, Function::Add, &[scaled, min])?;
    convert(b, value, ty, Cast::Signed)
}
