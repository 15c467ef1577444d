//! A boundary condition makes a vector's addresses a clamped or a mirrored ramp, which would be loaded lane by lane.
//! Away from the boundary that is the ramp itself. This works out which ramp, and when, so that a load can test for it.

use terrace_ir::Builder;

use super::{Linear, Lowering, Meaning, Number, Ramp};
use crate::tree::BinaryOp;

/// Testing more would cost as much as it saves.
const MOST_MARGINS: usize = 16;

/// Numbers, of which none may be negative.
type Margins = Vec<Linear>;

/// What a vector is, as long as some margins hold.
#[derive(Clone)]
pub(super) enum Interior {
    Ramp(Ramp, Margins),
    /// The margins for all lanes to be false, and for all to be true.
    Mask([Option<Margins>; 2]),
}

impl Ramp {
    pub(super) fn is_uniform(&self) -> bool {
        self.stride.known() == Some(0)
    }

    /// The result of a sum, a difference or a product, if it is a ramp.
    pub(super) fn binary(&self, op: BinaryOp, other: &Self, b: &mut Builder<'_>) -> Option<Self> {
        let step = match op {
            _ if self.lanes != other.lanes => return None,
            BinaryOp::Add | BinaryOp::Sub => &other.stride,
            BinaryOp::Mul if other.is_uniform() => &other.base,
            _ => return None,
        };
        Some(Self { base: self.base.binary(op, &other.base, b), stride: self.stride.binary(op, step, b), ..*self })
    }

    /// For each lane to exceed that of `other` by at least `gap`.
    fn exceeds(&self, other: &Self, gap: i64) -> Option<Margins> {
        let slope = self.stride.plus_times(&other.stride, -1).known()?;
        let least = slope.checked_mul(i64::from(self.lanes) - 1)?.min(0).checked_sub(gap)?;
        Some(vec![self.base.plus_times(&other.base, -1).plus(&least.into())])
    }
}

fn both(first: &Option<Margins>, second: &Option<Margins>) -> Option<Margins> {
    Some([&first.as_ref()?[..], second.as_ref()?].concat()).filter(|all| all.len() <= MOST_MARGINS)
}

impl Lowering<'_, '_, '_> {
    fn interior(&self, meaning: &Meaning) -> Option<Interior> {
        match meaning {
            Meaning::Ramps(ramps) if ramps.len() == 1 => Some(Interior::Ramp(ramps[0].clone(), Vec::new())),
            Meaning::Number(number) => self.interiors.get(&number.value).cloned(),
            _ => None,
        }
    }

    /// Remembers what a new value is in the interior.
    pub(super) fn with_interior(&mut self, number: Number, interior: Option<Interior>) -> Meaning {
        if let Some(interior) = interior {
            self.interiors.insert(number.value, interior);
        }
        Meaning::Number(number)
    }

    pub(super) fn interior_of_binary(&mut self, op: BinaryOp, x: &Meaning, y: &Meaning) -> Option<Interior> {
        use BinaryOp::*;
        let (x, y, margins) = match (self.interior(x)?, self.interior(y)?) {
            (Interior::Ramp(x, first), Interior::Ramp(y, second)) => (x, y, both(&Some(first), &Some(second))),
            (Interior::Mask(x), Interior::Mask(y)) if op == And => {
                return Some(Interior::Mask([None, both(&x[1], &y[1])]));
            }
            (Interior::Mask(x), Interior::Mask(y)) if op == Or => {
                return Some(Interior::Mask([both(&x[0], &y[0]), None]));
            }
            _ => return None,
        };
        let above = |high: &Ramp, low: &Ramp, gap| both(&margins, &high.exceeds(low, gap));
        let (moving, bound) = if x.is_uniform() { (&y, &x) } else { (&x, &y) };
        Some(match op {
            Lt => Interior::Mask([above(&x, &y, 0), above(&y, &x, 1)]),
            Le => Interior::Mask([above(&x, &y, 1), above(&y, &x, 0)]),
            Min => Interior::Ramp(moving.clone(), above(bound, moving, 0)?),
            Max => Interior::Ramp(moving.clone(), above(moving, bound, 0)?),
            Mod => {
                let zero = Ramp { base: 0.into(), stride: 0.into(), ..x };
                Interior::Ramp(x.clone(), both(&above(&y, &x, 1), &x.exceeds(&zero, 0))?)
            }
            _ => Interior::Ramp(x.binary(op, &y, self.b)?, margins?),
        })
    }

    pub(super) fn interior_of_not(&self, mask: Number) -> Option<Interior> {
        let Interior::Mask([none, all]) = self.interiors.get(&mask.value)?.clone() else { return None };
        Some(Interior::Mask([all, none]))
    }

    pub(super) fn interior_of_select(&self, mask: Number, then: &Meaning, otherwise: &Meaning) -> Option<Interior> {
        let Interior::Mask([none, all]) = self.interiors.get(&mask.value)? else { return None };
        [(then, all), (otherwise, none)].into_iter().find_map(|(side, taken)| match self.interior(side)? {
            Interior::Ramp(ramp, margins) if !ramp.is_uniform() => {
                Some(Interior::Ramp(ramp, both(&Some(margins), taken)?))
            }
            _ => None,
        })
    }

    /// The contiguous ramp that these offsets are in the interior, and the test for being there.
    pub(super) fn test_for_interior(&mut self, offsets: Number) -> Option<(Ramp, Number)> {
        let Interior::Ramp(ramp, margins) = self.interiors.get(&offsets.value)? else { return None };
        let mut tests = Vec::new();
        for margin in margins.iter().filter(|_| matches!(ramp.stride.known(), Some(1 | -1))) {
            tests.push(margin.compare(BinaryOp::Ge, &0.into(), self.b));
        }
        Some((ramp.clone(), tests.into_iter().reduce(|x, y| x.binary(BinaryOp::And, y, self.b))?))
    }
}
