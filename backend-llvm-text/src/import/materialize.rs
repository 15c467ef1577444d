//! Turning constants into ops. They all stand at the top of the entry block, in the order of their first uses.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use terrace_dialect_llvm as llvm;
use terrace_ir::InsertPoint;
use terrace_ir::decl::prelude::*;

use super::Importer;
use super::constants::{Constant, ConstantId, Form, sequence};

/// The constants that one body has.
pub(super) struct Pool {
    entry: Block,
    last: Option<Op>,
    values: FxHashMap<ConstantId, Value>,
}

impl Pool {
    pub fn new(entry: Block) -> Self {
        Self { entry, last: None, values: FxHashMap::default() }
    }
}

/// Drops the operands of an instruction that its op holds as attributes. MLIR creates their constants all the same.
pub(super) fn drop_implied_operands(ctx: &Context, state: &mut OpState) {
    if state.def == llvm::DsoLocalEquivalent::def() {
        state.operands.clear();
    } else if state.def == llvm::Gep::def() {
        let indices = decode_verified::<I32Array>(ctx, state.attr(ctx, "rawConstantIndices"));
        let mut is_kept = std::iter::once(true).chain(indices.iter().map(|&index| index == llvm::Gep::DYNAMIC));
        state.operands.retain(|_| is_kept.next() == Some(true));
    }
}

impl Importer<'_> {
    pub(super) fn materialize(&mut self, b: &mut Builder<'_>, pool: &mut Pool, id: ConstantId) -> Value {
        if let Some(&value) = pool.values.get(&id) {
            return value;
        }
        // MLIR creates the parts last to first.
        let mut parts: SmallVec<[Value; 4]> =
            self.parts(id).into_iter().rev().map(|part| self.materialize(b, pool, part)).collect();
        parts.reverse();
        let point = pool.last.map_or_else(|| InsertPoint::start(b, pool.entry), |last| InsertPoint::after(b, last));
        let value = b.at(point, |b| self.emit_constant(b, &self.constants[id], &parts));
        pool.last = b.defining_op(value);
        pool.values.insert(id, value);
        value
    }

    /// The constants that are created before this one. For a zero they go unused, but MLIR's output has them.
    fn parts(&mut self, id: ConstantId) -> SmallVec<[ConstantId; 4]> {
        let (ctx, ty) = (self.ctx, self.constants[id].ty);
        match &self.constants[id].form {
            Form::Aggregate(parts) | Form::Op { operands: parts, .. } => parts[..].into(),
            &Form::Splat(element) => {
                let poison = self.constants.add(Constant { ty, form: Form::Poison });
                [self.constants.add(Constant::small(ctx, Type::I64, 0)), poison, element][..].into()
            }
            Form::Zero => {
                let fields = llvm::StructType::cast(ctx, ty).map_or(&[][..], |record| record.fields(ctx));
                let element = sequence(ctx, ty).filter(|&(count, _)| count > 0).map(|(_, element)| element);
                fields.iter().chain(&element).map(|&ty| self.constants.add(Constant::zero(ctx, ty))).collect()
            }
            _ => SmallVec::new(),
        }
    }

    fn emit_constant(&self, b: &mut Builder<'_>, constant: &Constant, parts: &[Value]) -> Value {
        let (ctx, ty) = (self.ctx, constant.ty);
        if let Some(attr) = constant.to_attr(ctx) {
            return llvm::Constant::emit(b, ty, attr);
        }
        match &constant.form {
            Form::Numbers(_) => unreachable!("numbers that are all listed fit an attribute"),
            Form::Zero => llvm::Zero::emit(b, ty),
            Form::Undef => llvm::Undef::emit(b, ty),
            Form::Poison => llvm::Poison::emit(b, ty),
            &Form::Symbol(symbol) => llvm::AddressOf::emit(b, ty, self.names[symbol]),
            Form::Aggregate(_) => (0..).zip(parts).fold(llvm::Undef::emit(b, ty), |whole, (index, &part)| {
                if ty.as_vector(ctx).is_none() {
                    return llvm::InsertValue::emit(b, whole, part, &[index]);
                }
                let position = llvm::build::int(b, Type::I32, index);
                llvm::InsertElement::emit(b, whole, part, position)
            }),
            Form::Splat(_) => {
                let first = llvm::InsertElement::emit(b, parts[1], parts[2], parts[0]);
                let lanes = sequence(ctx, ty).map_or(1, |(count, _)| count as usize);
                llvm::build::shuffle(b, first, parts[1], &vec![0; lanes])
            }
            Form::Op { def, properties, .. } => {
                let mut state = OpState::new(def, b.loc);
                state.operands.extend_from_slice(parts);
                state.result_types.push(ty);
                state.properties.copy_from_slice(properties);
                drop_implied_operands(ctx, &mut state);
                let op = b.create(state);
                b.result(op, 0)
            }
        }
    }
}
