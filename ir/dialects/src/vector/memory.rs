//! Moving vectors from and to memrefs.

use terrace_ir::decl::prelude::*;
use terrace_ir::interfaces::DestinationStyle;

use super::{ARRAY, DIALECT, FIXED_VECTOR, MASK, RANKED_VECTOR, axes_of, vector_of};
use crate::memref::BufferRole;
use crate::shaped::{verify_elements_match, verify_indices};

const OFFSETS: TypeConstraint = TypeConstraint::new("a vector of integers or index", |ctx, ty| {
    ty.as_vector(ctx).is_some_and(|vector| vector.element.is_int_or_index(ctx) && !vector.shape.is_empty())
});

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

    template Masked { attrs: { alignment?: Alignment }, verify: verify_masked }
    template MaskedRead: Masked {
        effects: [Read(base)],
        format: " $base[$indices], $mask, $pass_thru%attrs \
                 : %type(base), %type(mask), %type(pass_thru) into %type(result)",
    }
    template MaskedWrite: Masked {
        effects: [Write(base)],
        format: " $base[$indices], $mask, $valueToStore%attrs : %type(base), %type(mask), %type(valueToStore)",
    }

    /// Reads the lanes where the mask is true, and takes the others from `pass_thru`.
    MaskedLoad = "vector.maskedload": MaskedRead {
        operands: { base: MEMREF, indices* = Type::INDEX, mask: MASK, pass_thru: RANKED_VECTOR },
        results: { result = same(pass_thru) },
    }

    /// Writes the lanes where the mask is true.
    MaskedStore = "vector.maskedstore": MaskedWrite {
        operands: { base: MEMREF, indices* = Type::INDEX, mask: MASK, valueToStore: RANKED_VECTOR },
    }

    /// Reads consecutive elements into the lanes where the mask is true, and takes the others from `pass_thru`.
    ExpandLoad = "vector.expandload": MaskedRead {
        operands: { base: MEMREF, indices* = Type::INDEX, mask: MASK, pass_thru: FIXED_VECTOR },
        results: { result = same(pass_thru) },
    }

    /// Writes the lanes where the mask is true to consecutive elements.
    CompressStore = "vector.compressstore": MaskedWrite {
        operands: { base: MEMREF, indices* = Type::INDEX, mask: MASK, valueToStore: FIXED_VECTOR },
    }

    /// Reads each lane where the mask is true at its own offset from an element, and takes the others from `pass_thru`.
    Gather = "vector.gather": Masked {
        operands: { base: ARRAY, indices* = Type::INDEX, offsets: OFFSETS, mask: MASK, pass_thru: RANKED_VECTOR },
        results: { result = same(pass_thru) },
        traits: [EFFECTS_ON_BUFFERS],
        effects: [Read(base)],
        format: " $base[$indices] [$offsets], $mask, $pass_thru%attrs \
                 : %type(base), %type(offsets), %type(mask), %type(pass_thru) into %type(result)",
    }

    /// Writes each lane where the mask is true at its own offset from an element.
    Scatter = "vector.scatter": Masked {
        operands: { base: ARRAY, indices* = Type::INDEX, offsets: OFFSETS, mask: MASK, valueToStore: RANKED_VECTOR },
        results: { result?: TENSOR },
        traits: [EFFECTS_ON_BUFFERS],
        effects: [Write(base)],
        interfaces: [DestinationStyle { inits: |_, _| 0..1 }],
        format: " $base[$indices] [$offsets], $mask, $valueToStore%attrs \
                 : %type(base), %type(offsets), %type(mask), %type(valueToStore){ -> %type(result)}",
        verify: verify_scatter,
    }

    /// Views the last dimensions of a contiguous memref as those of its elements, which are vectors.
    TypeCast = "vector.type_cast" {
        operands: { memref: MEMREF },
        results: { result: MEMREF },
        traits: [PURE],
        interfaces: [BufferRole::View],
        format: " $memref%attrs : %type(memref) to %type(result)",
        verify: verify_type_cast,
    }
}

/// For an op whose operands are a base, its indices, and vectors of one shape of which the last is moved.
fn verify_masked(ctx: &Context, body: &Body, op: Op) -> Result<()> {
    let (base, indices) = (body.operand(op, 0), body.operand_group(op, 1));
    let (&moved, others) = body.operands(op)[1 + indices.len()..].split_last().expect("a vector is declared");
    verify_elements_match(ctx, body, op, [base, moved])?;
    verify_indices(ctx, body, op, base, indices)?;
    let wanted = axes_of(ctx, body, moved);
    ensure!(!wanted.is_empty(), body, op, "needs a vector with at least one dimension");
    for &other in others {
        let [moved_text, other_text] = [moved, other].map(|value| move || body.type_of(value).display(ctx));
        let is_alike = axes_of(ctx, body, other) == wanted;
        ensure!(is_alike, body, op, "needs '{}' to have the shape of '{}'", other_text(), moved_text());
    }
    Ok(())
}

fn verify_scatter(ctx: &Context, body: &Body, op: Scatter) -> Result<()> {
    let wanted = Some(body.type_of(op.base(body))).filter(|base| base.is_tensor(ctx));
    let fits = op.result(body).map(|result| body.type_of(result)) == wanted;
    ensure!(fits, body, op, "needs a result of its base's type if that is a tensor, and none otherwise");
    Ok(())
}

fn verify_type_cast(ctx: &Context, body: &Body, op: TypeCast) -> Result<()> {
    let [from, to] = [op.memref(body), op.result(body)].map(|value| {
        let memref = body.type_of(value).as_memref(ctx)?;
        let is_plain = !memref.shape.contains(&terrace_ir::DYNAMIC)
            && memref.strided(ctx)? == terrace_ir::Strided::row_major(&memref.shape);
        let shape = [&memref.shape, memref.element.shape(ctx).unwrap_or_default()].concat();
        is_plain.then(|| (shape, memref.element.element_or_self(ctx), memref.space))
    });
    ensure!(from.is_some() && to.is_some(), body, op, "needs contiguous memrefs with static sizes and no offset");
    ensure!(from == to, body, op, "cannot change the numbers' type, their overall shape or the memory space");
    Ok(())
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
