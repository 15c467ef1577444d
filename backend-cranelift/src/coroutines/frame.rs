//! The layout of a frame: the two functions and the promise where LLVM has them, then the state, the buffers and the
//! spilled values.

use rustc_hash::FxHashSet;
use terrace_dialect_llvm::{self as llvm, DataLayout, GepFlags, build};
use terrace_ir::decl::Traits;
use terrace_ir::{Block, Builder, Dominance, DominatorTree, InsertPoint, Op, Result, Type, Value, ensure};

use super::{find, intrinsic};

/// Null once the coroutine is at its final suspension.
pub(super) const RESUME: u64 = 0;
pub(super) const DESTROY: u64 = 8;
pub(super) const HEADER_BYTES: u64 = 16;

/// Offsets are constant indices of `llvm.getelementptr`, which has 29 bits for them.
const LARGEST_FRAME: u64 = 1 << 28;

pub(super) fn field(b: &mut Builder<'_>, handle: Value, offset: u64) -> Value {
    build::gep(b, Type::I8, handle, &[(offset as i32).into()], GepFlags::NONE)
}

pub(super) fn store(b: &mut Builder<'_>, value: Value, handle: Value, offset: u64) {
    let address = field(b, handle, offset);
    llvm::Store::build(b, value, address);
}

pub(super) struct Frame {
    layout: DataLayout,
    size: u64,
    pub alignment: u64,
    /// The offset of an `i32`: twice the number of the last suspension, plus 1 if the coroutine is being destroyed.
    pub state: u64,
}

impl Frame {
    /// Lays out all but the spilled values, and moves the buffers that a suspension may follow into the frame.
    pub fn new(b: &mut Builder<'_>, begin: Op) -> Result<Self> {
        let mut frame = Self { layout: DataLayout::default(), size: HEADER_BYTES, alignment: 8, state: 0 };
        let id = find(b, "id").first().copied();
        let promise = id.and_then(|id| b.defined_by::<llvm::Alloca>(*b.operands(id).get(1)?));
        let early = blocks_before_suspensions(b);
        let mut buffers: Vec<llvm::Alloca> = b.nested_ops(b.root()).into_iter().filter_map(|op| b.cast(op)).collect();
        buffers.retain(|&op| Some(op) != promise && b.parent_block(op.0).is_some_and(|block| early.contains(&block)));
        sink_below(b, begin, promise.iter().chain(&buffers).map(|buffer| buffer.0))?;

        let handle = b.result(begin, 0);
        promise.into_iter().try_for_each(|promise| frame.take_in(b, promise, handle))?;
        frame.state = frame.reserve(4, 4);
        buffers.into_iter().try_for_each(|buffer| frame.take_in(b, buffer, handle))?;
        Ok(frame)
    }

    fn reserve(&mut self, bytes: u64, alignment: u64) -> u64 {
        let offset = self.size.min(LARGEST_FRAME).next_multiple_of(alignment);
        (self.size, self.alignment) = (offset.saturating_add(bytes), self.alignment.max(alignment));
        offset
    }

    /// The offset of a new place for a value.
    pub fn add(&mut self, b: &Builder<'_>, ty: Type) -> u64 {
        self.reserve(self.layout.size(b.ctx, ty), self.layout.abi_alignment(b.ctx, ty).min(16))
    }

    fn take_in(&mut self, b: &mut Builder<'_>, buffer: llvm::Alloca, handle: Value) -> Result<()> {
        let (ctx, element) = (b.ctx, buffer.element_type(b.ctx, b));
        let Some(count) = b.constant_int(ctx, buffer.array_size(b)) else {
            let error = b.error(buffer, "has no constant size, so it cannot lie in its coroutine's frame");
            return Err(error.with_help("allocate it on the heap, or after the last suspension"));
        };
        let natural = self.layout.preferred_alignment(ctx, element);
        let alignment = buffer.alignment(ctx, b).map_or(natural, |stated| (stated as u64).max(1));
        let offset = self.reserve((count as u64).saturating_mul(self.layout.size(ctx, element)), alignment);
        b.move_before(buffer);
        let address = field(b, handle, offset);
        b.replace(buffer, &[address]);
        Ok(())
    }

    pub fn size(&self, b: &Builder<'_>, begin: Op) -> Result<u64> {
        ensure!(
            self.size < LARGEST_FRAME,
            b,
            begin,
            "needs a frame of {LARGEST_FRAME} bytes or more, which is too large"
        );
        Ok(self.size.next_multiple_of(self.alignment))
    }
}

/// The blocks from which a suspension can be reached.
fn blocks_before_suspensions(b: &Builder<'_>) -> FxHashSet<Block> {
    let mut pending: Vec<Block> = find(b, "suspend").into_iter().filter_map(|op| b.parent_block(op)).collect();
    let mut found = FxHashSet::default();
    while let Some(block) = pending.pop() {
        if found.insert(block) {
            pending.extend(b.predecessors(block).filter_map(|(branch, _)| b.parent_block(branch)));
        }
    }
    found
}

/// Moves those of the buffers that come before the frame exists, and all that depends on them there, after `begin`.
fn sink_below(b: &mut Builder<'_>, begin: Op, buffers: impl Iterator<Item = Op>) -> Result<()> {
    let (mut dominance, mut pending, mut early) = (Dominance::default(), Vec::from_iter(buffers), FxHashSet::default());
    while let Some(op) = pending.pop() {
        if intrinsic(b.ctx, b, op) != Some("id") && !dominance.op_dominates(b, begin, op) && early.insert(op) {
            let can_move = dominance.op_dominates(b, op, begin) && !b.has_trait(op, Traits::TERMINATOR);
            ensure!(can_move, b, op, "uses a buffer of its coroutine's frame before the frame exists");
            pending.extend(b.results(op).flat_map(|result| b.users(result)));
        }
    }
    let order = DominatorTree::new(b, llvm::Func(b.root()).body(b));
    let ops = order.reverse_postorder().iter().flat_map(|&block| b.ops(block));
    let (ops, place): (Vec<Op>, _) = (ops.filter(|op| early.contains(op)).collect(), InsertPoint::after(b, begin));
    ops.into_iter().for_each(|op| b.insert(op, place));
    Ok(())
}
