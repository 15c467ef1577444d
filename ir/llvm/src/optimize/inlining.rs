//! Inlining an `llvm.func`: what forbids it, arguments passed by value, and the callee's stack.

use terrace_ir::decl::Effect;
use terrace_ir::decl::prelude::*;
use terrace_ir::interfaces::{CallSite, Callable, InlinedOps, RegionFlow, StackUse, has_only_effects};
use terrace_ir::{InsertPoint, Location, Replacer, SubElement, function};

use super::alias_scopes;
use crate::*;

pub(crate) const CALLABLE: Callable = Callable {
    is_final: |ctx, function| {
        let linkage = Func(function.root()).linkage(ctx, function);
        !matches!(linkage, Linkage::Weak | Linkage::Linkonce | Linkage::ExternWeak | Linkage::Common)
    },
    allows,
    allows_at: |ctx, caller, site| {
        caller.cast::<Call>(site.call).is_some_and(|call| operand_bundles(ctx, caller, call.0).next().is_none())
    },
    branch: Some(|b, target, values| _ = Br::build(b, values, target)),
    prepare,
    finish,
    ..Callable::PLAIN
};

fn has_passthrough(ctx: &Context, body: &Body, function: Op, words: &[&str]) -> bool {
    let entries = body.attr(ctx, function, "passthrough").and_then(|entries| entries.as_array(ctx));
    entries.into_iter().flatten().any(|entry| entry.as_str(ctx).is_some_and(|word| words.contains(&word)))
}

fn argument_attr(ctx: &Context, function: &Body, index: usize, name: &str) -> Option<Attr> {
    function::dictionary_at(ctx, function, function.root(), "arg_attrs", index)?.entry(ctx, name)
}

/// The numbers of the parameters that have an attribute, each with its value.
pub(super) fn parameters_with(ctx: &Context, function: &Body, name: &str) -> Vec<(usize, Attr)> {
    let count = Func(function.root()).signature(ctx, function).0.len();
    (0..count).filter_map(|index| Some((index, argument_attr(ctx, function, index, name)?))).collect()
}

fn allows(ctx: &Context, body: &Body, symbols: &Symbols<'_>) -> bool {
    let function = Func(body.root());
    let returns_twice =
        |name| symbols.get(name).is_some_and(|op| has_passthrough(ctx, symbols.body(), op, &["returns_twice"]));
    let needs_own_frame = |op| match body.cast::<Call>(op) {
        Some(call) => {
            call.tail_call(ctx, body) == TailCall::MustTail || call.callee(ctx, body).is_some_and(returns_twice)
        }
        None => body.is::<intr::VaStart>(op) || body.is::<BlockTag>(op) || body.is::<intr::CoroId>(op),
    };
    !(function.function_type(ctx, body).is_variadic(ctx)
        || function.personality(ctx, body).is_some()
        || function.garbage_collector(ctx, body).is_some()
        || function.optimize_none(ctx, body)
        || has_passthrough(ctx, body, function.0, BARRIERS)
        || !parameters_with(ctx, body, "llvm.inalloca").is_empty()
        || body.nested_ops(function.0).into_iter().any(needs_own_frame))
}

const BARRIERS: &[&str] = &["noinline", "naked", "noduplicate", "presplitcoroutine", "returns_twice", "strictfp"];

/// Whether the op is an allocation that happens once in each call, and always has the same size.
fn is_static_alloca(ctx: &Context, function: &Body, op: Op) -> bool {
    let is_first = function.parent_block(op).is_some_and(|block| function.prev_block(block).is_none());
    let is_fixed = |alloca: Alloca| function.constant(ctx, alloca.array_size(function)).is_some();
    function.cast(op).is_some_and(is_fixed) && is_first && function.parent_op(op) == Some(function.root())
}

/// Where a slot goes that all runs of the call can share. None if they may overlap, as in a parallel loop.
fn frame_start(caller: &Body, call: Op) -> Option<InsertPoint> {
    let mut between = caller.ancestors(call).skip(1).take_while(|&outer| outer != caller.root());
    between.all(|outer| caller.def(outer).interface::<RegionFlow>().is_some()).then_some(())?;
    Some(InsertPoint::start(caller, caller.entry_block(caller.regions(caller.root())[0])?))
}

fn prepare(b: &mut Builder<'_>, site: &CallSite<'_>) {
    let (ctx, callee) = (b.ctx, site.callee);
    let (by_value, has_frame) = (parameters_with(ctx, callee, "llvm.byval"), frame_start(b, site.call).is_some());
    let stays = |op| {
        let takes_stack = callee.def(op).interface::<StackUse>().is_some_and(|this| (this.applies)(ctx, callee, op));
        takes_stack && !(has_frame && is_static_alloca(ctx, callee, op))
    };
    let grows = (site.callee_uses_stack && callee.nested_ops(callee.root()).into_iter().any(stays))
        || !(has_frame || by_value.is_empty());
    if site.may_repeat && grows {
        let top = intr::StackSave::emit(b, PointerType::opaque(ctx));
        b.at(InsertPoint::after(b, site.call), |b| intr::StackRestore::build(b, top));
    }
    for (index, ty) in by_value {
        ty.as_type(ctx).into_iter().for_each(|ty| pass_by_value(b, site, index, ty));
    }
}

/// Gives the callee a copy of what an argument points to, unless it could not tell the difference.
fn pass_by_value(b: &mut Builder<'_>, site: &CallSite<'_>, index: usize, ty: Type) {
    let (ctx, pointer, layout) = (b.ctx, b.operand(site.call, index), DataLayout::of(b.ctx, site.symbols.body()));
    let stated = argument_attr(ctx, site.callee, index, "llvm.align").and_then(|alignment| alignment.as_i64(ctx));
    if only_reads_arguments(ctx, site.callee) && stated.is_none_or(|wanted| align(b, site, pointer, wanted)) {
        return;
    }
    let alignment = stated.unwrap_or(1).max(layout.abi_alignment(ctx, ty) as i64);
    let (start, pointer_type) = (frame_start(b, site.call).unwrap_or(b.point), b.type_of(pointer));
    let copy = b.at(start, |b| {
        let one = build::int(b, Type::I64, 1);
        build::alloca(b, pointer_type, ty, one, Some(alignment))
    });
    let size = build::int(b, Type::I64, layout.size(ctx, ty) as i64);
    intr::Memcpy::build(b, copy, pointer, size, false);
    b.set_operand(site.call, index, copy);
}

/// Whether the function changes the memory behind its arguments neither through them nor in another way.
fn only_reads_arguments(ctx: &Context, function: &Body) -> bool {
    let Some(effects) = Func(function.root()).memory_effects(ctx, function) else { return false };
    let is_harmless = |access| matches!(access, Access::None | Access::Read);
    let only_reads = |op| has_only_effects(ctx, function, op, &mut |_, effect| matches!(effect, Effect::Read(_)));
    is_harmless(effects.arg_mem(ctx))
        && (is_harmless(effects.other(ctx)) || function.nested_ops(function.root()).into_iter().all(only_reads))
}

/// Whether the pointer has the alignment. A stack slot is given it.
fn align(b: &mut Builder<'_>, site: &CallSite<'_>, pointer: Value, wanted: i64) -> bool {
    let ctx = b.ctx;
    if let Some(alloca) = b.defined_by::<Alloca>(pointer) {
        let natural =
            || DataLayout::of(ctx, site.symbols.body()).abi_alignment(ctx, alloca.element_type(ctx, b)) as i64;
        let alignment = alloca.alignment(ctx, b).unwrap_or_else(natural).max(wanted);
        alloca.set_alignment(ctx, b, Some(alignment));
        return true;
    }
    let known = match b.defined_by::<AddressOf>(pointer) {
        Some(address) => {
            site.symbols.get(address.global_name(ctx, b)).and_then(|op| site.symbols.body().attr(ctx, op, "alignment"))
        }
        None => {
            let entry = b.entry_block(b.regions(b.root())[0]);
            let index = b.argument_index(pointer).filter(|_| b.defining_block(pointer) == entry);
            index.and_then(|index| argument_attr(ctx, b, index, "llvm.align"))
        }
    };
    known.and_then(|known| known.as_i64(ctx)).unwrap_or(1) >= wanted
}

fn finish(b: &mut Builder<'_>, site: &CallSite<'_>, inlined: &InlinedOps<'_>) {
    let ctx = b.ctx;
    alias_scopes::update(b, site, inlined);
    for &op in inlined.ops {
        // 'tail' promises that the callee uses no slot of this frame, which now holds the caller's too.
        if let Some(call) = b.cast::<Call>(op).filter(|call| call.tail_call(ctx, b) == TailCall::Tail) {
            call.set_tail_call(ctx, b, TailCall::None);
        }
        if let Some(annotation) = b.attr(ctx, op, "loop_annotation") {
            let annotation = relocated(ctx, b, site.call, annotation);
            b.set_attr(ctx, op, "loop_annotation", Some(annotation));
        }
    }
    if site.callee_uses_stack {
        hoist_allocas(b, site, inlined);
    }
}

/// The annotation of a loop, with its source range as seen from the caller's debug scope.
fn relocated(ctx: &Context, caller: &Body, call: Op, annotation: Attr) -> Attr {
    let scope = caller.loc(caller.root()).stored_attr().map(|loc| loc.kind(ctx));
    let Some(&AttrKind::Location(Location::Fused { metadata: metadata @ Some(_), .. })) = scope else {
        return annotation;
    };
    let rule = |element| match element {
        SubElement::Attr(callee) if matches!(callee.kind(ctx), AttrKind::Location(_)) => {
            let call_site = ctx.location(Location::CallSite { callee, caller: caller.loc(call).to_attr(ctx) });
            Some(ctx.location(Location::Fused { parts: [call_site].into(), metadata }).into())
        }
        _ => None,
    };
    Replacer::new(ctx, rule).attr(annotation)
}

/// Moves the callee's static slots to the caller's frame, and marks where they are in use.
fn hoist_allocas(b: &mut Builder<'_>, site: &CallSite<'_>, inlined: &InlinedOps<'_>) {
    let (ctx, callee) = (b.ctx, site.callee);
    let originals = callee.nested_ops(callee.root()).into_iter().rev().filter(|&op| is_static_alloca(ctx, callee, op));
    for pointer in originals.filter_map(|op| inlined.map.get(callee.result(op, 0))) {
        let (Some(alloca), Some(_)) = (b.defined_by::<Alloca>(pointer), frame_start(b, site.call)) else { continue };
        if site.may_repeat && !b.users(pointer).any(|user| b.is::<intr::LifetimeStart>(user)) {
            b.move_before(alloca);
            intr::LifetimeStart::build(b, pointer);
            inlined
                .returns
                .iter()
                .for_each(|&exit| _ = b.at(InsertPoint::Before(exit), |b| intr::LifetimeEnd::build(b, pointer)));
        }
        let Some(size) = b.defining_op(alloca.array_size(b)) else { continue };
        for op in [alloca.0, size] {
            b.detach(op);
            frame_start(b, site.call).into_iter().for_each(|start| b.insert(op, start));
        }
    }
}
