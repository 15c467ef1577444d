//! A kernel cannot call the runtime, which does the host's strided copies.

use terrace_dialects::arith::Constant;
use terrace_dialects::memref::{self, layout};
use terrace_ir::Builder;

use crate::Values;
use crate::transforms::parallel_loops::loop_nest;

pub(super) fn in_loops(b: &mut Builder<'_>, op: memref::Copy) -> Option<()> {
    let (ctx, source, target) = (b.ctx, op.source(b), op.target(b));
    let types = [b.type_of(source).as_memref(ctx)?, b.type_of(target).as_memref(ctx)?];
    if types.iter().all(|ty| layout::is_contiguous(ctx, ty)) {
        return None;
    }
    let [zero, one] = [0, 1].map(|number| Constant::index(b, number));
    let bounds = (0..types[0].rank()).map(|dim| {
        let dim = Constant::index(b, dim as i64);
        [zero, memref::Dim::emit(b, source, dim), one]
    });
    let bounds: Vec<_> = bounds.collect();
    loop_nest(b, &bounds, &[], |b, point, _| {
        let element = memref::Load::emit(b, source, point);
        memref::Store::build(b, element, target, point);
        Values::new()
    });
    b.erase(op);
    Some(())
}
