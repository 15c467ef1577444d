//! `math.h`.

use std::arch::wasm32::{f32x4, v128};

use super::bytes;

/// Defines each function for both floats. The `f32` one rounds the `f64` result, which is nearly always the closest.
macro_rules! in_both_widths {
    ($($($name:ident)* => $arguments:tt;)*) => {
        pub(super) fn plain(name: &str) -> Option<*const u8> {
            $($(in_both_widths!(name, $name, $arguments);)*)*
            None
        }
    };
    ($wanted:ident, $name:ident, ($($argument:ident),*)) => {
        if let Some(suffix @ ("" | "f")) = $wanted.strip_prefix(stringify!($name)) {
            extern "C" fn double($($argument: f64),*) -> f64 {
                libm::$name($($argument),*)
            }
            extern "C" fn single($($argument: f32),*) -> f32 {
                double($($argument.into()),*) as f32
            }
            return Some(if suffix.is_empty() { double as *const u8 } else { single as *const u8 });
        }
    };
}

in_both_widths! {
    sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh => (x);
    exp exp2 exp10 expm1 log log2 log10 log1p sqrt cbrt erf erfc tgamma lgamma j0 j1 y0 y1 => (x);
    fabs floor ceil trunc round roundeven rint => (x);
    pow atan2 hypot fmod remainder fmin fmax fdim copysign => (x, y);
}

builtins! {
    fn fma(a: f64, b: f64, c: f64) -> f64 { libm::fma(a, b, c) }
    fn fmaf(a: f32, b: f32, c: f32) -> f32 { libm::fmaf(a, b, c) }
    fn nextafter(x: f64, toward: f64) -> f64 { libm::nextafter(x, toward) }
    fn nextafterf(x: f32, toward: f32) -> f32 { libm::nextafterf(x, toward) }
    fn nearbyint(x: f64) -> f64 { x.round_ties_even() }
    fn nearbyintf(x: f32) -> f32 { x.round_ties_even() }
    fn ldexp(x: f64, exponent: i32) -> f64 { libm::scalbn(x, exponent) }
    fn ldexpf(x: f32, exponent: i32) -> f32 { libm::scalbnf(x, exponent) }
    fn scalbn(x: f64, exponent: i32) -> f64 { libm::scalbn(x, exponent) }
    fn scalbnf(x: f32, exponent: i32) -> f32 { libm::scalbnf(x, exponent) }
    fn logb(x: f64) -> f64 { exponent_of(x) }
    fn logbf(x: f32) -> f32 { exponent_of(x.into()) as f32 }
    fn ilogb(x: f64) -> i32 { libm::ilogb(x) }
    fn ilogbf(x: f32) -> i32 { libm::ilogbf(x) }

    fn lround(x: f64) -> i64 { libm::round(x) as i64 }
    fn lroundf(x: f32) -> i64 { libm::roundf(x) as i64 }
    fn llround(x: f64) -> i64 { libm::round(x) as i64 }
    fn llroundf(x: f32) -> i64 { libm::roundf(x) as i64 }
    fn lrint(x: f64) -> i64 { x.round_ties_even() as i64 }
    fn lrintf(x: f32) -> i64 { x.round_ties_even() as i64 }
    fn llrint(x: f64) -> i64 { x.round_ties_even() as i64 }
    fn llrintf(x: f32) -> i64 { x.round_ties_even() as i64 }

    fn frexp(x: f64, exponent: *mut u8) -> f64 { storing(libm::frexp(x), i32::to_le_bytes, exponent) }
    fn frexpf(x: f32, exponent: *mut u8) -> f32 { storing(libm::frexpf(x), i32::to_le_bytes, exponent) }
    fn modf(x: f64, whole: *mut u8) -> f64 { storing(libm::modf(x), f64::to_le_bytes, whole) }
    fn modff(x: f32, whole: *mut u8) -> f32 { storing(libm::modff(x), f32::to_le_bytes, whole) }

    fn __muldc3(a: f64, b: f64, c: f64, d: f64) -> Complex { Complex(complex_product([a, b, c, d])) }
    fn __divdc3(a: f64, b: f64, c: f64, d: f64) -> Complex { Complex(complex_quotient([a, b, c, d])) }

    /// On x86-64, C returns a `float complex` as a vector.
    #[target_feature(enable = "simd128")]
    #[allow(improper_ctypes_definitions)]
    fn __mulsc3(a: f32, b: f32, c: f32, d: f32) -> v128 {
        let mut parts = [a * c - b * d, a * d + b * c];
        if parts.iter().all(|part| part.is_nan()) {
            parts = complex_product([a, b, c, d].map(f64::from)).map(|part| part as f32);
        }
        f32x4(parts[0], parts[1], 0.0, 0.0)
    }

    #[target_feature(enable = "simd128")]
    #[allow(improper_ctypes_definitions)]
    fn __divsc3(a: f32, b: f32, c: f32, d: f32) -> v128 {
        let parts = complex_quotient([a, b, c, d].map(f64::from));
        f32x4(parts[0] as f32, parts[1] as f32, 0.0, 0.0)
    }

    fn sincos(x: f64, sine: *mut u8, cosine: *mut u8) {
        storing((storing(((), libm::sin(x)), f64::to_le_bytes, sine), libm::cos(x)), f64::to_le_bytes, cosine)
    }

    fn sincosf(x: f32, sine: *mut u8, cosine: *mut u8) {
        let [s, c] = [libm::sin, libm::cos].map(|function| function(x.into()) as f32);
        storing((storing(((), s), f32::to_le_bytes, sine), c), f32::to_le_bytes, cosine)
    }
}

#[repr(C)]
struct Complex([f64; 2]);

/// C's product. An infinite factor gives an infinity, not a NaN.
fn complex_product([a, b, c, d]: [f64; 4]) -> [f64; 2] {
    let product = |[a, b]: [f64; 2], [c, d]: [f64; 2]| [a * c - b * d, a * d + b * c];
    let mut parts = product([a, b], [c, d]);
    if parts.iter().all(|part| part.is_nan())
        && [a, b, c, d, a * c, b * d, a * d, b * c].into_iter().any(f64::is_infinite)
    {
        parts = product(direction([a, b]), direction([c, d])).map(|part| part * f64::INFINITY);
    }
    parts
}

/// The quotient, by Smith's method.
fn complex_quotient([a, b, c, d]: [f64; 4]) -> [f64; 2] {
    let mut parts = if c.abs() < d.abs() {
        [a * (c / d) + b, b * (c / d) - a].map(|part| part / (c * (c / d) + d))
    } else {
        [b * (d / c) + a, b - a * (d / c)].map(|part| part / (d * (d / c) + c))
    };
    if parts.iter().all(|part| part.is_nan()) {
        let scaled = |[a, b]: [f64; 2], [c, d]: [f64; 2], by: f64| [by * (a * c + b * d), by * (b * c - a * d)];
        if c == 0.0 && d == 0.0 {
            parts = [a, b].map(|part| part * f64::INFINITY.copysign(c));
        } else if (a.is_infinite() || b.is_infinite()) && c.is_finite() && d.is_finite() {
            parts = scaled(direction([a, b]), [c, d], f64::INFINITY);
        } else if (c.is_infinite() || d.is_infinite()) && a.is_finite() && b.is_finite() {
            parts = scaled([a, b], direction([c, d]), 0.0);
        }
    }
    parts
}

/// A complex number with ones for its infinite parts, and zeros for those that do not count beside them or are NaN.
fn direction(parts: [f64; 2]) -> [f64; 2] {
    let is_infinite = parts.into_iter().any(f64::is_infinite);
    parts.map(|part| if is_infinite || part.is_nan() { f64::from(part.is_infinite()).copysign(part) } else { part })
}

fn exponent_of(x: f64) -> f64 {
    if x == 0.0 || !x.is_finite() { libm::log2(x.abs()) } else { libm::ilogb(x).into() }
}

/// Stores the second of two results, and returns the first.
fn storing<A, B, const N: usize>((first, second): (A, B), encode: fn(B) -> [u8; N], place: *mut u8) -> A {
    bytes(place, N as u64).copy_from_slice(&encode(second));
    first
}
