//! Rewriting `scf.forall` as `scf.parallel`, and either as a nest of `scf.for`.

use terrace_dialects::arith::Constant;
use terrace_dialects::mixed::Extent;
use terrace_dialects::scf::{self, Axis, For, Forall, Parallel, Reduce};
use terrace_ir::decl::OpType;
use terrace_ir::{Body, Builder, Op, Region, Result, Value, ensure};

use crate::{Pass, PassDef, Values, pass};

pub(crate) const FORALL_TO_PARALLEL: PassDef = PassDef {
    name: "scf-forall-to-parallel",
    doc: "Rewrites scf.forall as scf.parallel",
    options: &[],
    create: |_, _| for_each(|b, op: Forall| forall_to_parallel(b, op).map(drop)),
};

pub(crate) const FORALL_TO_FOR: PassDef = PassDef {
    name: "scf-forall-to-for",
    doc: "Rewrites scf.forall as nested scf.for",
    options: &[],
    create: |_, _| for_each(|b, op: Forall| forall_to_for(b, op).map(drop)),
};

pub(crate) const PARALLEL_TO_FOR: PassDef = PassDef {
    name: "scf-parallel-for-to-nested-fors",
    doc: "Rewrites scf.parallel as nested scf.for",
    options: &[],
    create: |_, _| {
        for_each(|b, op: Parallel| {
            parallel_to_for(b, op);
            Ok(())
        })
    },
};

fn for_each<T: OpType>(rewrite: fn(&mut Builder<'_>, T) -> Result<()>) -> Pass {
    pass(move |cx, body| {
        let loops: Vec<T> = body.nested_ops(body.root()).into_iter().filter_map(|op| body.cast(op)).collect();
        let mut b = Builder::new(cx.ctx, body);
        loops.into_iter().try_for_each(|op| rewrite(&mut b, op))
    })
}

pub(crate) fn index_value(b: &mut Builder<'_>, extent: Extent) -> Value {
    match extent {
        Extent::Constant(constant) => Constant::index(b, constant),
        Extent::Value(value) => value,
    }
}

/// The lower bounds, the upper bounds and the steps.
pub(crate) fn bound_values(b: &mut Builder<'_>, axes: &[Axis]) -> [Values; 3] {
    let parts: [fn(&Axis) -> Extent; 3] = [|axis| axis.lower, |axis| axis.upper, |axis| axis.step];
    parts.map(|part| axes.iter().map(|axis| index_value(b, part(axis))).collect())
}

/// Moves the ops of a region's only block to the builder's place, and returns what its terminator was given.
pub(crate) fn inline_region(b: &mut Builder<'_>, region: Region, arguments: &[Value]) -> Values {
    let (block, end, point) = (scf::only_block(b, region), scf::terminator(b, region), b.point);
    b.inline_block(block, point, arguments);
    let values = b.operands(end).into();
    b.erase(end);
    values
}

/// Moves one iteration of the loop to the builder's place. Returns `partial` combined with the iteration's values.
pub(crate) fn inline_iteration(b: &mut Builder<'_>, op: Parallel, point: &[Value], partial: &[Value]) -> Values {
    let (block, reduce, place) = (scf::only_block(b, op.body(b)), op.reduce(b), b.point);
    b.inline_block(block, place, point);
    let combine = |(index, &so_far): (usize, &Value)| {
        let (region, value) = (reduce.combiners(b)[index], reduce.values(b)[index]);
        inline_region(b, region, &[so_far, value])[0]
    };
    let combined = partial.iter().enumerate().map(combine).collect();
    b.erase(reduce);
    combined
}

/// Builds one `scf.for` inside another for each of `bounds`. `fill` gets their induction variables and the carried
/// values, and returns the next ones. Returns the outermost loop, if there is one, and the final values.
pub(crate) fn loop_nest(
    b: &mut Builder<'_>,
    bounds: &[[Value; 3]],
    inits: &[Value],
    fill: impl FnOnce(&mut Builder<'_>, &[Value], &[Value]) -> Values,
) -> (Option<For>, Values) {
    let (start, mut loops, mut point, mut carried) = (b.point, Vec::new(), Values::new(), Values::from_slice(inits));
    for &[lower, upper, step] in bounds {
        let mut types = b.types_of(&carried);
        let level = For::build(b, &types, lower, upper, step, &carried);
        types.insert(0, b.type_of(lower));
        let (region, loc) = (level.body(b), b.loc);
        let block = b.append_block(region, &types, loc);
        b.move_to_end(block);
        point.push(level.induction_variable(b));
        carried = level.carried(b).into();
        loops.push((level, block));
    }
    let mut values = fill(b, &point, &carried);
    for &(level, block) in loops.iter().rev() {
        b.move_to_end(block);
        scf::Yield::build(b, &values);
        values = level.results(b).collect();
    }
    b.point = start;
    (loops.first().map(|&(outermost, _)| outermost), values)
}

/// The lower bound, upper bound and step of each dimension.
pub(crate) fn by_dimension([lower, upper, steps]: [&[Value]; 3]) -> Vec<[Value; 3]> {
    lower.iter().zip(upper).zip(steps).map(|((&lower, &upper), &step)| [lower, upper, step]).collect()
}

/// Returns the outermost loop.
pub(crate) fn parallel_to_for(b: &mut Builder<'_>, op: Parallel) -> Option<For> {
    b.move_before(op);
    let (bounds, inits) = (by_dimension([op.lower(b), op.upper(b), op.steps(b)]), Values::from_slice(op.inits(b)));
    let (outermost, results) =
        loop_nest(b, &bounds, &inits, |b, point, partial| inline_iteration(b, op, point, partial));
    b.replace(op, &results);
    outermost
}

/// Moves before the loop, and gives its bounds as values.
fn forall_bounds(b: &mut Builder<'_>, op: Forall) -> Result<[Values; 3]> {
    ensure!(op.outputs(b).is_empty(), b, op, "has 'shared_outs', so it must be bufferized before it becomes loops");
    let axes = op.axes(b.ctx, b);
    if let Some(step) = axes.iter().filter_map(|axis| axis.folded(b.ctx, b).step.as_constant()).find(|&step| step <= 0)
    {
        return Err(b.error(op, format!("has the step {step}; steps must be positive")));
    }
    b.move_before(op);
    Ok(bound_values(b, &axes))
}

/// Returns the outermost loop, unless there are no dimensions.
pub(crate) fn forall_to_for(b: &mut Builder<'_>, op: Forall) -> Result<Option<For>> {
    let ([lower, upper, steps], region) = (forall_bounds(b, op)?, op.body(b));
    let bounds = by_dimension([&lower, &upper, &steps]);
    let (outermost, _) = loop_nest(b, &bounds, &[], |b, point, _| inline_region(b, region, point));
    b.erase(op);
    Ok(outermost)
}

/// Returns the new loop. Without dimensions there is none, and the body takes the op's place.
pub(crate) fn forall_to_parallel(b: &mut Builder<'_>, op: Forall) -> Result<Option<Parallel>> {
    if op.static_upper(b.ctx, b).is_empty() {
        return forall_to_for(b, op).map(|_| None);
    }
    let (ctx, [lower, upper, steps], region) = (b.ctx, forall_bounds(b, op)?, op.body(b));
    let (parallel, end) = (Parallel::build(b, &[], &lower, &upper, &steps, &[]), scf::terminator(b, region));
    b.move_before(end);
    Reduce::build(b, &[]);
    b.erase(end);
    move_regions(b, op.0, parallel.0);
    let mapping = b.attr(ctx, op.0, "mapping");
    b.set_attr(ctx, parallel.0, "mapping", mapping);
    b.move_before(op);
    b.erase(op);
    Ok(Some(parallel))
}

/// Moves the blocks of each region of `from` to the same region of `to`.
pub(crate) fn move_regions(body: &mut Body, from: Op, to: Op) {
    for index in 0..body.regions(from).len() {
        body.move_blocks(body.regions(from)[index], body.regions(to)[index], None);
    }
}
