//! The instructions that only compute a value.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use crate::instruction::Modifiers;
use crate::types::{Type, low_bits};

/// Takes an instruction's inputs, and zeros for those that it lacks.
pub type Formula = Box<dyn Fn([u64; 4]) -> u64 + Send + Sync>;

pub fn formula(opcode: &str, modifiers: &mut Modifiers<'_>) -> Option<Formula> {
    let ty = modifiers.ty()?;
    let each: Formula = match opcode {
        "cvt" => return convert(ty, modifiers),
        "cvta" => {
            let (window, leaves) = (modifiers.space().window(), modifiers.has("to"));
            Box::new(move |[a, ..]| if leaves { a.wrapping_sub(window) } else { a.wrapping_add(window) })
        }
        "selp" => Box::new(|[a, b, c, _]| if c & 1 == 1 { a } else { b }),
        "setp" => compare(ty, modifiers)?,
        _ if ty.is_float() => of_floats(opcode, ty, modifiers)?,
        _ => of_integers(opcode, ty, modifiers).or_else(|| of_bits(opcode, ty, modifiers))?,
    };
    if !ty.is_pair {
        return Some(each);
    }
    Some(Box::new(move |inputs| low_bits(each(inputs), 16) | low_bits(each(inputs.map(|it| it >> 16)), 16) << 16))
}

pub fn atomic(ty: Type, modifiers: &mut Modifiers<'_>) -> Option<Formula> {
    Some(match modifiers.one_of(&["exch", "cas", "add", "min", "max", "and", "or", "xor"])? {
        "exch" => Box::new(|[_, new, ..]| new),
        "cas" => Box::new(move |[old, expected, new, _]| if ty.int(old) == ty.int(expected) { new } else { old }),
        _ if ty.is_pair => return None,
        opcode if ty.is_float() => of_floats(opcode, ty, modifiers)?,
        opcode => of_integers(opcode, ty, modifiers)?,
    })
}

fn of_integers(opcode: &str, ty: Type, modifiers: &mut Modifiers<'_>) -> Option<Formula> {
    let operation: fn(i128, i128) -> i128 = match opcode {
        "mul" | "mad" => {
            let (shift, result) = match modifiers.one_of(&["lo", "hi", "wide"])? {
                "lo" => (0, ty),
                "hi" => (ty.bits, ty),
                _ => (0, Type { bits: 2 * ty.bits, ..ty }),
            };
            return Some(Box::new(move |[a, b, c, _]| {
                result.wrap((ty.int(a).wrapping_mul(ty.int(b)) >> shift) + result.int(c))
            }));
        }
        "add" => |a, b| a + b,
        "sub" => |a, b| a - b,
        "div" => |a, b| a.checked_div(b).unwrap_or(-1),
        "rem" => |a, b| a.checked_rem(b).unwrap_or(-1),
        "min" => i128::min,
        "max" => i128::max,
        "abs" => |a, _| a.abs(),
        "neg" => |a, _| -a,
        "and" => |a, b| a & b,
        "or" => |a, b| a | b,
        "xor" => |a, b| a ^ b,
        "not" => |a, _| !a,
        _ => return None,
    };
    Some(Box::new(move |[a, b, ..]| ty.wrap(operation(ty.int(a), ty.int(b)))))
}

fn of_bits(opcode: &str, ty: Type, modifiers: &mut Modifiers<'_>) -> Option<Formula> {
    let (bits, joined) = (ty.bits, |low: u64, high: u64| high << 32 | low_bits(low, 32));
    Some(match opcode {
        "shl" => Box::new(move |[a, by, ..]| ty.wrap(ty.int(a) << bits.min(by as u32))),
        "shr" => Box::new(move |[a, by, ..]| ty.wrap(ty.int(a) >> bits.min(by as u32))),
        "popc" => Box::new(move |[a, ..]| low_bits(a, bits).count_ones().into()),
        "clz" => Box::new(move |[a, ..]| (low_bits(a, bits).leading_zeros() + bits - 64).into()),
        "brev" => Box::new(move |[a, ..]| a.reverse_bits() >> (64 - bits)),
        "shf" => {
            let is_left = modifiers.one_of(&["l", "r"])? == "l";
            let wraps = modifiers.one_of(&["wrap", "clamp"])? == "wrap";
            Box::new(move |[a, b, by, _]| {
                let by = if wraps { by as u32 % 32 } else { 32.min(by as u32) };
                if is_left { joined(a, b) << by >> 32 } else { joined(a, b) >> by }
            })
        }
        "bfe" => Box::new(move |[a, start, count, _]| {
            let (moved, bits) = (ty.int(a) >> bits.min(start as u8 as u32), bits.min(count as u8 as u32));
            if bits == 0 { 0 } else { Type { bits, ..ty }.wrap(moved) }
        }),
        "bfi" => Box::new(move |[a, b, start, count]| {
            let placed = |value: u64| value.checked_shl(start as u8 as u32).unwrap_or(0);
            let field = placed(low_bits(u64::MAX, bits.min(count as u8 as u32)));
            b & !field | placed(a) & field
        }),
        "prmt" => Box::new(move |[a, b, selectors, _]| {
            (0..4).fold(0, |result, place| {
                let selector = selectors >> (4 * place);
                let byte = (joined(a, b) >> (selector % 8 * 8)) as i8;
                result | u64::from((if selector & 8 == 0 { byte } else { byte >> 7 }) as u8) << (8 * place)
            })
        }),
        _ => return None,
    })
}

/// Narrow types are worked in `f64`, which is wide enough for the second rounding to change nothing but in `fma`.
fn of_floats(opcode: &str, ty: Type, modifiers: &mut Modifiers<'_>) -> Option<Formula> {
    modifiers.ignore(&["rn"]);
    let (sign, keeps_nan) = (1 << (ty.bits - 1), matches!(opcode, "min" | "max") && modifiers.has("NaN"));
    let operation: fn([f64; 3]) -> f64 = match opcode {
        "neg" => return Some(Box::new(move |[a, ..]| a ^ sign)),
        "abs" => return Some(Box::new(move |[a, ..]| a & !sign)),
        "copysign" => return Some(Box::new(move |[a, b, ..]| a & sign | b & !sign)),
        "add" => |[a, b, _]| a + b,
        "sub" => |[a, b, _]| a - b,
        "mul" => |[a, b, _]| a * b,
        "div" => |[a, b, _]| a / b,
        "rcp" => |[a, ..]| a.recip(),
        "sqrt" => |[a, ..]| a.sqrt(),
        "fma" if ty.bits == 64 => |[a, b, c]| a.mul_add(b, c),
        "fma" => |[a, b, c]| sum_rounded_to_odd(a * b, c),
        "min" => |[a, b, _]| if a.is_nan() || !b.is_nan() && a.total_cmp(&b) == Greater { b } else { a },
        "max" => |[a, b, _]| if a.is_nan() || !b.is_nan() && a.total_cmp(&b) == Less { b } else { a },
        _ => return None,
    };
    Some(Box::new(move |[a, b, c, _]| {
        let inputs = [a, b, c].map(|input| ty.float(input));
        ty.round(if keeps_nan && inputs.iter().any(|input| input.is_nan()) { f64::NAN } else { operation(inputs) })
    }))
}

/// An inexact sum gets an odd last bit, so that it rounds to a narrower type as the exact one would.
fn sum_rounded_to_odd(a: f64, b: f64) -> f64 {
    let sum = a + b;
    let lost = if a.abs() > b.abs() { b - (sum - a) } else { a - (sum - b) };
    match lost.partial_cmp(&0.0) {
        Some(Greater) if sum.to_bits() & 1 == 0 => sum.next_up(),
        Some(Less) if sum.to_bits() & 1 == 0 => sum.next_down(),
        _ => sum,
    }
}

fn compare(ty: Type, modifiers: &mut Modifiers<'_>) -> Option<Formula> {
    let (accepted, if_unordered): (&[Ordering], _) = modifiers.take(|word| {
        let accepted: &[_] = match word.trim_end_matches('u') {
            "eq" => &[Equal],
            "ne" => &[Less, Greater],
            "lt" | "lo" => &[Less],
            "le" | "ls" => &[Less, Equal],
            "gt" | "hi" => &[Greater],
            "ge" | "hs" => &[Greater, Equal],
            "num" => &[Less, Equal, Greater],
            "nan" => &[],
            _ => return None,
        };
        Some((accepted, word.ends_with('u') || word == "nan"))
    })?;
    Some(Box::new(move |[a, b, ..]| {
        let order = if ty.is_float() { ty.float(a).partial_cmp(&ty.float(b)) } else { Some(ty.int(a).cmp(&ty.int(b))) };
        order.map_or(if_unordered, |order| accepted.contains(&order)).into()
    }))
}

fn convert(to: Type, modifiers: &mut Modifiers<'_>) -> Option<Formula> {
    let from = modifiers.ty()?;
    let whole: fn(f64) -> f64 = match modifiers.one_of(&["rni", "rzi", "rmi", "rpi"]) {
        Some("rni") => f64::round_ties_even,
        Some("rzi") => f64::trunc,
        Some("rmi") => f64::floor,
        Some(_) => f64::ceil,
        None => |number| number,
    };
    modifiers.ignore(&["rn"]);
    let of_nan = if from.bits == 64 || to.bits == 64 { 1 << (to.bits - 1) } else { 0 };
    Some(match (from.is_float(), to.is_float()) {
        (false, false) => Box::new(move |[a, ..]| to.wrap(from.int(a))),
        (false, true) => Box::new(move |[a, ..]| to.round_int(from.int(a))),
        (true, false) => Box::new(move |[a, ..]| match whole(from.float(a)) {
            number if number.is_nan() => of_nan,
            number => to.saturate(number as i128),
        }),
        _ if to.is_pair => {
            Box::new(move |[high, low, ..]| to.round(from.float(high)) << 16 | to.round(from.float(low)))
        }
        _ => Box::new(move |[a, ..]| to.round(whole(from.float(a)))),
    })
}
