//! Refuses vectors that are too large to lower, before any pass spends time on their elements.

use terrace_ir::interfaces::Function;
use terrace_ir::{Body, Context, Op, Type};

use crate::{PassDef, pass};

/// As many as Cranelift's largest value has bytes.
const MOST_ELEMENTS: u64 = 1 << 20;

pub(crate) const PASS: PassDef = PassDef {
    name: "check-vector-sizes",
    doc: "Refuses a vector of more than 1,048,576 elements",
    options: &[],
    create: |_, _| {
        pass(|cx, body| {
            let ctx = cx.ctx;
            for op in std::iter::once(body.root()).chain(body.nested_ops(body.root())) {
                if let Some(ty) = defined_types(ctx, body, op).find(|&ty| is_too_large(ctx, ty)) {
                    let text = format!("uses '{}', past the limit of {MOST_ELEMENTS} elements", ty.display(ctx));
                    return Err(body.error(op, text).with_help("keep so much data in a memref or a tensor"));
                }
            }
            Ok(())
        })
    },
};

/// The types of the op's results and, for a function, of its signature.
pub(crate) fn defined_types<'a>(ctx: &'a Context, body: &'a Body, op: Op) -> impl Iterator<Item = Type> + 'a {
    let function = body.def(op).interface::<Function>().map(|function| (function.signature)(ctx, body, op));
    let signature = function.into_iter().flat_map(|(inputs, results)| inputs.iter().chain(results).copied());
    body.results(op).map(|result| body.type_of(result)).chain(signature)
}

pub(crate) fn is_too_large(ctx: &Context, ty: Type) -> bool {
    ty.as_vector(ctx).is_some() && ty.element_count(ctx).is_none_or(|count| count > MOST_ELEMENTS)
}
