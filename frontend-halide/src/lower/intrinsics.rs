//! The calls that only compute: Halide's intrinsics and math functions.

use terrace_dialects::{arith, math};
use terrace_ir::{Builder, Diagnostic, Result, Value};

use super::number::{Emit, Number};
use crate::tree::BinaryOp;
use crate::{Kind, Type};

type Unary = fn(&mut Builder<'_>, Value) -> Value;

/// `ty` is the type that the file gives the result.
pub(super) fn call(name: &str, ty: Type, arguments: &[Number], b: &mut Builder<'_>) -> Result<Number> {
    let plain = ["_f16", "_f32", "_f64"].iter().find_map(|suffix| name.strip_suffix(suffix)).unwrap_or(name);
    let result = if arguments.iter().any(|argument| argument.ty.lanes != arguments[0].ty.lanes) {
        None
    } else if let ("lerp", &[start, end, weight]) = (name, arguments) {
        (start.ty == end.ty).then(|| start.lerp(end, weight, b)).transpose()?
    } else if let Some(result) = on_any_type(name, ty, arguments, b) {
        Some(result)
    } else if arguments.iter().all(|argument| argument.ty.is_float()) {
        on_floats(plain, ty, arguments, b)
    } else if arguments.iter().all(|argument| !argument.ty.is_float()) {
        on_integers(name, ty, arguments, b)
    } else {
        None
    };
    result.ok_or_else(|| {
        let types = Vec::from_iter(arguments.iter().map(|argument| argument.ty.to_string())).join(", ");
        Diagnostic::error(b.loc, format!("Terrace knows no function '{name}({types})'"))
            .with_help("it has Halide's intrinsics and math functions, and cannot call extern functions")
    })
}

fn on_any_type(name: &str, ty: Type, arguments: &[Number], b: &mut Builder<'_>) -> Option<Number> {
    let widening = |op, b: &mut Builder<'_>| arguments[0].cast(ty, b).binary(op, arguments[1].cast(ty, b), b);
    Some(match (name, arguments) {
        ("abs", &[x]) => x.abs(b),
        ("absd", &[x, y]) if x.ty == y.ty && x.ty.is_float() => x.sub(y, b).abs(b),
        ("absd", &[x, y]) if x.ty == y.ty => x.max(y, b).sub(x.min(y, b), b).as_kind(Kind::UInt),
        ("saturating_cast", &[x]) => x.saturating_cast(ty, b),
        ("strict_cast", &[x]) => x.cast(ty, b),
        ("widening_add" | "widen_right_add", [_, _]) => widening(BinaryOp::Add, b),
        ("widening_sub" | "widen_right_sub", [_, _]) => widening(BinaryOp::Sub, b),
        ("widening_mul" | "widen_right_mul", [_, _]) => widening(BinaryOp::Mul, b),
        ("mux", [index, choices @ .., last]) if !index.ty.is_float() && choices.iter().all(|x| x.ty == last.ty) => {
            let choose = |rest, (at, &choice)| index.is(BinaryOp::Eq, at as i128, b).select(choice, rest, b);
            choices.iter().enumerate().rfold(*last, choose)
        }
        _ => return None,
    })
}

fn on_integers(name: &str, ty: Type, arguments: &[Number], b: &mut Builder<'_>) -> Option<Number> {
    let (is_left, rounds) = (name.ends_with("left"), name.starts_with("rounding"));
    Some(match (name, arguments) {
        ("bitwise_not", &[x]) => x.not(b),
        ("popcount", &[x]) => x.with(math::CtPop::emit(b, x.value)),
        ("count_leading_zeros", &[x]) => x.with(math::CountLeadingZeros::emit(b, x.value)),
        ("count_trailing_zeros", &[x]) => x.with(math::CountTrailingZeros::emit(b, x.value)),
        ("shift_left" | "shift_right" | "rounding_shift_left" | "rounding_shift_right", &[x, amount]) => {
            x.shift(is_left, rounds, amount, b)
        }
        ("widening_shift_left" | "widening_shift_right", &[x, amount]) if !ty.is_float() => {
            x.cast(ty, b).shift(is_left, false, amount, b)
        }
        ("mul_shift_right" | "rounding_mul_shift_right", &[x, y, amount])
            if x.ty.bits == y.ty.bits && x.ty.bits > 1 =>
        {
            let result = if y.ty.is_signed() { y.ty } else { x.ty };
            let product = x.widened(b).as_kind(result.kind).mul(y.widened(b), b);
            let shifted = product.shift(false, rounds, amount, b);
            let fits = amount.known(b).is_some_and(|known| known >= x.ty.bits.into());
            if fits { shifted.cast(result, b) } else { shifted.saturating_cast(result, b) }
        }
        (_, &[x, y]) if x.ty == y.ty => match name {
            "bitwise_and" => x.and(y, b),
            "bitwise_or" => x.or(y, b),
            "bitwise_xor" => x.xor(y, b),
            "saturating_add" => x.saturating_add(y, b),
            "saturating_sub" => x.saturating_sub(y, b),
            "halving_add" | "sorted_avg" => x.and(y, b).add(x.xor(y, b).shr_by(1, b), b),
            "rounding_halving_add" => x.or(y, b).sub(x.xor(y, b).shr_by(1, b), b),
            "halving_sub" => x.xor(y, b).shr_by(1, b).sub(x.not(b).and(y, b), b),
            "div_round_to_zero" => {
                x.apply(if x.ty.is_signed() { arith::DivSI::emit } else { arith::DivUI::emit }, y, b)
            }
            "mod_round_to_zero" => {
                x.apply(if x.ty.is_signed() { arith::RemSI::emit } else { arith::RemUI::emit }, y, b)
            }
            _ => return None,
        },
        _ => return None,
    })
}

fn on_floats(name: &str, ty: Type, arguments: &[Number], b: &mut Builder<'_>) -> Option<Number> {
    let is_single_vector = |x: Number| x.ty.lanes > 1 && x.ty.bits == 32;
    Some(match (name, arguments) {
        ("inf", []) if ty.is_float() => Number::float(ty, f64::INFINITY, b),
        ("neg_inf", []) if ty.is_float() => Number::float(ty, f64::NEG_INFINITY, b),
        ("nan", []) if ty.is_float() => Number::float(ty, f64::NAN, b),
        ("fast_inverse", &[x]) => x.like(1, b).div(x, b),
        ("fast_inverse_sqrt", &[x]) => x.like(1, b).div(x.with(math::Sqrt::emit(b, x.value)), b),
        ("is_nan", &[x]) => x.compare(BinaryOp::Ne, x, b),
        ("is_inf", &[x]) => x.abs(b).compare(BinaryOp::Eq, Number::float(x.ty, f64::INFINITY, b), b),
        ("is_finite", &[x]) => x.abs(b).compare(BinaryOp::Lt, Number::float(x.ty, f64::INFINITY, b), b),
        ("exp", &[x]) if is_single_vector(x) => x.exp(b),
        ("log", &[x]) if is_single_vector(x) => x.log(b),
        ("pow", &[x, y]) if is_single_vector(x) && x.ty == y.ty => x.pow(y, b),
        (_, &[x]) => x.with(unary_function(name)?(b, x.value)),
        (_, &[x, y]) if x.ty == y.ty => match name {
            "strict_min" => x.min(y, b),
            "strict_max" => x.max(y, b),
            "strict_eq" => x.compare(BinaryOp::Eq, y, b),
            "strict_lt" => x.compare(BinaryOp::Lt, y, b),
            "strict_le" => x.compare(BinaryOp::Le, y, b),
            _ => x.apply(binary_function(name)?, y, b),
        },
        _ => return None,
    })
}

fn unary_function(name: &str) -> Option<Unary> {
    Some(match name {
        "sqrt" => math::Sqrt::emit,
        "floor" => math::Floor::emit,
        "ceil" => math::Ceil::emit,
        "trunc" => math::Trunc::emit,
        "round" => math::RoundEven::emit,
        "exp" => math::Exp::emit,
        "log" => math::Log::emit,
        "sin" => math::Sin::emit,
        "cos" => math::Cos::emit,
        "tan" => math::Tan::emit,
        "asin" => math::Asin::emit,
        "acos" => math::Acos::emit,
        "atan" => math::Atan::emit,
        "sinh" => math::Sinh::emit,
        "cosh" => math::Cosh::emit,
        "tanh" => math::Tanh::emit,
        "asinh" => math::Asinh::emit,
        "acosh" => math::Acosh::emit,
        "atanh" => math::Atanh::emit,
        _ => return None,
    })
}

fn binary_function(name: &str) -> Option<Emit> {
    Some(match name {
        "pow" => math::PowF::emit,
        "atan2" => math::Atan2::emit,
        "strict_add" => arith::AddF::emit,
        "strict_sub" => arith::SubF::emit,
        "strict_mul" => arith::MulF::emit,
        "strict_div" => arith::DivF::emit,
        _ => return None,
    })
}
