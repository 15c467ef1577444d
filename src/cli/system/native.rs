//! The operating system.

use std::fs::{File, Permissions};
pub use std::io::stderr;
use std::io::{self, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
pub use std::time::Instant;

use tempfile::NamedTempFile;

/// A file, or else standard input.
pub fn read(file: Option<&Path>) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.map_or_else(|| io::stdin().read_to_end(&mut bytes).map(|_| bytes), std::fs::read)
}

/// As [`read`], as a stream with its size, or 0 if that is not known.
pub fn open(file: Option<&Path>) -> io::Result<(Box<dyn Read>, usize)> {
    let Some(file) = file.map(File::open).transpose()? else { return Ok((Box::new(io::stdin().lock()), 0)) };
    let size = file.metadata().ok().filter(|metadata| metadata.is_file()).map_or(0, |metadata| metadata.len());
    Ok((Box::new(file), size as usize))
}

pub fn stdout() -> impl Write {
    io::stdout().lock()
}

/// Shows the help, the version or a mistake in the arguments.
pub fn show(message: &clap::Error) -> io::Result<()> {
    message.print()
}

/// What is to replace a file.
pub enum Draft {
    Beside(NamedTempFile, PathBuf),
    /// What is no plain file is written directly.
    Direct(File),
}

impl Draft {
    /// It has the permissions that the file has, or that a new one would get.
    pub fn new(file: &Path, executable: bool) -> io::Result<Self> {
        // Follow a link, so that the file is replaced and not the link.
        let path = file.canonicalize().unwrap_or_else(|_| file.into());
        if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
            return File::create(&path).map(Self::Direct);
        }
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let draft = tempfile::Builder::new().make_in(folder, |name| File::create_new(name))?;
        if let Ok(old) = path.metadata() {
            draft.as_file().set_permissions(old.permissions())?;
        }
        if executable {
            // Whoever may read it may run it.
            let mode = draft.as_file().metadata()?.permissions().mode();
            draft.as_file().set_permissions(Permissions::from_mode(mode | (mode & 0o444) >> 2))?;
        }
        Ok(Self::Beside(draft, path))
    }

    pub fn stream(&mut self) -> &mut dyn Write {
        match self {
            Self::Beside(draft, _) => draft.as_file_mut(),
            Self::Direct(file) => file,
        }
    }

    pub fn persist(self) -> io::Result<()> {
        let Self::Beside(draft, path) = self else { return Ok(()) };
        draft.persist(path).map(drop).map_err(|error| error.error)
    }
}

/// Makes room in this thread's heap. On any thread but the first, glibc makes a system call for each page that the heap
/// grows by, unless it has once been that large. Only the first page of each block is touched.
pub fn widen_heap() {
    const BLOCK: usize = 1 << 20;
    let block = |size| std::hint::black_box(Vec::<u8>::with_capacity(size));
    // Once a mapped block has been freed, smaller ones come from the heap.
    drop(block(BLOCK + BLOCK / 16));
    drop([BLOCK; 8].map(block));
}
