//! Halide's types.

use std::fmt;

use terrace_ir::{self as ir, Context, FloatKind};

/// What a [`Type`]'s bits mean.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Kind {
    /// A signed integer.
    Int = 0,
    /// An unsigned integer; with one bit, a boolean.
    UInt = 1,
    /// An IEEE float.
    Float = 2,
    /// A pointer.
    Handle = 3,
    /// The upper half of an IEEE float of 32 bits.
    BFloat = 4,
}

const KINDS: [(Kind, &str, &str); 5] = [
    (Kind::Int, "int", "i"),
    (Kind::UInt, "uint", "u"),
    (Kind::Float, "float", "f"),
    (Kind::Handle, "handle", "handle"),
    (Kind::BFloat, "bfloat", "bf"),
];

/// The type of a scalar or of a vector. It displays as Halide writes it: `uint8x16`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Type {
    /// What the bits mean.
    pub kind: Kind,
    /// The width of one lane.
    pub bits: u32,
    /// 1 for a scalar.
    pub lanes: u32,
}

/// Halide itself allows more, but each lane may become several ops.
pub(crate) const MAX_LANES: u32 = 4096;

impl Type {
    pub(crate) const BOOL: Self = Self::scalar(Kind::UInt, 1);
    pub(crate) const I32: Self = Self::scalar(Kind::Int, 32);
    pub(crate) const I64: Self = Self::scalar(Kind::Int, 64);
    pub(crate) const U32: Self = Self::scalar(Kind::UInt, 32);
    pub(crate) const U64: Self = Self::scalar(Kind::UInt, 64);
    pub(crate) const F32: Self = Self::scalar(Kind::Float, 32);
    pub(crate) const F64: Self = Self::scalar(Kind::Float, 64);
    pub(crate) const HANDLE: Self = Self::scalar(Kind::Handle, 64);

    /// A type of one lane.
    pub const fn scalar(kind: Kind, bits: u32) -> Self {
        Self { kind, bits, lanes: 1 }
    }

    /// Reads a type as Halide writes it, or `bool`, `handle`, or a short name such as `u8` or `f32`.
    pub fn from_name(name: &str) -> Option<Self> {
        let long = |(_, long, short): &(Kind, &str, &str)| Self::parse(&name.replacen(short, long, 1));
        match name {
            "bool" => Some(Self::BOOL),
            "handle" => Some(Self::HANDLE),
            _ => Self::parse(name).or_else(|| KINDS.iter().find_map(long)),
        }
    }

    /// Only Halide's own spelling.
    pub(crate) fn parse(word: &str) -> Option<Self> {
        let (kind, size) = KINDS.iter().find_map(|&(kind, name, _)| Some((kind, word.strip_prefix(name)?)))?;
        let (bits, lanes) = size.split_once('x').unwrap_or((size, "1"));
        Self { kind, bits: bits.parse().ok()?, lanes: lanes.parse().ok()? }.checked()
    }

    /// From the bytes of a `halide_type_t`.
    pub(crate) fn from_code(code: u32) -> Option<Self> {
        let (kind, ..) = *KINDS.get(code as usize & 0xff)?;
        Self { kind, bits: code >> 8 & 0xff, lanes: code >> 16 }.checked()
    }

    pub(crate) fn code(self) -> u32 {
        self.kind as u32 | self.bits << 8 | self.lanes << 16
    }

    fn checked(self) -> Option<Self> {
        let exists = matches!(
            (self.kind, self.bits),
            (Kind::Int | Kind::UInt, 1 | 8 | 16 | 32 | 64)
                | (Kind::Float, 16 | 32 | 64)
                | (Kind::BFloat, 16)
                | (Kind::Handle, 64)
        );
        (exists && (1..=MAX_LANES).contains(&self.lanes)).then_some(self)
    }

    pub(crate) fn with_kind(self, kind: Kind) -> Self {
        Self { kind, ..self }
    }

    pub(crate) fn with_bits(self, bits: u32) -> Self {
        Self { bits, ..self }
    }

    pub(crate) fn with_lanes(self, lanes: u32) -> Self {
        Self { lanes, ..self }
    }

    pub(crate) fn is_float(self) -> bool {
        matches!(self.kind, Kind::Float | Kind::BFloat)
    }

    pub(crate) fn is_signed(self) -> bool {
        self.kind == Kind::Int
    }

    pub(crate) fn bytes(self) -> usize {
        self.bits.div_ceil(8) as usize
    }

    /// The least and the greatest value of an integer type of up to 64 bits.
    pub(crate) fn range(self) -> (i128, i128) {
        if self.is_signed() { (-1 << (self.bits - 1), (1 << (self.bits - 1)) - 1) } else { (0, (1 << self.bits) - 1) }
    }

    pub(crate) fn float_kind(self) -> Option<FloatKind> {
        match (self.kind, self.bits) {
            (Kind::BFloat, _) => Some(FloatKind::BF16),
            (Kind::Float, 16) => Some(FloatKind::F16),
            (Kind::Float, 32) => Some(FloatKind::F32),
            (Kind::Float, _) => Some(FloatKind::F64),
            _ => None,
        }
    }

    /// Integers are signless there, and a handle is its 64 bits.
    pub(crate) fn in_ir(self, ctx: &Context) -> ir::Type {
        let element = self.float_kind().map_or_else(|| ctx.int_type(self.bits), |kind| ctx.float_type(kind));
        if self.lanes == 1 { element } else { ctx.vector_type(&[self.lanes.into()], element) }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", KINDS[self.kind as usize].1, self.bits)?;
        if self.lanes == 1 { Ok(()) } else { write!(f, "x{}", self.lanes) }
    }
}
