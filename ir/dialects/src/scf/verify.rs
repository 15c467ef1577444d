//! What the ops need beyond their declarations: mostly, that types agree along each way that values flow.

use std::iter::repeat_n;

use rustc_hash::FxHashSet;
use terrace_ir::decl::prelude::*;

use super::{
    Condition, For, Forall, InParallel, IndexSwitch, Parallel, ParallelUpdate, Reduce, ReduceReturn, While, Yield,
    arguments, only_block, terminator,
};
use crate::mixed;

/// Checks that `values`, which `what` names, have the `wanted` types, which are those of `like`.
pub(crate) fn match_types(
    ctx: &Context,
    body: &Body,
    op: Op,
    (what, values): (&str, &[Value]),
    wanted: (&str, &[Type]),
) -> Result<()> {
    let (like, wanted) = wanted;
    if values.iter().map(|&value| body.type_of(value)).eq(wanted.iter().copied()) {
        return Ok(());
    }
    let [found, wanted] = [&body.types_of(values), wanted].map(|types| Type::display_list(ctx, types));
    Err(body.error(op, format!("needs {what} to be {wanted}, to match {like}, but they are {found}")))
}

/// The op that ends the region, which must be a `T`.
fn ending<T: OpType>(body: &Body, op: Op, region: Region, name: &str) -> Result<T> {
    let missing = || body.error(op, format!("needs its region '{name}' to end with '{}'", T::def().name));
    body.cast(terminator(body, region)).ok_or_else(missing)
}

pub(super) fn has_blocks(_: &Context, body: &Body, op: Op) -> Result<()> {
    let is_filled = |&region: &Region| body.entry_block(region).is_some();
    ensure!(body.regions(op).iter().all(is_filled), body, op, "has an empty region; it needs a block");
    Ok(())
}

/// Every `scf.yield` that ends one of the op's blocks gives its results.
pub(super) fn yields_results(ctx: &Context, body: &Body, op: Op) -> Result<()> {
    let results = body.result_types(op);
    let blocks = body.regions(op).iter().flat_map(|&region| body.blocks(region));
    blocks.filter_map(|block| body.cast::<Yield>(body.last_op(block)?)).try_for_each(|end| {
        match_types(ctx, body, op, ("the yielded values", end.values(body)), ("its results", &results))
            .map_err(|error| error.with_note(body.loc(end), "they are yielded here"))
    })
}

/// A loop's results have the types of its initial values, and its body takes `variables` and then `carried` of those.
pub(crate) fn loop_signature(
    ctx: &Context,
    body: &Body,
    op: Op,
    inits: &[Value],
    mut expected: Vec<Type>,
    carries: bool,
) -> Result<()> {
    has_blocks(ctx, body, op)?;
    let results = body.result_types(op);
    match_types(ctx, body, op, ("its initial values", inits), ("its results", &results))?;
    if carries {
        expected.extend(results);
    }
    let like = if carries { "its bounds and results" } else { "its bounds" };
    match_types(ctx, body, op, ("the arguments of its body", arguments(body, body.regions(op)[0])), (like, &expected))
}

pub(super) fn for_loop(ctx: &Context, body: &Body, op: For) -> Result<()> {
    loop_signature(ctx, body, op.0, op.inits(body), vec![body.type_of(op.lower(body))], true)
}

pub(crate) fn conditional(_: &Context, body: &Body, op: Op) -> Result<()> {
    let [has_then, has_else] = [0, 1].map(|index| body.entry_block(body.regions(op)[index]).is_some());
    ensure!(has_then, body, op, "needs a block in its region 'then'");
    ensure!(has_else || body.results(op).is_empty(), body, op, "has results, so it needs an 'else' branch");
    Ok(())
}

pub(super) fn while_loop(ctx: &Context, body: &Body, op: While) -> Result<()> {
    has_blocks(ctx, body, op.0)?;
    let (before, after) = (op.before(body), op.after(body));
    let condition: Condition = ending(body, op.0, before, "before")?;
    let end: Yield = ending(body, op.0, after, "after")?;
    let (inits, results) = (body.types_of(op.inits(body)), body.result_types(op.0));
    let (inits, results) = (("its initial values", &inits[..]), ("its results", &results[..]));
    let passed = body.operands(condition.0).get(1..).unwrap_or_default();
    match_types(ctx, body, op.0, ("the arguments of its first region", arguments(body, before)), inits)?;
    match_types(ctx, body, op.0, ("the values after its condition", passed), results)?;
    match_types(ctx, body, op.0, ("the arguments of its second region", arguments(body, after)), results)?;
    match_types(ctx, body, op.0, ("the yielded values", end.values(body)), inits)
}

pub(super) fn index_switch(ctx: &Context, body: &Body, op: IndexSwitch) -> Result<()> {
    has_blocks(ctx, body, op.0)?;
    let (cases, regions) = (op.cases(ctx, body), op.case_regions(body).len());
    let values = || plural(cases.len(), "case value");
    ensure!(cases.len() == regions, body, op, "has {}, but {}", values(), plural(regions, "case region"));
    let mut seen = FxHashSet::default();
    if let Some(repeated) = cases.iter().find(|&case| !seen.insert(case)) {
        return Err(body.error(op, format!("has the case {repeated} twice")));
    }
    ending::<Yield>(body, op.0, op.default_region(body), "default")?;
    op.case_regions(body).iter().try_for_each(|&region| ending::<Yield>(body, op.0, region, "case").map(drop))
}

fn same_rank(body: &Body, op: Op, [lower, upper, steps]: [usize; 3]) -> Result<()> {
    let counts = || [plural(lower, "lower bound"), plural(upper, "upper bound"), plural(steps, "step")].join(", ");
    ensure!(lower == upper && upper == steps, body, op, "needs as many of each, but has {}", counts());
    Ok(())
}

pub(super) fn parallel(ctx: &Context, body: &Body, op: Parallel) -> Result<()> {
    let steps = op.steps(body);
    same_rank(body, op.0, [op.lower(body).len(), op.upper(body).len(), steps.len()])?;
    ensure!(!steps.is_empty(), body, op, "needs at least one dimension");
    if let Some(step) = steps.iter().filter_map(|&step| body.constant_int(ctx, step)).find(|&step| step <= 0) {
        return Err(body.error(op, format!("has the step {step}; steps must be positive")));
    }
    loop_signature(ctx, body, op.0, op.inits(body), vec![Type::INDEX; steps.len()], false)?;
    let reduce: Reduce = ending(body, op.0, op.body(body), "body")?;
    let (results, combiners) = (body.result_types(op.0), reduce.combiners(body).len());
    let reductions = || plural(combiners, "reduction");
    ensure!(results.len() == combiners, body, op, "has {}, but {}", plural(results.len(), "result"), reductions());
    match_types(ctx, body, reduce.0, ("its values", reduce.values(body)), ("the loop's results", &results))
}

pub(super) fn reduce(ctx: &Context, body: &Body, op: Reduce) -> Result<()> {
    has_blocks(ctx, body, op.0)?;
    op.combiners(body).iter().zip(op.values(body)).try_for_each(|(&region, &value)| {
        let pair = [body.type_of(value); 2];
        match_types(ctx, body, op.0, ("the arguments of a region", arguments(body, region)), ("its value", &pair))?;
        ending::<ReduceReturn>(body, op.0, region, "combiners").map(drop)
    })
}

pub(super) fn reduce_return(ctx: &Context, body: &Body, op: ReduceReturn) -> Result<()> {
    let Some(&combined) = body.parent_block(op.0).and_then(|block| body.arguments(block).first()) else {
        return Ok(());
    };
    let [found, wanted] = [op.value(body), combined].map(|value| body.type_of(value));
    ensure!(
        found == wanted,
        body,
        op,
        "returns '{}', but its region combines '{}'",
        found.display(ctx),
        wanted.display(ctx)
    );
    Ok(())
}

pub(super) fn forall(ctx: &Context, body: &Body, op: Forall) -> Result<()> {
    let statics = [op.static_lower(ctx, body), op.static_upper(ctx, body), op.static_steps(ctx, body)];
    same_rank(body, op.0, statics.map(<[i64]>::len))?;
    for (group, noun) in ["lower bound", "upper bound", "step"].into_iter().enumerate() {
        mixed::verify(body, op, noun, statics[group], body.operand_group(op.0, group))?;
    }
    let rank = statics[0].len();
    loop_signature(ctx, body, op.0, op.outputs(body), repeat_n(Type::INDEX, rank).collect(), true)?;
    let mapping = op.mapping(ctx, body).unwrap_or_default();
    let is_dialect_attr = |attr: &Attr| attr.as_dialect(ctx).is_some();
    ensure!(mapping.iter().all(is_dialect_attr), body, op, "needs 'mapping' to hold only a dialect's device mappings");
    let masks = mapping.iter().filter(|&&attr| crate::gpu::MaskMapping::cast(ctx, attr).is_some()).count();
    ensure!(masks <= 1, body, op, "can have one mask in 'mapping', not {masks}");
    let mappings = || plural(mapping.len() - masks, "mapping");
    ensure!(
        mapping.is_empty() || mapping.len() - masks == rank,
        body,
        op,
        "has {}, but {}",
        plural(rank, "dimension"),
        mappings()
    );
    Ok(())
}

pub(super) fn in_parallel(ctx: &Context, body: &Body, op: InParallel) -> Result<()> {
    has_blocks(ctx, body, op.0)?;
    let shared = body.parent_op(op.0).map_or(&[][..], |forall| Forall(forall).shared(body));
    for update in body.ops(only_block(body, op.body(body))) {
        let Some(interface) = body.def(update).interface::<ParallelUpdate>() else {
            let name = body.name(ctx, update);
            return Err(body.error(op, format!("can hold only ops that write into shared tensors, not '{name}'")));
        };
        let is_shared = (interface.destination)(body, update).is_some_and(|tensor| shared.contains(&tensor));
        ensure!(is_shared, body, update, "must write into one of the loop's 'shared_outs'");
    }
    Ok(())
}
