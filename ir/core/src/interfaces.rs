//! Interfaces through which generic code handles ops it does not know.
//!
//! An interface is any struct of functions. An op lists its implementations under `interfaces`, and
//! [`OpDef::interface`](crate::decl::OpDef::interface) finds one by type, so other crates add their own the same way.

use std::ops::Range;

use crate::decl::{Effect, Traits};
use crate::{Attr, Body, Context, Op, Type, Value};

/// A terminator that passes operands to its successors' arguments. The verifier checks that they match.
pub struct Branch {
    /// Which of the op's operands go to the successor with this number.
    pub successor_operands: fn(&Context, &Body, Op, usize) -> Range<usize>,
    /// Replaces them; their number may change.
    pub set_successor_operands: fn(&Context, &mut Body, Op, usize, &[Value]),
}

impl Branch {
    /// For an op whose last declared operands are one variadic for each successor.
    pub const ONE_GROUP_EACH: Self = Self {
        successor_operands: |_, body, op, successor| body.operand_range(op, Self::group(body, op, successor)),
        set_successor_operands: |_, body, op, successor, values| {
            body.set_operand_group(op, Self::group(body, op, successor), values);
        },
    };

    fn group(body: &Body, op: Op, successor: usize) -> usize {
        body.def(op).operands.len() - body.successors(op).len() + successor
    }
}

/// What a call calls.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Callee {
    Symbol(Attr),
    Value(Value),
}

/// An op that calls a function; its results are the function's.
pub struct Call {
    pub callee: fn(&Context, &Body, Op) -> Callee,
    /// Which of the op's operands are the arguments.
    pub arguments: fn(&Context, &Body, Op) -> Range<usize>,
}

/// The argument and result types of a function.
pub type Signature<'c> = (&'c [Type], &'c [Type]);

/// A symbol whose first region is its body, or empty in a declaration. The verifier checks the entry block, and the
/// `arg_attrs` and `res_attrs`, against the signature.
pub struct Function {
    pub signature: for<'c> fn(&'c Context, &Body, Op) -> Signature<'c>,
}

/// An op whose effects depend on its attributes, such as a load that may be volatile. The declared `effects` hold only
/// when `applies`; otherwise they are unknown.
pub struct ConditionalEffects {
    pub applies: fn(&Context, &Body, Op) -> bool,
}

/// Whether `allowed` holds for every effect of the op and of the ops inside it. False if any are unknown.
pub fn has_only_effects(ctx: &Context, body: &Body, op: Op, allowed: &mut impl FnMut(Op, Effect) -> bool) -> bool {
    let def = body.def(op);
    if def.has(Traits::NO_EFFECTS) {
        return true;
    }
    let recursive = def.has(Traits::RECURSIVE_EFFECTS);
    let known = recursive || !def.effects.is_empty();
    known
        && def.interface::<ConditionalEffects>().is_none_or(|effects| (effects.applies)(ctx, body, op))
        && def.effects.iter().all(|&effect| allowed(op, effect))
        && body.regions(op).iter().filter(|_| recursive).all(|&region| {
            body.blocks(region).all(|block| body.ops(block).all(|nested| has_only_effects(ctx, body, nested, allowed)))
        })
}

/// Whether the op neither reads nor changes memory, so that two alike give the same results.
pub fn is_effect_free(ctx: &Context, body: &Body, op: Op) -> bool {
    has_only_effects(ctx, body, op, &mut |_, _| false)
}

/// Whether nothing would be lost by erasing the op, were its results unused: at most it reads and allocates.
pub fn is_removable(ctx: &Context, body: &Body, op: Op) -> bool {
    !body.has_trait(op, Traits::TERMINATOR)
        && !body.has_trait(op, Traits::SYMBOL)
        && has_only_effects(ctx, body, op, &mut |_, effect| {
            matches!(effect, Effect::Read(_) | Effect::Allocate(Some(_)))
        })
}

/// Whether the op is unused and [removable](is_removable).
pub fn is_dead(ctx: &Context, body: &Body, op: Op) -> bool {
    !body.is_used(op) && is_removable(ctx, body, op)
}
