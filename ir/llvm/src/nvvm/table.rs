//! The table of PTX's `mma.sync` instructions. The verifier and the choice of intrinsic both read it.

use std::fmt;

use terrace_ir::{Context, Type};

use super::Element::{B1, Bf16, F16, F32, F64, S4, S8, S32, Tf32, U4, U8};
use super::Layout::{Column, Row};
use super::{BitOp, Element, IntOverflow, Layout};

/// The instructions of one shape whose multiplicands have one width.
pub(super) struct Family {
    /// `m`, `n` and `k`.
    pub shape: [i64; 3],
    /// The types that A and B may each have.
    pub multiplicands: &'static [Element],
    /// The pairs of types that D and C may have.
    accumulators: &'static [[Element; 2]],
    /// The oldest compute capability that has them.
    oldest: u32,
}

const fn family(
    shape: [i64; 3],
    multiplicands: &'static [Element],
    accumulators: &'static [[Element; 2]],
    oldest: u32,
) -> Family {
    Family { shape, multiplicands, accumulators, oldest }
}

const HALF_OR_SINGLE: &[[Element; 2]] = &[[F16, F16], [F32, F32]];
const SINGLE: &[[Element; 2]] = &[[F32, F32]];
const DOUBLE: &[[Element; 2]] = &[[F64, F64]];
const INTEGER: &[[Element; 2]] = &[[S32, S32]];

pub(super) const FAMILIES: &[Family] = &[
    family([8, 8, 4], &[F16], &[[F16, F16], [F32, F16], [F32, F32]], 70),
    family([16, 8, 8], &[F16], HALF_OR_SINGLE, 75),
    family([16, 8, 16], &[F16], HALF_OR_SINGLE, 80),
    family([16, 8, 8], &[Bf16], SINGLE, 80),
    family([16, 8, 16], &[Bf16], SINGLE, 80),
    family([16, 8, 4], &[Tf32], SINGLE, 80),
    family([16, 8, 8], &[Tf32], SINGLE, 80),
    family([8, 8, 4], &[F64], DOUBLE, 80),
    family([16, 8, 4], &[F64], DOUBLE, 90),
    family([16, 8, 8], &[F64], DOUBLE, 90),
    family([16, 8, 16], &[F64], DOUBLE, 90),
    family([8, 8, 16], &[S8, U8], INTEGER, 75),
    family([16, 8, 16], &[S8, U8], INTEGER, 80),
    family([16, 8, 32], &[S8, U8], INTEGER, 80),
    family([8, 8, 32], &[S4, U4], INTEGER, 75),
    family([16, 8, 32], &[S4, U4], INTEGER, 80),
    family([16, 8, 64], &[S4, U4], INTEGER, 80),
    family([8, 8, 128], &[B1], INTEGER, 75),
    family([16, 8, 128], &[B1], INTEGER, 80),
    family([16, 8, 256], &[B1], INTEGER, 80),
];

impl Family {
    /// Whether a warp works out four products, with eight lanes for each.
    fn is_quartered(&self) -> bool {
        self.shape == [8, 8, 4] && self.multiplicands == [F16]
    }

    pub fn layouts(&self) -> &'static [[Layout; 2]] {
        if self.is_quartered() {
            &[[Row, Column], [Row, Row], [Column, Row], [Column, Column]]
        } else {
            &[[Row, Column]]
        }
    }

    /// The ways to multiply and to add.
    fn modes(&self) -> &'static [(Option<BitOp>, Option<IntOverflow>)] {
        match self.multiplicands[0] {
            B1 => &[(Some(BitOp::Xor), None), (Some(BitOp::And), None)],
            S8 | S4 => &[(None, Some(IntOverflow::Saturated)), (None, Some(IntOverflow::Wrapped))],
            _ => &[(None, None)],
        }
    }

    pub fn members(&self) -> impl Iterator<Item = Mma> {
        let (shape, lanes) = (self.shape, if self.is_quartered() { 8 } else { 32 });
        let pairs = self.multiplicands.iter().flat_map(|&a| self.multiplicands.iter().map(move |&b| (a, b)));
        let types = pairs.flat_map(|(a, b)| self.accumulators.iter().map(move |&[d, c]| [a, b, c, d]));
        let laid_out = types.flat_map(|types| self.layouts().iter().map(move |&layouts| (types, layouts)));
        laid_out.flat_map(move |(types, layouts)| {
            self.modes().iter().map(move |&(bit_op, overflow)| {
                let oldest = if bit_op == Some(BitOp::And) { 80 } else { self.oldest };
                Mma { shape, layouts, types, bit_op, overflow, oldest, lanes }
            })
        })
    }
}

/// One of PTX's instructions for `D = A * B + C`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Mma {
    /// `m`, `n` and `k`.
    pub shape: [i64; 3],
    /// Of A and B.
    pub layouts: [Layout; 2],
    /// Of A, B, C and D.
    pub types: [Element; 4],
    /// For `b1` only.
    pub bit_op: Option<BitOp>,
    /// For 4-bit and 8-bit integers only.
    pub overflow: Option<IntOverflow>,
    /// The oldest compute capability that has it, as the number in `sm_80`.
    pub oldest: u32,
    /// How many lanes share one matrix.
    lanes: i64,
}

impl Mma {
    /// Every legal instruction.
    pub fn all() -> impl Iterator<Item = Self> {
        FAMILIES.iter().flat_map(Family::members)
    }

    /// What each lane holds of A, B, C and D.
    pub fn registers(&self) -> [Registers; 4] {
        let [m, n, k] = self.shape;
        let sizes = [m * k, k * n, m * n, m * n];
        std::array::from_fn(|index| Registers::holding(sizes[index] / self.lanes, self.types[index]))
    }

    /// The shape, the layouts and any saturation, as both names below have them.
    fn stem(&self) -> String {
        let ([m, n, k], [a, b]) = (self.shape, self.layouts.map(Layout::keyword));
        let saturation = if self.overflow == Some(IntOverflow::Saturated) { ".satfinite" } else { "" };
        format!("m{m}n{n}k{k}.{a}.{b}{saturation}")
    }

    fn bit_op_suffix(&self) -> String {
        self.bit_op.map_or(String::new(), |op| format!(".{}", op.keyword().replace('_', ".")))
    }

    /// Its name in PTX.
    pub fn instruction(&self) -> String {
        let [a, b, c, d] = self.types.map(Element::keyword);
        format!("mma.sync.aligned.{}.{d}.{a}.{b}.{c}{}", self.stem(), self.bit_op_suffix())
    }

    /// The name of LLVM's intrinsic, after `llvm.`.
    pub fn intrinsic(&self) -> String {
        let [a, b, c, d] = self.types.map(Element::keyword);
        let types = match self.types {
            [F16, ..] => format!("{d}.{c}"),
            _ if a == b => a.into(),
            _ => format!("{a}.{b}"),
        };
        format!("nvvm.mma{}.{}.{types}", self.bit_op_suffix(), self.stem())
    }
}

/// One lane's share of a matrix.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Registers {
    /// How many registers it takes.
    pub count: usize,
    /// What they hold.
    pub element: Element,
}

impl Registers {
    /// Elements narrower than 32 bits are packed into words.
    pub(super) fn holding(elements: i64, element: Element) -> Self {
        let in_each = match element {
            B1 => 32,
            S4 | U4 => 8,
            S8 | U8 => 4,
            F16 | Bf16 => 2,
            Tf32 | F32 | S32 | F64 => 1,
        };
        Self { count: (elements / in_each) as usize, element }
    }

    /// The type of each.
    pub fn ty(self, ctx: &Context) -> Type {
        match self.element {
            F16 => ctx.vector_type(&[2], Type::F16),
            F32 => Type::F32,
            F64 => Type::F64,
            _ => Type::I32,
        }
    }

    /// The type of each register.
    pub fn types(self, ctx: &Context) -> Vec<Type> {
        vec![self.ty(ctx); self.count]
    }
}

impl fmt::Display for Registers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ty = match self.element {
            F16 => "vector<2xf16>",
            F32 | F64 => self.element.keyword(),
            _ => "i32",
        };
        write!(f, "{} x {ty}", self.count)
    }
}
