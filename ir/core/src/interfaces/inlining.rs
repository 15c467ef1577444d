//! What it takes to replace a call by the body of its function.

use crate::decl::Traits;
use crate::{Block, Body, Builder, Context, Op, Symbols, Type, Value, ValueMap};

/// Whether a dialect's ops may be copied out of their function into a caller.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Inlinable {
    /// A function that holds one of them is not inlined.
    Never,
    /// They mean the same in any function and at any depth.
    Anywhere,
    /// They have rules about where their operands are defined. Below the top level of a function they may go only if
    /// they have no regions and still pass their checks.
    WhereValid,
}

/// A [`Function`](super::Function) that a [`Call`](super::Call) runs there and then. The operands of its return-like
/// terminators become the call's results. With this, constants flow through calls, and calls can be inlined.
///
/// Start from [`Self::PLAIN`]. Whatever the hooks say, a function or a call with a `no_inline` attribute is left alone.
pub struct Callable {
    /// Whether this body is the one that will run, and linking cannot put another in its place.
    pub is_final: fn(&Context, &Body) -> bool,
    /// Whether the function may be inlined at all. It is given the symbols around it.
    pub allows: fn(&Context, &Body, &Symbols<'_>) -> bool,
    /// Whether it may be inlined at one call, which is an op of the given body.
    pub allows_at: fn(&Context, &Body, &CallSite<'_>) -> bool,
    /// Builds a branch. Without it, only a function of one block is inlined, and only such into this one.
    pub branch: Option<fn(&mut Builder<'_>, Block, &[Value])>,
    /// Casts an argument or a result. Without it, a call is inlined only if it has the function's types.
    pub convert: Option<fn(&mut Builder<'_>, Value, Type) -> Value>,
    /// Runs just before the call, when nothing is copied yet. It may move the call, and change its operands.
    pub prepare: fn(&mut Builder<'_>, &CallSite<'_>),
    /// Runs when the copy is in place, and its returns and the call are still there.
    pub finish: fn(&mut Builder<'_>, &CallSite<'_>, &InlinedOps<'_>),
}

impl Callable {
    /// A function of one block and of the call's own types, with no rules of its own.
    pub const PLAIN: Self = Self {
        is_final: |_, _| true,
        allows: |_, _, _| true,
        // Where the stack would grow with each call, the call stays.
        allows_at: |_, _, site| !(site.may_repeat && site.callee_uses_stack),
        branch: None,
        convert: None,
        prepare: |_, _| {},
        finish: |_, _, _| {},
    };
}

/// A call that is to be inlined.
#[non_exhaustive]
pub struct CallSite<'a> {
    /// The call, an op of the caller's body.
    pub call: Op,
    /// The function that it calls.
    pub callee: &'a Body,
    /// Those of the module that both functions are in.
    pub symbols: &'a Symbols<'a>,
    /// False if the call stands directly in its function's entry block.
    pub may_repeat: bool,
    /// Whether the callee takes stack that only its return gives back.
    pub callee_uses_stack: bool,
}

impl<'a> CallSite<'a> {
    /// Describes a call in `caller`, and works out whether it may repeat.
    pub fn new(caller: &Body, call: Op, callee: &'a Body, symbols: &'a Symbols<'a>, callee_uses_stack: bool) -> Self {
        let entry = caller.regions(caller.root()).first().and_then(|&region| caller.entry_block(region));
        Self { call, callee, symbols, may_repeat: caller.parent_block(call) != entry, callee_uses_stack }
    }
}

/// The copy of a callee in its caller.
pub struct InlinedOps<'a> {
    /// All of its ops, at any depth. Those without regions are in the order of the text.
    pub ops: &'a [Op],
    /// Those that leave it.
    pub returns: &'a [Op],
    /// From the callee's values to the copy's.
    pub map: &'a ValueMap,
}

/// An op that may take stack until its function, or a scope around it, ends.
pub struct StackUse {
    /// Whether this very op does.
    pub applies: fn(&Context, &Body, Op) -> bool,
}

impl StackUse {
    /// For an op that always does.
    pub const ALWAYS: Self = Self { applies: |_, _, _| true };

    /// For an op that may give an unranked memref, whose description lives on the stack.
    pub const FOR_UNRANKED_RESULTS: Self = Self {
        applies: |ctx, body, op| {
            body.results(op).map(|result| body.type_of(result)).any(|ty| ty.is_memref(ctx) && ty.shape(ctx).is_none())
        },
    };

    /// Whether anything in the op's regions takes stack that nothing in them gives back. A loop gives none back.
    pub fn is_inside(ctx: &Context, body: &Body, op: Op) -> bool {
        let blocks = body.regions(op).iter().flat_map(|&region| body.blocks(region));
        blocks.flat_map(|block| body.ops(block)).any(|inner| {
            let def = body.def(inner);
            let is_scope = def.has(Traits::ALLOCATION_SCOPE) && def.interface::<super::Loop>().is_none();
            def.interface::<Self>().is_some_and(|this| (this.applies)(ctx, body, inner))
                || (!is_scope && Self::is_inside(ctx, body, inner))
        })
    }
}
