//! The types of numbers that Rust and compiled code have in common.

use std::fmt;

use terrace_ir::{Context, FloatKind, Signedness, Type, TypeKind};

/// The type of a scalar, or of an array's elements. A signless integer of the IR takes either sign, and `index` is one of
/// 64 bits.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
pub enum Element {
    /// `i1`, stored in a byte.
    Bool,
    /// A signed integer of 8, 16, 32 or 64 bits.
    Int(u32),
    /// An unsigned integer of 8, 16, 32 or 64 bits.
    UInt(u32),
    /// An IEEE float of 16, 32 or 64 bits.
    Float(u32),
    /// `bf16`.
    BFloat,
    /// Two floats of 32 or 64 bits each; only in arrays.
    Complex(u32),
}

impl Element {
    /// The bytes that one takes.
    pub fn size(self) -> usize {
        match self {
            Self::Bool => 1,
            Self::BFloat => 2,
            Self::Int(bits) | Self::UInt(bits) | Self::Float(bits) => bits as usize / 8,
            Self::Complex(bits) => bits as usize / 4,
        }
    }

    /// The element for a type, and whether that leaves the sign open.
    pub(crate) fn of(ctx: &Context, ty: Type) -> Option<(Self, bool)> {
        Some(match *ty.kind(ctx) {
            TypeKind::Index => (Self::Int(64), true),
            TypeKind::Int(1, _) => (Self::Bool, false),
            TypeKind::Int(bits @ (8 | 16 | 32 | 64), Signedness::Unsigned) => (Self::UInt(bits), false),
            TypeKind::Int(bits @ (8 | 16 | 32 | 64), sign) => (Self::Int(bits), sign == Signedness::Signless),
            TypeKind::Float(FloatKind::BF16) => (Self::BFloat, false),
            TypeKind::Float(FloatKind::F16) => (Self::Float(16), false),
            TypeKind::Float(FloatKind::F32) => (Self::Float(32), false),
            TypeKind::Float(FloatKind::F64) => (Self::Float(64), false),
            TypeKind::Complex(Type::F32) => (Self::Complex(32), false),
            TypeKind::Complex(Type::F64) => (Self::Complex(64), false),
            _ if terrace_dialect_llvm::is_pointer(ctx, ty) => (Self::Int(64), true),
            _ => return None,
        })
    }
}

/// As Rust or MLIR writes it, such as `u8` or `f32`.
impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool => f.write_str("bool"),
            Self::Int(bits) => write!(f, "i{bits}"),
            Self::UInt(bits) => write!(f, "u{bits}"),
            Self::Float(bits) => write!(f, "f{bits}"),
            Self::BFloat => f.write_str("bf16"),
            Self::Complex(bits) => write!(f, "complex<f{bits}>"),
        }
    }
}

pub(crate) mod sealed {
    pub trait Word: Copy {
        fn to_word(self) -> u64;
        fn from_word(word: u64) -> Self;
    }
}

/// A Rust type that is an [`Element`]: `bool`, an integer of up to 64 bits, `f32`, `f64`, or the `half` crate's floats.
pub trait Scalar: sealed::Word + Default + 'static {
    /// Which one it is.
    const ELEMENT: Element;
}

macro_rules! scalars {
    ($($Rust:ty = $element:expr, $to:expr, $from:expr;)*) => {$(
        impl Scalar for $Rust {
            const ELEMENT: Element = $element;
        }

        impl sealed::Word for $Rust {
            fn to_word(self) -> u64 {
                let convert: fn(Self) -> u64 = $to;
                convert(self)
            }

            fn from_word(word: u64) -> Self {
                let convert: fn(u64) -> Self = $from;
                convert(word)
            }
        }
    )*};
    ($kind:ident: $($Rust:ty),*) => {
        scalars! { $($Rust = Element::$kind(<$Rust>::BITS), |number| number as u64, |word| word as $Rust;)* }
    };
}

scalars!(Int: i8, i16, i32, i64, isize);
scalars!(UInt: u8, u16, u32, usize);
scalars! {
    u64 = Element::UInt(64), |number| number, |word| word;
    bool = Element::Bool, u64::from, |word| word & 1 == 1;
    f32 = Element::Float(32), |number| number.to_bits().into(), |word| f32::from_bits(word as u32);
    f64 = Element::Float(64), f64::to_bits, f64::from_bits;
    half::f16 = Element::Float(16), |number| number.to_bits().into(), |word| half::f16::from_bits(word as u16);
    half::bf16 = Element::BFloat, |number| number.to_bits().into(), |word| half::bf16::from_bits(word as u16);
}
