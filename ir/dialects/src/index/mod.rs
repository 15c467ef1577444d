//! The `index` dialect: arithmetic on `index` values that holds whether they have 32 or 64 bits.

mod fold;

use terrace_ir::decl::prelude::*;
use terrace_ir::interfaces::Speculation;

use crate::arith::{CmpIPredicate, eval, verify_one_index};

/// The `index` dialect.
pub static DIALECT: Dialect = Dialect {
    ops: &[OPS],
    attrs: &[ATTRS],
    materialize_constant: Some(|b, value, ty| match ty {
        Type::I1 => value.as_bool().map(|truth| BoolConstant::emit(b, truth)),
        Type::INDEX => value.as_i64(b.ctx).map(|number| Constant::emit(b, number)),
        _ => None,
    }),
    ..Dialect::inlinable("index")
};

attrs! {
    /// How two indices are compared.
    PredicateAttr = "index.cmp_predicate" { params: { value: CmpIPredicate }, format: " $value", transparent: true }
}

const ANY_INT_OR_INDEX: TypeConstraint = TypeConstraint::new("an integer or index", |ctx, ty| ty.is_int_or_index(ctx));

ops! {
    template Binary {
        operands: { lhs = Type::INDEX, rhs = Type::INDEX },
        results: { result = Type::INDEX },
        traits: [NO_EFFECTS],
        format: " $lhs, $rhs%attrs",
    }

    template Total { traits: [PURE] }
    template SignedDivision { interfaces: [Speculation::SIGNED_DIVISION] }
    template UnsignedDivision { interfaces: [Speculation::UNSIGNED_DIVISION] }
    template Symmetric { traits: [PURE, COMMUTATIVE] }

    template Cast {
        operands: { input: ANY_INT_OR_INDEX },
        results: { output: ANY_INT_OR_INDEX },
        traits: [PURE],
        format: " $input%attrs : %type(input) to %type(output)",
        verify: verify_one_index,
    }

    /// The sum of two indices.
    Add = "index.add": Binary + Symmetric { fold: fold::binary(|a, b| Some(a.add(b)), Some(0)) }

    /// The difference of two indices.
    Sub = "index.sub": Binary + Total { fold: fold::binary(|a, b| Some(a.sub(b)), Some(0)) }

    /// The product of two indices.
    Mul = "index.mul": Binary + Symmetric { fold: fold::mul }

    /// The signed quotient, rounded towards zero.
    DivS = "index.divs": Binary + SignedDivision { fold: fold::signed_quotient(|a, b| a.div(b, true)) }

    /// The unsigned quotient, rounded down.
    DivU = "index.divu": Binary + UnsignedDivision { fold: fold::binary(|a, b| a.div(b, false), None) }

    /// The signed quotient, rounded up.
    CeilDivS = "index.ceildivs": Binary + SignedDivision { fold: fold::signed_quotient(eval::ceil_div_signed) }

    /// The unsigned quotient, rounded up.
    CeilDivU = "index.ceildivu": Binary + UnsignedDivision { fold: fold::binary(eval::ceil_div_unsigned, None) }

    /// The signed quotient, rounded down.
    FloorDivS = "index.floordivs": Binary + SignedDivision { fold: fold::signed_quotient(eval::floor_div_signed) }

    /// The signed remainder, which has the sign of the dividend.
    RemS = "index.rems": Binary + SignedDivision { fold: fold::binary(|a, b| a.rem(b, true), None) }

    /// The unsigned remainder.
    RemU = "index.remu": Binary + UnsignedDivision { fold: fold::binary(|a, b| a.rem(b, false), None) }

    /// The greater of two signed indices.
    MaxS = "index.maxs": Binary + Symmetric { fold: fold::extreme(CmpIPredicate::Sgt) }

    /// The greater of two unsigned indices.
    MaxU = "index.maxu": Binary + Symmetric { fold: fold::extreme(CmpIPredicate::Ugt) }

    /// The lesser of two signed indices.
    MinS = "index.mins": Binary + Symmetric { fold: fold::extreme(CmpIPredicate::Slt) }

    /// The lesser of two unsigned indices.
    MinU = "index.minu": Binary + Symmetric { fold: fold::extreme(CmpIPredicate::Ult) }

    /// Shifts left. By the width or more, it gives poison.
    Shl = "index.shl": Binary + Total { fold: fold::binary(eval::shl, None) }

    /// Shifts right, filling with the sign. By the width or more, it gives poison.
    ShrS = "index.shrs": Binary + Total { fold: fold::binary(eval::shr_signed, None) }

    /// Shifts right, filling with zeros. By the width or more, it gives poison.
    ShrU = "index.shru": Binary + Total { fold: fold::binary(eval::shr_unsigned, None) }

    /// The bits that both indices have.
    And = "index.and": Binary + Symmetric { fold: fold::binary(|a, b| Some(a.and(b)), None) }

    /// The bits that either index has.
    Or = "index.or": Binary + Symmetric { fold: fold::binary(|a, b| Some(a.or(b)), None) }

    /// The bits in which two indices differ.
    XOr = "index.xor": Binary + Symmetric { fold: fold::binary(|a, b| Some(a.xor(b)), None) }

    /// Converts to or from `index`, widening with the sign.
    CastS = "index.casts": Cast { fold: fold::cast(true) }

    /// Converts to or from `index`, widening with zeros.
    CastU = "index.castu": Cast { fold: fold::cast(false) }

    /// Compares two indices.
    Cmp = "index.cmp" {
        operands: { lhs = Type::INDEX, rhs = Type::INDEX },
        results: { result = Type::I1 },
        attrs: { pred: PredicateAttr },
        traits: [PURE],
        format: "$pred($lhs, $rhs)%attrs",
        fold: fold::compare,
    }

    /// The number of bits in an `index`.
    SizeOf = "index.sizeof" { results: { result = Type::INDEX }, traits: [PURE], format: "%attrs" }

    /// An `index` that is known when the program is compiled.
    Constant = "index.constant" {
        results: { result = Type::INDEX },
        attrs: { value: IndexAttr },
        traits: [CONSTANT, PURE],
        format: "%attrs $value",
        result_name: name_constant,
    }

    /// True or false.
    BoolConstant = "index.bool.constant" {
        results: { result = Type::I1 },
        attrs: { value: BoolAttr },
        traits: [CONSTANT, PURE],
        format: "%attrs $value",
        result_name: name_constant,
    }
}

fn name_constant(ctx: &Context, body: &Body, op: Op, _: usize, out: &mut String) {
    let Some(value) = body.property(op, 0) else { return };
    match (value.as_bool(), value.as_int(ctx)) {
        (Some(truth), _) => out.push_str(if truth { "true" } else { "false" }),
        (None, Some(number)) => {
            out.push_str("idx");
            number.write_decimal(true, out);
        }
        (None, None) => {}
    }
}
