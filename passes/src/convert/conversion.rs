//! The state of converting one body, and what patterns do with it.

use std::ops::{Deref, DerefMut};

use rustc_hash::FxHashMap;
use terrace_ir::builtin::UnrealizedCast;
use terrace_ir::{Block, Body, Builder, InsertPoint, Op, OpState, Region, Type, Value};

use super::{Converted, Failure, TypeConverter, Types, Values};
use crate::PassContext;
use crate::transforms::reconcile_casts::reconcile;

/// What a pattern works with. It dereferences to a builder, whose `replace` and `erase` it overrides.
pub struct Conversion<'a, 'p, C> {
    /// For reading and declaring the module's symbols.
    pub cx: &'a mut PassContext<'p>,
    /// Says what each type becomes.
    pub types: &'a C,
    builder: Builder<'a>,
    converted_types: FxHashMap<Type, Option<Types>>,
    /// For each value that is replaced by one other, that value; it may be replaced in turn.
    replacements: Vec<Option<Value>>,
    /// The same for values that are replaced by none or several.
    expansions: FxHashMap<Value, Values>,
    /// Casts of unconverted values to their converted types.
    casts_of: FxHashMap<Value, Values>,
    casts: Vec<Op>,
    /// Ops that are replaced but stay until the end, in order and by index.
    replaced: Vec<Op>,
    is_replaced: Vec<bool>,
    /// Arguments that were taken from their blocks.
    old_arguments: Vec<(Value, Block)>,
}

impl<'a, C> Deref for Conversion<'a, '_, C> {
    type Target = Builder<'a>;

    #[inline]
    fn deref(&self) -> &Builder<'a> {
        &self.builder
    }
}

impl<'a, C> DerefMut for Conversion<'a, '_, C> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Builder<'a> {
        &mut self.builder
    }
}

fn set_at<T: Clone + Default>(table: &mut Vec<T>, index: usize, value: T) {
    if index >= table.len() {
        table.resize(index + index / 2 + 16, T::default());
    }
    table[index] = value;
}

impl<'a, 'p, C: TypeConverter> Conversion<'a, 'p, C> {
    pub(super) fn new(cx: &'a mut PassContext<'p>, body: &'a mut Body, types: &'a C) -> Self {
        Self {
            builder: Builder::new(cx.ctx, body),
            cx,
            types,
            converted_types: FxHashMap::default(),
            replacements: Vec::new(),
            expansions: FxHashMap::default(),
            casts_of: FxHashMap::default(),
            casts: Vec::new(),
            replaced: Vec::new(),
            is_replaced: Vec::new(),
            old_arguments: Vec::new(),
        }
    }

    /// The pass's context and the builder, for a helper that takes both.
    pub(crate) fn parts(&mut self) -> (&mut PassContext<'p>, &mut Builder<'a>) {
        (self.cx, &mut self.builder)
    }

    /// The types that stand for `ty`.
    #[inline]
    pub fn expand_type(&mut self, ty: Type) -> Converted<&[Type]> {
        let converted = self.converted_types.entry(ty).or_insert_with(|| self.types.convert(self.builder.ctx, ty));
        converted.as_deref().ok_or(Failure::NoMatch)
    }

    /// The one type that stands for `ty`.
    #[inline]
    pub fn convert_type(&mut self, ty: Type) -> Converted<Type> {
        if let &[only] = self.expand_type(ty)? { Ok(only) } else { Err(Failure::NoMatch) }
    }

    /// The one type that stands for that of a value.
    #[inline]
    pub fn converted_type_of(&mut self, value: Value) -> Converted<Type> {
        self.convert_type(self.type_of(value))
    }

    /// The end of the value's chain of replacements by one value.
    #[inline]
    fn latest(&self, mut value: Value) -> Value {
        while let Some(&Some(next)) = self.replacements.get(value.index()) {
            value = next;
        }
        value
    }

    /// The one converted value that stands for `value`.
    #[inline]
    pub fn value(&mut self, value: Value) -> Converted<Value> {
        let value = self.latest(value);
        if self.expansions.is_empty() && self.converted_type_of(value)? == self.type_of(value) {
            return Ok(value);
        }
        if let [only] = self.expand(value)?[..] { Ok(only) } else { Err(Failure::NoMatch) }
    }

    /// The converted values that stand for `value`.
    pub fn expand(&mut self, value: Value) -> Converted<Values> {
        let value = self.latest(value);
        if let Some(parts) = self.expansions.get(&value).cloned() {
            return self.values(&parts);
        }
        let ty = self.type_of(value);
        let wanted = Types::from_slice(self.expand_type(ty)?);
        if wanted[..] == [ty] {
            return Ok(Values::from_slice(&[value]));
        }
        if let Some(known) = self.casts_of.get(&value) {
            return Ok(known.iter().map(|&part| self.latest(part)).collect());
        }
        let converted = self.cast(InsertPoint::after_value(self, value), &[value], &wanted);
        self.casts_of.insert(value, converted.clone());
        Ok(converted)
    }

    /// The converted values that stand for all of these, in order.
    pub fn values(&mut self, values: &[Value]) -> Converted<Values> {
        let mut converted = Values::new();
        for &value in values {
            match self.value(value) {
                Ok(only) => converted.push(only),
                Err(_) => converted.extend(self.expand(value)?),
            }
        }
        Ok(converted)
    }

    /// The converted values of all the op's operands.
    pub fn converted_operands(&mut self, op: impl Into<Op>) -> Converted<Values> {
        self.values(&Values::from_slice(self.operands(op.into())))
    }

    /// The converted values of some of an op's operands: `cv.values_of(|body| op.indices(body))`.
    pub fn values_of(&mut self, read: impl FnOnce(&Body) -> &[Value]) -> Converted<Values> {
        self.values(&Values::from_slice(read(self)))
    }

    fn cast(&mut self, point: InsertPoint, inputs: &[Value], types: &[Type]) -> Values {
        if types.is_empty() {
            return Values::new();
        }
        let cast = self.builder.at(point, |b| UnrealizedCast::build(b, types, inputs));
        self.casts.push(cast.0);
        self.results(cast.0).collect()
    }

    /// Makes `new` stand for `old`. Returns whether `old` has no uses left, as its type is kept.
    fn map(&mut self, old: Value, new: &[Value]) -> bool {
        let &[new] = new else {
            self.expansions.insert(old, new.into());
            return false;
        };
        let new = self.latest(new);
        self.inherit_name(old, new);
        set_at(&mut self.replacements, old.index(), Some(new));
        let keeps_type = self.type_of(old) == self.type_of(new);
        if keeps_type {
            self.replace_all_uses(old, new);
        }
        keeps_type
    }

    /// Replaces the op's results by one value each, of converted types or not.
    pub fn replace(&mut self, op: impl Into<Op>, values: &[Value]) {
        self.replace_expanded(op, values.iter().map(std::slice::from_ref));
    }

    /// Replaces the op's results by any number of values each.
    pub fn replace_expanded<'v>(&mut self, op: impl Into<Op>, values: impl ExactSizeIterator<Item = &'v [Value]>) {
        let op = op.into();
        assert_eq!(self.results(op).len(), values.len(), "an op is replaced by the wrong number of values");
        if self.results(op).zip(values).fold(true, |is_unused, (old, new)| self.map(old, new) & is_unused) {
            return self.builder.erase(op);
        }
        for index in 0..self.regions(op).len() {
            let region = self.regions(op)[index];
            self.clear_region(region);
        }
        self.replaced.push(op);
        set_at(&mut self.is_replaced, op.index(), true);
    }

    /// Replaces the op by the one that `state` describes; in place, which is much faster, if its results keep their
    /// types. Returns the op that is there afterwards.
    pub fn replace_with(&mut self, op: impl Into<Op>, state: OpState) -> Op {
        let op = op.into();
        let same_results = self.results(op).map(|result| self.type_of(result)).eq(state.result_types.iter().copied());
        if same_results
            && *self.successors(op) == *state.successors
            && self.regions(op).is_empty()
            && state.def.regions.is_empty()
        {
            self.morph(op, &state);
            return op;
        }
        let new = self.create(state);
        self.replace(op, &self.results(new).collect::<Values>());
        new
    }

    /// Erases an op that has no results.
    pub fn erase(&mut self, op: impl Into<Op>) {
        self.replace(op, &[]);
    }

    /// Gives the block arguments of the converted types. Doing so again changes nothing.
    pub fn convert_block(&mut self, block: Block) -> Converted {
        let mut is_converted = true;
        for index in 0..self.arguments(block).len() {
            let ty = self.type_of(self.arguments(block)[index]);
            is_converted &= self.expand_type(ty)? == [ty];
        }
        if !is_converted {
            for (old, loc) in self.take_arguments(block) {
                let types = Types::from_slice(self.expand_type(self.type_of(old))?);
                let new: Values = types.into_iter().map(|ty| self.add_argument(block, ty, loc)).collect();
                self.replace_argument(block, old, &new);
            }
        }
        Ok(())
    }

    /// [Converts](Self::convert_block) every block of the region.
    pub fn convert_region(&mut self, region: Region) -> Converted {
        self.blocks(region).collect::<Vec<_>>().into_iter().try_for_each(|block| self.convert_block(block))
    }

    /// Makes `new` stand for an argument that has been [taken](Body::take_arguments) from `block`.
    pub fn replace_argument(&mut self, block: Block, old: Value, new: &[Value]) {
        if !self.map(old, new) {
            self.old_arguments.push((old, block));
        }
    }

    pub(super) fn is_replaced(&self, op: Op) -> bool {
        self.is_replaced.get(op.index()).is_some_and(|&replaced| replaced)
    }

    /// Gives what is left unconverted its values back, through casts, and erases what is replaced.
    pub(super) fn finish(mut self) {
        let mut replaced = std::mem::take(&mut self.replaced);
        replaced.retain(|&op| self.is_live(op));
        replaced.iter().for_each(|&op| self.drop_references(op));
        for (old, block) in std::mem::take(&mut self.old_arguments) {
            if self.has_uses(old) {
                self.cast_back(old, InsertPoint::start(&self, block));
            }
        }
        for &op in &replaced {
            for old in self.results(op) {
                if self.has_uses(old) {
                    self.move_before(op);
                    self.cast_back(old, InsertPoint::Before(op));
                }
            }
        }
        replaced.into_iter().for_each(|op| self.builder.erase(op));
        self.casts.retain(|&cast| self.builder.is_live(cast));
        reconcile(&mut self.builder, self.casts);
    }

    fn final_values(&self, value: Value, values: &mut Values) {
        let value = self.latest(value);
        match self.expansions.get(&value) {
            Some(parts) => parts.iter().for_each(|&part| self.final_values(part, values)),
            None => values.push(value),
        }
    }

    /// `fallback` is a place that all of the value's replacements dominate.
    fn cast_back(&mut self, old: Value, fallback: InsertPoint) {
        let (ty, mut new) = (self.type_of(old), Values::new());
        self.final_values(old, &mut new);
        let restored = match new[..] {
            [only] if self.type_of(only) == ty => only,
            [only] => self.cast(InsertPoint::after_value(self, only), &new, &[ty])[0],
            _ => self.cast(fallback, &new, &[ty])[0],
        };
        self.replace_all_uses(old, restored);
    }
}
