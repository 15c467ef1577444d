//! Keeping what a callee and its call say about aliasing true, and known, once the callee is inlined.

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use terrace_ir::decl::prelude::*;
use terrace_ir::interfaces::{Branch, CallSite, InlinedOps};
use terrace_ir::{Replacer, SubElement, Use};

use super::inlining::parameters_with;
use crate::*;

const SCOPES: [&str; 2] = ["alias_scopes", "noalias_scopes"];

fn is_access(body: &Body, op: Op) -> bool {
    body.def(op).attr_index("alias_scopes").is_some()
}

fn append(ctx: &Context, body: &mut Body, op: Op, name: &str, more: &[Attr]) {
    if !more.is_empty() {
        let old = body.attr(ctx, op, name).and_then(|old| old.as_array(ctx)).unwrap_or_default();
        body.set_attr(ctx, op, name, Some(ctx.array(&[old, more].concat())));
    }
}

pub(super) fn update(b: &mut Builder<'_>, site: &CallSite<'_>, inlined: &InlinedOps<'_>) {
    let ctx = b.ctx;
    renew_scopes(ctx, b, inlined.ops);
    let accesses: Vec<Op> = inlined.ops.iter().copied().filter(|&op| is_access(b, op)).collect();
    scope_parameters(b, site.callee, inlined, &accesses);
    for name in [SCOPES[0], SCOPES[1], "access_groups"] {
        let of_call = b.attr(ctx, site.call, name).and_then(|list| list.as_array(ctx)).unwrap_or_default();
        accesses.iter().for_each(|&op| append(ctx, b, op, name, of_call));
    }
}

/// The callee's scopes speak of one call, so each copy gets its own.
fn renew_scopes(ctx: &Context, body: &mut Body, ops: &[Op]) {
    let domains = RefCell::new(FxHashMap::default());
    let mut replacer = Replacer::new(ctx, |element| {
        let SubElement::Attr(attr) = element else { return None };
        let scope = AliasScope::cast(ctx, attr)?;
        let old = scope.domain(ctx);
        let fresh = || AliasDomain(AliasDomain::get(ctx, ctx.distinct(Attr::UNIT), old.description(ctx)));
        let domain = *domains.borrow_mut().entry(old.0).or_insert_with(fresh);
        Some(AliasScope::get(ctx, ctx.distinct(Attr::UNIT), domain, scope.description(ctx)).into())
    });
    for &op in ops {
        let names = if body.is::<intr::NoAliasScopeDecl>(op) { &["scope"][..] } else { &SCOPES };
        for name in names {
            if let Some(old) = body.attr(ctx, op, name) {
                body.set_attr(ctx, op, name, Some(replacer.attr(old)));
            }
        }
    }
}

/// What a pointer may be based on: one bit for each `noalias` parameter, and these two.
type Bases = u64;
/// Another parameter, a slot or a global.
const OTHER: Bases = 1 << 62;
const UNKNOWN: Bases = 1 << 63;

/// Turns `noalias` on parameters into scopes on the accesses.
fn scope_parameters(b: &mut Builder<'_>, callee: &Body, inlined: &InlinedOps<'_>, accesses: &[Op]) {
    let ctx = b.ctx;
    let parameters: Vec<_> =
        parameters_with(ctx, callee, "llvm.noalias").iter().map(|entry| entry.0).take(62).collect();
    if parameters.is_empty() || accesses.is_empty() {
        return;
    }
    let domain = AliasDomain(AliasDomain::get(ctx, ctx.distinct(Attr::UNIT), None));
    let scopes: Vec<_> =
        parameters.iter().map(|_| AliasScope::get(ctx, ctx.distinct(Attr::UNIT), domain, None)).collect();
    let chosen = |bases: Bases| {
        (0..).zip(&scopes).filter(|(bit, _)| bases >> bit & 1 == 1).map(|(_, &scope)| scope).collect::<Vec<_>>()
    };
    // The promise holds within one call, and not from one iteration of a loop around it to the next.
    if let Some(&first) = inlined.ops.iter().find(|&&op| b.regions(op).is_empty()) {
        b.move_before(first);
        scopes.iter().for_each(|&scope| _ = intr::NoAliasScopeDecl::build(b, AliasScope(scope)));
    }
    let (bases, captured) = find_bases(ctx, callee, &parameters);
    let originals = callee.nested_ops(callee.root()).into_iter().filter(|&op| is_access(callee, op));
    for (original, &copy) in originals.zip(accesses) {
        let operands = callee.operands(original).iter().enumerate();
        let addresses = operands
            .filter(|&(index, _)| callee.is::<Call>(original) || is_address(callee, Use { op: original, index }));
        let used = addresses.fold(0, |used, (_, value)| used | bases[value.index()]);
        if used & UNKNOWN != 0 {
            continue;
        }
        // A call may also reach whatever has been handed out.
        let is_call = callee.is::<Call>(original);
        append(ctx, b, copy, SCOPES[1], &chosen(!(used | if is_call { captured } else { 0 })));
        if !is_call && used & OTHER == 0 {
            append(ctx, b, copy, SCOPES[0], &chosen(used));
        }
    }
}

/// Whether the op reads or writes through this operand, and does not keep it.
fn is_address(body: &Body, Use { op, index }: Use) -> bool {
    if body.is::<Store>(op) || body.is::<AtomicRmw>(op) || body.is::<CmpXchg>(op) {
        return index == usize::from(body.is::<Store>(op));
    }
    is_access(body, op) && !body.is::<Call>(op)
}

fn derives(body: &Body, op: Op) -> bool {
    body.is::<Gep>(op) || body.is::<AddrSpaceCast>(op) || body.is::<Select>(op)
}

/// The bases of each value of a function, and the parameters that it hands out.
fn find_bases(ctx: &Context, function: &Body, parameters: &[usize]) -> (Vec<Bases>, Bases) {
    let (mut bases, ops) = (vec![0; function.value_capacity()], function.nested_ops(function.root()));
    let (mut derived, mut kept, mut changed) = (FxHashMap::<Value, Vec<Value>>::default(), Vec::new(), Vec::new());
    let mut seed = |value: Value, bits| {
        if is_pointer(ctx, function.type_of(value).element_or_self(ctx)) {
            bases[value.index()] |= bits;
            changed.push(value);
        }
    };
    for op in ops.into_iter().chain([function.root()]) {
        for entry in function.regions(op).iter().filter_map(|&region| function.entry_block(region)) {
            for (index, &argument) in function.arguments(entry).iter().enumerate() {
                let bit = parameters.iter().position(|&parameter| parameter == index).map_or(OTHER, |bit| 1 << bit);
                seed(argument, if op == function.root() { bit } else { UNKNOWN });
            }
        }
        let mut flows = |from, to| derived.entry(from).or_default().push(to);
        let (operands, branch) = (function.operands(op), function.def(op).interface::<Branch>());
        if derives(function, op) {
            operands.iter().for_each(|&operand| flows(operand, function.result(op, 0)));
            continue;
        }
        let is_known = function.is::<Alloca>(op) || function.is::<AddressOf>(op) || function.is::<Zero>(op);
        function.results(op).for_each(|result| seed(result, if is_known { OTHER } else { UNKNOWN }));
        let ranges = branch.map(|branch| (branch.successor_operands)(ctx, function, op)).unwrap_or_default();
        for (index, &block) in function.successors(op).iter().enumerate() {
            let arguments = function.arguments(block).iter().copied();
            match ranges.get(index) {
                Some(range) => operands[range.clone()].iter().zip(arguments).for_each(|(&from, to)| flows(from, to)),
                None => arguments.for_each(|argument| seed(argument, UNKNOWN)),
            }
        }
        if branch.is_none() || !function.has_trait(op, Traits::PURE) {
            kept.extend(
                (0..operands.len())
                    .filter(|&index| !is_address(function, Use { op, index }))
                    .map(|index| operands[index]),
            );
        }
    }
    while let Some(from) = changed.pop() {
        for &to in derived.get(&from).into_iter().flatten() {
            let joined = bases[to.index()] | bases[from.index()];
            changed.extend((std::mem::replace(&mut bases[to.index()], joined) != joined).then_some(to));
        }
    }
    let captured = kept.iter().fold(0, |captured, value| captured | bases[value.index()]);
    (bases, captured)
}
