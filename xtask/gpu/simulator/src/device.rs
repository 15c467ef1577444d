//! A GPU of compute capability 9.0, with one stream.

use std::collections::BTreeMap;

use cudarc::driver::sys::CUresult::{CUDA_ERROR_INVALID_CLUSTER_SIZE, CUDA_ERROR_INVALID_VALUE};

use crate::Outcome;
use crate::block::Launch;
use crate::memory::{JUNK, Memory};
use crate::module::Function;

/// No process has memory here, so a host that reads the device's memory dies.
const FIRST_ADDRESS: u64 = 1 << 58;

const USUAL_SHARED_BYTES: u32 = 48 * 1024;
const MOST_SHARED_BYTES: u32 = 227 * 1024;

type Work = Box<dyn FnOnce(&mut Memory) -> Outcome + Send>;

pub struct Device {
    pub memory: Memory,
    queue: Vec<Work>,
    /// A fault stays until the process ends.
    pub status: Outcome,
    /// By the kernel's address.
    shared_limits: BTreeMap<usize, u32>,
}

fn require(is_valid: bool) -> Outcome {
    is_valid.then_some(()).ok_or(CUDA_ERROR_INVALID_VALUE)
}

impl Device {
    pub const fn new() -> Self {
        Self {
            memory: Memory::starting_at(FIRST_ADDRESS),
            queue: Vec::new(),
            status: Ok(()),
            shared_limits: BTreeMap::new(),
        }
    }

    pub fn wait(&mut self) -> Outcome {
        self.status = self.status.and_then(|()| self.queue.drain(..).try_for_each(|work| work(&mut self.memory)));
        self.status
    }

    pub fn allocate(&mut self, bytes: usize, on_host: bool) -> Outcome<u64> {
        require(bytes > 0)?;
        if !on_host {
            return self.memory.allocate(bytes);
        }
        let mut contents = vec![JUNK; bytes];
        let address = contents.as_mut_ptr().expose_provenance() as u64;
        self.memory.insert(address, contents);
        Ok(address)
    }

    pub fn free(&mut self, address: u64, on_host: bool) -> Outcome {
        require(on_host == (address < FIRST_ADDRESS) && self.memory.free(address))
    }

    /// Whether this is memory of the host's own, which the driver has not pinned.
    pub fn is_pageable(&mut self, address: u64) -> bool {
        address < FIRST_ADDRESS && self.memory.at(address, 1).is_err()
    }

    fn check_range(&mut self, address: u64, bytes: usize) -> Outcome {
        require(self.memory.at(address, bytes).is_ok())
    }

    pub fn write(&mut self, to: u64, contents: Vec<u8>) -> Outcome {
        self.check_range(to, contents.len())?;
        self.queue.push(Box::new(move |memory| memory.at(to, contents.len()).map(|it| it.copy_from_slice(&contents))));
        Ok(())
    }

    pub fn fill(&mut self, to: u64, element: &[u8], count: usize) -> Outcome {
        require(to.is_multiple_of(element.len() as u64))?;
        self.write(to, element.repeat(count))
    }

    pub fn copy(&mut self, to: u64, from: u64, bytes: usize) -> Outcome {
        self.check_range(to, bytes).and(self.check_range(from, bytes))?;
        self.queue.push(Box::new(move |memory| {
            let contents = memory.at(from, bytes)?.to_vec();
            memory.at(to, bytes).map(|it| it.copy_from_slice(&contents))
        }));
        Ok(())
    }

    pub fn allow_shared(&mut self, kernel: &Function, bytes: u32) -> Outcome {
        require(bytes <= MOST_SHARED_BYTES)?;
        self.shared_limits.insert(std::ptr::from_ref(kernel).addr(), bytes);
        Ok(())
    }

    pub fn launch(&mut self, launch: Launch) -> Outcome {
        let fits = |sizes: [u32; 3], most: [u32; 3]| (0..3).all(|axis| (1..=most[axis]).contains(&sizes[axis]));
        require(fits(launch.grid, [i32::MAX as u32, 65_535, 65_535]) && fits(launch.block, [1024, 1024, 64]))?;
        let threads = launch.block.into_iter().map(u64::from).product::<u64>();
        require(threads <= launch.kernel.most_threads.unwrap_or(u64::MAX).min(1024))?;
        let limit = self.shared_limits.get(&std::ptr::from_ref(launch.kernel).addr());
        require(launch.shared_bytes <= *limit.unwrap_or(&USUAL_SHARED_BYTES))?;
        if !(0..3).all(|axis| launch.grid[axis].is_multiple_of(launch.cluster[axis])) {
            return Err(CUDA_ERROR_INVALID_CLUSTER_SIZE);
        }
        self.queue.push(Box::new(move |memory| launch.run(memory)));
        Ok(())
    }
}
