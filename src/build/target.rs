//! The systems that Terrace builds for.

use std::fmt;
use std::str::FromStr;

use terrace_dialect_llvm::linking::Architecture;

/// A system that Terrace makes objects for. It is parsed from a triple such as `aarch64-linux-gnu`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Target(pub(super) Architecture);

impl Target {
    /// Linux on x86-64.
    pub const X86_64_LINUX: Self = Self(Architecture::X86_64);
    /// Linux on AArch64.
    pub const AARCH64_LINUX: Self = Self(Architecture::Aarch64);
    /// This machine, if it is one of those.
    pub const HOST: Option<Self> = match (cfg!(target_os = "linux"), cfg!(target_arch = "aarch64")) {
        (true, true) => Some(Self::AARCH64_LINUX),
        (true, false) => Some(Self::X86_64_LINUX),
        (false, _) => None,
    };
}

impl FromStr for Target {
    type Err = String;

    fn from_str(triple: &str) -> Result<Self, String> {
        let (processor, system) = triple.split_once('-').filter(|_| triple != "x86-64").unwrap_or((triple, "linux"));
        let is_linux = system.contains("linux")
            && system.split('-').all(|word| ["unknown", "pc", "none", "linux", "gnu", "musl"].contains(&word));
        match processor {
            "x86_64" | "x86-64" | "amd64" if is_linux => Ok(Self::X86_64_LINUX),
            "aarch64" | "arm64" if is_linux => Ok(Self::AARCH64_LINUX),
            _ => Err(format!("Terrace builds for {} and {}", Self::X86_64_LINUX, Self::AARCH64_LINUX)),
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.triple())
    }
}
