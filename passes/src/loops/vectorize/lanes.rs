//! The new loop's values, and conversions between their forms.

use rustc_hash::FxHashMap;
use terrace_dialects::arith::{AddI, Constant, ExtSI, ExtUI, IndexCast, Overflow, TruncI};
use terrace_dialects::vector::{Broadcast, Extract, FromElements, Shuffle};
use terrace_ir::{Builder, Context, Type, Value, ValueMap};

use super::plan::lane_bits;
use super::{Form, Plan, Width};
use crate::Values;
use crate::loops::analysis::{Facts, int_bits};
use crate::loops::counted::plus;

/// What stands for each value of the old loop. A copy serves a nested region, so that what it converts stays there.
#[derive(Clone)]
pub(super) struct Lanes<'a> {
    pub plan: &'a Plan,
    pub facts: &'a Facts<'a>,
    /// The first lane of each shared or stepping value.
    pub firsts: ValueMap,
    scalars: FxHashMap<Value, Values>,
    /// By the width of their lanes.
    vectors: FxHashMap<(Value, u32), Value>,
}

/// The type of a lane that holds a value of this type in so many bits. An `index` becomes an integer.
pub(super) fn lane_type(ctx: &Context, ty: Type, bits: u32) -> Type {
    if ty.is_float(ctx) { ty } else { ctx.int_type(bits) }
}

/// Builds a scalar or a vector with elements of another integer type. A float stays as it is.
pub(super) fn resize(b: &mut Builder<'_>, value: Value, to: Type, signed: bool) -> Value {
    let (ctx, from) = (b.ctx, b.type_of(value).element_or_self(b.ctx));
    let ty = if from == b.type_of(value) { to } else { b.type_of(value).with_element(ctx, to) };
    match () {
        () if from == to => value,
        () if to == Type::INDEX && !signed && from != Type::I64 => {
            let wide = resize(b, value, Type::I64, false);
            IndexCast::emit(b, ty, wide)
        }
        () if from == Type::INDEX || to == Type::INDEX => IndexCast::emit(b, ty, value),
        () if int_bits(ctx, to) < int_bits(ctx, from) => TruncI::emit(b, ty, value),
        () if signed => ExtSI::emit(b, ty, value),
        () => ExtUI::emit(b, ty, value),
    }
}

/// Builds the vector of these lanes of `first` followed by `second`.
pub(super) fn pick(b: &mut Builder<'_>, [first, second]: [Value; 2], picks: impl Iterator<Item = i64>) -> Value {
    let picks: Vec<i64> = picks.collect();
    let ty = b.ctx.vector_type(&[picks.len() as i64], b.type_of(first).element_or_self(b.ctx));
    Shuffle::emit(b, ty, first, second, &picks)
}

impl<'a> Lanes<'a> {
    pub fn new(plan: &'a Plan, facts: &'a Facts<'a>) -> Self {
        Self { plan, facts, firsts: ValueMap::default(), scalars: FxHashMap::default(), vectors: FxHashMap::default() }
    }

    pub fn vector_type(&self, element: Type) -> Type {
        self.facts.ctx.vector_type(&[self.plan.lanes], element)
    }

    /// The type of the vector that holds a value of this type at its full width.
    pub fn whole_type(&self, ty: Type) -> Type {
        self.vector_type(lane_type(self.facts.ctx, ty, lane_bits(self.facts.ctx, ty).unwrap_or(64)))
    }

    pub fn set_scalars(&mut self, value: Value, scalars: Values) {
        self.scalars.insert(value, scalars);
    }

    pub fn set_vector(&mut self, value: Value, vector: Value) {
        self.vectors.insert((value, self.own_width(value).bits), vector);
    }

    fn own_width(&self, value: Value) -> Width {
        match self.plan.form(value) {
            Form::Vector(width) => width,
            _ => unreachable!("only a value that is planned as a vector has a width"),
        }
    }

    /// The value in each lane.
    pub fn scalars(&mut self, b: &mut Builder<'_>, value: Value) -> Values {
        if let Some(known) = self.scalars.get(&value) {
            return known.clone();
        }
        let (first, ty) = (self.firsts.get_or_same(value), b.type_of(value));
        let lane = |lane: i64| match self.plan.form(value) {
            Form::Stepping(step) => plus(b, first, lane * step),
            Form::Vector(width) => {
                let narrow = Extract::at(b, self.vectors[&(value, width.bits)], &[lane]);
                resize(b, narrow, ty, width.signed)
            }
            _ => first,
        };
        let scalars: Values = (0..self.plan.lanes).map(lane).collect();
        self.set_scalars(value, scalars.clone());
        scalars
    }

    pub fn whole(&mut self, b: &mut Builder<'_>, value: Value) -> Value {
        self.vector(b, value, lane_bits(b.ctx, b.type_of(value)).unwrap_or(64))
    }

    /// The low `bits` of the value, in each lane of a vector.
    pub fn vector(&mut self, b: &mut Builder<'_>, value: Value, bits: u32) -> Value {
        if let Some(&known) = self.vectors.get(&(value, bits)) {
            return known;
        }
        let (ctx, element) = (b.ctx, lane_type(b.ctx, b.type_of(value), bits));
        let (ty, first) = (self.vector_type(element), self.firsts.get_or_same(value));
        let broadcast = |b: &mut Builder<'_>| match b
            .constant(ctx, first)
            .filter(|number| number.as_float(ctx).is_some() || number.as_int(ctx).is_some())
        {
            Some(number) => {
                let narrow = number.as_int(ctx).map_or(number, |number| ctx.ap_int(element, number.resize(bits, true)));
                Constant::emit(b, ctx.splat(ty, narrow))
            }
            None => {
                let narrow = resize(b, first, element, true);
                Broadcast::emit(b, ty, narrow)
            }
        };
        let vector = match self.plan.form(value) {
            Form::Shared => broadcast(b),
            Form::Stepping(step) => {
                let offsets: Vec<_> = (0..self.plan.lanes).map(|lane| ctx.int(element, lane * step)).collect();
                let (start, offsets) = (broadcast(b), Constant::emit(b, ctx.dense(ty, &offsets)));
                AddI::emit(b, start, offsets)
            }
            Form::Vector(width) => {
                let resized = resize(b, self.vectors[&(value, width.bits)], element, width.signed);
                self.promise_fit(b, value, resized, bits);
                resized
            }
            Form::Scalars => {
                let narrow: Values =
                    self.scalars(b, value).into_iter().map(|lane| resize(b, lane, element, true)).collect();
                FromElements::emit(b, ty, &narrow)
            }
        };
        self.vectors.insert((value, bits), vector);
        vector
    }

    /// Tells the back end if a truncation loses nothing, since it can then saturate, which is quicker.
    fn promise_fit(&self, b: &mut Builder<'_>, value: Value, resized: Value, bits: u32) {
        let (ctx, range) = (b.ctx, self.facts.range(b, value));
        let flags =
            [(false, Overflow::NUW), (true, Overflow::NSW)].into_iter().find(|&(signed, _)| range.fits(bits, signed));
        if let Some((truncation, (_, flags))) = b.defined_by::<TruncI>(resized).zip(flags).filter(|_| bits >= 8) {
            truncation.set_overflow_flags(ctx, b, flags);
        }
    }
}
