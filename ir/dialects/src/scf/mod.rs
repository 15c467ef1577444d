//! The `scf` dialect: loops and conditionals whose bodies are regions.

mod build;
mod flow;
pub(crate) mod syntax;
pub(crate) mod verify;

use terrace_ir::decl::prelude::*;
use terrace_ir::interfaces::{Loop, RegionFlow, Speculation};

use crate::mixed::{self, Extent};

/// The `scf` dialect.
pub static DIALECT: Dialect = Dialect { ops: &[OPS], ..Dialect::inlinable("scf") };

ops! {
    /// Counts from a lower bound to below an upper one, carrying values from each iteration to the next.
    For = "scf.for" {
        operands: { lower: INT_OR_INDEX, upper = same(lower), step = same(lower), inits*: ANY },
        results: { results*: ANY },
        attrs: { is_unsigned as "unsignedCmp": Flag },
        regions: { body },
        traits: [RECURSIVE_EFFECTS, ALLOCATION_SCOPE],
        interfaces: [RegionFlow::CARRYING_LOOP, flow::COUNTED, flow::ENDS],
        implicit_terminator: Yield,
        parse: syntax::parse_for,
        print: syntax::print_for,
        verify: verify::for_loop,
        verify_regions: verify::yields_results,
    }

    /// Runs one of two regions. The second may be empty if there are no results.
    If = "scf.if" {
        operands: { condition = Type::I1 },
        results: { results*: ANY },
        regions: { then_region as "then", else_region as "else" },
        traits: [RECURSIVE_EFFECTS, NO_REGION_ARGUMENTS],
        interfaces: [flow::IF, Speculation::SAFE],
        implicit_terminator: Yield,
        parse: syntax::parse_if,
        print: syntax::print_if,
        verify: verify::conditional,
        verify_regions: verify::yields_results,
    }

    /// Runs `before`, and while that ends with a true condition, `after` and `before` again.
    While = "scf.while" {
        operands: { inits*: ANY },
        results: { results*: ANY },
        regions: { before, after },
        traits: [RECURSIVE_EFFECTS, SINGLE_BLOCK],
        interfaces: [flow::WHILE, Loop::UNCOUNTED],
        parse: syntax::parse_while,
        print: syntax::print_while,
        verify: verify::while_loop,
    }

    /// Ends the first region of an `scf.while`. The values go to the second region, or become the results.
    Condition = "scf.condition" {
        operands: { condition = Type::I1, values*: ANY },
        traits: [TERMINATOR, PURE],
        parents: [While],
        format: "($condition)%attrs{ $values : %type(values)}",
    }

    /// Runs a region once. It may have several blocks, and yield from any of them.
    ExecuteRegion = "scf.execute_region" {
        results: { results*: ANY },
        attrs: { no_inline: Flag },
        regions: { body },
        traits: [RECURSIVE_EFFECTS, NO_REGION_ARGUMENTS],
        interfaces: [RegionFlow::ONCE],
        parse: syntax::parse_execute_region,
        print: syntax::print_execute_region,
        verify: verify::has_blocks,
        verify_regions: verify::yields_results,
    }

    /// Runs the region of the case that equals an index, or else the default one.
    IndexSwitch = "scf.index_switch" {
        operands: { index = Type::INDEX },
        results: { results*: ANY },
        attrs: { cases: I64Array },
        regions: { default_region as "default", case_regions* },
        traits: [RECURSIVE_EFFECTS, NO_REGION_ARGUMENTS],
        interfaces: [flow::SWITCH, Speculation::SAFE],
        implicit_terminator: Yield,
        parse: syntax::parse_index_switch,
        print: syntax::print_index_switch,
        verify: verify::index_switch,
        verify_regions: verify::yields_results,
    }

    /// Ends a region, and hands values to the op around it.
    Yield = "scf.yield" {
        operands: { values*: ANY },
        traits: [RETURN_LIKE, PURE],
        parents: [ExecuteRegion, For, If, IndexSwitch, While],
        format: "%attrs{ $values : %type(values)}",
    }

    /// Runs its body for each point of a grid, in any order or at once. Its results are reductions.
    Parallel = "scf.parallel" {
        operands: { lower* = Type::INDEX, upper* = Type::INDEX, steps* = Type::INDEX, inits*: ANY },
        results: { results*: ANY },
        regions: { body },
        traits: [RECURSIVE_EFFECTS, ALLOCATION_SCOPE],
        interfaces: [Loop::UNCOUNTED],
        implicit_terminator: Reduce,
        parse: syntax::parse_parallel,
        print: syntax::print_parallel,
        verify: verify::parallel,
    }

    /// Ends the body of an `scf.parallel`. Each value has a region that combines two such values into one.
    Reduce = "scf.reduce" {
        operands: { values*: ANY },
        regions: { combiners* },
        traits: [TERMINATOR, RECURSIVE_EFFECTS, SINGLE_BLOCK],
        parents: [Parallel],
        format: "{($values : %type(values))} $combiners%attrs",
        verify_regions: verify::reduce,
    }

    /// Ends a region of an `scf.reduce` with the combined value.
    ReduceReturn = "scf.reduce.return" {
        operands: { value: ANY },
        traits: [TERMINATOR, PURE],
        parents: [Reduce],
        format: " $value%attrs : %type(value)",
        verify: verify::reduce_return,
    }

    /// Runs its body for each point of a grid, as if on a thread of its own. The threads fill in shared tensors.
    Forall = "scf.forall" {
        operands: {
            dynamic_lower* = Type::INDEX,
            dynamic_upper* = Type::INDEX,
            dynamic_steps* = Type::INDEX,
            outputs*: TENSOR,
        },
        results: { results*: ANY },
        attrs: {
            static_lower as "staticLowerBound": I64Array,
            static_upper as "staticUpperBound": I64Array,
            static_steps as "staticStep": I64Array,
            mapping?: ArrayAttr,
        },
        regions: { body },
        traits: [RECURSIVE_EFFECTS, ALLOCATION_SCOPE],
        interfaces: [Loop::UNCOUNTED],
        implicit_terminator: InParallel,
        parse: syntax::parse_forall,
        print: syntax::print_forall,
        verify: verify::forall,
    }

    /// Ends the body of an `scf.forall`, and holds the ops that write a thread's part of the shared tensors.
    InParallel = "scf.forall.in_parallel" {
        regions: { body },
        traits: [TERMINATOR, PURE, SINGLE_BLOCK, NO_TERMINATOR, GRAPH_REGIONS, NO_REGION_ARGUMENTS],
        parents: [Forall],
        format: " $body%attrs",
        verify: verify::in_parallel,
    }
}

/// The interface of an op that may stand in an `scf.forall.in_parallel`.
pub struct ParallelUpdate {
    /// The shared tensor that it writes into. It is asked before the op is verified, so there may be none.
    pub destination: fn(&Body, Op) -> Option<Value>,
}

/// The block of a region that has just one, as most regions of this dialect do once verified.
pub fn only_block(body: &Body, region: Region) -> Block {
    body.entry_block(region).expect("a region of an scf op has no block; verify the IR first")
}

/// The op that ends the region's [only block](only_block).
pub fn terminator(body: &Body, region: Region) -> Op {
    body.last_op(only_block(body, region)).expect("a block of an scf op is empty; verify the IR first")
}

/// The operands of the region's [`terminator`].
pub fn yielded(body: &Body, region: Region) -> &[Value] {
    body.operands(terminator(body, region))
}

/// The arguments of the region's [only block](only_block).
pub fn arguments(body: &Body, region: Region) -> &[Value] {
    body.arguments(only_block(body, region))
}

impl For {
    /// The counter, which is its block's first argument.
    pub fn induction_variable(self, body: &Body) -> Value {
        arguments(body, self.body(body))[0]
    }

    /// The body's arguments for the carried values.
    pub fn carried(self, body: &Body) -> &[Value] {
        &arguments(body, self.body(body))[1..]
    }
}

/// One dimension of a grid: from `lower` in steps to below `upper`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Axis {
    /// The first index.
    pub lower: Extent,
    /// The bound, which is never reached.
    pub upper: Extent,
    /// The distance between indices.
    pub step: Extent,
}

impl Axis {
    /// With constants in the place of the values that are constant.
    #[must_use]
    pub fn folded(self, ctx: &Context, body: &Body) -> Self {
        let [lower, upper, step] = [self.lower, self.upper, self.step].map(|extent| extent.folded(ctx, body));
        Self { lower, upper, step }
    }

    /// How many points it has, if that is known now.
    pub fn trip_count(self, ctx: &Context, body: &Body) -> Option<u64> {
        let Self { lower, upper, step } = self.folded(ctx, body);
        if lower == upper {
            return Some(0);
        }
        let (lower, upper) = (lower.as_constant()?, upper.as_constant()?);
        if upper < lower {
            return Some(0);
        }
        step.as_constant().filter(|&step| step > 0).map(|step| upper.abs_diff(lower).div_ceil(step as u64))
    }
}

impl Parallel {
    /// The bounds and the step of each dimension.
    pub fn axes(self, body: &Body) -> Vec<Axis> {
        let axis = |((&lower, &upper), &step): ((&Value, &Value), &Value)| Axis {
            lower: lower.into(),
            upper: upper.into(),
            step: step.into(),
        };
        self.lower(body).iter().zip(self.upper(body)).zip(self.steps(body)).map(axis).collect()
    }

    /// Its terminator, which holds the reductions.
    pub fn reduce(self, body: &Body) -> Reduce {
        Reduce(terminator(body, self.body(body)))
    }
}

impl Forall {
    /// The bounds and the step of each dimension.
    pub fn axes(self, ctx: &Context, body: &Body) -> Vec<Axis> {
        let lower = mixed::merge(self.static_lower(ctx, body), self.dynamic_lower(body));
        let upper = mixed::merge(self.static_upper(ctx, body), self.dynamic_upper(body));
        let steps = mixed::merge(self.static_steps(ctx, body), self.dynamic_steps(body));
        lower.into_iter().zip(upper).zip(steps).map(|((lower, upper), step)| Axis { lower, upper, step }).collect()
    }

    /// The body's arguments for the shared tensors, which follow the induction variables.
    pub fn shared(self, body: &Body) -> &[Value] {
        let arguments = arguments(body, self.body(body));
        &arguments[arguments.len() - self.outputs(body).len()..]
    }
}
