//! Located errors and how they are shown.

use std::fmt::{self, Write};

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::{Context, Loc};

/// A value, or by default the [`Diagnostic`] that says why there is none.
pub type Result<T, E = Diagnostic> = std::result::Result<T, E>;

/// How many of the errors that were found together [`Diagnostic::render`] shows.
const MAX_SHOWN: usize = 10;

/// How much a [`Diagnostic`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Severity {
    /// The work cannot go on.
    Error,
    /// The work goes on, but the result may not be what was meant.
    Warning,
    /// Information that was asked for.
    Remark,
}

impl Severity {
    /// The word that a message starts with.
    pub fn word(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Remark => "remark",
        }
    }
}

/// An error, a warning or a remark with its place in the source. [`Self::render`] gives the text for users.
///
/// ```
/// let ctx = terrace_ir::Context::new();
/// let source = ctx.add_source("broken.mlir", "module { ] }");
/// let error = terrace_ir::parse(&ctx, source, Default::default()).expect_err("the bracket is stray");
/// assert!(error.render(&ctx).contains("broken.mlir:1:"));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic(Box<Parts>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Parts {
    severity: Severity,
    loc: Loc,
    message: String,
    notes: Vec<(Loc, String)>,
    help: Option<String>,
    /// Errors that were found at the same time, in other functions.
    others: Vec<Diagnostic>,
}

/// Returns an error at a [`Loc`], with a `format!` message.
#[macro_export]
macro_rules! bail {
    ($loc:expr, $($message:tt)+) => {
        return Err($crate::Diagnostic::error($loc, format!($($message)+)))
    };
}

/// Returns an error about an op unless the condition holds: `ensure!(condition, body, op, "needs ...")`.
/// The message is put after the op's name.
#[macro_export]
macro_rules! ensure {
    ($condition:expr, $body:expr, $op:expr, $($message:tt)+) => {
        if !$condition {
            return Err($body.error($op, format!($($message)+)));
        }
    };
}

impl Diagnostic {
    /// A fault at `loc`. Nothing is shown until the caller renders it.
    #[cold]
    pub fn error(loc: Loc, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, loc, message.into())
    }

    /// Like [`Self::error`], with the severity of a warning.
    pub fn warning(loc: Loc, message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, loc, message.into())
    }

    /// Like [`Self::error`], with the severity of a remark.
    pub fn remark(loc: Loc, message: impl Into<String>) -> Self {
        Self::new(Severity::Remark, loc, message.into())
    }

    fn new(severity: Severity, loc: Loc, message: String) -> Self {
        Self(Box::new(Parts { severity, loc, message, notes: Vec::new(), help: None, others: Vec::new() }))
    }

    /// Fails if there is any error: with the first, which carries the others.
    pub fn join(errors: impl IntoIterator<Item = Self>) -> Result<()> {
        let mut errors = errors.into_iter();
        let Some(mut first) = errors.next() else { return Ok(()) };
        for mut error in errors {
            let others = std::mem::take(&mut error.0.others);
            first.0.others.extend(std::iter::once(error).chain(others));
        }
        Err(first)
    }

    /// This diagnostic, and those [joined](Self::join) to it.
    pub fn all(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(&self.0.others)
    }

    /// Whether it is an error, a warning or a remark.
    pub fn severity(&self) -> Severity {
        self.0.severity
    }

    /// Adds a second place that explains the error.
    #[must_use]
    pub fn with_note(mut self, loc: Loc, message: impl Into<String>) -> Self {
        self.0.notes.push((loc, message.into()));
        self
    }

    /// Says how to fix the error.
    #[must_use]
    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    /// Suggests the candidate that `wrong` is probably a misspelling of, if there is one.
    #[must_use]
    pub fn with_suggestion<'a>(self, wrong: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        match closest_match(wrong, candidates) {
            Some(right) => self.with_help(format!("did you mean '{right}'?")),
            None => self,
        }
    }

    /// Places an error that has no location yet.
    #[must_use]
    pub fn or_at(mut self, loc: Loc) -> Self {
        if self.0.loc == Loc::UNKNOWN {
            self.0.loc = loc;
        }
        self
    }

    /// The place of the main message; each note has its own.
    pub fn loc(&self) -> Loc {
        self.0.loc
    }

    /// The main message alone, without its place or notes.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The place and the text of each note.
    pub fn notes(&self) -> impl Iterator<Item = (Loc, &str)> {
        self.0.notes.iter().map(|(loc, message)| (*loc, message.as_str()))
    }

    /// The suggested fix, if there is one.
    pub fn help(&self) -> Option<&str> {
        self.0.help.as_deref()
    }

    /// `FILE:LINE:COL: error: ...`, the source line, the notes and the fix; then the same for the first few of those
    /// joined to it.
    pub fn render(&self, ctx: &Context) -> String {
        let mut out = String::new();
        for one in self.all().take(MAX_SHOWN) {
            render_part(&mut out, ctx, one.loc(), one.severity().word(), one.message());
            for (loc, message) in one.notes() {
                render_part(&mut out, ctx, loc, "note", message);
            }
            if let Some(help) = one.help() {
                render_part(&mut out, ctx, Loc::UNKNOWN, "help", help);
            }
        }
        if let hidden @ 1.. = self.all().skip(MAX_SHOWN).count() {
            render_part(&mut out, ctx, Loc::UNKNOWN, "note", &format!("and {}", plural(hidden, "more error")));
        }
        out
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message())
    }
}

impl std::error::Error for Diagnostic {}

fn render_part(out: &mut String, ctx: &Context, loc: Loc, level: &str, message: &str) {
    let position = loc.position(ctx);
    if let Some(position) = position {
        let _ = write!(out, "{position}: ");
    }
    let _ = writeln!(out, "{level}: {message}");
    if let (Some(position), Some((line, column))) = (position, loc.line_text(ctx)) {
        let _ = writeln!(out, "{}", snippet(line, position.line as usize, column));
    }
}

/// The line, with the word at `column` underlined.
fn snippet(line: &str, number: usize, column: usize) -> String {
    // A line can hold megabytes of constants; the renderer trims what remains to its width.
    const WINDOW: usize = 200;
    let column = line.floor_char_boundary(column);
    let from = line.floor_char_boundary(column.saturating_sub(WINDOW));
    let shown = &line[from..line.floor_char_boundary(column + WINDOW)];
    let start = column - from;
    let mut rest = shown[start..].chars();
    let first = rest.next().map_or(0, char::len_utf8);
    let word = rest.take_while(|&c| c.is_ascii_alphanumeric() || c == '_' || c == '.').count();
    let mark = AnnotationKind::Primary.span(start..start + first + word);
    let snippet = Snippet::source(shown).line_start(number).fold(false).annotation(mark);
    Renderer::plain().render(&[Group::with_level(Level::ERROR).element(snippet)])
}

/// The candidate nearest to `wrong`, if it is near enough to be a likely misspelling.
pub fn closest_match<'a>(wrong: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let limit = (wrong.len() / 4).clamp(1, 4);
    let near = candidates.into_iter().filter(|candidate| candidate.len().abs_diff(wrong.len()) <= limit);
    let (distance, best) = near.map(|candidate| (strsim::damerau_levenshtein(wrong, candidate), candidate)).min()?;
    (distance <= limit).then_some(best)
}

/// Names a character that a message cannot simply quote, such as those that come with text pasted from a page:
/// "a curly quote (U+201C)". None for ordinary ASCII.
pub fn describe_character(character: char) -> Option<String> {
    let name = match character {
        '\u{a0}' | '\u{202f}' => "a non-breaking space",
        '\u{2000}'..='\u{200a}' | '\u{3000}' => "a typographic space",
        '\u{200b}'..='\u{200d}' | '\u{2060}' | '\u{feff}' => "an invisible character",
        '\u{2018}' | '\u{2019}' | '\u{201c}' | '\u{201d}' => "a curly quote",
        '\u{2010}'..='\u{2015}' | '\u{2212}' => "a typographic dash",
        _ if character.is_control() => "a control character",
        _ if !character.is_ascii() => "a character outside ASCII",
        _ => return None,
    };
    Some(format!("{name} (U+{:04X})", u32::from(character)))
}

/// A count with its noun, for messages: "1 operand", "2 operands".
pub fn plural(count: usize, noun: &str) -> String {
    match (count, noun) {
        (1, _) => format!("1 {noun}"),
        (_, "index") => format!("{count} indices"),
        _ => format!("{count} {noun}s"),
    }
}
