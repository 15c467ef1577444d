//! What compiled code hands to Rust.

use smallvec::SmallVec;

use super::argument::for_tuples;
use super::{Array, Element, Port, Scalar};
use crate::values::Form;

/// The allocated pointer in the descriptor of a global.
const NOT_ALLOCATED: u64 = 0xdead_beef;

/// A scalar or a memref as compiled code holds it. Only this module's parent makes one, from live memory.
#[doc(hidden)]
pub struct Raw<'w> {
    element: Element,
    allocated: u64,
    first: *mut u8,
    sizes: &'w [u64],
    strides: &'w [u64],
}

impl<'w> Raw<'w> {
    /// One for each port.
    ///
    /// # Safety
    /// The words are those of the ports, and the memory that they describe lives as long as they are borrowed.
    pub(super) unsafe fn all(ports: &[Port], mut words: &'w [u64]) -> SmallVec<[Self; 4]> {
        let raw = |port: &Port| {
            let (element, own) = (port.element(), words.split_off(..port.words()).unwrap_or_default());
            let descriptor = match port.form {
                Form::Scalar => {
                    return Self {
                        element,
                        allocated: 0,
                        first: own.as_ptr().cast_mut().cast(),
                        sizes: &[],
                        strides: &[],
                    };
                }
                Form::Ranked { .. } => own,
                // SAFETY: an unranked memref is a rank and the address of a descriptor of that rank.
                Form::Unranked => unsafe { std::slice::from_raw_parts(own[1] as *const u64, 3 + 2 * own[0] as usize) },
            };
            let (sizes, strides) = descriptor[3..].split_at((descriptor.len() - 3) / 2);
            let first = descriptor[1].wrapping_add(descriptor[2].wrapping_mul(element.size() as u64)) as *mut u8;
            Self { element, allocated: descriptor[0], first, sizes, strides }
        };
        ports.iter().map(raw).collect()
    }

    fn shape(&self) -> Vec<usize> {
        self.sizes.iter().map(|&size| size as usize).collect()
    }

    pub(super) fn count(&self) -> usize {
        self.sizes.iter().product::<u64>() as usize
    }

    /// The address of the first element. It is aligned even where there is none.
    pub(super) fn first<T>(&self) -> *mut T {
        if self.count() == 0 { std::ptr::dangling_mut() } else { self.first.cast() }
    }

    pub(super) fn scalar<T: Scalar>(&self) -> T {
        let mut bytes = [0; 8];
        self.copy_to(&mut bytes[..size_of::<T>()]);
        T::from_word(u64::from_le_bytes(bytes))
    }

    /// Copies the elements in row-major order.
    fn copy_to(&self, out: &mut [u8]) {
        if !out.is_empty() {
            self.copy_from(0, self.first, out);
        }
        if self.element == Element::Bool {
            out.iter_mut().for_each(|byte| *byte &= 1);
        }
    }

    fn copy_from(&self, dim: usize, first: *const u8, out: &mut [u8]) {
        if let [] | [1] = self.strides[dim..] {
            // SAFETY: these are neighbouring elements of the memref, and `out` is as long as they are.
            return out.copy_from_slice(unsafe { std::slice::from_raw_parts(first, out.len()) });
        }
        let step = self.strides[dim] as isize * self.element.size() as isize;
        for (index, part) in out.chunks_exact_mut(out.len() / self.sizes[dim] as usize).enumerate() {
            self.copy_from(dim + 1, first.wrapping_offset(index as isize * step), part);
        }
    }

    fn to_vec<T: Scalar>(&self) -> Vec<T> {
        let mut all = vec![T::default(); self.count()];
        // SAFETY: any bytes are a valid `T` but for `bool`, which `copy_to` leaves at 0 or 1.
        self.copy_to(unsafe { std::slice::from_raw_parts_mut(all.as_mut_ptr().cast(), size_of_val(&all[..])) });
        all
    }
}

/// Copies the results out, and frees their buffers.
///
/// # Safety
/// The words are what a function with these results has returned, and they fit `R`.
pub(super) unsafe fn take<R: Results>(ports: &[Port], words: &[u64]) -> R {
    // SAFETY: the caller vouches for the words.
    let raws = unsafe { Raw::all(ports, words) };
    let results = R::read(&raws);
    let mut owned: SmallVec<[u64; 4]> =
        raws.iter().map(|raw| raw.allocated).filter(|&start| start != NOT_ALLOCATED).collect();
    let mut end = 0;
    for port in ports {
        end += port.words();
        owned.extend((port.form == Form::Unranked).then(|| words[end - 1]));
    }
    owned.sort_unstable();
    owned.dedup();
    // SAFETY: a function hands over what it returns, and the descriptors of its unranked results.
    owned.into_iter().for_each(|start| unsafe { terrace_runtime::free(start) });
    results
}

/// What one result can be received as: a [`Scalar`], a `Vec` of them for one dimension, one of `ndarray`'s arrays, or an
/// [`Array`] for anything.
pub trait FromResult: Sized {
    #[doc(hidden)]
    fn fits(port: &Port) -> bool;
    #[doc(hidden)]
    fn read(raw: &Raw<'_>) -> Self;
}

impl<T: Scalar> FromResult for T {
    fn fits(port: &Port) -> bool {
        port.takes(T::ELEMENT) && port.rank() == Some(0)
    }

    fn read(raw: &Raw<'_>) -> Self {
        raw.scalar()
    }
}

impl<T: Scalar> FromResult for Vec<T> {
    fn fits(port: &Port) -> bool {
        port.takes(T::ELEMENT) && port.rank() == Some(1)
    }

    fn read(raw: &Raw<'_>) -> Self {
        raw.to_vec()
    }
}

#[cfg(feature = "ndarray")]
impl<T: Scalar, D: ndarray::Dimension> FromResult for ndarray::Array<T, D> {
    fn fits(port: &Port) -> bool {
        port.takes(T::ELEMENT) && D::NDIM.is_none_or(|rank| port.rank() == Some(rank))
    }

    fn read(raw: &Raw<'_>) -> Self {
        let array = ndarray::ArrayD::from_shape_vec(raw.shape(), raw.to_vec());
        array.and_then(ndarray::ArrayD::into_dimensionality).expect("the rank is checked before the call")
    }
}

impl FromResult for Array {
    fn fits(_: &Port) -> bool {
        true
    }

    fn read(raw: &Raw<'_>) -> Self {
        let mut array = Self::zeros(raw.element, &raw.shape()).expect("there is memory for a copy of a result");
        raw.copy_to(array.bytes_mut());
        array
    }
}

/// All the results of a call: one [`FromResult`], a tuple of up to 12, or a `Vec` of [`Array`]s for any.
pub trait Results: Sized {
    #[doc(hidden)]
    fn fits(ports: &[Port]) -> bool;
    #[doc(hidden)]
    fn read(raws: &[Raw<'_>]) -> Self;
}

impl<R: FromResult> Results for R {
    fn fits(ports: &[Port]) -> bool {
        <(R,)>::fits(ports)
    }

    fn read(raws: &[Raw<'_>]) -> Self {
        <(R,)>::read(raws).0
    }
}

impl Results for Vec<Array> {
    fn fits(_: &[Port]) -> bool {
        true
    }

    fn read(raws: &[Raw<'_>]) -> Self {
        raws.iter().map(FromResult::read).collect()
    }
}

macro_rules! results {
    ($($Type:ident $value:ident)*) => {
        impl<$($Type: FromResult),*> Results for ($($Type,)*) {
            fn fits(ports: &[Port]) -> bool {
                matches!(ports, [$($value),*] if true $(&& <$Type as FromResult>::fits($value))*)
            }

            #[allow(clippy::unused_unit, reason = "the tuple may be empty")]
            fn read(raws: &[Raw<'_>]) -> Self {
                let [$($value),*] = raws else { unreachable!("the number of results is checked before the call") };
                ($(<$Type as FromResult>::read($value),)*)
            }
        }
    };
}

for_tuples!(results);
