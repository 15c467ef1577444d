//! The types of generated values, and their literals.

use std::fmt::{self, Display};

use fastrand::Rng;

#[derive(Clone, Copy, PartialEq)]
pub enum Element {
    Int(u32),
    Index,
    F16,
    BF16,
    F32,
    F64,
}

pub const BOOL: Element = Element::Int(1);

impl Element {
    pub fn random(rng: &mut Rng, suits_mlir: bool) -> Self {
        match rng.u32(..20) {
            0..8 => Self::Int(one_of(rng, &[8, 16, 32, 64])),
            8..11 => Self::Int(one_of(rng, &[1, 2, 7, 13, 24, 33, 63])),
            // MLIR allocates too little for the others.
            11 if suits_mlir => Self::Int(128),
            11 => Self::Int(one_of(rng, &[65, 128, 128, 200])),
            12 | 13 => Self::Index,
            14 => one_of(rng, &[Self::F16, Self::BF16]),
            _ => one_of(rng, &[Self::F32, Self::F64]),
        }
    }

    pub fn bits(self) -> u32 {
        match self {
            Self::Int(bits) => bits,
            Self::F16 | Self::BF16 => 16,
            Self::F32 => 32,
            Self::Index | Self::F64 => 64,
        }
    }

    pub fn is_float(self) -> bool {
        !matches!(self, Self::Int(_) | Self::Index)
    }

    /// Whether MLIR lays a vector of these out as it does an array.
    pub fn fills_bytes(self) -> bool {
        matches!(self.bits(), 8 | 16 | 32 | 64)
    }

    /// The least signed integer.
    pub fn minimum(self) -> String {
        let top = self.bits() - 1;
        if top < 128 {
            (-1i128 << top).to_string()
        } else {
            format!("0x{}{}", 1 << (top % 4), "0".repeat(top as usize / 4))
        }
    }

    pub fn zero(self) -> &'static str {
        if self.is_float() { "0.0" } else { "0" }
    }

    /// A float that is not an `edge` is moderate, so that long sums of them stay finite.
    pub fn literal(self, rng: &mut Rng, edge: bool) -> String {
        if self.is_float() {
            return format!("0x{:X}", self.float_bits(rng, edge));
        }
        let bits = self.bits().min(128);
        let value = if edge {
            let place = rng.u32(..bits);
            let power = 1i128 << one_of(rng, &[0, bits - 1, place]);
            one_of(rng, &[power, power.wrapping_neg(), power.wrapping_sub(1), !power, 0])
        } else if rng.bool() {
            rng.i128(-9..20)
        } else {
            rng.i128(..)
        };
        (if bits == 1 { value & 1 } else { value << (128 - bits) >> (128 - bits) }).to_string()
    }

    fn float_bits(self, rng: &mut Rng, edge: bool) -> u64 {
        let places = match self {
            Self::BF16 => 7,
            Self::F16 => 10,
            Self::F32 => 23,
            _ => 52,
        };
        let top = (1u64 << (self.bits() - 1 - places)) - 1;
        let (bias, full, half) = (top / 2, (1u64 << places) - 1, 1u64 << (places - 1));
        let (exponent, fraction) = if edge {
            let power = (bias + one_of(rng, &[7, 8, 15, 16, 31, 32, 63, 64, u64::from(places)])).min(top - 1);
            let fraction = one_of(rng, &[0, 1, half, full]);
            let fixed = [(0, 0), (0, 0), (bias, 0), (bias, 0), (top, 0), (top, half), (bias + 1, half / 2)];
            let exponent = one_of(rng, &[0, 1, bias - 2, bias - 1, bias, power, power, top - 1]);
            if rng.bool() { one_of(rng, &fixed) } else { (exponent, fraction) }
        } else {
            (bias - 3 + rng.u64(..9), if rng.bool() { rng.u64(..=full) } else { rng.u64(..8) << (places - 3) })
        };
        rng.u64(..2) << (self.bits() - 1) | exponent << places | fraction
    }

    pub fn scalar(self) -> Type {
        Type { kind: Kind::Scalar, shape: Vec::new(), element: self }
    }

    pub fn vector(self, shape: &[usize]) -> Type {
        Type { kind: Kind::Vector, shape: shape.to_vec(), element: self }
    }

    pub fn tensor(self, shape: &[usize]) -> Type {
        Type { kind: Kind::Tensor, shape: shape.to_vec(), element: self }
    }
}

impl Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(bits) => write!(f, "i{bits}"),
            Self::Index => f.write_str("index"),
            Self::BF16 => f.write_str("bf16"),
            _ => write!(f, "f{}", self.bits()),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Scalar,
    Vector,
    Tensor,
}

#[derive(Clone, PartialEq)]
pub struct Type {
    pub kind: Kind,
    pub shape: Vec<usize>,
    pub element: Element,
}

impl Type {
    pub fn of(&self, element: Element) -> Self {
        Self { element, ..self.clone() }
    }

    pub fn shaped(&self, shape: &[usize]) -> Self {
        Self { shape: shape.to_vec(), ..self.clone() }
    }

    pub fn count(&self) -> usize {
        self.shape.iter().product()
    }

    pub fn rank(&self) -> usize {
        self.shape.len()
    }

    /// The tensor type with the same rank and no static size.
    pub fn dynamic(&self) -> String {
        format!("tensor<{}{}>", "?x".repeat(self.rank()), self.element)
    }
}

impl Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind {
            Kind::Scalar => self.element.fmt(f),
            Kind::Vector => write!(f, "vector<{}{}>", sizes(&self.shape), self.element),
            Kind::Tensor => write!(f, "tensor<{}{}>", sizes(&self.shape), self.element),
        }
    }
}

pub fn sizes(shape: &[usize]) -> String {
    shape.iter().map(|size| format!("{size}x")).collect()
}

pub fn one_of<T: Clone>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())].clone()
}

pub fn list<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// The map from `count` dimensions to the chosen ones.
pub fn projection(count: usize, chosen: &[usize]) -> String {
    let name = |dimension| format!("d{dimension}");
    format!("({}) -> ({})", list((0..count).map(name)), list(chosen.iter().copied().map(name)))
}

pub fn permuted<T: Clone>(items: &[T], order: &[usize]) -> Vec<T> {
    order.iter().map(|&place| items[place].clone()).collect()
}

pub fn inverse(order: &[usize]) -> Vec<usize> {
    let mut places: Vec<_> = (0..order.len()).collect();
    places.sort_by_key(|&place| order[place]);
    places
}
