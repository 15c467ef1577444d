//! Telling buffers apart by where they come from.

use terrace_ir::decl::{Effect, Traits};
use terrace_ir::{Body, Context, Op, Type, Value, ValueDef};

/// Memory, as far as it can be told apart.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Place {
    /// What this op allocated.
    Fresh(Op),
    /// What the function's arguments point to. They may overlap.
    Given,
    /// Either.
    Any,
}

/// How many views deep the source of a buffer is looked for.
const VIEW_LIMIT: usize = 16;

impl Place {
    pub fn of(ctx: &Context, body: &Body, mut buffer: Value) -> Self {
        for _ in 0..VIEW_LIMIT {
            let op = match body.value_def(buffer) {
                ValueDef::Result(op, _) => op,
                ValueDef::Argument(block) if body.block_op(block) == Some(body.root()) => {
                    return if body.prev_block(block).is_none() { Self::Given } else { Self::Any };
                }
                _ => break,
            };
            if matches!(body.def(op).effects, [Effect::Allocate(Some(_))]) {
                return Self::Fresh(op);
            }
            // A pure op that is given one buffer and some numbers can only give a view of it.
            let is_number = |&value: &Value| body.type_of(value) == Type::INDEX;
            let is_view = |source| body.has_trait(op, Traits::PURE) && body.type_of(source).is_memref(ctx);
            match body.operands(op) {
                [source, rest @ ..] if is_view(*source) && rest.iter().all(is_number) => buffer = *source,
                _ => break,
            }
        }
        Self::Any
    }

    /// Whether buffers in the two places may share memory.
    pub fn may_overlap(self, other: Self) -> bool {
        self == other || self == Self::Any || other == Self::Any
    }
}
