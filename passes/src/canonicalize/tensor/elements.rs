//! Elements and sizes that can be had without the tensor they are read from.

use terrace_dialects::arith;
use terrace_dialects::tensor::{Cast, Dim, Extract, Generate, Insert, InsertSlice, Reshape, Splat};
use terrace_ir::interfaces::{DestinationStyle, is_effect_free};
use terrace_ir::{Builder, Op, Type, Value, ValueMap};

use crate::Patterns;

pub(super) fn add(patterns: &mut Patterns) {
    patterns.add(|b, op: Extract| read_through_cast(b, op.0));
    patterns.add(extract_of_splat);
    patterns.add(extract_of_generate);
    patterns.add(extract_of_index_cast);
    patterns.add(|b, op: Dim| read_through_cast(b, op.0));
    patterns.add(dim_of_update);
    patterns.add(dim_of_reshape);
}

fn read_through_cast(b: &mut Builder<'_>, op: Op) -> Option<()> {
    let source = b.defined_by::<Cast>(b.operand(op, 0))?.source(b);
    let has_dimensions = b.type_of(source).shape(b.ctx).is_some_and(|shape| !shape.is_empty());
    has_dimensions.then(|| b.set_operand(op, 0, source))
}

fn extract_of_splat(b: &mut Builder<'_>, op: Extract) -> Option<()> {
    let element = b.defined_by::<Splat>(op.tensor(b))?.input(b);
    b.replace(op, &[element]);
    Some(())
}

fn extract_of_generate(b: &mut Builder<'_>, op: Extract) -> Option<()> {
    let generate = b.defined_by::<Generate>(op.tensor(b)).filter(|it| is_effect_free(b.ctx, b, it.0))?;
    let (block, point, mut map) = (b.entry_block(generate.body(b))?, b.point, ValueMap::default());
    b.arguments(block).iter().zip(op.indices(b)).for_each(|(&argument, &index)| map.insert(argument, index));
    let mut ops: Vec<_> = b.ops(block).collect();
    let end = ops.pop()?;
    for nested in ops {
        let copy = b.clone_op(None, nested, &mut map);
        b.insert(copy, point);
    }
    let element = map.get_or_same(b.operand(end, 0));
    b.replace(op, &[element]);
    Some(())
}

fn extract_of_index_cast(b: &mut Builder<'_>, op: Extract) -> Option<()> {
    let source = b.operand(b.defined_by::<arith::IndexCast>(op.tensor(b))?.0, 0);
    let (indices, ty) = (op.indices(b).to_vec(), b.type_of(op.result(b)));
    let element = Extract::emit(b, source, &indices);
    let cast = arith::IndexCast::emit(b, ty, element);
    b.replace(op, &[cast]);
    Some(())
}

/// The tensor that `value` is a changed version of.
fn updated(b: &Builder<'_>, value: Value) -> Option<Value> {
    let op = b.defining_op(value)?;
    if b.is::<Insert>(op) || b.is::<InsertSlice>(op) {
        return Some(b.operand(op, 1));
    }
    let (_, init) =
        b.def(op).interface::<DestinationStyle>()?.ties(b.ctx, b, op).find(|&(result, _)| result == value)?;
    Some(b.operand(op, init))
}

fn dim_of_update(b: &mut Builder<'_>, op: Dim) -> Option<()> {
    let source = updated(b, op.source(b))?;
    b.set_operand(op.0, 0, source);
    Some(())
}

fn dim_of_reshape(b: &mut Builder<'_>, op: Dim) -> Option<()> {
    let (shape, index) = (b.defined_by::<Reshape>(op.source(b))?.shape(b), op.index(b));
    let mut size = Extract::emit(b, shape, &[index]);
    if b.type_of(size) != Type::INDEX {
        size = arith::IndexCast::emit(b, Type::INDEX, size);
    }
    b.replace(op, &[size]);
    Some(())
}
