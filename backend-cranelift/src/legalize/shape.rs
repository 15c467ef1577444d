//! What a value is, and which registers hold it.

use cranelift_codegen::ir::{Type, types};

/// The width of a SIMD register in bits.
pub(super) const SIMD_BITS: u32 = 128;

/// A scalar, or one lane of a vector. A pointer is a 64-bit integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Element {
    Int(u32),
    F16,
    BF16,
    F32,
    F64,
}

impl Element {
    pub fn bits(self) -> u32 {
        match self {
            Self::Int(bits) => bits,
            Self::F16 | Self::BF16 => 16,
            Self::F32 => 32,
            Self::F64 => 64,
        }
    }
}

/// A scalar or a vector. A vector of one lane is a scalar.
///
/// | Shape | Registers |
/// |---|---|
/// | Integer up to 64 bits | The next of `i8` to `i64`, its *container*, with the spare bits zero |
/// | Wider integer | `i64` words, least significant first, with the spare bits zero |
/// | `f16`, `bf16` | Their bits in an `i16` |
/// | Vector | Containers packed into SIMD registers; the lanes past the end hold anything |
/// | Vector of `i1`, a *mask* | Lanes of all ones or all zeros, as wide as those of the comparison that made it |
/// | Vector of wider integers | The words of each lane in turn |
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Shape {
    pub element: Element,
    pub lanes: u32,
}

impl Shape {
    pub const BOOL: Self = Self::int(1);
    pub const I32: Self = Self::int(32);
    pub const I64: Self = Self::int(64);

    pub const fn int(bits: u32) -> Self {
        Self { element: Element::Int(bits), lanes: 1 }
    }

    pub fn of(self, element: Element) -> Self {
        Self { element, ..self }
    }

    pub fn of_int(self, bits: u32) -> Self {
        self.of(Element::Int(bits))
    }

    pub fn with_lanes(self, lanes: u32) -> Self {
        Self { lanes, ..self }
    }

    pub fn scalar(self) -> Self {
        self.with_lanes(1)
    }

    /// The width of one lane.
    pub fn bits(self) -> u32 {
        self.element.bits()
    }

    /// How many bytes a store writes. Lanes are packed with no gaps, even below a byte.
    pub fn bytes(self) -> u32 {
        (self.bits() * self.lanes).div_ceil(8)
    }

    pub fn is_int(self) -> bool {
        matches!(self.element, Element::Int(_))
    }

    pub fn is_half(self) -> bool {
        matches!(self.element, Element::F16 | Element::BF16)
    }

    pub(super) fn is_mask(self) -> bool {
        self.bits() == 1 && self.lanes > 1
    }

    pub(super) fn is_wide(self) -> bool {
        self.bits() > 64
    }

    pub(super) fn is_simd(self) -> bool {
        self.lanes > 1 && !self.is_wide()
    }

    /// Whether a lane leaves spare bits in its container.
    pub(super) fn is_odd(self) -> bool {
        self.bits() != self.container_bits()
    }

    /// For a mask, this is the usual width of its lanes: the one it has at a branch or a call.
    pub(super) fn container_bits(self) -> u32 {
        match self.bits() {
            1 if self.lanes > 1 => (SIMD_BITS / self.lanes.next_power_of_two()).max(8),
            bits @ ..=64 => bits.next_power_of_two().max(8),
            bits => bits.next_multiple_of(64),
        }
    }

    /// How many words one lane takes.
    pub(super) fn words(self) -> usize {
        self.bits().div_ceil(64) as usize
    }

    pub(super) fn lanes_per_register(self) -> u32 {
        SIMD_BITS / self.container_bits()
    }

    pub(super) fn lane_type(self) -> Type {
        match self.element {
            Element::F32 => types::F32,
            Element::F64 => types::F64,
            _ => int_type(self.container_bits().min(64)),
        }
    }

    pub fn register_type(self) -> Type {
        if self.is_simd() { simd_type(self.lane_type()) } else { self.lane_type() }
    }

    pub fn registers(self) -> usize {
        if self.is_simd() {
            self.lanes.div_ceil(self.lanes_per_register()) as usize
        } else {
            self.lanes as usize * self.words()
        }
    }
}

pub(super) fn int_type(bits: u32) -> Type {
    Type::int(bits as u16).expect("a container is a power of two")
}

pub(super) fn simd_type(lane: Type) -> Type {
    lane.by(SIMD_BITS / lane.bits()).expect("a lane is narrower than a register")
}
