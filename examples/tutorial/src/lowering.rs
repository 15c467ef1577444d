//! Arrays become vectors, and their ops those of dialects that Terrace can lower further.

use terrace::dialects::{arith, vector};
use terrace::ir::{Context, Type};
use terrace::llvm;
use terrace::passes::to_llvm::{LlvmConversions, LlvmTypes, ToLlvm};
use terrace::passes::{Converted, Types};

use crate::dialect::{Array, Fill, Mul, Read, Reverse, Sum};

pub fn array_as_vector(_: &LlvmTypes, ctx: &Context, ty: Type) -> Option<Types> {
    let length = Array::cast(ctx, ty)?.length(ctx);
    Some(Types::from_slice(&[ctx.vector_type(&[length], Type::F64)]))
}

pub fn add_conversions(conversions: &mut LlvmConversions) {
    conversions.add(lower_fill);
    conversions.add(lower_read);
    conversions.add(lower_mul);
    conversions.add(lower_reverse);
    conversions.add(lower_sum);
}

fn lower_mul(cv: &mut ToLlvm<'_, '_>, op: Mul) -> Converted {
    let operands = cv.converted_operands(op)?;
    let product = arith::MulF::emit(cv, operands[0], operands[1]);
    cv.replace(op, &[product]);
    Ok(())
}

fn lower_fill(cv: &mut ToLlvm<'_, '_>, op: Fill) -> Converted {
    let elements = cv.ctx.splat(cv.converted_type_of(op.result(cv))?, op.value(cv.ctx, cv));
    let filled = arith::Constant::emit(cv, elements);
    cv.replace(op, &[filled]);
    Ok(())
}

fn lower_read(cv: &mut ToLlvm<'_, '_>, op: Read) -> Converted {
    let (ty, buffer) = (cv.converted_type_of(op.result(cv))?, op.buffer(cv));
    let start = arith::Constant::index(cv, 0);
    let loaded = vector::Load::emit(cv, ty, buffer, &[start]);
    cv.replace(op, &[loaded]);
    Ok(())
}

fn lower_reverse(cv: &mut ToLlvm<'_, '_>, op: Reverse) -> Converted {
    let input = cv.value(op.input(cv))?;
    let length = cv.type_of(input).element_count(cv.ctx).unwrap_or(0) as i64;
    let reversed = llvm::build::shuffle(cv, input, input, &Vec::from_iter((0..length).rev()));
    cv.replace(op, &[reversed]);
    Ok(())
}

fn lower_sum(cv: &mut ToLlvm<'_, '_>, op: Sum) -> Converted {
    let input = cv.value(op.input(cv))?;
    let sum = vector::Reduction::emit(cv, input, None, vector::CombiningKind::Add);
    cv.replace(op, &[sum]);
    Ok(())
}
