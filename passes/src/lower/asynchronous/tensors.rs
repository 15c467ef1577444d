//! `--async-copy-tensors`: bufferization takes a region to run where it stands, so it would let a function overwrite or
//! free a tensor's buffer while a task still reads it. Each task therefore gets a copy, which it frees itself.

use terrace_dialects::asynchronous::{self, Execute, payload};
use terrace_dialects::bufferization::{MaterializeInDestination, ToTensor};
use terrace_dialects::{arith, func, memref, scf, tensor};
use terrace_ir::{Body, Builder, Context, InsertPoint, Op, Result, Type, Value};

use super::find;
use super::outline::start_of;
use crate::bufferize::buffers::{allocate, dynamic_dims, plain_type};
use crate::lower::captures::free_values;
use crate::{PassDef, pass};

pub(crate) const PASS: PassDef = PassDef {
    name: "async-copy-tensors",
    doc: "Gives each async.execute its own copy of the tensors that it uses",
    options: &[],
    create: |_, _| pass(|cx, body| run(cx.ctx, body)),
};

fn run(ctx: &Context, body: &mut Body) -> Result<()> {
    let root = body.root();
    if body.is::<asynchronous::Func>(root) {
        let (inputs, results) = func::Func(root).signature(ctx, body);
        refuse_tensors(ctx, body, root, &[inputs, results].concat())?;
    }
    let b = &mut Builder::new(ctx, body);
    for task in find(b, |op| b.is::<Execute>(op)).into_iter().map(Execute) {
        refuse_tensors(ctx, b, task.0, &b.result_types(task.0))?;
        for value in free_values(b, task.body(b)) {
            // Nothing overwrites or frees the buffer of a constant.
            if b.type_of(value).is_tensor(ctx) && b.constant(ctx, value).is_none() {
                copy_for(b, task, value)?;
            }
        }
    }
    Ok(())
}

fn refuse_tensors(ctx: &Context, body: &Body, op: Op, types: &[Type]) -> Result<()> {
    match types.iter().find(|&&ty| payload(ctx, ty).unwrap_or(ty).is_tensor(ctx)) {
        Some(ty) => {
            Err(body.error(op, format!("cannot pass a tensor, as in '{}'", ty.display(ctx))).with_help("pass a memref"))
        }
        None => Ok(()),
    }
}

fn copy_for(b: &mut Builder<'_>, task: Execute, value: Value) -> Result<()> {
    let (ctx, ty, region) = (b.ctx, b.type_of(value), task.body(b));
    if ty.as_tensor(ctx).is_none() {
        return refuse_tensors(ctx, b, task.0, &[ty]);
    }
    b.move_before(task);
    let size = |dim| {
        let dim = arith::Constant::index(b, dim as i64);
        tensor::Dim::emit(b, value, dim)
    };
    let sizes: Vec<Value> = dynamic_dims(ctx, ty).map(size).collect();
    let buffer = allocate(b, plain_type(ctx, ty, None), &sizes, None);
    MaterializeInDestination::build(b, None, value, buffer).set_writable(ctx, b, true);
    b.point = start_of(b, region);
    let copy = ToTensor::build(b, ty, buffer);
    copy.set_restrict(ctx, b, true);
    copy.set_writable(ctx, b, true);
    let copy = copy.result(b);
    b.replace_uses_if(value, copy, |body, used| body.ancestors(used.op).any(|around| around == task.0));
    b.point = InsertPoint::Before(scf::terminator(b, region));
    memref::Dealloc::build(b, buffer);
    Ok(())
}
