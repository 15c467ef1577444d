//! Faults and parallel loops, with Rust functions in the place of compiled code.
#![allow(unsafe_code)]

use std::ffi::{c_char, c_void};
use std::hint::black_box;
use std::sync::atomic::{AtomicU32, Ordering};

use terrace_runtime::{EntryResult, Fault, Returned, Symbols, call_entry, guard};

type Body = extern "C" fn(*mut c_void, i64, i64);

fn builtin<F: Copy>(name: &str) -> F {
    let address = Symbols::default().resolve(name).unwrap();
    // SAFETY: each caller names the function's own signature.
    unsafe { std::mem::transmute_copy(&address) }
}

fn fault(line: i64) -> ! {
    let fault: extern "C" fn(*const c_char, *const c_char, u64, u64) -> ! = builtin("terrace_fault");
    fault(c"too large".as_ptr(), c"a.mlir".as_ptr(), line as u64, 5)
}

fn parallel_for(count: i64, body: Body, environment: *const c_void) {
    builtin::<extern "C" fn(i64, Body, *const c_void)>("terrace_parallel_for")(count, body, environment);
}

fn guarded<T>(call: impl FnMut() -> T) -> Result<T, Fault> {
    // SAFETY: no closure here owns anything when it faults.
    unsafe { guard(call) }
}

#[test]
fn a_fault_reaches_the_innermost_guard() {
    let inner = guarded(|| guarded(|| fault(3)).unwrap_err().to_string());
    assert_eq!(inner.unwrap(), "a.mlir:3:5: error: too large");
}

#[test]
fn exit_ends_an_entry_point_with_its_status() {
    extern "C" fn main(argc: i32, _argv: *const *const c_char) -> i32 {
        builtin::<extern "C" fn(i32) -> !>("exit")(argc + 40)
    }
    // SAFETY: `main` has the signature of C's.
    let outcome = unsafe { call_entry(main as *const u8, EntryResult::Exit(&["a".into(), "b".into()])) };
    assert_eq!(outcome, Ok(Returned::Exit(42)));
}

#[test]
fn a_wild_access_is_a_fault_every_time() {
    let strlen: extern "C" fn(usize) -> usize = builtin("strlen");
    for _ in 0..2 {
        assert!(guarded(|| strlen(64)).unwrap_err().message.ends_with("at address 0x40"));
    }
}

#[test]
fn endless_recursion_is_a_fault() {
    fn descend(depth: u64) -> u64 {
        if black_box(false) { 0 } else { black_box(descend(depth + 1)) + depth }
    }
    assert_eq!(guarded(|| descend(0)).unwrap_err().message, "the program overflowed its stack");
}

#[test]
fn an_overflow_in_the_allocator_leaves_the_heap_usable() {
    fn descend(malloc: extern "C" fn(u64) -> usize, free: extern "C" fn(usize)) -> usize {
        free(malloc(50_000));
        if black_box(false) { 0 } else { black_box(descend(malloc, free)) }
    }
    let (malloc, free) = (builtin("malloc"), builtin("free"));
    assert_eq!(guarded(|| descend(malloc, free)).unwrap_err().message, "the program overflowed its stack");
    assert_eq!(black_box(vec![7u8; 50_000]).pop(), Some(7));
}

#[test]
fn nested_loops_run_every_iteration_once() {
    const SIDE: i64 = 150;
    extern "C" fn cells(row: *mut c_void, begin: i64, end: i64) {
        for column in begin..end {
            // SAFETY: a row has `SIDE` cells.
            unsafe { &*row.cast::<AtomicU32>().add(column as usize) }.fetch_add(1, Ordering::Relaxed);
        }
    }
    extern "C" fn rows(grid: *mut c_void, begin: i64, end: i64) {
        (begin..end).for_each(|row| parallel_for(row, cells, grid.wrapping_byte_add(4 * (row * SIDE) as usize)));
    }
    let grid: Vec<_> = (0..SIDE * SIDE).map(|_| AtomicU32::new(0)).collect();
    (0..20).for_each(|_| parallel_for(SIDE, rows, grid.as_ptr().cast()));
    for (cell, index) in grid.into_iter().zip(0..) {
        assert_eq!(cell.into_inner(), if index % SIDE < index / SIDE { 20 } else { 0 }, "cell {index}");
    }
}

#[test]
fn a_loop_raises_the_fault_of_its_first_failing_iteration() {
    extern "C" fn body(_: *mut c_void, begin: i64, end: i64) {
        if let Some(index) = (begin..end).find(|&index| black_box(index) >= 70_000) {
            fault(index);
        }
    }
    for _ in 0..20 {
        let fault = guarded(|| parallel_for(100_000, body, std::ptr::null())).unwrap_err();
        assert_eq!(fault.location.unwrap().line, 70_000);
    }
}

#[test]
fn only_libraries_that_are_not_built_in_must_exist() {
    let mut symbols = Symbols::default();
    // SAFETY: neither file exists, so nothing runs.
    let [built_in, other] = ["/none/libmlir_c_runner_utils.so.22.1", "/none/libother.so"]
        .map(|path| unsafe { symbols.load(path.as_ref()) });
    assert!(built_in.is_ok());
    assert!(other.unwrap_err().to_string().contains("libother.so"));
    assert!(symbols.resolve("cbrt").is_some() && symbols.resolve("_mlir_ciface_printMemrefBF16").is_some());
    assert_eq!(symbols.resolve("printMemrefF31"), None);
}
