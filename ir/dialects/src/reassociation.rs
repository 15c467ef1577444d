//! Reassociations, such as `[[0, 1], [2]]`: which dimensions of an expanded shape make up each of a collapsed one.

use std::ops::Range;

use smallvec::SmallVec;
use terrace_ir::decl::prelude::*;
use terrace_ir::{DYNAMIC, Dims};

use crate::mixed::{self, count_dynamic};
use crate::shaped::source_of_same_type;
use crate::slice;

/// For each collapsed dimension, its expanded ones. A shape of ones collapses to rank 0 with no groups at all.
pub type Groups = SmallVec<[Range<usize>; 4]>;

fn decode(ctx: &Context, attr: Attr) -> Option<Groups> {
    let mut next = 0;
    let group = |group: &Attr| {
        let start = next;
        for &dim in group.as_array(ctx)? {
            next += usize::try_from(I64Attr::decode(ctx, dim)?).is_ok_and(|dim| dim == next).then_some(1)?;
        }
        (next > start).then_some(start..next)
    };
    attr.as_array(ctx)?.iter().map(group).collect()
}

fn encode(ctx: &Context, groups: Groups) -> Attr {
    let group = |dims: Range<usize>| ctx.array(&dims.map(|dim| ctx.int(Type::I64, dim as i64)).collect::<Vec<_>>());
    ctx.array(&groups.into_iter().map(group).collect::<Vec<_>>())
}

attr_value!(pub Reassociation: Groups = "groups of dimensions that count up from 0, such as [[0, 1], [2]]",
    |ctx, attr| decode(ctx, attr), |groups| encode(ctx, groups));

/// The product of sizes or strides: [`DYNAMIC`] if one is, or if it does not fit.
pub fn product(factors: &[i64]) -> i64 {
    let times = |product: i64, &factor: &i64| product.checked_mul(factor).filter(|_| factor != DYNAMIC);
    factors.iter().try_fold(1, times).unwrap_or(DYNAMIC)
}

/// The shape with each group of dimensions merged into one.
pub fn collapse(expanded: &[i64], groups: &Groups) -> Dims {
    groups.iter().map(|group| product(&expanded[group.clone()])).collect()
}

/// Checks that the groups turn one shape into the other.
pub fn verify(body: &Body, op: impl Into<Op>, collapsed: &[i64], expanded: &[i64], groups: &Groups) -> Result<()> {
    let (op, low, high) = (op.into(), collapsed.len(), expanded.len());
    ensure!(low <= high, body, op, "has a collapsed type of rank {low}, above the expanded type's {high}");
    ensure!(groups.len() == low, body, op, "needs {} of dimensions, but has {}", plural(low, "group"), groups.len());
    let Some(last) = groups.last() else {
        ensure!(expanded.iter().all(|&size| size == 1), body, op, "needs every size to be 1 to reshape rank 0");
        return Ok(());
    };
    ensure!(last.end == high, body, op, "groups {}, but the expanded type has {high}", plural(last.end, "dimension"));
    let text = |size: i64| if size == DYNAMIC { "?".into() } else { size.to_string() };
    for (dim, (&found, group)) in collapsed.iter().zip(groups).enumerate() {
        let sizes = &expanded[group.clone()];
        let wanted = product(sizes);
        ensure!(wanted != DYNAMIC || count_dynamic(sizes) > 0, body, op, "has too many elements in group {dim}");
        let [found_text, wanted_text] = [found, wanted].map(|size| move || text(size));
        ensure!(
            found == wanted,
            body,
            op,
            "needs collapsed dimension {dim} to have its group's size, {}, not {}",
            wanted_text(),
            found_text()
        );
    }
    Ok(())
}

/// Checks the sizes that an expanding op is given against the shape of its result.
pub(crate) fn verify_output_shape(body: &Body, op: Op, shape: &[i64], sizes: &[i64], values: &[Value]) -> Result<()> {
    mixed::verify(body, op, "size", sizes, values)?;
    let agrees = |(&stated, &given): (&i64, &i64)| stated == given || (stated == DYNAMIC && given >= 0);
    let fits = sizes.len() == shape.len() && shape.iter().zip(sizes).all(agrees);
    let [given, stated] = [sizes, shape].map(|list| move || slice::display(list));
    ensure!(fits, body, op, "has the output shape {}, but its result type has {}", given(), stated());
    Ok(())
}

/// The value that a reshape is sure to give back: its own source, or that of the `Opposite` reshape before it.
pub(crate) fn undone<Opposite: OpType>(ctx: &Context, body: &Body, op: Op) -> Option<Value> {
    source_of_same_type(body, op).or_else(|| {
        let (source, ty) = (body.operand(op, 0), body.type_of(body.result(op, 0)));
        let opposite: Op = body.defined_by::<Opposite>(source)?.into();
        let (shape, groups) = (ty.shape(ctx)?, decode(ctx, body.property(op, 0)?)?);
        let collapses = shape.len() < body.type_of(source).shape(ctx)?.len();
        let groups_agree = body.property(op, 0) == body.property(opposite, 0)
            && (collapses || groups.iter().all(|group| count_dynamic(&shape[group.clone()]) < 2));
        let original = body.operand(opposite, 0);
        (body.type_of(original) == ty && (groups_agree || count_dynamic(shape) < 2)).then_some(original)
    })
}

/// The groups of two reshapes in one: `coarse` groups the dimensions that `fine` collapses to.
pub fn compose(coarse: &Groups, fine: &Groups) -> Groups {
    coarse.iter().map(|group| fine[group.start].start..fine[group.end - 1].end).collect()
}

/// Given two ways to collapse one shape, how the result of `fine` collapses to that of `coarse`, if it does.
pub fn between(coarse: &Groups, fine: &Groups) -> Option<Groups> {
    let position = |bound: usize| fine.iter().position(|group| group.end == bound).map(|index| index + 1);
    let mut start = 0;
    coarse.iter().map(|group| position(group.end).map(|end| std::mem::replace(&mut start, end)..end)).collect()
}

/// Given two shapes and the groups that collapse each to one common shape, how the first collapses to the second, if
/// it is sure to.
pub fn infer(expanded: (&[i64], &Groups), collapsed: (&[i64], &Groups)) -> Option<Groups> {
    if expanded.1.is_empty() {
        return split_run(expanded.0, 0..expanded.0.len(), collapsed.0);
    }
    let runs = expanded.1.iter().zip(collapsed.1);
    let split = runs.map(|(run, targets)| split_run(expanded.0, run.clone(), &collapsed.0[targets.clone()]));
    Some(split.collect::<Option<Vec<_>>>()?.into_iter().flatten().collect())
}

/// Splits a run of dimensions into groups of the target sizes, given that both have the same number of elements.
fn split_run(shape: &[i64], mut run: Range<usize>, targets: &[i64]) -> Option<Groups> {
    if targets.contains(&0) || count_dynamic(targets) > 1 {
        return None;
    }
    // Static targets are matched from both ends; the dynamic one, or else the last, takes what is left.
    let middle = targets.iter().position(|&size| size == DYNAMIC).or(targets.len().checked_sub(1))?;
    let mut groups = Groups::from_elem(0..0, targets.len());
    for index in 0..middle {
        let end = (run.start + 1..run.end).find(|&end| product(&shape[run.start..end]) == targets[index])?;
        groups[index] = std::mem::replace(&mut run.start, end)..end;
    }
    for index in (middle + 1..targets.len()).rev() {
        let start = (run.start + 1..run.end).rfind(|&start| product(&shape[start..run.end]) == targets[index])?;
        groups[index] = start..std::mem::replace(&mut run.end, start);
    }
    groups[middle] = run.clone();
    (product(&shape[run]) == targets[middle]).then_some(groups)
}
