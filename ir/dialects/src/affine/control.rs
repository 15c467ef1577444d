//! Loops with affine bounds, and conditions that are integer sets.

use terrace_ir::affine::{AffineExpr, AffineMap};
use terrace_ir::decl::prelude::*;
use terrace_ir::interfaces::{Loop, RegionFlow, Speculation, Trips};

use super::apply::{CANNOT_TRAP, divides_safely};
use super::operands::verify_inputs;
use super::{Application, DIALECT, control_syntax as syntax};
use crate::arith::AtomicRMWKind;
use crate::scf::verify::{conditional, loop_signature, match_types};

attr_value!(pub Groups: Vec<i64> = "a tensor of i32 constants with one dimension",
|ctx, attr| {
    let dense = attr.as_dense(ctx).filter(|dense| dense.ty().element(ctx) == Some(Type::I32))?;
    let &[count] = dense.ty().shape(ctx)? else { return None };
    // No loop is this deep, and a splat may claim any length.
    (0..u16::try_from(count).ok()?).map(|index| dense.get(ctx, index.into()).as_i64(ctx)).collect()
},
|sizes| {
    let elements: Vec<_> = sizes.iter().map(|&size| ctx.int(Type::I32, size)).collect();
    ctx.dense(ctx.tensor_type(&[sizes.len() as i64], Type::I32), &elements)
});

ops! {
    /// Counts in constant steps from the greatest result of one map to below the least of another, carrying values.
    For = "affine.for" {
        operands: { lower_operands* = Type::INDEX, upper_operands* = Type::INDEX, inits*: ANY },
        results: { results*: ANY },
        attrs: { lowerBoundMap: AffineMapAttr, upperBoundMap: AffineMapAttr, step: IndexAttr },
        regions: { body },
        traits: [RECURSIVE_EFFECTS, ALLOCATION_SCOPE],
        interfaces: [RegionFlow::CARRYING_LOOP, COUNTED, ENDS],
        implicit_terminator: Yield,
        parse: syntax::parse_for,
        print: syntax::print_for,
        verify: verify_for,
    }

    /// Runs its first region if its operands are in a set, or else the second, which may be empty without results.
    If = "affine.if" {
        operands: { operands* = Type::INDEX },
        results: { results*: ANY },
        attrs: { condition: IntegerSetAttr },
        regions: { then_region as "then", else_region as "else" },
        traits: [RECURSIVE_EFFECTS, NO_REGION_ARGUMENTS],
        interfaces: [BRANCHES, CANNOT_TRAP],
        implicit_terminator: Yield,
        parse: syntax::parse_if,
        print: syntax::print_if,
        verify: [conditional, verify_if],
    }

    /// Runs its body for each point of a grid, in any order, and reduces what it yields. One map holds all the lower
    /// bounds and one all the upper; the groups say how many of its results belong to each dimension.
    Parallel = "affine.parallel" {
        operands: { operands* = Type::INDEX },
        results: { results*: ANY },
        attrs: {
            reductions: ArrayOf<AtomicRMWKind>,
            lowerBoundsMap: AffineMapAttr,
            lowerBoundsGroups: Groups,
            upperBoundsMap: AffineMapAttr,
            upperBoundsGroups: Groups,
            steps: ArrayOf<I64Attr>,
        },
        regions: { body },
        traits: [RECURSIVE_EFFECTS, ALLOCATION_SCOPE],
        interfaces: [Loop::UNCOUNTED],
        implicit_terminator: Yield,
        parse: syntax::parse_parallel,
        print: syntax::print_parallel,
        verify: [verify_grid, verify_reductions],
    }

    /// Ends a region, and hands values to the op around it.
    Yield = "affine.yield" {
        operands: { values*: ANY },
        traits: [RETURN_LIKE, PURE],
        parents: [For, If, Parallel],
        format: "%attrs{ $values : %type(values)}",
        verify: verify_yield,
    }
}

const BRANCHES: RegionFlow =
    RegionFlow { on_entry: |_, body, op, _| RegionFlow::one_of(body, op, None), ..RegionFlow::ONCE };

const COUNTED: Loop = Loop { trips: |ctx, body, op| Trips::from_count(For(op).trip_count(ctx, body)) };

/// With a larger step, the counter may wrap round.
const ENDS: Speculation =
    Speculation { is_safe: |ctx, body, op| For(op).step(ctx, body) == 1 && divides_safely(ctx, body, op) };

impl For {
    /// How often the body runs, if that is known now.
    pub fn trip_count(self, ctx: &Context, body: &Body) -> Option<u64> {
        let bounds = |map: &AffineMap, operands: &[Value]| {
            let input = |leaf: &AffineExpr| body.constant_int(ctx, operands[map.position_of(leaf)?]);
            map.results.iter().map(|result| result.evaluate(&input)).collect::<Option<Vec<_>>>()
        };
        let lower = bounds(self.lower_bound_map(ctx, body), self.lower_operands(body))?.into_iter().max()?;
        let upper = bounds(self.upper_bound_map(ctx, body), self.upper_operands(body))?.into_iter().min()?;
        Some(upper.max(lower).abs_diff(lower).div_ceil(self.step(ctx, body) as u64))
    }
}

/// The lower or the upper bounds of a parallel loop.
pub(super) struct Bounds<'a> {
    pub map: &'a AffineMap,
    pub operands: &'a [Value],
    groups: Vec<i64>,
}

impl<'a> Bounds<'a> {
    /// The results of the map for each dimension.
    pub fn groups(&self) -> impl Iterator<Item = &'a [AffineExpr]> {
        let mut rest = &self.map.results[..];
        self.groups.iter().map_while(move |&count| rest.split_off(..count as usize))
    }
}

impl Parallel {
    pub(super) fn bounds<'a>(self, ctx: &'a Context, body: &'a Body) -> [Bounds<'a>; 2] {
        let (map, operands) = (self.lower_bounds_map(ctx, body), self.operands(body));
        let (lower, upper) = operands.split_at(map.inputs().min(operands.len()));
        [
            Bounds { map, operands: lower, groups: self.lower_bounds_groups(ctx, body) },
            Bounds {
                map: self.upper_bounds_map(ctx, body),
                operands: upper,
                groups: self.upper_bounds_groups(ctx, body),
            },
        ]
    }

    /// For each dimension, its lower bounds and its upper bounds.
    pub fn ranges(self, ctx: &Context, body: &Body) -> Vec<[Application; 2]> {
        let [lower, upper] = self.bounds(ctx, body).map(|bounds| {
            let all = Application::new(bounds.map, bounds.operands);
            bounds.groups().map(|group| Application { results: group.to_vec(), ..all.clone() }).collect::<Vec<_>>()
        });
        lower.into_iter().zip(upper).map(Into::into).collect()
    }

    /// The step of each dimension.
    pub fn step_sizes(self, ctx: &Context, body: &Body) -> Vec<i64> {
        self.steps(ctx, body).iter().filter_map(|step| step.as_i64(ctx)).collect()
    }

    /// How each result combines what the iterations yield.
    pub fn reduction_kinds(self, ctx: &Context, body: &Body) -> Vec<AtomicRMWKind> {
        self.reductions(ctx, body).iter().filter_map(|&kind| AtomicRMWKind::decode(ctx, kind)).collect()
    }
}

fn verify_bound(ctx: &Context, body: &Body, op: Op, what: &str, map: &AffineMap, operands: &[Value]) -> Result<()> {
    verify_inputs(ctx, body, op, what, (map.dims as usize, map.inputs()), operands)
}

fn verify_step(body: &Body, op: Op, step: i64) -> Result<()> {
    ensure!(step > 0, body, op, "has the step {step}; steps must be positive");
    Ok(())
}

fn verify_for(ctx: &Context, body: &Body, op: For) -> Result<()> {
    loop_signature(ctx, body, op.0, op.inits(body), vec![Type::INDEX], true)?;
    for (what, map, operands) in [
        ("its lower bound", op.lower_bound_map(ctx, body), op.lower_operands(body)),
        ("its upper bound", op.upper_bound_map(ctx, body), op.upper_operands(body)),
    ] {
        ensure!(!map.results.is_empty(), body, op, "needs the map of {what} to have a result");
        verify_bound(ctx, body, op.0, what, map, operands)?;
    }
    verify_step(body, op.0, op.step(ctx, body))
}

fn verify_if(ctx: &Context, body: &Body, op: If) -> Result<()> {
    let set = op.condition(ctx, body);
    let counts = (set.dims as usize, set.dims as usize + set.symbols as usize);
    verify_inputs(ctx, body, op.0, "its condition", counts, op.operands(body))
}

fn verify_grid(ctx: &Context, body: &Body, op: Parallel) -> Result<()> {
    let steps = op.step_sizes(ctx, body);
    let variables = body.entry_block(op.body(body)).map(|block| body.types_of(body.arguments(block)));
    let fits = variables.is_some_and(|types| *types == vec![Type::INDEX; steps.len()]);
    ensure!(fits, body, op, "has {}, and needs its body to take an index for each", plural(steps.len(), "step"));
    for (what, bounds) in ["its lower bounds", "its upper bounds"].into_iter().zip(op.bounds(ctx, body)) {
        let Bounds { map, operands, groups } = bounds;
        let (rank, found) = (|| plural(steps.len(), "dimension"), groups.len());
        ensure!(found == steps.len(), body, op, "has {}, but {what} are for {found}", rank());
        ensure!(groups.iter().all(|&count| count > 0), body, op, "needs each of {what} to have an expression");
        let (wanted, found) = (groups.iter().sum::<i64>() as usize, map.results.len());
        ensure!(wanted == found, body, op, "needs the map of {what} to have {}, not {found}", plural(wanted, "result"));
        verify_bound(ctx, body, op.0, what, map, operands)?;
    }
    steps.into_iter().try_for_each(|step| verify_step(body, op.0, step))
}

fn verify_reductions(ctx: &Context, body: &Body, op: Parallel) -> Result<()> {
    let (kinds, types) = (op.reduction_kinds(ctx, body), body.result_types(op.0));
    let results = || plural(types.len(), "result");
    ensure!(kinds.len() == types.len(), body, op, "has {}, but {}", results(), plural(kinds.len(), "reduction"));
    for (kind, &ty) in kinds.into_iter().zip(&types) {
        let is_number = if kind.is_float() { ty.is_float(ctx) } else { ty.int_width(ctx).is_some() };
        let fits = is_number || kind == AtomicRMWKind::Assign;
        ensure!(fits, body, op, "cannot reduce '{}' with '{}'", ty.display(ctx), kind.keyword());
    }
    Ok(())
}

fn verify_yield(ctx: &Context, body: &Body, op: Yield) -> Result<()> {
    let results = body.parent_op(op.0).map(|parent| body.result_types(parent)).unwrap_or_default();
    match_types(ctx, body, op.0, ("its values", op.values(body)), ("the results of the op around it", &results))
}
