//! The linalg library: fill, copy, dot, matvec and matmul, for any strides, on memrefs and on linalg views.
//!
//! A function's name gives the op and its operands' types. `--convert-linalg-to-std` calls
//! `_mlir_ciface_linalg_dot_viewsxf32_viewsxf32_viewf32`, and `--linalg-lower-to-llvm-dialect` calls
//! `linalg_dot_viewxf32_viewxf32_viewf32`. Sums are taken in the order of the op's loops, so they equal those of compiled
//! code.

use crate::memref::{Descriptor, Layout, View, ViewDescriptor};

/// An operand's element type, and its rank if it is a memref or a view.
fn operand(text: &str) -> (&str, Option<usize>) {
    let Some(mut rest) = text.strip_prefix("view") else { return (text, None) };
    let is_size = |size: &str| size.is_empty() || size == "s" || size.parse::<u64>().is_ok();
    let mut rank = 0;
    while let Some((_, after)) = rest.split_once('x').filter(|(size, _)| is_size(size)) {
        (rest, rank) = (after, rank + 1);
    }
    (rest.split_once("as").map_or(rest, |(element, _space)| element), Some(rank))
}

pub(crate) fn lookup(name: &str) -> Option<*const u8> {
    match name.strip_prefix("_mlir_ciface_") {
        Some(name) => for_layout::<Descriptor>(name),
        None => for_layout::<ViewDescriptor>(name),
    }
}

fn for_layout<D: Layout>(name: &str) -> Option<*const u8> {
    let is_identifier = |text: &&str| text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let mut words = name.strip_prefix("linalg_").filter(is_identifier)?.split('_');
    let (op, (elements, ranks)): (_, (Vec<_>, Vec<_>)) = (words.next()?, words.map(operand).unzip());
    let lookup = match *elements.first().filter(|&first| elements.iter().all(|element| element == first))? {
        "f32" => for_element::<D, f32>,
        "f64" => for_element::<D, f64>,
        "i8" => for_element::<D, i8>,
        "i16" => for_element::<D, i16>,
        "i32" => for_element::<D, i32>,
        "i64" | "index" => for_element::<D, i64>,
        // A copy only needs the size of an element.
        "i1" if op == "copy" => for_element::<D, i8>,
        "f16" | "bf16" if op == "copy" => for_element::<D, i16>,
        _ => return None,
    };
    lookup(op, &ranks)
}

fn for_element<D: Layout, T: Element>(op: &str, ranks: &[Option<usize>]) -> Option<*const u8> {
    macro_rules! by_rank {
        ($function:ident, $rank:ident) => {
            by_rank!($function, $rank, 0 1 2 3 4 5 6 7 8)
        };
        ($function:ident, $rank:ident, $($each:literal)*) => {
            [$($function::<D, T, $each> as *const u8),*].get($rank).copied()
        };
    }
    match (op, ranks) {
        ("fill", &[None, Some(rank)]) => by_rank!(fill, rank),
        ("fill", &[Some(rank), None]) => by_rank!(fill_view, rank),
        ("copy", &[Some(rank), Some(other)]) if rank == other => by_rank!(copy, rank),
        ("dot", [Some(1), Some(1), Some(0)]) => Some(dot::<D, T> as *const u8),
        ("matvec", [Some(2), Some(1), Some(1)]) => Some(matvec::<D, T> as *const u8),
        ("matmul", [Some(2), Some(2), Some(2)]) => Some(matmul::<D, T> as *const u8),
        _ => None,
    }
}

trait Element: Copy {
    fn add_product(self, a: Self, b: Self) -> Self;
}

macro_rules! elements {
    ($($T:ty),*: |$sum:ident, $a:ident, $b:ident| $result:expr) => {$(
        impl Element for $T {
            #[inline]
            fn add_product(self, $a: Self, $b: Self) -> Self {
                let $sum = self;
                $result
            }
        }
    )*};
}

elements!(f32, f64: |sum, a, b| sum + a * b);
elements!(i8, i16, i32, i64: |sum, a, b| sum.wrapping_add(a.wrapping_mul(b)));

/// Calls `visit` with the offsets of each element of two views of rank 1. Unit strides get a loop of their own, which
/// the compiler vectorises.
#[inline(always)]
fn along(a: &View<'_>, b: &View<'_>, mut visit: impl FnMut(i64, i64)) {
    match (a.strides[0], b.strides[0]) {
        (1, 1) => (0..a.sizes[0]).for_each(|i| visit(a.offset + i, b.offset + i)),
        (a_step, b_step) => (0..a.sizes[0]).for_each(|i| visit(a.offset + i * a_step, b.offset + i * b_step)),
    }
}

unsafe extern "C" fn fill<D: Layout, T: Element, const RANK: i64>(value: T, out: *const D) {
    // SAFETY: the program passes a memref of `T` with this rank, and the offsets are those of its elements.
    unsafe {
        let out = View::ranked(RANK, out);
        out.for_each_pair(&out, &mut |offset, _| out.write(offset, value));
    }
}

/// The fill of views has its operands the other way round.
unsafe extern "C" fn fill_view<D: Layout, T: Element, const RANK: i64>(out: *const D, value: T) {
    // SAFETY: the program passes what `fill` needs.
    unsafe { fill::<D, T, RANK>(value, out) }
}

unsafe extern "C" fn copy<D: Layout, T: Element, const RANK: i64>(input: *const D, out: *const D) {
    // SAFETY: the program passes two memrefs of `T` with this rank and one shape.
    unsafe {
        let (input, out) = (View::ranked(RANK, input), View::ranked(RANK, out));
        input.for_each_pair(&out, &mut |from, to| out.write(to, input.read::<T>(from)));
    }
}

/// # Safety
/// `a` and `b` are vectors of `T` with one size, and `out` is a view of one `T`.
unsafe fn add_dot<T: Element>(a: View<'_>, b: View<'_>, out: View<'_>) {
    // SAFETY: the caller vouches for the views, and the offsets are those of their elements.
    unsafe {
        let mut sum = out.read::<T>(out.offset);
        along(&a, &b, |i, j| sum = sum.add_product(a.read(i), b.read(j)));
        out.write(out.offset, sum);
    }
}

unsafe extern "C" fn dot<D: Layout, T: Element>(a: *const D, b: *const D, out: *const D) {
    // SAFETY: the program passes the operands of a `linalg.dot` on `T`.
    unsafe { add_dot::<T>(View::ranked(1, a), View::ranked(1, b), View::ranked(0, out)) }
}

unsafe extern "C" fn matvec<D: Layout, T: Element>(a: *const D, b: *const D, out: *const D) {
    // SAFETY: the program passes the operands of a `linalg.matvec` on `T`.
    unsafe {
        let (a, b, out) = (View::ranked(2, a), View::ranked(1, b), View::ranked(1, out));
        (0..a.sizes[0]).for_each(|m| add_dot::<T>(a.row(m), b, out.row(m)));
    }
}

unsafe extern "C" fn matmul<D: Layout, T: Element>(a: *const D, b: *const D, out: *const D) {
    // SAFETY: the program passes the operands of a `linalg.matmul` on `T`.
    unsafe {
        let (a, b, out) = (View::ranked(2, a), View::ranked(2, b), View::ranked(2, out));
        for m in 0..a.sizes[0] {
            for k in 0..a.sizes[1] {
                let factor = a.read::<T>(a.row(m).row(k).offset);
                along(&b.row(k), &out.row(m), |from, to| {
                    out.write(to, out.read::<T>(to).add_product(factor, b.read(from)))
                });
            }
        }
    }
}
