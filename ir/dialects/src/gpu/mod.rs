//! The `gpu` dialect: kernels, what runs in them, and the host's allocations, copies and launches.

mod attrs;
mod device;
mod host;
mod kernels;
mod launch;

pub use attrs::*;
pub use device::*;
pub use host::*;
pub use kernels::*;
pub use launch::*;
use terrace_ir::decl::prelude::*;

/// The `gpu` dialect.
pub static DIALECT: Dialect = Dialect {
    ops: &[device::OPS, host::OPS, kernels::OPS, launch::OPS],
    types: &[host::TYPES],
    attrs: &[attrs::ATTRS],
    verify_attr: Some(verify_attr),
    ..Dialect::inlinable("gpu")
};

/// Marks the functions that the host can launch.
pub const KERNEL: &str = "gpu.kernel";

/// Marks a module that holds launches and the `gpu.module`s that they name.
pub const CONTAINER: &str = "gpu.container_module";

/// Whether the op is one of those that run in a kernel.
pub fn is_device_op(def: &OpDef) -> bool {
    device::OPS.contains(&def)
}

fn verify_attr(ctx: &Context, body: &Body, op: Op, name: Name, value: Attr) -> Result<()> {
    match name.as_str(ctx) {
        CONTAINER => {
            let is_module = body.is::<terrace_ir::builtin::Module>(op);
            ensure!(is_module, body, op, "is no 'builtin.module', so it cannot be marked '{CONTAINER}'");
        }
        name @ ("gpu.known_block_size" | "gpu.known_grid_size" | "gpu.known_cluster_size") => {
            ensure!(Sizes::decode(ctx, value).is_some(), body, op, "needs '{name}' to be {}", Sizes::DESCRIPTION);
        }
        _ => {}
    }
    Ok(())
}
