//! Ops that move elements to other positions: reshapes, transposes, slices and interleavings.

use terrace_ir::Dims;
use terrace_ir::decl::prelude::*;

use super::{Axes, DIALECT, I64List, RANKED_VECTOR, ROW_VECTOR, axes_of, fold_reshape, vector_of, vector_with};
use crate::shaped::{verify_result_type, verify_same_element};

const SCALABLE_ROW: TypeConstraint = TypeConstraint::new("a scalable vector with one dimension", |ctx, ty| {
    ty.as_vector(ctx).is_some_and(|vector| vector.scalable[..] == [true])
});

const EVEN_VECTOR: TypeConstraint =
    TypeConstraint::new("a vector whose last size is even", |ctx, ty| halved(ctx, ty).is_some());

ops! {
    /// The same elements, in row-major order, in another shape.
    ShapeCast = "vector.shape_cast" {
        operands: { source: VECTOR },
        results: { result: VECTOR },
        traits: [PURE],
        format: " $source%attrs : %type(source) to %type(result)",
        verify: verify_shape_cast,
        fold: fold_reshape::shape_cast,
    }

    /// Reorders dimensions: dimension `i` of the result is dimension `permutation[i]` of the vector.
    Transpose = "vector.transpose" {
        operands: { vector: VECTOR },
        results: { result: VECTOR },
        attrs: { permutation: I64Array },
        traits: [PURE],
        format: " $vector, $permutation%attrs : %type(vector) to %type(result)",
        verify: verify_transpose,
        fold: fold_reshape::transpose,
    }

    /// A box of elements, given by offsets and sizes in the leading dimensions.
    ExtractStridedSlice = "vector.extract_strided_slice" {
        operands: { source: RANKED_VECTOR },
        results: { result: RANKED_VECTOR },
        attrs: { offsets: I64List, sizes: I64List, strides: I64List },
        traits: [PURE],
        format: " $source%attrs : %type(source) to %type(result)",
        verify: verify_extract_slice,
        fold: fold_reshape::extract_slice,
    }

    /// A vector with a box of its elements replaced by a vector of its last dimensions.
    InsertStridedSlice = "vector.insert_strided_slice" {
        operands: { valueToStore: RANKED_VECTOR, dest: RANKED_VECTOR },
        results: { result = same(dest) },
        attrs: { offsets: I64List, strides: I64List },
        traits: [PURE],
        format: " $valueToStore, $dest%attrs : %type(valueToStore) into %type(dest)",
        verify: verify_insert_slice,
        fold: fold_reshape::insert_slice,
    }

    /// The elements of two vectors by turns, along the last dimension.
    Interleave = "vector.interleave" {
        operands: { lhs: VECTOR, rhs = same(lhs) },
        results: { result: RANKED_VECTOR },
        traits: [PURE],
        format: " $lhs, $rhs%attrs : %type(lhs) -> %type(result)",
        verify: verify_interleave,
    }

    /// The even and the odd elements along the last dimension.
    Deinterleave = "vector.deinterleave" {
        operands: { source: EVEN_VECTOR },
        results: { res1: RANKED_VECTOR, res2 = same(res1) },
        traits: [PURE],
        format: " $source%attrs : %type(source) -> %type(res1)",
        verify: verify_deinterleave,
        result_name: |_: &Context, _: &Body, _: Op, index: usize, out: &mut String| out.push_str(["res1", "res2"][index]),
    }

    /// A run of a scalable vector's elements. If the run is scalable too, its position is a multiple of `vscale`.
    ScalableExtract = "vector.scalable.extract" {
        operands: { source: SCALABLE_ROW },
        results: { result: ROW_VECTOR },
        attrs: { pos: I64Attr },
        traits: [PURE],
        format: " $source[$pos]%attrs : %type(result) from %type(source)",
        verify: verify_run,
    }

    /// A scalable vector with a run of its elements replaced.
    ScalableInsert = "vector.scalable.insert" {
        operands: { valueToStore: ROW_VECTOR, dest: SCALABLE_ROW },
        results: { result = same(dest) },
        attrs: { pos: I64Attr },
        traits: [PURE],
        format: " $valueToStore, $dest[$pos]%attrs : %type(valueToStore) into %type(dest)",
        verify: verify_run,
    }
}

impl Transpose {
    /// The vector with its dimensions reordered; itself if they stay in order.
    pub fn by(b: &mut Builder<'_>, vector: Value, permutation: &[i64]) -> Value {
        if permutation.is_sorted() {
            return vector;
        }
        let ty = transposed(b.ctx, b, vector, permutation);
        Self::emit(b, ty, vector, permutation)
    }

    /// The permutation that undoes another.
    pub fn inverse(permutation: &[i64]) -> Dims {
        let mut inverse: Dims = (0..permutation.len() as i64).collect();
        inverse.sort_by_key(|&dim| permutation[dim as usize]);
        inverse
    }

    /// Whether it moves only dimensions of size 1, so that the elements stay in order.
    pub fn keeps_order(self, ctx: &Context, body: &Body) -> bool {
        let axes = axes_of(ctx, body, self.vector(body));
        self.permutation(ctx, body).iter().filter(|&&dim| axes[dim as usize] != (1, false)).is_sorted()
    }
}

impl ExtractStridedSlice {
    /// The box of these offsets and sizes in the leading dimensions.
    pub fn at(b: &mut Builder<'_>, source: Value, offsets: &[i64], sizes: &[i64]) -> Value {
        let ty = sliced(b.ctx, b, source, sizes);
        Self::emit(b, ty, source, offsets.into(), sizes.into(), Dims::from_elem(1, sizes.len()))
    }

    /// An offset for each dimension.
    pub fn all_offsets(self, ctx: &Context, body: &Body) -> Dims {
        let mut offsets = self.offsets(ctx, body);
        offsets.resize(vector_of(ctx, body, self.source(body)).shape.len(), 0);
        offsets
    }
}

impl InsertStridedSlice {
    /// Builds `dest` with `part` put in at these offsets, with strides of 1.
    pub fn at(b: &mut Builder<'_>, part: Value, dest: Value, offsets: &[i64]) -> Value {
        let strides = Dims::from_elem(1, vector_of(b.ctx, b, part).shape.len());
        Self::emit(b, part, dest, offsets.into(), strides)
    }
}

fn transposed(ctx: &Context, body: &Body, vector: Value, permutation: &[i64]) -> Type {
    let axes = axes_of(ctx, body, vector);
    vector_with(ctx, permutation.iter().map(|&dim| axes[dim as usize]), vector_of(ctx, body, vector).element)
}

fn sliced(ctx: &Context, body: &Body, source: Value, sizes: &[i64]) -> Type {
    let mut axes = axes_of(ctx, body, source);
    axes.iter_mut().zip(sizes).for_each(|(axis, &size)| axis.0 = size);
    vector_with(ctx, axes, vector_of(ctx, body, source).element)
}

fn halved(ctx: &Context, ty: Type) -> Option<Type> {
    let mut vector = ty.as_vector(ctx)?.clone();
    *vector.shape.last_mut().filter(|size| **size % 2 == 0)? /= 2;
    Some(ctx.intern_type(TypeKind::Vector(vector)))
}

fn verify_shape_cast(ctx: &Context, body: &Body, op: ShapeCast) -> Result<()> {
    verify_same_element(ctx, body, op.0)?;
    let [from, to] = [op.source(body), op.result(body)].map(|value| {
        let vector = vector_of(ctx, body, value);
        let count = vector.shape.iter().try_fold(1i64, |count, &size| count.checked_mul(size));
        (count, vector.scalable.iter().filter(|&&scalable| scalable).count())
    });
    let types = || Type::display_list(ctx, &body.types_of(&[op.source(body), op.result(body)]));
    ensure!(from.0 == to.0 && to.0.is_some(), body, op, "needs as many elements in both of {}", types());
    ensure!(from.1 == to.1, body, op, "needs as many scalable dimensions in both of {}", types());
    Ok(())
}

fn verify_transpose(ctx: &Context, body: &Body, op: Transpose) -> Result<()> {
    let (permutation, rank) = (op.permutation(ctx, body), vector_of(ctx, body, op.vector(body)).shape.len());
    let mut sorted = Dims::from_slice(permutation);
    sorted.sort_unstable();
    let names_each = sorted.into_iter().eq(0..rank as i64);
    ensure!(names_each, body, op, "needs to name each of {} once, not {permutation:?}", plural(rank, "dimension"));
    verify_result_type(ctx, body, op.0, transposed(ctx, body, op.vector(body), permutation))
}

/// Checks that a box lies in the leading dimensions of a vector, and takes the whole of each scalable one.
fn verify_box(body: &Body, op: Op, whole: &[(i64, bool)], [offsets, sizes, strides]: [&[i64]; 3]) -> Result<()> {
    ensure!(strides.iter().all(|&stride| stride == 1), body, op, "needs strides of 1, not {strides:?}");
    for (dim, ((&offset, &size), &(limit, scalable))) in offsets.iter().zip(sizes).zip(whole).enumerate() {
        let fits = offset >= 0 && size > 0 && offset <= limit - size;
        ensure!(fits, body, op, "cannot fit {size} elements from {offset} on in dimension {dim}, of size {limit}");
        ensure!(!scalable || size == limit, body, op, "needs to cover all of the scalable dimension {dim}");
    }
    Ok(())
}

fn verify_extract_slice(ctx: &Context, body: &Body, op: ExtractStridedSlice) -> Result<()> {
    let (offsets, sizes, strides) = (op.offsets(ctx, body), op.sizes(ctx, body), op.strides(ctx, body));
    let whole = axes_of(ctx, body, op.source(body));
    let fits = offsets.len() == sizes.len() && sizes.len() == strides.len() && sizes.len() <= whole.len();
    ensure!(fits, body, op, "needs as many offsets as sizes and strides, and at most {}", whole.len());
    verify_box(body, op.0, &whole, [&offsets, &sizes, &strides])?;
    verify_result_type(ctx, body, op.0, sliced(ctx, body, op.source(body), &sizes))
}

fn verify_insert_slice(ctx: &Context, body: &Body, op: InsertStridedSlice) -> Result<()> {
    verify_same_element(ctx, body, op.0)?;
    let (offsets, strides) = (op.offsets(ctx, body), op.strides(ctx, body));
    let [part, whole]: [Axes; 2] = [op.value_to_store(body), op.dest(body)].map(|value| axes_of(ctx, body, value));
    ensure!(part.len() <= whole.len(), body, op, "cannot insert a vector into one of fewer dimensions");
    ensure!(offsets.len() == whole.len(), body, op, "needs {}, not {}", plural(whole.len(), "offset"), offsets.len());
    ensure!(strides.len() == part.len(), body, op, "needs {}, not {}", plural(part.len(), "stride"), strides.len());
    let (outer, inner) = whole.split_at(whole.len() - part.len());
    let alike = part.iter().zip(inner).all(|(part, whole)| part.1 == whole.1);
    ensure!(alike, body, op, "needs the same dimensions of both vectors to be scalable");
    let sizes: Dims = outer.iter().map(|_| 1).chain(part.iter().map(|axis| axis.0)).collect();
    let whole: Axes = outer.iter().map(|axis| (axis.0, false)).chain(inner.iter().copied()).collect();
    verify_box(body, op.0, &whole, [&offsets, &sizes, &strides])
}

fn verify_interleave(ctx: &Context, body: &Body, op: Interleave) -> Result<()> {
    let mut vector = vector_of(ctx, body, op.lhs(body)).clone();
    let Some(last) = vector.shape.last_mut() else {
        return verify_result_type(ctx, body, op.0, ctx.vector_type(&[2], vector.element));
    };
    *last = last.saturating_mul(2);
    verify_result_type(ctx, body, op.0, ctx.intern_type(TypeKind::Vector(vector)))
}

fn verify_deinterleave(ctx: &Context, body: &Body, op: Deinterleave) -> Result<()> {
    halved(ctx, body.type_of(op.source(body))).map_or(Ok(()), |half| verify_result_type(ctx, body, op.0, half))
}

fn verify_run(ctx: &Context, body: &Body, op: Op) -> Result<()> {
    verify_same_element(ctx, body, op)?;
    let run = if body.is::<ScalableInsert>(op) { body.operand(op, 0) } else { body.result(op, 0) };
    let (length, position) =
        (vector_of(ctx, body, run).shape[0], decode_verified::<I64Attr>(ctx, body.property(op, 0)));
    ensure!(position % length == 0, body, op, "needs a position that is a multiple of {length}, not {position}");
    Ok(())
}
