//! Finds where ops start and end, without knowing their syntax.

use rustc_hash::FxHashMap;

use crate::text::{Piece, Text};
use crate::tokens::Kind;

#[derive(Clone, Copy)]
pub(crate) struct Op<'t> {
    /// The number of the token at which it starts: its first result, or else its name.
    pub first: usize,
    /// Without the quotes of the generic form.
    pub name: &'t str,
    pub is_generic: bool,
    /// All that follows the name, but for a location.
    pub rest: Piece<'t>,
    /// The number of the op around it.
    pub parent: Option<usize>,
    /// The token that opens its region.
    region: Option<usize>,
}

impl Op<'_> {
    pub fn name_token(&self) -> usize {
        self.rest.first - 1
    }
}

pub(crate) struct Outline<'t> {
    /// In the order in which they start.
    pub ops: Vec<Op<'t>>,
    /// The op that defines a name in a region.
    definitions: FxHashMap<(Option<usize>, &'t str), usize>,
}

/// The ops without results that have been written with no dialect.
const BARE_STATEMENTS: &str = "func module return call call_indirect br cond_br switch assert store dealloc prefetch \
                               dma_start dma_wait tensor_store assume_alignment global_memref atomic_yield yield";

/// Brackets that are being read.
struct Level {
    /// The token that opens them, and the one that closes them.
    opener: Option<usize>,
    closer: usize,
    holds_ops: bool,
    parent: Option<usize>,
    current: Option<usize>,
}

impl<'t> Outline<'t> {
    pub fn new(text: &Text<'t>) -> Self {
        let mut outline = Self { ops: Vec::new(), definitions: FxHashMap::default() };
        let file = Level { opener: None, closer: text.tokens.len(), holds_ops: true, parent: None, current: None };
        let (mut levels, mut at) = (vec![file], 0);
        while let Some(level) = levels.last_mut() {
            let name = if level.holds_ops { name_of_op(text, at) } else { None };
            if at >= level.closer || name.is_some() || (level.holds_ops && ends_op(text, at)) {
                outline.finish(text, level.current.take(), at.min(level.closer));
            }
            if at >= level.closer {
                at = level.closer + 1;
                levels.pop();
            } else if let Some(name) = name {
                level.current = Some(outline.ops.len());
                outline.definitions.insert((level.opener, text.token(at)), outline.ops.len());
                outline.ops.push(Op {
                    first: at,
                    name: text.token(name).trim_matches('"'),
                    is_generic: text.is(name, Kind::String),
                    rest: text.piece(name + 1, name + 1),
                    parent: level.parent,
                    region: level.opener,
                });
                at = name + 1;
            } else if let Some(closer) = text.tokens[at].closer.filter(|_| may_hold_ops(text, at)) {
                let (parent, holds_ops) = (level.current.or(level.parent), text.token(at) == "{");
                levels.push(Level { opener: Some(at), closer, holds_ops, parent, current: None });
                at += 1;
            } else {
                at = text.after(at);
            }
        }
        outline
    }

    fn finish(&mut self, text: &Text<'t>, op: Option<usize>, end: usize) {
        let Some(Op { rest, .. }) = op.map(|op| &mut self.ops[op]) else { return };
        let all = text.piece(rest.first, end.max(rest.first));
        let is_location = |&at: &usize| text.token(at) == "loc" && text.after(at + 1) == end;
        *rest = text.piece(all.first, text.outer_tokens(all).find(is_location).unwrap_or(all.end));
    }

    pub fn parent(&self, op: &Op<'t>) -> Option<&Op<'t>> {
        op.parent.map(|parent| &self.ops[parent])
    }

    /// The ops directly inside this one.
    pub fn children(&self, op: &Op<'t>) -> impl Iterator<Item = &Op<'t>> {
        let number = self.ops.partition_point(|other| other.first < op.first);
        let inside = self.ops[number + 1..].iter().take_while(|inner| inner.first < op.rest.end);
        inside.filter(move |inner| inner.parent == Some(number))
    }

    /// The op whose result `user` means by `name`. None for a block's argument.
    pub fn definition(&self, user: &Op<'t>, name: &'t str) -> Option<&Op<'t>> {
        let mut around = std::iter::successors(Some(user), |op| self.parent(op));
        around.find_map(|op| self.definitions.get(&(op.region, name))).map(|&op| &self.ops[op])
    }
}

/// Whether these brackets may be a region, or the list of regions in the generic form.
fn may_hold_ops(text: &Text<'_>, opener: usize) -> bool {
    match text.token(opener) {
        "(" => text.token(opener + 1) == "{",
        "{" if text.is(opener + 1, Kind::Value) => true,
        "{" => {
            let is_dictionary =
                text.token_before(opener) == "attributes" || matches!(text.token(opener + 2), "=" | ",");
            !is_dictionary && text.token(opener + 1) != "-"
        }
        _ => false,
    }
}

/// Whether something that is not part of an op starts here: a block's label, an alias, or the file's resources.
fn ends_op(text: &Text<'_>, at: usize) -> bool {
    let after_arguments = if text.token(at + 1) == "(" { text.after(at + 1) } else { at + 1 };
    (text.is(at, Kind::Block) && text.token(after_arguments) == ":" && text.token_before(at) != "unwind")
        || text.defines_alias(at)
        || (text.token(at) == "{" && text.token(at + 1) == "-")
}

/// If an op starts at this token, the token that is its name.
fn name_of_op(text: &Text<'_>, at: usize) -> Option<usize> {
    let (word, next) = (text.token(at), text.token(at + 1));
    let is_name = match text.tokens.get(at)?.kind {
        Kind::Value if text.token_before(at) != "," => return name_after_results(text, at),
        Kind::Word if word.contains('.') => true,
        Kind::Word => !matches!(next, "=" | "," | "(" | "<" | ":") && BARE_STATEMENTS.split(' ').any(|op| op == word),
        Kind::String => next == "(" && text.token_before(at) != "llvm.call_intrinsic",
        _ => false,
    };
    is_name.then_some(at)
}

fn name_after_results(text: &Text<'_>, mut at: usize) -> Option<usize> {
    while text.is(at, Kind::Value) {
        at += if text.token(at + 1) == ":" && text.is(at + 2, Kind::Number) { 3 } else { 1 };
        if text.token(at) != "," {
            break;
        }
        at += 1;
    }
    // These are the bounds in `affine.for %i = ...`.
    let is_word = text.is(at + 1, Kind::Word) && !matches!(text.token(at + 1), "max" | "min" | "affine_map");
    (text.token(at) == "=" && (is_word || text.is(at + 1, Kind::String))).then_some(at + 1)
}
