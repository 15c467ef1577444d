//! Calls a program's entry point, whichever back end compiled it.

use std::ffi::{OsString, c_char, c_int};
use std::mem::transmute;

use crate::builtins::process::next_exit_handler;
use crate::host::streams;
use crate::{Fault, guard};

/// The signature of an entry point, as `-entry-point-result` names it.
#[derive(Clone, Copy, Debug)]
pub enum EntryResult<'a> {
    /// It takes and returns nothing.
    Void,
    /// It returns an `i32`.
    I32,
    /// It returns an `i64`.
    I64,
    /// It returns an `f32`.
    F32,
    /// It returns an `f64`.
    F64,
    /// C's `main`: it gets these words as `argc` and `argv`, and its result is the exit status.
    Exit(&'a [OsString]),
}

impl EntryResult<'_> {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Void => "void",
            Self::I32 => "i32",
            Self::I64 => "i64",
            Self::F32 => "f32",
            Self::F64 => "f64",
            Self::Exit(_) => "exit",
        }
    }
}

/// How a program ended well.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Returned {
    /// With no result.
    Void,
    /// With this `i32`.
    I32(i32),
    /// With this `i64`.
    I64(i64),
    /// With this `f32`.
    F32(f32),
    /// With this `f64`.
    F64(f64),
    /// C's `main` returned this status, or the program passed it to `exit`.
    Exit(i32),
}

impl Returned {
    /// The line that `mlir-runner` prints for this result, without its line break.
    pub fn text(self) -> Option<String> {
        match self {
            Self::Void | Self::Exit(_) => None,
            Self::I32(value) => Some(value.to_string()),
            Self::I64(value) => Some(value.to_string()),
            Self::F32(value) => Some(crate::format::scientific(value.into())),
            Self::F64(value) => Some(crate::format::scientific(value)),
        }
    }
}

/// Calls a program's constructors, its entry point and its destructors, each as [`call_entry`] does. Kernels that are
/// still running end before the destructors.
///
/// # Safety
/// `entry` has the signature that `result` describes, and the others take and return nothing.
pub unsafe fn run_program(
    constructors: &[*const u8],
    entry: *const u8,
    result: EntryResult<'_>,
    destructors: &[*const u8],
) -> Result<Returned, Fault> {
    // SAFETY: the caller vouches for the signatures.
    let call = |address, result| unsafe { call_entry(address, result) };
    let call_all =
        |functions: &[_]| functions.iter().try_for_each(|&address| call(address, EntryResult::Void).map(drop));
    call_all(constructors)?;
    let returned = call(entry, result)?;
    #[cfg(not(target_family = "wasm"))]
    call_all(&[crate::builtins::gpu::finish as *const u8])?;
    call_all(destructors).map(|()| returned)
}

/// Calls the function at `address` under a [`guard`], and flushes what it printed. If the program exits, the
/// functions it registered with `atexit` run too.
///
/// # Safety
/// `address` is a C function with the signature that `result` describes.
pub unsafe fn call_entry(address: *const u8, result: EntryResult<'_>) -> Result<Returned, Fault> {
    let words = if let EntryResult::Exit(words) = result { words } else { &[] };
    let mut words: Vec<Vec<u8>> = words.iter().map(|word| [word.as_encoded_bytes(), &[0]].concat()).collect();
    let mut argv: Vec<*mut c_char> = words.iter_mut().map(|word| word.as_mut_ptr().cast()).collect();
    argv.push(std::ptr::null_mut());
    let (argc, argv) = (words.len() as c_int, argv.as_mut_ptr());

    type Entry<T> = extern "C" fn() -> T;
    type Main = extern "C" fn(c_int, *mut *mut c_char) -> c_int;
    // SAFETY: the caller vouches for the signature, and the closure owns nothing.
    let mut outcome = exit_is_success(unsafe {
        guard(|| match result {
            EntryResult::Void => {
                transmute::<*const u8, Entry<()>>(address)();
                Returned::Void
            }
            EntryResult::I32 => Returned::I32(transmute::<*const u8, Entry<i32>>(address)()),
            EntryResult::I64 => Returned::I64(transmute::<*const u8, Entry<i64>>(address)()),
            EntryResult::F32 => Returned::F32(transmute::<*const u8, Entry<f32>>(address)()),
            EntryResult::F64 => Returned::F64(transmute::<*const u8, Entry<f64>>(address)()),
            EntryResult::Exit(_) => Returned::Exit(transmute::<*const u8, Main>(address)(argc, argv)),
        })
    });
    while let Ok(Returned::Exit(status)) = outcome
        && let Some(handler) = next_exit_handler()
    {
        let run = || {
            handler();
            Returned::Exit(status)
        };
        // SAFETY: the closure owns nothing.
        outcome = exit_is_success(unsafe { guard(run) });
    }
    let written = streams::finish();
    outcome.and_then(|returned| written.map(|()| returned))
}

/// Calls a function that takes its arguments in an array and leaves its results there, under a [`guard`], and flushes
/// what it printed.
///
/// # Safety
/// `address` is a C function that takes this pointer, or nothing.
pub unsafe fn call_packed(address: *const u8, words: *mut u64) -> Result<(), Fault> {
    // SAFETY: the caller vouches for the signature, and the closure owns nothing.
    unsafe { guard(|| transmute::<*const u8, extern "C" fn(*mut u64)>(address)(words)) }.inspect(|()| streams::flush())
}

/// Stops the compiled code that has called the current function, with a fault.
///
/// # Safety
/// No frame up to that code owns anything that needs a destructor.
pub unsafe fn fail(message: String) -> ! {
    crate::host::guard::raise(Fault::new(message))
}

/// Frees a buffer that compiled code has allocated.
///
/// # Safety
/// The address is null, or the start of such a buffer that nothing uses any more.
pub unsafe fn free(address: u64) {
    crate::host::heap::release(address as *mut _);
}

fn exit_is_success(outcome: Result<Returned, Fault>) -> Result<Returned, Fault> {
    outcome.or_else(|fault| fault.exit_status.map(Returned::Exit).ok_or(fault))
}
