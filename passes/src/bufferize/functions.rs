//! Bufferizes a module: callees before their callers, so that a call copies only what its function would spoil.

use std::fmt::Write;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use terrace_dialects::bufferization::{ACCESS, BUFFER_LAYOUT, WRITABLE};
use terrace_dialects::func::{self, Func};
use terrace_dialects::memref;
use terrace_ir::decl::Traits;
use terrace_ir::{Attr, Body, Builder, Context, Loc, Name, Op, Result, SymbolTable, Type, Use, Value, function};

use super::analysis::{Analysis, Plan};
use super::config::{Boundary, Config};
use super::schedule::{Schedule, has_tensors, tensor_operands};
use super::{Origin, Rewriter, Usage};

/// What a function does with the buffer of an argument.
#[derive(Clone, Copy, Default)]
pub(super) struct Parameter {
    pub reads: bool,
    pub writes: bool,
    pub escapes: bool,
}

/// What a function does with tensors. An origin's operands are its arguments.
pub(super) struct Summary {
    pub parameters: Vec<Parameter>,
    pub results: Vec<Origin>,
}

impl Summary {
    /// For a function whose body is not known: it may return any argument, or something read-only.
    fn unknown(ctx: &Context, inputs: &[Type], results: &[Type], access: impl Fn(usize) -> Option<Attr>) -> Self {
        let parameter = |index| {
            let access = access(index).and_then(|access| access.as_str(ctx)).unwrap_or("read-write");
            Parameter { reads: access.contains("read"), writes: access.contains("write"), escapes: false }
        };
        let operands = (0..inputs.len()).filter(|&index| inputs[index].is_tensor(ctx)).collect();
        let origin = Origin::AnyOf { operands, results: SmallVec::new(), is_writable: false };
        Self { parameters: (0..inputs.len()).map(parameter).collect(), results: vec![origin; results.len()] }
    }
}

/// The functions of a module, as their callers see them.
#[derive(Default)]
pub(super) struct Callees {
    summaries: FxHashMap<Name, Summary>,
    /// The signatures on buffers.
    types: FxHashMap<Name, Type>,
}

impl Callees {
    /// Describes a call or a return.
    pub fn describe(&self, ctx: &Context, body: &Body, op: Op, usage: &mut Usage) -> Option<()> {
        let indirect;
        let summary = match body.cast::<func::Call>(op) {
            Some(call) => self.summaries.get(&call.callee(ctx, body))?,
            None if body.is::<func::CallIndirect>(op) => {
                indirect = Summary::unknown(ctx, &body.types_of(body.operands(op)), &body.result_types(op), |_| None);
                &indirect
            }
            None => return body.is::<func::Return>(op).then_some(()),
        };
        for (access, parameter) in usage.operands.iter_mut().zip(&summary.parameters) {
            (access.reads, access.writes, access.escapes) = (parameter.reads, parameter.writes, parameter.escapes);
        }
        usage.results = summary.results.iter().cloned().collect();
        Some(())
    }
}

/// What the bodies of a module share.
pub(super) struct ModuleState {
    callees: Callees,
    symbols: SymbolTable,
    root: Op,
    global_names: FxHashMap<(Attr, Type), Name>,
    new_globals: Vec<(Name, Attr, Type, Loc)>,
}

impl ModuleState {
    /// The name of a read-only global that holds these elements.
    pub fn global(&mut self, ctx: &Context, elements: Attr, ty: Type, loc: Loc) -> Name {
        *self.global_names.entry((elements, ty)).or_insert_with(|| {
            let sizes: Vec<_> = ty.shape(ctx).unwrap_or_default().iter().map(i64::to_string).collect();
            let mut stem = format!("__constant_{}x", sizes.join("x"));
            let _ = write!(stem, "{}", ty.element_or_self(ctx).display(ctx));
            let name = self.symbols.fresh_name(ctx, &stem);
            self.symbols.insert(name, self.root);
            self.new_globals.push((name, elements, ty, loc));
            name
        })
    }
}

fn argument_attr(ctx: &Context, body: &Body, function: Op, index: usize, name: &str) -> Option<Attr> {
    function::dictionary_at(ctx, body, function, "arg_attrs", index)?.entry(ctx, name)
}

/// The function's signature on buffers, with no result inferred.
fn declared_type(ctx: &Context, config: &Config, body: &Body, function: Func) -> Type {
    let (inputs, results) = function.signature(ctx, body);
    let input = |(index, &ty): (usize, &Type)| {
        let converted = config.boundary_type(ctx, ty);
        let layout = argument_attr(ctx, body, function.0, index, BUFFER_LAYOUT).filter(|_| ty.is_tensor(ctx));
        let memref = converted.as_memref(ctx).filter(|_| layout.is_some());
        memref.map_or(converted, |memref| ctx.memref_type(&memref.shape, memref.element, layout, memref.space))
    };
    let results: Vec<_> = results.iter().map(|&ty| config.boundary_type(ctx, ty)).collect();
    ctx.function_type(&inputs.iter().enumerate().map(input).collect::<Vec<_>>(), &results)
}

/// The module's isolated ops with callees first, and the functions that are used before their bodies are seen: through
/// recursion, or as values.
pub(crate) fn bottom_up(ctx: &Context, module: &Body, symbols: &SymbolTable) -> (Vec<Op>, FxHashSet<Op>) {
    let (mut order, mut used_early, mut is_done) = (Vec::new(), FxHashSet::default(), FxHashMap::default());
    let mut stack: Vec<_> = module.isolated_ops().into_iter().rev().map(|op| (op, false)).collect();
    while let Some((op, is_finished)) = stack.pop() {
        if is_finished {
            is_done.insert(op, true);
            order.push(op);
        } else if let Some(&done) = is_done.get(&op) {
            used_early.extend((!done).then_some(op));
        } else if let Some(inner) = module.inner(op) {
            is_done.insert(op, false);
            stack.push((op, true));
            if inner.has_trait(inner.root(), Traits::SYMBOL_TABLE) {
                continue;
            }
            inner.walk_deep(&mut |body, user| {
                let callee = body.cast::<func::Call>(user).and_then(|call| symbols.get(call.callee(ctx, body)));
                stack.extend(callee.map(|callee| (callee, false)));
                used_early.extend(body.cast::<func::Constant>(user).and_then(|it| symbols.get(it.value(ctx, body))));
            });
        }
    }
    (order, used_early)
}

pub(super) fn bufferize_module(ctx: &Context, config: &Config, module: &mut Body) -> Result<()> {
    let (root, symbols) = (module.root(), SymbolTable::new(ctx, module, module.root()));
    let (order, used_early) = match config.boundary {
        Some(_) => bottom_up(ctx, module, &symbols),
        None => (module.isolated_ops(), FxHashSet::default()),
    };
    let mut callees = Callees::default();
    for function in order.iter().filter_map(|&op| module.cast::<Func>(op)) {
        let ((inputs, results), name) = (function.signature(ctx, module), function.sym_name(ctx, module));
        let (inner, inner_root) = module.open(function.0);
        let is_external = function::is_declaration(inner, inner_root);
        let access = |index| argument_attr(ctx, module, function.0, index, ACCESS).filter(|_| is_external);
        callees.summaries.insert(name, Summary::unknown(ctx, inputs, results, access));
        callees.types.insert(name, declared_type(ctx, config, module, function));
    }
    let mut state = ModuleState { callees, symbols, root, global_names: FxHashMap::default(), new_globals: Vec::new() };
    for op in order {
        module.edit_inner(op, |inner| bufferize_nested(ctx, config, &mut state, inner, !used_early.contains(&op)))?;
    }
    bufferize_body(ctx, config, &mut state, module, false)?;
    let mut b = Builder::at_root(ctx, module);
    for (name, elements, ty, loc) in state.new_globals {
        let entry = b.entry_block(b.regions(root)[0]).expect("a module with a constant has a block");
        b.move_to_start(entry);
        b.loc = loc;
        let global = memref::Global::build(&mut b, name, ty);
        global.set_sym_visibility(ctx, &mut b, Some(ctx.name("private")));
        global.set_initial_value(ctx, &mut b, Some(elements));
        global.set_constant(ctx, &mut b, true);
        global.set_alignment(ctx, &mut b, config.alignment);
    }
    Ok(())
}

fn bufferize_nested(
    ctx: &Context,
    config: &Config,
    state: &mut ModuleState,
    body: &mut Body,
    may_infer: bool,
) -> Result<()> {
    if body.has_trait(body.root(), Traits::SYMBOL_TABLE) {
        return bufferize_module(ctx, config, body);
    }
    for op in body.isolated_ops() {
        body.edit_inner(op, |inner| bufferize_nested(ctx, config, state, inner, false))?;
    }
    bufferize_body(ctx, config, state, body, may_infer)
}

/// `may_infer` says that no caller has relied on the layouts of a function's results yet.
fn bufferize_body(
    ctx: &Context,
    config: &Config,
    state: &mut ModuleState,
    body: &mut Body,
    may_infer: bool,
) -> Result<()> {
    let root = body.root();
    let function = body.cast::<Func>(root).filter(|_| config.boundary.is_some());
    let declared = function.map(|function| (function, declared_type(ctx, config, body, function)));
    let mut needs_work = declared.is_some_and(|(function, ty)| function.function_type(ctx, body) != ty);
    body.walk(root, &mut |op| needs_work = needs_work || has_tensors(ctx, body, op));
    if needs_work {
        let schedule = Schedule::of(ctx, body, config, &state.callees)?;
        let is_writable =
            |index| function.is_some() && argument_attr(ctx, body, root, index, WRITABLE) != Some(false.into());
        let analysis = Analysis::run(ctx, body, config, &schedule, is_writable);
        let plan = match function.zip(function.and_then(|function| body.entry_block(function.body(body)))) {
            Some((function, entry)) => {
                let result_count = function.signature(ctx, body).1.len();
                let (plan, summary) = analysis.summary(body.arguments(entry), result_count, &returns(body));
                state.callees.summaries.insert(function.sym_name(ctx, body), summary);
                plan
            }
            None => analysis.plan,
        };
        if config.only_marks {
            mark_operands(ctx, body, &schedule, &plan);
            return Ok(());
        }
        let mut rewriter = Rewriter::new(Builder::new(ctx, body), config, state, &schedule, plan);
        match declared {
            Some((function, ty)) => rewrite_function(&mut rewriter, function, ty, may_infer)?,
            None => rewriter.rewrite_regions(root)?,
        }
        rewriter.finish()?;
    }
    if function.is_some() && !config.only_marks {
        retype_function_values(ctx, config, body);
    }
    Ok(())
}

/// The ops that return from the function at the body's root.
pub(super) fn returns(body: &Body) -> Vec<Op> {
    let ends = body.blocks(body.regions(body.root())[0]).filter_map(|block| body.last_op(block));
    ends.filter(|&op| body.is::<func::Return>(op)).collect()
}

fn rewrite_function(rewriter: &mut Rewriter<'_>, function: Func, declared: Type, may_infer: bool) -> Result<()> {
    let (ctx, (_, old_results)) = (rewriter.ctx, function.signature(rewriter.ctx, rewriter));
    let declared = declared.as_function(ctx).expect("a function's type stays one");
    let arguments = rewriter.entry_block(function.body(rewriter)).map(|entry| rewriter.arguments(entry).to_vec());
    for (argument, &ty) in arguments.into_iter().flatten().zip(&declared.inputs) {
        if rewriter.type_of(argument).is_tensor(ctx) {
            rewriter.retype(argument, ty);
        }
    }
    rewriter.rewrite_regions(function.0)?;
    let (mut results, returns) = (declared.results.to_vec(), returns(rewriter));
    for index in (0..results.len()).filter(|&index| old_results[index].is_tensor(ctx)) {
        let sources: Vec<_> = returns.iter().map(|&op| Use { op, index }).collect();
        if may_infer && rewriter.config.boundary == Some(Boundary::Inferred) {
            results[index] = rewriter.common_type(&sources)?.unwrap_or(results[index]);
        }
        sources.into_iter().try_for_each(|source| rewriter.hand_over(source, results[index]))?;
    }
    let (name, ty) = (function.sym_name(ctx, rewriter), ctx.function_type(&declared.inputs, &results));
    function.set_function_type(ctx, rewriter, ty);
    if let Some(old) = function.arg_attrs(ctx, rewriter) {
        let strip = |&attrs: &Attr| ctx.with_entry(ctx.with_entry(Some(attrs), WRITABLE, None), BUFFER_LAYOUT, None);
        let new: Vec<_> = old.iter().map(|attrs| strip(attrs).unwrap_or(ctx.dictionary([]))).collect();
        function.set_arg_attrs(
            ctx,
            rewriter,
            Some(&new[..]).filter(|new| new.iter().any(|&it| it != ctx.dictionary([]))),
        );
    }
    rewriter.module.callees.types.insert(name, ty);
    Ok(())
}

/// Rewrites the op if it is a call. Returns and other terminators are rewritten with the op around them.
pub(super) fn rewrite_call(rewriter: &mut Rewriter<'_>, op: Op) -> Result<()> {
    let (ctx, mut state) = (rewriter.ctx, rewriter.state_of(op));
    let (ty, first) = match rewriter.cast::<func::Call>(op) {
        Some(call) => (rewriter.module.callees.types[&call.callee(ctx, rewriter)], 0),
        None if rewriter.is::<func::CallIndirect>(op) => {
            (rewriter.config.boundary_type(ctx, rewriter.type_of(state.operands[0])), 1)
        }
        None => return Ok(()),
    };
    let signature = ty.as_function(ctx).expect("a callee has a function type");
    for Use { index, .. } in tensor_operands(ctx, rewriter, op).collect::<Vec<_>>() {
        let buffer = rewriter.operand_buffer(op, index);
        state.operands[index] = rewriter.convert(buffer, signature.inputs[index - first])?;
    }
    state.result_types = signature.results.iter().copied().collect();
    let call = rewriter.create(state);
    let results: SmallVec<[Value; 2]> = rewriter.results(call).collect();
    rewriter.replace_op(op, &results);
    Ok(())
}

/// Gives the values that are functions on tensors the types that those functions have now.
fn retype_function_values(ctx: &Context, config: &Config, body: &mut Body) {
    let mut values = Vec::new();
    for op in std::iter::once(body.root()).chain(body.nested_ops(body.root())) {
        let arguments =
            body.regions(op).iter().flat_map(|&region| body.blocks(region)).flat_map(|block| body.arguments(block));
        values.extend(
            body.results(op).chain(arguments.copied()).filter(|&it| body.type_of(it).as_function(ctx).is_some()),
        );
    }
    values.into_iter().for_each(|value| body.set_type(value, config.boundary_type(ctx, body.type_of(value))));
}

/// Notes on each op with tensor operands which of them would be used in place.
fn mark_operands(ctx: &Context, body: &mut Body, schedule: &Schedule, plan: &Plan) {
    for &op in schedule.steps.keys() {
        let mut marks = vec![ctx.string("none"); body.operands(op).len()];
        for operand in tensor_operands(ctx, body, op) {
            marks[operand.index] = ctx.string(if plan.copies.contains_key(&operand) { "false" } else { "true" });
        }
        if tensor_operands(ctx, body, op).next().is_some() {
            body.set_attr(ctx, op, "__inplace_operands_attr__", Some(ctx.array(&marks)));
        }
    }
}
