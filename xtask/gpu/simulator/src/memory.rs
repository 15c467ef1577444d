//! Address spaces.

use std::collections::BTreeMap;

use cudarc::driver::sys::CUresult::{CUDA_ERROR_ILLEGAL_ADDRESS, CUDA_ERROR_OUT_OF_MEMORY};

use crate::Outcome;

/// What memory holds before it is written. As a float it is a NaN.
pub const JUNK: u8 = 0xff;

const LARGEST_ALLOCATION: usize = 1 << 32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Space {
    Generic,
    Global,
    Shared,
    /// A thread's stack, which holds parameters too.
    Local,
}

impl Space {
    /// Where it starts among generic addresses.
    pub fn window(self) -> u64 {
        match self {
            Self::Generic | Self::Global => 0,
            Self::Shared => 1 << 60,
            Self::Local => 2 << 60,
        }
    }

    /// The space that an address is really in, and the address there.
    pub fn resolve(self, address: u64) -> (Self, u64) {
        let holds = |space: &Self| self == Self::Generic && space.window() >> 32 == address >> 32;
        [Self::Shared, Self::Local].into_iter().find(holds).map_or((self, address), |it| (it, address - it.window()))
    }
}

/// Allocations with gaps between them.
#[derive(Clone)]
pub struct Memory {
    allocations: BTreeMap<u64, Vec<u8>>,
    next: u64,
}

impl Memory {
    pub const fn starting_at(next: u64) -> Self {
        Self { allocations: BTreeMap::new(), next }
    }

    pub fn allocate(&mut self, bytes: usize) -> Outcome<u64> {
        if bytes > LARGEST_ALLOCATION {
            return Err(CUDA_ERROR_OUT_OF_MEMORY);
        }
        let address = self.next;
        self.next += (bytes as u64 + 1).next_multiple_of(256);
        self.insert(address, vec![JUNK; bytes]);
        Ok(address)
    }

    pub fn insert(&mut self, address: u64, contents: Vec<u8>) {
        self.allocations.insert(address, contents);
    }

    /// Returns whether there was such an allocation.
    pub fn free(&mut self, address: u64) -> bool {
        self.allocations.remove(&address).is_some()
    }

    pub fn at(&mut self, address: u64, bytes: usize) -> Outcome<&mut [u8]> {
        let nearest = self.allocations.range_mut(..=address).next_back();
        let inside =
            nearest.and_then(|(start, contents)| contents.get_mut((address - start) as usize..)?.get_mut(..bytes));
        inside.ok_or(CUDA_ERROR_ILLEGAL_ADDRESS)
    }
}

pub fn from_bytes(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte))
}

pub fn to_bytes(value: u64, bytes: &mut [u8]) {
    bytes.copy_from_slice(&value.to_le_bytes()[..bytes.len()]);
}
