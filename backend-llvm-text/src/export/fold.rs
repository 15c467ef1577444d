//! Works out ops whose operands are all constants, which is how a global's region becomes its value.

use std::cmp::Ordering;

use terrace_dialect_llvm::{self as llvm, GepIndex, IntPredicate};
use terrace_ir::{ApInt, Context, Float, Op, Type, Value};

use super::Writer;
use super::constants::{Constant, member_count, member_type};

/// In a function, a constant that would be longer than this stays an instruction, since each use repeats its text.
const MAX_EXPRESSION: usize = 256;
const MAX_MEMBERS: usize = 16;

fn integer_op(name: &str, lhs: &ApInt, rhs: &ApInt) -> Option<ApInt> {
    let amount = || rhs.to_u64().filter(|&amount| amount < lhs.width().into()).map(|amount| amount as u32);
    match name {
        "add" => Some(lhs.add(rhs)),
        "sub" => Some(lhs.sub(rhs)),
        "mul" => Some(lhs.mul(rhs)),
        "and" => Some(lhs.and(rhs)),
        "or" => Some(lhs.or(rhs)),
        "xor" => Some(lhs.xor(rhs)),
        "sdiv" | "udiv" => lhs.div(rhs, name == "sdiv"),
        "srem" | "urem" => lhs.rem(rhs, name == "srem"),
        "shl" => Some(lhs.shl(amount()?)),
        "ashr" | "lshr" => Some(lhs.shr(amount()?, name == "ashr")),
        _ => None,
    }
}

fn float_op(name: &str, lhs: Float, rhs: Float) -> Option<Float> {
    let result = match name {
        "fadd" => lhs.add(rhs),
        "fsub" => lhs.sub(rhs),
        "fmul" => lhs.mul(rhs),
        "fdiv" => lhs.div(rhs),
        _ => return None,
    };
    Some(result).filter(|result| !result.is_nan())
}

fn compare(predicate: IntPredicate, lhs: &ApInt, rhs: &ApInt) -> bool {
    use IntPredicate::*;
    match lhs.compare(rhs, matches!(predicate, Slt | Sle | Sgt | Sge)) {
        Ordering::Less => matches!(predicate, Ne | Slt | Sle | Ult | Ule),
        Ordering::Equal => matches!(predicate, Eq | Sle | Sge | Ule | Uge),
        Ordering::Greater => matches!(predicate, Ne | Sgt | Sge | Ugt | Uge),
    }
}

fn cast<'a>(ctx: &Context, name: &str, value: &Constant<'a>, ty: Type) -> Option<Constant<'a>> {
    Some(match (name, value) {
        ("sext" | "zext" | "trunc", Constant::Int(value)) => {
            Constant::Int(value.resize(ty.int_width(ctx)?, name == "sext"))
        }
        ("sitofp" | "uitofp", Constant::Int(value)) => {
            Constant::Float(Float::from_int(ty.float_kind(ctx)?, value, name == "sitofp"))
        }
        ("fptosi" | "fptoui", Constant::Float(value)) => {
            Constant::Int(value.to_int(ty.int_width(ctx)?, name == "fptosi")?)
        }
        ("fpext" | "fptrunc", Constant::Float(value)) => Constant::Float(value.convert(ty.float_kind(ctx)?).0),
        ("fneg", Constant::Float(value)) => Constant::Float(value.neg()),
        ("bitcast", Constant::Int(value)) => Constant::Float(Float::from_bits(ty.float_kind(ctx)?, value.to_u128()?)),
        ("bitcast", Constant::Float(value)) => Constant::Int(ApInt::from_u128(ty.int_width(ctx)?, value.bits())),
        _ => return None,
    })
}

/// Replaces what is at `position` in a constant of the type `ty`.
fn insert<'a>(
    ctx: &Context,
    mut container: &mut Constant<'a>,
    mut ty: Type,
    position: &[i64],
    value: Constant<'a>,
) -> Option<()> {
    for &index in position {
        if !matches!(container, Constant::Members(_)) {
            let count = member_count(ctx, ty)?;
            let members = (0..count).map(|index| container.member(ctx, ty, index, count));
            *container = Constant::Members(members.collect::<Option<_>>()?);
        }
        let Constant::Members(members) = container else { return None };
        (container, ty) = (members.get_mut(index as usize)?, member_type(ctx, ty, index as usize));
    }
    *container = value;
    Some(())
}

fn extract<'a>(ctx: &Context, container: &Constant<'a>, ty: Type, position: &[i64]) -> Option<Constant<'a>> {
    let Some((&index, rest)) = position.split_first() else { return Some(container.clone()) };
    let (index, count) = (index as usize, member_count(ctx, ty).filter(|&count| (index as usize) < count)?);
    extract(ctx, &container.member(ctx, ty, index, count)?, member_type(ctx, ty, index), rest)
}

impl<'a> Writer<'a> {
    /// The constant that an op without operands stands for.
    pub(super) fn leaf_constant(&mut self, op: Op) -> Constant<'a> {
        let (ctx, body) = (self.ctx, self.body);
        if let Some(constant) = body.cast::<llvm::Constant>(op) {
            self.attr_constant(constant.value(ctx, body), body.type_of(constant.res(body)))
        } else if let Some(address) = body.cast::<llvm::AddressOf>(op) {
            Constant::Symbol(address.global_name(ctx, body))
        } else if let Some(address) = body.cast::<llvm::DsoLocalEquivalent>(op) {
            let name = self.capture(|w| w.symbol(address.function_name(ctx, body)));
            Constant::Expression(format!("dso_local_equivalent {name}"))
        } else if let Some(address) = body.cast::<llvm::BlockAddress>(op).map(|op| op.block_addr(ctx, body)) {
            let name = self.capture(|w| w.symbol(address.function(ctx)));
            Constant::Expression(format!("blockaddress({name}, %tag{})", address.tag(ctx).id(ctx)))
        } else if body.is::<llvm::Undef>(op) {
            Constant::Undef
        } else if body.is::<llvm::Poison>(op) {
            Constant::Poison
        } else {
            Constant::Zero
        }
    }

    /// The result of an op whose operands are constants, if it can be one too.
    pub(super) fn fold(&mut self, op: Op) -> Option<Constant<'a>> {
        let (ctx, body) = (self.ctx, self.body);
        let (name, operands, ty) =
            (body.def(op).name.strip_prefix("llvm.")?, body.operands(op), body.type_of(body.results(op).next()?));
        let operand = |index: usize| self.locals.constant(*operands.get(index)?);
        let lane = |index: usize| if let Constant::Int(lane) = operand(index)? { lane.to_i64() } else { None };
        let number = match (name, operand(0)?, operand(1)) {
            ("insertvalue", ..) => return self.fold_insert(op, llvm::InsertValue(op).position(ctx, body)),
            ("insertelement", ..) => return self.fold_insert(op, &[lane(2)?]),
            ("extractvalue", container, _) => {
                return extract(ctx, container, body.type_of(operands[0]), llvm::ExtractValue(op).position(ctx, body));
            }
            ("extractelement", vector, _) => return extract(ctx, vector, body.type_of(operands[0]), &[lane(1)?]),
            ("select", Constant::Int(condition), _) => return operand(1 + usize::from(condition.is_zero())).cloned(),
            ("icmp", Constant::Int(lhs), Some(Constant::Int(rhs))) => {
                Some(Constant::Int(ApInt::from_bool(compare(llvm::ICmp(op).predicate(ctx, body), lhs, rhs))))
            }
            (_, Constant::Int(lhs), Some(Constant::Int(rhs))) => integer_op(name, lhs, rhs).map(Constant::Int),
            (_, Constant::Float(lhs), Some(Constant::Float(rhs))) => float_op(name, *lhs, *rhs).map(Constant::Float),
            ("ptrtoint", ..) => self.size_from_null(operands[0], ty),
            (_, value, None) => cast(ctx, name, value, ty),
            _ => None,
        };
        number.or_else(|| self.expression(op, name, ty))
    }

    fn fold_insert(&mut self, op: Op, position: &[i64]) -> Option<Constant<'a>> {
        let (ctx, body) = (self.ctx, self.body);
        let (container, value) = (body.operand(op, 0), self.locals.constant(body.operand(op, 1))?.clone());
        let ty = body.type_of(container);
        let is_small = || position.len() == 1 && member_count(ctx, ty).is_some_and(|count| count <= MAX_MEMBERS);
        if ty.is_scalable(ctx) || (self.locals.in_function && (!is_small() || matches!(value, Constant::Members(_)))) {
            return None;
        }
        // Taking the container over keeps a long chain of insertions linear.
        let taken = !self.locals.in_function && body.has_one_use(container);
        let mut container =
            if taken { self.locals.take_constant(container)? } else { self.locals.constant(container)?.clone() };
        insert(ctx, &mut container, ty, position, value).map(|()| container)
    }

    /// The address of a number in an array at null, which lowerings use for sizes. It is the same on every target.
    fn size_from_null(&self, address: Value, ty: Type) -> Option<Constant<'a>> {
        let (ctx, body) = (self.ctx, self.body);
        let gep = body.defined_by::<llvm::Gep>(address)?;
        let bits = gep.element_type(ctx, body).scalar_width(ctx).filter(|bits| matches!(bits, 8 | 16 | 32 | 64))?;
        let count = match (self.locals.constant(gep.base(body))?, gep.indices(ctx, body).next()?) {
            (Constant::Zero, GepIndex::Constant(count)) => count.into(),
            (Constant::Zero, GepIndex::Value(count)) => body.constant_int(ctx, count)?,
            _ => return None,
        };
        let size = count.checked_mul(i64::from(bits / 8)).filter(|&size| size >= 0)?;
        Some(Constant::Int(ApInt::from_i64(ty.int_width(ctx)?, size)))
    }

    /// The op as one of the constant expressions that every version of LLVM has.
    fn expression(&mut self, op: Op, name: &str, ty: Type) -> Option<Constant<'a>> {
        let body = self.body;
        let is_symbolic = |&value: &Value| matches!(self.locals.constant(value), Some(Constant::Expression(_)));
        let text = match name {
            "bitcast" if self.must_hide_cast(op) => return None,
            "getelementptr" if llvm::Gep(op).element_type(self.ctx, body).is_scalable(self.ctx) => return None,
            "getelementptr" => self.capture(|w| w.gep(llvm::Gep(op), [" (", ")"])),
            "ptrtoint" | "inttoptr" | "addrspacecast" | "bitcast" | "trunc" => self.capture(|w| {
                write!(w, "{name} (");
                w.typed_value(body.operand(op, 0));
                w.list(" to ", [ty], ")", Self::ty);
            }),
            "add" | "sub" | "xor" if body.operands(op).iter().any(is_symbolic) => self.capture(|w| {
                w.put(name);
                w.list(" (", body.operands(op).iter().copied(), ")", Self::typed_value);
            }),
            _ => return None,
        };
        (!self.locals.in_function || text.len() <= MAX_EXPRESSION).then_some(Constant::Expression(text))
    }
}
