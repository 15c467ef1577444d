//! What lowered `gpu` ops call. Each call ends with its place in the source, at which a failure is a fault.

use std::ffi::{CStr, c_char, c_void};
use std::sync::{Mutex, PoisonError};

use super::process::place;
use crate::host::device::{Device, Launch};
use crate::host::guard::raise;
use crate::{Fault, FaultLocation};

/// Opened by the first call, so that other programs never look for a driver.
static DEVICE: Mutex<Option<Device>> = Mutex::new(None);

/// A file's name, a line and a column.
type Place = (*const c_char, u64, u64);

/// Does `work` on the device, or leaves the program.
///
/// # Safety
/// The place's file is a C string.
unsafe fn on_device<T>(at: Place, work: impl FnOnce(&mut Device, Option<FaultLocation>) -> Result<T, Fault>) -> T {
    // SAFETY: the caller vouches for the string.
    let here = || unsafe { place(at.0, at.1, at.2) };
    let attempt = || {
        let mut slot = DEVICE.lock().unwrap_or_else(PoisonError::into_inner);
        let device = match &mut *slot {
            Some(device) => device,
            None => slot.insert(Device::open()?),
        };
        device.make_current()?;
        work(device, here())
    };
    attempt().unwrap_or_else(|fault| raise(Fault { location: fault.location.or_else(here), ..fault }))
}

/// Waits for the work that a program has left on the GPU, so that its output and its faults are not lost.
pub(crate) extern "C" fn finish() {
    let outcome = match &mut *DEVICE.lock().unwrap_or_else(PoisonError::into_inner) {
        Some(device) if device.is_busy() => device.make_current().and_then(|()| device.wait()),
        _ => Ok(()),
    };
    outcome.unwrap_or_else(|fault| raise(fault));
}

builtins! {
    fn terrace_gpu_alloc(bytes: usize, is_shared: i32, file: *const c_char, line: u64, column: u64) -> u64 {
        // SAFETY: the program passes a C string.
        unsafe { on_device((file, line, column), |device, _| device.allocate(bytes, is_shared != 0)) }
    }

    fn terrace_gpu_free(address: u64, file: *const c_char, line: u64, column: u64) {
        // SAFETY: the program passes a C string, and a buffer that it will not use again.
        unsafe { on_device((file, line, column), |device, _| device.free(address)) }
    }

    fn terrace_gpu_copy(to: u64, room: usize, from: u64, bytes: usize, file: *const c_char, line: u64, column: u64) {
        // SAFETY: the program passes a C string, and buffers of these sizes.
        unsafe { on_device((file, line, column), |device, _| device.copy((to, room), (from, bytes))) }
    }

    fn terrace_gpu_fill(to: u64, bytes: usize, element: *const u8, size: usize, file: *const c_char, line: u64, column: u64) {
        // SAFETY: the program passes a C string, and a buffer and an element of these sizes.
        unsafe {
            on_device((file, line, column), |device, _| device.fill(to, bytes, std::slice::from_raw_parts(element, size)));
        }
    }

    /// `loaded` is a word, at first zero, in which the runtime keeps the module of this PTX. `sizes` are those of the
    /// grid, of a block and perhaps of a cluster. `parameters` holds the address of each of the kernel's parameters.
    fn terrace_gpu_launch(
        ptx: *const c_char, loaded: *mut usize, name: *const c_char, sizes: *const i64, has_clusters: i32,
        shared_bytes: i32, parameters: *mut *mut c_void, file: *const c_char, line: u64, column: u64,
    ) {
        // SAFETY: the program passes what is described above, and the device's lock guards `loaded`.
        unsafe {
            on_device((file, line, column), |device, location| {
                let sizes = std::slice::from_raw_parts(sizes, if has_clusters == 0 { 6 } else { 9 });
                let launch = Launch { name: CStr::from_ptr(name), sizes, shared_bytes, parameters, location };
                device.launch(ptx, &mut *loaded, launch)
            });
        }
    }

    fn terrace_gpu_wait(file: *const c_char, line: u64, column: u64) {
        // SAFETY: the program passes a C string.
        unsafe { on_device((file, line, column), |device, _| device.wait()) }
    }
}
