//! Halide's operators on scalars and vectors. The builder comes last, so that calls nest.

use terrace_dialects::arith::{self, CmpFPredicate, CmpIPredicate, Constant, FastMath};
use terrace_dialects::{math, vector};
use terrace_ir::{self as ir, ApInt, Builder, Value};

use crate::tree::BinaryOp;
use crate::{Kind, Type};

pub(crate) type Emit = fn(&mut Builder<'_>, Value, Value) -> Value;

/// A value with its Halide type, which knows the sign that the IR's type does not. An `index` counts as an `int64`.
#[derive(Clone, Copy)]
pub(crate) struct Number {
    pub value: Value,
    pub ty: Type,
}

fn int_constant(ty: ir::Type, bits: u32, value: i128, b: &mut Builder<'_>) -> Value {
    let ctx = b.ctx;
    Constant::emit(b, ctx.splat(ty, ctx.ap_int(ty.element_or_self(ctx), ApInt::from_i128(bits, value))))
}

impl Number {
    /// The integer, or the float nearest to it, in each lane.
    pub fn int(ty: Type, value: i128, b: &mut Builder<'_>) -> Self {
        match ty.is_float() {
            true => Self::float(ty, value as f64, b),
            false => Self { value: int_constant(ty.in_ir(b.ctx), ty.bits, value, b), ty },
        }
    }

    pub fn float(ty: Type, value: f64, b: &mut Builder<'_>) -> Self {
        Self { value: Constant::float(b, ty.in_ir(b.ctx), value), ty }
    }

    pub fn bool(value: bool, b: &mut Builder<'_>) -> Self {
        Self::int(Type::BOOL, value.into(), b)
    }

    /// A constant of this number's type.
    pub fn like(self, value: i128, b: &mut Builder<'_>) -> Self {
        match self.ty.is_float() {
            true => Self::int(self.ty, value, b),
            false => self.with(int_constant(b.type_of(self.value), self.ty.bits, value, b)),
        }
    }

    /// Another value of this type.
    pub fn with(self, value: Value) -> Self {
        Self { value, ..self }
    }

    /// The same bits as a signed or an unsigned integer.
    pub fn as_kind(self, kind: Kind) -> Self {
        Self { ty: self.ty.with_kind(kind), ..self }
    }

    /// The integer that is in every lane, if that is a constant.
    pub fn known(self, b: &Builder<'_>) -> Option<i128> {
        let constant = b.constant(b.ctx, self.value)?;
        let int = constant.as_splat(b.ctx).unwrap_or(constant).as_int(b.ctx)?;
        if self.ty.is_signed() { int.to_i128() } else { int.to_u128()?.try_into().ok() }
    }

    pub fn apply(self, emit: Emit, other: Self, b: &mut Builder<'_>) -> Self {
        self.with(emit(b, self.value, other.value))
    }

    fn by_sign(self, signed: Emit, unsigned: Emit, other: Self, b: &mut Builder<'_>) -> Self {
        self.apply(if self.ty.is_signed() { signed } else { unsigned }, other, b)
    }

    /// As in Halide's own code, a product may be fused into a sum.
    fn arithmetic(self, int: Emit, float: Emit, other: Self, b: &mut Builder<'_>) -> Self {
        let (ctx, result) = (b.ctx, self.apply(if self.ty.is_float() { float } else { int }, other, b));
        if let Some(op) = b.defined_by::<arith::AddF>(result.value) {
            op.set_fastmath(ctx, b, FastMath::CONTRACT);
        } else if let Some(op) = b.defined_by::<arith::SubF>(result.value) {
            op.set_fastmath(ctx, b, FastMath::CONTRACT);
        } else if let Some(op) = b.defined_by::<arith::MulF>(result.value) {
            op.set_fastmath(ctx, b, FastMath::CONTRACT);
        }
        result
    }

    pub fn add(self, other: Self, b: &mut Builder<'_>) -> Self {
        self.arithmetic(arith::AddI::emit, arith::AddF::emit, other, b)
    }

    pub fn sub(self, other: Self, b: &mut Builder<'_>) -> Self {
        self.arithmetic(arith::SubI::emit, arith::SubF::emit, other, b)
    }

    pub fn mul(self, other: Self, b: &mut Builder<'_>) -> Self {
        self.arithmetic(arith::MulI::emit, arith::MulF::emit, other, b)
    }

    pub fn neg(self, b: &mut Builder<'_>) -> Self {
        self.like(0, b).sub(self, b)
    }

    pub fn and(self, other: Self, b: &mut Builder<'_>) -> Self {
        self.apply(arith::AndI::emit, other, b)
    }

    pub fn or(self, other: Self, b: &mut Builder<'_>) -> Self {
        self.apply(arith::OrI::emit, other, b)
    }

    pub fn xor(self, other: Self, b: &mut Builder<'_>) -> Self {
        self.apply(arith::XOrI::emit, other, b)
    }

    pub fn not(self, b: &mut Builder<'_>) -> Self {
        match self.known(b) {
            Some(value) => self.like(!value, b),
            None => self.xor(self.like(-1, b), b),
        }
    }

    pub fn shl(self, amount: Self, b: &mut Builder<'_>) -> Self {
        self.apply(arith::ShLI::emit, amount, b)
    }

    pub fn shr(self, amount: Self, b: &mut Builder<'_>) -> Self {
        self.by_sign(arith::ShRSI::emit, arith::ShRUI::emit, amount, b)
    }

    pub fn shr_by(self, amount: u32, b: &mut Builder<'_>) -> Self {
        if amount == 0 { self } else { self.shr(self.like(amount.into(), b), b) }
    }

    /// With a NaN it gives the second operand, as Halide does.
    pub fn min(self, other: Self, b: &mut Builder<'_>) -> Self {
        match self.ty.is_float() {
            true => self.compare(BinaryOp::Lt, other, b).select(self, other, b),
            false => self.by_sign(arith::MinSI::emit, arith::MinUI::emit, other, b),
        }
    }

    pub fn max(self, other: Self, b: &mut Builder<'_>) -> Self {
        match self.ty.is_float() {
            true => other.compare(BinaryOp::Lt, self, b).select(self, other, b),
            false => self.by_sign(arith::MaxSI::emit, arith::MaxUI::emit, other, b),
        }
    }

    /// That of a signed integer is unsigned, so it always fits.
    pub fn abs(self, b: &mut Builder<'_>) -> Self {
        match self.ty.kind {
            Kind::Int => match self.known(b) {
                Some(value) => self.like(value.wrapping_abs(), b).as_kind(Kind::UInt),
                None => self.max(self.neg(b), b).as_kind(Kind::UInt),
            },
            Kind::UInt | Kind::Handle => self,
            Kind::Float | Kind::BFloat => self.with(math::AbsF::emit(b, self.value)),
        }
    }

    pub fn compare(self, op: BinaryOp, other: Self, b: &mut Builder<'_>) -> Self {
        use {CmpFPredicate as F, CmpIPredicate as I};
        let (float, signed, unsigned) = match op {
            BinaryOp::Eq => (F::Oeq, I::Eq, I::Eq),
            BinaryOp::Ne => (F::Une, I::Ne, I::Ne),
            BinaryOp::Lt => (F::Olt, I::Slt, I::Ult),
            BinaryOp::Le => (F::Ole, I::Sle, I::Ule),
            BinaryOp::Gt => (F::Ogt, I::Sgt, I::Ugt),
            _ => (F::Oge, I::Sge, I::Uge),
        };
        let ty = Type::BOOL.with_lanes(self.ty.lanes);
        let value = match self.known(b).zip(other.known(b)) {
            Some((x, y)) => return Self::int(ty, signed.accepts(x.cmp(&y)).into(), b),
            None if self.ty.is_float() => arith::CmpF::emit(b, self.value, other.value, float),
            None => arith::CmpI::emit(b, self.value, other.value, if self.ty.is_signed() { signed } else { unsigned }),
        };
        Self { value, ty }
    }

    /// Compares with a constant.
    pub fn is(self, op: BinaryOp, value: i128, b: &mut Builder<'_>) -> Self {
        self.compare(op, self.like(value, b), b)
    }

    pub fn select(self, then: Self, otherwise: Self, b: &mut Builder<'_>) -> Self {
        match self.known(b) {
            Some(0) => otherwise,
            Some(_) => then,
            None => then.with(arith::Select::emit(b, self.value, then.value, otherwise.value)),
        }
    }

    pub fn binary(self, op: BinaryOp, other: Self, b: &mut Builder<'_>) -> Self {
        match (op, self.known(b), other.known(b)) {
            (BinaryOp::And, Some(0), _) | (BinaryOp::And, _, Some(1)) => self,
            (BinaryOp::And, Some(1), _) | (BinaryOp::And, _, Some(0)) => other,
            (BinaryOp::Or, Some(1), _) | (BinaryOp::Or, _, Some(0)) => self,
            (BinaryOp::Or, Some(0), _) | (BinaryOp::Or, _, Some(1)) => other,
            (BinaryOp::And, ..) => self.and(other, b),
            (BinaryOp::Or, ..) => self.or(other, b),
            (BinaryOp::Add, ..) => self.add(other, b),
            (BinaryOp::Sub, ..) => self.sub(other, b),
            (BinaryOp::Mul, ..) => self.mul(other, b),
            (BinaryOp::Div, ..) => self.div(other, b),
            (BinaryOp::Mod, ..) => self.modulo(other, b),
            (BinaryOp::Min, ..) => self.min(other, b),
            (BinaryOp::Max, ..) => self.max(other, b),
            _ => self.compare(op, other, b),
        }
    }

    pub fn div(self, divisor: Self, b: &mut Builder<'_>) -> Self {
        if self.ty.is_float() {
            return self.apply(arith::DivF::emit, divisor, b);
        }
        let quotient = self.floor_div(divisor.magnitude_or_one(b), b);
        let quotient = divisor.is(BinaryOp::Eq, 0, b).select(self.like(0, b), quotient, b);
        if self.ty.is_signed() { divisor.is(BinaryOp::Lt, 0, b).select(quotient.neg(b), quotient, b) } else { quotient }
    }

    pub fn modulo(self, divisor: Self, b: &mut Builder<'_>) -> Self {
        if self.ty.is_float() {
            let quotient = self.div(divisor, b).value;
            return self.sub(divisor.mul(self.with(math::Floor::emit(b, quotient)), b), b);
        }
        let magnitude = divisor.magnitude_or_one(b);
        match magnitude.known(b) {
            Some(known) if known.count_ones() == 1 => self.and(self.like(known - 1, b), b),
            _ => self.sub(self.floor_div(magnitude, b).mul(magnitude, b), b),
        }
    }

    fn magnitude_or_one(self, b: &mut Builder<'_>) -> Self {
        let magnitude = self.abs(b);
        if magnitude.known(b).is_some_and(|known| known > 0) { magnitude } else { magnitude.max(self.like(1, b), b) }
    }

    /// The divisor is unsigned and not zero. A negative dividend is mirrored, which rounds its quotient down.
    fn floor_div(self, divisor: Self, b: &mut Builder<'_>) -> Self {
        let known = divisor.known(b);
        if let Some(known) = known.filter(|known| known.count_ones() == 1) {
            self.shr_by(known.trailing_zeros(), b)
        } else if self.ty.is_signed() {
            let sign = self.shr_by(self.ty.bits - 1, b);
            sign.xor(self.xor(sign, b).as_kind(Kind::UInt).floor_div(divisor, b), b)
        } else if known.is_none() && self.ty.lanes > 1 && self.ty.bits <= 32 {
            // Processors divide vectors of floats but not of integers, and these floats give the exact quotient.
            let float = self.ty.with_kind(Kind::Float).with_bits(if self.ty.bits < 32 { 32 } else { 64 });
            self.cast(float, b).div(divisor.cast(float, b), b).cast(self.ty, b)
        } else {
            self.apply(arith::DivUI::emit, divisor, b)
        }
    }

    /// Converts each lane to the kind and the width of `to`.
    pub fn cast(self, to: Type, b: &mut Builder<'_>) -> Self {
        let (from, to) = (self.ty, to.with_lanes(self.ty.lanes));
        if let Some(known) = self.known(b).filter(|_| !to.is_float()) {
            return Self::int(to, known, b);
        }
        // Going through `int32` is what processors do, so a float just out of range wraps as in Halide's code.
        let through = match (from.is_float(), to.is_float()) {
            (true, true) if from.bits == to.bits && from != to => Some(Type::F32),
            (true, false) if to.bits < 32 => Some(Type::I32),
            (false, true) if from.bits < 32 => Some(Type::I32),
            _ => None,
        };
        let source = through.map_or(self, |through| self.cast(through, b));
        let is_signed = if source.ty.is_float() { to.is_signed() } else { source.ty.is_signed() };
        Self { value: arith::convert(b, source.value, to.in_ir(b.ctx), is_signed).unwrap_or(source.value), ty: to }
    }

    /// The whole of this number, `count` times over.
    pub fn broadcast(self, count: u32, b: &mut Builder<'_>) -> Self {
        let (ctx, ty) = (b.ctx, self.ty.with_lanes(self.ty.lanes * count));
        let value = match b.constant(ctx, self.value) {
            _ if count == 1 => self.value,
            _ if self.ty.lanes > 1 => return Self::shuffle(&[self], (0..ty.lanes).map(|lane| lane % self.ty.lanes), b),
            Some(constant) => Constant::emit(b, ctx.splat(ty.in_ir(ctx), constant)),
            None => vector::Broadcast::emit(b, ty.in_ir(ctx), self.value),
        };
        Self { value, ty }
    }
}
