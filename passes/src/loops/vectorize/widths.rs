//! The narrowest lanes in which an integer op gives its exact result. Halving them doubles the work of each instruction.

use terrace_dialects::arith::{CmpI, CmpIPredicate, ExtUI, IndexCastUI};
use terrace_ir::{Body, Op, Value};

use super::Width;
use crate::loops::analysis::{Facts, int_bits};

/// How an op reads its operands.
#[derive(Clone, Copy, PartialEq)]
enum Reading {
    /// The low bits of its result follow from theirs.
    Modular,
    Signed,
    Unsigned,
    /// It only tells whether they are equal.
    Either,
}

fn reading(body: &Body, facts: &Facts<'_>, op: Op) -> Option<Reading> {
    Some(match body.def(op).name {
        "arith.addi" | "arith.subi" | "arith.muli" | "arith.andi" | "arith.ori" | "arith.xori" | "arith.shli"
        | "arith.select" => Reading::Modular,
        "arith.divsi" | "arith.remsi" | "arith.shrsi" | "arith.minsi" | "arith.maxsi" | "arith.sitofp"
        | "math.absi" => Reading::Signed,
        "arith.divui" | "arith.remui" | "arith.shrui" | "arith.minui" | "arith.maxui" | "arith.uitofp" => {
            Reading::Unsigned
        }
        _ => match body.cast::<CmpI>(op)?.predicate(facts.ctx, body) {
            CmpIPredicate::Eq | CmpIPredicate::Ne => Reading::Either,
            predicate if predicate.is_signed() => Reading::Signed,
            _ => Reading::Unsigned,
        },
    })
}

/// The lanes in which the op works on `operands`, which are integers of one type. It never narrows a vector that it is
/// given, which would cost as much as it saves; `widest` is the widest of those.
pub(super) fn of_arithmetic(body: &Body, facts: &Facts<'_>, op: Op, operands: &[Value], widest: Option<u32>) -> Width {
    let whole = int_bits(facts.ctx, body.type_of(operands[0])).unwrap_or(64);
    let result = Some(body.result(op, 0)).filter(|&result| body.type_of(result) == body.type_of(operands[0]));
    let (name, reading) = (body.def(op).name, reading(body, facts, op));
    let is_shift = name.starts_with("arith.sh");
    // Bytes have no multiplication and no shifts.
    let least = widest.unwrap_or(32).max(if is_shift || ["mul", "div", "rem"].iter().any(|kind| name.contains(kind)) {
        16
    } else {
        8
    });
    let works = |&Width { bits, signed }: &Width| {
        let fits = |&value: &Value| facts.range(body, value).fits(bits, signed);
        let reads_right = match reading {
            Some(Reading::Modular) => true,
            Some(Reading::Either) => operands.iter().all(fits),
            Some(reading) => signed == (reading == Reading::Signed) && operands.iter().all(fits),
            None => false,
        };
        reads_right
            && result.iter().all(fits)
            && (!is_shift || facts.range(body, operands[1]).fits(bits.ilog2(), false))
    };
    let candidates = [8, 16, 32].into_iter().filter(|&bits| least <= bits && bits < whole);
    candidates
        .flat_map(|bits| [true, false].map(|signed| Width { bits, signed }))
        .find(works)
        .unwrap_or(Width::signed(whole))
}

/// The lanes of an extension or a truncation, whose operand has `given`. Mostly they stay as they are.
pub(super) fn of_resize(body: &Body, facts: &Facts<'_>, op: Op, given: Width) -> Width {
    let operand = body.operand(op, 0);
    let [from, to] = [operand, body.result(op, 0)].map(|value| int_bits(facts.ctx, body.type_of(value)).unwrap_or(64));
    let fills_with_zeros = to > from && (body.is::<ExtUI>(op) || body.is::<IndexCastUI>(op));
    if given.bits >= to {
        Width::signed(to)
    } else if fills_with_zeros && given.signed && !facts.range(body, operand).is_natural() {
        Width { bits: from, signed: false }
    } else {
        given
    }
}
