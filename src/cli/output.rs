//! Writing the output, so that a file is replaced only on success.

use std::fmt;
use std::io::{self, ErrorKind, Write};
use std::path::PathBuf;

use clap::Args;

use super::system::{self, Draft};
use super::{Failure, Outcome};

#[derive(Args)]
pub struct Output {
    /// The output; '-' is standard output
    #[arg(short, value_name = "FILE", default_value = "-")]
    output: PathBuf,
}

/// There is nowhere to report a failure of this.
pub fn to_stderr(text: &str) {
    let _ = system::stderr().write_all(text.as_bytes());
}

/// Lets the printers, which know no I/O, write to a stream, and keeps the error that they cannot carry.
struct TextSink<'a> {
    stream: &'a mut dyn Write,
    error: Option<io::Error>,
}

impl fmt::Write for TextSink<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.stream.write_all(text.as_bytes()).map_err(|error| {
            self.error.get_or_insert(error);
            fmt::Error
        })
    }
}

/// Replaces several files, and none of them unless all can be written.
pub fn write_together(files: &[(&std::path::Path, Vec<u8>)]) -> Outcome {
    let mut drafts = Vec::new();
    for (path, bytes) in files {
        let output = Output { output: path.into() };
        drafts.extend(output.draft(false, |stream| output.fill(stream, bytes))?.map(|draft| (output, draft)));
    }
    drafts.into_iter().try_for_each(|(output, draft)| output.persist(draft))
}

impl Output {
    /// Runs `produce`, which need not look at errors in writing.
    pub fn write(&self, produce: impl FnOnce(&mut dyn fmt::Write) -> Outcome) -> Outcome {
        self.replace(false, |stream| {
            let mut sink = TextSink { stream, error: None };
            let outcome = produce(&mut sink);
            sink.error.map_or_else(|| sink.stream.flush(), Err).map_err(|error| self.failure(error))?;
            outcome
        })
    }

    #[cfg(feature = "build")]
    pub fn write_bytes(&self, bytes: &[u8], executable: bool) -> Outcome {
        self.replace(executable, |stream| self.fill(stream, bytes))
    }

    pub fn is_standard_output(&self) -> bool {
        self.output.as_os_str() == "-"
    }

    fn replace(&self, executable: bool, fill: impl FnOnce(&mut dyn Write) -> Outcome) -> Outcome {
        self.draft(executable, fill)?.map_or(Ok(()), |draft| self.persist(draft))
    }

    /// Fills a file that is to replace the output. None for standard output, which is written directly.
    fn draft(&self, executable: bool, fill: impl FnOnce(&mut dyn Write) -> Outcome) -> Outcome<Option<Draft>> {
        if self.is_standard_output() {
            return fill(&mut system::stdout()).map(|()| None);
        }
        let mut draft = Draft::new(&self.output, executable).map_err(|error| self.failure(error))?;
        fill(draft.stream()).map(|()| Some(draft))
    }

    fn persist(&self, draft: Draft) -> Outcome {
        draft.persist().map_err(|error| self.failure(error))
    }

    fn fill(&self, stream: &mut dyn Write, bytes: &[u8]) -> Outcome {
        stream.write_all(bytes).and_then(|()| stream.flush()).map_err(|error| self.failure(error))
    }

    fn failure(&self, error: io::Error) -> Failure {
        let file = (!self.is_standard_output()).then(|| format!("'{}'", self.output.display()));
        failure(error, file.as_deref().unwrap_or("the output"))
    }
}

/// What an error in writing to `destination` means for the command.
pub fn failure(error: io::Error, destination: &str) -> Failure {
    match error.kind() {
        ErrorKind::BrokenPipe => Failure::OutputClosed,
        _ => Failure::Error(format!("cannot write {destination}: {error}")),
    }
}
