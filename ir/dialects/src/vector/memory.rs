//! Moving vectors from and to memrefs.

use terrace_ir::decl::prelude::*;

use super::{DIALECT, vector_of};

attr_value!(pub Alignment: u64 = "an i64 constant that is a power of two",
    |ctx, attr| u64::try_from(I64Attr::decode(ctx, attr)?).ok().filter(|bytes| bytes.is_power_of_two()),
    |bytes| I64Attr::encode(ctx, bytes as i64));

ops! {
    template Access { attrs: { nontemporal?: BoolAttr, alignment?: Alignment } }

    /// Reads the vector that starts at an element of a memref, or that is an element of it.
    Load = "vector.load": Access {
        operands: { base: MEMREF, indices* = Type::INDEX },
        results: { result: VECTOR },
        effects: [Read(base)],
        format: " $base[$indices]%attrs : %type(base), %type(result)",
        verify: verify_load,
    }

    /// Writes a vector from an element of a memref on, or as an element of it.
    Store = "vector.store": Access {
        operands: { valueToStore: VECTOR, base: MEMREF, indices* = Type::INDEX },
        effects: [Write(base)],
        format: " $valueToStore, $base[$indices]%attrs : %type(base), %type(valueToStore)",
        verify: verify_store,
    }
}

fn verify_load(ctx: &Context, body: &Body, op: Load) -> Result<()> {
    verify_access(ctx, body, op.0, op.base(body), op.indices(body), op.result(body))
}

fn verify_store(ctx: &Context, body: &Body, op: Store) -> Result<()> {
    verify_access(ctx, body, op.0, op.base(body), op.indices(body), op.value_to_store(body))
}

fn verify_access(ctx: &Context, body: &Body, op: Op, base: Value, indices: &[Value], moved: Value) -> Result<()> {
    let Some(memref) = body.type_of(base).as_memref(ctx) else { return Ok(()) };
    let (vector, rank) = (vector_of(ctx, body, moved), memref.rank());
    let found = || format!("'{}' and '{}'", body.type_of(base).display(ctx), body.type_of(moved).display(ctx));
    ensure!(indices.len() == rank, body, op, "needs an index for each of {rank} dimensions, but has {}", indices.len());
    let holds_it = memref.element == vector.element || memref.element == body.type_of(moved);
    ensure!(holds_it, body, op, "needs one element type in {}", found());
    ensure!(vector.shape.len() <= rank, body, op, "needs a memref of at least the vector's rank, not {}", found());
    let is_single = !vector.is_scalable() && vector.shape.iter().all(|&size| size == 1);
    let is_contiguous =
        || memref.strided(ctx).is_some_and(|layout| layout.strides.last().is_none_or(|&last| last == 1));
    ensure!(is_single || is_contiguous(), body, op, "needs the last stride of its memref to be 1, in {}", found());
    Ok(())
}
