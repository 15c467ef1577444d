//! Printing and comparing whole memrefs. A function's name gives its element type, and sometimes its rank.

use half::{bf16, f16};

use crate::format::{self, Complex, Print, Sink, Vector4x4};
use crate::host::streams::Stream;
use crate::memref::{Descriptor, Unranked, View};

/// How many differences `verifyMemRef*` describes.
const DIFFERENCES_SHOWN: i64 = 10;

pub(super) fn lookup(name: &str) -> Option<*const u8> {
    let (name, c_interface) = name.strip_prefix("_mlir_ciface_").map_or((name, false), |name| (name, true));
    if c_interface && name == "printMemrefVector4x4xf32" {
        return Some(print_ranked::<Vector4x4, 2> as *const u8);
    }
    type Lookup = fn(&str, bool) -> Option<*const u8>;
    let elements: [(&str, Lookup); 11] = [
        ("BF16", for_element::<bf16>),
        ("F16", for_element::<f16>),
        ("F32", for_element::<f32>),
        ("F64", for_element::<f64>),
        ("I8", for_element::<i8>),
        ("I16", for_element::<i16>),
        ("I32", for_element::<i32>),
        ("I64", for_element::<i64>),
        ("Ind", for_element::<u64>),
        ("C32", for_element::<Complex<f32>>),
        ("C64", for_element::<Complex<f64>>),
    ];
    elements.iter().find_map(|(suffix, lookup)| lookup(name.strip_suffix(suffix)?, c_interface))
}

fn for_element<T: Element>(family: &str, c_interface: bool) -> Option<*const u8> {
    Some(match (family, c_interface) {
        ("printMemref", false) => print_unpacked::<T> as *const u8,
        ("printMemref", true) => print_packed::<T> as *const u8,
        ("printMemrefShape", false) => print_shape_unpacked as *const u8,
        ("printMemrefShape", true) => print_shape_packed as *const u8,
        ("printMemref0d", true) => print_ranked::<T, 0> as *const u8,
        ("printMemref1d", true) => print_ranked::<T, 1> as *const u8,
        ("printMemref2d", true) => print_ranked::<T, 2> as *const u8,
        ("printMemref3d", true) => print_ranked::<T, 3> as *const u8,
        ("printMemref4d", true) => print_ranked::<T, 4> as *const u8,
        ("verifyMemRef", false) => verify_unpacked::<T> as *const u8,
        ("verifyMemRef", true) => verify_packed::<T> as *const u8,
        _ => return None,
    })
}

trait Element: Print + PartialEq {
    fn matches(&self, expected: &Self) -> bool {
        self == expected
    }
}

impl Element for i8 {}
impl Element for i16 {}
impl Element for i32 {}
impl Element for i64 {}
impl Element for u64 {}
impl<T: Print + PartialEq> Element for Complex<T> {}

impl Element for f16 {
    fn matches(&self, expected: &Self) -> bool {
        self.to_bits() == expected.to_bits()
    }
}

impl Element for bf16 {
    fn matches(&self, expected: &Self) -> bool {
        self.to_bits() == expected.to_bits()
    }
}

impl Element for f32 {
    fn matches(&self, expected: &Self) -> bool {
        expected.is_finite() && (self - expected).abs() <= 1e-6 * expected.abs()
    }
}

impl Element for f64 {
    fn matches(&self, expected: &Self) -> bool {
        expected.is_finite() && (self - expected).abs() <= 1e-12 * expected.abs()
    }
}

unsafe fn print<T: Print>(heading: &str, view: View<'_>) {
    Stream::Output.write(|out| {
        out.put(heading.as_bytes());
        // SAFETY: the offsets are those of the view's elements, which the program says are `T`s.
        format::memref::print(&view, &|offset, out| unsafe { view.read::<T>(offset) }.print(out), out);
    });
}

unsafe extern "C" fn print_unpacked<T: Print>(rank: i64, descriptor: *const Descriptor) {
    // SAFETY: the program passes a memref of `T`.
    unsafe { print::<T>("Unranked Memref ", View::ranked(rank, descriptor)) }
}

unsafe extern "C" fn print_packed<T: Print>(memref: *const Unranked) {
    // SAFETY: the program passes a memref of `T`.
    unsafe { print::<T>("Unranked Memref ", View::unranked(memref)) }
}

unsafe extern "C" fn print_ranked<T: Print, const RANK: i64>(descriptor: *const Descriptor) {
    // SAFETY: the program passes a memref of `T` with this rank.
    unsafe { print::<T>("Memref ", View::ranked(RANK, descriptor)) }
}

fn print_shape(view: View<'_>) {
    Stream::Output.write(|out| {
        out.put(b"Unranked Memref ");
        format::memref::print_shape(&view, out);
        out.put(b"\n");
    });
}

unsafe extern "C" fn print_shape_unpacked(rank: i64, descriptor: *const Descriptor) {
    // SAFETY: the program passes a memref.
    print_shape(unsafe { View::ranked(rank, descriptor) });
}

unsafe extern "C" fn print_shape_packed(memref: *const Unranked) {
    // SAFETY: the program passes a memref.
    print_shape(unsafe { View::unranked(memref) });
}

/// The number of elements that differ, or -1 if the layouts do.
unsafe fn verify<T: Element>(actual: View<'_>, expected: View<'_>) -> i64 {
    if (actual.offset, actual.sizes, actual.strides) != (expected.offset, expected.sizes, expected.strides) {
        for view in [actual, expected] {
            Stream::Error.write(|out| format::memref::print_shape(&view, out));
            Stream::Error.put(b"\n");
        }
        return -1;
    }
    let mut differences = 0;
    actual.for_each_pair(&expected, &mut |offset, _| {
        // SAFETY: both views have an element at this offset, and the program says they are `T`s.
        let (found, wanted) = unsafe { (actual.read::<T>(offset), expected.read::<T>(offset)) };
        if found.matches(&wanted) {
            return;
        }
        differences += 1;
        if differences <= DIFFERENCES_SHOWN {
            Stream::Error.write(|out| {
                found.print(out);
                out.put(b" != ");
                wanted.print(out);
                out.put(b" offset = ");
                offset.print(out);
                out.put(b"\n");
            });
        }
    });
    differences
}

unsafe extern "C" fn verify_unpacked<T: Element>(
    rank: i64,
    actual: *const Descriptor,
    expected_rank: i64,
    expected: *const Descriptor,
) -> i64 {
    // SAFETY: the program passes two memrefs of `T`.
    unsafe { verify::<T>(View::ranked(rank, actual), View::ranked(expected_rank, expected)) }
}

unsafe extern "C" fn verify_packed<T: Element>(actual: *const Unranked, expected: *const Unranked) -> i64 {
    // SAFETY: the program passes two memrefs of `T`.
    unsafe { verify::<T>(View::unranked(actual), View::unranked(expected)) }
}
