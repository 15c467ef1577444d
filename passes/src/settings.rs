//! What a user chooses about the default pipeline.

/// How a module is lowered and optimised. A number converts to the settings with that level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Settings {
    /// The optimisation level, from 0 to 3. The default is 2.
    pub level: u8,
    /// Keeps every float operation and their order, even in a linalg reduction or under fast-math flags.
    pub strict_fp: bool,
    /// Makes the program check its indices, its shapes and its buffers' lifetimes, and stop at the first that is wrong.
    pub checked: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self { level: 2, strict_fp: false, checked: false }
    }
}

impl From<u8> for Settings {
    fn from(level: u8) -> Self {
        Self { level, ..Self::default() }
    }
}
