//! Seeded random numbers, in the same sequences as MLIR's on Linux.

use rand_mt::Mt;

use super::memory::elements;
use crate::memref::{Descriptor, View};

builtins! {
    fn rtsrand(seed: u64) -> *mut Mt {
        Box::into_raw(Box::new(Mt::new(seed as u32)))
    }

    fn rtrand(generator: *mut Mt, maximum: u64) -> u64 {
        // SAFETY: the program passes what `rtsrand` returned.
        up_to(unsafe { &mut *generator }, maximum)
    }

    fn rtdrand(generator: *mut Mt) {
        // SAFETY: the program passes what `rtsrand` returned, once.
        drop(unsafe { Box::from_raw(generator) });
    }

    /// Fills a memref with a random permutation of its indices.
    fn _mlir_ciface_shuffle(memref: *const Descriptor, generator: *mut Mt) {
        // SAFETY: the program passes a contiguous memref of indices, and what `rtsrand` returned.
        unsafe { permute(elements(View::ranked(1, memref).sizes[0] as u64, memref), &mut *generator) }
    }
}

/// A uniform number from 0 to `maximum`, both included.
fn up_to(generator: &mut Mt, maximum: u64) -> u64 {
    loop {
        if maximum >> 32 == 0 {
            // Lemire's method: scale a draw, and reject the few that would bias the result.
            let scaled = u64::from(generator.next_u32()) * (maximum + 1);
            if scaled & 0xffff_ffff >= (1 << 32) % (maximum + 1) {
                return scaled >> 32;
            }
        } else {
            let drawn = up_to(generator, maximum >> 32) << 32 | u64::from(generator.next_u32());
            if drawn <= maximum {
                return drawn;
            }
        }
    }
}

fn permute(items: &mut [u64], generator: &mut Mt) {
    items.iter_mut().zip(0..).for_each(|(item, index)| *item = index);
    let length = items.len() as u64;
    // In a short list, one draw decides two swaps.
    let singles = if length >> 16 != 0 { length } else { length.min(2 - length % 2) };
    for index in 1..singles {
        items.swap(index as usize, up_to(generator, index) as usize);
    }
    for index in (singles..length).step_by(2) {
        let drawn = up_to(generator, (index + 1) * (index + 2) - 1);
        items.swap(index as usize, (drawn / (index + 2)) as usize);
        items.swap(index as usize + 1, (drawn % (index + 2)) as usize);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sequences_are_those_of_mlir() {
        let mut generator = Mt::new(42);
        let drawn = [1000, 1000, 1 << 40, 1 << 40, u32::MAX.into()].map(|maximum| up_to(&mut generator, maximum));
        assert_eq!(drawn, [374, 797, 1048759866638, 810802598983, 2571218620]);
        let mut items = [0; 6];
        permute(&mut items, &mut Mt::new(7));
        assert_eq!(items, [2, 0, 3, 4, 1, 5]);
    }
}
