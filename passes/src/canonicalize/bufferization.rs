//! Canonical forms of the ops between tensors and buffers.

use terrace_dialects::bufferization::{AllocTensor, CloneBuffer, ToBuffer, ToTensor};
use terrace_dialects::mixed::count_dynamic;
use terrace_dialects::{memref, tensor};
use terrace_ir::{Builder, DYNAMIC};

use super::tensor::fold_constant_sizes;
use crate::Patterns;
use crate::bufferize::cast_is_safe;

pub(super) fn patterns(patterns: &mut Patterns) {
    patterns.add(|b, op: AllocTensor| fold_constant_sizes(b, op.0, 0));
    patterns.add(dim_of_alloc);
    patterns.add(dim_of_to_tensor);
    patterns.add(to_buffer_of_to_tensor);
    patterns.add(to_buffer_of_cast);
    patterns.add(clone_of_cast);
    crate::buffer_lifetimes::add_dealloc_canonicalizations(patterns);
}

fn dim_of_alloc(b: &mut Builder<'_>, op: tensor::Dim) -> Option<()> {
    let alloc = b.defined_by::<AllocTensor>(op.source(b))?;
    if let Some(copied) = alloc.copy(b) {
        b.set_operand(op.0, 0, copied);
        return Some(());
    }
    let (shape, dim) = (&tensor::ranked(b.ctx, b, op.source(b)).shape, b.constant_int(b.ctx, op.index(b))?);
    let dim = usize::try_from(dim).ok().filter(|&dim| shape.get(dim) == Some(&DYNAMIC))?;
    let size = alloc.dynamic_sizes(b)[count_dynamic(&shape[..dim])];
    b.replace(op, &[size]);
    Some(())
}

fn dim_of_to_tensor(b: &mut Builder<'_>, op: tensor::Dim) -> Option<()> {
    let (buffer, index) = (b.defined_by::<ToTensor>(op.source(b))?.buffer(b), op.index(b));
    let size = memref::Dim::emit(b, buffer, index);
    b.replace(op, &[size]);
    Some(())
}

fn to_buffer_of_to_tensor(b: &mut Builder<'_>, op: ToBuffer) -> Option<()> {
    let (buffer, ty) = (b.defined_by::<ToTensor>(op.tensor(b))?.buffer(b), b.type_of(op.buffer(b)));
    cast_is_safe(b.ctx, b.type_of(buffer), ty).then(|| {
        let cast = memref::Cast::emit_if_needed(b, ty, buffer);
        b.replace(op, &[cast]);
    })
}

fn to_buffer_of_cast(b: &mut Builder<'_>, op: ToBuffer) -> Option<()> {
    let (ctx, wanted, source) = (b.ctx, b.type_of(op.buffer(b)), b.defined_by::<tensor::Cast>(op.tensor(b))?.source(b));
    let (known, layout) = (b.type_of(source).as_tensor(ctx)?, wanted.as_memref(ctx).and_then(|memref| memref.layout));
    let ty = ctx.memref_type(&known.shape, known.element, layout, wanted.memory_space(ctx));
    memref::Cast::is_allowed(ctx, ty, wanted).then(|| {
        let (read_only, buffer) = (op.read_only(ctx, b), ToBuffer::build(b, ty, source));
        buffer.set_read_only(ctx, b, read_only);
        let cast = memref::Cast::emit_if_needed(b, wanted, buffer.buffer(b));
        b.replace(op, &[cast]);
    })
}

fn clone_of_cast(b: &mut Builder<'_>, op: CloneBuffer) -> Option<()> {
    let source = b.defined_by::<memref::Cast>(op.input(b))?.source(b);
    let is_ranked = |value| b.type_of(value).as_memref(b.ctx).is_some();
    let fits = is_ranked(source) && is_ranked(op.output(b));
    (fits && memref::Cast::is_allowed(b.ctx, b.type_of(source), b.type_of(op.output(b))))
        .then(|| b.set_operand(op.0, 0, source))
}
