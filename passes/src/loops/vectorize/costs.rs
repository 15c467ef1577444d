//! What ops cost, in simple instructions. The figures are those of 128-bit SIMD on x86-64.

use terrace_dialects::arith::*;
use terrace_dialects::math;
use terrace_ir::interfaces::Call;
use terrace_ir::{Body, Op, Type};

use super::functions;
use crate::loops::analysis::Facts;

/// Putting one scalar into a vector, or taking one out.
pub(super) const LANE_MOVE: f32 = 1.2;

/// For each lane of an access that some lanes skip.
pub(super) const MASKED_LANE: f32 = 1.0;

/// A branch that may be mispredicted.
pub(super) const BRANCH: f32 = 3.0;

const LIBRARY_CALL: f32 = 50.0;

/// Whether the op only changes the width of an integer.
pub(super) fn is_resize(body: &Body, op: Op) -> bool {
    ["arith.extsi", "arith.extui", "arith.trunci", "arith.index_cast", "arith.index_castui"]
        .contains(&body.def(op).name)
}

fn is_division(body: &Body, op: Op) -> bool {
    body.is::<DivSI>(op) || body.is::<DivUI>(op) || body.is::<RemSI>(op) || body.is::<RemUI>(op)
}

pub(super) fn of_scalar(body: &Body, facts: &Facts<'_>, op: Op) -> f32 {
    match body.def(op).name {
        _ if is_resize(body, op) => 0.2,
        _ if is_division(body, op) && facts.number(body, body.operand(op, 1)).is_some() => 5.0,
        _ if is_division(body, op) => 16.0,
        _ if body.def(op).interface::<Call>().is_some() => LIBRARY_CALL,
        "arith.divf" | "math.sqrt" => 12.0,
        "arith.maximumf" | "arith.minimumf" | "arith.maxnumf" | "arith.minnumf" | "arith.fptosi" | "arith.fptoui" => {
            5.0
        }
        "arith.minsi" | "arith.maxsi" | "arith.minui" | "arith.maxui" | "arith.select" | "math.absi" => 2.0,
        _ if std::ptr::eq(body.def(op).dialect, &math::DIALECT)
            && of_register(body, facts, op, 32).is_none_or(|cost| cost > 20.0) =>
        {
            LIBRARY_CALL
        }
        _ => 1.0,
    }
}

/// The cost for each register of lanes this wide. None if the op is better done lane by lane.
pub(super) fn of_register(body: &Body, facts: &Facts<'_>, op: Op, bits: u32) -> Option<f32> {
    let is_constant = |index| facts.number(body, body.operand(op, index));
    Some(match body.def(op).name {
        "arith.addi" | "arith.subi" | "arith.andi" | "arith.ori" | "arith.xori" | "arith.bitcast" => 1.0,
        "arith.addf" | "arith.subf" | "arith.mulf" | "arith.negf" | "arith.cmpf" | "math.absf" | "math.fma" => 1.0,
        "math.floor" | "math.ceil" | "math.trunc" | "math.roundeven" => 1.0,
        "arith.cmpi" | "arith.select" | "arith.extf" | "arith.truncf"
            if body.attr(facts.ctx, op, "roundingmode").is_none() =>
        {
            2.0
        }
        "arith.minsi" | "arith.maxsi" | "arith.minui" | "arith.maxui" | "math.absi" => {
            if bits < 64 {
                1.0
            } else {
                4.0
            }
        }
        "arith.muli" => {
            if bits == 8 || bits == 64 {
                7.0
            } else {
                1.0
            }
        }
        "arith.shli" | "arith.shrui" | "arith.shrsi" if is_constant(1).is_some() => {
            if bits == 8 || (bits == 64 && body.is::<ShRSI>(op)) { 4.0 } else { 1.0 }
        }
        _ if is_division(body, op) => match is_constant(1).filter(|&divisor| divisor > 0)? {
            divisor if divisor.count_ones() == 1 => 3.0,
            _ => (bits < 64).then_some(11.0)?,
        },
        "arith.divf" | "math.sqrt" => 14.0,
        "arith.maximumf" | "arith.minimumf" => 8.0,
        "arith.maxnumf" | "arith.minnumf" | "math.copysign" | "math.round" => 4.0,
        "arith.sitofp" | "arith.uitofp" if bits <= 32 => {
            if body.is::<SIToFP>(op) {
                1.0
            } else {
                4.0
            }
        }
        "arith.fptosi" | "arith.fptoui" if body.type_of(body.operand(op, 0)) == Type::F32 && bits <= 32 => 7.0,
        _ if functions::has_formula(body, op) => 70.0,
        _ => return None,
    })
}
