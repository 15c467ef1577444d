//! Converting ops that work on each element alone. LLVM's vectors have one dimension, so one of more is done by rows.

use smallvec::SmallVec;
use terrace_dialect_llvm::{self as llvm, ArrayType, build};
use terrace_dialects::{arith, index};
use terrace_ir::decl::OpDef;
use terrace_ir::decl::values::{AttrValue, decode_verified};
use terrace_ir::{Attr, Builder, Context, Dims, Op, OpState, Type, Value};

use super::{LlvmConversions, ToLlvm};
use crate::lower::arithmetic::Def;
use crate::lower::{MOST_UNROLLED, positions};
use crate::{Converted, Failure, Types, Values};

/// The sizes of the arrays around a converted vector's rows, and the type of a row. Any other type is its own row.
pub(super) fn rows(ctx: &Context, mut ty: Type) -> (Dims, Type) {
    let mut shape = Dims::new();
    while let Some(array) = ArrayType::cast(ctx, ty) {
        shape.push(array.count(ctx) as i64);
        ty = array.element(ctx);
    }
    (shape, ty)
}

/// Refuses to write out ops for each position of a shape that has too many.
pub(super) fn check_unrolled(cv: &ToLlvm<'_, '_>, op: impl Into<Op>, shape: &[i64]) -> Converted {
    if shape.iter().fold(1, |count: i64, &size| count.saturating_mul(size)) > MOST_UNROLLED {
        return Err(cv
            .error(op, format!("would have to be repeated more than {MOST_UNROLLED} times; use smaller vectors"))
            .into());
    }
    Ok(())
}

/// What nested arrays hold at a position; with no position, the value itself.
pub(super) fn row_at(b: &mut Builder<'_>, value: Value, position: &[i64]) -> Value {
    if position.is_empty() { value } else { build::extract_value(b, value, position) }
}

/// A converted vector whose rows `row` builds, given each one's position.
pub(super) fn from_rows(
    b: &mut Builder<'_>,
    ty: Type,
    mut row: impl FnMut(&mut Builder<'_>, &[i64]) -> Value,
) -> Value {
    let (shape, _) = rows(b.ctx, ty);
    if shape.is_empty() {
        return row(b, &[]);
    }
    let empty = llvm::Poison::emit(b, ty);
    positions(&shape).fold(empty, |whole, position| {
        let built = row(b, &position);
        llvm::InsertValue::emit(b, whole, built, &position)
    })
}

/// The converted type of a value that is computed with. Floats that travel as their bits have none.
#[inline]
pub(super) fn computed_type(cv: &mut ToLlvm<'_, '_>, value: Value) -> Converted<Type> {
    let (ctx, ty) = (cv.ctx, cv.type_of(value));
    let converted = cv.convert_type(ty)?;
    let is_bits = || {
        ty.element_or_self(ctx)
            .float_kind(ctx)
            .is_some_and(|kind| !llvm::is_compatible_float(ctx, ctx.float_type(kind)))
    };
    if converted != ty && (ty.is_memref(ctx) || is_bits()) { Err(Failure::NoMatch) } else { Ok(converted) }
}

fn computed_operands(cv: &mut ToLlvm<'_, '_>, op: Op) -> Converted<Values> {
    computed_type(cv, cv.operand(op, 0))?;
    cv.converted_operands(op)
}

/// Replaces the op by what `build` makes of each row of the operands, given the types of the results' rows.
pub(super) fn by_rows<const N: usize>(
    cv: &mut ToLlvm<'_, '_>,
    op: impl Into<Op>,
    build: impl Fn(&mut Builder<'_>, &[Value], [Type; N]) -> [Value; N],
) -> Converted {
    let op = op.into();
    let types: Types = cv.results(op).map(|result| computed_type(cv, result)).collect::<Converted<_>>()?;
    let operands = computed_operands(cv, op)?;
    over_rows(cv, op, &operands, std::array::from_fn(|index| types[index]), build)
}

fn over_rows<const N: usize>(
    cv: &mut ToLlvm<'_, '_>,
    op: Op,
    operands: &[Value],
    types: [Type; N],
    build: impl Fn(&mut Builder<'_>, &[Value], [Type; N]) -> [Value; N],
) -> Converted {
    let (ctx, (shape, _)) = (cv.ctx, rows(cv.ctx, types[0]));
    check_unrolled(cv, op, &shape)?;
    let results = if shape.is_empty() {
        build(cv, operands, types)
    } else {
        let (row_types, mut wholes) = (types.map(|ty| rows(ctx, ty).1), types.map(|ty| llvm::Poison::emit(cv, ty)));
        for position in positions(&shape) {
            let row: Values = operands.iter().map(|&operand| row_at(cv, operand, &position)).collect();
            for (whole, built) in wholes.iter_mut().zip(build(cv, &row, row_types)) {
                *whole = llvm::InsertValue::emit(cv, *whole, built, &position);
            }
        }
        wholes
    };
    cv.replace(op, &results);
    Ok(())
}

pub(super) fn fast_math(flags: arith::FastMath) -> llvm::FastMath {
    // The same flags in the same order, except that `reassoc` is first in one and last in the other.
    let bits = flags.bits() >> 1 | (flags.bits() & 1) << 6;
    llvm::FastMath::from_bits(bits).expect("both dialects have seven flags")
}

type Translate = fn(&Context, Attr) -> Attr;

/// Attributes that an op hands on to the LLVM op that it becomes: their names there and here, and how they change.
const CARRIED: &[(&str, &str, Translate)] = &[
    ("fastmathFlags", "fastmath", |ctx, flags| {
        llvm::FastMathAttr::get(ctx, fast_math(decode_verified::<arith::FastMathAttr>(ctx, Some(flags))))
    }),
    ("overflowFlags", "overflowFlags", |ctx, flags| {
        let bits = decode_verified::<arith::OverflowAttr>(ctx, Some(flags)).bits();
        llvm::Overflow::encode(ctx, llvm::Overflow::from_bits(bits).expect("both dialects have the same two flags"))
    }),
    ("isExact", "isExact", |_, flag| flag),
    // Both dialects number their predicates alike.
    ("predicate", "predicate", |_, predicate| predicate),
    ("predicate", "pred", |ctx, predicate| {
        arith::CmpIPredicate::encode(ctx, decode_verified::<index::PredicateAttr>(ctx, Some(predicate)))
    }),
];

/// The LLVM op that takes the same operands as another op and gives the same result.
pub(super) struct Counterpart {
    def: &'static OpDef,
    /// Each attribute's number there and here.
    carried: SmallVec<[(usize, usize, Translate); 2]>,
    /// Gives its first attribute, if that is always the same.
    fixed: Option<fn(&Context) -> Attr>,
}

impl Counterpart {
    pub fn new(from: &OpDef, to: &'static OpDef) -> Self {
        let carried = CARRIED
            .iter()
            .filter_map(|&(there, here, translate)| Some((to.attr_index(there)?, from.attr_index(here)?, translate)));
        Self { def: to, carried: carried.collect(), fixed: None }
    }

    pub fn with(self, fixed: fn(&Context) -> Attr) -> Self {
        Self { fixed: Some(fixed), ..self }
    }

    /// The op that stands for `op`, with these operands and this result.
    #[inline]
    pub fn state(&self, b: &Builder<'_>, op: Op, operands: &[Value], ty: Type) -> OpState {
        let mut state = OpState::new(self.def, b.loc);
        state.add_operands(operands);
        state.result_types.push(ty);
        state.discardable = b.discardable(op);
        for &(there, here, translate) in &self.carried {
            if let Some(value) = b.property(op, here) {
                state.set_property(b.ctx, there, translate(b.ctx, value));
            }
        }
        if let Some(fixed) = self.fixed {
            state.properties[0] = Some(fixed(b.ctx));
        }
        state
    }

    pub fn emit(&self, b: &mut Builder<'_>, op: Op, operands: &[Value], ty: Type) -> Value {
        let built = b.create(self.state(b, op, operands, ty));
        b.result(built, 0)
    }

    pub fn convert(&self, cv: &mut ToLlvm<'_, '_>, op: Op) -> Converted {
        let (ty, operands) = (computed_type(cv, cv.result(op, 0))?, computed_operands(cv, op)?);
        self.replace(cv, op, &operands, ty)
    }

    /// Replaces the op, given its converted operands and the converted type of its result.
    #[inline]
    pub fn replace(&self, cv: &mut ToLlvm<'_, '_>, op: Op, operands: &[Value], ty: Type) -> Converted {
        if ArrayType::cast(cv.ctx, cv.type_of(operands[0])).is_some() {
            return over_rows(cv, op, operands, [ty], |b, row, [ty]| [self.emit(b, op, row, ty)]);
        }
        let state = self.state(cv, op, operands, ty);
        cv.replace_with(op, state);
        Ok(())
    }

    pub fn add(self, conversions: &mut LlvmConversions, from: &'static OpDef) {
        conversions.add_for(from, move |cv, op| self.convert(cv, op));
    }
}

/// Adds conversions from each op to its [`Counterpart`].
pub(super) fn add_counterparts(conversions: &mut LlvmConversions, table: &[(Def, Def)]) {
    table.iter().for_each(|&(from, to)| Counterpart::new(from(), to()).add(conversions, from()));
}

/// A constant of a scalar type or of a row, given that of one element.
pub(super) fn filled(b: &mut Builder<'_>, ty: Type, element: impl FnOnce(&Context, Type) -> Attr) -> Value {
    let ctx = b.ctx;
    llvm::Constant::emit(b, ty, ctx.splat(ty, element(ctx, ty.element_or_self(ctx))))
}

/// Converts a cast between integers, one of which is an `index`.
pub(super) fn resize(cv: &mut ToLlvm<'_, '_>, op: Op, signed: bool) -> Converted {
    let ctx = cv.ctx;
    let (from, to) = (computed_type(cv, cv.operand(op, 0))?, computed_type(cv, cv.result(op, 0))?);
    if from == to {
        let input = cv.converted_operands(op)?;
        cv.replace(op, &input);
        return Ok(());
    }
    let [from, to] = [from, to].map(|ty| rows(ctx, ty).1.element_or_self(ctx).int_width(ctx));
    let extend = if signed { llvm::SExt::emit } else { llvm::ZExt::emit };
    let emit = if to < from { llvm::Trunc::emit } else { extend };
    by_rows(cv, op, |b, row, [ty]| [emit(b, ty, row[0])])
}

/// Converts a cast that changes only how bits are read, floats that travel as their bits included.
pub(super) fn reinterpret(cv: &mut ToLlvm<'_, '_>, op: Op) -> Converted {
    let (ty, input) = (cv.converted_type_of(cv.result(op, 0))?, cv.value(cv.operand(op, 0))?);
    if cv.type_of(input) == ty {
        cv.replace(op, &[input]);
        return Ok(());
    }
    over_rows(cv, op, &[input], [ty], |b, row, [ty]| [llvm::Bitcast::emit(b, ty, row[0])])
}
