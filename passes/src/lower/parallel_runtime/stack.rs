//! Keeping the stack from growing with the number of iterations.

use terrace_dialect_llvm::{self as llvm, intr};
use terrace_dialects::asynchronous::coro;
use terrace_dialects::memref::{Alloca, AllocaScope};
use terrace_dialects::scf::{self, Forall, If, IndexSwitch, Parallel};
use terrace_ir::{Body, Builder, Context, InsertPoint, Op, TypeKind};

/// A place before the op that the loops around it do not repeat: as a rule, the start of its function.
pub(super) fn frame_start(body: &Body, op: Op) -> InsertPoint {
    let is_transparent = |op| {
        body.is::<AllocaScope>(op) || (std::ptr::eq(body.def(op).dialect, &scf::DIALECT) && !body.is::<Forall>(op))
    };
    let outermost = body.ancestors(op).skip(1).take_while(|&parent| is_transparent(parent)).last().unwrap_or(op);
    let entry = body.parent_region(outermost).and_then(|region| body.entry_block(region));
    let Some(entry) = entry else { return InsertPoint::Before(op) };
    // LLVM moves a coroutine's slots into its frame, and an address that was taken before that would go stale.
    let makes_frame = |&op: &Op| body.is::<intr::CoroBegin>(op) || body.is::<coro::Begin>(op);
    let begin = body.ops(entry).take_while(|&op| op != outermost).find(makes_frame);
    begin.map_or(InsertPoint::start(body, entry), |begin| InsertPoint::after(body, begin))
}

/// The stack space that one iteration takes.
#[derive(Default)]
struct Usage {
    /// Buffers of a fixed size that it allocates at most once.
    fixed: Vec<Op>,
    has_more: bool,
}

impl Usage {
    fn gather(&mut self, ctx: &Context, body: &Body, parent: Op, runs_once: bool) {
        let blocks = body.regions(parent).iter().flat_map(|&region| body.blocks(region));
        for op in blocks.flat_map(|block| body.ops(block)) {
            if body.is::<Alloca>(op) && runs_once && body.operands(op).is_empty() {
                self.fixed.push(op);
            } else if body.is::<Alloca>(op) || body.is::<llvm::Alloca>(op) {
                self.has_more = true;
            } else if !body.is::<AllocaScope>(op) && !super::is_parallel(body, op) {
                // The descriptor of an unranked memref lives on the stack.
                self.has_more |= body
                    .results(op)
                    .any(|value| matches!(body.type_of(value).kind(ctx), TypeKind::UnrankedMemRef { .. }));
                self.gather(ctx, body, op, runs_once && (body.is::<If>(op) || body.is::<IndexSwitch>(op)));
            }
        }
    }
}

/// Moves the body's fixed buffers to `frame`, and makes each iteration give back what else it takes.
pub(super) fn confine(b: &mut Builder<'_>, op: Parallel, frame: InsertPoint) {
    let mut usage = Usage::default();
    usage.gather(b.ctx, b, op.0, true);
    usage.fixed.into_iter().for_each(|alloca| b.insert(alloca, frame));
    if usage.has_more {
        let (start, pointer) =
            (InsertPoint::start(b, scf::only_block(b, op.body(b))), llvm::PointerType::opaque(b.ctx));
        let top = b.at(start, |b| intr::StackSave::emit(b, pointer));
        b.at(InsertPoint::Before(op.reduce(b).0), |b| intr::StackRestore::build(b, top));
    }
}
