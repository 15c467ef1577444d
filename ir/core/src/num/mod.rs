//! Integers of any width and floats of every format, as constants hold them.

mod float;
mod int;
mod minifloat;

pub use float::{Float, FloatKind};
pub use int::ApInt;

/// Converting to and from decimal takes more than linear time, so longer integers are written in hexadecimal.
pub(crate) const MAX_DECIMAL_DIGITS: usize = 100_000;
