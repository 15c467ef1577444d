//! The intrinsics that compute a value from values.

use cranelift_codegen::ir::Opcode;
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use smallvec::smallvec;

use super::function::{Leaves, Site, Translator};
use super::instructions::Combine;
use super::types::Refusal;
use crate::legalize::{Element, FloatOp, IntOp, Legal, Shape};

/// Above this exponent, `powi` is a call.
const LARGEST_INLINE_POWER: u32 = 64;

impl Translator<'_> {
    /// Translates the intrinsic with this name, less its `llvm.` and its types. None if there is no such intrinsic.
    pub(super) fn intrinsic(&self, name: &str, site: Site<'_>) -> Result<Option<Leaves>, Refusal> {
        if let Some(name) = name.strip_prefix("experimental.").unwrap_or(name).strip_prefix("vp.") {
            return self.predicated(name, site);
        }
        if let Some(name) = name.strip_prefix("experimental.constrained.") {
            return self.constrained(name, site);
        }
        let groups = [
            Self::integer_intrinsic,
            Self::float_intrinsic,
            Self::vector_intrinsic,
            Self::memory_intrinsic,
            Self::hint,
        ];
        groups.iter().find_map(|group| group(self, name, site).transpose()).transpose()
    }

    fn integer_intrinsic(&self, name: &str, site: Site<'_>) -> Result<Option<Leaves>, Refusal> {
        let e = &self.emitter;
        let checked = |name: &str| {
            let signed = name.starts_with('s');
            let op = match name.strip_prefix(['s', 'u'])? {
                "add" => IntOp::Add,
                "sub" => IntOp::Sub,
                "mul" => IntOp::Mul,
                "shl" => IntOp::Shl,
                _ => return None,
            };
            Some((op, signed))
        };
        let result = match (name, site.operands) {
            ("abs", &[a, ..]) => e.abs(a),
            ("ctpop", &[a]) => e.count_ones(a),
            ("ctlz", &[a, ..]) => e.leading_zeros(a),
            ("cttz", &[a, ..]) => e.trailing_zeros(a),
            ("bswap", &[a]) => e.reverse_bytes(a),
            ("bitreverse", &[a]) => e.reverse_bits(a),
            ("fshl" | "fshr", &[high, low, amount]) => e.funnel_shift(name == "fshl", high, low, amount),
            ("smin" | "smax" | "umin" | "umax", &[a, b]) if let Some(op) = Combine::named(name) => {
                self.combine(op, a, b)
            }
            ("ptrmask", &[pointer, mask]) => e.binary(IntOp::And, pointer, e.resize(mask, 64, true)),
            ("scmp" | "ucmp", &[a, b]) => {
                let (less, bits) = (
                    if name == "scmp" { IntCC::SignedLessThan } else { IntCC::UnsignedLessThan },
                    site.result()?.bits(),
                );
                let [above, below] = [(b, a), (a, b)].map(|(a, b)| e.resize(e.compare(less, a, b), bits, false));
                e.binary(IntOp::Sub, above, below)
            }
            (_, &[a, b]) if let Some((op, signed)) = name.strip_suffix(".sat").and_then(checked) => {
                e.saturating(op, signed, a, b)
            }
            (_, &[a, b]) if let Some((op, signed)) = name.strip_suffix(".with.overflow").and_then(checked) => {
                let (result, overflow) = e.with_overflow(op, signed, a, b);
                return Ok(Some(smallvec![result, overflow]));
            }
            _ => return Ok(None),
        };
        Ok(Some(smallvec![result]))
    }

    fn float_intrinsic(&self, name: &str, site: Site<'_>) -> Result<Option<Leaves>, Refusal> {
        let e = &self.emitter;
        let Some((&a, others)) = site.operands.split_first().filter(|(a, _)| !a.shape.is_int()) else {
            return Ok(None);
        };
        let result = match (name, others) {
            ("fabs", []) => e.float_abs(a),
            ("sqrt", []) => e.float_unary(Opcode::Sqrt, a),
            ("floor", []) => e.float_unary(Opcode::Floor, a),
            ("ceil", []) => e.float_unary(Opcode::Ceil, a),
            ("trunc", []) => e.float_unary(Opcode::Trunc, a),
            ("rint" | "nearbyint" | "roundeven", []) => e.float_unary(Opcode::Nearest, a),
            ("round", []) => e.round(a),
            ("lround" | "llround", []) => e.float_to_int(e.round(a), site.result()?.bits(), true),
            ("lrint" | "llrint", []) => e.float_to_int(e.float_unary(Opcode::Nearest, a), site.result()?.bits(), true),
            ("fptosi.sat" | "fptoui.sat", []) => self.saturate_to_int(a, site.result()?, name == "fptosi.sat"),
            ("canonicalize" | "arithmetic.fence", []) => a,
            ("sin" | "cos" | "tan" | "asin" | "acos" | "atan" | "sinh" | "cosh" | "tanh", []) => e.libm(name, [a]),
            ("exp" | "exp2" | "exp10" | "log" | "log2" | "log10", []) => e.libm(name, [a]),
            ("pow" | "atan2", &[b]) => e.libm(name, [a, b]),
            ("powi", &[exponent]) => self.integer_power(a, e.resize(exponent, 32, true)),
            ("ldexp", &[exponent]) => {
                let exponent = e.resize(exponent, exponent.shape.bits().max(32), true);
                let bounded = e.binary_with(IntOp::SMax, e.binary_with(IntOp::SMin, exponent, 1 << 20), -1 << 20);
                e.libm(name, [a, e.resize(bounded, 32, true)])
            }
            ("copysign", &[sign]) => e.copy_sign(a, sign),
            ("minnum" | "minimumnum", &[b]) => e.float_binary(FloatOp::MinNum, a, b),
            ("maxnum" | "maximumnum", &[b]) => e.float_binary(FloatOp::MaxNum, a, b),
            ("minimum", &[b]) => e.float_binary(FloatOp::Minimum, a, b),
            ("maximum", &[b]) => e.float_binary(FloatOp::Maximum, a, b),
            ("fmuladd", &[b, c]) if !self.fuses(a.shape) => {
                e.float_binary(FloatOp::Add, e.float_binary(FloatOp::Mul, a, b), c)
            }
            ("fma" | "fmuladd", &[b, c]) => e.fused_multiply_add(a, b, c),
            ("is.fpclass", _) => e.is_class(a, self.immediate(site, "bit", 1)?),
            ("sincos", []) => return Ok(Some(smallvec![e.libm("sin", [a]), e.libm("cos", [a])])),
            ("modf", []) => {
                let whole = e.float_unary(Opcode::Trunc, a);
                let fraction = e.select(
                    e.float_compare(FloatCC::Equal, a, whole),
                    e.zero(a.shape),
                    e.float_binary(FloatOp::Sub, a, whole),
                );
                return Ok(Some(smallvec![e.copy_sign(fraction, a), whole]));
            }
            ("frexp", []) if let &[_, (_, exponent)] = site.results => {
                return Ok(Some(self.split_exponent(a, exponent)));
            }
            _ => return Ok(None),
        };
        Ok(Some(smallvec![result]))
    }

    /// Whether a multiplication and an addition that may be fused are.
    pub(super) fn fuses(&self, shape: Shape) -> bool {
        self.module.target.has_fma && !shape.is_half()
    }

    /// Squares and multiplies in the same order as the runtime.
    fn integer_power(&self, mut base: Legal, exponent: Legal) -> Legal {
        let e = &self.emitter;
        let known = e.known(exponent).map(|exponent| exponent as i32);
        let Some(exponent) =
            known.filter(|known| known.unsigned_abs() <= LARGEST_INLINE_POWER && !base.shape.is_half())
        else {
            return e.call_on_lanes(["__powisf2", "__powidf2"], [base, exponent]);
        };
        let (one, mut product) = (e.float(base.shape, 1.0), None);
        for bit in 0..=LARGEST_INLINE_POWER.ilog2() {
            if exponent.unsigned_abs() >> bit & 1 != 0 {
                product = Some(product.map_or(base, |product| e.float_binary(FloatOp::Mul, product, base)));
            }
            base = e.float_binary(FloatOp::Mul, base, base);
        }
        if exponent < 0 { e.float_binary(FloatOp::Div, one, product.unwrap_or(one)) } else { product.unwrap_or(one) }
    }

    fn split_exponent(&self, a: Legal, exponent: Shape) -> Leaves {
        let e = &self.emitter;
        let mut exponents = Vec::new();
        let fractions = e.per_lane([e.convert_float(a, Element::F64)], |[lane]| {
            let place = e.scratch(4);
            let fraction = e.call_scalar("frexp", &[lane, e.legal(Shape::I64, [place])], lane.shape);
            exponents.push(e.load(Shape::I32, place, 0));
            fraction
        });
        smallvec![e.convert_float(fractions, a.shape.element), e.resize(e.pack(&exponents), exponent.bits(), true)]
    }

    fn saturate_to_int(&self, a: Legal, result: Shape, signed: bool) -> Legal {
        let e = &self.emitter;
        let a = e.convert_float(a, Element::F64);
        let end = 2f64.powi(result.bits() as i32 - i32::from(signed));
        let beyond = |condition, limit| e.float_compare(condition, a, e.float(a.shape, limit));
        let (lowest, start) = if signed { (e.sign_bit(result), -end) } else { (e.zero(result), 0.0) };
        let value =
            e.select(beyond(FloatCC::GreaterThanOrEqual, end), e.not(lowest), e.float_to_int(a, result.bits(), signed));
        let value = e.select(beyond(FloatCC::LessThanOrEqual, start), lowest, value);
        e.select(beyond(FloatCC::Unordered, 0.0), e.zero(result), value)
    }

    /// The rounding mode only promises what the processor's is, so these are the ordinary conversions.
    fn constrained(&self, name: &str, site: Site<'_>) -> Result<Option<Leaves>, Refusal> {
        Ok(self.instruction(name, site)?.map(|result| smallvec![result]))
    }

    /// What tells an optimiser or a debugger something, and does nothing.
    fn hint(&self, name: &str, site: Site<'_>) -> Result<Option<Leaves>, Refusal> {
        let e = &self.emitter;
        Ok(Some(match (name, site.operands) {
            (
                "assume"
                | "prefetch"
                | "donothing"
                | "sideeffect"
                | "var.annotation"
                | "experimental.noalias.scope.decl",
                _,
            )
            | ("lifetime.start" | "lifetime.end" | "invariant.end" | "dbg.declare" | "dbg.value" | "dbg.label", _) => {
                smallvec![]
            }
            (
                "expect" | "expect.with.probability" | "annotation" | "ptr.annotation" | "threadlocal.address",
                &[a, ..],
            )
            | ("launder.invariant.group" | "strip.invariant.group", &[a]) => smallvec![a],
            ("ssa.copy", operands) => operands.into(),
            ("invariant.start", _) => smallvec![e.zero(Shape::I64)],
            ("is.constant", operands) => {
                smallvec![e.int(Shape::BOOL, operands.iter().all(|&a| e.known(a).is_some()).into())]
            }
            ("objectsize", &[_, minimum, ..]) => smallvec![e.resize(e.not(minimum), site.result()?.bits(), true)],
            _ => return Ok(None),
        }))
    }
}
