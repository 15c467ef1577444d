//! The `nvvm` dialect: the instructions of NVIDIA's GPUs that LLVM has intrinsics for.
//!
//! [`Mma`] is the table of what `mma.sync` can do.

mod attrs;
mod matrix;
mod mma;
mod table;
mod threads;

pub use attrs::*;
pub use matrix::*;
pub use mma::*;
pub use table::{Mma, Registers};
use terrace_ir::decl::prelude::*;
pub use threads::*;

use crate::{Func, PointerType, StructType};

/// The `nvvm` dialect.
pub static DIALECT: Dialect = Dialect {
    ops: &[threads::OPS, matrix::OPS, mma::OPS],
    attrs: &[attrs::ATTRS],
    verify_attr: Some(verify_attr),
    verify_argument_attr: Some(verify_argument_attr),
    ..Dialect::inlinable("nvvm")
};

/// Marks the functions that the host can launch.
pub const KERNEL: &str = "nvvm.kernel";

/// An op that not every GPU has.
pub struct Capability {
    /// The oldest compute capability that has it, as the number in `sm_80`.
    pub oldest: fn(&Context, &Body, Op) -> u32,
}

fn verify_attr(ctx: &Context, body: &Body, op: Op, name: Name, value: Attr) -> Result<()> {
    match name.as_str(ctx) {
        KERNEL => {
            // A `func.func` hands its attributes on when it is converted.
            let is_function = body.def(op).interface::<terrace_ir::interfaces::Function>().is_some();
            ensure!(is_function, body, op, "is no function, so it cannot be marked '{KERNEL}'");
        }
        name @ ("nvvm.maxntid" | "nvvm.reqntid" | "nvvm.cluster_dim") => {
            let fits = value.as_dense_array(ctx, Type::I32).is_some_and(|sizes| (1..=3).contains(&sizes.len()));
            ensure!(fits, body, op, "needs '{name}' to be an array<i32: ...> of one to three sizes");
        }
        name @ ("nvvm.minctasm" | "nvvm.maxnreg" | "nvvm.cluster_max_blocks") => {
            ensure!(value.as_i64(ctx).is_some(), body, op, "needs '{name}' to be an integer");
        }
        name @ "nvvm.blocksareclusters" => {
            let has_sizes = ["nvvm.reqntid", "nvvm.cluster_dim"].iter().all(|size| body.attr(ctx, op, size).is_some());
            ensure!(has_sizes, body, op, "needs 'nvvm.reqntid' and 'nvvm.cluster_dim' beside '{name}'");
        }
        _ => {}
    }
    Ok(())
}

fn verify_argument_attr(ctx: &Context, body: &Body, op: Op, name: Name, value: Attr) -> Result<()> {
    let name @ "nvvm.grid_constant" = name.as_str(ctx) else { return Ok(()) };
    ensure!(value == Attr::UNIT, body, op, "gives a value to '{name}', which takes none");
    let Some(function) = body.cast::<Func>(op) else { return Ok(()) };
    ensure!(body.attr(ctx, op, KERNEL).is_some(), body, op, "is not a kernel, so no argument can be '{name}'");
    let mut arguments = function.arg_attrs(ctx, body).unwrap_or_default().iter();
    let by_value = arguments.all(|attrs| attrs.entry(ctx, name).is_none() || attrs.entry(ctx, "llvm.byval").is_some());
    ensure!(by_value, body, op, "needs 'llvm.byval' on each argument that is '{name}'");
    Ok(())
}

/// The type in which an instruction returns these registers.
fn returned(ctx: &Context, registers: &[Type]) -> Type {
    if let [only] = registers { *only } else { StructType::literal(ctx, registers) }
}

fn verify_result(ctx: &Context, body: &Body, op: Op, wanted: Type) -> Result<()> {
    let found = body.type_of(body.result(op, 0));
    ensure!(found == wanted, body, op, "gives '{}', not '{}'", wanted.display(ctx), found.display(ctx));
    Ok(())
}

fn space_of(ctx: &Context, ty: Type) -> Option<MemorySpace> {
    MemorySpace::from_number(PointerType::cast(ctx, ty)?.address_space(ctx).into())
}

const SHARED_POINTER: TypeConstraint =
    TypeConstraint::new("a pointer to shared memory (address space 3)", |ctx, ty| {
        space_of(ctx, ty) == Some(MemorySpace::Shared)
    });
