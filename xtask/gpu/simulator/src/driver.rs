//! The entry points of `libcuda.so.1` that Terrace's runtime calls. Their contracts are those of NVIDIA's.
#![allow(unsafe_code, non_snake_case)]

use std::cell::Cell;
use std::ffi::{CStr, CString, c_char, c_void};
use std::slice;
use std::sync::{Mutex, PoisonError};

use cudarc::driver::sys::CUresult::{self, *};
use cudarc::driver::sys::{CUfunction_attribute, CUjit_option, CUlaunchAttributeID, CUlaunchConfig};

use crate::Outcome;
use crate::block::Launch;
use crate::device::Device;
use crate::module::{Function, Module};

static DEVICE: Mutex<Device> = Mutex::new(Device::new());

thread_local! {
    static HAS_CONTEXT: Cell<bool> = const { Cell::new(false) };
}

type Handle = *mut c_void;
type Kernel = (&'static Module, &'static Function);

fn on_device(work: impl FnOnce(&mut Device) -> Outcome) -> CUresult {
    if !HAS_CONTEXT.get() {
        return CUDA_ERROR_INVALID_CONTEXT;
    }
    let mut device = DEVICE.lock().unwrap_or_else(PoisonError::into_inner);
    device.status.and_then(|()| work(&mut device)).err().unwrap_or(CUDA_SUCCESS)
}

fn give<T>(place: &mut T, value: T) -> CUresult {
    *place = value;
    CUDA_SUCCESS
}

fn leak(text: String) -> *const c_char {
    CString::new(text).unwrap_or_default().into_raw()
}

macro_rules! entry_points {
    ($(fn $name:ident($($parameter:ident: $ty:ty),*) $body:block)*) => {
        $(#[unsafe(no_mangle)] unsafe extern "C" fn $name($($parameter: $ty),*) -> CUresult $body)*
    };
}

entry_points! {
    fn cuDriverGetVersion(version: &mut i32) { give(version, 12_000) }
    fn cuInit(_flags: u32) {
        if std::env::var_os("CUDA_VISIBLE_DEVICES").is_some_and(|it| it.is_empty()) { CUDA_ERROR_NO_DEVICE } else { CUDA_SUCCESS }
    }
    fn cuDeviceGet(device: &mut i32, ordinal: i32) { give(device, ordinal) }
    fn cuDevicePrimaryCtxRetain(context: &mut Handle, _device: i32) { give(context, std::ptr::dangling_mut()) }
    fn cuCtxSetCurrent(context: Handle) {
        HAS_CONTEXT.set(!context.is_null());
        CUDA_SUCCESS
    }
    fn cuGetErrorName(error: CUresult, text: &mut *const c_char) { give(text, leak(format!("{error:?}"))) }
    fn cuGetErrorString(_error: CUresult, text: &mut *const c_char) { give(text, c"a simulated error".as_ptr()) }
    fn cuStreamSynchronize(_stream: Handle) { on_device(Device::wait) }

    fn cuMemAlloc_v2(address: &mut u64, bytes: usize) {
        on_device(|device| device.allocate(bytes, false).map(|start| *address = start))
    }
    fn cuMemHostAlloc(address: &mut u64, bytes: usize, _flags: u32) {
        on_device(|device| device.allocate(bytes, true).map(|start| *address = start))
    }
    fn cuMemFree_v2(address: u64) { on_device(|device| device.free(address, false)) }
    fn cuMemFreeHost(address: u64) { on_device(|device| device.free(address, true)) }
    fn cuMemsetD8Async(to: u64, element: u8, count: usize, _stream: Handle) {
        on_device(|device| device.fill(to, &[element], count))
    }
    fn cuMemsetD16Async(to: u64, element: u16, count: usize, _stream: Handle) {
        on_device(|device| device.fill(to, &element.to_le_bytes(), count))
    }
    fn cuMemsetD32Async(to: u64, element: u32, count: usize, _stream: Handle) {
        on_device(|device| device.fill(to, &element.to_le_bytes(), count))
    }
    fn cuMemcpyAsync(to: u64, from: u64, bytes: usize, _stream: Handle) {
        // SAFETY: the caller vouches for its own memory.
        on_device(|device| unsafe { copy(device, to, from, bytes) })
    }
    fn cuMemcpy(to: u64, from: u64, bytes: usize) {
        // SAFETY: as above.
        on_device(|device| unsafe { copy(device, to, from, bytes) }.and_then(|()| device.wait()))
    }

    fn cuModuleLoadDataEx(module: &mut &Module, text: *const c_char, count: u32, options: *const CUjit_option, values: *const usize) {
        // SAFETY: the caller passes a C string, and so many options with their values.
        let (text, options, values) = unsafe {
            (CStr::from_ptr(text), slice::from_raw_parts(options, count as usize), slice::from_raw_parts(values, count as usize))
        };
        let value = |wanted| options.iter().position(|&option| option == wanted).map(|index| values[index]);
        let log = value(CUjit_option::CU_JIT_ERROR_LOG_BUFFER).zip(value(CUjit_option::CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES));
        on_device(|device| {
            let read = Module::read(&text.to_string_lossy(), &mut device.memory).map_err(|problem| {
                if let Some((log, room)) = log {
                    // SAFETY: the log has this much room, and both texts are C strings.
                    unsafe { libc::snprintf(log as *mut c_char, room, c"%s".as_ptr(), leak(problem)) };
                }
                CUDA_ERROR_INVALID_PTX
            });
            read.map(|read| *module = Box::leak(Box::new(read)))
        })
    }
    fn cuModuleGetFunction(kernel: &mut *const Kernel, module: &'static Module, name: *const c_char) {
        // SAFETY: the caller passes a C string.
        let name = unsafe { CStr::from_ptr(name) }.to_string_lossy();
        let found = module.functions.iter().find(|function| function.name == name);
        found.map_or(CUDA_ERROR_NOT_FOUND, |function| give(kernel, Box::leak(Box::new((module, function)))))
    }
    fn cuFuncSetAttribute(kernel: &Kernel, attribute: CUfunction_attribute, value: u32) {
        match attribute {
            CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES => {
                on_device(|device| device.allow_shared(kernel.1, value))
            }
            _ => CUDA_ERROR_NOT_SUPPORTED,
        }
    }
    fn cuLaunchKernelEx(configuration: &CUlaunchConfig, kernel: &Kernel, parameters: *const *const u8, _extra: Handle) {
        // SAFETY: the caller vouches for them.
        on_device(|device| device.launch(unsafe { read_launch(configuration, *kernel, parameters) }?))
    }
}

/// The driver has done with pageable memory when it returns.
///
/// # Safety
/// An address that the driver did not give is that of so many bytes.
unsafe fn copy(device: &mut Device, to: u64, from: u64, bytes: usize) -> Outcome {
    if bytes == 0 {
        return Ok(());
    }
    // SAFETY: the caller vouches for the memory.
    let given = device.is_pageable(from).then(|| unsafe { slice::from_raw_parts(from as *const u8, bytes) }.to_vec());
    match (given, device.is_pageable(to)) {
        (None, false) => device.copy(to, from, bytes),
        (Some(contents), false) => device.write(to, contents),
        (given, true) => {
            device.wait()?;
            let contents = given.map_or_else(|| device.memory.at(from, bytes).map(|it| it.to_vec()), Ok)?;
            // SAFETY: as above.
            unsafe { slice::from_raw_parts_mut(to as *mut u8, bytes) }.copy_from_slice(&contents);
            Ok(())
        }
    }
}

/// # Safety
/// The configuration's attributes are there, and `parameters` has the address of each of the kernel's.
unsafe fn read_launch(
    given: &CUlaunchConfig,
    (module, kernel): Kernel,
    parameters: *const *const u8,
) -> Outcome<Launch> {
    let mut cluster = [1; 3];
    for index in 0..given.numAttrs as usize {
        // SAFETY: the caller vouches for the attribute, whose kind tells what its value is.
        cluster = match unsafe { *given.attrs.add(index) } {
            attribute if attribute.id == CUlaunchAttributeID::CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION => {
                // SAFETY: as above.
                let sizes = unsafe { attribute.value.clusterDim };
                [sizes.x, sizes.y, sizes.z]
            }
            _ => return Err(CUDA_ERROR_NOT_SUPPORTED),
        };
    }
    // SAFETY: the caller vouches for the parameters.
    let argument = |index: usize, bytes| unsafe { slice::from_raw_parts(*parameters.add(index), bytes) }.to_vec();
    Ok(Launch {
        module,
        kernel,
        grid: [given.gridDimX, given.gridDimY, given.gridDimZ],
        block: [given.blockDimX, given.blockDimY, given.blockDimZ],
        cluster,
        shared_bytes: given.sharedMemBytes,
        arguments: kernel.parameters.iter().enumerate().map(|(index, place)| argument(index, place.len())).collect(),
    })
}
