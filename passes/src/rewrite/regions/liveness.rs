//! Erasing the ops and block arguments that nothing with an effect depends on, even if they use each other in a cycle.

use terrace_ir::decl::Traits;
use terrace_ir::interfaces::{Branch, is_effect_free, is_removable};
use terrace_ir::{Block, Body, Context, Op, Value, ValueDef};

use super::{Inputs, edit_inputs, has_known_inputs, kept, retain_arguments};

struct Liveness<'a> {
    ctx: &'a Context,
    body: &'a Body,
    live_ops: Vec<bool>,
    live_values: Vec<bool>,
    /// For each block, whether its arguments may go. What is passed to one of those is live only if it is.
    is_editable: Vec<bool>,
    inputs: Inputs,
    ops: Vec<Op>,
    values: Vec<Value>,
}

/// Whether the op must stay whatever uses it. The ops inside it answer for themselves, and keep it alive.
fn is_needed(ctx: &Context, body: &Body, op: Op) -> bool {
    let def = body.def(op);
    if def.has(Traits::RECURSIVE_EFFECTS)
        && def.effects.is_empty()
        && !def.has(Traits::SYMBOL)
        && body.inner(op).is_none()
    {
        false
    } else if def.has(Traits::TERMINATOR) {
        !is_effect_free(ctx, body, op)
    } else {
        !is_removable(ctx, body, op)
    }
}

impl Liveness<'_> {
    fn mark_op(&mut self, op: Op) {
        if !std::mem::replace(&mut self.live_ops[op.index()], true) {
            self.ops.push(op);
        }
    }

    fn mark_value(&mut self, value: Value) {
        if !std::mem::replace(&mut self.live_values[value.index()], true) {
            self.values.push(value);
        }
    }

    fn visit_op(&mut self, op: Op) {
        let body = self.body;
        let blocks = body.regions(op).iter().flat_map(|&region| body.blocks(region));
        let ends =
            blocks.filter_map(|block| body.last_op(block)).filter(|&end| body.has_trait(end, Traits::TERMINATOR));
        ends.chain(body.parent_op(op)).for_each(|other| self.mark_op(other));

        let mut forwarded = smallvec::SmallVec::<[bool; 16]>::new();
        if let Some(branch) = body.successors(op).first().and_then(|_| body.def(op).interface::<Branch>()) {
            forwarded.resize(body.operands(op).len(), false);
            for (target, range) in body.successors(op).iter().zip((branch.successor_operands)(self.ctx, body, op)) {
                forwarded[range].fill(self.is_editable[target.index()]);
            }
        }
        for (index, &operand) in body.operands(op).iter().enumerate() {
            if forwarded.get(index) != Some(&true) {
                self.mark_value(operand);
            }
        }
    }

    fn visit_value(&mut self, value: Value) {
        let (ctx, body) = (self.ctx, self.body);
        match body.value_def(value) {
            ValueDef::Result(op, _) => self.mark_op(op),
            ValueDef::Argument(block) if self.is_editable[block.index()] => {
                let index = body.argument_index(value).unwrap_or_default();
                for edge in body.predecessors(block) {
                    let input = self.inputs.get(ctx, body, edge, index);
                    self.mark_value(input);
                }
            }
            _ => {}
        }
    }

    fn propagate(&mut self) {
        while let Some(op) = self.ops.pop() {
            self.visit_op(op);
            while let Some(value) = self.values.pop() {
                self.visit_value(value);
            }
        }
    }
}

/// Returns whether there was any. Every block must be reachable.
pub(super) fn erase_dead_code(ctx: &Context, body: &mut Body) -> bool {
    let all = body.nested_ops(body.root());
    let mut liveness = Liveness {
        ctx,
        body,
        live_ops: vec![false; body.op_capacity()],
        live_values: vec![false; body.value_capacity()],
        is_editable: vec![false; body.block_capacity()],
        inputs: Inputs::default(),
        ops: Vec::new(),
        values: Vec::new(),
    };
    let mut editable: Vec<(Block, Op)> = Vec::new();
    liveness.mark_op(body.root());
    for &op in &all {
        if let Some(block) = body.parent_block(op).filter(|_| body.next_op(op).is_none())
            && !body.arguments(block).is_empty()
            && has_known_inputs(body, block)
        {
            liveness.is_editable[block.index()] = true;
            editable.push((block, op));
        }
        if is_needed(ctx, body, op) {
            liveness.mark_op(op);
        }
    }
    liveness.propagate();
    let Liveness { live_ops, live_values, .. } = liveness;

    let is_live = |op: Op| live_ops[op.index()];
    let dead: Vec<Op> = all.into_iter().filter(|&op| !is_live(op) && body.parent_op(op).is_some_and(is_live)).collect();
    let shrinking: Vec<(Block, Vec<bool>)> = editable
        .into_iter()
        .filter(|&(block, end)| is_live(end) && body.arguments(block).iter().any(|value| !live_values[value.index()]))
        .map(|(block, _)| (block, body.arguments(block).iter().map(|value| live_values[value.index()]).collect()))
        .collect();
    edit_inputs(ctx, body, &shrinking, |values, keep| kept(values, keep));
    dead.iter().for_each(|&op| body.drop_references(op));
    dead.iter().for_each(|&op| body.erase(op));
    shrinking.iter().for_each(|(block, keep)| retain_arguments(body, *block, keep));
    !dead.is_empty() || !shrinking.is_empty()
}
