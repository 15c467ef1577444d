//! Which loops are worth running on threads.

use rustc_hash::{FxHashMap, FxHashSet};
use terrace_dialects::scf::{Axis, For, Forall, If, IndexSwitch, Parallel};
use terrace_dialects::{memref, vector};
use terrace_ir::interfaces::{Call, Callee, Function};
use terrace_ir::{Body, Builder, Context, Name, Op, function, symbol_name};

/// This many ops are done before another thread could wake up.
const TINY: u64 = 10_000;

/// About how many ops one run through each of the op's regions takes. None if that is not known.
pub(super) fn of_regions(ctx: &Context, body: &Body, op: Op) -> Option<u64> {
    let mut blocks = body.regions(op).iter().filter_map(|&region| Some((region, body.entry_block(region)?)));
    blocks.try_fold(0, |sum: u64, (region, block)| {
        body.single_block(region)?;
        body.ops(block).try_fold(sum, |sum, nested| Some(sum.saturating_add(of_op(ctx, body, nested)?)))
    })
}

fn points(ctx: &Context, body: &Body, axes: &[Axis]) -> Option<u64> {
    axes.iter().try_fold(1, |product: u64, axis| Some(product.saturating_mul(axis.trip_count(ctx, body)?)))
}

fn of_op(ctx: &Context, body: &Body, op: Op) -> Option<u64> {
    if body.regions(op).is_empty() {
        return (body.def(op).interface::<Call>().is_none() && !body.is::<memref::Copy>(op)).then_some(1);
    }
    let axes = if let Some(op) = body.cast::<For>(op).filter(|op| !op.is_unsigned(ctx, body)) {
        vec![Axis { lower: op.lower(body).into(), upper: op.upper(body).into(), step: op.step(body).into() }]
    } else if let Some(op) = body.cast::<Parallel>(op) {
        op.axes(body)
    } else if let Some(op) = body.cast::<Forall>(op) {
        op.axes(ctx, body)
    } else {
        let runs_once = body.is::<If>(op) || body.is::<IndexSwitch>(op) || body.next_op(op).is_none();
        runs_once.then(Vec::new)?
    };
    Some(points(ctx, body, &axes)?.saturating_mul(of_regions(ctx, body, op)?))
}

/// A loop that prints is not: its lines would come out mixed, and differently each time.
pub(super) fn is_worth_threads(b: &Builder<'_>, op: Parallel, printers: &FxHashSet<Name>) -> bool {
    let mut prints = false;
    b.walk(op.0, &mut |op| {
        prints |= b.is::<vector::Print>(op) || callee(b.ctx, b, op).is_some_and(|name| printers.contains(&name));
    });
    !prints
        && points(b.ctx, b, &op.axes(b)).is_none_or(|points| points > 1)
        && of_op(b.ctx, b, op.0).is_none_or(|ops| ops > TINY)
}

fn callee(ctx: &Context, body: &Body, op: Op) -> Option<Name> {
    match (body.def(op).interface::<Call>()?.callee)(ctx, body, op) {
        Callee::Symbol(symbol) => symbol.as_symbol(ctx),
        Callee::Value(_) => None,
    }
}

/// Whether a function of the runtime or the C library writes text.
fn is_output_function(name: &str) -> bool {
    name.contains("print") || ["puts", "putchar", "putc", "fputs", "fputc", "fwrite"].contains(&name)
}

/// The functions that print, themselves or through those that they call by name.
pub(super) fn printing_functions(ctx: &Context, module: &Body) -> FxHashSet<Name> {
    let (mut callers, mut pending) = (FxHashMap::<Name, Vec<Name>>::default(), Vec::new());
    for op in module.isolated_ops().into_iter().filter(|&op| module.def(op).interface::<Function>().is_some()) {
        let (Some(name), (body, root)) = (symbol_name(ctx, module, op), module.open(op)) else { continue };
        let mut prints = function::is_declaration(body, root) && is_output_function(name.as_str(ctx));
        body.walk(root, &mut |op| {
            prints |= body.is::<vector::Print>(op);
            callee(ctx, body, op).into_iter().for_each(|callee| callers.entry(callee).or_default().push(name));
        });
        pending.extend(prints.then_some(name));
    }
    let mut printers = FxHashSet::default();
    while let Some(name) = pending.pop() {
        printers.insert(name);
        pending.extend(callers.remove(&name).unwrap_or_default());
    }
    printers
}
