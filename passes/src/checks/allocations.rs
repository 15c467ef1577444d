//! `--guard-allocations`: a `memref.alloc` that gets no memory stops the program there, checked or not.

use terrace_dialects::arith::{self, CmpFPredicate, CmpIPredicate, Constant};
use terrace_dialects::memref::{Alloc, ExtractAlignedPointerAsIndex, ranked};
use terrace_ir::{Builder, DYNAMIC, Type, Value};

use super::build::require;
use super::{checkable_ops, for_each_host_body};
use crate::{PassDef, Values};

pub(crate) const PASS: PassDef = PassDef {
    name: "guard-allocations",
    doc: "Makes a memref.alloc that gets no memory, or whose size overflows, a fault of Terrace's runtime",
    options: &[],
    create: |_, _| {
        Box::new(|cx, body| {
            for_each_host_body(cx, body, &|cx, body| {
                let allocations = Vec::from_iter(checkable_ops(body).into_iter().filter_map(|op| body.cast(op)));
                let b = &mut Builder::new(cx.ctx, body);
                allocations.into_iter().for_each(|op| guard(b, op));
            })
        })
    },
};

/// It shows no values, so that a library needs no runtime to report it.
const MESSAGE: &str = "the program ran out of memory for this buffer";

/// No machine has room for more elements, and the bytes of fewer do not overflow unless an element takes 64 KB.
const MOST_ELEMENTS: f64 = (1u64 << 48) as f64;

fn guard(b: &mut Builder<'_>, op: Alloc) {
    let (memref, dynamic) = (op.memref(b), Values::from_slice(op.dynamic_sizes(b)));
    let shape = &ranked(b.ctx, b, memref).shape;
    let fixed: f64 = shape.iter().filter(|&&size| size != DYNAMIC).map(|&size| size as f64).product();

    b.move_before(op);
    if !dynamic.is_empty() || fixed > MOST_ELEMENTS {
        let is_countable = is_countable(b, fixed, &dynamic);
        require(b, is_countable.into(), MESSAGE, &[]);
    }
    b.move_after(op);
    let (address, null) = (ExtractAlignedPointerAsIndex::emit(b, memref), Constant::index(b, 0));
    let succeeded = arith::CmpI::emit(b, address, null, CmpIPredicate::Ne);
    require(b, succeeded.into(), MESSAGE, &[]);
}

/// The count is made in floating point, where it cannot wrap.
fn is_countable(b: &mut Builder<'_>, fixed: f64, sizes: &[Value]) -> Value {
    let [mut count, most] = [fixed, MOST_ELEMENTS].map(|number| Constant::float(b, Type::F64, number));
    for &size in sizes {
        let size = arith::IndexCast::emit(b, Type::I64, size);
        let size = arith::UIToFP::emit(b, Type::F64, size);
        count = arith::MulF::emit(b, count, size);
    }
    arith::CmpF::emit(b, count, most, CmpFPredicate::Ule)
}
