//! The `checked` dialect, which is Terrace's own: the checks that a program makes of itself while it runs.

use terrace_ir::decl::prelude::*;

use crate::memref::BufferRole;

/// The dialect, for [`Context::register`].
pub static DIALECT: Dialect = Dialect { ops: &[OPS], ..Dialect::inlinable("checked") };

/// A unit attribute on a `memref.dealloc`: the buffer is held back for a while, during which [`IsLive`] is false.
pub const QUARANTINE: &str = "checked.quarantine";

/// A unit attribute on a function: a program starts there, so what it has not freed when that returns has leaked.
pub const ENTRY: &str = "checked.entry";

/// The most values that a [`Require`] can show.
pub const MAX_VALUES: usize = 4;

ops! {
    /// Stops the program unless the condition holds. Each `{}` in the message shows the next value, and each `{freed}`
    /// the line that freed the buffer at that address.
    Require = "checked.require" {
        operands: { condition = Type::I1, values* = Type::INDEX },
        attrs: { message: StrAttr },
        effects: [Write],
        format: " $condition, $message[$values]%attrs",
        verify: verify_count,
    }

    /// The address at which a memref's buffer was allocated, which all its views share.
    Address = "checked.address" {
        operands: { memref: ANY_MEMREF },
        results: { result = Type::INDEX },
        traits: [PURE],
        interfaces: [BufferRole::Inspection],
        format: " $memref%attrs : %type(memref)",
    }

    /// False if the buffer at an address is known to be freed.
    IsLive = "checked.is_live" {
        operands: { address = Type::INDEX },
        results: { result = Type::I1 },
        effects: [Read],
        format: " $address%attrs",
    }

    /// Starts a run, with no buffers tracked.
    Start = "checked.start" { effects: [Write], format: "%attrs" }

    /// Notes that a new buffer has to be freed.
    Track = "checked.track" {
        operands: { memref: MEMREF },
        effects: [Write],
        interfaces: [BufferRole::Inspection],
        format: " $memref%attrs : %type(memref)",
    }

    /// Notes that the buffer at an address may be freed or kept by code that is not checked.
    Forget = "checked.forget" { operands: { address = Type::INDEX }, effects: [Write], format: " $address%attrs" }

    /// Ends a run, and stops the program if a tracked buffer is left.
    Finish = "checked.finish" { effects: [Write], format: "%attrs" }
}

fn verify_count(_: &Context, body: &Body, op: Require) -> Result<()> {
    ensure!(op.values(body).len() <= MAX_VALUES, body, op, "can show at most {MAX_VALUES} values");
    Ok(())
}
