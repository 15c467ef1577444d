//! Interfaces through which generic code handles ops it does not know.
//!
//! An interface is any struct of functions. An op lists its implementations under `interfaces`, and
//! [`OpDef::interface`](crate::decl::OpDef::interface) finds one by type, so other crates add their own the same way.

mod control;
mod inlining;
mod slots;

use std::ops::Range;

pub use control::{
    Choice, Constants, Loop, RegionEdge, RegionEdges, RegionFlow, Speculation, Trips, is_speculatable, known_condition,
};
pub use inlining::{CallSite, Callable, Inlinable, InlinedOps, StackUse};
pub use slots::{Slot, SlotAccess, SlotAllocation, SlotUse};
use smallvec::SmallVec;

use crate::decl::values::{AttrValue, I32Array, decode_verified};
use crate::decl::{Effect, Traits};
use crate::{Attr, Block, Body, Context, Op, Type, Value};

/// For each successor of a branch, which of its operands go there.
pub type SuccessorOperands = SmallVec<[Range<usize>; 2]>;

/// A terminator that passes operands to its successors' arguments. The verifier checks that they match.
///
/// Both functions handle all successors at once, since one at a time would be quadratic in a large switch.
pub struct Branch {
    /// Which of the op's operands each successor is passed.
    pub successor_operands: fn(&Context, &Body, Op) -> SuccessorOperands,
    /// Replaces what each successor is passed; the numbers of values may change.
    pub set_successor_operands: fn(&Context, &mut Body, Op, &[&[Value]]),
}

impl Branch {
    /// For an op whose last declared operands are one variadic for each successor.
    pub const ONE_GROUP_EACH: Self = Self {
        successor_operands: |_, body, op| Self::groups(body, op).map(|group| body.operand_range(op, group)).collect(),
        set_successor_operands: |_, body, op, lists| {
            Self::groups(body, op).zip(lists).for_each(|(group, values)| body.set_operand_group(op, group, values));
        },
    };

    /// As [`Self::ONE_GROUP_EACH`], but the last successor is variadic. The last operand holds the values for all of
    /// its blocks, and the first attribute, an `I32Array`, how many each gets.
    pub const LISTED: Self = Self {
        successor_operands: |ctx, body, op| {
            let mut ranges = (Self::ONE_GROUP_EACH.successor_operands)(ctx, body, op);
            let mut end = ranges.pop().unwrap_or_default().start;
            for &count in decode_verified::<I32Array>(ctx, body.property(op, 0)) {
                ranges.push(end..end + count as usize);
                end += count as usize;
            }
            ranges
        },
        set_successor_operands: |ctx, body, op, lists| {
            let (single, listed) = lists.split_at(body.def(op).successors.len() - 1);
            let counts: Vec<i64> = listed.iter().map(|values| values.len() as i64).collect();
            (Self::ONE_GROUP_EACH.set_successor_operands)(ctx, body, op, &[single, &[&listed.concat()]].concat());
            body.set_property(ctx, op, 0, Some(I32Array::encode(ctx, &counts)));
        },
    };

    fn groups(body: &Body, op: Op) -> Range<usize> {
        let def = body.def(op);
        def.operands.len() - def.successors.len()..def.operands.len()
    }
}

/// What a call calls.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Callee {
    /// The function that a symbol reference names.
    Symbol(Attr),
    /// A function that is known only at run time.
    Value(Value),
}

/// An op that calls a function; its results are the function's.
pub struct Call {
    /// What the op calls.
    pub callee: fn(&Context, &Body, Op) -> Callee,
    /// Which of the op's operands are the arguments.
    pub arguments: fn(&Context, &Body, Op) -> Range<usize>,
}

/// The argument and result types of a function.
pub type Signature<'c> = (&'c [Type], &'c [Type]);

/// A symbol whose first region is its body, or empty in a declaration. The verifier checks the entry block, and the
/// `arg_attrs` and `res_attrs`, against the signature.
pub struct Function {
    /// The types of its arguments and of its results.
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
    /// Each iteration writes elements of its own.
    Parallel,
    /// The iterations combine their values.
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
    /// Whether the declared effects are all that this op has.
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
