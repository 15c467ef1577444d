//! Arrays that Rust owns.

use super::{Element, Scalar};

/// An owned row-major array whose element type is known only when the program runs. With no dimensions it is a scalar.
#[derive(Clone, Debug, PartialEq)]
pub struct Array {
    element: Element,
    shape: Vec<usize>,
    /// In words, so that any element is aligned.
    pub(crate) data: Vec<u64>,
}

pub(crate) fn element_count(shape: &[usize]) -> Option<usize> {
    shape.iter().try_fold(1usize, |count, &size| count.checked_mul(size).filter(|_| isize::try_from(size).is_ok()))
}

impl Array {
    /// An array of zeros. None if it is too large for the memory.
    pub fn zeros(element: Element, shape: &[usize]) -> Option<Self> {
        let (words, mut data) = (element_count(shape)?.checked_mul(element.size())?.div_ceil(8), Vec::new());
        data.try_reserve_exact(words).ok()?;
        data.resize(words, 0);
        Some(Self { element, shape: shape.into(), data })
    }

    /// The type of its elements.
    pub fn element(&self) -> Element {
        self.element
    }

    /// The size of each dimension.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    fn byte_count(&self) -> usize {
        self.shape.iter().product::<usize>() * self.element.size()
    }

    /// Its elements, in this machine's byte order.
    pub fn bytes(&self) -> &[u8] {
        &bytemuck::cast_slice(&self.data)[..self.byte_count()]
    }

    /// As [`Self::bytes`], to change them.
    pub fn bytes_mut(&mut self) -> &mut [u8] {
        let count = self.byte_count();
        &mut bytemuck::cast_slice_mut(&mut self.data)[..count]
    }

    /// A copy of its elements, if they are `T`s.
    pub fn to_vec<T: Scalar>(&self) -> Option<Vec<T>> {
        (T::ELEMENT == self.element)
            .then(|| self.bytes().chunks_exact(size_of::<T>()).map(|bytes| T::from_word(word_of(bytes))).collect())
    }
}

/// The word that a scalar of up to 8 bytes is passed in.
pub(crate) fn word_of(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
}

/// Such as "a 2x3 array of f32".
pub(crate) fn describe_array(element: Element, sizes: &[impl ToString]) -> String {
    match &Vec::from_iter(sizes.iter().map(ToString::to_string))[..] {
        [] => format!("a single {element}"),
        [count] => format!("an array of {count} {element}"),
        sizes => format!("a {} array of {element}", sizes.join("x")),
    }
}
