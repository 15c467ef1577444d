//! `--inline`: choosing the calls to replace by their callees' bodies. Callees are finished before their callers, and
//! the choices are made on one thread, so only the copying and the simplifying run in parallel.

mod copy;

use copy::Summary;
use rustc_hash::FxHashMap;
use terrace_ir::decl::Traits;
use terrace_ir::interfaces::{Callable, Loop};
use terrace_ir::{Body, Context, Name, Op, Result, Symbols, function, symbol_name};

use super::symbols::{erase_dead_symbols, require_symbol_table};
use crate::OptionKind::{Int, Text};
use crate::analysis::{CallGraph, CallNode};
use crate::{OptionDef, Options, PassContext, PassDef, Pipeline, PipelineError, Registry, pass};

/// In one module, at most this many ops are copied for each that it had, and [`FREE_GROWTH`] more.
const GROWTH_FACTOR: usize = 10;
const FREE_GROWTH: usize = 20_000;

/// The most ops in a function that is small.
const SMALL: usize = 40;

pub(crate) const PASS: PassDef = PassDef {
    name: "inline",
    doc: "Replaces calls by the bodies of their functions, and erases the private functions that are left unused",
    options: &[
        OptionDef::new("default-pipeline", Text("canonicalize"), "The passes that simplify each function"),
        OptionDef::new("op-pipelines", Text(""), "Other passes for some kinds of function, as in 'llvm.func(cse)'"),
        OptionDef::new("max-iterations", Int(4), "How often to look again for calls that have become direct"),
        OptionDef::new("inlining-threshold", Int(-1), "The largest callee, in percent of its caller; -1 for no limit"),
    ],
    create: |options, registry| {
        let inliner = Inliner::new(options, registry);
        Box::new(move |cx, module| {
            let inliner = inliner.as_ref().map_err(PipelineError::clone)?;
            require_symbol_table(module, "inline")?;
            cx.for_each_body(module, &|cx, body| inliner.run(cx, body))?;
            let is_definition = |body: &Body, op| is_callable(body, op) && !function::is_declaration(body, op);
            erase_dead_symbols(cx.ctx, module, is_definition);
            Ok(())
        })
    },
};

pub(crate) const SMALL_FUNCTIONS: PassDef = PassDef {
    name: "inline-small-functions",
    doc: "Inlines small functions at the calls that may run often, and erases nothing",
    options: &[],
    create: |_, _| {
        let inliner = Inliner { rounds: 1, only_where_it_pays: true, ..Inliner::default() };
        pass(move |cx, body| inliner.run(cx, body))
    },
};

#[derive(Default)]
struct Inliner {
    default_pipeline: Pipeline,
    /// By the name of the function's op.
    op_pipelines: Vec<(String, Pipeline)>,
    rounds: usize,
    threshold: Option<usize>,
    only_where_it_pays: bool,
}

/// The calls to inline in one function, each with its callee in the module.
type Plan = Vec<(Op, Op)>;

fn is_callable(body: &Body, op: Op) -> bool {
    body.def(op).interface::<Callable>().is_some()
}

impl Inliner {
    fn new(options: &Options, registry: &Registry) -> Result<Self, PipelineError> {
        Ok(Self {
            default_pipeline: Pipeline::parse(registry, options.text("default-pipeline"))?,
            op_pipelines: Pipeline::parse(registry, options.text("op-pipelines"))?.into_nested()?,
            rounds: usize::try_from(options.int("max-iterations")).unwrap_or(usize::MAX),
            threshold: usize::try_from(options.int("inlining-threshold")).ok(),
            only_where_it_pays: false,
        })
    }

    fn simplify(&self, cx: &mut PassContext<'_>, function: &mut Body) -> Result<()> {
        let own = self.op_pipelines.iter().find(|(name, _)| name == function.def(function.root()).name);
        own.map_or(&self.default_pipeline, |(_, pipeline)| pipeline).run_steps(cx, function, false)
    }

    /// It is given each function, and then their module.
    fn run(&self, cx: &mut PassContext<'_>, body: &mut Body) -> Result<()> {
        if !body.has_trait(body.root(), Traits::SYMBOL_TABLE) {
            return if is_callable(body, body.root()) { self.simplify(cx, body) } else { Ok(()) };
        }
        let mut budget = FREE_GROWTH;
        body.walk_deep(&mut |_, _| budget += GROWTH_FACTOR);
        for _ in 0..self.rounds {
            let before = (budget, body.revision());
            self.round(cx, body, &mut budget)?;
            if budget == before.0 || body.revision() == before.1 {
                break;
            }
        }
        Ok(())
    }

    fn round(&self, cx: &mut PassContext<'_>, module: &mut Body, budget: &mut usize) -> Result<()> {
        let (ctx, graph) = (cx.ctx, module.analysis::<CallGraph>(cx.ctx));
        let symbols = Symbols::new(ctx, module, module.root());
        let is_allowed = |node: &CallNode| {
            node.is_called && !node.is_recursive && copy::is_allowed(ctx, module.open(node.function).0, &symbols)
        };
        let callees: Vec<_> = graph.nodes.iter().map(|node| is_allowed(node).then_some(node.function)).collect();
        let mut callers: Vec<_> = graph.nodes.iter().filter(|node| node.height > 0).collect();
        callers.sort_by_key(|node| node.height);
        for level in callers.chunk_by(|a, b| a.height == b.height) {
            let (mut functions, mut plans) = (Vec::new(), FxHashMap::<Option<Name>, Plan>::default());
            for node in level {
                let plan = self.plan(ctx, module, node, &callees, budget);
                if !plan.is_empty() {
                    functions.push(node.function);
                    plans.insert(symbol_name(ctx, module, node.function), plan);
                }
            }
            cx.for_each_inner(module, &functions, &|cx, caller| {
                let (plan, before) = (&plans[&symbol_name(ctx, caller, caller.root())], caller.revision());
                cx.symbols().into_iter().for_each(|symbols| copy::inline_calls(ctx, caller, plan, symbols));
                if caller.revision() == before { Ok(()) } else { self.simplify(cx, caller) }
            })?;
        }
        Ok(())
    }

    fn plan(&self, ctx: &Context, module: &Body, node: &CallNode, callees: &[Option<Op>], budget: &mut usize) -> Plan {
        let caller = module.open(node.function).0;
        let choose = |&(call, callee): &(Op, usize)| {
            let callee = callees[callee]?;
            let summary = module.open(callee).0.analysis::<Summary>(ctx);
            let is_in_proportion =
                |percent| percent > 0 && summary.size * 100 / caller.analysis::<Summary>(ctx).size.max(1) <= percent;
            let pays = || summary.size <= SMALL && !summary.uses_stack && (node.is_called || is_in_loop(caller, call));
            let is_chosen = self.threshold.is_none_or(is_in_proportion) && (!self.only_where_it_pays || pays());
            *budget = budget.checked_sub(summary.size).filter(|_| is_chosen && summary.can_be_copied)?;
            Some((call, callee))
        };
        node.calls.iter().filter_map(choose).collect()
    }
}

/// Any block but a region's first may be part of a loop.
fn is_in_loop(body: &Body, op: Op) -> bool {
    let is_later_block = |op| body.parent_block(op).is_some_and(|block| body.prev_block(block).is_some());
    body.ancestors(op).any(|outer| body.def(outer).interface::<Loop>().is_some() || is_later_block(outer))
}
