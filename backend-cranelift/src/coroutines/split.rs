//! Making the functions of one coroutine.

use terrace_dialect_llvm::{self as llvm, FuncType, PointerType, build};
use terrace_ir::{Block, Body, Builder, InsertPoint, Name, Op, Result, Type, Value, ValueMap, ensure};

use super::frame::{self, Frame};
use super::spills::{Copies, spill};
use super::{find, replace_by_int};

/// What `coro.suspend` gives when the coroutine suspends, is resumed and is destroyed.
const OUTCOMES: [i64; 3] = [-1, 0, 1];

/// Leaves the builder's function as the part that runs first, and returns the functions with these names, which resume
/// and destroy it. There are none if it is no coroutine.
pub(super) fn split(b: &mut Builder<'_>, names: [Name; 2]) -> Result<Vec<Body>> {
    let begins = find(b, "begin");
    let Some(&begin) = begins.last() else { return Ok(Vec::new()) };
    ensure!(begins.len() == 1, b, begin, "is its function's second, and a coroutine has one frame");
    ensure!(b.operands(begin).len() == 2 && b.results(begin).len() == 1, b, begin, "needs two operands and a result");
    let (handle, memory, pointer) = (b.result(begin, 0), b.operand(begin, 1), PointerType::opaque(b.ctx));
    let mut frame = Frame::new(b, begin)?;
    for op in [find(b, "free"), find(b, "frame")].concat() {
        b.replace(op, &[handle][..b.results(op).len().min(1)]);
    }
    find(b, "alloc").into_iter().for_each(|op| replace_by_int(b, op, 1));
    b.move_before(begin);
    b.move_after(begin);
    for (name, offset) in names.into_iter().zip([frame::RESUME, frame::DESTROY]) {
        let function = llvm::AddressOf::emit(b, pointer, name);
        frame::store(b, function, handle, offset);
    }
    let mut entries = Vec::new();
    // Blocks are split from their ends, so that each op moves once.
    for op in find(b, "suspend").into_iter().rev() {
        ensure!(b.operands(op).len() == 2 && b.results(op).len() == 1, b, op, "needs two operands and a result");
        record_state(b, op, handle, frame.state, entries.len());
        entries.extend(cut_at(b, op));
    }
    let unused: Vec<Op> = find(b, "save").into_iter().filter(|&op| !b.is_used(op)).collect();
    unused.into_iter().for_each(|op| b.erase(op));

    b.loc = b.loc(b.root());
    let mut map = ValueMap::default();
    let (mut resume, argument) = resuming_copy(b, names[0], &entries, frame.state, &mut map);
    let resuming = &mut Builder::new(b.ctx, &mut resume);
    resuming.replace_all_uses(map.get_or_same(handle), argument);
    spill(Copies { ramp: b, begin, resume: resuming, handle: argument, map: &map }, &mut frame);
    let layout = [("size", frame.size(b, begin)?), ("align", frame.alignment)];
    for (name, bytes) in layout {
        find(b, name).into_iter().for_each(|op| replace_by_int(b, op, bytes as i64));
        find(resuming, name).into_iter().for_each(|op| replace_by_int(resuming, op, bytes as i64));
    }
    find(b, "end").into_iter().for_each(|op| replace_by_int(b, op, 0));
    b.replace(begin, &[memory]);
    let unused: Vec<Op> = find(b, "id").into_iter().filter(|&op| !b.is_used(op)).collect();
    unused.into_iter().for_each(|op| b.erase(op));

    let (destroy, _) = function_of_handle(b, names[1], |b, handle| {
        let (address, one) = (frame::field(b, handle, frame.state), build::int(b, Type::I32, 1));
        let state = llvm::Load::emit(b, Type::I32, address);
        let state = llvm::Or::emit(b, state, one);
        llvm::Store::build(b, state, address);
        build::call(b, names[0], None, &[handle]);
        llvm::Return::build(b, None);
    });
    Ok(vec![resume, destroy])
}

/// Stores the state where the suspension is saved, since from there another thread may resume the coroutine.
fn record_state(b: &mut Builder<'_>, suspend: Op, handle: Value, offset: u64, state: usize) {
    let save = b.defining_op(b.operand(suspend, 0)).filter(|&op| super::intrinsic(b.ctx, b, op) == Some("save"));
    b.move_before(save.unwrap_or(suspend));
    let state = build::int(b, Type::I32, state as i64);
    frame::store(b, state, handle, offset);
    if b.constant_int(b.ctx, b.operand(suspend, 1)).is_some_and(|is_final| is_final != 0) {
        let null = llvm::Zero::emit(b, PointerType::opaque(b.ctx));
        frame::store(b, null, handle, frame::RESUME);
    }
}

/// The ops from the suspension to the end of its block, if they only switch on its outcome.
fn switch_on_outcome(b: &Builder<'_>, suspend: Op) -> Option<Vec<Op>> {
    let only_user = |op: Op| {
        let (result, next) = (b.results(op).next()?, b.next_op(op)?);
        (b.has_one_use(result) && b.operands(next).first() == Some(&result)).then_some(next)
    };
    let mut ops = vec![suspend, only_user(suspend)?];
    if b.is::<llvm::SExt>(ops[1]) {
        ops.push(only_user(ops[1])?);
    }
    b.is::<llvm::Switch>(*ops.last()?).then_some(ops)
}

/// Makes the suspension go on as having suspended. Returns two blocks that nothing branches to, which go on as having
/// been resumed and destroyed.
fn cut_at(b: &mut Builder<'_>, suspend: Op) -> [Block; 2] {
    let (ctx, head) = (b.ctx, b.parent_block(suspend).expect("the op was found in a block"));
    let (region, loc) = (llvm::Func(b.root()).body(b), b.loc);
    let blocks = [head, b.append_block(region, &[], loc), b.append_block(region, &[], loc)];
    if let Some(ops) = switch_on_outcome(b, suspend) {
        let switch = ops[ops.len() - 1];
        let cases = llvm::Switch(switch).values(ctx, b);
        for (block, outcome) in blocks.into_iter().zip(OUTCOMES) {
            let case = cases.iter().position(|case| case.as_i64(ctx) == Some(outcome));
            let (target, values) = llvm::edges(ctx, b, switch)[case.map_or(0, |case| case + 1)];
            let values = values.to_vec();
            b.move_to_end(block);
            llvm::Br::build(b, &values, target);
        }
        ops.into_iter().rev().for_each(|op| b.erase(op));
    } else {
        let (rest, ty) = (b.split_block(InsertPoint::Before(suspend)), b.type_of(b.result(suspend, 0)));
        let argument = b.add_argument(rest, ty, loc);
        b.replace(suspend, &[argument]);
        for (block, outcome) in blocks.into_iter().zip(OUTCOMES) {
            b.move_to_end(block);
            let outcome = build::int(b, ty, outcome);
            llvm::Br::build(b, &[outcome], rest);
        }
    }
    [blocks[1], blocks[2]]
}

/// A function that takes a handle, and that argument.
fn function_of_handle(b: &Builder<'_>, name: Name, fill: impl FnOnce(&mut Builder<'_>, Value)) -> (Body, Value) {
    let inputs = [PointerType::opaque(b.ctx)];
    let mut function = Body::new(llvm::Func::state(b, name, FuncType(FuncType::of(b.ctx, None, &inputs))));
    let (root, ctx) = (llvm::Func(function.root()), b.ctx);
    root.set_linkage(ctx, &mut function, llvm::Linkage::Internal);
    root.set_no_inline(ctx, &mut function, true);
    let region = root.body(&function);
    let handle = Builder::at_root(ctx, &mut function).with_new_block(region, &inputs, |b, arguments| {
        fill(b, arguments[0]);
        arguments[0]
    });
    (function, handle)
}

/// A copy of the function that starts at the entry with the state's number, and returns at `coro.end`.
fn resuming_copy(ramp: &Builder<'_>, name: Name, entries: &[Block], state: u64, map: &mut ValueMap) -> (Body, Value) {
    function_of_handle(ramp, name, |b, handle| {
        let (ctx, region) = (b.ctx, llvm::Func(b.root()).body(b));
        b.clone_region(Some(ramp), llvm::Func(ramp.root()).body(ramp), region, None, map);
        let entries = entries.iter().filter_map(|&entry| map.block(entry));
        let cases: Vec<_> =
            (0..).zip(entries).map(|(case, entry)| (ctx.int(Type::I32, case), entry, &[][..])).collect();
        if let Some((&(_, first, _), others)) = cases.split_first() {
            let address = frame::field(b, handle, state);
            let state = llvm::Load::emit(b, Type::I32, address);
            build::switch(b, state, (first, &[]), others);
        } else {
            llvm::Unreachable::build(b);
        }
        let returns = b.nested_ops(b.root()).into_iter().filter(|&op| b.is::<llvm::Return>(op));
        for op in returns.chain(find(b, "end")).collect::<Vec<_>>() {
            b.point = InsertPoint::End(b.parent_block(op).expect("the op was found in a block"));
            b.split_block(InsertPoint::Before(op));
            llvm::Return::build(b, None);
        }
    })
}
