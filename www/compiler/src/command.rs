//! The `terrace` command, on the files and streams that `www/src/bin` supplies.

use std::io::{self, ErrorKind};
use std::path::Path;
use std::time::Duration;

use terrace::cli::{self, Elements, Fault};
use terrace::passes::Registry;
use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen]
extern "C" {
    /// The files, the streams and the engine, as `bindings.d.ts` describes them.
    pub type Host;

    #[wasm_bindgen(method, catch)]
    fn read(this: &Host, path: Option<&str>) -> Result<Vec<u8>, Thrown>;

    #[wasm_bindgen(method, catch)]
    fn write(this: &Host, stream: u8, bytes: &[u8]) -> Result<(), Thrown>;

    #[wasm_bindgen(method, catch)]
    fn replace(this: &Host, path: &str, bytes: &[u8]) -> Result<(), Thrown>;

    #[wasm_bindgen(method, catch)]
    fn run(this: &Host, module: &[u8], entry: &str, words: Vec<String>) -> Result<u8, Thrown>;

    #[wasm_bindgen(method, catch)]
    fn call(this: &Host, module: &[u8], name: &str, inputs: Vec<Packed>) -> Result<Vec<Packed>, Thrown>;

    #[wasm_bindgen(method)]
    fn pack(this: &Host, shape: &[usize], bytes: &[u8]) -> Packed;

    type Packed;

    #[wasm_bindgen(method, getter)]
    fn shape(this: &Packed) -> Vec<usize>;

    #[wasm_bindgen(method, getter)]
    fn bytes(this: &Packed) -> Vec<u8>;

    /// An error of the system, or a `Fault`.
    type Thrown;

    #[wasm_bindgen(method, getter)]
    fn message(this: &Thrown) -> String;

    #[wasm_bindgen(method, getter)]
    fn code(this: &Thrown) -> Option<String>;

    #[wasm_bindgen(method, getter)]
    fn reason(this: &Thrown) -> Option<String>;

    #[wasm_bindgen(method, getter)]
    fn location(this: &Thrown) -> Option<Location>;

    type Location;

    #[wasm_bindgen(method, getter)]
    fn file(this: &Location) -> String;

    #[wasm_bindgen(method, getter)]
    fn line(this: &Location) -> u32;

    #[wasm_bindgen(method, getter)]
    fn column(this: &Location) -> u32;
}

impl From<Thrown> for io::Error {
    fn from(error: Thrown) -> Self {
        let is_closed = error.code().is_some_and(|code| code == "EPIPE");
        Self::new(if is_closed { ErrorKind::BrokenPipe } else { ErrorKind::Other }, error.message())
    }
}

impl From<Thrown> for Fault {
    fn from(error: Thrown) -> Self {
        Self {
            message: error.reason().unwrap_or_else(|| error.message()),
            location: error.location().map(|at| (at.file(), at.line(), at.column())),
        }
    }
}

impl cli::Host for Host {
    fn read(&self, file: Option<&Path>) -> io::Result<Vec<u8>> {
        Ok(self.read(file.map(Path::to_string_lossy).as_deref())?)
    }

    fn write(&self, stream: u8, bytes: &[u8]) -> io::Result<()> {
        Ok(self.write(stream, bytes)?)
    }

    fn replace(&self, file: &Path, bytes: &[u8]) -> io::Result<()> {
        Ok(self.replace(&file.to_string_lossy(), bytes)?)
    }

    fn now(&self) -> Duration {
        Duration::from_secs_f64(crate::now() / 1000.0)
    }

    fn run(&self, module: &[u8], entry: &str, arguments: Vec<String>) -> Result<u8, Fault> {
        Ok(self.run(module, entry, arguments)?)
    }

    fn call(&self, module: &[u8], function: &str, arguments: &mut [Elements]) -> Result<Vec<Elements>, Fault> {
        let inputs = arguments.iter().map(|one| self.pack(&one.shape, &one.bytes)).collect();
        let all = self.call(module, function, inputs)?;
        let mut all = all.iter().map(|one| Elements { shape: one.shape(), bytes: one.bytes() });
        arguments.iter_mut().zip(&mut all).for_each(|(argument, after)| *argument = after);
        Ok(all.collect())
    }
}

/// The words start with the program's name. It returns the exit status.
#[wasm_bindgen]
pub fn command(words: Vec<String>, host: Host) -> u8 {
    cli::hosted(terrace::context(), Registry::new(), words, host)
}
