//! A file as test suites write it: several cases between marker lines, each with the diagnostics that it expects.

use std::fmt::Write;
use std::ops::Range;

use clap::{Args, ValueEnum};

use super::expectations::Expectations;
use super::output::to_stderr;
use super::{Failure, Outcome};
use crate::ir::{self, Context, Diagnostic, SourceId};

const MARKER: &str = "// -----";

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Verified {
    All,
    OnlyExpected,
}

#[derive(Args)]
#[command(next_help_heading = "Test files")]
pub struct Cases {
    /// Treat the parts between marker lines as separate files
    #[arg(long, value_name = "MARKER", num_args = 0..=1, require_equals = true, default_missing_value = MARKER)]
    split_input_file: Option<String>,

    /// The line between the outputs of those parts
    #[arg(long, value_name = "MARKER")]
    output_split_marker: Option<String>,

    /// Succeed if the diagnostics are those that comments such as 'expected-error@+1 {{text}}' ask for
    #[arg(long, value_name = "WHICH", num_args = 0..=1, require_equals = true, default_missing_value = "all")]
    verify_diagnostics: Option<Verified>,
}

/// One part of the input, and where its output goes.
pub struct Case<'a> {
    pub text: Range<usize>,
    pub sink: &'a mut dyn Write,
    /// The warnings and remarks so far.
    pub diagnostics: Vec<Diagnostic>,
}

impl Cases {
    /// Does `process` for each case, and shows or checks its diagnostics. One that fails does not stop the others.
    pub fn for_each(
        &self,
        ctx: &Context,
        source: SourceId,
        sink: &mut dyn Write,
        process: &mut dyn FnMut(&mut Case<'_>) -> ir::Result<()>,
    ) -> Outcome {
        let mut outcome = Ok(());
        for (index, text) in self.split(ctx.source_text(source)).into_iter().enumerate() {
            let marker = self.output_split_marker.as_deref().unwrap_or(MARKER);
            if index > 0 && !marker.is_empty() {
                let _ = writeln!(sink, "{marker}");
            }
            let mut case = Case { text: text.clone(), sink, diagnostics: Vec::new() };
            let mut error = process(&mut case).err();
            let mut diagnostics = case.diagnostics;
            if let Some(verified) = self.verify_diagnostics {
                diagnostics.extend(error);
                let checked = Expectations::read(ctx, source, text)
                    .and_then(|expected| expected.check(ctx, &diagnostics, verified == Verified::All));
                (diagnostics, error) = (Vec::new(), checked.err());
            }
            diagnostics.iter().chain(&error).for_each(|diagnostic| to_stderr(&diagnostic.render(ctx)));
            if error.is_some() {
                outcome = Err(Failure::Reported);
            }
        }
        outcome
    }

    fn split(&self, text: &str) -> Vec<Range<usize>> {
        let marker = self.split_input_file.as_deref().filter(|marker| !marker.is_empty());
        let found = marker.into_iter().flat_map(|marker| text.match_indices(marker));
        let (mut cases, mut start) = (Vec::new(), 0);
        // A longer run of dashes is decoration.
        for (at, marker) in found.filter(|(at, marker)| !text[at + marker.len()..].starts_with('-')) {
            cases.push(start..at);
            // What follows a marker that starts a comment is part of that comment.
            start = if marker.starts_with(['/', ';']) { at } else { at + marker.len() };
        }
        cases.push(start..text.len());
        cases
    }
}
