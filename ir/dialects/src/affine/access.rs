//! Reading and writing memrefs at affine subscripts.

use terrace_ir::affine::AffineMap;
use terrace_ir::decl::prelude::*;

use super::DIALECT;
use super::operands::verify_inputs;
use super::syntax::SUBSCRIPTS;
use crate::memref::access::{ACCESS, CACHE};

ops! {
    template Access { attrs: { map: AffineMapAttr }, verify: [verify_access] }

    /// Reads an element.
    Load = "affine.load": Access {
        operands: { memref: MEMREF, indices* = Type::INDEX },
        results: { result = element_of(memref) },
        effects: [Read(memref)],
        format: " $memref%SUBSCRIPTS(indices, map)%attrs : %type(memref)",
    }

    /// Writes an element.
    Store = "affine.store": Access {
        operands: { value = element_of(memref), memref: MEMREF, indices* = Type::INDEX },
        effects: [Write(memref)],
        format: " $value, $memref%SUBSCRIPTS(indices, map)%attrs : %type(memref)",
    }

    /// Reads the vector that starts at an element.
    VectorLoad = "affine.vector_load": Access {
        operands: { memref: MEMREF, indices* = Type::INDEX },
        results: { result: VECTOR },
        effects: [Read(memref)],
        format: " $memref%SUBSCRIPTS(indices, map)%attrs : %type(memref), %type(result)",
        verify: [verify_vector],
    }

    /// Writes a vector from an element on.
    VectorStore = "affine.vector_store": Access {
        operands: { value: VECTOR, memref: MEMREF, indices* = Type::INDEX },
        effects: [Write(memref)],
        format: " $value, $memref%SUBSCRIPTS(indices, map)%attrs : %type(memref), %type(value)",
        verify: [verify_vector],
    }

    /// Hints that an element is about to be used, as `memref.prefetch` does.
    Prefetch = "affine.prefetch": Access {
        operands: { memref: MEMREF, indices* = Type::INDEX },
        attrs: { isWrite: BoolAttr, localityHint: I32Attr, isDataCache: BoolAttr },
        format: " $memref%SUBSCRIPTS(indices, map), %ACCESS(isWrite), locality<$localityHint>, %CACHE(isDataCache)%attrs : %type(memref)",
        verify: [verify_locality],
    }
}

/// Checks that the map and its operands pick an element of the memref.
pub(super) fn verify_subscripts(
    ctx: &Context,
    body: &Body,
    op: Op,
    memref: Value,
    map: &AffineMap,
    operands: &[Value],
) -> Result<()> {
    let Some(ty) = body.type_of(memref).as_memref(ctx) else {
        return Err(body.error(op, format!("needs a ranked memref, not '{}'", body.type_of(memref).display(ctx))));
    };
    let (rank, found) = (ty.rank(), map.results.len());
    ensure!(rank == found, body, op, "needs {} for its memref, but has {found}", plural(rank, "subscript"));
    // As in MLIR, an access may write any valid dimension as a symbol.
    verify_inputs(ctx, body, op, "its subscripts", (map.inputs(), map.inputs()), operands)
}

/// The memref and the map's operands, which are the last two declared operands.
fn accessed(body: &Body, op: Op) -> (Value, &[Value]) {
    let position = body.def(op).operands.len() - 2;
    (body.operand(op, position), &body.operands(op)[position + 1..])
}

fn verify_access(ctx: &Context, body: &Body, op: Op) -> Result<()> {
    let (memref, operands) = accessed(body, op);
    verify_subscripts(ctx, body, op, memref, Load(op).map(ctx, body), operands)
}

fn verify_vector(ctx: &Context, body: &Body, op: Op) -> Result<()> {
    let moved = body.results(op).next().unwrap_or_else(|| body.operand(op, 0));
    let [memref, vector] = [accessed(body, op).0, moved].map(|value| body.type_of(value));
    let found = || format!("'{}' and '{}'", memref.display(ctx), vector.display(ctx));
    ensure!(memref.element(ctx) == vector.element(ctx), body, op, "needs one element type in {}", found());
    Ok(())
}

fn verify_locality(ctx: &Context, body: &Body, op: Prefetch) -> Result<()> {
    let locality = op.locality_hint(ctx, body);
    ensure!((0..=3).contains(&locality), body, op, "needs a locality from 0 to 3, not {locality}");
    Ok(())
}
