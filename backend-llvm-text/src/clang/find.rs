//! Finds a clang, and runs it.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use terrace_ir::{Diagnostic, Loc, Result};

const OLDEST: u32 = 16;

/// The versions that are looked for by name, as in `clang-19`, from the first down. The export is written for 22.
const NAMED_VERSIONS: [u32; 15] = [22, 21, 20, 19, 18, 17, 16, 23, 24, 25, 26, 27, 28, 29, 30];

/// A clang that is new enough.
#[derive(Clone, Debug)]
pub struct Clang {
    path: PathBuf,
    version: u32,
}

/// The version of LLVM from what `clang --version` prints.
fn parse_version(banner: &str) -> Option<u32> {
    let (vendor, rest) = banner.split_once("clang version ")?;
    let major: u32 = rest.split(|letter: char| !letter.is_ascii_digit()).next()?.parse().ok()?;
    // Apple numbers its releases itself, and each is based on at least the next version of LLVM.
    Some(major + u32::from(vendor.starts_with("Apple")))
}

impl Clang {
    /// The program that `TERRACE_CLANG` names or, without that, the first clang on `PATH` that is version 16 or newer.
    pub fn find() -> Result<Self> {
        let found = match std::env::var_os("TERRACE_CLANG").filter(|path| !path.is_empty()) {
            Some(path) => Self::at(path.into()).map_err(|problem| format!("TERRACE_CLANG is set, but {problem}")),
            None => Self::search(&std::env::var_os("PATH").unwrap_or_default()),
        };
        let help = format!(
            "install clang {OLDEST} or newer and put it on PATH or in TERRACE_CLANG, or use '--backend cranelift'"
        );
        found.map_err(|message| Diagnostic::error(Loc::UNKNOWN, message).with_help(help))
    }

    fn search(folders: &OsStr) -> Result<Self, String> {
        let mut problem = "there is none on PATH".to_owned();
        for version in [None].into_iter().chain(NAMED_VERSIONS.map(Some)) {
            let name = version.map_or("clang".into(), |version| format!("clang-{version}"));
            let Some(path) =
                std::env::split_paths(folders).map(|folder| folder.join(&name)).find(|path| path.is_file())
            else {
                continue;
            };
            // A version in the name saves starting the program, which takes as long as compiling a small one.
            match version.map_or_else(|| Self::at(path.clone()), |version| Ok(Self { path: path.clone(), version })) {
                Ok(clang) => return Ok(clang),
                Err(other) => problem = other,
            }
        }
        Err(format!("the LLVM back end needs clang, but {problem}"))
    }

    fn at(path: PathBuf) -> Result<Self, String> {
        let banner = run(Command::new(&path).arg("--version"))?;
        match parse_version(&banner) {
            Some(version @ OLDEST..) => Ok(Self { path, version }),
            Some(version) => Err(format!("'{}' is version {version}, which is older than {OLDEST}", path.display())),
            None => Err(format!("'{}' does not say that it is clang", path.display())),
        }
    }

    /// The program that is run.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The major version of the LLVM inside it.
    pub fn version(&self) -> u32 {
        self.version
    }

    /// Compiles LLVM IR, and gives `take` the temporary file that clang has made.
    pub(super) fn compile<T>(
        &self,
        text: &str,
        level: u8,
        flags: &[impl AsRef<OsStr>],
        take: impl FnOnce(&Path) -> Result<T, String>,
    ) -> Result<T, String> {
        let (folder, source) = temporary_source(text)?;
        let output = folder.path().join("program.out");
        let mut command = Command::new(&self.path);
        command.args(["-fPIC", "-w", "-fno-crash-diagnostics", &format!("-O{}", level.min(3))]);
        command.args(llvm_flags(text)).args(loads_odd_integers(text).then_some("-fno-vectorize"));
        if let Err(why) = run(command.arg(&source).arg("-o").arg(&output).args(flags)) {
            // LLVM 22 crashes on some short vectors of `i1` that it keeps in AVX-512's mask registers.
            let is_for_x86 = flags.iter().any(|flag| flag.as_ref() == super::EXACT_BF16[0]);
            if !(is_for_x86 && why.contains("error in backend")) || run(command.arg("-mno-avx512f")).is_err() {
                return Err(why);
            }
        }
        take(&output)
    }
}

/// What clang must pass on to LLVM for this text, whatever the target.
pub(super) fn llvm_flags(text: &str) -> impl Iterator<Item = &'static str> {
    // LLVM lowers the matrix intrinsics only on request.
    let flags =
        [(text.contains("@llvm.matrix."), "-enable-matrix"), (casts_to_odd_lanes(text), "-disable-vector-combine")];
    flags.into_iter().filter(|(is_needed, _)| *is_needed).flat_map(|(_, flag)| ["-mllvm", flag])
}

/// Whether an integer such as `i33` is loaded. LLVM 22's loop vectoriser may then never end.
fn loads_odd_integers(text: &str) -> bool {
    let bits = |rest: &str| rest.split_once(',')?.0.parse::<u32>().ok();
    text.split(" = load i").skip(1).filter_map(bits).any(|bits| !bits.is_power_of_two())
}

/// Whether a value is cast to a vector whose lanes are not whole bytes. LLVM 22 may load just some of those lanes, and
/// then take the rest of the last byte to be zero.
fn casts_to_odd_lanes(text: &str) -> bool {
    let bits = |rest: &str| rest.split_once('>')?.0.split_once(" x i")?.1.parse::<u32>().ok();
    text.split(" to <").skip(1).filter_map(bits).any(|bits| !bits.is_multiple_of(8))
}

/// Writes LLVM IR to a file in a new folder, which is removed when it is dropped.
pub(super) fn temporary_source(text: &str) -> Result<(tempfile::TempDir, PathBuf), String> {
    let folder = tempfile::tempdir().map_err(|error| format!("there is no temporary folder: {error}"))?;
    let source = folder.path().join("program.ll");
    std::fs::write(&source, text).map_err(|error| format!("'{}' cannot be written: {error}", source.display()))?;
    Ok((folder, source))
}

/// Runs a command, and returns its output or why it failed.
pub(super) fn run(command: &mut Command) -> Result<String, String> {
    let program = command.get_program().display().to_string();
    let output =
        command.stdin(Stdio::null()).output().map_err(|error| format!("'{program}' cannot be run: {error}"))?;
    if !output.status.success() {
        let errors = String::from_utf8_lossy(&output.stderr);
        return Err(format!("'{program}' failed:\n{}", errors.lines().take(20).collect::<Vec<_>>().join("\n")));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_version_from_each_vendors_banner() {
        assert_eq!(parse_version("Debian clang version 19.1.7 (3)\nTarget: x86_64"), Some(19));
        assert_eq!(parse_version("clang version 23.0.0git"), Some(23));
        assert_eq!(parse_version("Apple clang version 15.0.0 (clang-1500.3.9.4)"), Some(16));
        assert_eq!(parse_version("gcc (Debian 12.2.0) 12.2.0"), None);
    }

    #[test]
    fn finds_a_versioned_name_and_says_when_there_is_none() {
        let folder = tempfile::tempdir().unwrap();
        assert!(Clang::search(folder.path().as_os_str()).unwrap_err().contains("none on PATH"));
        for name in ["clang-14", "clang-17", "clang-19"] {
            std::fs::write(folder.path().join(name), "").unwrap();
        }
        assert_eq!(Clang::search(folder.path().as_os_str()).unwrap().version(), 19);
    }
}
