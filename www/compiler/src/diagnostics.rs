//! Diagnostics with their places as JavaScript counts them.

use serde_json::{Value as Json, json};
use terrace::ir::{Context, Diagnostic, Loc, Severity};

/// The caller's text.
pub struct Lines<'a> {
    ctx: &'a Context,
    name: &'a str,
    /// Each line without its line break, and the index in the string at which it starts.
    lines: Vec<(&'a str, usize)>,
}

fn units(text: &str) -> usize {
    text.chars().map(char::len_utf16).sum()
}

impl<'a> Lines<'a> {
    pub fn new(ctx: &'a Context, name: &'a str, text: &'a str) -> Self {
        // The context drops a byte order mark, so its columns do not count one.
        let (mut next, text) = text.strip_prefix('\u{feff}').map_or((0, text), |rest| (1, rest));
        let with_start = |line: &'a str| {
            let start = next;
            next += units(line) + 1;
            (line.strip_suffix('\r').unwrap_or(line), start)
        };
        Self { ctx, name, lines: text.split('\n').map(with_start).collect() }
    }

    /// Leaves out the diagnostics that are joined to this one.
    pub fn describe(&self, diagnostic: &Diagnostic) -> Json {
        let notes = diagnostic.notes().map(|(loc, message)| json!({ "message": message, "range": self.range(loc) }));
        json!({
            "severity": diagnostic.severity().word(),
            "message": diagnostic.message(),
            "range": self.range(diagnostic.loc()),
            "notes": Vec::from_iter(notes),
            "help": diagnostic.help(),
            "rendered": alone(diagnostic).render(self.ctx),
        })
    }

    fn range(&self, loc: Loc) -> Option<Json> {
        let at = loc.position(self.ctx).filter(|at| at.file == self.name)?;
        let &(line, offset) = self.lines.get((at.line as usize).checked_sub(1)?)?;
        let (before, rest) = line.split_at(line.floor_char_boundary(at.column.saturating_sub(1) as usize));
        let position = |index: usize| json!({ "line": at.line, "column": index + 1, "offset": offset + index });
        let start = units(before);
        Some(json!({ "start": position(start), "end": position(start + units(first_token(rest))) }))
    }
}

/// A string, a name with its sigil, or one character.
fn first_token(text: &str) -> &str {
    let is_in_name = |letter: char| letter.is_ascii_alphanumeric() || "_.$".contains(letter);
    let length = match text.chars().next() {
        Some('"') => text[1..].find('"').map(|inside| inside + 2),
        Some(first) if is_in_name(first) || "%@^#!-".contains(first) => {
            text[1..].find(|letter| !is_in_name(letter)).map(|rest| rest + 1)
        }
        first => first.map(char::len_utf8),
    };
    &text[..length.unwrap_or(text.len())]
}

fn alone(diagnostic: &Diagnostic) -> Diagnostic {
    let (loc, message) = (diagnostic.loc(), diagnostic.message());
    let bare = match diagnostic.severity() {
        Severity::Warning => Diagnostic::warning(loc, message),
        Severity::Remark => Diagnostic::remark(loc, message),
        _ => Diagnostic::error(loc, message),
    };
    let noted = diagnostic.notes().fold(bare, |copy, (loc, note)| copy.with_note(loc, note));
    diagnostic.help().into_iter().fold(noted, Diagnostic::with_help)
}
