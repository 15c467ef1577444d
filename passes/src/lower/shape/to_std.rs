//! The patterns of `--convert-shape-to-std`.

use terrace_dialects::arith::{self, CmpI, CmpIPredicate, Constant};
use terrace_dialects::mixed::Extents;
use terrace_dialects::slice::Slice;
use terrace_dialects::{cf, memref, scf, shape, tensor};
use terrace_ir::decl::OpType;
use terrace_ir::{Builder, DYNAMIC, Op, Type, Value};

use super::{compare, constraints};
use crate::Patterns;

/// These run first, while an extent can still be traced to the array that it is a size of.
pub(super) fn early_patterns() -> Patterns {
    let mut patterns = Patterns::default();
    lower(&mut patterns, |b, _: shape::GetExtent, x| Some(extent(b, x[0], x[1])));
    patterns
}

pub(super) fn patterns() -> Patterns {
    let mut patterns = Patterns::default();
    let p = &mut patterns;
    lower(p, |b, _: shape::Add, x| Some(arith::AddI::emit(b, x[0], x[1])));
    lower(p, |b, _: shape::Mul, x| Some(arith::MulI::emit(b, x[0], x[1])));
    lower(p, |b, _: shape::Div, x| Some(arith::FloorDivSI::emit(b, x[0], x[1])));
    lower(p, |_, _: shape::Any, x| x.first().copied());
    lower(p, |_, _: shape::SizeToIndex, x| Some(x[0]));
    lower(p, |_, _: shape::ToExtentTensor, x| Some(x[0]));
    lower(p, |b, _: shape::Rank, x| Some(rank(b, x[0])));
    lower(p, |b, _: shape::Dim, x| dim(b, x[0], x[1]));
    lower(p, |b, _: shape::ShapeOf, x| shape_of(b, x[0]));
    lower(p, |b, _: shape::ShapeEq, x| Some(compare::equal(b, x)));
    lower(p, |b, _: shape::Broadcast, x| Some(compare::broadcast(b, x)));
    lower(p, |b, _: shape::IsBroadcastable, x| Some(compare::broadcastable(b, x)));
    lower(p, |b, _: shape::Concat, x| Some(concat(b, x[0], x[1])));
    lower(p, |b, _: shape::ValueAsShape, x| Some(value_as_shape(b, x[0])));
    lower(p, |b, op: shape::Meet, x| Some(meet(b, op, x)));
    lower(p, |b, op: shape::ConstShape, _| Some(constant_shape(b, op)));
    p.add(lower_reduce);
    p.add(lower_split);
    p.add(constraints::require_broadcastable);
    p.add(constraints::require_equal);
    patterns
}

fn is_error_free(b: &Builder<'_>, op: Op) -> bool {
    b.operands(op).iter().copied().chain(b.results(op)).all(|value| !shape::can_be_error(b.ctx, b.type_of(value)))
}

/// Adds the lowering of an op with one result, which `build` computes from the operands.
fn lower<T: OpType>(patterns: &mut Patterns, build: fn(&mut Builder<'_>, T, &[Value]) -> Option<Value>) {
    patterns.add(move |b: &mut Builder<'_>, typed: T| {
        let op: Op = typed.into();
        let operands = is_error_free(b, op).then(|| b.operands(op).to_vec())?;
        let (ty, value) = (b.type_of(b.result(op, 0)), build(b, typed, &operands)?);
        let value = cast(b, ty, value);
        b.replace(op, &[value]);
        Some(())
    });
}

/// Gives a value the type of the result that it replaces. Two static ranks meet in a dynamic one, as they may differ.
fn cast(b: &mut Builder<'_>, ty: Type, value: Value) -> Value {
    let (ctx, from) = (b.ctx, b.type_of(value));
    let clash = from != ty && tensor::is_static(ctx, from) && tensor::is_static(ctx, ty);
    let value = if clash { tensor::Cast::emit(b, any_rank(b), value) } else { value };
    tensor::Cast::if_needed(b, ty, value)
}

fn any_rank(b: &Builder<'_>) -> Type {
    b.ctx.tensor_type(&[DYNAMIC], Type::INDEX)
}

fn rank(b: &mut Builder<'_>, shape: Value) -> Value {
    let zero = Constant::index(b, 0);
    tensor::Dim::emit(b, shape, zero)
}

fn dim(b: &mut Builder<'_>, array: Value, index: Value) -> Option<Value> {
    let ty = Some(b.type_of(array)).filter(|ty| ty.shape(b.ctx) != Some(&[]))?;
    if ty.is_memref(b.ctx) {
        return Some(memref::Dim::emit(b, array, index));
    }
    ty.is_tensor(b.ctx).then(|| tensor::Dim::emit(b, array, index))
}

fn extent(b: &mut Builder<'_>, shape: Value, index: Value) -> Value {
    let array = b.defined_by::<shape::ShapeOf>(shape).map(|shape_of| shape_of.arg(b));
    array.and_then(|array| dim(b, array, index)).unwrap_or_else(|| tensor::Extract::emit(b, shape, &[index]))
}

fn list(b: &mut Builder<'_>, extents: &[Value]) -> Value {
    tensor::FromElements::emit(b, b.ctx.tensor_type(&[extents.len() as i64], Type::INDEX), extents)
}

fn constant_shape(b: &mut Builder<'_>, op: shape::ConstShape) -> Value {
    let extents: Vec<_> = op.extents(b.ctx, b).into_iter().map(|extent| Constant::index(b, extent)).collect();
    let list = list(b, &extents);
    tensor::Cast::emit(b, b.type_of(list), list)
}

fn shape_of(b: &mut Builder<'_>, array: Value) -> Option<Value> {
    let (ctx, ty) = (b.ctx, b.type_of(array));
    if ty.is_scalable(ctx) {
        return None;
    }
    let size = |b: &mut Builder<'_>, index| dim(b, array, index).expect("only tensors and memrefs have dynamic sizes");
    let Some(sizes) = ty.shape(ctx) else {
        let rank = if ty.is_memref(ctx) { memref::Rank::emit(b, array) } else { tensor::Rank::emit(b, array) };
        return Some(compare::generate(b, rank, size));
    };
    let extent = |(position, &known): (usize, &i64)| {
        let constant = Constant::index(b, if known == DYNAMIC { position as i64 } else { known });
        if known == DYNAMIC { size(b, constant) } else { constant }
    };
    let extents: Vec<_> = sizes.iter().enumerate().map(extent).collect();
    Some(list(b, &extents))
}

fn concat(b: &mut Builder<'_>, head: Value, tail: Value) -> Value {
    let [head_rank, tail_rank] = [head, tail].map(|shape| rank(b, shape));
    let total = arith::AddI::emit(b, head_rank, tail_rank);
    compare::generate(b, total, |b, position| {
        let in_head = CmpI::emit(b, position, head_rank, CmpIPredicate::Ult);
        let from_head = |b: &mut Builder<'_>| [tensor::Extract::emit(b, head, &[position])];
        let choice = scf::If::define(b, &[Type::INDEX], in_head, from_head, |b| {
            let own = arith::SubI::emit(b, position, head_rank);
            [tensor::Extract::emit(b, tail, &[own])]
        });
        b.result(choice.0, 0)
    })
}

fn value_as_shape(b: &mut Builder<'_>, list: Value) -> Value {
    let ty = b.type_of(list).with_element(b.ctx, Type::INDEX);
    if b.type_of(list) == ty { list } else { arith::IndexCast::emit(b, ty, list) }
}

fn meet(b: &mut Builder<'_>, op: shape::Meet, operands: &[Value]) -> Value {
    let agree = if b.type_of(operands[0]) == Type::INDEX {
        CmpI::emit(b, operands[0], operands[1], CmpIPredicate::Eq)
    } else {
        compare::equal(b, operands)
    };
    let message = op.error(b.ctx, b).unwrap_or_else(|| b.ctx.name("the operands of 'shape.meet' differ"));
    cf::Assert::build(b, agree, message);
    operands[0]
}

fn lower_reduce(b: &mut Builder<'_>, op: shape::Reduce) -> Option<()> {
    let (shape, inits) = (op.shape(b), op.inits(b).to_vec());
    b.type_of(shape).as_tensor(b.ctx)?;
    let [zero, one] = [0, 1].map(|value| Constant::index(b, value));
    let rank = tensor::Dim::emit(b, shape, zero);
    let each = scf::For::define(b, [zero, rank, one], &inits, |b, position, so_far| {
        let extent = tensor::Extract::emit(b, shape, &[position]);
        constraints::inline(b, op.region(b), &[&[position, extent], so_far].concat())
    });
    let results: Vec<_> = b.results(each.0).collect();
    b.replace(op, &results);
    Some(())
}

fn lower_split(b: &mut Builder<'_>, op: shape::SplitAt) -> Option<()> {
    let (shape, index) = is_error_free(b, op.0).then(|| (op.operand(b), op.index(b)))?;
    let zero = Constant::index(b, 0);
    let rank = tensor::Dim::emit(b, shape, zero);
    let from_end = arith::AddI::emit(b, index, rank);
    let is_negative = CmpI::emit(b, index, zero, CmpIPredicate::Slt);
    let position = arith::Select::emit(b, is_negative, from_end, index);
    let one = Constant::index(b, 1);
    let part = |b: &mut Builder<'_>, result: Value, start: Value, length: Value| {
        let [offsets, sizes, strides] = [start, length, one].map(|value| Extents::from_elem(value.into(), 1));
        let part = tensor::ExtractSlice::emit_with(b, any_rank(b), shape, &Slice { offsets, sizes, strides });
        tensor::Cast::if_needed(b, b.type_of(result), part)
    };
    let results = [op.head(b), op.tail(b)];
    let head = part(b, results[0], zero, position);
    let rest = arith::SubI::emit(b, rank, position);
    let tail = part(b, results[1], position, rest);
    b.replace(op, &[head, tail]);
    Some(())
}
