//! Builders that fill an op's regions by calling closures, and end them with what those return.

use terrace_ir::decl::prelude::*;

use super::{Axis, Condition, For, Forall, If, InParallel, Parallel, Reduce, While, Yield};
use crate::mixed::{self, Extents};

/// Gives the region a block, which `fill` fills and which yields what it returns.
fn fill_and_yield<V: AsRef<[Value]>>(
    b: &mut Builder<'_>,
    region: Region,
    types: &[Type],
    fill: impl FnOnce(&mut Builder<'_>, &[Value]) -> V,
) {
    b.with_new_block(region, types, |b, arguments| {
        let values = fill(b, arguments);
        Yield::build(b, values.as_ref());
    });
}

impl For {
    /// Builds a loop. `fill` gets the induction variable and the carried values, and returns the next carried values.
    pub fn define<V: AsRef<[Value]>>(
        b: &mut Builder<'_>,
        [lower, upper, step]: [Value; 3],
        inits: &[Value],
        fill: impl FnOnce(&mut Builder<'_>, Value, &[Value]) -> V,
    ) -> Self {
        let mut types = b.types_of(inits);
        let op = Self::build(b, &types, lower, upper, step, inits);
        types.insert(0, b.type_of(lower));
        fill_and_yield(b, op.body(b), &types, |b, arguments| fill(b, arguments[0], &arguments[1..]));
        op
    }
}

impl If {
    /// Builds a conditional without results or an else branch.
    pub fn when(b: &mut Builder<'_>, condition: Value, then: impl FnOnce(&mut Builder<'_>)) -> Self {
        let op = Self::build(b, &[], condition);
        fill_and_yield(b, op.then_region(b), &[], |b, _| {
            then(b);
            []
        });
        op
    }

    /// Builds a conditional whose branches return its results, which have these types.
    pub fn define<T: AsRef<[Value]>, E: AsRef<[Value]>>(
        b: &mut Builder<'_>,
        types: &[Type],
        condition: Value,
        then: impl FnOnce(&mut Builder<'_>) -> T,
        otherwise: impl FnOnce(&mut Builder<'_>) -> E,
    ) -> Self {
        let op = Self::build(b, types, condition);
        fill_and_yield(b, op.then_region(b), &[], |b, _| then(b));
        fill_and_yield(b, op.else_region(b), &[], |b, _| otherwise(b));
        op
    }
}

impl While {
    /// Builds a loop with results of these types. `before` returns the condition and the values for `after` or for
    /// the results; `after` returns the next values for `before`.
    pub fn define<B: AsRef<[Value]>, A: AsRef<[Value]>>(
        b: &mut Builder<'_>,
        types: &[Type],
        inits: &[Value],
        before: impl FnOnce(&mut Builder<'_>, &[Value]) -> (Value, B),
        after: impl FnOnce(&mut Builder<'_>, &[Value]) -> A,
    ) -> Self {
        let op = Self::build(b, types, inits);
        let (region, init_types) = (op.before(b), b.types_of(inits));
        b.with_new_block(region, &init_types, |b, arguments| {
            let (condition, values) = before(b, arguments);
            Condition::build(b, condition, values.as_ref());
        });
        fill_and_yield(b, op.after(b), types, after);
        op
    }
}

impl Parallel {
    /// Builds a loop without reductions. `fill` gets the induction variables.
    pub fn define(
        b: &mut Builder<'_>,
        [lower, upper, steps]: [&[Value]; 3],
        fill: impl FnOnce(&mut Builder<'_>, &[Value]),
    ) -> Self {
        let op = Self::build(b, &[], lower, upper, steps, &[]);
        let (region, types) = (op.body(b), b.types_of(lower));
        b.with_new_block(region, &types, |b, arguments| {
            fill(b, arguments);
            Reduce::build(b, &[]);
        });
        op
    }
}

impl Forall {
    /// Creates the op, with an empty region.
    pub fn over(b: &mut Builder<'_>, axes: &[Axis], outputs: &[Value]) -> Self {
        let split = |part: fn(&Axis) -> mixed::Extent| mixed::split(&axes.iter().map(part).collect::<Extents>());
        let (lower, upper, steps) = (split(|axis| axis.lower), split(|axis| axis.upper), split(|axis| axis.step));
        let types = b.types_of(outputs);
        Self::build(b, &types, &lower.1, &upper.1, &steps.1, outputs, &lower.0, &upper.0, &steps.0)
    }
}

impl InParallel {
    /// Creates the op, with an empty block.
    pub fn empty(b: &mut Builder<'_>) -> Self {
        let op = Self::build(b);
        let (region, loc) = (op.body(b), b.loc);
        b.append_block(region, &[], loc);
        op
    }
}
