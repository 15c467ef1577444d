//! The `bufferization` dialect: the border between tensors and the buffers that hold them, and who frees those.

use terrace_ir::decl::Effect;
use terrace_ir::decl::prelude::*;

use crate::arith;
use crate::shaped::{verify_dynamic_sizes, verify_elements_match, verify_result_type, verify_shapes_compatible};

/// The `bufferization` dialect.
pub static DIALECT: Dialect = Dialect {
    ops: &[OPS],
    materialize_constant: Some(arith::Constant::materialize),
    verify_attr: Some(verify_op_attr),
    verify_argument_attr: Some(verify_argument_attr),
    ..Dialect::inlinable("bufferization")
};

/// On a function's tensor argument: whether the function may overwrite its buffer. It may by default.
pub const WRITABLE: &str = "bufferization.writable";
/// On an external function's tensor argument: `"none"`, `"read"`, `"write"` or `"read-write"`.
pub const ACCESS: &str = "bufferization.access";
/// On a function's tensor argument: the layout of its buffer.
pub const BUFFER_LAYOUT: &str = "bufferization.buffer_layout";
/// On an op that allocates or frees: the program manages that buffer itself.
pub const MANUAL_DEALLOCATION: &str = "bufferization.manual_deallocation";
/// On a function or an indirect call: the numbers of the memrefs that the program manages itself, counting first the
/// arguments and then the results. Such an argument may be kept, and such a result is not handed over to the caller.
pub const MANUAL_BUFFERS: &str = "bufferization.manual_buffers";
use crate::memref::BufferRole;

ops! {
    /// A tensor that gets a buffer of its own: a copy of another, or one whose elements are not defined.
    AllocTensor = "bufferization.alloc_tensor" {
        operands: { dynamic_sizes* = Type::INDEX, copy? = same(result), size_hint? = Type::INDEX },
        results: { result: TENSOR },
        attrs: { memory_space?: AnyAttr },
        effects: [Allocate(result)],
        format: "($dynamic_sizes){ copy($copy)}{ size_hint=$size_hint}%attrs : %type(result)",
        verify: verify_alloc_tensor,
    }

    /// Frees the buffer of a tensor.
    DeallocTensor = "bufferization.dealloc_tensor" {
        operands: { tensor: ANY_TENSOR },
        format: " $tensor%attrs : %type(tensor)",
    }

    /// Puts a tensor's elements in a given buffer, or in that of another tensor, which is then the result.
    MaterializeInDestination = "bufferization.materialize_in_destination" {
        operands: { source: ANY_TENSOR, dest: TENSOR_OR_MEMREF },
        results: { result?: ANY_TENSOR },
        attrs: { restrict: Flag, writable: Flag },
        traits: [EFFECTS_ON_BUFFERS],
        effects: [Write(dest)],
        format: " $source in{ restrict$restrict}{ writable$writable} $dest%attrs : %fn_type(source, dest -> result)",
        verify: verify_materialize,
    }

    /// The buffer that holds a tensor. With `read_only`, nothing writes to it.
    ToBuffer = "bufferization.to_buffer" {
        operands: { tensor: ANY_TENSOR },
        results: { buffer: ANY_MEMREF },
        attrs: { read_only: Flag },
        traits: [PURE],
        format: " $tensor{ read_only$read_only}%attrs : %type(tensor) to %type(buffer)",
        verify: verify_same_contents,
        fold: fold_to_buffer,
    }

    /// A buffer's elements as a tensor. With `restrict`, no other tensor is made from that memory; with `writable`,
    /// ops on the tensor may overwrite it.
    ToTensor = "bufferization.to_tensor" {
        operands: { buffer: ANY_MEMREF },
        results: { result: ANY_TENSOR },
        attrs: { restrict: Flag, writable: Flag },
        effects: [Read(buffer)],
        format: " $buffer{ restrict$restrict}{ writable$writable}%attrs : %type(buffer) to %type(result)",
        verify: verify_same_contents,
        fold: fold_to_tensor,
    }

    /// A new buffer with the same elements. Neither may be written to afterwards.
    CloneBuffer = "bufferization.clone" {
        operands: { input: ANY_MEMREF },
        results: { output: ANY_MEMREF },
        effects: [Read(input), Allocate(output), Write(output)],
        interfaces: [BufferRole::HeapAllocation],
        format: " $input%attrs : %type(input) to %type(output)",
        verify: verify_clone,
    }

    /// Frees, once, each buffer whose condition holds and that none of the retained memrefs views. A result says
    /// whether its retained memref views such a buffer.
    Dealloc = "bufferization.dealloc" {
        operands: { memrefs*: ANY_MEMREF, conditions* = Type::I1, retained*: ANY_MEMREF },
        results: { updatedConditions* = Type::I1 },
        format: "{ ($memrefs : %type(memrefs)) if ($conditions)}{ retain ($retained : %type(retained))}%attrs\
                 %ONE_EACH(updatedConditions)",
        verify: verify_dealloc,
    }
}

const TENSOR_OR_MEMREF: TypeConstraint =
    TypeConstraint::new("a tensor or a memref", |ctx, ty| ty.is_tensor(ctx) || ty.is_memref(ctx));

/// Has no text: it gives a `bufferization.dealloc` a result for each retained memref.
const ONE_EACH: Directive = Directive {
    parse: |_, fields, members| {
        (0..fields.operand_count(Field::Operand(2))).for_each(|_| fields.add_type(members[0], Type::I1));
        Ok(())
    },
    print: |_, _, _, _| {},
};

fn verify_op_attr(ctx: &Context, body: &Body, op: Op, name: Name, value: Attr) -> Result<()> {
    let name = name.as_str(ctx);
    if name == MANUAL_BUFFERS {
        ensure!(I64Array::decode(ctx, value).is_some(), body, op, "needs '{name}' to be an array of i64");
        return Ok(());
    }
    ensure!(name == MANUAL_DEALLOCATION, body, op, "has the attribute '{name}', which means nothing on an op");
    let manages = |effect: &Effect| matches!(effect, Effect::Allocate(_) | Effect::Free(_));
    ensure!(body.def(op).effects.iter().any(manages), body, op, "has '{name}', but neither allocates nor frees");
    Ok(())
}

fn verify_argument_attr(ctx: &Context, body: &Body, op: Op, name: Name, value: Attr) -> Result<()> {
    let name = name.as_str(ctx);
    let (fits, wanted) = match name {
        WRITABLE => (value.as_bool().is_some(), "true or false"),
        ACCESS => (
            matches!(value.as_str(ctx), Some("none" | "read" | "write" | "read-write")),
            r#""none", "read", "write" or "read-write""#,
        ),
        BUFFER_LAYOUT => (matches!(value.kind(ctx), AttrKind::AffineMap(_) | AttrKind::Strided(_)), "a layout"),
        _ => return Err(body.error(op, format!("has the attribute '{name}', which means nothing on an argument"))),
    };
    ensure!(fits, body, op, "needs '{name}' to be {wanted}, not '{}'", value.display(ctx));
    let is_external = terrace_ir::function::is_declaration(body, op);
    ensure!(name != WRITABLE || !is_external, body, op, "has no body, so its arguments cannot have '{name}'");
    Ok(())
}

fn verify_alloc_tensor(ctx: &Context, body: &Body, op: AllocTensor) -> Result<()> {
    let sizes = op.dynamic_sizes(body);
    if op.copy(body).is_none() {
        return verify_dynamic_sizes(ctx, body, op.0, sizes);
    }
    ensure!(sizes.is_empty(), body, op, "takes its sizes from the tensor that it copies, and needs no others");
    Ok(())
}

fn verify_materialize(ctx: &Context, body: &Body, op: MaterializeInDestination) -> Result<()> {
    let (dest, is_writable) = (body.type_of(op.dest(body)), op.writable(ctx, body));
    if dest.is_tensor(ctx) {
        ensure!(op.result(body).is_some(), body, op, "needs a result, since its destination is a tensor");
        verify_result_type(ctx, body, op.0, dest)?;
        ensure!(
            !is_writable && !op.restrict(ctx, body),
            body,
            op,
            "can have 'restrict' or 'writable' only on a memref"
        );
    } else {
        ensure!(op.result(body).is_none(), body, op, "can have no result, since its destination is a memref");
        ensure!(is_writable, body, op, "needs 'writable' on a destination that is a memref");
    }
    let values = [op.source(body), op.dest(body)];
    let [from, to] = values.map(|value| body.type_of(value).shape(ctx).is_some());
    ensure!(from == to, body, op, "needs its source and destination to be both ranked or both unranked");
    verify_elements_match(ctx, body, op.0, values)?;
    verify_shapes_compatible(ctx, body, op.0, values)
}

fn verify_same_contents(ctx: &Context, body: &Body, op: Op) -> Result<()> {
    let values = [body.operand(op, 0), body.result(op, 0)];
    let [from, to] = values.map(|value| body.type_of(value));
    let fits = from.shape(ctx) == to.shape(ctx);
    ensure!(fits, body, op, "needs one shape, unlike '{}' and '{}'", from.display(ctx), to.display(ctx));
    verify_elements_match(ctx, body, op, values)
}

fn verify_clone(ctx: &Context, body: &Body, op: CloneBuffer) -> Result<()> {
    let values = [op.input(body), op.output(body)];
    verify_elements_match(ctx, body, op.0, values)?;
    verify_shapes_compatible(ctx, body, op.0, values)
}

fn verify_dealloc(_: &Context, body: &Body, op: Dealloc) -> Result<()> {
    let (memrefs, conditions) = (op.memrefs(body).len(), op.conditions(body).len());
    ensure!(
        memrefs == conditions,
        body,
        op,
        "has {}, but {}",
        plural(memrefs, "memref"),
        plural(conditions, "condition")
    );
    let (retained, results) = (op.retained(body).len(), body.results(op.0).len());
    ensure!(
        retained == results,
        body,
        op,
        "retains {}, but has {}",
        plural(retained, "memref"),
        plural(results, "result")
    );
    Ok(())
}

fn fold_to_buffer(_: &Context, body: &Body, op: ToBuffer, _: &[Option<Attr>]) -> Option<Folded> {
    let buffer = body.defined_by::<ToTensor>(op.tensor(body))?.buffer(body);
    (body.type_of(buffer) == body.type_of(op.buffer(body))).then_some(buffer.into())
}

fn fold_to_tensor(_: &Context, body: &Body, op: ToTensor, _: &[Option<Attr>]) -> Option<Folded> {
    // Any op between the two could write to the buffer.
    let tensor =
        body.defined_by::<ToBuffer>(op.buffer(body)).filter(|it| body.next_op(it.0) == Some(op.0))?.tensor(body);
    (body.type_of(tensor) == body.type_of(op.result(body))).then_some(tensor.into())
}
