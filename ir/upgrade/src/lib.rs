//! Respells the MLIR text of 2019 and later as today's, so that the parser needs to know only that.
//!
//! It edits the text in place: comments, names and layout stay, and today's syntax is not touched. It has no grammar.
//! `tokens` splits the text, `outline` finds the ops in it, and each of the `rules` recognises one older form.

mod editor;
mod outline;
mod rules;
mod text;
mod tokens;

use std::ops::Range;

use terrace_ir::{Context, Diagnostic, Loc, Result, SourceId};

use crate::editor::Editor;
use crate::outline::Outline;
use crate::text::Text;

/// Returns a source with a range of `source` in today's spelling. Its locations are shown in the original text.
///
/// Linalg views and typed pointers stay what they are. What it does not recognise is left for the parser to report.
pub fn respell(ctx: &Context, source: SourceId, range: Range<usize>) -> SourceId {
    respell_and_list(ctx, source, range).0
}

/// Also gives the places of older syntax, and how a message names each.
fn respell_and_list(ctx: &Context, source: SourceId, range: Range<usize>) -> (SourceId, Vec<(Loc, String)>) {
    let is_whole = range == (0..ctx.source_text(source).len());
    let mut source = if is_whole { source } else { ctx.add_edited_source(source, range, []) };
    let (mut text, mut findings) = (Text::new(ctx.source_text(source)), Vec::new());
    for round in rules::ROUNDS {
        let mut editor = Editor::new(&text);
        round(&rules::Input { ctx, text: &text, outline: &Outline::new(&text) }, &mut editor);
        if !editor.is_unchanged() {
            findings.extend(editor.findings.drain(..).map(|(offset, subject)| (Loc::at(source, offset), subject)));
            source = ctx.add_edited_source(source, 0..text.source.len(), editor.edits());
            text = Text::new(ctx.source_text(source));
        }
    }
    (source, findings)
}

/// Adds to an error from reading a range of `source` which older syntax has caused it, if any has. `read` must do to a
/// whole source what gave the error.
pub fn explain(
    ctx: &Context,
    source: SourceId,
    range: Range<usize>,
    error: Diagnostic,
    read: impl FnOnce(SourceId) -> Result<()>,
) -> Diagnostic {
    let place = |loc: Loc| loc.position(ctx).map(|at| (at.line, at.column));
    let ((respelled, findings), at) = (respell_and_list(ctx, source, range), place(error.loc()));
    let Some((line, column)) = at else { return error };
    let distance = |(loc, _): &&(Loc, String)| {
        place(*loc)
            .map(|(own_line, own_column)| (own_line > line, own_line.abs_diff(line), own_column.abs_diff(column)))
    };
    let Some((_, subject)) = findings.iter().min_by_key(distance) else { return error };
    if read(respelled).is_err_and(|left| left.message() == error.message() && place(left.loc()) == at) {
        return error;
    }
    let flag = "pass '--upgrade' to read older syntax, or rewrite the file with 'terrace upgrade'";
    let explained = Diagnostic::error(error.loc(), format!("{error}; {subject} is older MLIR syntax"))
        .with_help(error.help().map_or_else(|| flag.to_owned(), |help| format!("{flag}\nhelp: {help}")));
    error.notes().fold(explained, |explained, (loc, note)| explained.with_note(loc, note))
}
