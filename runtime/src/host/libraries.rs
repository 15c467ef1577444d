//! Finds the symbols that a program uses and does not define.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use libloading::os::unix::{Library, RTLD_GLOBAL, RTLD_LAZY};

/// MLIR's libraries whose functions are built in.
const BUILT_IN: [&str; 4] = ["mlir_runner_utils", "mlir_c_runner_utils", "mlir_float16_utils", "mlir_async_runtime"];

/// The process itself, which has libc, and libm, which a Rust program may not have loaded.
static SYSTEM: LazyLock<Vec<Library>> = LazyLock::new(|| {
    // SAFETY: the system's maths library has no initialiser with requirements.
    let libm = unsafe { Library::new("libm.so.6") };
    [Library::this()].into_iter().chain(libm).collect()
});

/// Where a program's external symbols come from: the runtime's built-in functions, then the libraries that were
/// loaded, in order, then libc and libm, and last the linalg library, which users may thus replace. It must outlive
/// the code that uses them.
#[derive(Debug, Default)]
pub struct Symbols {
    libraries: Vec<(PathBuf, Library)>,
}

/// Who supplies a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provider {
    /// The runtime alone.
    Runtime,
    /// The runtime, in place of a function that C's libraries have too.
    RuntimeOrSystem,
    /// A library that was loaded, libc or libm.
    Library,
}

/// Whether a built-in function is one of C's or of its compiler's helpers. Those for `bfloat` are too new to count on.
fn is_in_system(name: &str) -> bool {
    const REPLACED: [&str; 8] = ["malloc", "calloc", "realloc", "aligned_alloc", "free", "abort", "exit", "atexit"];
    REPLACED.contains(&name) || name.starts_with("__") && !name.contains("bf")
}

/// A shared library could not be loaded.
#[derive(Debug)]
pub struct LoadError {
    path: PathBuf,
    cause: libloading::Error,
}

impl Symbols {
    /// Adds a shared library. One of MLIR's own runtime libraries is skipped and need not exist, as its functions are
    /// built in.
    ///
    /// # Safety
    /// Loading a library runs its initialisers.
    pub unsafe fn load(&mut self, path: &Path) -> Result<(), LoadError> {
        let file = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
        let stem = file.strip_prefix("lib").unwrap_or(file).split('.').next().unwrap_or_default();
        if BUILT_IN.contains(&stem) {
            return Ok(());
        }
        // A bare name means the file in the working directory if there is one; otherwise the system searches for it.
        let target = path.canonicalize().unwrap_or_else(|_| path.into());
        // SAFETY: the caller vouches for the library.
        let library = unsafe { Library::open(Some(&target), RTLD_LAZY | RTLD_GLOBAL) };
        self.libraries.push((target, library.map_err(|cause| LoadError { path: path.into(), cause })?));
        Ok(())
    }

    /// The libraries that were loaded: each one's absolute path, or the name that the system found it by.
    pub fn library_paths(&self) -> impl Iterator<Item = &Path> {
        self.libraries.iter().map(|(path, _)| path.as_path())
    }

    /// The address of the function or variable with this name.
    pub fn resolve(&self, name: &str) -> Option<*const u8> {
        self.find(name).map(|(address, _)| address)
    }

    /// Where [`Self::resolve`] finds this name.
    pub fn provider(&self, name: &str) -> Option<Provider> {
        self.find(name).map(|(_, provider)| provider)
    }

    fn find(&self, name: &str) -> Option<(*const u8, Provider)> {
        if let Some(address) = crate::builtins::lookup(name) {
            return Some((address, if is_in_system(name) { Provider::RuntimeOrSystem } else { Provider::Runtime }));
        }
        let mut libraries = self.libraries.iter().map(|(_, library)| library).chain(SYSTEM.iter());
        // SAFETY: the symbol is taken only as an address.
        let found = libraries.find_map(|library| unsafe { library.get::<*const u8>(name.as_bytes()) }.ok());
        match found {
            Some(symbol) => Some((*symbol, Provider::Library)),
            None => crate::builtins::linalg::lookup(name).map(|address| (address, Provider::Runtime)),
        }
    }
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cannot load the shared library '{}': {}", self.path.display(), self.cause)
    }
}

impl std::error::Error for LoadError {}
