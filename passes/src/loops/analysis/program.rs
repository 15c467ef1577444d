//! What the whole module says about its functions: which are pure, how often they run, and how large its data is.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};
use terrace_dialects::arith;
use terrace_ir::decl::Traits;
use terrace_ir::interfaces::{Call, Callee, Function};
use terrace_ir::{Body, Context, Name, Op, function, symbol_name};

use super::Facts;
use crate::analysis::{CallGraph, CallNode};

/// What is assumed of sizes, and of the number of calls, that come from outside the module.
const UNKNOWN_SIZE: u64 = 1 << 12;
const UNKNOWN_CALLS: u64 = 1 << 20;

/// Larger constants are not sizes.
const LARGEST_SIZE: u64 = 1 << 32;

pub(in crate::loops) struct Program {
    /// The functions that touch no memory.
    pure: FxHashSet<Name>,
    calls: FxHashMap<Name, u64>,
    /// A guess at the length of a loop whose bounds are not known.
    pub typical_size: u64,
}

impl Default for Program {
    fn default() -> Self {
        Self { pure: FxHashSet::default(), calls: FxHashMap::default(), typical_size: UNKNOWN_SIZE }
    }
}

fn takes_arguments(ctx: &Context, module: &Body, op: Op) -> bool {
    module.def(op).interface::<Function>().is_none_or(|function| !(function.signature)(ctx, module, op).0.is_empty())
}

/// Whether a function from outside could give the module a size.
fn imports_sizes(ctx: &Context, module: &Body) -> bool {
    module.isolated_ops().into_iter().any(|op| {
        let results = module.def(op).interface::<Function>().map(|function| (function.signature)(ctx, module, op).1);
        results
            .is_some_and(|results| function::is_declaration(module, op) && results.iter().any(|ty| !ty.is_float(ctx)))
    })
}

/// The largest number that the module has as a constant or as a dimension.
fn largest_size(ctx: &Context, module: &Body) -> u64 {
    let mut largest = 2;
    module.walk_deep(&mut |body, op| {
        for result in body.results(op) {
            let number = body.is::<arith::Constant>(op).then(|| body.constant_int(ctx, result)).flatten();
            let sizes = body.type_of(result).shape(ctx).into_iter().flatten().copied().chain(number);
            largest = sizes.map(i64::unsigned_abs).filter(|&size| size <= LARGEST_SIZE).fold(largest, u64::max);
        }
    });
    largest
}

impl Program {
    pub fn of(ctx: &Context, module: &Body) -> Self {
        let (graph, mut program) = (module.analysis::<CallGraph>(ctx), Self::default());
        let name = |node: &CallNode| symbol_name(ctx, module, node.function);
        let is_entry = |node: &CallNode| !node.is_called && !takes_arguments(ctx, module, node.function);
        let has_main = graph.nodes.iter().any(|node| is_entry(node) && name(node) == Some(ctx.name("main")));
        let is_whole = has_main || graph.nodes.iter().all(|node| node.is_called || is_entry(node));
        if is_whole && !imports_sizes(ctx, module) {
            program.typical_size = 2 * largest_size(ctx, module);
        }

        let mut callers_first: Vec<usize> = (0..graph.nodes.len()).collect();
        callers_first.sort_by_key(|&node| Reverse(graph.nodes[node].height));
        let own_calls = |node: &CallNode| match (node.is_recursive, is_whole) {
            (false, true) => u64::from(!node.is_called),
            _ => UNKNOWN_CALLS,
        };
        let mut calls: Vec<u64> = graph.nodes.iter().map(own_calls).collect();
        for &caller in &callers_first {
            let (body, facts) = (module.open(graph.nodes[caller].function).0, Facts::new(ctx, &program));
            for &(call, callee) in &graph.nodes[caller].calls {
                calls[callee] =
                    calls[callee].saturating_add(calls[caller].saturating_mul(facts.repetitions(body, call)));
            }
        }
        program.calls = graph.nodes.iter().zip(calls).filter_map(|(node, calls)| Some((name(node)?, calls))).collect();

        for node in callers_first.iter().rev().map(|&node| &graph.nodes[node]).filter(|node| node.is_called) {
            let (body, root) = module.open(node.function);
            let mut is_pure = true;
            body.walk(root, &mut |op| {
                let only_holds = body.has_trait(op, Traits::RECURSIVE_EFFECTS) && body.def(op).effects.is_empty();
                is_pure = is_pure
                    && (only_holds || body.has_trait(op, Traits::NO_EFFECTS) || program.is_pure_call(ctx, body, op));
            });
            program.pure.extend(name(node).filter(|_| is_pure));
        }
        program
    }

    pub fn is_pure_call(&self, ctx: &Context, body: &Body, op: Op) -> bool {
        match body.def(op).interface::<Call>().map(|call| (call.callee)(ctx, body, op)) {
            Some(Callee::Symbol(symbol)) => symbol.as_symbol(ctx).is_some_and(|name| self.pure.contains(&name)),
            _ => false,
        }
    }

    /// About how often the function runs.
    pub fn calls_of(&self, ctx: &Context, function: &Body) -> u64 {
        symbol_name(ctx, function, function.root())
            .and_then(|name| self.calls.get(&name).copied())
            .unwrap_or(UNKNOWN_CALLS)
    }
}
