//! Turns the signals that guarded code causes into faults. Any other signal goes to the handler that was there before.

use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::sync::{Once, OnceLock};
use std::{mem, ptr};

use super::guard::{Cause, jump};
use super::streams;
use crate::Fault;

const SIGNALS: [c_int; 6] = [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE, libc::SIGTRAP, libc::SIGABRT];
const HANDLER_STACK_BYTES: usize = 64 << 10;
/// How far below the stack pointer an access still counts as the stack's.
const RED_ZONE_BYTES: usize = 4096;

/// Linux's `SI_KERNEL`.
const SENT_BY_KERNEL: c_int = 0x80;

static PREVIOUS: [OnceLock<libc::sigaction>; SIGNALS.len()] = [const { OnceLock::new() }; SIGNALS.len()];

thread_local! {
    static IN_ALLOCATOR: Cell<bool> = const { Cell::new(false) };
}

/// Touches the stack that a call into libc needs, so that an overflow comes now and not while libc holds a lock.
#[inline(never)]
pub(crate) fn ensure_stack() {
    std::hint::black_box(&mut mem::MaybeUninit::<[u8; 12 << 10]>::uninit());
}

/// Makes a call of C's allocator for the program. A signal inside it means that the heap is corrupt and perhaps locked.
/// Rust shares that heap, so the process must end there.
pub(crate) fn in_allocator<T>(call: impl FnOnce() -> T) -> T {
    ensure_stack();
    IN_ALLOCATOR.set(true);
    let result = call();
    IN_ALLOCATOR.set(false);
    result
}

pub(super) struct Signal {
    number: c_int,
    /// None where the system does not say, as for an address that no memory can have.
    address: Option<usize>,
    /// The program counter and the stack pointer.
    registers: Option<(usize, usize)>,
}

impl Signal {
    /// `guard_mark` is the stack pointer at the guard.
    pub fn into_fault(self, guard_mark: usize) -> Fault {
        let on_stack = |(_, stack): (usize, usize)| {
            self.address.is_some_and(|at| (stack.saturating_sub(RED_ZONE_BYTES)..guard_mark).contains(&at))
        };
        let message = match self.number {
            libc::SIGFPE => "an integer division had a zero divisor or overflowed".into(),
            libc::SIGILL | libc::SIGTRAP => "the program reached a trap or code marked unreachable".into(),
            libc::SIGABRT => "a library that the program called aborted".into(),
            _ if self.registers.is_some_and(on_stack) => "the program overflowed its stack".into(),
            _ => {
                let place = self.address.map(|address| format!(", at address {address:#x}")).unwrap_or_default();
                format!("the program accessed memory that it may not{place}")
            }
        };
        Fault { instruction: self.registers.map(|(instruction, _)| instruction), ..Fault::new(message) }
    }
}

/// Makes sure that the handlers are installed, and can run on this thread even when its stack is full.
pub(super) fn prepare_thread() {
    static INSTALLED: Once = Once::new();
    thread_local!(static STACK: HandlerStack = HandlerStack::new());
    INSTALLED.call_once(install);
    STACK.with(|_| ());
}

fn install() {
    for (number, previous) in SIGNALS.into_iter().zip(&PREVIOUS) {
        // SAFETY: all zeros is a valid `sigaction`, and `handle` has the signature that `SA_SIGINFO` asks for.
        unsafe {
            let mut action: libc::sigaction = mem::zeroed();
            libc::sigaction(number, ptr::null(), &mut action);
            previous.get_or_init(|| action);
            action.sa_sigaction = handle as *const () as usize;
            // The handler leaves by a jump, so nothing may be blocked while it runs.
            action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK | libc::SA_NODEFER;
            libc::sigemptyset(&mut action.sa_mask);
            libc::sigaction(number, &action, ptr::null_mut());
        }
    }
}

unsafe extern "C" fn handle(number: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    type Handler = unsafe extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void);
    // SAFETY: the kernel passes valid pointers, and a previous handler has the signature that its flags say.
    unsafe {
        if IN_ALLOCATOR.get() {
            streams::flush();
            // Not through a stream, which wants more room than the handler's stack has on a thread that Rust started.
            let text =
                "error: the program corrupted the heap, by freeing what it should not or writing out of bounds\n";
            libc::write(libc::STDERR_FILENO, text.as_ptr().cast(), text.len());
            libc::_exit(1);
        }
        let address = ((*info).si_code != SENT_BY_KERNEL).then(|| (*info).si_addr() as usize);
        jump(Cause::Signal(Signal { number, address, registers: registers(context) }));

        let index = SIGNALS.iter().position(|&signal| signal == number);
        let Some(previous) = index.and_then(|index| PREVIOUS[index].get()) else { return };
        if [libc::SIG_DFL, libc::SIG_IGN].contains(&previous.sa_sigaction) {
            libc::sigaction(number, previous, ptr::null_mut());
            libc::raise(number);
        } else if previous.sa_flags & libc::SA_SIGINFO != 0 {
            mem::transmute::<usize, Handler>(previous.sa_sigaction)(number, info, context);
        } else {
            mem::transmute::<usize, unsafe extern "C" fn(c_int)>(previous.sa_sigaction)(number);
        }
    }
}

#[cfg(target_os = "linux")]
unsafe fn registers(context: *mut c_void) -> Option<(usize, usize)> {
    // SAFETY: a handler's third argument is the interrupted context.
    let state = unsafe { &(*context.cast::<libc::ucontext_t>()).uc_mcontext };
    #[cfg(target_arch = "x86_64")]
    let (instruction, stack) = (state.gregs[libc::REG_RIP as usize], state.gregs[libc::REG_RSP as usize]);
    #[cfg(target_arch = "aarch64")]
    let (instruction, stack) = (state.pc, state.sp);
    Some((instruction as usize, stack as usize))
}

#[cfg(not(target_os = "linux"))]
unsafe fn registers(_context: *mut c_void) -> Option<(usize, usize)> {
    None
}

/// A stack for the handler, on threads that had none.
struct HandlerStack(Option<*mut u8>);

impl HandlerStack {
    fn new() -> Self {
        // SAFETY: all zeros is a valid `stack_t`, and the memory stays mapped until `drop` withdraws it.
        unsafe {
            let mut current: libc::stack_t = mem::zeroed();
            libc::sigaltstack(ptr::null(), &mut current);
            let memory =
                (current.ss_flags & libc::SS_DISABLE != 0).then(|| super::reserve(HANDLER_STACK_BYTES)).flatten();
            if let Some(memory) = memory {
                let stack = libc::stack_t { ss_sp: memory.cast(), ss_flags: 0, ss_size: HANDLER_STACK_BYTES };
                libc::sigaltstack(&stack, ptr::null_mut());
            }
            Self(memory)
        }
    }
}

impl Drop for HandlerStack {
    fn drop(&mut self) {
        let Some(memory) = self.0 else { return };
        let none = libc::stack_t { ss_sp: ptr::null_mut(), ss_flags: libc::SS_DISABLE, ss_size: HANDLER_STACK_BYTES };
        // SAFETY: the thread is ending, and the stack is withdrawn before it is unmapped.
        unsafe {
            libc::sigaltstack(&none, ptr::null_mut());
            libc::munmap(memory.cast(), HANDLER_STACK_BYTES);
        }
    }
}
