//! Source text and the locations that point into it.

use std::num::NonZeroU32;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use crate::source_reader::ELLIPSIS;
use crate::{Attr, AttrKind, Context, Location};

/// A text that was added to a context.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct SourceId(u32);

pub(crate) struct Source {
    name: String,
    text: String,
    /// Found on first use: most runs never ask for a line number.
    line_starts: OnceLock<Vec<usize>>,
    /// The source that this one was made from, and the pieces that differ, in order.
    origin: Option<(SourceId, Vec<Splice>)>,
    /// In the order of the text.
    extracts: Vec<Extract>,
}

/// The bytes of a large constant, whose digits the text has an ellipsis for.
pub(crate) struct Extract {
    /// Where the ellipsis is.
    pub offset: usize,
    pub data: Arc<Vec<u8>>,
}

/// A piece of an edited text, and the piece of the original that it stands for.
struct Splice {
    edited: Range<usize>,
    original: Range<usize>,
}

impl Source {
    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            let after_newlines = memchr::memchr_iter(b'\n', self.text.as_bytes()).map(|at| at + 1);
            std::iter::once(0).chain(after_newlines).collect()
        })
    }
}

/// Where an op or a block argument came from: an offset in a source, or a location attribute.
///
/// Parsed ops hold offsets, so that parsing neither counts lines nor interns a location per op.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Loc {
    source: u32,
    offset: u32,
}

const ATTRIBUTE: u32 = u32::MAX;
const DEFERRED: u32 = u32::MAX - 1;

/// A file name with a line and a byte column, both counted from 1.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct Position<'a> {
    /// The name that the source was added under, or that `loc(...)` gives.
    pub file: &'a str,
    /// The line.
    pub line: u32,
    /// The column, in bytes.
    pub column: u32,
}

impl std::fmt::Display for Position<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

impl Default for Loc {
    fn default() -> Self {
        Self::UNKNOWN
    }
}

impl Loc {
    /// No place: a diagnostic there shows no source.
    pub const UNKNOWN: Self = Self { source: ATTRIBUTE, offset: 0 };

    /// A byte offset in a source.
    pub fn at(source: SourceId, offset: usize) -> Self {
        Self { source: source.0, offset: u32::try_from(offset).unwrap_or(u32::MAX) }
    }

    /// The location that an [`AttrKind::Location`] describes.
    pub fn from_attr(attr: Attr) -> Self {
        if attr == Attr::UNKNOWN_LOC { Self::UNKNOWN } else { Self { source: ATTRIBUTE, offset: attr.0.get() } }
    }

    /// The location `"file":line:column`.
    pub fn file_line_column(ctx: &Context, file: &str, line: u32, column: u32) -> Self {
        Self::from_attr(ctx.location(Location::File {
            file: ctx.name(file),
            start: (line, column),
            end: (line, column),
        }))
    }

    /// Stands for the parser's `index`th alias that is defined further down the file.
    pub(crate) fn deferred(index: usize) -> Self {
        Self { source: DEFERRED, offset: index as u32 }
    }

    pub(crate) fn as_deferred(self) -> Option<usize> {
        (self.source == DEFERRED).then_some(self.offset as usize)
    }

    /// The attribute that this location was made from. None for a plain place in a source.
    pub fn stored_attr(self) -> Option<Attr> {
        (self.source == ATTRIBUTE).then(|| NonZeroU32::new(self.offset).map_or(Attr::UNKNOWN_LOC, Attr))
    }

    /// The location as an attribute, as `loc(...)` prints it.
    pub fn to_attr(self, ctx: &Context) -> Attr {
        self.stored_attr().unwrap_or_else(|| match self.position(ctx) {
            Some(at) => Self::file_line_column(ctx, at.file, at.line, at.column).to_attr(ctx),
            None => Attr::UNKNOWN_LOC,
        })
    }

    /// The first file position that this location names.
    pub fn position(self, ctx: &Context) -> Option<Position<'_>> {
        if let Some(attr) = self.stored_attr() {
            let AttrKind::Location(location) = attr.kind(ctx) else { return None };
            let inside = |attr: &Attr| Self::from_attr(*attr).position(ctx);
            return match location {
                Location::Unknown => None,
                &Location::File { file, start: (line, column), .. } => {
                    Some(Position { file: file.as_str(ctx), line, column })
                }
                Location::Named { child, .. } => inside(child),
                Location::CallSite { callee, caller } => inside(callee).or_else(|| inside(caller)),
                Location::Fused { parts, .. } => parts.iter().find_map(inside),
            };
        }
        let at = self.in_original(ctx);
        let source = ctx.sources.get(at.source as usize)?;
        let line = source.line_starts().partition_point(|&start| start <= at.offset as usize);
        let before = source.line_starts()[line - 1]..at.offset as usize;
        let [first, end] =
            [before.start, before.end].map(|end| source.extracts.partition_point(|extract| extract.offset < end));
        let left_out: usize =
            source.extracts[first..end].iter().map(|extract| 2 * extract.data.len() - ELLIPSIS.len()).sum();
        let column = u32::try_from(before.len() + left_out + 1).unwrap_or(u32::MAX);
        Some(Position { file: &source.name, line: line as u32, column })
    }

    /// The same place in the text that the user wrote, if this one is in an edited source.
    fn in_original(mut self, ctx: &Context) -> Self {
        while let Some((original, splices)) = ctx.sources.get(self.source as usize).and_then(|s| s.origin.as_ref()) {
            let offset = self.offset as usize;
            let offset = match splices[..splices.partition_point(|splice| splice.edited.start <= offset)].last() {
                Some(splice) if offset < splice.edited.end => splice.original.start,
                Some(splice) => splice.original.end + (offset - splice.edited.end),
                None => offset,
            };
            self = Self::at(*original, offset);
        }
        self
    }

    /// The bytes that the ellipsis at this place stands for, if it is one.
    pub(crate) fn extract(self, ctx: &Context) -> Option<&Arc<Vec<u8>>> {
        let at = self.in_original(ctx);
        let extracts = &ctx.sources.get(at.source as usize)?.extracts;
        extracts
            .binary_search_by_key(&(at.offset as usize), |extract| extract.offset)
            .ok()
            .map(|index| &extracts[index].data)
    }

    /// The text of the line that this location is on, and its offset in that, if the context has the file.
    pub(crate) fn line_text(self, ctx: &Context) -> Option<(&str, usize)> {
        let at = self.position(ctx)?;
        let by_name = || {
            let written = ctx.sources.iter().map(|(_, source)| source).filter(|source| source.origin.is_none());
            written.filter(|source| source.name == at.file).last()
        };
        let source = ctx.sources.get(self.in_original(ctx).source as usize).or_else(by_name)?;
        let start = *source.line_starts().get((at.line as usize).checked_sub(1)?)?;
        let column = match self.stored_attr() {
            Some(_) => at.column.saturating_sub(1) as usize,
            None => self.in_original(ctx).offset as usize - start,
        };
        Some((source.text[start..].lines().next().unwrap_or(""), column))
    }
}

impl Context {
    /// Keeps `text`, less any byte order mark, so that it can be parsed and quoted in diagnostics under `name`.
    pub fn add_source(&self, name: impl Into<String>, text: impl Into<String>) -> SourceId {
        let mut text = text.into();
        if text.starts_with('\u{feff}') {
            text.remove(0);
        }
        self.push_source(name.into(), text, None)
    }

    /// Keeps a copy of a range of a source in which each edit's range is replaced by its text. Locations in the copy
    /// are shown at their places in the original, and those inside a replacement at the start of what it replaced.
    ///
    /// # Panics
    /// If the edits are out of order, overlap, or leave the range.
    pub fn add_edited_source<'a>(
        &self,
        source: SourceId,
        range: Range<usize>,
        edits: impl IntoIterator<Item = (Range<usize>, &'a str)>,
    ) -> SourceId {
        let (old, mut text, mut copied) = (self.source_text(source), String::with_capacity(range.len()), range.start);
        let mut splices = vec![Splice { edited: 0..0, original: 0..range.start }];
        for (original, replacement) in edits {
            text.push_str(&old[copied..original.start]);
            copied = original.end;
            splices.push(Splice { edited: text.len()..text.len() + replacement.len(), original });
            text.push_str(replacement);
        }
        text.push_str(&old[copied..range.end]);
        self.push_source(self.source_name(source).to_owned(), text, Some((source, splices)))
    }

    fn push_source(&self, name: String, text: String, origin: Option<(SourceId, Vec<Splice>)>) -> SourceId {
        SourceId(
            self.sources.push(Source { name, text, line_starts: OnceLock::new(), origin, extracts: Vec::new() }) as u32
        )
    }

    pub(crate) fn add_source_with_extracts(&self, name: String, text: String, extracts: Vec<Extract>) -> SourceId {
        SourceId(self.sources.push(Source { name, text, line_starts: OnceLock::new(), origin: None, extracts }) as u32)
    }

    /// The whole text of a source.
    pub fn source_text(&self, source: SourceId) -> &str {
        &self.sources[source.0 as usize].text
    }

    /// What diagnostics call a source.
    pub fn source_name(&self, source: SourceId) -> &str {
        &self.sources[source.0 as usize].name
    }
}
