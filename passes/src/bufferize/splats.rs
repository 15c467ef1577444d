//! `--linalg-fill-splats`: a large constant of one repeated value is made where it is used, and takes no room in the
//! program.

use terrace_dialects::arith::Constant;
use terrace_dialects::linalg::{Fill, LoopNest, build_named};
use terrace_dialects::tensor::Empty;
use terrace_ir::decl::OpType;
use terrace_ir::interfaces::{Loop, Structured};
use terrace_ir::{Builder, Op};

use crate::transforms::fuse_elementwise::{is_elementwise, splat_value};
use crate::{PassDef, pass};

/// A smaller constant costs less than an allocation.
const LEAST_ELEMENTS: u64 = 16384;

pub(crate) const PASS: PassDef = PassDef {
    name: "linalg-fill-splats",
    doc: "Replaces a large splat constant that a linalg op writes to, or reads outside loops, by a linalg.fill",
    options: &[],
    create: |_, _| {
        pass(|cx, body| {
            let mut uses = Vec::new();
            body.walk(body.root(), &mut |op| {
                let is_structured = body.def(op).interface::<Structured>().is_some();
                uses.extend((0..body.operands(op).len()).filter(|_| is_structured).map(|operand| (op, operand)));
            });
            let b = &mut Builder::new(cx.ctx, body);
            uses.into_iter().for_each(|(op, operand)| _ = fill(b, op, operand));
            Ok(())
        })
    },
};

fn fill(b: &mut Builder<'_>, op: Op, operand: usize) -> Option<()> {
    let (ctx, splat) = (b.ctx, b.operand(op, operand));
    let (ty, (scalar, element), nest) = (b.type_of(splat), splat_value(ctx, b, splat)?, LoopNest::of(ctx, b, op)?);
    // An init would be copied each time anyway, but an input only read.
    let is_init = operand >= nest.input_count;
    let is_repeated = || b.ancestors(op).any(|outer| b.def(outer).interface::<Loop>().is_some());
    (ty.element_count(ctx)? >= LEAST_ELEMENTS && (is_init || b.has_one_use(splat) && !is_repeated())).then_some(())?;
    b.move_before(op);
    let mut tensor = Empty::emit(b, ty, &[]);
    if Structured::reads(b, op, operand) || is_init && !is_elementwise(&nest) {
        let value = b.materialize_constant(Constant::def(), scalar, element)?;
        let fill = build_named::<Fill>(b, &[value], tensor, &[]).ok()?;
        tensor = b.result(fill.0, 0);
    }
    b.set_operand(op, operand, tensor);
    b.defining_op(splat).filter(|&constant| !b.is_used(constant)).map(|constant| b.erase(constant))
}
