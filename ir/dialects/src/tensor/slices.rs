//! Reading and replacing a rectangular part of a tensor.

use smallvec::SmallVec;
use terrace_ir::decl::prelude::*;

use super::{DIALECT, filled_result, is_static};
use crate::mixed::{self, MIXED_LIST};
use crate::scf::{InParallel, ParallelUpdate};
use crate::shaped::{shape_of, source_of_same_type, verify_elements_match};
use crate::slice::{self, Slice};

ops! {
    template Slicing {
        attrs: { static_offsets: I64Array, static_sizes: I64Array, static_strides: I64Array },
        verify: verify_slice,
    }

    template Insertion {
        operands: {
            source: TENSOR,
            dest: TENSOR,
            offsets* = Type::INDEX,
            sizes* = Type::INDEX,
            strides* = Type::INDEX,
        },
        format: " $source into $dest%MIXED_LIST(offsets, static_offsets) %MIXED_LIST(sizes, static_sizes) \
                 %MIXED_LIST(strides, static_strides)%attrs : %type(source) into %type(dest)",
    }

    /// Some elements, given an offset, a size and a stride in each dimension. The result may leave out dimensions of
    /// size 1.
    ExtractSlice = "tensor.extract_slice": Slicing {
        operands: { source: TENSOR, offsets* = Type::INDEX, sizes* = Type::INDEX, strides* = Type::INDEX },
        results: { result: TENSOR },
        traits: [PURE],
        interfaces: [crate::shaped::SAFE_IF_STATIC],
        format: " $source%MIXED_LIST(offsets, static_offsets) %MIXED_LIST(sizes, static_sizes) \
                 %MIXED_LIST(strides, static_strides)%attrs : %type(source) to %type(result)",
        fold: fold_extract,
        result_name: "extracted_slice",
    }

    /// The tensor with a slice replaced. The source may leave out dimensions of size 1.
    InsertSlice = "tensor.insert_slice": Slicing + Insertion {
        results: { result = same(dest) },
        traits: [PURE],
        interfaces: [crate::shaped::SAFE_IF_STATIC],
        fold: fold_insert,
        result_name: "inserted_slice",
    }

    /// Writes one thread's slice of a tensor that the threads of an `scf.forall` share.
    ParallelInsertSlice = "tensor.parallel_insert_slice": Slicing + Insertion {
        parents: [InParallel],
        interfaces: [ParallelUpdate { destination: |body, op| body.operands(op).get(1).copied() }],
    }
}

/// The whole tensor and the part of it, of an op of this file.
fn whole_and_part(body: &Body, op: Op) -> [Value; 2] {
    let source = body.operand(op, 0);
    if body.is::<ExtractSlice>(op) { [source, body.result(op, 0)] } else { [body.operand(op, 1), source] }
}

fn static_sizes<'c>(ctx: &'c Context, body: &Body, op: Op) -> &'c [i64] {
    body.property(op, 1).and_then(|array| I64Array::decode(ctx, array)).unwrap_or_default()
}

/// Where there is a choice, the last dimensions of size 1 go.
fn find_dropped(sizes: &[i64], part: &[i64]) -> Option<SmallVec<[bool; 8]>> {
    let reversed: SmallVec<[i64; 8]> = sizes.iter().rev().copied().collect();
    let mut dropped =
        slice::dropped_dims(&reversed, part.len(), |dim, kept| reversed[dim] == part[part.len() - 1 - kept])?;
    dropped.reverse();
    Some(dropped)
}

/// For each dimension of the slice that an op extracts or inserts, whether the smaller tensor leaves it out.
pub fn dropped_dims(ctx: &Context, body: &Body, op: impl Into<Op>) -> SmallVec<[bool; 8]> {
    let op = op.into();
    find_dropped(static_sizes(ctx, body, op), shape_of(ctx, body, whole_and_part(body, op)[1]))
        .expect("the smaller tensor fits the slice; verify the IR first")
}

impl ExtractSlice {
    /// As [`Self::emit`], with the offsets, sizes and strides as one slice.
    pub fn emit_with(b: &mut Builder<'_>, ty: Type, source: Value, slice: &Slice) -> Value {
        slice.emit::<Self>(b, ty, source)
    }
}

impl InsertSlice {
    /// As [`Self::emit`], with the offsets, sizes and strides as one slice.
    pub fn emit_with(b: &mut Builder<'_>, source: Value, dest: Value, slice: &Slice) -> Value {
        let [offsets, sizes, strides] = [&slice.offsets, &slice.sizes, &slice.strides].map(|list| mixed::split(list));
        Self::emit(b, source, dest, &offsets.1, &sizes.1, &strides.1, &offsets.0, &sizes.0, &strides.0)
    }
}

fn verify_slice(ctx: &Context, body: &Body, op: Op) -> Result<()> {
    let [whole, part] = whole_and_part(body, op);
    let (shape, sizes) = (shape_of(ctx, body, whole), static_sizes(ctx, body, op));
    slice::verify(ctx, body, op, [shape.len(); 3])?;
    verify_elements_match(ctx, body, op, [whole, part])?;
    if find_dropped(sizes, shape_of(ctx, body, part)).is_none() {
        let (sizes, ty) = (slice::display(sizes), body.type_of(part).display(ctx));
        return Err(
            body.error(op, format!("needs a slice of the shape {sizes}, or that without some sizes of 1, not '{ty}'"))
        );
    }
    slice::verify_in_bounds(body, op, &Slice::of(ctx, body, op), shape)
}

/// The source, if the slice is the whole tensor.
fn whole_source(ctx: &Context, body: &Body, op: Op) -> Option<Value> {
    source_of_same_type(body, op)
        .filter(|&source| is_static(ctx, body.type_of(source)) && Slice::of(ctx, body, op).is_prefix(ctx, body))
}

fn fold_extract(ctx: &Context, body: &Body, op: ExtractSlice, constants: &[Option<Attr>]) -> Option<Folded> {
    let inserted = || {
        let insert = body.defined_by::<InsertSlice>(op.source(body))?;
        let is_same = body.type_of(insert.source(body)) == body.type_of(op.result(body))
            && Slice::of(ctx, body, insert) == Slice::of(ctx, body, op);
        is_same.then(|| insert.source(body))
    };
    let filled = constants[0].and_then(|source| filled_result(ctx, body, op.0, source.as_splat(ctx)?));
    filled.or_else(|| whole_source(ctx, body, op.0).or_else(inserted).map(Folded::from))
}

fn fold_insert(ctx: &Context, body: &Body, op: InsertSlice, _: &[Option<Attr>]) -> Option<Folded> {
    let dest = op.dest(body);
    let puts_back = |extract: ExtractSlice| {
        extract.source(body) == dest && Slice::of(ctx, body, extract) == Slice::of(ctx, body, op)
    };
    let changes_nothing =
        op.static_sizes(ctx, body).contains(&0) || body.defined_by(op.source(body)).is_some_and(puts_back);
    whole_source(ctx, body, op.0).or(changes_nothing.then_some(dest)).map(Folded::from)
}
