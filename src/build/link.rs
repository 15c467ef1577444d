//! Runs the system's linker, through its C compiler, which knows where the C library and its start files are.

use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::process::{Command, Stdio};

use terrace_dialect_llvm::linking::Object;
use terrace_runtime::{ARCHIVE, Symbols};

pub(super) fn executable(objects: [Object; 2], symbols: &Symbols) -> Result<Vec<u8>, String> {
    // A library may leave symbols to be found when it is loaded, as it may under the JIT.
    link(&objects, true, symbols, &["-Wl,--allow-shlib-undefined"])
}

pub(super) fn shared_library(object: Object, symbols: &Symbols) -> Result<Vec<u8>, String> {
    // Its functions call each other, whatever else the process defines, and the runtime is its own affair.
    let mut flags = vec!["-shared", "-Wl,-Bsymbolic-functions,--exclude-libs,ALL"];
    // The runtime's threads and signal handlers outlive a `dlclose`.
    let needs_runtime = object.needs_runtime;
    flags.extend(needs_runtime.then_some("-Wl,-z,nodelete"));
    link(&[object], needs_runtime, symbols, &flags)
}

fn link(objects: &[Object], with_runtime: bool, symbols: &Symbols, flags: &[&str]) -> Result<Vec<u8>, String> {
    let driver = std::env::var_os("TERRACE_CC").filter(|name| !name.is_empty()).unwrap_or_else(|| "cc".into());
    let unwritable = |error: io::Error| format!("cannot write the linker's input in a temporary folder: {error}");
    let folder = tempfile::tempdir().map_err(unwritable)?;
    let write = |name: &str, bytes: &[u8]| {
        let path = folder.path().join(name);
        std::fs::write(&path, bytes).map(|()| path).map_err(unwritable)
    };

    let (mut command, output) = (Command::new(&driver), folder.path().join("linked"));
    command.args(flags).arg("-Wl,--gc-sections,--strip-debug").arg("-o").arg(&output);
    for (index, object) in objects.iter().enumerate() {
        command.arg(write(&format!("{index}.o"), &object.bytes)?);
    }
    command.arg("-Wl,--no-as-needed");
    symbols.library_paths().for_each(|library| _ = command.args(library_arguments(library)));
    // The maths library comes before the runtime, which has fallbacks for some of its functions.
    command.args(["-Wl,--as-needed", "-lm"]);
    if with_runtime {
        command.arg(write("libterrace_runtime.a", ARCHIVE)?).args(["-lm", "-ldl", "-lpthread"]);
    }

    let driver = driver.display();
    let finished = command.stdin(Stdio::null()).output().map_err(|error| {
        format!("linking needs the system's C compiler, and '{driver}' cannot be run: {error}; install gcc, or name another in TERRACE_CC")
    })?;
    if !finished.status.success() {
        let errors = String::from_utf8_lossy(&finished.stderr);
        return Err(format!("'{driver}' cannot link:\n{}", Vec::from_iter(errors.lines().take(20)).join("\n")));
    }
    std::fs::read(output).map_err(|error| format!("'{driver}' left no output: {error}"))
}

/// Links a library, and has the loader look for it where it is now. The path is absolute, or a name to search for.
fn library_arguments(library: &Path) -> Vec<OsString> {
    let to_linker = |argument: OsString| ["-Xlinker".into(), argument];
    let joined = |flag: &str, path: &Path| OsString::from_iter([flag.as_ref(), path.as_os_str()]);
    match library.parent().filter(|_| library.is_absolute()) {
        Some(folder) => [to_linker(library.into()), to_linker(joined("-rpath=", folder))].concat(),
        None => vec![joined("-l:", library)],
    }
}
