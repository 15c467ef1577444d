//! `math` ops as calls of the C math library.

use terrace_dialects::func::{Call, Func};
use terrace_dialects::math::*;
use terrace_dialects::vector::{Extract, FromElements};
use terrace_ir::decl::OpType;
use terrace_ir::{Attr, Builder, FloatKind, Op, Type, Value};

use super::floats::{kind_of, promote};
use super::{Def, add_expansion};
use crate::lower::{MOST_UNROLLED, positions};
use crate::{Conversion, Conversions, Converted, Failure, KeepTypes, Values};

/// An op, and the name of its function on `f64`.
type Function = (Def, &'static str);

/// Those that LLVM has no intrinsic for, or can only approximate.
pub(super) const NO_EXACT_INTRINSIC: &[Function] = &[
    (Acosh::def, "acosh"),
    (Asinh::def, "asinh"),
    (Atanh::def, "atanh"),
    (Cbrt::def, "cbrt"),
    (Erf::def, "erf"),
    (Erfc::def, "erfc"),
    (ExpM1::def, "expm1"),
    (Log1p::def, "log1p"),
];

pub(super) const OTHERS: &[Function] = &[
    (AbsF::def, "fabs"),
    (Acos::def, "acos"),
    (Asin::def, "asin"),
    (Atan::def, "atan"),
    (Atan2::def, "atan2"),
    (Ceil::def, "ceil"),
    (Cos::def, "cos"),
    (Cosh::def, "cosh"),
    (Exp::def, "exp"),
    (Exp2::def, "exp2"),
    (Floor::def, "floor"),
    (Fma::def, "fma"),
    (Log::def, "log"),
    (Log10::def, "log10"),
    (Log2::def, "log2"),
    (PowF::def, "pow"),
    (Round::def, "round"),
    (RoundEven::def, "roundeven"),
    (Sin::def, "sin"),
    (Sinh::def, "sinh"),
    (Sqrt::def, "sqrt"),
    (Tan::def, "tan"),
    (Tanh::def, "tanh"),
    (Trunc::def, "trunc"),
];

pub(super) fn add_calls(
    conversions: &mut Conversions<KeepTypes>,
    functions: impl IntoIterator<Item = &'static Function>,
) {
    for &(def, name) in functions {
        add_expansion(conversions, def(), |b, op| {
            kind_of(b, b.result(op, 0)).filter(|kind| kind.width() <= 64).and_then(|_| by_element(b, op))
        });
        add_expansion(conversions, def(), |b, op| {
            promote(b, op, |kind| matches!(kind, FloatKind::F16 | FloatKind::BF16))?.pop()
        });
        conversions.add_for(def(), move |cv, op| {
            let name = match cv.type_of(cv.result(op, 0)) {
                Type::F32 => format!("{name}f"),
                Type::F64 => name.to_owned(),
                _ => return Err(Failure::NoMatch),
            };
            replace_by_call(cv, op, &name, |b, name, ty| {
                let (ctx, function) = (b.ctx, Func::declare(b, name, ty));
                b.set_attr(ctx, function.0, "llvm.readnone", Some(Attr::UNIT));
            })
        });
    }
}

/// An op on vectors of a fixed size, as the same op on each element.
pub(super) fn by_element(b: &mut Builder<'_>, op: Op) -> Option<Value> {
    let ty = b.type_of(b.result(op, 0));
    let vector = ty.as_vector(b.ctx).filter(|vector| !vector.is_scalable())?;
    ty.element_count(b.ctx).filter(|&count| count <= MOST_UNROLLED as u64)?;
    let (template, mut elements) = (b.state_of(op), Vec::new());
    for position in positions(&vector.shape) {
        let mut state = template.clone();
        state.operands.iter_mut().for_each(|operand| *operand = Extract::at(b, *operand, &position));
        state.result_types[0] = vector.element;
        let scalar = b.create(state);
        elements.push(b.result(scalar, 0));
    }
    Some(FromElements::emit(b, ty, &elements))
}

/// Replaces the op by a call with its operands. `define` adds the function, given its name and type, if it is missing.
pub(super) fn replace_by_call(
    cv: &mut Conversion<'_, '_, KeepTypes>,
    op: Op,
    name: &str,
    define: impl FnOnce(&mut Builder<'_>, &str, Type),
) -> Converted {
    let (ctx, operands, results) = (cv.ctx, Values::from_slice(cv.operands(op)), cv.result_types(op));
    let (symbol, ty) = (ctx.name(name), ctx.function_type(&cv.types_of(&operands), &results));
    if let Some((module, other)) = cv.cx.symbols().and_then(|symbols| Some((symbols.body(), symbols.get(symbol)?)))
        && module.cast::<Func>(other).is_some_and(|other| other.function_type(ctx, module) != ty)
    {
        let error = cv.error(op, format!("needs '@{name}' to be a function of the type '{}'", ty.display(ctx)));
        return Err(error.with_note(module.loc(other), "it has another type here").into());
    }
    let loc = cv.loc;
    cv.cx.declare(symbol, |b| {
        b.loc = loc;
        define(b, name, ty);
    });
    let call = Call::state(cv, &results, &operands, symbol);
    cv.replace_with(op, call);
    Ok(())
}
