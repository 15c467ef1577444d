//! Exponentials, logarithms, trigonometry and the like as plain arithmetic, for targets that have no C library.
//!
//! Each is a function on `f64` that is added to the module. Narrower floats are widened for it.

mod formulas;
mod real;

use terrace_dialects::arith::{RemF, TruncF};
use terrace_dialects::func::{Func, Return};
use terrace_dialects::math::*;
use terrace_ir::decl::OpType;
use terrace_ir::{Builder, FloatKind, Op, Type, Value};

use self::formulas::*;
use self::real::{Real, evaluate};
use super::floats::{convert, kind_of};
use super::libm::{by_element, replace_by_call};
use super::{Def, add_expansion};
use crate::lower::scf_to_cf;
use crate::{Conversions, Failure, KeepTypes};

type Formula = for<'e> fn(&[Real<'e>]) -> Real<'e>;

const FORMULAS: &[(Def, Formula)] = &[
    (Exp::def, |x| exp(x[0])),
    (Exp2::def, |x| exp2(x[0])),
    (ExpM1::def, |x| expm1(x[0])),
    (Log::def, |x| log(x[0])),
    (Log2::def, |x| log_times(x[0], LOG2_E)),
    (Log10::def, |x| log_times(x[0], LOG10_E)),
    (Log1p::def, |x| log1p(x[0])),
    (PowF::def, |x| pow(x[0], x[1])),
    (Cbrt::def, |x| cbrt(x[0])),
    (Sin::def, |x| sin_cos(x[0])[0]),
    (Cos::def, |x| sin_cos(x[0])[1]),
    (Tan::def, |x| tan(x[0])),
    (Asin::def, |x| atan2(x[0], complement(x[0]))),
    (Acos::def, |x| atan2(complement(x[0]), x[0])),
    (Atan::def, |x| atan2(x[0], x[0].constant(1.0))),
    (Atan2::def, |x| atan2(x[0], x[1])),
    (Sinh::def, |x| sinh(x[0])),
    (Cosh::def, |x| cosh(x[0])),
    (Tanh::def, |x| tanh(x[0])),
    (Asinh::def, |x| asinh(x[0])),
    (Acosh::def, |x| acosh(x[0])),
    (Atanh::def, |x| atanh(x[0])),
    (Erf::def, |x| erf(x[0])),
    (Erfc::def, |x| erfc(x[0])),
    (RemF::def, |x| remainder(x[0], x[1])),
];

pub(super) fn add_formulas(conversions: &mut Conversions<KeepTypes>) {
    conversions.add(|cv, op: SinCos| {
        let x = op.operand(cv);
        let results = [Sin::emit(cv, x), Cos::emit(cv, x)];
        cv.replace(op, &results);
        Ok(())
    });
    for &(def, formula) in FORMULAS {
        add_expansion(conversions, def(), |b, op| {
            kind_of(b, b.result(op, 0)).filter(|kind| kind.width() <= 64).and_then(|_| by_element(b, op))
        });
        add_expansion(conversions, def(), in_double_precision);
        conversions.add_for(def(), move |cv, op| {
            if cv.type_of(cv.result(op, 0)) != Type::F64 {
                return Err(Failure::NoMatch);
            }
            let name = format!("terrace_{}", def().name.replace('.', "_"));
            replace_by_call(cv, op, &name, |b, name, ty| define(b, name, ty, formula))
        });
    }
}

fn in_double_precision(b: &mut Builder<'_>, op: Op) -> Option<Value> {
    let (ty, mut state) = (b.type_of(b.result(op, 0)), b.state_of(op));
    ty.float_kind(b.ctx).filter(|kind| kind.width() < 64)?;
    state.operands.iter_mut().for_each(|operand| *operand = convert(b, *operand, FloatKind::F64));
    state.result_types[0] = Type::F64;
    let wide = b.create(state);
    let result = b.result(wide, 0);
    Some(TruncF::emit(b, ty, result))
}

fn define(b: &mut Builder<'_>, name: &str, ty: Type, formula: Formula) {
    let ctx = b.ctx;
    let function = Func::define(b, name, ty, |b, arguments| {
        let result = evaluate(b, arguments, &|x| vec![formula(x)]);
        Return::build(b, &result);
    });
    function.set_sym_visibility(ctx, b, Some(ctx.name("private")));
    b.edit_inner(function, |body| scf_to_cf::run(ctx, body)).expect("a function's region can hold branches");
}
