//! `--ownership-based-buffer-deallocation`: adds the frees and the ownership flags that a plan calls for.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use terrace_dialects::arith::{self, Constant};
use terrace_dialects::bufferization::{CloneBuffer, Dealloc, MANUAL_BUFFERS};
use terrace_dialects::func::{self, Func};
use terrace_dialects::{cf, scf};
use terrace_ir::interfaces::Branch;
use terrace_ir::{Block, Body, Builder, Context, Name, Op, SymbolTable, Type, Value, symbol_name};

use super::DYNAMIC_OWNERSHIP;
use super::calls::{Function, Functions, pass_on_functions};
use super::graph::{Handover, Id, Ids, Kind, Ownership, Site, is_return};
use crate::canonicalize::scf::with_results;
use crate::{PassDef, Values};

pub(crate) const PASS: PassDef = PassDef {
    name: "ownership-based-buffer-deallocation",
    doc: "Adds a bufferization.dealloc after the last use of each buffer that does not escape",
    options: &[DYNAMIC_OWNERSHIP],
    create: |options, registry| {
        pass_on_functions(registry, options.bool(DYNAMIC_OWNERSHIP.name), |ctx, body, _, all| insert(ctx, body, &all))
    },
};

fn insert(ctx: &Context, module: &mut Body, Functions { list, .. }: &Functions) {
    let called: FxHashSet<Name> = list.iter().flat_map(|it| &it.graph.informed_calls).map(|&(_, name)| name).collect();
    let (mut symbols, mut renamed) = (None, FxHashMap::default());
    for function in list {
        let name = symbol_name(ctx, module, function.op);
        let mut results = function.summary.results.iter().zip(&function.is_bound);
        let keeps_contract =
            results.all(|(it, &is_bound)| !is_bound || it.as_ref().is_none_or(|it| it.ownership == Ownership::Always));
        let informs = !function.is_exposed || (!keeps_contract && name.is_some_and(|name| called.contains(&name)));
        let public = module.state_of(function.op);
        function.edit(module, |body| {
            let flags = FxHashMap::default();
            Inserter { b: Builder::new(ctx, body), function, informs, flags }.run(&renamed);
        });
        // Informed callers get the function itself, under a new name, and the others one that keeps the contract.
        if let Some(name) = name.filter(|_| informs && function.is_exposed) {
            let symbols = symbols.get_or_insert_with(|| SymbolTable::new(ctx, module, module.root()));
            let (inner, new_name) =
                (Func(function.op), symbols.fresh_name(ctx, &format!("{}_borrowing", name.as_str(ctx))));
            symbols.insert(new_name, inner.0);
            renamed.insert(name, new_name);
            inner.set_sym_name(ctx, module, new_name);
            inner.set_sym_visibility(ctx, module, Some(ctx.name("private")));
            module.set_discardable(inner.0, None);
            let mut b = Builder::new(ctx, module);
            b.move_before(inner);
            let outer = Func(b.create(public));
            define_wrapper(&mut b, outer, inner, function);
        }
    }
    for op in std::iter::once(module.root()).chain(module.isolated_ops()) {
        module.set_attr(ctx, op, MANUAL_BUFFERS, None);
    }
}

/// Gives `outer` a body that calls `inner`, and copies the results that it is not given to own.
fn define_wrapper(b: &mut Builder<'_>, outer: Func, inner: Func, function: &Function) {
    let ((inputs, results), callee) = (inner.signature(b.ctx, b), inner.sym_name(b.ctx, b));
    b.inside(outer, |b| {
        b.with_new_block(Func(b.root()).body(b), inputs, |b, arguments| {
            let mut values: Values = func::Call::build(b, results, arguments, callee).results(b).collect();
            let mut flags = values.drain(function.is_bound.len()..).collect::<Values>().into_iter();
            for (index, outcome) in function.summary.results.iter().enumerate() {
                let flag = match outcome.as_ref().map(|outcome| outcome.ownership) {
                    Some(Ownership::Never) if function.is_bound[index] => Flag::No,
                    Some(Ownership::Flagged) => flags.next().map_or(Flag::No, Flag::Is),
                    _ => Flag::Yes,
                };
                values[index] = owned(b, values[index], flag);
            }
            func::Return::build(b, &values);
        });
    });
}

/// Whether a value owns its buffer.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Flag {
    No,
    Yes,
    Is(Value),
}

impl Flag {
    fn value(self, b: &mut Builder<'_>) -> Value {
        if let Self::Is(value) = self { value } else { Constant::bool(b, self == Self::Yes) }
    }

    fn or(self, b: &mut Builder<'_>, other: Self) -> Self {
        match (self, other) {
            (Self::Is(x), Self::Is(y)) => Self::Is(arith::OrI::emit(b, x, y)),
            (Self::No, any) | (any, Self::No) => any,
            _ => Self::Yes,
        }
    }
}

/// The memref if it owns its buffer, and otherwise a copy.
fn owned(b: &mut Builder<'_>, memref: Value, flag: Flag) -> Value {
    let ty = b.type_of(memref);
    match flag {
        Flag::Yes => memref,
        Flag::No => CloneBuffer::emit(b, ty, memref),
        Flag::Is(flag) => {
            let choice = scf::If::define(b, &[ty], flag, |_| [memref], |b| [CloneBuffer::emit(b, ty, memref)]);
            b.result(choice.0, 0)
        }
    }
}

/// An owner that does not live beyond a handover, with the places of the passed memrefs that may have its buffer.
type Release = (Id, SmallVec<[usize; 2]>);

struct Inserter<'a> {
    b: Builder<'a>,
    function: &'a Function,
    /// Whether its results are as its summary says, rather than as the contract does.
    informs: bool,
    /// For each node that gets an `i1` beside it, a placeholder until that exists.
    flags: FxHashMap<Id, Value>,
}

impl Inserter<'_> {
    fn run(mut self, renamed: &FxHashMap<Name, Name>) {
        let (ctx, Function { graph, plan, .. }) = (self.b.ctx, self.function);
        let is_flagged =
            |id: &Id| plan.holders[*id].ownership == Ownership::Flagged && graph.nodes[*id].value.is_some();
        let passed = graph.handovers.iter().flat_map(|handover| &handover.passed);
        let joins = passed.filter(|(_, targets)| targets.iter().any(is_flagged)).flat_map(|(_, targets)| targets);
        let returned = (0..graph.nodes.len()).filter(|&id| graph.nodes[id].kind == Kind::Computed(Ownership::Flagged));
        for id in joins.copied().chain(returned) {
            self.flags.entry(id).or_insert_with(|| self.b.placeholder(Type::I1));
        }
        for &(point, id) in &plan.frees {
            (self.b.point, self.b.loc) = (point, self.b.value_loc(graph.value(id)));
            self.free(id, &[]);
        }
        let mut dying = &plan.dying[..];
        for handovers in graph.handovers.chunk_by(|a, b| a.op == b.op) {
            self.hand_over(handovers, dying.split_off(..handovers.len()).unwrap_or_default());
        }
        for &(call, name) in &graph.informed_calls {
            renamed.get(&name).into_iter().for_each(|&name| func::Call(call).set_callee(ctx, &mut self.b, name));
        }
        for op in self.b.nested_ops(self.b.root()) {
            self.b.set_attr(ctx, op, MANUAL_BUFFERS, None);
        }
        graph.sites.iter().for_each(|(site, ids)| self.define_flags(*site, ids));
    }

    fn flag(&self, id: Id) -> Flag {
        match self.function.plan.holders[id].ownership {
            Ownership::Never => Flag::No,
            Ownership::Always => Flag::Yes,
            Ownership::Flagged => Flag::Is(self.flags[&id]),
        }
    }

    /// Frees an owner's buffer unless one of these memrefs has it, and returns for each whether it does.
    fn free(&mut self, owner: Id, retained: &[Value]) -> Values {
        let (memref, condition) = (self.function.graph.value(owner), self.flag(owner).value(&mut self.b));
        let op = Dealloc::build(&mut self.b, &vec![Type::I1; retained.len()], &[memref], &[condition], retained);
        self.b.results(op.0).collect()
    }

    /// Rewrites the handovers of one op.
    fn hand_over(&mut self, handovers: &[Handover], dying: &[Ids]) {
        let (op, mut for_successors) = (handovers[0].op, Vec::new());
        let branch = self.b.def(op).interface::<Branch>();
        for (handover, dying) in handovers.iter().zip(dying) {
            let (moved, released) = self.releases(handover, dying);
            let has_flag = |(_, targets): &(Id, Ids)| self.flags.contains_key(&targets[0]);
            let carried: Vec<bool> = handover.passed.iter().map(has_flag).collect();
            self.b.move_before(op);
            // What only one way out needs gets a block of its own.
            let needs_block = match branch {
                Some(_) => handovers.len() > 1 && !released.is_empty(),
                None => !released.is_empty() || carried.contains(&true),
            };
            let detour = handover.successor.filter(|_| needs_block).map(|successor| self.split_edge(op, successor));
            let flags = self.release(handover, &moved, &released);
            if is_return(&self.b, op) {
                return self.finish_return(op, &flags);
            }
            let flags = flags.into_iter().zip(carried).filter(|&(_, is_carried)| is_carried);
            let mut flags: Values = flags.map(|(flag, _)| flag.value(&mut self.b)).collect();
            if let Some((block, target)) = detour {
                let operands: Values = self.b.arguments(block).iter().copied().chain(flags.drain(..)).collect();
                cf::Br::build(&mut self.b, &operands, target);
            }
            for_successors.push(flags);
        }
        if for_successors.iter().all(Values::is_empty) {
            return;
        }
        let Some(branch) = branch else { return append_operands(&mut self.b, op, &for_successors[0]) };
        for (list, range) in for_successors.iter_mut().zip((branch.successor_operands)(self.b.ctx, &self.b, op)) {
            list.insert_from_slice(0, &self.b.operands(op)[range]);
        }
        let lists: Vec<&[Value]> = for_successors.iter().map(Values::as_slice).collect();
        (branch.set_successor_operands)(self.b.ctx, &mut self.b, op, &lists);
    }

    /// Sends a branch to a new, empty block and moves there. Returns that block and the old successor.
    fn split_edge(&mut self, op: Op, successor: usize) -> (Block, Block) {
        let b = &mut self.b;
        let (target, block, loc) = (b.successors(op)[successor], b.new_block(), b.loc);
        b.types_of(b.arguments(target)).into_iter().for_each(|ty| _ = b.add_argument(block, ty, loc));
        let from = b.parent_block(op).expect("a branch is in a block");
        b.insert_block_after(block, from);
        b.set_successor(op, successor, block);
        b.move_to_end(block);
        (block, target)
    }

    /// Sorts the dying owners into those that are passed on themselves, each with its place, and the rest.
    fn releases(&self, handover: &Handover, dying: &[Id]) -> (Vec<(Id, usize)>, Vec<Release>) {
        let (plan, mut exact) = (&self.function.plan, FxHashMap::default());
        let mut aliases: FxHashMap<Id, SmallVec<[usize; 2]>> = dying.iter().map(|&id| (id, SmallVec::new())).collect();
        let may_own = |&id: &Id| plan.holders[id].ownership != Ownership::Never;
        for (place, (source, _)) in handover.passed.iter().enumerate().filter(|(_, it)| it.1.iter().any(may_own)) {
            let root = plan.roots[*source];
            exact.entry(root).or_insert(place);
            let mut pending = vec![root];
            while let Some(id) = pending.pop() {
                if let Some(places) = aliases.get_mut(&id).filter(|places| places.last() != Some(&place)) {
                    places.push(place);
                    let group = plan.group(id);
                    pending.extend(plan.holders[id].lenders.iter().chain(if group[0] == id {
                        group
                    } else {
                        &group[..1]
                    }));
                }
            }
        }
        let (mut moved, mut released) = (Vec::new(), Vec::new());
        for &owner in dying.iter().filter(|id| may_own(id)) {
            match exact.get(&owner) {
                Some(&place) => moved.push((owner, place)),
                None => released.push((owner, aliases.remove(&owner).unwrap_or_default())),
            }
        }
        (moved, released)
    }

    /// Frees what is not passed on, and returns for each passed memref whether it is now an owner.
    fn release(&mut self, handover: &Handover, moved: &[(Id, usize)], released: &[Release]) -> Vec<Flag> {
        let (graph, mut flags) = (&self.function.graph, vec![Flag::No; handover.passed.len()]);
        moved.iter().for_each(|&(owner, place)| flags[place] = self.flag(owner));
        for (owner, places) in released {
            // No buffer has two owners.
            let places: Vec<usize> = places.iter().copied().filter(|&place| flags[place] != Flag::Yes).collect();
            let retained: Values = places.iter().map(|&place| graph.value(handover.passed[place].0)).collect();
            let (answers, b, mut is_claimed) = (self.free(*owner, &retained), &mut self.b, None);
            for (place, has_it) in places.into_iter().zip(answers) {
                let claims = match is_claimed {
                    None => *is_claimed.insert(has_it),
                    Some(before) => {
                        let now = *is_claimed.insert(arith::OrI::emit(b, before, has_it));
                        arith::XOrI::emit(b, before, now)
                    }
                };
                flags[place] = flags[place].or(b, Flag::Is(claims));
            }
        }
        flags
    }

    /// `flags` has one for each memref that is returned.
    fn finish_return(&mut self, op: Op, flags: &[Flag]) {
        let (b, function, mut extra) = (&mut self.b, self.function, Values::new());
        let outcomes =
            function.summary.results.iter().enumerate().filter_map(|(index, it)| Some((index, it.as_ref()?)));
        for ((index, outcome), &flag) in outcomes.zip(flags) {
            match outcome.ownership {
                Ownership::Flagged if self.informs => extra.push(flag.value(b)),
                Ownership::Never if self.informs || !function.is_bound[index] => {}
                _ => {
                    let memref = owned(b, b.operand(op, index), flag);
                    b.set_operand(op, index, memref);
                }
            }
        }
        append_operands(b, op, &extra);
    }

    /// Adds the arguments or the results that a site's flags are.
    fn define_flags(&mut self, site: Site, ids: &[Id]) {
        let (ctx, b) = (self.b.ctx, &mut self.b);
        let placeholders: Values = ids.iter().filter_map(|id| self.flags.get(id).copied()).collect();
        let flags: Values = match site {
            Site::Exit => {
                let outcomes = self.function.summary.results.iter().flatten();
                let count = outcomes.filter(|it| self.informs && it.ownership == Ownership::Flagged).count();
                if let Some(function) = b.cast::<Func>(b.root()).filter(|_| count > 0) {
                    let (inputs, results) = function.signature(ctx, b);
                    function.set_function_type(
                        ctx,
                        b,
                        ctx.function_type(inputs, &[results, &vec![Type::I1; count]].concat()),
                    );
                    pad_result_attrs(ctx, b, function.0, count);
                }
                return;
            }
            _ if placeholders.is_empty() => return,
            Site::Block(block) => {
                let loc = b.argument_locs(block)[0];
                placeholders.iter().map(|_| b.add_argument(block, Type::I1, loc)).collect()
            }
            Site::Op(op) => {
                b.move_before(op);
                let types: Vec<Type> =
                    b.result_types(op).into_iter().chain(placeholders.iter().map(|_| Type::I1)).collect();
                let wider = with_results(b, op, &types);
                pad_result_attrs(ctx, b, wider, placeholders.len());
                let results: Values = b.results(wider).collect();
                let (old, new) = results.split_at(results.len() - placeholders.len());
                b.replace(op, old);
                new.into()
            }
        };
        placeholders.into_iter().zip(flags).for_each(|(placeholder, flag)| b.replace_all_uses(placeholder, flag));
    }
}

/// Adds values to the op's last declared operand, which is variadic.
fn append_operands(body: &mut Body, op: Op, values: &[Value]) {
    if !values.is_empty() {
        let group = body.def(op).operands.len() - 1;
        let operands = [body.operand_group(op, group), values].concat();
        body.set_operand_group(op, group, &operands);
    }
}

/// Keeps the `res_attrs` of a function or a call in step with results that have been added.
fn pad_result_attrs(ctx: &Context, body: &mut Body, op: Op, added: usize) {
    if let Some(old) = body.attr(ctx, op, "res_attrs").and_then(|attrs| attrs.as_array(ctx)) {
        body.set_attr(ctx, op, "res_attrs", Some(ctx.array(&[old, &vec![ctx.dictionary([]); added]].concat())));
    }
}
