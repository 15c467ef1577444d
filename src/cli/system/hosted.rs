//! What stands for the operating system on WebAssembly.

use std::cell::RefCell;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

use crate::ir::{Context, Diagnostic, Loc};

/// What [`hosted`](crate::cli::hosted) needs in place of an operating system.
pub trait Host {
    /// A file, or else standard input.
    fn read(&self, file: Option<&Path>) -> io::Result<Vec<u8>>;

    /// Stream 1 is standard output, and 2 standard error.
    fn write(&self, stream: u8, bytes: &[u8]) -> io::Result<()>;

    /// Changes the file only if all of it, and of every other file of the command, can be written. So it takes effect
    /// when the command ends.
    fn replace(&self, file: &Path, bytes: &[u8]) -> io::Result<()>;

    /// The time since any fixed moment.
    fn now(&self) -> Duration;

    /// Runs what [`wasm::build`](crate::wasm::build) has made as a program, and returns its exit status.
    fn run(&self, module: &[u8], entry: &str, arguments: Vec<String>) -> Result<u8, Fault>;

    /// Calls a function of such a module, and returns its results. The arguments become what it has left in them.
    fn call(&self, module: &[u8], function: &str, arguments: &mut [Elements]) -> Result<Vec<Elements>, Fault>;
}

/// An argument or a result, of the type that the function's signature says. A number has no dimensions.
#[derive(Clone, Debug)]
pub struct Elements {
    /// The size of each dimension.
    pub shape: Vec<usize>,
    /// In row-major order, and little-endian.
    pub bytes: Vec<u8>,
}

/// Why a program could not start or finish.
#[derive(Clone, Debug)]
pub struct Fault {
    /// What went wrong, without the place.
    pub message: String,
    /// The file, the line and the column.
    pub location: Option<(String, u32, u32)>,
}

impl Fault {
    pub(crate) fn diagnose(self, ctx: &Context) -> Diagnostic {
        let loc = self.location.map(|(file, line, column)| Loc::file_line_column(ctx, &file, line, column));
        Diagnostic::error(loc.unwrap_or_default(), self.message)
    }
}

thread_local! {
    static HOST: RefCell<Option<Rc<dyn Host>>> = const { RefCell::new(None) };
}

pub fn set_host(host: impl Host + 'static) {
    HOST.set(Some(Rc::new(host)));
}

pub fn host() -> Rc<dyn Host> {
    HOST.with_borrow(Clone::clone).expect("a command starts by setting the host")
}

pub fn read(file: Option<&Path>) -> io::Result<Vec<u8>> {
    host().read(file)
}

struct Stream(u8);

impl Write for Stream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        host().write(self.0, bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// As [`read`], as a stream with its size.
pub fn open(file: Option<&Path>) -> io::Result<(impl io::Read + use<>, usize)> {
    read(file).map(|bytes| (bytes.len(), bytes)).map(|(size, bytes)| (io::Cursor::new(bytes), size))
}

pub fn stdout() -> impl Write {
    io::BufWriter::new(Stream(1))
}

pub fn stderr() -> impl Write {
    Stream(2)
}

pub fn show(message: &clap::Error) -> io::Result<()> {
    Stream(if message.use_stderr() { 2 } else { 1 }).write_all(message.to_string().as_bytes())
}

pub struct Draft(Vec<u8>, PathBuf);

impl Draft {
    pub fn new(file: &Path, _executable: bool) -> io::Result<Self> {
        Ok(Self(Vec::new(), file.into()))
    }

    pub fn stream(&mut self) -> &mut dyn Write {
        &mut self.0
    }

    pub fn persist(self) -> io::Result<()> {
        host().replace(&self.1, &self.0)
    }
}

#[derive(Clone, Copy)]
pub struct Instant(Duration);

impl Instant {
    pub fn now() -> Self {
        Self(host().now())
    }

    pub fn elapsed(self) -> Duration {
        host().now().saturating_sub(self.0)
    }
}
