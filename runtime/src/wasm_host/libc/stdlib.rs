//! The rest of `stdlib.h`, and `time.h`.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::sync::LazyLock;
use std::time::Duration;

use super::{bytes, store_pointer};
use crate::host::{heap, loader, now};

type Compare = extern "C" fn(u64, u64) -> i32;

#[repr(C)]
struct Division(i64, i64);

const EINVAL: i32 = 22;

thread_local!(static RANDOM: RefCell<Random> = RefCell::new(Random::new(1)));

static FIRST_CLOCK: LazyLock<Duration> = LazyLock::new(now);

builtins! {
    fn abs(value: i32) -> i32 { value.wrapping_abs() }
    fn labs(value: i64) -> i64 { value.wrapping_abs() }
    fn llabs(value: i64) -> i64 { value.wrapping_abs() }
    /// x86-64 returns both halves in one register.
    fn div(a: i32, b: i32) -> u64 { u64::from((a % b) as u32) << 32 | u64::from((a / b) as u32) }
    fn ldiv(a: i64, b: i64) -> Division { Division(a / b, a % b) }
    fn lldiv(a: i64, b: i64) -> Division { Division(a / b, a % b) }

    fn rand() -> i32 { RANDOM.with_borrow_mut(Random::next) }
    fn random() -> i64 { RANDOM.with_borrow_mut(Random::next).into() }
    fn srand(seed: u32) { RANDOM.set(Random::new(seed)) }
    fn srandom(seed: u32) { RANDOM.set(Random::new(seed)) }

    fn _exit(status: i32) -> ! { exit_at_once(status) }
    fn _Exit(status: i32) -> ! { exit_at_once(status) }
    /// There is no environment.
    fn getenv(_name: *const u8) -> *const u8 { std::ptr::null() }

    fn posix_memalign(place: *mut u8, alignment: u64, size: u64) -> i32 {
        let memory = heap::allocate_aligned(alignment, size);
        store_pointer(place, memory.cast());
        if memory.is_null() { EINVAL } else { 0 }
    }

    fn qsort(items: *mut u8, count: u64, size: u64, compare: Compare) {
        let mut order = Vec::from_iter((0..count).map(|index| items as u64 + index * size));
        merge_sort(&mut order, &mut Vec::new(), compare);
        let sorted = Vec::from_iter(order.iter().flat_map(|&item| &*bytes(item as *const u8, size)).copied());
        bytes(items, count * size).copy_from_slice(&sorted);
    }

    fn bsearch(key: u64, items: u64, count: u64, size: u64, compare: Compare) -> u64 {
        let (mut low, mut high) = (0, count);
        while low < high {
            let middle = low.midpoint(high);
            match compare(key, items + middle * size) {
                0 => return items + middle * size,
                ..0 => high = middle,
                _ => low = middle + 1,
            }
        }
        0
    }

    fn clock() -> i64 { now().saturating_sub(*FIRST_CLOCK).as_micros() as i64 }

    fn time(place: *mut u8) -> u64 {
        let seconds = now().as_secs();
        if !place.is_null() {
            bytes(place, 8).copy_from_slice(&seconds.to_le_bytes());
        }
        seconds
    }

    fn clock_gettime(_clock: i32, place: *mut u8) -> i32 {
        let time = now();
        bytes(place, 16).copy_from_slice([time.as_secs(), time.subsec_nanos().into()].map(u64::to_le_bytes).as_flattened());
        0
    }
}

fn exit_at_once(status: i32) -> ! {
    while crate::builtins::process::next_exit_handler().is_some() {}
    loader::exit(status)
}

/// Stable, as glibc's is in practice. Rust's own sort may panic on a comparison that is no order.
fn merge_sort(items: &mut [u64], spare: &mut Vec<u64>, compare: Compare) {
    if items.len() < 2 {
        return;
    }
    let (left, right) = items.split_at_mut(items.len() / 2);
    merge_sort(left, spare, compare);
    merge_sort(right, spare, compare);
    let (mut left, mut right) = (&*left, &*right);
    spare.clear();
    while let (Some(&a), Some(&b)) = (left.first(), right.first()) {
        spare.extend(if compare(a, b) <= 0 { &mut left } else { &mut right }.split_off_first());
    }
    spare.extend(left.iter().chain(right));
    items.copy_from_slice(spare);
}

/// The lagged Fibonacci generator that gives the same numbers as `rand` on Linux. It holds the last 31.
struct Random(VecDeque<u32>);

impl Random {
    fn new(seed: u32) -> Self {
        let next = |&last: &i32| Some((16807 * i64::from(last)).rem_euclid(i32::MAX.into()) as i32);
        let mut this =
            Self(std::iter::successors(Some(seed.max(1) as i32), next).take(31).map(|word| word as u32).collect());
        this.0.rotate_left(3);
        (0..310).for_each(|_| _ = this.next());
        this
    }

    fn next(&mut self) -> i32 {
        let word = self.0[0].wrapping_add(self.0[28]);
        self.0.pop_front();
        self.0.push_back(word);
        (word >> 1) as i32
    }
}
