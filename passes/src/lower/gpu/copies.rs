//! A kernel cannot call the runtime, which does the host's strided copies.

use terrace_dialects::memref::{self, layout};
use terrace_ir::Builder;

use crate::bufferize::buffers::for_each_element;

pub(super) fn in_loops(b: &mut Builder<'_>, op: memref::Copy) -> Option<()> {
    let (ctx, source, target) = (b.ctx, op.source(b), op.target(b));
    let types = [b.type_of(source).as_memref(ctx)?, b.type_of(target).as_memref(ctx)?];
    if types.iter().all(|ty| layout::is_contiguous(ctx, ty)) {
        return None;
    }
    for_each_element(b, source, |b, point| {
        let element = memref::Load::emit(b, source, point);
        memref::Store::build(b, element, target, point);
    });
    b.erase(op);
    Some(())
}
