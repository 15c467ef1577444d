//! Arithmetic, comparisons and conversions.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use terrace_dialect_llvm::{self as llvm, FastMath, FloatPredicate, IntPredicate};
use terrace_ir::Op;

use super::function::{Site, Translator};
use super::types::Refusal;
use crate::abi::Family;
use crate::legalize::{Element, FloatOp, IntOp, Legal};

fn int_op(name: &str) -> Option<IntOp> {
    Some(match name {
        "add" => IntOp::Add,
        "sub" => IntOp::Sub,
        "mul" => IntOp::Mul,
        "udiv" => IntOp::UDiv,
        "sdiv" => IntOp::SDiv,
        "urem" => IntOp::URem,
        "srem" => IntOp::SRem,
        "and" => IntOp::And,
        "or" => IntOp::Or,
        "xor" => IntOp::Xor,
        "shl" => IntOp::Shl,
        "lshr" => IntOp::LShr,
        "ashr" => IntOp::AShr,
        "smin" => IntOp::SMin,
        "smax" => IntOp::SMax,
        "umin" => IntOp::UMin,
        "umax" => IntOp::UMax,
        _ => return None,
    })
}

/// An operation on two integers or two floats.
#[derive(Clone, Copy)]
pub(super) enum Combine {
    Int(IntOp),
    Float(FloatOp),
}

impl Combine {
    /// By the name that LLVM gives it in an instruction, a reduction or an atomic update.
    pub fn named(name: &str) -> Option<Self> {
        Some(Self::Float(match name {
            "fadd" => FloatOp::Add,
            "fsub" => FloatOp::Sub,
            "fmul" => FloatOp::Mul,
            "fdiv" => FloatOp::Div,
            "frem" => FloatOp::Rem,
            "fmin" => FloatOp::MinNum,
            "fmax" => FloatOp::MaxNum,
            "fminimum" => FloatOp::Minimum,
            "fmaximum" => FloatOp::Maximum,
            _ => return int_op(name).map(Self::Int),
        }))
    }
}

fn int_condition(predicate: IntPredicate) -> IntCC {
    match predicate {
        IntPredicate::Eq => IntCC::Equal,
        IntPredicate::Ne => IntCC::NotEqual,
        IntPredicate::Slt => IntCC::SignedLessThan,
        IntPredicate::Sle => IntCC::SignedLessThanOrEqual,
        IntPredicate::Sgt => IntCC::SignedGreaterThan,
        IntPredicate::Sge => IntCC::SignedGreaterThanOrEqual,
        IntPredicate::Ult => IntCC::UnsignedLessThan,
        IntPredicate::Ule => IntCC::UnsignedLessThanOrEqual,
        IntPredicate::Ugt => IntCC::UnsignedGreaterThan,
        IntPredicate::Uge => IntCC::UnsignedGreaterThanOrEqual,
    }
}

/// None for the predicates that ignore their operands.
fn float_condition(predicate: FloatPredicate) -> Option<FloatCC> {
    Some(match predicate {
        FloatPredicate::False | FloatPredicate::True => return None,
        FloatPredicate::Oeq => FloatCC::Equal,
        FloatPredicate::Ogt => FloatCC::GreaterThan,
        FloatPredicate::Oge => FloatCC::GreaterThanOrEqual,
        FloatPredicate::Olt => FloatCC::LessThan,
        FloatPredicate::Ole => FloatCC::LessThanOrEqual,
        FloatPredicate::One => FloatCC::OrderedNotEqual,
        FloatPredicate::Ord => FloatCC::Ordered,
        FloatPredicate::Ueq => FloatCC::UnorderedOrEqual,
        FloatPredicate::Ugt => FloatCC::UnorderedOrGreaterThan,
        FloatPredicate::Uge => FloatCC::UnorderedOrGreaterThanOrEqual,
        FloatPredicate::Ult => FloatCC::UnorderedOrLessThan,
        FloatPredicate::Ule => FloatCC::UnorderedOrLessThanOrEqual,
        FloatPredicate::Une => FloatCC::NotEqual,
        FloatPredicate::Uno => FloatCC::Unordered,
    })
}

impl Translator<'_> {
    /// Translates the instruction with this name, less its `llvm.`. None if there is no such instruction.
    pub(super) fn instruction(&self, name: &str, site: Site<'_>) -> Result<Option<Legal>, Refusal> {
        let (ctx, body, e) = (self.ctx, self.body, &self.emitter);
        Ok(Some(match (name, site.operands) {
            ("fadd" | "fsub", &[a, b]) if let Some(fused) = self.contract(site.op, a, b) => fused,
            (_, &[a, b]) if let Some(combine) = Combine::named(name) => self.combine(combine, a, b),
            ("icmp", &[a, b]) if let Some(compare) = body.cast::<llvm::ICmp>(site.op) => {
                e.compare(int_condition(compare.predicate(ctx, body)), a, b)
            }
            ("fcmp", &[a, b]) if let Some(compare) = body.cast::<llvm::FCmp>(site.op) => {
                let predicate = compare.predicate(ctx, body);
                let constant = || e.int(a.shape.of_int(1), (predicate == FloatPredicate::True).into());
                float_condition(predicate).map_or_else(constant, |condition| e.float_compare(condition, a, b))
            }
            ("fneg", &[a]) => e.negate(a),
            ("trunc", &[a]) if let Some(signed) = self.fits_as_signed(site.op) => {
                e.truncate_exactly(a, site.result()?.bits(), signed)
            }
            ("trunc" | "zext" | "sext" | "ptrtoint" | "inttoptr", &[a]) if a.shape.is_int() => {
                e.resize(a, site.result()?.bits(), name == "sext")
            }
            ("fpext" | "fptrunc", &[a]) => e.convert_float(a, site.result()?.element),
            ("sitofp" | "uitofp", &[a]) => e.int_to_float(a, site.result()?.element, name == "sitofp"),
            ("fptosi" | "fptoui", &[a])
                if self.module.target.family == Family::X86_64
                    && (a.shape.element, a.shape.lanes > 1) == (Element::F32, true)
                    && site.result()?.bits() + u32::from(name == "fptoui") <= 32 =>
            {
                e.float_to_int_on_x86(a, site.result()?.bits())
            }
            ("fptosi" | "fptoui", &[a]) => e.float_to_int(a, site.result()?.bits(), name == "fptosi"),
            _ => return Ok(None),
        }))
    }

    /// Whether a truncation promises that its operand fits as a signed number, or as an unsigned one. None for neither.
    fn fits_as_signed(&self, op: Op) -> Option<bool> {
        let flags = self.body.cast::<llvm::Trunc>(op)?.overflow_flags(self.ctx, self.body);
        (flags != llvm::Overflow::NONE).then(|| flags.contains(llvm::Overflow::NSW))
    }

    pub(super) fn combine(&self, combine: Combine, a: Legal, b: Legal) -> Legal {
        match combine {
            Combine::Int(op) => self.emitter.binary(op, a, b),
            Combine::Float(op) => self.emitter.float_binary(op, a, b),
        }
    }

    /// Fuses an addition or a subtraction with the multiplication that feeds it, where both allow that.
    fn contract(&self, op: Op, a: Legal, b: Legal) -> Option<Legal> {
        let (body, e) = (self.body, &self.emitter);
        let subtracts = body.is::<llvm::FSub>(op);
        if !(subtracts || body.is::<llvm::FAdd>(op))
            || !self.fuses(a.shape)
            || !self.has_fast_math(op, FastMath::CONTRACT)
        {
            return None;
        }
        let factors = |index| {
            let value = Some(body.operand(op, index)).filter(|&value| body.has_one_use(value))?;
            let product = body
                .defined_by::<llvm::FMul>(value)
                .filter(|product| self.has_fast_math(product.0, FastMath::CONTRACT))?;
            // A product from another block may be outside the loop, where it is cheaper left alone.
            (body.parent_block(product.0) == body.parent_block(op))
                .then(|| [0, 1].map(|i| self.leaves(body.operand(product.0, i))[0]))
        };
        let signed = |value| if subtracts { e.negate(value) } else { value };
        match (factors(0), factors(1)) {
            (Some([x, y]), _) => Some(e.fused_multiply_add(x, y, signed(b))),
            (None, Some([x, y])) => Some(e.fused_multiply_add(signed(x), y, a)),
            (None, None) => None,
        }
    }
}
