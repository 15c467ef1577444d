//! Where control goes: along branches, through regions and round loops.

use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use super::is_effect_free;
use crate::decl::Traits;
use crate::{Attr, Body, Context, Op, Region, Value};

/// For each operand of an op, the constant that it is known to be. It may be cut short, or empty.
pub type Constants<'a> = &'a [Option<Attr>];

/// The truth of the first operand, if that is known.
pub fn known_condition(constants: Constants<'_>) -> Option<bool> {
    (*constants.first()?)?.as_bool()
}

/// A branch whose operands decide where it goes.
pub struct Choice {
    /// The number of the successor that is taken, if the constants tell.
    pub successor: fn(&Context, &Body, Op, Constants<'_>) -> Option<usize>,
}

impl Choice {
    /// To the first successor if the first operand is true, and otherwise to the second.
    pub const CONDITION: Self = Self { successor: |_, _, _, constants| Some((!known_condition(constants)?).into()) };

    /// To the first successor, unless the first operand is among the `case_values`, which stand for the others.
    pub const SWITCH: Self = Self {
        successor: |ctx, body, op, constants| {
            let flag = (*constants.first()?)?.as_int(ctx)?;
            let Some(values) = body.attr(ctx, op, "case_values") else { return Some(0) };
            let values = values.as_dense(ctx)?;
            let is_match = |&successor: &usize| values.get(ctx, successor - 1).as_int(ctx) == Some(flag);
            Some((1..body.successors(op).len()).find(is_match).unwrap_or(0))
        },
    };
}

/// A step from an op, or from a terminator in one of its regions, into one of its regions or out to its results.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct RegionEdge {
    /// None leaves the op.
    pub region: Option<Region>,
    /// The operands of the source that are passed on. They become the last [`Self::inputs`]; any before those, such as
    /// a loop's counter, come from the op itself.
    pub operands: Range<usize>,
}

/// All the steps that control may take from one place.
pub type RegionEdges = SmallVec<[RegionEdge; 2]>;

impl RegionEdge {
    /// A step into a region, with these operands.
    pub fn enter(region: Region, operands: Range<usize>) -> Self {
        Self { region: Some(region), operands }
    }

    /// A step out of the op, with these operands as its results.
    pub fn leave(operands: Range<usize>) -> Self {
        Self { region: None, operands }
    }

    /// The arguments of the region that the edge enters, or the results of the `op` that it leaves.
    pub fn inputs(&self, body: &Body, op: Op) -> SmallVec<[Value; 4]> {
        match self.region {
            Some(region) => body.entry_block(region).map_or(&[][..], |entry| body.arguments(entry)).into(),
            None => body.results(op).collect(),
        }
    }
}

/// An op that runs its regions in place, one after another, and ends when they have. An op whose regions run side by
/// side, later or on another device does not have this interface.
pub struct RegionFlow {
    /// Where control may go when the op starts, given the constants among its operands.
    pub on_entry: fn(&Context, &Body, Op, Constants<'_>) -> RegionEdges,
    /// Where it may go from a terminator, the second op, that [ends](Self::is_exit) one of the regions. The constants
    /// are those among the terminator's operands.
    pub on_exit: fn(&Context, &Body, Op, Op, Constants<'_>) -> RegionEdges,
}

impl RegionFlow {
    /// Runs its first region once, without arguments, and gives what that yields.
    pub const ONCE: Self = Self {
        on_entry: |_, body, op, _| smallvec![RegionEdge::enter(body.regions(op)[0], 0..0)],
        on_exit: |_, body, _, exit, _| smallvec![RegionEdge::leave(0..body.operands(exit).len())],
    };

    /// A [`Loop`] with one region. Its last operands, one for each result, are carried from each iteration to the next.
    pub const CARRYING_LOOP: Self = Self {
        on_entry: |ctx, body, op, _| {
            let count = body.operands(op).len();
            let (carried, trips) = (count - body.results(op).len()..count, Loop::trips_of(ctx, body, op));
            let enter = (trips != Trips::None).then(|| RegionEdge::enter(body.regions(op)[0], carried.clone()));
            enter.into_iter().chain((!trips.is_some()).then(|| RegionEdge::leave(carried))).collect()
        },
        on_exit: |ctx, body, op, exit, _| {
            let (carried, repeats) = (0..body.operands(exit).len(), Loop::trips_of(ctx, body, op) != Trips::One);
            let again = repeats.then(|| RegionEdge::enter(body.regions(op)[0], carried.clone()));
            again.into_iter().chain([RegionEdge::leave(carried)]).collect()
        },
    };

    /// The edges of an op that runs one of its regions, without arguments: that with the number `chosen`, or any.
    /// An empty region does nothing.
    pub fn one_of(body: &Body, op: Op, chosen: Option<usize>) -> RegionEdges {
        let regions = chosen.map_or(body.regions(op), |index| &body.regions(op)[index..=index]);
        let edge = |&region: &Region| RegionEdge { region: body.entry_block(region).map(|_| region), operands: 0..0 };
        regions.iter().map(edge).collect()
    }

    /// Whether the op hands control back to the op around it.
    pub fn is_exit(body: &Body, op: Op) -> bool {
        let def = body.def(op);
        def.has(Traits::RETURN_LIKE)
            || (def.has(Traits::TERMINATOR) && def.successors.is_empty() && !def.parents.is_empty())
    }
}

/// What is known of how often a loop runs its body.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Trips {
    /// The body never runs.
    None,
    /// It runs exactly once.
    One,
    /// It runs once or more.
    AtLeastOne,
    /// It may run any number of times, or never.
    Unknown,
}

impl Trips {
    /// Whether the body certainly runs.
    pub fn is_some(self) -> bool {
        matches!(self, Self::One | Self::AtLeastOne)
    }

    /// What follows from an exact count, if there is one.
    pub fn from_count(count: Option<u64>) -> Self {
        match count {
            Some(0) => Self::None,
            Some(1) => Self::One,
            Some(_) => Self::AtLeastOne,
            None => Self::Unknown,
        }
    }
}

/// An op whose regions may run many times, so that what they compute alike each time can be computed before it. The
/// iterations run in order only if it also has a [`RegionFlow`].
pub struct Loop {
    /// What is known of the op's number of iterations.
    pub trips: fn(&Context, &Body, Op) -> Trips,
}

impl Loop {
    /// For a loop that never knows its number of iterations.
    pub const UNCOUNTED: Self = Self { trips: |_, _, _| Trips::Unknown };

    /// What is known of any op; [`Trips::Unknown`] if it is not a loop.
    pub fn trips_of(ctx: &Context, body: &Body, op: Op) -> Trips {
        body.def(op).interface::<Self>().map_or(Trips::Unknown, |this| (this.trips)(ctx, body, op))
    }
}

/// Says, in place of [`Traits::PURE`], whether an op without effects always ends and cannot trap. It speaks of the op
/// itself, and not of those inside it.
pub struct Speculation {
    /// Whether the op may run where the program would not have run it.
    pub is_safe: fn(&Context, &Body, Op) -> bool,
}

impl Speculation {
    /// For an op that is always safe.
    pub const SAFE: Self = Self { is_safe: |_, _, _| true };
    /// For an op that never is.
    pub const UNSAFE: Self = Self { is_safe: |_, _, _| false };
    /// For a division or a remainder whose second operand is the divisor.
    pub const UNSIGNED_DIVISION: Self = Self { is_safe: |ctx, body, op| has_safe_divisor(ctx, body, op, false) };
    /// As [`Self::UNSIGNED_DIVISION`]; dividing by -1 may overflow too.
    pub const SIGNED_DIVISION: Self = Self { is_safe: |ctx, body, op| has_safe_divisor(ctx, body, op, true) };
}

fn has_safe_divisor(ctx: &Context, body: &Body, op: Op, signed: bool) -> bool {
    let divisor = body.constant(ctx, body.operand(op, 1));
    let divisor = divisor.and_then(|divisor| divisor.as_splat(ctx).unwrap_or(divisor).as_int(ctx));
    divisor.is_some_and(|divisor| !(divisor.is_zero() || signed && divisor.is_all_ones()))
}

/// Whether the op, with all that is inside it, may run where it would not have.
pub fn is_speculatable(ctx: &Context, body: &Body, op: Op) -> bool {
    let is_safe = |op| match body.def(op).interface::<Speculation>() {
        Some(speculation) => (speculation.is_safe)(ctx, body, op),
        None => body.has_trait(op, Traits::PURE),
    };
    let mut safe = is_safe(op) && is_effect_free(ctx, body, op);
    if safe {
        body.walk(op, &mut |nested| safe &= is_safe(nested));
    }
    safe
}
