//! Special registers, barriers, exchanges within a warp, and asynchronous copies.

use terrace_ir::decl::prelude::*;

use super::*;
use crate::ConstantRange;
use crate::attrs::kinds::Full;
use crate::types::constraints::{LLVM, SIZED};

ops! {
    template Register {
        results: { res: I32 },
        attrs: { range?: ConstantRange },
        format: "{ range $range}%attrs : %type(res)",
        verify: verify_range,
    }
    template Fixed { traits: [PURE] }

    /// The thread's first coordinate in its block.
    ThreadIdX = "nvvm.read.ptx.sreg.tid.x": Register + Fixed;
    /// The thread's second coordinate in its block.
    ThreadIdY = "nvvm.read.ptx.sreg.tid.y": Register + Fixed;
    /// The thread's third coordinate in its block.
    ThreadIdZ = "nvvm.read.ptx.sreg.tid.z": Register + Fixed;
    /// The block's first size, in threads.
    BlockDimX = "nvvm.read.ptx.sreg.ntid.x": Register + Fixed;
    /// The block's second size, in threads.
    BlockDimY = "nvvm.read.ptx.sreg.ntid.y": Register + Fixed;
    /// The block's third size, in threads.
    BlockDimZ = "nvvm.read.ptx.sreg.ntid.z": Register + Fixed;
    /// The block's first coordinate in the grid.
    BlockIdX = "nvvm.read.ptx.sreg.ctaid.x": Register + Fixed;
    /// The block's second coordinate in the grid.
    BlockIdY = "nvvm.read.ptx.sreg.ctaid.y": Register + Fixed;
    /// The block's third coordinate in the grid.
    BlockIdZ = "nvvm.read.ptx.sreg.ctaid.z": Register + Fixed;
    /// The grid's first size, in blocks.
    GridDimX = "nvvm.read.ptx.sreg.nctaid.x": Register + Fixed;
    /// The grid's second size, in blocks.
    GridDimY = "nvvm.read.ptx.sreg.nctaid.y": Register + Fixed;
    /// The grid's third size, in blocks.
    GridDimZ = "nvvm.read.ptx.sreg.nctaid.z": Register + Fixed;
    /// The thread's place in its warp.
    LaneId = "nvvm.read.ptx.sreg.laneid": Register + Fixed;
    /// The number of threads in a warp.
    WarpSize = "nvvm.read.ptx.sreg.warpsize": Register + Fixed;
    /// The slot that the warp runs in, which may change.
    WarpId = "nvvm.read.ptx.sreg.warpid": Register;
    /// The low half of the count of cycles.
    Clock = "nvvm.read.ptx.sreg.clock" { results: { res: I32 }, format: "%attrs : %type(res)" }
    /// The count of cycles.
    Clock64 = "nvvm.read.ptx.sreg.clock64" { results: { res: I64 }, format: "%attrs : %type(res)" }

    /// Waits for all threads of the block.
    Barrier0 = "nvvm.barrier0" { format: "%attrs" }

    /// Waits at one of the block's 16 barriers, for all threads or a number of them. It may combine a predicate.
    Barrier = "nvvm.barrier" {
        operands: { barrierId? = Type::I32, numberOfThreads? = Type::I32, reductionPredicate? = Type::I32 },
        results: { res?: I32 },
        attrs: { reductionOp?: Full<ReductionAttr> },
        format: "{ id = $barrierId}{ number_of_threads = $numberOfThreads}{ $reductionOp $reductionPredicate}{ -> %type(res)}%attrs",
        verify: verify_barrier,
    }

    /// Waits for the lanes of the warp that are in the mask.
    SyncWarp = "nvvm.bar.warp.sync" { operands: { mask: I32 }, format: " $mask%attrs : %type(mask)" }

    /// Reads a value from another lane of the warp, and may also say whether that lane was in range.
    Shuffle = "nvvm.shfl.sync" {
        operands: { thread_mask = Type::I32, val: WORD, offset = Type::I32, mask_and_clamp = Type::I32 },
        results: { res: SIZED },
        attrs: { kind: ShuffleKindAttr, return_value_and_is_valid: Flag },
        format: " $kind $thread_mask, $val, $offset, $mask_and_clamp%attrs : %type(val) -> %type(res)",
        verify: verify_shuffle,
    }

    /// Combines a predicate over the lanes of the warp. A ballot has a bit for each.
    Vote = "nvvm.vote.sync" {
        operands: { mask = Type::I32, pred = Type::I1 },
        results: { res: LLVM },
        attrs: { kind: VoteKindAttr },
        format: " $kind $mask, $pred%attrs -> %type(res)",
        verify: verify_vote,
    }

    template Ampere { interfaces: [Capability { oldest: |_, _, _| 80 }] }

    /// Starts to copy 4, 8 or 16 bytes from global to shared memory. Given a count, it reads so many and adds zeros.
    CopyAsync = "nvvm.cp.async.shared.global": Ampere {
        operands: { dst: SHARED_POINTER, src: GLOBAL_POINTER, cpSize?: I32 },
        attrs: { size: I32Attr, modifier: CacheAttr },
        format: " $dst, $src, $size, cache = $modifier{, $cpSize}%attrs : %type(dst), %type(src){, %type(cpSize)}",
        verify: verify_copy,
    }

    /// Makes one group of the copies that the thread has started since the last.
    CommitGroup = "nvvm.cp.async.commit.group": Ampere { format: "%attrs" }

    /// Waits until at most the last `n` of the thread's groups of copies are unfinished.
    WaitGroup = "nvvm.cp.async.wait.group": Ampere { attrs: { n: I32Attr }, format: " $n%attrs" }
}

const I32: TypeConstraint = TypeConstraint::new("'i32'", |_, ty| ty == Type::I32);
const I64: TypeConstraint = TypeConstraint::new("'i64'", |_, ty| ty == Type::I64);
const WORD: TypeConstraint = TypeConstraint::new("'i32' or 'f32'", |_, ty| ty == Type::I32 || ty == Type::F32);

const GLOBAL_POINTER: TypeConstraint =
    TypeConstraint::new("a pointer to global memory (address space 1)", |ctx, ty| {
        space_of(ctx, ty) == Some(MemorySpace::Global)
    });

fn verify_range(ctx: &Context, body: &Body, op: Op) -> Result<()> {
    let Some(range) = body.property(op, 0).map(ConstantRange) else { return Ok(()) };
    let (lower, upper) = (range.lower(ctx), range.upper(ctx));
    ensure!(lower.ty(ctx) == Some(Type::I32), body, op, "needs a range of 'i32'");
    let is_whole_or_empty = matches!(lower.as_i64(ctx), Some(0 | -1));
    ensure!(lower != upper || is_whole_or_empty, body, op, "needs the ends of its range to differ");
    Ok(())
}

fn verify_barrier(ctx: &Context, body: &Body, op: Barrier) -> Result<()> {
    let has_id = op.barrier_id(body).is_some();
    ensure!(has_id || op.number_of_threads(body).is_none(), body, op, "needs an 'id' to go with its number of threads");
    let parts = [op.reduction_op(ctx, body).is_some(), op.reduction_predicate(body).is_some(), op.res(body).is_some()];
    ensure!(parts == [parts[0]; 3], body, op, "needs all or none of a reduction, a predicate and a result");
    ensure!(!(has_id && parts[0]), body, op, "can combine a predicate only without an 'id'");
    Ok(())
}

fn verify_shuffle(ctx: &Context, body: &Body, op: Shuffle) -> Result<()> {
    let (value, count) = (body.type_of(op.val(body)), 1 + usize::from(op.return_value_and_is_valid(ctx, body)));
    verify_result(ctx, body, op.0, returned(ctx, &[value, Type::I1][..count]))
}

fn verify_vote(ctx: &Context, body: &Body, op: Vote) -> Result<()> {
    verify_result(ctx, body, op.0, if op.kind(ctx, body) == VoteKind::Ballot { Type::I32 } else { Type::I1 })
}

fn verify_copy(ctx: &Context, body: &Body, op: CopyAsync) -> Result<()> {
    match (op.modifier(ctx, body), op.size(ctx, body)) {
        (Cache::All, 4 | 8 | 16) | (Cache::Global, 16) => Ok(()),
        (cache, size) => Err(body
            .error(op, format!("cannot copy {size} bytes with the cache '{}'", cache.keyword()))
            .with_help("it copies 4, 8 or 16 bytes with 'ca', and 16 with 'cg'")),
    }
}
