//! The few instructions that Rust cannot express.
//!
//! `enter` calls `body(data)` after it has pushed the callee-saved registers and stored the stack pointer in `*mark`.
//! `leave(mark)`, from any depth below, makes that call return at once. Unlike `setjmp`, `enter` returns exactly once,
//! so it is an ordinary function to its caller.

use std::arch::naked_asm;
use std::ffi::c_void;

type Body = unsafe extern "C" fn(*mut c_void);

#[cfg(not(all(unix, any(target_arch = "x86_64", target_arch = "aarch64"))))]
compile_error!("the runtime needs a Unix system on x86-64 or AArch64");

#[cfg(target_arch = "x86_64")]
#[unsafe(naked)]
pub(super) unsafe extern "C" fn enter(data: *mut c_void, body: Body, mark: *mut usize) {
    naked_asm!(
        ".irp register, rbp, rbx, r12, r13, r14, r15, rax",
        "push \\register",
        ".endr",
        "mov [rdx], rsp",
        "call rsi",
        "mov rdi, rsp",
        "jmp {leave}",
        leave = sym leave,
    )
}

#[cfg(target_arch = "x86_64")]
#[unsafe(naked)]
pub(super) unsafe extern "C" fn leave(mark: usize) -> ! {
    naked_asm!("mov rsp, rdi", ".irp register, rax, r15, r14, r13, r12, rbx, rbp", "pop \\register", ".endr", "ret")
}

#[cfg(target_arch = "aarch64")]
#[unsafe(naked)]
pub(super) unsafe extern "C" fn enter(data: *mut c_void, body: Body, mark: *mut usize) {
    naked_asm!(
        "stp x29, x30, [sp, #-160]!",
        "stp x19, x20, [sp, #16]",
        "stp x21, x22, [sp, #32]",
        "stp x23, x24, [sp, #48]",
        "stp x25, x26, [sp, #64]",
        "stp x27, x28, [sp, #80]",
        "stp d8, d9, [sp, #96]",
        "stp d10, d11, [sp, #112]",
        "stp d12, d13, [sp, #128]",
        "stp d14, d15, [sp, #144]",
        "mov x29, sp",
        "str x29, [x2]",
        "blr x1",
        "mov x0, sp",
        "b {leave}",
        leave = sym leave,
    )
}

#[cfg(target_arch = "aarch64")]
#[unsafe(naked)]
pub(super) unsafe extern "C" fn leave(mark: usize) -> ! {
    naked_asm!(
        "mov sp, x0",
        "ldp x19, x20, [sp, #16]",
        "ldp x21, x22, [sp, #32]",
        "ldp x23, x24, [sp, #48]",
        "ldp x25, x26, [sp, #64]",
        "ldp x27, x28, [sp, #80]",
        "ldp d8, d9, [sp, #96]",
        "ldp d10, d11, [sp, #112]",
        "ldp d12, d13, [sp, #128]",
        "ldp d14, d15, [sp, #144]",
        "ldp x29, x30, [sp], #160",
        "ret",
    )
}

/// A variadic callee reads from `al` how many vector registers hold arguments, and Cranelift cannot set it. Its code
/// calls this in the callee's place, with the callee's address in the spare upper half of the last argument register.
#[cfg(target_arch = "x86_64")]
#[unsafe(naked)]
unsafe extern "C" fn call_variadic() {
    naked_asm!("movhlps xmm8, xmm7", "movq r11, xmm8", "mov eax, 8", "jmp r11")
}

pub(crate) fn lookup(name: &str) -> Option<*const u8> {
    match name {
        #[cfg(target_arch = "x86_64")]
        "terrace_call_variadic" => Some(call_variadic as *const u8),
        _ => None,
    }
}
