//! Why compiled code stopped early.

use std::fmt;

/// Compiled code stopped before it returned: an assertion failed, it divided by zero, called `abort` or `exit`, or
/// the hardware refused an instruction.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fault {
    /// What went wrong, without the place.
    pub message: String,
    /// The place in the program's source, if the program said where.
    pub location: Option<FaultLocation>,
    /// The address of the instruction that the hardware refused. A back end may know its place in the source.
    pub instruction: Option<usize>,
    /// The status that the program passed to `exit`, if that is how it stopped.
    pub exit_status: Option<i32>,
}

/// A place in a program's source. Lines and columns count from 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FaultLocation {
    /// The source's name when it was compiled.
    pub file: String,
    /// The line.
    pub line: u64,
    /// The column, in bytes.
    pub column: u64,
}

impl Fault {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), location: None, instruction: None, exit_status: None }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(FaultLocation { file, line, column }) = &self.location {
            write!(f, "{file}:{line}:{column}: ")?;
        }
        write!(f, "error: {}", self.message)
    }
}

impl std::error::Error for Fault {}
