//! Interfaces through which generic code handles ops it does not know.
//!
//! An interface is any struct of functions. An op lists its implementations under `interfaces`, and
//! [`OpDef::interface`](crate::decl::OpDef::interface) finds one by type, so other crates add their own the same way.

use std::ops::Range;

use smallvec::SmallVec;

use crate::decl::{Effect, Traits};
use crate::{Attr, Block, Body, Context, Op, Type, Value};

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

/// An op that is given the places for its results. It writes each init that is a memref; for each that is a tensor it
/// has a result, in order, which is that tensor with the changes made.
pub struct DestinationStyle {
    /// Which of the op's operands are the inits.
    pub inits: fn(&Body, Op) -> Range<usize>,
}

impl DestinationStyle {
    /// For an op whose second declared operand is its inits.
    pub const SECOND_GROUP: Self = Self { inits: |body, op| body.operand_range(op, 1) };

    /// Each result, with the number of the operand that it is tied to.
    pub fn ties(&self, ctx: &Context, body: &Body, op: Op) -> impl Iterator<Item = (Value, usize)> {
        let tensors = (self.inits)(body, op).filter(move |&init| body.type_of(body.operand(op, init)).is_tensor(ctx));
        body.results(op).zip(tensors)
    }
}

/// Whether the iterations of a loop write different elements, or combine their values into the same ones.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum IteratorKind {
    Parallel,
    Reduction,
}

/// A [`DestinationStyle`] op that is a nest of loops over its operands: first the inputs, then the inits. Its one block
/// takes an element of each operand, and yields the new element of each init.
pub struct Structured {
    /// For each operand, an affine map from the loops' indices to those of its element.
    pub indexing_maps: fn(&Context, &Body, Op) -> SmallVec<[Attr; 4]>,
    /// One for each loop, the outermost first.
    pub iterators: fn(&Context, &Body, Op) -> SmallVec<[IteratorKind; 8]>,
}

impl Structured {
    /// The block of a structured op.
    pub fn block(body: &Body, op: Op) -> Block {
        body.entry_block(body.regions(op)[0]).expect("a structured op has a block; verify the IR first")
    }

    /// Whether the block uses the elements of the operand with this number.
    pub fn reads(body: &Body, op: Op, operand: usize) -> bool {
        body.has_uses(body.arguments(Self::block(body, op))[operand])
    }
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
    let is_buffer = |&operand: &Value| body.type_of(operand).is_memref(ctx);
    let on_values = def.has(Traits::EFFECTS_ON_BUFFERS) && !body.operands(op).iter().any(is_buffer);
    known
        && def.interface::<ConditionalEffects>().is_none_or(|effects| (effects.applies)(ctx, body, op))
        && (on_values || def.effects.iter().all(|&effect| allowed(op, effect)))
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
