//! A buffer must not be used or freed once it is freed, and must be freed by the end of a run.

use rustc_hash::FxHashSet;
use terrace_dialects::checked::{self, Address, Finish, Forget, IsLive, Start, Track};
use terrace_dialects::memref::{self, BufferRole};
use terrace_dialects::{arith, bufferization};
use terrace_ir::builtin::UnrealizedCast;
use terrace_ir::decl::{Effect, Traits};
use terrace_ir::interfaces::{Call, Callee, DestinationStyle, Function};
use terrace_ir::{Attr, Body, Builder, Context, InsertPoint, Name, Op, Value, function, symbol_name};

use super::build::{FALSE, require};
use crate::Values;
use crate::analysis::SymbolUses;
use crate::buffer_lifetimes::is_runner_utility;
use crate::to_llvm::memref::NOT_ALLOCATED;

/// What the whole module says about which checks are needed, and which would be wrong.
#[derive(Default)]
pub(super) struct Lifetimes {
    frees: bool,
    /// Whether the module is a whole program, whose entry point runs once.
    finds_leaks: bool,
    /// The functions that are defined elsewhere.
    external: FxHashSet<Name>,
    /// Those of them that may free or keep a buffer that they are given.
    keepers: FxHashSet<Name>,
    /// Whether a global can hold buffers, which are then still in use at the end.
    has_roots: bool,
    frees_tensors: bool,
    has_globals: bool,
}

impl Lifetimes {
    pub fn of(ctx: &Context, module: &Body) -> Self {
        let (mut facts, mut entry, mut has_own_heap) = (Self::default(), None, false);
        let mut referenced = FxHashSet::default();
        module.walk_deep(&mut |outer, op| {
            let (body, op) = outer.open(op);
            facts.frees |= body.is::<memref::Dealloc>(op);
            facts.frees_tensors |= body.is::<bufferization::DeallocTensor>(op);
            if let Some(global) = body.cast::<memref::Global>(op) {
                facts.has_globals = true;
                facts.has_roots |= global.ty(ctx, body).element_or_self(ctx).is_memref(ctx);
            }
            let is_function = body.def(op).interface::<Function>().is_some();
            let Some(name) = is_function.then(|| symbol_name(ctx, body, op)).flatten() else { return };
            if function::is_declaration(body, op) {
                facts.external.insert(name);
                facts.keepers.extend((!is_runner_utility(name.as_str(ctx))).then_some(name));
            } else {
                has_own_heap |= name.as_str(ctx) == "free";
                entry = entry.or(body.attr(ctx, op, checked::ENTRY).map(|_| name));
                referenced.extend(body.analysis::<SymbolUses>(ctx).iter().filter_map(|at| at.reference.as_symbol(ctx)));
            }
        });
        facts.finds_leaks = entry.is_some_and(|entry| !referenced.contains(&entry));
        // The runtime cannot free what a program's own allocator has handed out.
        if has_own_heap { Self::default() } else { facts }
    }

    /// The builder is before the op.
    pub fn check(&self, b: &mut Builder<'_>, op: Op) {
        let ctx = b.ctx;
        if let Some(op) = b.cast::<memref::Dealloc>(op).filter(|_| self.frees) {
            return self.free(b, op);
        }
        let is_freed_beside = |user| b.is::<memref::Dealloc>(user) && b.parent_block(user) == b.parent_block(op);
        if self.finds_leaks && b.is::<memref::Alloc>(op) && !b.users(b.result(op, 0)).any(is_freed_beside) {
            b.at(InsertPoint::after(b, op), |b| Track::build(b, b.result(op, 0)));
        }
        let (uses, hands_over) = (self.frees && self.uses_elements(b, op), self.finds_leaks && self.hands_over(b, op));
        let mut buffers = Values::new();
        for &operand in b.operands(op).iter().filter(|&&x| (uses || hands_over) && b.type_of(x).is_memref(ctx)) {
            buffers.push(origin(b, operand));
        }
        buffers.retain(|&mut buffer| is_on_heap(b, buffer));
        buffers.dedup();
        for buffer in buffers {
            let address = Address::emit(b, buffer);
            if uses {
                require_live(b, address, "use after free: this buffer was freed on line {freed}");
            }
            if hands_over {
                Forget::build(b, address);
            }
        }
    }

    fn free(&self, b: &mut Builder<'_>, op: memref::Dealloc) {
        let buffer = origin(b, op.memref(b));
        if b.defined_by::<memref::Alloca>(buffer).is_some() {
            require(b, FALSE, "this buffer is on the stack, and cannot be freed", &[]);
        }
        let address = Address::emit(b, buffer);
        if self.has_globals {
            let marker = arith::Constant::index(b, NOT_ALLOCATED);
            let is_other = arith::CmpI::emit(b, address, marker, arith::CmpIPredicate::Ne);
            require(b, is_other.into(), "this buffer is a global, and cannot be freed", &[]);
        }
        require_live(b, address, "double free: this buffer was already freed on line {freed}");
        let ctx = b.ctx;
        b.set_attr(ctx, op.0, checked::QUARANTINE, Some(Attr::UNIT));
    }

    /// Whether the op reads or writes the memrefs that it is given. A function of the module checks for itself.
    fn uses_elements(&self, b: &Builder<'_>, op: Op) -> bool {
        let def = b.def(op);
        def.effects.iter().any(|effect| matches!(effect, Effect::Read(_) | Effect::Write(_)))
            || def.interface::<DestinationStyle>().is_some()
            || matches!(callee(b.ctx, b, op), Some(Some(name)) if self.external.contains(&name))
    }

    /// Whether the op lets its memrefs reach code that may free them unseen, or a place that outlasts the run.
    fn hands_over(&self, b: &Builder<'_>, op: Op) -> bool {
        let has_keepers = !self.keepers.is_empty();
        match callee(b.ctx, b, op) {
            Some(Some(name)) => self.keepers.contains(&name),
            Some(None) => has_keepers,
            None if b.is::<memref::Store>(op) => {
                (self.has_roots || has_keepers) && b.type_of(b.operand(op, 0)).is_memref(b.ctx)
            }
            None if b.is::<memref::ExtractAlignedPointerAsIndex>(op) => has_keepers,
            None if b.is::<bufferization::ToTensor>(op) => self.frees_tensors,
            None => b.is::<UnrealizedCast>(op) || b.is::<bufferization::Dealloc>(op),
        }
    }

    /// Makes the entry point start and finish a run.
    pub fn enclose_run(&self, b: &mut Builder<'_>) {
        let root = b.root();
        if !self.finds_leaks || b.attr(b.ctx, root, checked::ENTRY).is_none() {
            return;
        }
        let blocks = Vec::from_iter(b.blocks(b.regions(root)[0]));
        b.loc = b.loc(root);
        b.move_to_start(blocks[0]);
        Start::build(b);
        for block in blocks {
            if let Some(end) = b.last_op(block).filter(|&end| b.has_trait(end, Traits::RETURN_LIKE)) {
                b.move_before(end);
                Finish::build(b);
            }
        }
    }
}

fn require_live(b: &mut Builder<'_>, address: Value, message: &str) {
    let is_live = IsLive::emit(b, address);
    require(b, is_live.into(), message, &[address.into()]);
}

/// None if the op is no call, and `Some(None)` if it calls through a value.
pub(super) fn callee(ctx: &Context, body: &Body, op: Op) -> Option<Option<Name>> {
    Some(match (body.def(op).interface::<Call>()?.callee)(ctx, body, op) {
        Callee::Symbol(symbol) => symbol.as_symbol(ctx),
        Callee::Value(_) => None,
    })
}

/// The memref that this one is a view of, with the same elements and from the same pointer.
pub(super) fn viewed(body: &Body, mut memref: Value) -> Value {
    while let Some(op) = body.defining_op(memref)
        && (body.def(op).interface::<BufferRole>() == Some(&BufferRole::View)
            || body.is::<memref::ExtractStridedMetadata>(op))
        && !body.is::<memref::View>(op)
        && body.def(op).name.starts_with("memref.")
    {
        memref = body.operand(op, 0);
    }
    memref
}

/// The first memref that is known to have this one's buffer.
pub(super) fn origin(body: &Body, mut memref: Value) -> Value {
    loop {
        memref = viewed(body, memref);
        let Some(view) = body.defined_by::<memref::View>(memref) else { return memref };
        memref = view.source(body);
    }
}

/// False if it surely is not.
pub(super) fn is_on_heap(body: &Body, origin: Value) -> bool {
    body.defining_op(origin).is_none_or(|op| !body.is::<memref::Alloca>(op) && !body.is::<memref::GetGlobal>(op))
}
