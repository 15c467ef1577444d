//! What Rust passes to compiled code.

use std::fmt;
use std::marker::PhantomData;

use smallvec::SmallVec;
use terrace_ir::{DYNAMIC, Dims};

use super::{Array, Element, Port, Scalar, Words};
use crate::values::{Form, describe_array, element_count, word_of};

/// A scalar, or a borrowed array. It is made with `into()` from a [`Scalar`], from a reference to a slice, an array or a
/// `Vec` of them, from a reference to an [`Array`], or from one of `ndarray`'s views.
pub struct Argument<'a> {
    element: Element,
    /// A scalar's bits, or the address of an array's first element.
    word: u64,
    kind: Kind,
    sizes: Dims,
    /// In elements.
    strides: Dims,
    is_mutable: bool,
    borrow: PhantomData<&'a ()>,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Scalar,
    /// It also stands for any static shape with as many elements.
    Slice,
    Shaped,
}

fn row_major(sizes: &[i64]) -> Dims {
    let mut strides = Dims::from_elem(1, sizes.len());
    (1..sizes.len()).rev().for_each(|dim| strides[dim - 1] = strides[dim].wrapping_mul(sizes[dim]));
    strides
}

impl Argument<'_> {
    fn array(element: Element, data: *const u8, shape: &[usize], kind: Kind, is_mutable: bool) -> Self {
        let sizes: Dims = shape.iter().map(|&size| size as i64).collect();
        Self {
            element,
            word: data.expose_provenance() as u64,
            kind,
            strides: row_major(&sizes),
            sizes,
            is_mutable,
            borrow: PhantomData,
        }
    }

    /// A slice as a row-major array of this shape. None for anything else, or if the number of elements differs.
    pub fn with_shape(self, shape: &[usize]) -> Option<Self> {
        let fits = self.kind == Kind::Slice && element_count(shape) == Some(self.sizes[0] as usize);
        fits.then(|| Self::array(self.element, self.word as *const u8, shape, Kind::Shaped, self.is_mutable))
    }

    /// The same elements with the order of the dimensions reversed, which makes a row-major array column-major.
    #[must_use]
    pub fn transposed(mut self) -> Self {
        self.sizes.reverse();
        self.strides.reverse();
        self
    }

    /// Appends the words that it is passed in, or says why it does not fit. `descriptors` keeps those of unranked memrefs.
    pub(super) fn pack(&self, port: &Port, words: &mut Words, descriptors: &mut Vec<Vec<u64>>) -> Result<(), String> {
        let mismatch = || format!("is given {self}");
        if !port.takes(self.element) {
            return Err(mismatch());
        }
        if port.is_written && !self.is_mutable && self.kind != Kind::Scalar {
            return Err("the function writes to it, and it is given by shared reference".into());
        }
        match (&port.form, self.kind) {
            (Form::Scalar, Kind::Scalar) => words.push(self.word),
            (Form::Scalar, Kind::Shaped) if self.sizes.is_empty() => {
                // SAFETY: an array with no dimensions has one element, which is borrowed.
                let bytes = unsafe { std::slice::from_raw_parts(self.word as *const u8, self.element.size()) };
                words.push(word_of(bytes));
            }
            (Form::Scalar, _) | (_, Kind::Scalar) => return Err(mismatch()),
            (Form::Unranked, _) => {
                let descriptor = self.descriptor(0, &self.sizes, &self.strides).into_vec();
                words.extend([self.sizes.len() as u64, descriptor.as_ptr() as u64]);
                descriptors.push(descriptor);
            }
            (Form::Ranked { sizes: wanted, layout }, _) => {
                let is_whole = self.kind == Kind::Slice
                    && wanted.iter().try_fold(1i64, |count, &size| count.checked_mul(size).filter(|_| size >= 0))
                        == Some(self.sizes[0]);
                let (sizes, given) =
                    if is_whole { (&wanted[..], &row_major(wanted)) } else { (&self.sizes[..], &self.strides) };
                if !port.takes_sizes(sizes.iter().copied()) {
                    return Err(mismatch());
                }
                let (offset, mut strides) = layout
                    .as_ref()
                    .map_or_else(|| (0, row_major(sizes)), |layout| (layout.offset, layout.strides.clone()));
                for ((stride, &given_stride), &size) in strides.iter_mut().zip(given).zip(sizes) {
                    if *stride == DYNAMIC {
                        *stride = given_stride;
                    } else if *stride != given_stride && size > 1 && !sizes.contains(&0) {
                        return Err(format!("is given {self} whose strides are {:?}", &given[..]));
                    }
                }
                words.extend(self.descriptor(if offset == DYNAMIC { 0 } else { offset }, sizes, &strides));
            }
        }
        Ok(())
    }

    /// The allocated pointer is null, so that freeing the memref, or a result that is a view of it, does nothing.
    fn descriptor(&self, offset: i64, sizes: &[i64], strides: &[i64]) -> Words {
        let aligned = self.word.wrapping_sub((offset as u64).wrapping_mul(self.element.size() as u64));
        [0, aligned, offset as u64]
            .into_iter()
            .chain(sizes.iter().chain(strides).map(|&number| number as u64))
            .collect()
    }
}

/// What it is, such as "a 2x3 array of f32".
impl fmt::Display for Argument<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&describe_array(self.element, &self.sizes))
    }
}

impl<T: Scalar> From<T> for Argument<'_> {
    fn from(scalar: T) -> Self {
        Self { word: scalar.to_word(), ..Self::array(T::ELEMENT, std::ptr::null(), &[], Kind::Scalar, false) }
    }
}

macro_rules! slices {
    ($([$($generics:tt)*] $Slice:ty),*) => {$(
        impl<'a, T: Scalar, $($generics)*> From<&'a $Slice> for Argument<'a> {
            fn from(slice: &'a $Slice) -> Self {
                Self::array(T::ELEMENT, slice.as_ptr().cast(), &[slice.len()], Kind::Slice, false)
            }
        }

        impl<'a, T: Scalar, $($generics)*> From<&'a mut $Slice> for Argument<'a> {
            fn from(slice: &'a mut $Slice) -> Self {
                Self::array(T::ELEMENT, slice.as_mut_ptr().cast(), &[slice.len()], Kind::Slice, true)
            }
        }
    )*};
}

slices!([] [T], [] Vec<T>, [const N: usize] [T; N]);

impl<'a> From<&'a Array> for Argument<'a> {
    fn from(array: &'a Array) -> Self {
        Self::array(array.element(), array.data.as_ptr().cast(), array.shape(), Kind::Shaped, false)
    }
}

impl<'a> From<&'a mut Array> for Argument<'a> {
    fn from(array: &'a mut Array) -> Self {
        Self::array(array.element(), array.data.as_mut_ptr().cast(), array.shape(), Kind::Shaped, true)
    }
}

#[cfg(feature = "ndarray")]
impl<'a, T: Scalar, D: ndarray::Dimension> From<ndarray::ArrayView<'a, T, D>> for Argument<'a> {
    fn from(view: ndarray::ArrayView<'a, T, D>) -> Self {
        let strides = view.strides().iter().map(|&stride| stride as i64).collect();
        Self { strides, ..Self::array(T::ELEMENT, view.as_ptr().cast(), view.shape(), Kind::Shaped, false) }
    }
}

#[cfg(feature = "ndarray")]
impl<'a, T: Scalar, D: ndarray::Dimension> From<ndarray::ArrayViewMut<'a, T, D>> for Argument<'a> {
    fn from(mut view: ndarray::ArrayViewMut<'a, T, D>) -> Self {
        let (data, strides) = (view.as_mut_ptr(), view.strides().iter().map(|&stride| stride as i64).collect());
        Self { strides, ..Self::array(T::ELEMENT, data.cast(), view.shape(), Kind::Shaped, true) }
    }
}

/// All the arguments of a call: a tuple of up to 12 things that become an [`Argument`], or a `Vec` of any number.
pub trait Arguments<'a> {
    #[doc(hidden)]
    fn into_list(self) -> SmallVec<[Argument<'a>; 4]>;
}

impl<'a> Arguments<'a> for Vec<Argument<'a>> {
    fn into_list(self) -> SmallVec<[Argument<'a>; 4]> {
        self.into()
    }
}

/// Calls a macro with each list of type names and value names, from twelve down to none.
macro_rules! for_tuples {
    ($apply:ident) => {
        for_tuples!($apply; A a B b C c D d E e F f G g H h I i J j K k L l);
    };
    ($apply:ident;) => {
        $apply!();
    };
    ($apply:ident; $First:ident $first:ident $($Type:ident $value:ident)*) => {
        $apply!($First $first $($Type $value)*);
        for_tuples!($apply; $($Type $value)*);
    };
}
pub(super) use for_tuples;

macro_rules! arguments {
    ($($Type:ident $value:ident)*) => {
        impl<'v, $($Type: Into<Argument<'v>>),*> Arguments<'v> for ($($Type,)*) {
            fn into_list(self) -> SmallVec<[Argument<'v>; 4]> {
                let ($($value,)*) = self;
                SmallVec::from_iter([$($value.into()),*])
            }
        }
    };
}

for_tuples!(arguments);
