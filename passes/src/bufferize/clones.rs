//! `--convert-bufferization-to-memref`.

use terrace_dialects::bufferization::CloneBuffer;
use terrace_dialects::memref;
use terrace_ir::{Builder, Result};

use super::buffers;
use crate::{PassDef, pass};

pub(crate) const PASS: PassDef = PassDef {
    name: "convert-bufferization-to-memref",
    doc: "Lowers bufferization.clone to an allocation and a copy, and bufferization.dealloc to memref.dealloc",
    options: &[],
    create: |_, _| {
        pass(|cx, body| {
            let mut clones = Vec::new();
            body.walk(body.root(), &mut |op| clones.extend(body.cast::<CloneBuffer>(op)));
            let mut b = Builder::new(cx.ctx, body);
            clones.into_iter().try_for_each(|clone| lower_clone(&mut b, clone))?;
            crate::buffer_lifetimes::lower_deallocations(cx, body)
        })
    },
};

fn lower_clone(b: &mut Builder<'_>, op: CloneBuffer) -> Result<()> {
    let (ctx, input, ty) = (b.ctx, op.input(b), b.type_of(op.output(b)));
    let space = ty.memory_space(ctx);
    if !buffers::cast_is_safe(ctx, buffers::plain_type(ctx, ty, space), ty) {
        return Err(
            b.error(op, format!("needs a layout that a new buffer can have, unlike that of '{}'", ty.display(ctx)))
        );
    }
    b.move_before(op);
    let buffer = buffers::allocate_like(b, input, space, None);
    let clone = memref::Cast::emit_if_needed(b, ty, buffer);
    memref::Copy::build(b, input, clone);
    b.replace(op, &[clone]);
    Ok(())
}
