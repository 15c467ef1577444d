//! The offset, sizes and strides of a view, computed with `arith` ops on whichever type stands for `index`.

use terrace_dialects::arith::{self, CmpIPredicate};
use terrace_ir::{Builder, Type, Value};

use crate::Values;

/// A range's minimum, maximum and step.
pub(super) type Range = [Value; 3];

/// What a slice takes of one dimension.
pub(super) enum Indexing {
    Range(Range),
    Index(Value),
}

impl Indexing {
    /// The ranges of a `linalg.subview`.
    pub fn triples(bounds: &[Value]) -> Vec<Self> {
        bounds.as_chunks().0.iter().copied().map(Self::Range).collect()
    }
}

pub(super) struct Geometry {
    pub offset: Value,
    pub sizes: Values,
    pub strides: Values,
}

impl Geometry {
    /// That of a `linalg.view`.
    pub fn row_major(b: &mut Builder<'_>, index: Type, ranges: &[Range]) -> Self {
        let (offset, mut later) = (arith::Constant::int(b, index, 0), None);
        let (mut sizes, mut strides) = (Values::new(), Values::new());
        for (dim, &[min, max, step]) in ranges.iter().enumerate().rev() {
            sizes.insert(0, count(b, [min, max, step]));
            strides.insert(0, later.map_or(step, |later| arith::MulI::emit(b, step, later)));
            if dim > 0 {
                later = Some(later.map_or(max, |later| arith::MulI::emit(b, max, later)));
            }
        }
        Self { offset, sizes, strides }
    }

    pub fn slice(&self, b: &mut Builder<'_>, indexings: &[Indexing]) -> Self {
        let mut part = Self { offset: self.offset, sizes: Values::new(), strides: Values::new() };
        for (indexing, (&size, &stride)) in indexings.iter().zip(self.sizes.iter().zip(&self.strides)) {
            let (&Indexing::Index(first) | &Indexing::Range([first, ..])) = indexing;
            let skipped = arith::MulI::emit(b, first, stride);
            part.offset = arith::AddI::emit(b, part.offset, skipped);
            if let &Indexing::Range([min, max, step]) = indexing {
                let end = arith::MinSI::emit(b, max, size);
                let (size, zero) = (count(b, [min, end, step]), arith::Constant::int(b, b.type_of(size), 0));
                part.sizes.push(arith::MaxSI::emit(b, size, zero));
                part.strides.push(arith::MulI::emit(b, stride, step));
            }
        }
        part
    }
}

/// `ceil((max - min) / step)`. It is spelled out, since `arith.ceildivsi` would need a pass of its own.
fn count(b: &mut Builder<'_>, [min, max, step]: Range) -> Value {
    let extent = arith::SubI::emit(b, max, min);
    if b.constant_int(b.ctx, step) == Some(1) {
        return extent;
    }
    let [zero, one] = [0, 1].map(|value| arith::Constant::int(b, b.type_of(step), value));
    let (quotient, rest) = (arith::DivSI::emit(b, extent, step), arith::RemSI::emit(b, extent, step));
    // The division rounded down if it left a rest with the step's sign.
    let signs = arith::XOrI::emit(b, rest, step);
    let same_sign = arith::CmpI::emit(b, signs, zero, CmpIPredicate::Sge);
    let is_inexact = arith::CmpI::emit(b, rest, zero, CmpIPredicate::Ne);
    let (rounded_down, next) = (arith::AndI::emit(b, same_sign, is_inexact), arith::AddI::emit(b, quotient, one));
    arith::Select::emit(b, rounded_down, next, quotient)
}
