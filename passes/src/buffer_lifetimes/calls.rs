//! Analyses the functions of a module, callees first, so that a call knows who owns its results.
//!
//! Between functions that know nothing of each other there is a *contract*: the callee borrows its arguments, and the
//! caller owns each result, which shares no buffer with anything. A `func.call` of a function that has been analysed is
//! *informed* instead, and so needs no copy of an argument that is updated in place and returned.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use terrace_dialects::func::{self, Func};
use terrace_ir::decl::Traits;
use terrace_ir::interfaces::{self, Call, Callee};
use terrace_ir::{Body, Context, Name, Op, Symbols, function, symbol_name};

use super::graph::{Graph, Id, Kind, Ownership};
use super::manual::manual_buffers;
use super::ownership::Plan;
use crate::bufferize::{Models, bottom_up};
use crate::rewrite::erase_unreachable_blocks;
use crate::{Pass, Registry};

/// A memref that a function returns.
#[derive(Clone, Default)]
pub(super) struct Outcome {
    pub ownership: Ownership,
    /// The arguments whose buffers it may be.
    pub lenders: SmallVec<[usize; 2]>,
    /// It is surely the buffer of its one lender.
    pub is_view: bool,
    /// An earlier result that may have the same buffer.
    pub mate: Option<usize>,
}

impl Outcome {
    fn owned() -> Self {
        Self { ownership: Ownership::Always, ..Self::default() }
    }
}

/// What a function does with buffers.
#[derive(Clone)]
pub(super) struct Summary {
    /// For each argument, whether it escapes.
    pub keeps: Vec<bool>,
    pub results: Vec<Option<Outcome>>,
}

pub(super) struct Callees<'a> {
    ctx: &'a Context,
    symbols: Option<&'a Symbols<'a>>,
    summaries: FxHashMap<Name, Summary>,
    /// Whether a function that an uninformed call may reach breaks the contract.
    is_contract_broken: bool,
}

impl Callees<'_> {
    /// What a call does, and its callee if it is informed.
    pub fn summary(&self, body: &Body, op: Op) -> (Cow<'_, Summary>, Option<Name>) {
        let (ctx, call) = (self.ctx, body.def(op).interface::<Call>().expect("only a call has a callee"));
        let name = body.cast::<func::Call>(op).map(|call| call.callee(ctx, body));
        if let Some(summary) = name.and_then(|name| self.summaries.get(&name)) {
            return (Cow::Borrowed(summary), name);
        }
        let (home, marked) = match (call.callee)(ctx, body, op) {
            Callee::Symbol(symbol) => self.symbols.and_then(|symbols| symbols.resolve(symbol)).unwrap_or((body, op)),
            Callee::Value(_) => (body, op),
        };
        let is_external = home.inner(marked).is_some_and(|inner| function::is_declaration(inner, inner.root()));
        let (manual, is_wary) = (manual_buffers(ctx, home, marked), self.is_contract_broken && !is_external);
        let is_manual = |number: usize| is_wary || manual.contains(&(number as i64));
        let arguments = &body.operands(op)[(call.arguments)(ctx, body, op)];
        let is_memref = |value| body.type_of(value).is_memref(ctx);
        let outcome = |index| match is_manual(arguments.len() + index) {
            true => Outcome {
                lenders: (0..arguments.len()).filter(|&index| is_memref(arguments[index])).collect(),
                ..Outcome::default()
            },
            false => Outcome::owned(),
        };
        let results = body.results(op).enumerate().map(|(index, it)| is_memref(it).then(|| outcome(index))).collect();
        (Cow::Owned(Summary { keeps: (0..arguments.len()).map(is_manual).collect(), results }), None)
    }
}

/// A function with a body, and what was found in it.
pub(super) struct Function {
    /// An op of the module, or the root of the body if the pass runs on a function.
    pub op: Op,
    pub graph: Graph,
    pub plan: Plan,
    /// What informed calls rely on.
    pub summary: Summary,
    /// Whether the contract binds each result: it is a memref, and not one that the program manages.
    pub is_bound: Vec<bool>,
    /// Whether it may have callers that are not informed.
    pub is_exposed: bool,
}

impl Function {
    fn of(body: &Body, op: Op, models: &Models, callees: &Callees<'_>, returns_flags: bool) -> Self {
        let graph = Graph::of(callees.ctx, body, models, callees);
        let (plan, manual) = (Plan::of(body, &graph), manual_buffers(callees.ctx, body, body.root()));
        let outcome = |id: Id| {
            let (root, holder) = (plan.roots[id], &plan.holders[id]);
            if holder.ownership == Ownership::Flagged && !returns_flags {
                return Outcome::owned();
            }
            let lenders = if root == id { &holder.lenders[..] } else { &[root] };
            let number =
                |&id: &usize| if let Kind::Parameter(index) = graph.nodes[id].kind { Some(index) } else { None };
            let leader = plan.group(id).first().filter(|&&leader| leader != id && returns_flags);
            Outcome {
                ownership: holder.ownership,
                lenders: lenders.iter().filter_map(number).collect(),
                is_view: root != id,
                mate: leader.and_then(|&leader| graph.results.iter().position(|&result| result == Some(leader))),
            }
        };
        let summary =
            Summary { keeps: graph.keeps.clone(), results: graph.results.iter().map(|id| id.map(outcome)).collect() };
        let numbers = graph.keeps.len() as i64..;
        let is_bound =
            graph.results.iter().zip(numbers).map(|(id, at)| id.is_some() && !manual.contains(&at)).collect();
        Self { op, graph, plan, summary, is_bound, is_exposed: true }
    }

    /// Whether an argument that uninformed callers take to be borrowed escapes.
    fn breaks_contract(&self, manual: &[i64]) -> bool {
        self.summary.keeps.iter().zip(0..).any(|(&keeps, number)| keeps && !manual.contains(&number))
    }

    pub fn edit<R>(&self, module: &mut Body, edit: impl FnOnce(&mut Body) -> R) -> R {
        if self.op == module.root() { edit(module) } else { module.edit_inner(self.op, edit) }
    }
}

/// The analysed functions of a module, or the one function that a pass runs on.
pub(super) struct Functions {
    pub list: Vec<Function>,
    pub may_recurse: bool,
}

/// Makes a pass that analyses the functions of each module, and hands them to `work`. It is also given the module
/// around, if it runs on a function. With `returns_flags`, informed calls can be told at run time what they own.
pub(super) fn pass_on_functions(
    registry: &Registry,
    returns_flags: bool,
    work: impl Fn(&Context, &mut Body, Option<&Body>, Functions) + Send + Sync + 'static,
) -> Pass {
    let models = Models::of(registry);
    Box::new(move |cx, body| {
        let ctx = cx.ctx;
        if is_defined_function(body) {
            erase_unreachable_blocks(body);
            let callees =
                Callees { ctx, symbols: cx.symbols(), summaries: FxHashMap::default(), is_contract_broken: false };
            let list = vec![Function::of(body, body.root(), &models, &callees, false)];
            work(ctx, body, cx.symbols().map(Symbols::body), Functions { list, may_recurse: true });
            return Ok(());
        }
        cx.for_each_body(body, &|_, body| {
            if body.has_trait(body.root(), Traits::SYMBOL_TABLE) {
                let functions = analyse_module(ctx, body, &models, returns_flags);
                work(ctx, body, None, functions);
            } else if is_defined_function(body) {
                erase_unreachable_blocks(body);
            }
            Ok(())
        })
    })
}

fn is_defined_function(body: &Body) -> bool {
    body.def(body.root()).interface::<interfaces::Function>().is_some() && !function::is_declaration(body, body.root())
}

fn analyse_module(ctx: &Context, module: &Body, models: &Models, returns_flags: bool) -> Functions {
    let symbols = Symbols::new(ctx, module, module.root());
    let (order, mut uninformed) = bottom_up(ctx, module, symbols.table());
    let mut referenced = FxHashSet::default();
    module.walk_deep(&mut |body, op| {
        let names = body.properties(op).iter().flatten().filter_map(|attr| attr.as_symbol(ctx));
        referenced.extend(names.filter(|_| !body.is::<func::Call>(op)).filter_map(|name| symbols.get(name)));
    });
    referenced.retain(|&op| module.def(op).interface::<interfaces::Function>().is_some());
    uninformed.extend(&referenced);
    // An external function that is called through a value does not hand over the tensors that it returns.
    let returns_unowned = |&op: &Op| {
        let (body, root) = module.open(op);
        function::is_declaration(body, root) && !manual_buffers(ctx, module, op).is_empty()
    };
    let is_contract_broken = referenced.iter().any(returns_unowned);
    let mut callees = Callees { ctx, symbols: Some(&symbols), summaries: FxHashMap::default(), is_contract_broken };
    loop {
        let (mut list, mut is_broken) = (Vec::new(), false);
        for (op, body) in order.iter().map(|&op| (op, module.open(op).0)).filter(|(_, body)| is_defined_function(body))
        {
            let mut function = Function::of(body, op, models, &callees, returns_flags);
            is_broken |= uninformed.contains(&op) && function.breaks_contract(manual_buffers(ctx, module, op));
            if let Some(func) = module.cast::<Func>(op) {
                function.is_exposed = uninformed.contains(&op)
                    || func.sym_visibility(ctx, module).is_none_or(|it| it.as_str(ctx) != "private")
                    || module.attr(ctx, op, "llvm.emit_c_interface").is_some();
                callees.summaries.extend(symbol_name(ctx, module, op).map(|name| (name, function.summary.clone())));
            }
            list.push(function);
        }
        if !is_broken || std::mem::replace(&mut callees.is_contract_broken, true) {
            return Functions { list, may_recurse: !uninformed.is_empty() };
        }
        callees.summaries.clear();
    }
}
