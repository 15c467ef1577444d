//! Integers of any width and floats of every format, as constants hold them.

mod float;
mod int;
mod minifloat;

pub use float::{Float, FloatKind};
pub use int::ApInt;
