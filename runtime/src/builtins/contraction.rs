//! What `--convert-linalg-to-runtime` calls. LLVM IR that other tools compile has no stubs, so these are symbols too.

use std::slice::from_raw_parts;

use crate::contraction::{Loop, Operands, contract};

builtins! {
    #[cfg_attr(not(target_family = "wasm"), unsafe(no_mangle))]
    fn terrace_contract_f32(out: *mut f32, a: *mut f32, b: *mut f32, loops: *const Loop, count: u64) {
        // SAFETY: the program passes the operands and the loops of a linalg op.
        unsafe { contract(Operands([out, a, b]), from_raw_parts(loops, count as usize)) }
    }

    #[cfg_attr(not(target_family = "wasm"), unsafe(no_mangle))]
    fn terrace_contract_f64(out: *mut f64, a: *mut f64, b: *mut f64, loops: *const Loop, count: u64) {
        // SAFETY: the program passes the operands and the loops of a linalg op.
        unsafe { contract(Operands([out, a, b]), from_raw_parts(loops, count as usize)) }
    }
}
