//! Collects the edits of one round of rules.

use std::fmt::Display;
use std::ops::Range;

use rustc_hash::FxHashSet;

use crate::outline::Op;
use crate::text::{Piece, Text};
use crate::tokens::Kind;

pub(crate) struct Editor<'e, 't> {
    text: &'e Text<'t>,
    edits: Vec<(Range<usize>, String)>,
    /// Where older syntax was found, and how a message names it.
    pub findings: Vec<(usize, String)>,
    /// The names of all values, once a new one is needed.
    names: Option<FxHashSet<&'t str>>,
    next_name: usize,
}

impl<'e, 't> Editor<'e, 't> {
    pub fn new(text: &'e Text<'t>) -> Self {
        Self { text, edits: Vec::new(), findings: Vec::new(), names: None, next_name: 0 }
    }

    /// Runs a rule. If it edits anything, the older syntax that `subject` names is noted at the token `at`.
    pub fn attempt(&mut self, at: usize, subject: impl FnOnce() -> String, rule: impl FnOnce(&mut Self) -> Option<()>) {
        let before = self.edits.len();
        if rule(self).is_none() {
            self.edits.truncate(before);
        } else if self.edits.len() > before {
            self.findings.push((self.text.tokens[at].start, subject()));
        }
    }

    /// The edits in order. Of two that overlap, which only malformed text leads to, the first is kept.
    pub fn edits(&mut self) -> impl Iterator<Item = (Range<usize>, &str)> {
        self.edits.sort_by_key(|(range, _)| (range.start, range.end));
        let mut end = 0;
        self.edits.retain(|(range, _)| (range.start >= end).then(|| end = range.end).is_some());
        self.edits.iter().map(|(range, text)| (range.clone(), text.as_str()))
    }

    pub fn is_unchanged(&self) -> bool {
        self.edits.is_empty()
    }

    pub fn replace(&mut self, piece: Piece<'t>, new: impl Display) {
        self.edits.push((self.text.bytes(piece.first, piece.end), new.to_string()));
    }

    pub fn replace_token(&mut self, at: usize, new: impl Display) {
        self.replace(self.text.piece(at, at + 1), new);
    }

    /// Inserts text right after the token before `end`.
    pub fn insert(&mut self, end: usize, new: impl Display) {
        self.replace(self.text.piece(end, end), new);
    }

    /// Removes tokens, and the space before them unless that holds a comment.
    pub fn remove(&mut self, first: usize, end: usize) {
        let (tokens, before) = (self.text.bytes(first, end), self.text.bytes(first, first).start);
        let is_blank = self.text.source[before..tokens.start].trim().is_empty();
        self.edits.push((if is_blank { before } else { tokens.start }..tokens.end, String::new()));
    }

    /// Removes an item of a list, and a comma next to it.
    pub fn remove_item(&mut self, item: Piece<'t>) {
        match (self.text.token_before(item.first), self.text.token(item.end)) {
            (",", _) => self.remove(item.first - 1, item.end),
            (_, ",") => self.replace(self.text.piece(item.first, item.end + 2), self.text.token(item.end + 1)),
            _ => self.remove(item.first, item.end),
        }
    }

    pub fn rename(&mut self, op: &Op<'t>, name: &str) {
        let quote = if op.is_generic { "\"" } else { "" };
        self.replace_token(op.name_token(), format_args!("{quote}{name}{quote}"));
    }

    /// Replaces an op's name and all that follows it.
    pub fn rewrite(&mut self, op: &Op<'t>, new: impl Display) {
        self.replace(self.text.piece(op.name_token(), op.rest.end), new);
    }

    /// What puts something on a line of its own beside this token: the file's line break and the line's indentation.
    /// A space if the token does not start its line.
    pub fn line_break(&self, at: usize) -> &'t str {
        let gap = &self.text.source[self.text.bytes(at, at).start..self.text.bytes(at, at + 1).start];
        gap.rfind('\n').map_or(" ", |newline| &gap[newline - usize::from(gap[..newline].ends_with('\r'))..])
    }

    /// A value's name that the text does not have.
    pub fn fresh_name(&mut self, stem: &str) -> String {
        let text = self.text;
        let values = (0..text.tokens.len()).filter(|&at| text.is(at, Kind::Value));
        let names = self.names.get_or_insert_with(|| values.map(|at| text.token(at)).collect());
        loop {
            self.next_name += 1;
            let name = format!("%{stem}_{}", self.next_name);
            if !names.contains(name.as_str()) {
                return name;
            }
        }
    }

    /// Puts another op before `op`, and returns the name of its result.
    pub fn define(&mut self, op: &Op<'t>, stem: &str, definition: impl Display) -> String {
        let (name, start) = (self.fresh_name(stem), self.text.tokens[op.first].start);
        self.edits.push((start..start, format!("{name} = {definition}{}", self.line_break(op.first))));
        name
    }

    pub fn define_index(&mut self, op: &Op<'t>, value: impl Display) -> String {
        self.define(op, &format!("c{value}"), format_args!("arith.constant {value} : index"))
    }
}
