//! Carrying values across suspensions. A value crosses one exactly if, in the function that resumes, its definition does
//! not dominate one of its uses. It is then stored where it is defined, and loaded for those uses.

use rustc_hash::FxHashMap;
use terrace_dialect_llvm as llvm;
use terrace_ir::decl::Traits;
use terrace_ir::{Block, Body, Builder, Dominance, DominatorTree, InsertPoint, Op, Use, Value, ValueMap};

use super::frame::{self, Frame};

/// The two copies of a coroutine.
pub(super) struct Copies<'a, 'r, 's> {
    pub ramp: &'a mut Builder<'r>,
    pub begin: Op,
    pub resume: &'a mut Builder<'s>,
    /// The argument of `resume`.
    pub handle: Value,
    /// From the values of `ramp` to those of `resume`.
    pub map: &'a ValueMap,
}

/// The op that defines the value, if a copy of it does as well: a constant, or an address in the frame.
fn repeatable(body: &Body, value: Value, handle: Value) -> Option<Op> {
    let needs_nothing = |&op: &Op| body.operands(op).iter().all(|&operand| operand == handle);
    body.defining_op(value).filter(needs_nothing).filter(|&op| body.has_trait(op, Traits::NO_EFFECTS))
}

pub(super) fn spill(Copies { ramp, begin, resume, handle, map }: Copies<'_, '_, '_>, frame: &mut Frame) {
    let tree = DominatorTree::new(resume, llvm::Func(resume.root()).body(resume));
    // Each block's dominator that is nearest to the switch on the state. Loads there stay out of the loops below.
    let mut tops = FxHashMap::<Block, Block>::default();
    for &block in &tree.reverse_postorder()[1..] {
        let above = tree.immediate_dominator(block).and_then(|above| tops.get(&above));
        tops.insert(block, above.copied().unwrap_or(block));
    }
    let blocks = ramp.blocks(llvm::Func(ramp.root()).body(ramp));
    let defined = |block| ramp.arguments(block).iter().copied().chain(ramp.ops(block).flat_map(|op| ramp.results(op)));
    let (values, mut dominance) = (blocks.flat_map(defined), Dominance::default());
    let values: Vec<_> = values.map(|value| (value, dominance.value_dominates(ramp, value, begin))).collect();

    for (value, is_early) in values {
        let Some(copy) = map.get(value).filter(|&copy| resume.is_value_live(copy)) else { continue };
        let home = resume.defining_block(copy).expect("the copy is in a block");
        let place_to_load = |used: Use| {
            let block = resume.parent_block(used.op)?;
            let top = *tops.get(&block).filter(|_| !(tree.is_reachable(home) && tree.dominates(home, block)))?;
            // Below the same top, the value may be defined anew on the way to the use.
            Some((used, if tops.get(&home) == Some(&top) { block } else { top }))
        };
        let uses: Vec<(Use, Block)> = resume.uses(copy).filter_map(place_to_load).collect();
        if uses.is_empty() {
            continue;
        }
        let (ty, loc) = (ramp.type_of(value), ramp.value_loc(value));
        let source = repeatable(resume, copy, handle).ok_or_else(|| frame.add(ramp, ty));
        (ramp.loc, resume.loc) = (loc, loc);
        if let Err(offset) = source {
            let own_handle = ramp.result(begin, 0);
            ramp.point = InsertPoint::after_value(ramp, if is_early { own_handle } else { value });
            frame::store(ramp, value, own_handle, offset);
            resume.point = InsertPoint::after_value(resume, copy);
            frame::store(resume, copy, handle, offset);
        }
        let mut loaded = FxHashMap::default();
        for (used, block) in uses {
            let value = *loaded.entry(block).or_insert_with(|| {
                resume.move_to_start(block);
                match source {
                    Ok(op) => {
                        let again = resume.create(resume.state_of(op));
                        resume.result(again, 0)
                    }
                    Err(offset) => {
                        let address = frame::field(resume, handle, offset);
                        llvm::Load::emit(resume, ty, address)
                    }
                }
            });
            resume.set_operand(used.op, used.index, value);
        }
    }
}
