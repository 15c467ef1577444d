//! Memref descriptors, as the lowering to the LLVM dialect lays them out.

use std::slice;

/// The fixed start of a ranked descriptor. The sizes follow it, and then the strides.
#[repr(C)]
pub(crate) struct Descriptor {
    allocated: u64,
    aligned: u64,
    offset: i64,
}

/// The same for a linalg view.
#[repr(C)]
pub(crate) struct ViewDescriptor {
    data: u64,
    offset: i64,
}

/// The start of a descriptor that sizes and strides follow.
pub(crate) trait Layout {
    /// The address that offsets count from, and the offset of the first element.
    fn origin(&self) -> (u64, i64);
}

impl Layout for Descriptor {
    fn origin(&self) -> (u64, i64) {
        (self.aligned, self.offset)
    }
}

impl Layout for ViewDescriptor {
    fn origin(&self) -> (u64, i64) {
        (self.data, self.offset)
    }
}

/// A memref whose rank is known only when the program runs.
#[repr(C)]
pub(crate) struct Unranked {
    rank: i64,
    descriptor: u64,
}

/// A descriptor of any rank. Offsets and strides count elements.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    pub base: *mut u8,
    pub offset: i64,
    pub sizes: &'a [i64],
    pub strides: &'a [i64],
}

impl View<'_> {
    /// # Safety
    /// `descriptor` points to a live descriptor of this rank.
    pub unsafe fn ranked(rank: i64, descriptor: *const impl Layout) -> Self {
        let rank = rank as usize;
        // SAFETY: the caller vouches for the header and the two arrays behind it.
        unsafe {
            let (sizes, strides) = slice::from_raw_parts(descriptor.add(1).cast(), 2 * rank).split_at(rank);
            let (base, offset) = (*descriptor).origin();
            View { base: base as *mut u8, offset, sizes, strides }
        }
    }

    /// # Safety
    /// `memref` points to a live unranked descriptor.
    pub unsafe fn unranked(memref: *const Unranked) -> Self {
        // SAFETY: the caller vouches for both descriptors.
        unsafe { Self::ranked((*memref).rank, (*memref).descriptor as *const Descriptor) }
    }

    /// The address of the element that lies `offset` elements of `size` bytes past the base.
    pub fn address(&self, offset: i64, size: usize) -> *mut u8 {
        self.base.wrapping_offset((offset as isize).wrapping_mul(size as isize))
    }

    /// # Safety
    /// `offset` is that of one of the view's elements, and they are `T`s.
    pub unsafe fn read<T>(&self, offset: i64) -> T {
        // SAFETY: the caller vouches for the element.
        unsafe { self.address(offset, size_of::<T>()).cast::<T>().read_unaligned() }
    }

    /// # Safety
    /// As for [`Self::read`].
    pub unsafe fn write<T>(&self, offset: i64, value: T) {
        // SAFETY: the caller vouches for the element.
        unsafe { self.address(offset, size_of::<T>()).cast::<T>().write_unaligned(value) }
    }

    /// The view of one index of the outermost dimension.
    pub fn row(&self, index: i64) -> Self {
        let offset = self.offset + index * self.strides[0];
        View { base: self.base, offset, sizes: &self.sizes[1..], strides: &self.strides[1..] }
    }

    /// Calls `visit` with the offsets of each element in this view and in `other`, which has the same sizes.
    pub fn for_each_pair(&self, other: &View<'_>, visit: &mut impl FnMut(i64, i64)) {
        match *self.sizes {
            [] => visit(self.offset, other.offset),
            [size] => (0..size).for_each(|i| visit(self.row(i).offset, other.row(i).offset)),
            [size, ..] => (0..size).for_each(|i| self.row(i).for_each_pair(&other.row(i), visit)),
        }
    }
}
