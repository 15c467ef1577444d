//! Questions about the layouts of memref types, and arithmetic on their offsets and strides.

use terrace_ir::decl::prelude::*;
use terrace_ir::{DYNAMIC, MemRefType, Strided};

/// The sum of two offsets, either of which may be [`DYNAMIC`].
pub fn add(a: i64, b: i64) -> i64 {
    a.checked_add(b).filter(|_| a != DYNAMIC && b != DYNAMIC).unwrap_or(DYNAMIC)
}

/// The product of two sizes, strides or offsets. It is 0 if one is, even if the other is [`DYNAMIC`].
pub fn mul(a: i64, b: i64) -> i64 {
    if a == 0 || b == 0 { 0 } else { crate::reassociation::product(&[a, b]) }
}

/// Whether two sizes, strides or offsets can be equal at run time.
pub fn are_compatible(a: i64, b: i64) -> bool {
    a == b || a == DYNAMIC || b == DYNAMIC
}

/// Whether two shapes, or two lists of strides, can be equal at run time.
pub fn all_compatible(a: &[i64], b: &[i64]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(&a, &b)| are_compatible(a, b))
}

/// Whether the layout, read as a map, leaves the indices as they are.
pub fn is_identity(ctx: &Context, memref: &MemRefType) -> bool {
    memref.layout.is_none_or(|layout| match layout.kind(ctx) {
        AttrKind::AffineMap(map) => map.is_identity(),
        AttrKind::Strided(Strided { offset, strides }) => *offset == 0 && strides[..] == [1],
        _ => false,
    })
}

/// Whether the type alone gives the offset and every size and stride.
pub fn is_static(ctx: &Context, memref: &MemRefType) -> bool {
    let is_known = |layout: Strided| layout.offset != DYNAMIC && !layout.strides.contains(&DYNAMIC);
    !memref.shape.contains(&DYNAMIC) && memref.strided(ctx).is_some_and(is_known)
}

/// Whether the elements are known to follow one another in row-major order, from whatever offset.
pub fn is_contiguous(ctx: &Context, memref: &MemRefType) -> bool {
    is_identity(ctx, memref)
        || memref.strided(ctx).is_some_and(|layout| {
            let dims = memref.shape.iter().zip(layout.strides).zip(Strided::row_major(&memref.shape).strides);
            dims.into_iter().all(|((&size, stride), wanted)| size == 1 || (stride == wanted && stride != DYNAMIC))
        })
}

/// The number of symbols in the layout. Each `?` of a strided layout is one.
pub fn symbol_count(ctx: &Context, memref: &MemRefType) -> usize {
    match memref.layout.map(|layout| layout.kind(ctx)) {
        Some(AttrKind::AffineMap(map)) => map.symbols as usize,
        Some(AttrKind::Strided(layout)) => {
            crate::mixed::count_dynamic(&layout.strides) + usize::from(layout.offset == DYNAMIC)
        }
        _ => 0,
    }
}

/// A memref with the element type and memory space of `like`. With no layout it is row-major and contiguous.
pub fn reshaped(ctx: &Context, like: &MemRefType, shape: &[i64], layout: Option<Strided>) -> Type {
    ctx.memref_type(shape, like.element, layout.map(|layout| ctx.strided(layout)), like.space)
}

/// The layout of a ranked memref that an op needs to be strided.
pub fn strided_or_error(ctx: &Context, body: &Body, op: impl Into<Op>, memref: Value) -> Result<Strided> {
    super::ranked(ctx, body, memref).strided(ctx).ok_or_else(|| {
        let ty = body.type_of(memref).display(ctx);
        body.error(op, format!("needs a layout that is an offset and strides, unlike that of '{ty}'"))
    })
}
