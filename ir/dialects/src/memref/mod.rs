//! The `memref` dialect: allocating, viewing and accessing buffers.

pub(crate) mod access;
mod allocation;
mod casts;
mod dma;
mod global;
pub mod layout;
mod metadata;
mod reshape;
mod subview;

pub use access::{AtomicRMW, AtomicYield, Copy, GenericAtomicRMW, Load, Prefetch, Store};
pub(crate) use allocation::verify_sizes_and_symbols;
pub use allocation::{Alloc, Alloca, AllocaScope, AllocaScopeReturn, Dealloc, Realloc};
pub(crate) use casts::BareMap;
pub use casts::{AssumeAlignment, Cast, DistinctObjects, MemorySpaceCast, ReinterpretCast, Transpose, View};
pub use dma::{DmaOperands, DmaStart, DmaWait, Position};
pub use global::{GetGlobal, Global};
pub use metadata::{Dim, ExtractAlignedPointerAsIndex, ExtractStridedMetadata, Rank};
pub use reshape::{CollapseShape, ExpandShape, Reshape};
pub use subview::SubView;
use terrace_ir::MemRefType;
use terrace_ir::decl::prelude::*;

use crate::arith;
use crate::shaped::{
    source_of_same_type, verify_dynamic_sizes, verify_indices, verify_result_type, verify_same_element,
};

/// The `memref` dialect.
pub static DIALECT: Dialect = Dialect {
    ops: &[access::OPS, allocation::OPS, casts::OPS, dma::OPS, global::OPS, metadata::OPS, reshape::OPS, subview::OPS],
    materialize_constant: Some(arith::Constant::materialize),
    ..Dialect::inlinable("memref")
};

attr_value!(pub Alignment: i64 = "an i64 constant that is a power of two",
    |ctx, attr| I64Attr::decode(ctx, attr).filter(|&bytes| bytes > 0 && bytes.count_ones() == 1),
    |bytes| I64Attr::encode(ctx, bytes));

/// The type of a value that the verifier has found to be a ranked memref.
#[track_caller]
pub fn ranked<'c>(ctx: &'c Context, body: &Body, value: Value) -> &'c MemRefType {
    body.type_of(value).as_memref(ctx).expect("the value is a ranked memref; verify the IR first")
}

/// Checks that an op's first operand and its result are in one memory space.
fn verify_same_space(ctx: &Context, body: &Body, op: Op) -> Result<()> {
    let [from, to] = [body.operand(op, 0), body.result(op, 0)].map(|value| body.type_of(value));
    if from.memory_space(ctx) == to.memory_space(ctx) {
        return Ok(());
    }
    let message = format!("cannot change the memory space, from '{}' to '{}'", from.display(ctx), to.display(ctx));
    Err(body.error(op, message).with_help("'memref.memory_space_cast' does that"))
}

/// Checks that an op's first operand and its result, where they are ranked, are row-major and contiguous.
fn verify_plain_layouts(ctx: &Context, body: &Body, op: Op) -> Result<()> {
    for ty in [body.operand(op, 0), body.result(op, 0)].map(|value| body.type_of(value)) {
        let is_plain = ty.as_memref(ctx).is_none_or(|memref| layout::is_identity(ctx, memref));
        ensure!(is_plain, body, op, "needs memrefs without a layout, not '{}'", ty.display(ctx));
    }
    Ok(())
}

/// The interface of an op whose effects do not say all that it does with buffers. The passes that free buffers assume
/// that an op without it may keep any memref operand that it neither reads nor writes.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum BufferRole {
    /// Its result is a new buffer that `memref.dealloc` frees.
    HeapAllocation,
    /// Its memref result has the allocated and the aligned pointer of its first operand.
    View,
    /// It keeps nothing through which its operands' elements can be reached later.
    Inspection,
}
