//! The first GPU, through NVIDIA's driver. All work goes to its default stream, and so is done in order.

use std::collections::BTreeMap;
use std::ffi::{CStr, c_char, c_void};
use std::ptr::{null, null_mut};

use cudarc::driver::sys::{self, CUresult};

use crate::{Fault, FaultLocation};

/// CUDA 11.8, the first that has every function used here and reads Terrace's PTX.
const OLDEST_DRIVER: i32 = 11_080;

/// The driver's errors that report what happened in a kernel. Any later call may be the one that returns them.
const KERNEL_ERRORS: [u32; 8] = [700, 702, 710, 714, 715, 716, 717, 719];

pub(crate) struct Device {
    context: sys::CUcontext,
    /// For each live allocation, whether it is in the host's memory.
    allocations: BTreeMap<u64, bool>,
    /// The last kernel that was launched, and whether others before it may not have finished.
    last_launch: Option<(String, Option<FaultLocation>, bool)>,
}

// SAFETY: the driver lets any thread use a context once it has made it current.
unsafe impl Send for Device {}

pub(crate) struct Launch<'a> {
    pub name: &'a CStr,
    pub sizes: &'a [i64],
    pub shared_bytes: i32,
    pub parameters: *mut *mut c_void,
    pub location: Option<FaultLocation>,
}

/// The driver's own words for an error, and its name.
fn describe(result: CUresult) -> String {
    let [words, name] = [sys::cuGetErrorString, sys::cuGetErrorName].map(|get| {
        let mut text = null();
        // SAFETY: the driver leaves null or gives a static C string.
        unsafe {
            get(result, &raw mut text);
            if text.is_null() { "unknown".into() } else { CStr::from_ptr(text).to_string_lossy() }
        }
    });
    format!("{words} ({name})")
}

impl Device {
    pub fn open() -> Result<Self, Fault> {
        let mut device = Self { context: null_mut(), allocations: BTreeMap::new(), last_launch: None };
        let (mut version, mut ordinal) = (0, 0);
        // SAFETY: no function is called unless the library is there, and none newer than its version. Each writes only
        // to the variable that it is given.
        unsafe {
            if !sys::is_culib_present() {
                return Err(Fault::new("this needs a GPU, but NVIDIA's driver (libcuda.so.1) is not installed"));
            }
            sys::cuDriverGetVersion(&raw mut version);
            if version < OLDEST_DRIVER {
                let found = format!("{}.{}", version / 1000, version % 1000 / 10);
                return Err(Fault::new(format!("this needs a driver for CUDA 11.8 or newer, not {found}")));
            }
            let doing = "this needs a GPU, but the driver has none to use";
            device.check(doing, sys::cuInit(0))?;
            device.check(doing, sys::cuDeviceGet(&raw mut ordinal, 0))?;
            let retained = sys::cuDevicePrimaryCtxRetain(&raw mut device.context, ordinal);
            device.check(doing, retained)?;
        }
        Ok(device)
    }

    fn check(&self, problem: &str, result: CUresult) -> Result<(), Fault> {
        match &self.last_launch {
            _ if result == CUresult::CUDA_SUCCESS => Ok(()),
            Some((name, location, follows_others)) if KERNEL_ERRORS.contains(&(result as u32)) => {
                let others = if *follows_others { ", or one launched before it," } else { "" };
                let hint = match result {
                    CUresult::CUDA_ERROR_ILLEGAL_ADDRESS => "; a kernel can use only buffers from 'gpu.alloc'",
                    _ => "",
                };
                let message = format!("the kernel '{name}'{others} failed: {}{hint}", describe(result));
                Err(Fault { location: location.clone(), ..Fault::new(message) })
            }
            _ => Err(Fault::new(format!("{problem}: {}", describe(result)))),
        }
    }

    pub fn make_current(&self) -> Result<(), Fault> {
        // SAFETY: the context is never released.
        self.check("the GPU cannot be used", unsafe { sys::cuCtxSetCurrent(self.context) })
    }

    pub fn is_busy(&self) -> bool {
        self.last_launch.is_some()
    }

    pub fn wait(&mut self) -> Result<(), Fault> {
        // SAFETY: it takes no arguments but the default stream.
        self.check("the GPU's work failed", unsafe { sys::cuStreamSynchronize(null_mut()) })?;
        self.last_launch = None;
        Ok(())
    }

    /// Memory that is `shared` is the host's, pinned so that kernels can reach it.
    pub fn allocate(&mut self, bytes: usize, shared: bool) -> Result<u64, Fault> {
        let mut address = 0;
        // SAFETY: each writes one address. The driver refuses a size of zero.
        let result = unsafe {
            if shared {
                sys::cuMemHostAlloc((&raw mut address).cast(), bytes.max(1), sys::CU_MEMHOSTALLOC_DEVICEMAP)
            } else {
                sys::cuMemAlloc_v2(&raw mut address, bytes.max(1))
            }
        };
        self.check(&format!("cannot allocate {bytes} bytes for the GPU"), result)?;
        self.allocations.insert(address, shared);
        Ok(address)
    }

    /// # Safety
    /// The host does not use the buffer again.
    pub unsafe fn free(&mut self, address: u64) -> Result<(), Fault> {
        let shared = self.allocations.remove(&address);
        let shared = shared.ok_or_else(|| Fault::new("this buffer is not from 'gpu.alloc', or is freed already"))?;
        self.wait()?;
        // SAFETY: it is a live allocation of this kind, which the device has done with.
        let result = unsafe { if shared { sys::cuMemFreeHost(address as _) } else { sys::cuMemFree_v2(address) } };
        self.check("cannot free the buffer", result)
    }

    /// # Safety
    /// Each is the address and the size of a buffer.
    pub unsafe fn copy(&self, (to, room): (u64, usize), (from, bytes): (u64, usize)) -> Result<(), Fault> {
        if room != bytes {
            return Err(Fault::new(format!("cannot copy {bytes} bytes to a buffer of {room}")));
        }
        // SAFETY: the caller vouches for the buffers, and the driver tells by their addresses where they are.
        self.check("cannot copy the buffer", unsafe { sys::cuMemcpyAsync(to, from, bytes, null_mut()) })
    }

    /// # Safety
    /// `to` is the address of a buffer of so many bytes, a multiple of the element's.
    pub unsafe fn fill(&self, to: u64, bytes: usize, element: &[u8]) -> Result<(), Fault> {
        let (problem, stream) = ("cannot fill the buffer", null_mut());
        // SAFETY: the caller vouches for the buffer, and every range is inside it. The element is read before the call
        // returns.
        unsafe {
            match *element {
                _ if bytes == 0 => Ok(()),
                [byte] => self.check(problem, sys::cuMemsetD8Async(to, byte, bytes, stream)),
                [a, b] => self.check(problem, sys::cuMemsetD16Async(to, u16::from_ne_bytes([a, b]), bytes / 2, stream)),
                [a, b, c, d] => {
                    self.check(problem, sys::cuMemsetD32Async(to, u32::from_ne_bytes([a, b, c, d]), bytes / 4, stream))
                }
                _ => {
                    self.check(problem, sys::cuMemcpy(to, element.as_ptr() as u64, element.len()))?;
                    let doublings = std::iter::successors(Some(element.len()), |filled| filled.checked_mul(2));
                    doublings.take_while(|&filled| filled < bytes).try_for_each(|filled| {
                        self.check(
                            problem,
                            sys::cuMemcpyAsync(to + filled as u64, to, filled.min(bytes - filled), stream),
                        )
                    })
                }
            }
        }
    }

    /// # Safety
    /// `ptx` is a C string.
    unsafe fn load(&self, ptx: *const c_char) -> Result<sys::CUmodule, Fault> {
        use sys::CUjit_option::{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
        let (mut module, mut log) = (null_mut(), vec![0u8; 2048]);
        let mut options = [CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES];
        let mut values = [log.as_mut_ptr().cast(), (log.len() - 1) as *mut c_void];
        // SAFETY: the caller vouches for the text, and the log has the size that is stated.
        let result = unsafe {
            sys::cuModuleLoadDataEx(&raw mut module, ptx.cast(), 2, options.as_mut_ptr(), values.as_mut_ptr())
        };
        self.check("the driver cannot compile the kernels for this GPU", result).map(|()| module).map_err(
            |mut fault| {
                let log = CStr::from_bytes_until_nul(&log).unwrap_or_default().to_string_lossy();
                fault.message.extend(log.lines().flat_map(|line| ["\n", line]));
                fault
            },
        )
    }

    /// # Safety
    /// `ptx` is a C string, `loaded` is zero or was set by a launch from that text, and the parameters are the kernel's.
    pub unsafe fn launch(&mut self, ptx: *const c_char, loaded: &mut usize, launch: Launch<'_>) -> Result<(), Fault> {
        let name = launch.name.to_string_lossy().into_owned();
        let describe_sizes = || {
            let levels = launch.sizes.chunks(3).zip(["blocks", "threads", "blocks in a cluster"]);
            let levels = levels.map(|(sizes, unit)| format!("{}x{}x{} {unit}, ", sizes[0], sizes[1], sizes[2]));
            format!(
                "cannot launch '{name}' with {}and {} bytes of shared memory",
                levels.collect::<String>(),
                launch.shared_bytes
            )
        };
        let sizes: Result<Vec<u32>, _> = launch.sizes.iter().map(|&size| size.try_into()).collect();
        let (Ok(sizes), Ok(shared_bytes)) = (sizes, launch.shared_bytes.try_into()) else {
            return Err(Fault::new(format!("{}: a size is out of range", describe_sizes())));
        };
        if sizes[..3].contains(&0) {
            return Ok(());
        }
        let mut function = null_mut();
        // SAFETY: the caller vouches for the text, the module and the parameters. The driver reads the configuration
        // before it returns, and all zeros are a valid attribute.
        let result = unsafe {
            if *loaded == 0 {
                *loaded = self.load(ptx)? as usize;
            }
            self.check(
                "the kernel is missing",
                sys::cuModuleGetFunction(&raw mut function, *loaded as _, launch.name.as_ptr()),
            )?;
            let mut clusters: sys::CUlaunchAttribute = std::mem::zeroed();
            clusters.id = sys::CUlaunchAttributeID::CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;
            if let &[x, y, z] = &sizes[6..] {
                (clusters.value.clusterDim.x, clusters.value.clusterDim.y, clusters.value.clusterDim.z) = (x, y, z);
            }
            let configuration = sys::CUlaunchConfig {
                gridDimX: sizes[0],
                gridDimY: sizes[1],
                gridDimZ: sizes[2],
                blockDimX: sizes[3],
                blockDimY: sizes[4],
                blockDimZ: sizes[5],
                sharedMemBytes: shared_bytes,
                hStream: null_mut(),
                attrs: &raw mut clusters,
                numAttrs: (sizes.len() > 6).into(),
            };
            // A kernel gets more than 48 KB only if it asks. If there is not so much, the launch says so.
            if shared_bytes > 0 {
                let limit = sys::CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
                sys::cuFuncSetAttribute(function, limit, launch.shared_bytes);
            }
            sys::cuLaunchKernelEx(&raw const configuration, function, launch.parameters, null_mut())
        };
        if result != CUresult::CUDA_SUCCESS {
            return self.check(&describe_sizes(), result);
        }
        self.last_launch = Some((name, launch.location, self.last_launch.is_some()));
        Ok(())
    }
}
