//! A stand-in for NVIDIA's driver. Installed as `libcuda.so.1`, it lets unchanged programs launch their kernels, and
//! interprets the PTX. It shows that Terrace agrees with a reading of PTX's manual; only a GPU can show more.
//!
//! Where the manual leaves a choice, it takes the one that a careless program would notice: work starts only when it is
//! awaited, a warp runs as far as it can before the next one starts, new memory holds junk, and every access is checked.
//! A module with an instruction or a modifier that it does not know is refused.

mod arithmetic;
mod block;
mod device;
mod driver;
mod instruction;
mod library;
mod matrix;
mod memory;
mod module;
mod thread;
mod types;
mod warp;

use cudarc::driver::sys::CUresult;

type Outcome<T = ()> = Result<T, CUresult>;
