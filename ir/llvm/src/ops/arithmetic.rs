//! Arithmetic, comparisons and casts.

use super::prelude::*;

ops! {
    template Int { operands: { lhs: INTS, rhs = same(lhs) }, results: { res = same(lhs) } }
    template Wrapping: Int {
        attrs: { overflowFlags: Overflow = Overflow::NONE },
        traits: [PURE],
        format: " $lhs, $rhs{ overflow<$overflowFlags>}%attrs : %type(lhs)",
    }
    template Exact: Int { attrs: { isExact: Flag }, format: "{ exact$isExact} $lhs, $rhs%attrs : %type(lhs)" }
    template Plain: Int { format: " $lhs, $rhs%attrs : %type(lhs)" }
    template Fast { attrs: { fastmathFlags: FastMathAttr = FastMath::NONE }, traits: [PURE] }
    template Float: Fast {
        operands: { lhs: FLOATS, rhs = same(lhs) },
        results: { res = same(lhs) },
        format: " $lhs, $rhs%attrs : %type(lhs)",
    }
    template Compare { results: { res = bool_like(lhs) }, format: " $predicate $lhs, $rhs%attrs : %type(lhs)" }

    /// Integer addition.
    Add = "llvm.add": Wrapping { traits: [COMMUTATIVE] }
    /// Integer subtraction.
    Sub = "llvm.sub": Wrapping;
    /// Integer multiplication.
    Mul = "llvm.mul": Wrapping { traits: [COMMUTATIVE] }
    /// Shifts left.
    Shl = "llvm.shl": Wrapping { fold: fold_shl }
    /// Unsigned division.
    UDiv = "llvm.udiv": Exact { traits: [NO_EFFECTS], interfaces: [interfaces::Speculation::UNSIGNED_DIVISION] }
    /// Signed division, rounding towards zero.
    SDiv = "llvm.sdiv": Exact { traits: [NO_EFFECTS], interfaces: [interfaces::Speculation::SIGNED_DIVISION] }
    /// The remainder of unsigned division.
    URem = "llvm.urem": Plain { traits: [NO_EFFECTS], interfaces: [interfaces::Speculation::UNSIGNED_DIVISION] }
    /// The remainder of signed division, with the sign of the dividend.
    SRem = "llvm.srem": Plain { traits: [NO_EFFECTS], interfaces: [interfaces::Speculation::SIGNED_DIVISION] }
    /// Shifts right, bringing in zeros.
    LShr = "llvm.lshr": Exact { traits: [PURE] }
    /// Shifts right, bringing in copies of the sign bit.
    AShr = "llvm.ashr": Exact { traits: [PURE] }
    /// Bitwise and.
    And = "llvm.and": Plain { traits: [PURE] }
    /// Bitwise or. `disjoint` promises that no bit is set in both.
    Or = "llvm.or": Int {
        attrs: { isDisjoint: Flag },
        traits: [PURE],
        format: "{ disjoint$isDisjoint} $lhs, $rhs%attrs : %type(lhs)",
        fold: fold_or,
    }
    /// Bitwise exclusive or.
    Xor = "llvm.xor": Plain { traits: [PURE] }

    /// Float addition.
    FAdd = "llvm.fadd": Float;
    /// Float subtraction.
    FSub = "llvm.fsub": Float;
    /// Float multiplication.
    FMul = "llvm.fmul": Float;
    /// Float division.
    FDiv = "llvm.fdiv": Float;
    /// The remainder of float division, as C's `fmod`.
    FRem = "llvm.frem": Float;
    /// Flips a float's sign.
    FNeg = "llvm.fneg": Fast {
        operands: { operand: FLOATS },
        results: { res = same(operand) },
        format: " $operand%attrs : %type(operand)",
    }

    /// Compares integers or pointers.
    ICmp = "llvm.icmp": Compare {
        operands: { lhs: COMPARABLE, rhs = same(lhs) },
        attrs: { predicate: Quoted<IntPredicate> },
        fold: fold_icmp,
        traits: [PURE],
    }
    /// Compares floats.
    FCmp = "llvm.fcmp": Compare + Fast {
        operands: { lhs: FLOATS, rhs = same(lhs) },
        attrs: { predicate: Quoted<FloatPredicate> },
    }
    /// One of two values, or of each pair of elements.
    Select = "llvm.select": Fast {
        operands: { condition: BOOLS, trueValue: LLVM, falseValue = same(trueValue) },
        results: { res = same(trueValue) },
        format: " $condition, $trueValue, $falseValue%attrs : %type(condition), %type(trueValue)",
    }
    /// Its operand, or some fixed value if that is undefined or poison.
    Freeze = "llvm.freeze" {
        operands: { val: LLVM },
        results: { res = same(val) },
        traits: [PURE],
        format: " $val%attrs : %type(val)",
    }

    template Cast { traits: [PURE], format: " $arg%attrs : %type(arg) to %type(res)" }
    template NonNegative: Cast {
        attrs: { nonNeg: Flag },
        format: "{ nneg$nonNeg} $arg%attrs : %type(arg) to %type(res)",
    }
    template Lanewise { verify: verify_lanes }
    template IntToInt: Lanewise { operands: { arg: INTS }, results: { res: INTS } }
    template FloatToFloat: Lanewise { operands: { arg: FLOATS }, results: { res: FLOATS } }
    template IntToFloat: Lanewise { operands: { arg: INTS }, results: { res: FLOATS } }
    template FloatToInt: Lanewise { operands: { arg: FLOATS }, results: { res: INTS } }

    /// The same bits as another type.
    Bitcast = "llvm.bitcast": Cast {
        operands: { arg: NON_AGGREGATE },
        results: { res: NON_AGGREGATE },
        interfaces: [interfaces::SlotAccess::MENTION],
        verify: verify_bitcast,
    }
    /// The same place in another address space.
    AddrSpaceCast = "llvm.addrspacecast": Cast + Lanewise { operands: { arg: POINTERS }, results: { res: POINTERS }, interfaces: [interfaces::SlotAccess::MENTION] }
    /// The pointer to an address.
    IntToPtr = "llvm.inttoptr": Cast + Lanewise {
        operands: { arg: INTS },
        results: { res: POINTERS },
        attrs: { dereferenceable?: Dereferenceable },
        format: " $arg{ dereferenceable$dereferenceable}%attrs : %type(arg) to %type(res)",
    }
    /// A pointer's address.
    PtrToInt = "llvm.ptrtoint": Cast + Lanewise { operands: { arg: POINTERS }, results: { res: INTS } }
    /// Widens an integer with copies of its sign bit.
    SExt = "llvm.sext": Cast + IntToInt { verify: verify_widens }
    /// Widens an integer with zeros.
    ZExt = "llvm.zext": NonNegative + IntToInt { verify: verify_widens }
    /// Drops an integer's high bits.
    Trunc = "llvm.trunc": Cast + IntToInt {
        attrs: { overflowFlags: Overflow = Overflow::NONE },
        format: " $arg{ overflow<$overflowFlags>}%attrs : %type(arg) to %type(res)",
    }
    /// The float nearest to a signed integer.
    SIToFP = "llvm.sitofp": Cast + IntToFloat;
    /// The float nearest to an unsigned integer.
    UIToFP = "llvm.uitofp": NonNegative + IntToFloat;
    /// A float as a signed integer, rounded towards zero.
    FPToSI = "llvm.fptosi": Cast + FloatToInt;
    /// A float as an unsigned integer, rounded towards zero.
    FPToUI = "llvm.fptoui": Cast + FloatToInt;
    /// Widens a float.
    FPExt = "llvm.fpext": Cast + FloatToFloat;
    /// Rounds a float to a narrower type.
    FPTrunc = "llvm.fptrunc": Cast + FloatToFloat;
}

fn fold_shl(ctx: &Context, body: &Body, op: Shl, constants: &[Option<Attr>]) -> Option<Folded> {
    let (value, amount) = (constants[0]?.as_int(ctx)?, constants[1]?.as_int(ctx)?.to_u64()?);
    (amount < value.width().into()).then(|| ctx.ap_int(body.type_of(op.res(body)), value.shl(amount as u32)).into())
}

fn fold_or(ctx: &Context, body: &Body, op: Or, constants: &[Option<Attr>]) -> Option<Folded> {
    Some(ctx.ap_int(body.type_of(op.res(body)), constants[0]?.as_int(ctx)?.or(constants[1]?.as_int(ctx)?)).into())
}

/// A value equals itself, and a stack slot is not null.
fn fold_icmp(ctx: &Context, body: &Body, op: ICmp, _: &[Option<Attr>]) -> Option<Folded> {
    let (lhs, rhs, ty) = (op.lhs(body), op.rhs(body), body.type_of(op.res(body)));
    let is_slot_and_null =
        |slot, null| body.defined_by::<crate::Alloca>(slot).and(body.defined_by::<crate::Zero>(null)).is_some();
    let is_plain = PointerType::cast(ctx, body.type_of(lhs)).is_some_and(|pointer| pointer.address_space(ctx) == 0);
    if lhs != rhs && !(is_plain && (is_slot_and_null(lhs, rhs) || is_slot_and_null(rhs, lhs))) {
        return None;
    }
    let answer = Attr::from(match op.predicate(ctx, body) {
        IntPredicate::Eq => lhs == rhs,
        IntPredicate::Ne => lhs != rhs,
        _ => return None,
    });
    Some(if ty.as_vector(ctx).is_some() { ctx.splat(ty, answer) } else { answer }.into())
}

fn cast_types(body: &Body, op: Op) -> [Type; 2] {
    [body.operand(op, 0), body.result(op, 0)].map(|value| body.type_of(value))
}

/// The first operand and the result are both scalars, or vectors of one length.
pub(crate) fn verify_lanes(ctx: &Context, body: &Body, op: Op) -> Result<()> {
    let [from, to] = cast_types(body, op);
    let lanes = |ty: Type| ty.as_vector(ctx).map(|vector| (&vector.shape, &vector.scalable));
    let names = || (from.display(ctx), to.display(ctx));
    ensure!(lanes(from) == lanes(to), body, op, "needs '{}' and '{}' to have the same shape", names().0, names().1);
    Ok(())
}

fn verify_widens(ctx: &Context, body: &Body, op: Op) -> Result<()> {
    let [from, to] = cast_types(body, op).map(|ty| ty.element_or_self(ctx).int_width(ctx).unwrap_or(0));
    ensure!(from < to, body, op, "needs a result wider than its operand, but goes from {from} to {to} bits");
    Ok(())
}

fn verify_bitcast(ctx: &Context, body: &Body, op: Op) -> Result<()> {
    match cast_types(body, op).map(|ty| PointerType::cast(ctx, ty.element_or_self(ctx))) {
        [None, None] => Ok(()),
        [Some(from), Some(to)] if from.address_space(ctx) == to.address_space(ctx) => verify_lanes(ctx, body, op),
        [Some(_), Some(_)] => {
            Err(body.error(op, "cannot change the address space").with_help("use 'llvm.addrspacecast'"))
        }
        _ => Err(body
            .error(op, "cannot cast between a pointer and something else")
            .with_help("use 'llvm.ptrtoint' or 'llvm.inttoptr'")),
    }
}
