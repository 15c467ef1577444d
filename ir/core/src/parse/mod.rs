//! The parser of MLIR's text format.
//!
//! It reads characters directly, with no token stream, and builds the IR as it goes. The public methods of [`Parser`]
//! are what hand-written syntax uses.

mod affine;
mod aliases;
mod attrs;
mod cursor;
mod dense;
mod dialect;
mod format;
mod location;
mod numbers;
mod ops;
mod regions;
mod resources;
mod types;
mod values;

use std::ops::Range;

pub(crate) use cursor::is_keyword;
pub use format::ParsedFields;
pub(crate) use numbers::hex_pair;
pub use regions::Argument;
use rustc_hash::FxHashMap;
pub use values::OperandRef;

use crate::builtin::Module;
use crate::decl::OpType;
use crate::{Attr, Body, Context, Diagnostic, Loc, Name, OpState, Resource, Result, SourceId, SubElement, Type};

/// What the parser accepts and keeps. Start from the default.
#[derive(Clone, Copy, Default, Debug)]
#[non_exhaustive]
pub struct ParseOptions {
    /// Accept ops, types and attributes of dialects that are not registered.
    pub allow_unregistered: bool,
    /// Give values [the names](Body::value_name) that they have in the text.
    pub keep_names: bool,
}

impl ParseOptions {
    /// The same options, with [`allow_unregistered`](#structfield.allow_unregistered) set.
    #[must_use]
    pub fn allow_unregistered(mut self, allow: bool) -> Self {
        self.allow_unregistered = allow;
        self
    }
}

/// A place in a text, which the hooks of a declaration read from. Each method skips the space and comments after its token.
pub struct Parser<'a> {
    /// Where types and attributes are interned.
    pub ctx: &'a Context,
    /// The body that ops are being added to: that of the innermost isolated op.
    pub body: Body,
    options: ParseOptions,
    source: SourceId,
    text: &'a str,
    /// Always at the start of a token, or at the end.
    position: usize,
    previous_end: usize,
    depth: u32,
    default_dialect: &'static str,
    scope: values::Scope<'a>,
    /// Emptied scopes, kept for their capacity.
    spare_scopes: Vec<values::Scope<'a>>,
    type_aliases: FxHashMap<&'a str, Type>,
    attr_aliases: FxHashMap<&'a str, Attr>,
    extents: FxHashMap<SubElement, aliases::Extent>,
    /// What the uses of large aliases have added up to. None until there is such an alias.
    expansion: Option<usize>,
    /// Types by their text. Most of a file's types are repeats.
    seen_types: FxHashMap<&'a str, Type>,
    enclosing_types: Vec<Type>,
    distinct: FxHashMap<u64, Attr>,
    resources: FxHashMap<Name, Resource>,
    /// Location aliases that were used above their definitions, with the places of those uses.
    deferred_locs: Vec<(&'a str, usize)>,
}

/// Parses a source into a module, without verifying it. Ops that are not inside one module are put in a new one.
///
/// ```
/// let ctx = terrace_ir::Context::new();
/// let source = ctx.add_source("two.mlir", "module @a {} module @b {}");
/// let module = terrace_ir::parse(&ctx, source, Default::default())?;
/// let region = module.regions(module.root())[0];
/// assert_eq!(module.blocks(region).flat_map(|block| module.ops(block)).count(), 2);
/// # Ok::<(), terrace_ir::Diagnostic>(())
/// ```
pub fn parse(ctx: &Context, source: SourceId, options: ParseOptions) -> Result<Body> {
    parse_range(ctx, source, 0..ctx.source_text(source).len(), options)
}

/// As [`parse`], for a part of the source.
pub fn parse_range(ctx: &Context, source: SourceId, range: Range<usize>, options: ParseOptions) -> Result<Body> {
    Parser::new(ctx, source, range, options)?.file()
}

/// Parses the whole of `text` as a type.
pub fn parse_type(ctx: &Context, text: &str) -> Result<Type> {
    parse_fragment(ctx, text, Parser::ty)
}

/// Parses the whole of `text` as an attribute.
pub fn parse_attr(ctx: &Context, text: &str) -> Result<Attr> {
    parse_fragment(ctx, text, Parser::attr)
}

fn parse_fragment<'a, T>(ctx: &'a Context, text: &str, read: fn(&mut Parser<'a>) -> Result<T>) -> Result<T> {
    let source = ctx.add_source("<text>", text);
    let mut parser = Parser::new(ctx, source, 0..ctx.source_text(source).len(), ParseOptions::default())?;
    let value = read(&mut parser)?;
    if parser.at_end() { Ok(value) } else { Err(parser.expected("the end of the text")) }
}

impl<'a> Parser<'a> {
    fn new(ctx: &'a Context, source: SourceId, range: Range<usize>, options: ParseOptions) -> Result<Self> {
        if u32::try_from(range.end).is_err() {
            return Err(Diagnostic::error(Loc::at(source, 0), "the text is larger than the limit of 4 GiB"));
        }
        let mut parser = Self {
            ctx,
            body: Body::rootless(),
            options,
            source,
            text: &ctx.source_text(source)[..range.end],
            position: range.start,
            previous_end: range.start,
            depth: 0,
            default_dialect: "builtin",
            scope: values::Scope::default(),
            spare_scopes: Vec::new(),
            type_aliases: FxHashMap::default(),
            attr_aliases: FxHashMap::default(),
            extents: FxHashMap::default(),
            expansion: None,
            seen_types: FxHashMap::default(),
            enclosing_types: Vec::new(),
            distinct: FxHashMap::default(),
            resources: FxHashMap::default(),
            deferred_locs: Vec::new(),
        };
        parser.seek(range.start);
        Ok(parser)
    }

    fn file(mut self) -> Result<Body> {
        let loc = Loc::file_line_column(self.ctx, self.ctx.source_name(self.source), 0, 0);
        self.body = Body::new(OpState::new(Module::def(), loc));
        let block = self.body.append_block(Module(self.body.root()).body(&self.body), &[], loc);
        let mut external_resources = Vec::new();
        let region = self.enter_region();
        while !self.at_end() {
            match self.peek() {
                b'#' => self.attr_alias_definition()?,
                b'!' => self.type_alias_definition()?,
                _ if self.eat("{-#") => self.file_metadata(&mut external_resources)?,
                _ => self.operation(block)?,
            }
        }
        self.check_all_values_defined()?;
        self.leave_region(region)?;
        self.resolve_deferred_locs()?;
        let only =
            self.body.first_op(block).filter(|&op| self.body.next_op(op).is_none() && self.body.is::<Module>(op));
        let mut module = only.and_then(|op| self.body.take_inner(op)).map_or(self.body, |inner| *inner);
        module.external_resources = external_resources;
        Ok(module)
    }
}
