//! Rewrites of `arith` and `math` ops into simpler ones and into calls.

mod elementary;
mod expand;
mod floats;
mod functions;
mod libm;
mod narrow_floats;

pub(crate) use expand::DIVISIONS;
use terrace_dialects::{arith, math};
use terrace_ir::decl::{OpDef, OpType};
use terrace_ir::{Builder, FloatKind, Op, Type, Value};

use crate::OptionKind::{Bool, Int};
use crate::{
    Conversion, Conversions, Converted, Failure, KeepTypes, OptionDef, Options, Pass, PassDef, Registry, TypeConverter,
    pass,
};

/// Builds what an op's one result is, or returns None, with nothing built, if it cannot.
pub(crate) type Expansion = fn(&mut Builder<'_>, Op) -> Option<Value>;

/// An op, as a table can name it.
pub(crate) type Def = fn() -> &'static OpDef;

pub(crate) fn add_expansion<C: TypeConverter + 'static>(
    conversions: &mut Conversions<C>,
    def: &'static OpDef,
    expand: impl Fn(&mut Builder<'_>, Op) -> Option<Value> + Send + Sync + 'static,
) {
    conversions.add_for(def, move |cv, op| {
        let value = expand(cv, op).ok_or(Failure::NoMatch)?;
        cv.replace(op, &[value]);
        Ok(())
    });
}

pub(crate) fn add_expansions<C: TypeConverter + 'static>(conversions: &mut Conversions<C>, table: &[(Def, Expansion)]) {
    table.iter().for_each(|&(def, expand)| add_expansion(conversions, def(), expand));
}

fn pass_of(add: impl FnOnce(&mut Conversions<KeepTypes>)) -> Pass {
    let mut conversions = Conversions::default();
    add(&mut conversions);
    pass(move |cx, body| conversions.apply(cx, body, &KeepTypes))
}

pub(crate) const ARITH_EXPAND: PassDef = PassDef {
    name: "arith-expand",
    doc: "Rewrites rounded divisions, minima, maxima and scaled conversions into simpler arith ops",
    options: &[
        OptionDef::new("include-bf16", Bool(false), "Convert to and from bf16 with integer ops"),
        OptionDef::new("include-f8e8m0", Bool(false), "Convert to and from f8E8M0FNU with integer ops"),
        OptionDef::new("include-f4e2m1", Bool(false), "Convert to and from f4E2M1FN with integer ops"),
    ],
    create: |options, _| {
        let optional = [
            ("include-bf16", FloatKind::BF16),
            ("include-f8e8m0", FloatKind::F8E8M0FNU),
            ("include-f4e2m1", FloatKind::F4E2M1FN),
        ];
        let kinds = optional.map(|(option, kind)| options.bool(option).then_some(kind));
        pass_of(|conversions| {
            [DIVISIONS, expand::EXTREMES, floats::SCALINGS].iter().for_each(|table| add_expansions(conversions, table));
            narrow_floats::add_conversions(conversions, move |kind| kinds.contains(&Some(kind)));
        })
    },
};

pub(crate) const MATH_TO_LIBM: PassDef = PassDef {
    name: "convert-math-to-libm",
    doc: "Rewrites math ops into calls of the C math library",
    options: &[],
    create: |_, _| {
        pass_of(|conversions| libm::add_calls(conversions, libm::NO_EXACT_INTRINSIC.iter().chain(libm::OTHERS)))
    },
};

pub(crate) const MATH_TO_FUNCS: PassDef = PassDef {
    name: "convert-math-to-funcs",
    doc: "Rewrites powers with integer exponents into calls of functions that it adds to the module",
    options: &[
        OptionDef::new("min-width-of-fpowi-exponent", Int(1), "Leave math.fpowi alone if its exponent has fewer bits"),
        OptionDef::new("convert-ctlz", Bool(false), "Rewrite math.ctlz too"),
    ],
    create: create_math_to_funcs,
};

fn create_math_to_funcs(options: &Options, _: &Registry) -> Pass {
    pass_of(|conversions| {
        functions::add_powers(conversions, options.int("min-width-of-fpowi-exponent"));
        if options.bool("convert-ctlz") {
            conversions.add(functions::count_leading_zeros);
        }
    })
}

pub(crate) const EXPAND_ELEMENTARY: PassDef = PassDef {
    name: "expand-elementary-functions",
    doc: "Rewrites the math ops that need a C library, and arith.remf, into calls of functions that it adds",
    options: &[],
    create: |_, _| {
        pass_of(|conversions| {
            elementary::add_formulas(conversions);
            add_powers_of_any_width(conversions);
        })
    },
};

pub(crate) const PREPARE_ARITHMETIC: PassDef = PassDef {
    name: "prepare-arithmetic",
    doc: "Rewrites the arith and math ops and float types that LLVM lacks, or that back ends would compute differently",
    options: &[],
    create: |_, _| pass_of(add_preparations),
};

fn add_preparations(conversions: &mut Conversions<KeepTypes>) {
    let is_narrow = |kind: FloatKind| kind.width() < 16;
    add_expansions(conversions, floats::SCALINGS);
    conversions.add(floats::round_in_mode);
    conversions.add(product_of_bits);
    narrow_floats::add_conversions(conversions, is_narrow);
    floats::add_promotions(conversions, is_narrow);
    add_powers_of_any_width(conversions);
    libm::add_calls(conversions, libm::NO_EXACT_INTRINSIC);
}

/// A product of two signed bits is 0 or 1, so its high half is zero. LLVM cannot work that half out for a GPU.
fn product_of_bits(cv: &mut Conversion<'_, '_, KeepTypes>, op: arith::MulSIExtended) -> Converted {
    let x = first_operand(cv, op.0).filter(|&x| cv.type_of(x).element_or_self(cv.ctx) == Type::I1);
    let (x, y) = (x.ok_or(Failure::NoMatch)?, cv.operand(op.0, 1));
    let ty = cv.type_of(x);
    let halves = [arith::AndI::emit(cv, x, y), arith::Constant::zero(cv, ty)];
    cv.replace(op, &halves);
    Ok(())
}

fn add_powers_of_any_width(conversions: &mut Conversions<KeepTypes>) {
    // A negative power divides at the end, and a half would overflow before that.
    add_expansion(conversions, math::FPowI::def(), |b, op| floats::promote(b, op, |kind| kind.width() == 16)?.pop());
    functions::add_powers(conversions, 0);
}

/// `x` if it holds, and otherwise `y`, where `it` is a comparison of two integers.
fn select_if(b: &mut Builder<'_>, it: (Value, arith::CmpIPredicate, Value), x: Value, y: Value) -> Value {
    let holds = arith::CmpI::emit(b, it.0, it.2, it.1);
    arith::Select::emit(b, holds, x, y)
}

/// The builder of an op with two operands.
type Binary = fn(&mut Builder<'_>, Value, Value) -> Value;

/// An integer op whose right operand is a constant.
pub(crate) fn with_constant(b: &mut Builder<'_>, emit: Binary, x: Value, number: i64) -> Value {
    let constant = arith::Constant::int(b, b.type_of(x), number);
    emit(b, x, constant)
}

/// Compares an integer with a constant.
fn compare_with(b: &mut Builder<'_>, x: Value, predicate: arith::CmpIPredicate, number: i64) -> Value {
    let constant = arith::Constant::int(b, b.type_of(x), number);
    arith::CmpI::emit(b, x, constant, predicate)
}

/// The op's first operand, unless it is a tensor of unknown shape, which no constant can match.
fn first_operand(b: &Builder<'_>, op: Op) -> Option<Value> {
    let (operand, ty) = (b.operand(op, 0), b.type_of(b.operand(op, 0)));
    (!ty.is_tensor(b.ctx) || ty.element_count(b.ctx).is_some()).then_some(operand)
}
