//! `--convert-parallel-to-runtime`: parallel loops become functions that the runtime calls on its threads.
//!
//! A loop's leading dimensions are numbered as one range, of which each call runs a part (`grid`). That work, a task,
//! moves to a function of its own (`outline`). Loops that gain nothing from threads, or whose outcome would depend on
//! them, become `scf.for` (`cost`, `reduction`), and so do those inside a task.

mod cost;
mod grid;
mod outline;
mod reduction;
mod stack;

use rustc_hash::FxHashSet;
use terrace_dialect_llvm::DataLayout;
use terrace_dialects::scf::{Forall, Parallel};
use terrace_ir::builtin::Module;
use terrace_ir::interfaces::Function;
use terrace_ir::{Body, Builder, Context, InsertPoint, Name, Op, Result, SymbolTable, ensure, symbol_name};

use self::grid::Grid;
use self::outline::{Outliner, Task};
use crate::to_llvm::{LlvmOptions, LlvmTypes};
use crate::transforms::parallel_loops::{forall_to_parallel, inline_iteration, parallel_to_for};
use crate::{PassContext, PassDef};

pub(crate) const PASS: PassDef = PassDef {
    name: "convert-parallel-to-runtime",
    doc: "Runs scf.parallel and scf.forall on the threads of Terrace's runtime",
    options: &[],
    create: |_, registry| {
        let rules = registry.llvm_type_rules.clone();
        Box::new(move |cx, module| {
            let types = LlvmTypes::new(cx.ctx, DataLayout::of(cx.ctx, module), LlvmOptions::default(), rules.clone());
            convert_module(cx, module, &types)
        })
    },
};

pub(crate) fn is_parallel(body: &Body, op: Op) -> bool {
    body.is::<Parallel>(op) || body.cast::<Forall>(op).is_some_and(|forall| forall.outputs(body).is_empty())
}

fn convert_module(cx: &mut PassContext<'_>, module: &mut Body, types: &LlvmTypes) -> Result<()> {
    let (ctx, root) = (cx.ctx, module.root());
    ensure!(module.is::<Module>(root), module, root, "is not a module, which '{}' must run on", PASS.name);
    let (modules, mut functions): (Vec<Op>, _) =
        module.isolated_ops().into_iter().partition(|&op| module.is::<Module>(op));
    cx.for_each_inner(module, &modules, &|cx, inner| convert_module(cx, inner, &types.inside(ctx, inner)))?;
    functions.retain(|&op| {
        let body = module.open(op).0;
        module.def(op).interface::<Function>().is_some() && body.ops_created_from(0).any(|op| is_parallel(body, op))
    });
    if functions.is_empty() {
        return Ok(());
    }
    let printers = cost::printing_functions(ctx, module);
    let mut symbols = SymbolTable::new(ctx, module, root);
    let mut uses_runtime = false;
    for function in functions {
        let stem = format!("{}_parallel", symbol_name(ctx, module, function).map_or("", |name| name.as_str(ctx)));
        let mut outliner = Outliner { types, symbols: &mut symbols, stem, owner: function, functions: Vec::new() };
        module.edit_inner(function, |body| convert_loops(ctx, body, Some((&mut outliner, &printers))))?;
        let place = InsertPoint::after(module, function);
        for mut task in outliner.functions {
            convert_loops(ctx, &mut task, None)?;
            let task = module.adopt(task);
            module.insert(task, place);
            uses_runtime = true;
        }
    }
    if uses_runtime {
        outline::declare_runtime(&mut Builder::at_root(ctx, module), &symbols)?;
    }
    Ok(())
}

/// Converts the loops of one function, outer ones first. Without `threads`, all of them become serial.
fn convert_loops(
    ctx: &Context,
    body: &mut Body,
    mut threads: Option<(&mut Outliner<'_>, &FxHashSet<Name>)>,
) -> Result<()> {
    let loops: Vec<Op> = body.nested_ops(body.root()).into_iter().filter(|&op| is_parallel(body, op)).collect();
    let b = &mut Builder::new(ctx, body);
    for op in loops {
        let parallel = match b.is_live(op).then(|| b.cast::<Forall>(op)) {
            Some(Some(forall)) => forall_to_parallel(b, forall)?,
            Some(None) => Some(Parallel(op)),
            None => None,
        };
        let Some(op) = parallel else { continue };
        b.move_before(op);
        match &mut threads {
            Some((outliner, printers))
                if cost::is_worth_threads(b, op, printers)
                    && reduction::can_split(b, op)
                    && outliner.can_capture(b, op) =>
            {
                if op.inits(b).is_empty() {
                    share(b, op, outliner)
                } else {
                    reduction::share(b, op, outliner)
                }
            }
            _ => {
                stack::confine(b, op, stack::frame_start(b, op.0));
                parallel_to_for(b, op);
            }
        }
    }
    Ok(())
}

/// Replaces a loop without results.
fn share(b: &mut Builder<'_>, op: Parallel, outliner: &mut Outliner<'_>) {
    let grid = Grid::new(b, op);
    let task = Task::new(b, op, |b, begin, end| {
        grid.visit(b, begin, end, &[], |b, point, _| inline_iteration(b, op, point, &[]));
    });
    outliner.run(b, task, grid.count);
    b.erase(op);
}
