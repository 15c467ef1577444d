//! Reductions on threads. The loop is cut into parts that depend on its size alone, and their results are combined in
//! order, so the answer is the same at any thread count.

use terrace_dialects::arith::{self, AddI, CmpI, CmpIPredicate, Constant, DivUI, MinSI, MulI, Select};
use terrace_dialects::memref::{Alloca, Load, Store};
use terrace_dialects::scf::{self, For, Parallel};
use terrace_ir::decl::OpType;
use terrace_ir::{Body, Builder, Context, Op, Region, Value, ValueMap};

use super::grid::Grid;
use super::outline::{Outliner, Task};
use super::stack;
use crate::Values;
use crate::transforms::parallel_loops::{inline_iteration, inline_region};

/// The most parts. It limits how many threads can help, and the stack space for their results.
const PARTS: i64 = 128;

/// What a part starts from: a value that leaves the answer as it is, however often it is combined in.
#[derive(Clone, Copy)]
enum Seed {
    Int(i64),
    Float(f64),
    /// The loop's own initial value, where combining a value twice is as good as once.
    Initial,
}

/// None unless the op is associative, or is a float op that may be treated so.
fn seed_of_op(ctx: &Context, body: &Body, op: Op) -> Option<Seed> {
    use arith::*;
    let seeds = [
        (Seed::Int(0), &[AddI::def(), XOrI::def()][..]),
        (Seed::Int(1), &[MulI::def()]),
        (Seed::Float(-0.0), &[AddF::def()]),
        (Seed::Float(1.0), &[MulF::def()]),
        (Seed::Initial, &[AndI::def(), OrI::def(), MaxSI::def(), MaxUI::def(), MinSI::def(), MinUI::def()]),
        (Seed::Initial, &[MaximumF::def(), MinimumF::def(), MaxNumF::def(), MinNumF::def()]),
    ];
    let flags = body.attr(ctx, op, "fastmath").and_then(|flags| FastMathAttr::cast(ctx, flags));
    let may_reorder = flags.is_none_or(|flags| flags.flags(ctx).contains(FastMath::REASSOC));
    seeds.iter().find(|(_, ops)| may_reorder && ops.contains(&body.def(op))).map(|&(seed, _)| seed)
}

/// None unless the region is known to be associative: it is one such op, or picks the larger or smaller integer.
fn seed(ctx: &Context, body: &Body, combiner: Region) -> Option<Seed> {
    let (pair, result) = (scf::arguments(body, combiner), scf::yielded(body, combiner)[0]);
    let is_pair = |values: &[Value]| values == pair || values.iter().rev().eq(pair);
    let ops: Vec<Op> = body.ops(scf::only_block(body, combiner)).collect();
    match ops[..] {
        [only, _] if body.defining_op(result) == Some(only) && is_pair(body.operands(only)) => {
            seed_of_op(ctx, body, only)
        }
        [test, choice, _] => {
            let (test, choice) = (body.cast::<CmpI>(test)?, body.cast::<Select>(choice)?);
            let orders = !matches!(test.predicate(ctx, body), CmpIPredicate::Eq | CmpIPredicate::Ne);
            let picks = choice.result(body) == result && choice.condition(body) == test.result(body);
            (orders && picks && is_pair(body.operands(test.0)) && is_pair(&body.operands(choice.0)[1..]))
                .then_some(Seed::Initial)
        }
        _ => None,
    }
}

/// Whether each of the loop's reductions, if it has any, can be done in parts.
pub(super) fn can_split(b: &Builder<'_>, op: Parallel) -> bool {
    op.reduce(b).combiners(b).iter().all(|&combiner| seed(b.ctx, b, combiner).is_some())
        && op.inits(b).iter().all(|&init| b.type_of(init).is_memref_element(b.ctx))
}

/// Replaces a loop whose reductions [can be split](can_split).
pub(super) fn share(b: &mut Builder<'_>, op: Parallel, outliner: &mut Outliner<'_>) {
    let (ctx, inits, combiners) = (b.ctx, Values::from_slice(op.inits(b)), op.reduce(b).combiners(b).to_vec());
    let (mut seeds, mut buffers, mut copies) = (Values::new(), Values::new(), Vec::new());
    for (&init, &combiner) in inits.iter().zip(&combiners) {
        let ty = b.type_of(init);
        seeds.push(match seed(ctx, b, combiner) {
            Some(Seed::Int(value)) => Constant::int(b, ty, value),
            Some(Seed::Float(value)) => Constant::float(b, ty, value),
            _ => init,
        });
        // A partial sum may wrap around where the sums in order do not.
        let first = b.first_op(scf::only_block(b, combiner));
        first.into_iter().for_each(|first| b.set_attr(ctx, first, "overflowFlags", None));
        let (copy, buffer) = (b.new_region(), ctx.memref_type(&[PARTS], ty, None, None));
        b.clone_region(None, combiner, copy, None, &mut ValueMap::default());
        copies.push(copy);
        buffers.push(b.at(stack::frame_start(b, op.0), |b| Alloca::emit(b, buffer, &[], &[])));
    }

    let grid = Grid::new(b, op);
    let [zero, one, most, all_but_one] = [0, 1, PARTS, PARTS - 1].map(|value| Constant::index(b, value));
    let (parts, rounded_up) = (MinSI::emit(b, grid.count, most), AddI::emit(b, grid.count, all_but_one));
    let size = DivUI::emit(b, rounded_up, most);
    let task = Task::new(b, op, |b, first_part, end_part| {
        For::define(b, [first_part, end_part, one], &[], |b, part, _| {
            let start = MulI::emit(b, part, size);
            let stop = AddI::emit(b, start, size);
            let [begin, end] = [start, stop].map(|number| MinSI::emit(b, number, grid.count));
            let results =
                grid.visit(b, begin, end, &seeds, |b, point, partial| inline_iteration(b, op, point, partial));
            for (&result, &buffer) in results.iter().zip(&buffers) {
                Store::build(b, result, buffer, &[part]);
            }
            []
        });
    });
    outliner.run(b, task, parts);

    let total = For::define(b, [zero, parts, one], &inits, |b, part, so_far| {
        let combine = |index: usize| {
            let partial = Load::emit(b, buffers[index], &[part]);
            inline_region(b, copies[index], &[so_far[index], partial])[0]
        };
        (0..so_far.len()).map(combine).collect::<Values>()
    });
    b.replace(op, &total.results(b).collect::<Values>());
}
