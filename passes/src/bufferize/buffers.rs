//! Types of buffers, and building the ops that allocate and copy them.

use smallvec::SmallVec;
use terrace_dialects::memref::{self, layout};
use terrace_dialects::{arith, scf};
use terrace_ir::{Attr, Builder, Context, DYNAMIC, Dims, Strided, Type, TypeKind, Value};

use crate::Values;

/// The memref type without a layout that has the shape and elements of a tensor or a memref.
pub(crate) fn plain_type(ctx: &Context, like: Type, space: Option<Attr>) -> Type {
    let element = like.element_or_self(ctx);
    match like.shape(ctx) {
        Some(shape) => ctx.memref_type(shape, element, None, space),
        None => ctx.intern_type(TypeKind::UnrankedMemRef { element, space }),
    }
}

/// The memref type with an offset and strides that are all dynamic.
pub(super) fn with_any_layout(ctx: &Context, ty: Type) -> Type {
    let Some(memref) = ty.as_memref(ctx) else { return ty };
    let any = Strided { offset: DYNAMIC, strides: Dims::from_elem(DYNAMIC, memref.rank()) };
    layout::reshaped(ctx, memref, &memref.shape, Some(any))
}

pub(super) fn is_plain(ctx: &Context, ty: Type) -> bool {
    ty.as_memref(ctx).is_some_and(|memref| layout::is_identity(ctx, memref))
}

/// Whether a cast between two memref types of one shape holds for every buffer.
pub(crate) fn cast_is_safe(ctx: &Context, from: Type, to: Type) -> bool {
    let holds = || {
        let (source, target) = (from.as_memref(ctx)?, to.as_memref(ctx)?);
        let (known, claimed) = (source.strided(ctx)?, target.strided(ctx)?);
        if layout::is_identity(ctx, target) {
            return Some(known.offset == 0 && layout::is_contiguous(ctx, source));
        }
        let follows = |(known, claimed): (&i64, &i64)| known == claimed || *claimed == DYNAMIC;
        Some(follows((&known.offset, &claimed.offset)) && known.strides.iter().zip(&claimed.strides).all(follows))
    };
    from == to || (memref::Cast::is_allowed(ctx, from, to) && holds() == Some(true))
}

pub(crate) fn allocate(b: &mut Builder<'_>, ty: Type, dynamic_sizes: &[Value], alignment: Option<i64>) -> Value {
    let (ctx, alloc) = (b.ctx, memref::Alloc::build(b, ty, dynamic_sizes, &[]));
    alloc.set_alignment(ctx, b, alignment);
    alloc.memref(b)
}

pub(super) fn dim(b: &mut Builder<'_>, buffer: Value, dim: usize) -> Value {
    let index = arith::Constant::index(b, dim as i64);
    memref::Dim::emit(b, buffer, index)
}

pub(super) fn size_of(b: &mut Builder<'_>, buffer: Value, index: usize) -> Value {
    match memref::Dim::known_size(b.ctx, b, buffer, index) {
        Some(size) => size.into_value(b),
        None => dim(b, buffer, index),
    }
}

/// Builds loops over a ranked buffer; `visit` gets the indices of an element.
pub(crate) fn for_each_element(b: &mut Builder<'_>, buffer: Value, visit: impl FnOnce(&mut Builder<'_>, &[Value])) {
    let [zero, one] = [0, 1].map(|value| arith::Constant::index(b, value));
    let sizes: Values = (0..memref::ranked(b.ctx, b, buffer).rank()).map(|dim| size_of(b, buffer, dim)).collect();
    b.at(b.point, |b| {
        let open_loop = |size| {
            let nested = scf::For::define(b, [zero, size, one], &[], |_, _, _| []);
            b.move_before(scf::terminator(b, nested.body(b)));
            nested.induction_variable(b)
        };
        let indices: Values = sizes.into_iter().map(open_loop).collect();
        visit(b, &indices);
    });
}

/// The dimensions whose sizes a ranked type does not give.
pub(crate) fn dynamic_dims(ctx: &Context, ty: Type) -> impl Iterator<Item = usize> {
    let shape = ty.shape(ctx).unwrap_or_default();
    (0..shape.len()).filter(|&dim| shape[dim] == DYNAMIC)
}

/// Allocates a buffer without a layout, in the shape that another has at run time, ranked or not.
pub fn allocate_like(b: &mut Builder<'_>, like: Value, space: Option<Attr>, alignment: Option<i64>) -> Value {
    let (ctx, ty) = (b.ctx, plain_type(b.ctx, b.type_of(like), space));
    if ty.as_memref(ctx).is_some() {
        let sizes: SmallVec<[Value; 4]> = dynamic_dims(ctx, ty).map(|index| dim(b, like, index)).collect();
        return allocate(b, ty, &sizes, alignment);
    }
    if let Some(source) = b.defined_by::<memref::Cast>(like).map(|cast| cast.source(b)) {
        let ranked = allocate_like(b, source, space, alignment);
        return memref::Cast::emit(b, ty, ranked);
    }
    let [zero, one] = [0, 1].map(|value| arith::Constant::index(b, value));
    let rank = memref::Rank::emit(b, like);
    let shape = memref::Alloca::emit(b, ctx.memref_type(&[DYNAMIC], Type::INDEX, None, None), &[rank], &[]);
    let count = scf::For::define(b, [zero, rank, one], &[one], |b, index, product| {
        let size = memref::Dim::emit(b, like, index);
        memref::Store::build(b, size, shape, &[index]);
        [arith::MulI::emit(b, product[0], size)]
    });
    let (flat, count) = (ctx.memref_type(&[DYNAMIC], ty.element_or_self(ctx), None, space), b.result(count.0, 0));
    let flat = allocate(b, flat, &[count], alignment);
    memref::Reshape::emit(b, ty, flat, shape)
}

/// A new buffer without a layout that holds the elements of another.
pub fn copy_of(b: &mut Builder<'_>, source: Value, space: Option<Attr>, alignment: Option<i64>) -> Value {
    let copy = allocate_like(b, source, space, alignment);
    // Ranked copies are faster.
    let ranked = |value| {
        let cast = b.defined_by::<memref::Cast>(value).filter(|_| b.type_of(value).shape(b.ctx).is_none());
        cast.map_or(value, |cast| cast.source(b))
    };
    let [from, to] = [source, copy].map(ranked);
    memref::Copy::build(b, from, to);
    copy
}
