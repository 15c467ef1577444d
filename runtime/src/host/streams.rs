//! Output goes through C's streams, so it shares one buffer with the program's own `printf` and `puts`.

use crate::format::Sink;

unsafe extern "C" {
    #[cfg_attr(target_vendor = "apple", link_name = "__stdoutp")]
    static mut stdout: *mut libc::FILE;
    #[cfg_attr(target_vendor = "apple", link_name = "__stderrp")]
    static mut stderr: *mut libc::FILE;
}

#[derive(Clone, Copy)]
pub(crate) enum Stream {
    Output,
    Error,
}

impl Sink for Stream {
    fn put(&mut self, bytes: &[u8]) {
        super::signals::ensure_stack();
        // SAFETY: C's standard streams live as long as the process, and `bytes` has the length that is passed.
        unsafe {
            let file = match self {
                Self::Output => stdout,
                Self::Error => stderr,
            };
            libc::fwrite(bytes.as_ptr().cast(), 1, bytes.len(), file);
        }
    }
}

impl Stream {
    /// Gathers small pieces of text and hands them over together, since C locks the stream for every call.
    pub fn write(self, text: impl FnOnce(&mut dyn Sink)) {
        let mut batch = Batch { stream: self, bytes: [0; 256], length: 0 };
        text(&mut batch);
        batch.hand_over();
    }
}

struct Batch {
    stream: Stream,
    bytes: [u8; 256],
    length: usize,
}

impl Batch {
    fn hand_over(&mut self) {
        self.stream.put(&self.bytes[..self.length]);
        self.length = 0;
    }
}

impl Sink for Batch {
    fn put(&mut self, bytes: &[u8]) {
        for piece in bytes.chunks(self.bytes.len()) {
            if self.length + piece.len() > self.bytes.len() {
                self.hand_over();
            }
            self.bytes[self.length..][..piece.len()].copy_from_slice(piece);
            self.length += piece.len();
        }
    }
}

/// Flushes the output, and gives the fault if any of it could not be written, unless its reader has only stopped.
pub(crate) fn finish() -> Result<(), crate::Fault> {
    // SAFETY: C's standard output lives as long as the process.
    let (error, has_failed) = unsafe {
        let error = (libc::fflush(stdout) != 0).then(std::io::Error::last_os_error);
        let has_failed = libc::ferror(stdout) != 0;
        libc::clearerr(stdout);
        (error, has_failed)
    };
    match error {
        Some(error) if error.kind() == std::io::ErrorKind::BrokenPipe => Ok(()),
        Some(error) => Err(crate::Fault::new(format!("cannot write the output: {error}"))),
        None if has_failed => Err(crate::Fault::new("cannot write all of the output")),
        None => Ok(()),
    }
}

/// Does `work`, during which a write to a closed pipe ends the process quietly, with status 0. Otherwise a program that
/// prints for ever would outlive its reader.
pub fn ending_on_closed_pipe<T>(work: impl FnOnce() -> T) -> T {
    extern "C" fn end(_: std::ffi::c_int) {
        // SAFETY: `_exit` may be called in a signal handler.
        unsafe { libc::_exit(0) }
    }
    // SAFETY: `end` has a handler's signature.
    let before = unsafe { libc::signal(libc::SIGPIPE, end as *const () as usize) };
    let result = work();
    // SAFETY: it was the handler until now.
    unsafe { libc::signal(libc::SIGPIPE, before) };
    result
}

pub(crate) fn flush() {
    // SAFETY: C's standard output lives as long as the process.
    unsafe { libc::fflush(stdout) };
}
