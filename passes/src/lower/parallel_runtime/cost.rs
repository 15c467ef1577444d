//! Which loops are worth running on threads.

use rustc_hash::{FxHashMap, FxHashSet};
use terrace_dialects::arith::{AddI, CmpI, CmpIPredicate, Constant, DivUI, MaxSI, MinSI, MulI, SubI};
use terrace_dialects::scf::{Axis, For, Forall, If, IndexSwitch, Parallel};
use terrace_dialects::{memref, vector};
use terrace_ir::interfaces::{Call, Callee, Function};
use terrace_ir::{Body, Builder, Context, Name, Op, Type, Value, function, symbol_name};

use crate::transforms::parallel_loops::by_dimension;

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

/// Builds whether the loop is over before another thread could wake up. None if that is known without running, or if
/// its work does not follow from values that are known before it.
pub(super) fn emit_is_tiny(b: &mut Builder<'_>, op: Parallel) -> Option<Value> {
    let is_foreseeable = |nested: Op| match b.cast::<For>(nested) {
        Some(inner) => {
            b.type_of(inner.lower(b)) == Type::INDEX
                && b.constant_int(b.ctx, inner.step(b)).is_some_and(|step| step > 0)
                && b.operands(nested)[..2].iter().all(|&bound| !b.is_defined_inside(bound, op.0))
        }
        None => b.is::<If>(nested) || of_op(b.ctx, b, nested).is_some(),
    };
    let has_steps = op.steps(b).iter().all(|&step| b.constant_int(b.ctx, step).is_some_and(|step| step > 0));
    (has_steps && of_op(b.ctx, b, op.0).is_none() && b.nested_ops(op.0).into_iter().all(is_foreseeable))
        .then_some(())?;
    let (work, limit) = (emit_work(b, op.0), Constant::index(b, TINY as i64));
    Some(CmpI::emit(b, work, limit, CmpIPredicate::Sle))
}

/// Counts only a little past [`TINY`], so that nothing overflows.
fn emit_work(b: &mut Builder<'_>, op: Op) -> Value {
    let blocks = b.regions(op).iter().filter_map(|&region| b.entry_block(region));
    let nested: Vec<(Op, Option<u64>)> =
        blocks.flat_map(|block| b.ops(block)).map(|op| (op, of_op(b.ctx, b, op))).collect();
    let known = nested.iter().filter_map(|&(_, work)| work).fold(0, u64::saturating_add).min(TINY + 1);
    let [mut work, zero, most] = [known, 0, TINY + 1].map(|number| Constant::index(b, number as i64));
    for (op, _) in nested.into_iter().filter(|(_, work)| work.is_none()) {
        let own = emit_work(b, op);
        work = AddI::emit(b, work, own);
    }
    let bounds = match (b.cast::<Parallel>(op), b.cast::<For>(op)) {
        (Some(op), _) => by_dimension([op.lower(b), op.upper(b), op.steps(b)]),
        (_, op) => Vec::from_iter(op.map(|op| [op.lower(b), op.upper(b), op.step(b)])),
    };
    bounds.into_iter().fold(work, |work, [lower, upper, step]| {
        let distance = SubI::emit(b, upper, lower);
        let (distance, last) = (MaxSI::emit(b, distance, zero), b.constant_int(b.ctx, step).unwrap_or(1));
        let (step, rounding) = (Constant::index(b, last), Constant::index(b, last - 1));
        let rounded = AddI::emit(b, distance, rounding);
        let trips = DivUI::emit(b, rounded, step);
        let trips = MinSI::emit(b, trips, most);
        let product = MulI::emit(b, work, trips);
        MinSI::emit(b, product, most)
    })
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
