//! `--linalg-reuse-inputs`: an elementwise op writes over a temporary that it reads last, and not to a new buffer.

use rustc_hash::FxHashSet;
use terrace_dialects::linalg::LoopNest;
use terrace_dialects::tensor::Empty;
use terrace_ir::interfaces::Structured;
use terrace_ir::{Body, Context, Value};

use crate::transforms::fuse_elementwise::is_elementwise;
use crate::{PassDef, pass};

pub(crate) const PASS: PassDef = PassDef {
    name: "linalg-reuse-inputs",
    doc: "Has an elementwise linalg op write to a temporary that only it reads, instead of to a tensor.empty",
    options: &[],
    create: |_, _| {
        pass(|cx, body| {
            reuse(cx.ctx, body);
            Ok(())
        })
    },
};

fn reuse(ctx: &Context, body: &mut Body) {
    let mut nests = Vec::new();
    body.walk(body.root(), &mut |op| nests.extend(body.results(op).next().and_then(|_| LoopNest::of(ctx, body, op))));
    // Results in buffers that began as a `tensor.empty`. Any other may be a caller's, which a result must not share.
    let mut temporaries = FxHashSet::<Value>::default();
    for nest in nests {
        let (op, init) = (nest.op, nest.input_count);
        let is_empty = |body: &Body, value| body.defined_by::<Empty>(value).is_some();
        let is_spare = |&input: &usize| {
            let value = nest.operands[input];
            temporaries.contains(&value)
                && (body.type_of(value), nest.maps[input]) == (body.type_of(nest.operands[init]), nest.maps[init])
                && body.has_one_use(value)
                && body.defining_block(value) == body.parent_block(op)
        };
        let overwrites = is_elementwise(&nest) && !Structured::reads(body, op, init);
        if let Some(input) = (0..init).find(is_spare).filter(|_| overwrites && is_empty(body, nest.operands[init])) {
            body.set_operand(op, init, nest.operands[input]);
        }
        for (result, &init) in body.results(op).zip(nest.inits()) {
            if is_empty(body, init) || temporaries.contains(&init) {
                temporaries.insert(result);
            }
        }
    }
}
