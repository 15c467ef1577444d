//! Canonical forms of calls.

use terrace_dialects::func::{Call, CallIndirect};
use terrace_ir::Builder;

use crate::{Patterns, Values};

pub(super) fn patterns(patterns: &mut Patterns) {
    patterns.add(call_constant_directly);
}

fn call_constant_directly(b: &mut Builder<'_>, op: CallIndirect) -> Option<()> {
    let ctx = b.ctx;
    let callee = b.constant(ctx, op.callee(b))?.as_symbol(ctx)?;
    let mut call = Call::state(b, &b.result_types(op.0), &Values::from_slice(op.operands(b)), callee);
    for name in ["arg_attrs", "res_attrs"] {
        b.attr(ctx, op.0, name).into_iter().for_each(|attrs| call.set_attr(ctx, name, attrs));
    }
    b.morph(op.0, &call);
    Some(())
}
