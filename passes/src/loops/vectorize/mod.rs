//! Vectorisation: several iterations of a loop, its *lanes*, go through the body in step.
//!
//! The loop need not be innermost, if the loops inside it have the same bounds in all lanes. `plan` decides how each
//! value is held and what that costs, `widths` how narrow integers can be, and `conflicts` whether it is legal. `emit`
//! builds the new loop, with `lanes` converting between forms. The old loop does the iterations that are left.
//! Nothing depends on the target, so that every back end adds up floats in the same order.

mod conflicts;
mod costs;
mod emit;
mod functions;
mod lanes;
mod plan;
mod widths;

pub(super) use plan::Plan;

/// The register that lanes are counted for.
const REGISTER_BITS: u32 = 128;

/// How a value of the old loop is held in the new one.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// One scalar for all lanes.
    Shared,
    /// An integer that grows by this much from lane to lane. Only the first lane's is computed.
    Stepping(i64),
    Vector(Width),
    /// A scalar for each lane.
    Scalars,
}

/// The lanes of a vector. Those of an integer may be narrower than its type, and are then extended as `signed` says.
#[derive(Clone, Copy, PartialEq)]
struct Width {
    bits: u32,
    signed: bool,
}

impl Width {
    fn signed(bits: u32) -> Self {
        Self { bits, signed: true }
    }
}

/// How the lanes of an access lie in memory.
#[derive(Clone, Copy, PartialEq)]
enum Pattern {
    /// This many elements apart.
    Strided(i64),
    Scattered,
}
