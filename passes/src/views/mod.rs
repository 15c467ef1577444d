//! The ways down from [linalg views](terrace_dialects::views): to loops, to library calls, to the LLVM dialect, and
//! across to today's memrefs.

mod geometry;
mod library;
mod loops;
pub(crate) mod to_llvm;
mod to_memrefs;

pub(crate) use library::PASS as TO_LIBRARY;
pub(crate) use loops::PASS as TO_LOOPS;
use terrace_dialects::views;
use terrace_ir::decl::OpType;
use terrace_ir::{Body, Builder, Context, Op, Result, Value};
pub(crate) use to_memrefs::PASS as TO_MEMREFS;

/// The ops that work on whole views.
pub(crate) const COMPUTATIONS: &[&str] =
    &["linalg.view_fill", "linalg.view_copy", "linalg.view_dot", "linalg.view_matvec", "linalg.view_matmul"];

/// Erases each op on whole views, after `replace` has built what takes its place. That gets the op's operands, which
/// for a copy are already transposed.
fn replace_computations(
    ctx: &Context,
    body: &mut Body,
    mut replace: impl FnMut(&mut Builder<'_>, Op, &[Value]) -> Result<()>,
) -> Result<()> {
    let defs = [views::Fill::def(), views::Copy::def(), views::Dot::def(), views::Matvec::def(), views::Matmul::def()];
    let mut ops = body.nested_ops(body.root());
    ops.retain(|&op| defs.contains(&body.def(op)));
    let b = &mut Builder::new(ctx, body);
    for op in ops {
        b.move_before(op);
        let operands = match b.cast::<views::Copy>(op) {
            Some(copy) => copy.transposed_operands(b).to_vec(),
            None => b.operands(op).to_vec(),
        };
        replace(b, op, &operands)?;
        b.erase(op);
    }
    Ok(())
}
