//! Loads and stores. Halide has flattened every index, so each buffer is seen as a memref of one dimension.

use terrace_dialects::arith::AtomicRMWKind;
use terrace_dialects::{affine, memref, vector};
use terrace_ir::{Builder, Result, Value};

use super::{Linear, Lowering, Meaning, Number, Ramp};
use crate::tree::{BinaryOp, Expr, ExprKind};
use crate::{Kind, Type};

#[derive(Clone)]
pub(crate) struct Storage {
    pub memref: Value,
    pub element: Type,
    /// Where in the memref Halide's index 0 is. With a negative stride, there are elements before it.
    pub origin: Linear,
    /// The `host` of a C caller's buffer.
    pub pointer: Option<Value>,
    /// How many tasks were open when it came to be.
    pub tasks: usize,
}

/// Where some lanes of an access go.
enum Places {
    Ramp(Ramp),
    /// A base, and an `int32` for each lane to add to it.
    Scattered(Linear, Number),
}

impl Places {
    fn lanes(&self) -> u32 {
        match self {
            Self::Ramp(ramp) => ramp.lanes,
            Self::Scattered(_, offsets) => offsets.ty.lanes,
        }
    }

    fn lane(&self, lane: u32, b: &mut Builder<'_>) -> Linear {
        match self {
            Self::Ramp(ramp) => ramp.base.plus_times(&ramp.stride, lane.into()),
            Self::Scattered(base, offsets) => base.plus(&Linear::of(offsets.lane(lane, b), b)),
        }
    }

    /// The lowest index, and whether the lanes go down to it, if one access of a vector can do.
    fn as_contiguous(&self, storage: &Storage) -> Option<(Linear, bool)> {
        // A vector of `i1` is packed in memory, and an array of them is not.
        let Self::Ramp(ramp @ Ramp { lanes: 2.., .. }) = self else { return None };
        match ramp.stride.known().filter(|_| storage.element.bits > 1)? {
            1 => Some((ramp.base.clone(), false)),
            -1 => Some((ramp.base.plus(&(1 - i64::from(ramp.lanes)).into()), true)),
            _ => None,
        }
    }
}

fn reversed_if(is_reversed: bool, number: Number, b: &mut Builder<'_>) -> Number {
    if is_reversed { Number::shuffle(&[number], (0..number.ty.lanes).rev(), b) } else { number }
}

impl Storage {
    /// Halide's statements see a boolean in memory as a byte.
    fn loaded_type(&self) -> Type {
        if self.element.bits == 1 { Type::scalar(Kind::UInt, 8) } else { self.element }
    }

    fn read(&self, at: &Linear, lanes: u32, b: &mut Builder<'_>) -> Number {
        let (ty, memref) = (self.element.with_lanes(lanes), self.memref);
        let value = match (at.as_affine(b), lanes) {
            (Some((map, operands)), 1) => affine::Load::emit(b, memref, &operands, &map),
            (Some((map, operands)), _) => affine::VectorLoad::emit(b, ty.in_ir(b.ctx), memref, &operands, &map),
            (None, _) => match at.value(b) {
                index if lanes == 1 => memref::Load::emit(b, memref, &[index]),
                index => vector::Load::emit(b, ty.in_ir(b.ctx), memref, &[index]),
            },
        };
        Number { value, ty }
    }

    fn write(&self, at: &Linear, Number { value, ty }: Number, b: &mut Builder<'_>) {
        match (at.as_affine(b), ty.lanes) {
            (Some((map, operands)), 1) => _ = affine::Store::build(b, value, self.memref, &operands, &map),
            (Some((map, operands)), _) => _ = affine::VectorStore::build(b, value, self.memref, &operands, &map),
            (None, lanes) => match at.value(b) {
                index if lanes == 1 => _ = memref::Store::build(b, value, self.memref, &[index]),
                index => _ = vector::Store::build(b, value, self.memref, &[index]),
            },
        }
    }
}

impl<'m> Lowering<'m, '_, '_> {
    fn storage(&self, name: &str) -> Result<Storage> {
        match self.look_up(name)? {
            Meaning::Storage(storage) => Ok(storage),
            _ => Err(self.error(format!("'{name}' is not a buffer"))),
        }
    }

    /// Adds the terms of a sum that are the same in every lane to `base`, and the others to `rest`.
    fn add_terms(&mut self, index: &'m Expr, base: &mut Linear, rest: &mut Option<Meaning>) -> Result<u32> {
        if let ExprKind::Binary(BinaryOp::Add, sides) = &index.kind {
            let lanes = self.add_terms(&sides[0], base, rest)?;
            return match self.add_terms(&sides[1], base, rest)? == lanes {
                true => Ok(lanes),
                false => Err(self.error("the terms of this index have different numbers of lanes")),
            };
        }
        let term = self.expr(index)?;
        let lanes = match &term {
            Meaning::Ramps(ramps) => ramps.iter().map(|ramp| ramp.lanes).sum(),
            Meaning::Number(number) => number.ty.lanes,
            _ => 1,
        };
        match term {
            Meaning::Ramps(ramps) if ramps.len() == 1 && ramps[0].is_uniform() => {
                *base = base.plus(&ramps[0].base);
            }
            Meaning::Number(number) if lanes == 1 && number.ty == Type::I64 => {
                *base = base.plus(&Linear::of(number, self.b));
            }
            Meaning::Index(_) | Meaning::Number(_) if lanes == 1 => *base = base.plus(&self.as_index(term)?),
            _ => *rest = Some(rest.take().map_or(Ok(term.clone()), |sum| self.binary(BinaryOp::Add, sum, term))?),
        }
        Ok(lanes)
    }

    fn places(&mut self, storage: &Storage, index: &'m Expr) -> Result<Vec<Places>> {
        let (mut base, mut rest) = (storage.origin.clone(), None);
        let lanes = self.add_terms(index, &mut base, &mut rest)?;
        Ok(match rest {
            None => vec![Places::Ramp(Ramp { base, stride: 0.into(), lanes })],
            Some(Meaning::Ramps(ramps)) => {
                ramps.into_iter().map(|ramp| Places::Ramp(Ramp { base: ramp.base.plus(&base), ..ramp })).collect()
            }
            Some(offsets) => {
                let offsets = self.as_number(offsets)?;
                let bits = if offsets.ty.bits == 64 { 64 } else { 32 };
                vec![Places::Scattered(base, self.expect(offsets, Type { kind: Kind::Int, bits, lanes })?)]
            }
        })
    }

    /// The lanes that an access may touch; None for all.
    fn mask(&mut self, predicate: Option<&'m Expr>, lanes: u32) -> Result<Option<Number>> {
        let own = predicate.map(|predicate| self.condition(predicate, Some(lanes))).transpose()?;
        let active = match self.active {
            Some(active) if active.ty.lanes != lanes => Some(active.reduce("or", 1, self.b)?),
            active => active,
        };
        let masks =
            Vec::from_iter(own.into_iter().chain(active).map(|mask| mask.broadcast(lanes / mask.ty.lanes, self.b)));
        Ok(masks.into_iter().reduce(|first, second| first.and(second, self.b)))
    }

    pub(super) fn load(&mut self, name: &str, index: &'m Expr, predicate: Option<&'m Expr>) -> Result<Number> {
        let storage = self.storage(name)?;
        self.note_plain_load(name, &storage);
        let all = self.places(&storage, index)?;
        let mask = self.mask(predicate, all.iter().map(Places::lanes).sum())?;
        let (mut parts, mut first) = (Vec::new(), 0);
        for places in &all {
            let mask = mask.map(|mask| Number::shuffle(&[mask], first..first + places.lanes(), self.b));
            parts.push(self.load_from(&storage, places, mask)?);
            first += places.lanes();
        }
        Ok(Number::concat(&parts, self.b).cast(storage.loaded_type(), self.b))
    }

    fn load_from(&mut self, storage: &Storage, places: &Places, mask: Option<Number>) -> Result<Number> {
        let (b, lanes) = (&mut *self.b, places.lanes());
        if let Some((at, is_reversed)) = places.as_contiguous(storage) {
            let loaded = match mask {
                None => storage.read(&at, lanes, b),
                Some(mask) => {
                    let (mask, index) = (reversed_if(is_reversed, mask, b), at.value(b));
                    let zero = Number::int(storage.element.with_lanes(lanes), 0, b);
                    zero.with(vector::MaskedLoad::emit(b, storage.memref, &[index], mask.value, zero.value))
                }
            };
            return Ok(reversed_if(is_reversed, loaded, b));
        }
        if let (Places::Ramp(ramp), None) = (places, mask)
            && ramp.is_uniform()
        {
            return Ok(storage.read(&ramp.base, 1, b).broadcast(lanes, b));
        }
        if let Places::Scattered(base, offsets) = places
            && let Some((ramp, is_inside)) = self.test_for_interior(*offsets)
        {
            let inside = Places::Ramp(Ramp { base: ramp.base.plus(base), ..ramp });
            let by_lane = |this: &mut Self, _| this.load_lanes(storage, places, mask);
            return self.branch(is_inside, |this| this.load_from(storage, &inside, mask), by_lane);
        }
        self.load_lanes(storage, places, mask)
    }

    fn load_lanes(&mut self, storage: &Storage, places: &Places, mask: Option<Number>) -> Result<Number> {
        let zero = |this: &mut Self, loaded: Number| Ok(loaded.like(0, this.b));
        let load_lane = |lane| {
            let at = places.lane(lane, self.b);
            match mask.map(|mask| mask.lane(lane, self.b)) {
                Some(wanted) => self.branch(wanted, |this| Ok(storage.read(&at, 1, this.b)), zero),
                None => Ok(storage.read(&at, 1, self.b)),
            }
        };
        Ok(Number::concat(&(0..places.lanes()).map(load_lane).collect::<Result<Vec<_>>>()?, self.b))
    }

    pub(super) fn store(
        &mut self,
        name: &str,
        index: &'m Expr,
        value: &'m Expr,
        predicate: Option<&'m Expr>,
    ) -> Result<()> {
        let storage = self.storage(name)?;
        let atomic = self.as_atomic(name, &storage, value);
        let value = self.expr(atomic.map_or(value, |(_, operand)| operand))?;
        let value = self.as_number_beside(value, storage.element)?;
        let all = self.places(&storage, index)?;
        let lanes = all.iter().map(Places::lanes).sum();
        let value = self.expect(value, storage.loaded_type().with_lanes(lanes))?.cast(storage.element, self.b);
        let (mask, mut first) = (self.mask(predicate, lanes)?, 0);
        for places in &all {
            let mut part = |whole| Number::shuffle(&[whole], first..first + places.lanes(), self.b);
            let (value, mask) = (part(value), mask.map(part));
            self.store_to(&storage, places, value, mask, atomic.map(|(kind, _)| kind))?;
            first += places.lanes();
        }
        Ok(())
    }

    fn store_to(
        &mut self,
        storage: &Storage,
        places: &Places,
        value: Number,
        mask: Option<Number>,
        atomic: Option<AtomicRMWKind>,
    ) -> Result<()> {
        let b = &mut *self.b;
        if let Some((at, is_reversed)) = places.as_contiguous(storage).filter(|_| atomic.is_none()) {
            let value = reversed_if(is_reversed, value, b);
            match mask.map(|mask| (reversed_if(is_reversed, mask, b), at.value(b))) {
                Some((mask, index)) => {
                    _ = vector::MaskedStore::build(b, storage.memref, &[index], mask.value, value.value)
                }
                None => storage.write(&at, value, b),
            }
            return Ok(());
        }
        for lane in 0..places.lanes() {
            let (at, value) = (places.lane(lane, self.b), value.lane(lane, self.b));
            let write = |this: &mut Self| {
                match atomic.map(|kind| (kind, at.value(this.b))) {
                    Some((kind, index)) => {
                        _ = memref::AtomicRMW::build(this.b, value.value, storage.memref, &[index], kind)
                    }
                    None => storage.write(&at, value, this.b),
                }
                Ok(())
            };
            match mask.map(|mask| mask.lane(lane, self.b)) {
                Some(wanted) => _ = self.when(wanted, write)?,
                None => write(self)?,
            }
        }
        Ok(())
    }
}
