//! The printer of MLIR's text format. The public methods of [`Printer`] are what hand-written syntax uses.

mod affine;
mod aliases;
mod attrs;
mod dense;
mod format;
mod names;
mod ops;
mod regions;
mod types;

use std::fmt::{self, Write};
use std::sync::{Mutex, PoisonError};

pub use regions::RegionStyle;
use rustc_hash::FxHashMap;

use crate::parse::is_keyword;
use crate::{Attr, Body, Context, Name, Resource, SubElement, Type};

/// How IR is printed. The default is the custom form, without locations.
#[derive(Clone, Copy, Default, Debug)]
#[non_exhaustive]
pub struct PrintOptions {
    /// Print every op in the generic form.
    pub generic: bool,
    /// Print locations.
    pub debug_info: bool,
    /// Print everything in place, with no aliases.
    pub local_scope: bool,
    /// Leave out the data of elements attributes that have more elements than this.
    pub elide_elements_above: Option<u64>,
    /// Print more elements than this as one hexadecimal string. None means 100.
    pub hex_elements_above: Option<u64>,
    /// Leave out the resources whose text would be longer than this.
    pub elide_resources_above: Option<u64>,
    /// Let numbers run on through sibling regions, as the generic form does.
    pub unique_numbers: bool,
    /// Name a value whose location is `loc("name")` after it.
    pub names_from_locations: bool,
}

impl PrintOptions {
    /// The same options, with [`generic`](#structfield.generic) set.
    #[must_use]
    pub fn generic(mut self, generic: bool) -> Self {
        self.generic = generic;
        self
    }
}

/// What the printers of all parts of one file share.
#[derive(Default)]
struct Shared {
    options: PrintOptions,
    aliases: FxHashMap<SubElement, String>,
    /// These two are in order of first appearance, so a file that has either is printed on one thread.
    distinct_numbers: Mutex<FxHashMap<Attr, usize>>,
    resources: Mutex<(Vec<Resource>, rustc_hash::FxHashSet<Resource>)>,
}

/// The text so far, which the hooks of a declaration append to.
pub struct Printer<'a> {
    /// Where the types and attributes are interned.
    pub ctx: &'a Context,
    shared: &'a Shared,
    out: String,
    /// Where `out` is emptied to as it fills, and whether that has worked so far.
    sink: Option<(&'a mut dyn Write, fmt::Result)>,
    indent: usize,
    default_dialect: &'static str,
    names: names::Names,
    /// The text of types and floats that have been printed before.
    printed: FxHashMap<SubElement, Box<str>>,
    enclosing_types: Vec<Type>,
    /// Present during the dry run that finds what needs an alias.
    collector: Option<aliases::Collector>,
}

/// The text of a verified module or function. Only the generic form can print IR that does not verify.
///
/// ```
/// let ctx = terrace_ir::Context::new();
/// let source = ctx.add_source("empty.mlir", "module   @empty{}");
/// let module = terrace_ir::parse(&ctx, source, Default::default())?;
/// assert!(terrace_ir::print(&ctx, &module, Default::default()).starts_with("module @empty {"));
/// # Ok::<(), terrace_ir::Diagnostic>(())
/// ```
pub fn print(ctx: &Context, body: &Body, options: PrintOptions) -> String {
    let mut text = String::new();
    print_to(ctx, body, options, &mut text).expect("writing to a string cannot fail");
    text
}

/// As [`print()`], for IR that may be broken, as between passes: if it does not verify, it is printed in the generic form.
pub fn print_unverified(ctx: &Context, body: &Body, options: PrintOptions) -> String {
    print(ctx, body, options.generic(options.generic || crate::verify(ctx, body).is_err()))
}

/// As [`print()`], in pieces, so that the whole text is never in memory.
pub fn print_to(ctx: &Context, body: &Body, options: PrintOptions, sink: &mut dyn Write) -> fmt::Result {
    let mut shared = Shared { options, ..Shared::default() };
    let aliases = if options.local_scope { Vec::new() } else { aliases::collect(ctx, &shared, body) };
    shared.aliases = aliases.iter().map(|alias| (alias.element, alias.name.clone())).collect();
    let mut p = Printer::new(ctx, &shared);
    p.sink = Some((sink, Ok(())));
    p.alias_definitions(&aliases, false);
    p.root(body, &names::Start::default());
    p.write("\n");
    p.alias_definitions(&aliases, true);
    p.file_metadata(body);
    p.flush();
    p.sink.map_or(Ok(()), |(_, result)| result)
}

fn display(ctx: &Context, print: impl FnOnce(&mut Printer<'_>)) -> String {
    let options = PrintOptions { elide_elements_above: Some(100), ..PrintOptions::default() };
    let shared = Shared { options, ..Shared::default() };
    let mut p = Printer::new(ctx, &shared);
    print(&mut p);
    p.out
}

impl Type {
    /// The type's text, for messages.
    pub fn display(self, ctx: &Context) -> String {
        display(ctx, |p| p.ty(self))
    }

    /// The types' text in parentheses, for messages.
    pub fn display_list(ctx: &Context, types: &[Self]) -> String {
        display(ctx, |p| p.list("(", types, ")", |p, &ty| p.ty(ty)))
    }
}

impl Attr {
    /// The attribute's text, for messages. Long lists of elements are left out.
    pub fn display(self, ctx: &Context) -> String {
        display(ctx, |p| p.attr(self))
    }
}

impl<'a> Printer<'a> {
    fn new(ctx: &'a Context, shared: &'a Shared) -> Self {
        Self {
            ctx,
            shared,
            out: String::new(),
            sink: None,
            indent: 0,
            default_dialect: "builtin",
            names: names::Names::default(),
            printed: FxHashMap::default(),
            enclosing_types: Vec::new(),
            collector: None,
        }
    }

    fn flush(&mut self) {
        if let Some((sink, result)) = &mut self.sink {
            *result = result.and_then(|()| sink.write_str(&self.out));
            self.out.clear();
        }
    }

    /// Writes text without copying it to `out` first, where there is a sink.
    fn write_large(&mut self, text: &str) {
        self.flush();
        match &mut self.sink {
            Some((sink, result)) => *result = result.and_then(|()| sink.write_str(text)),
            None => self.write(text),
        }
    }

    /// Only call this where no caller holds an offset into `out`.
    #[inline]
    fn flush_if_full(&mut self) {
        if self.out.len() >= 1 << 16 {
            self.flush();
        }
    }

    /// Runs `print` with the text kept in `out`, and returns the offset at which it starts.
    fn unflushed(&mut self, print: impl FnOnce(&mut Self)) -> usize {
        let (start, sink) = (self.out.len(), self.sink.take());
        print(self);
        self.sink = sink;
        start
    }

    /// Appends the text as it is.
    #[inline]
    pub fn write(&mut self, text: &str) {
        self.out.push_str(text);
    }

    /// Lets `write!(p, ...)` be used with no result to handle.
    pub fn write_fmt(&mut self, arguments: fmt::Arguments<'_>) {
        let _ = self.out.write_fmt(arguments);
    }

    /// An integer in decimal.
    #[inline]
    pub fn integer(&mut self, value: impl itoa::Integer) {
        self.out.push_str(itoa::Buffer::new().format(value));
    }

    /// An integer, or `?` for [`DYNAMIC`](crate::DYNAMIC).
    pub fn integer_or_dynamic(&mut self, value: i64) {
        if value == crate::DYNAMIC { self.write("?") } else { self.integer(value) }
    }

    /// Ends the line, and indents the next like the current op.
    pub fn newline(&mut self) {
        self.out.push('\n');
        self.write_indent();
    }

    #[inline]
    fn write_indent(&mut self) {
        const SPACES: &str = "                                                                ";
        for _ in 0..self.indent / SPACES.len() {
            self.write(SPACES);
        }
        self.write(&SPACES[..self.indent % SPACES.len()]);
    }

    /// Runs `print` with [`Self::newline`] one level deeper.
    pub fn indented(&mut self, print: impl FnOnce(&mut Self)) {
        self.indent += 2;
        print(self);
        self.indent -= 2;
    }

    /// Prints each item, with `separator` between them.
    #[inline]
    pub fn separated<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        separator: &str,
        mut print: impl FnMut(&mut Self, T),
    ) {
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self.write(separator);
            }
            print(self, item);
        }
    }

    /// Prints each item, with a comma and a space between them.
    #[inline]
    pub fn comma_separated<T>(&mut self, items: impl IntoIterator<Item = T>, print: impl FnMut(&mut Self, T)) {
        self.separated(items, ", ", print);
    }

    /// The items with commas between them, between `open` and `close`.
    pub fn list<T>(
        &mut self,
        open: &str,
        items: impl IntoIterator<Item = T>,
        close: &str,
        print: impl FnMut(&mut Self, T),
    ) {
        self.write(open);
        self.comma_separated(items, print);
        self.write(close);
    }

    /// The bytes in quotes, with escapes.
    pub fn string(&mut self, bytes: &[u8]) {
        self.out.push('"');
        for &byte in bytes {
            match byte {
                b'\\' => self.write("\\\\"),
                b' '..=b'~' if byte != b'"' => self.out.push(byte.into()),
                _ => write!(self, "\\{byte:02X}"),
            }
        }
        self.out.push('"');
    }

    /// The text as it is if it can be a keyword, and otherwise in quotes.
    pub fn keyword_or_string(&mut self, text: &str) {
        if is_keyword(text.as_bytes()) { self.write(text) } else { self.string(text.as_bytes()) }
    }

    fn name(&mut self, name: Name) {
        let bytes = name.as_bytes(self.ctx);
        if is_keyword(bytes) { self.write(name.as_str(self.ctx)) } else { self.string(bytes) }
    }

    /// `@name`.
    pub fn symbol_name(&mut self, name: Name) {
        self.write("@");
        self.name(name);
    }

    fn file_metadata(&mut self, body: &Body) {
        let ctx = self.ctx;
        let (used, _) = std::mem::take(&mut *self.shared.resources.lock().unwrap_or_else(PoisonError::into_inner));
        let mut blobs: Vec<_> =
            used.iter().filter_map(|resource| Some((resource.name(ctx), resource.blob(ctx)?))).collect();
        if let Some(limit) = self.shared.options.elide_resources_above {
            blobs.retain(|(_, blob)| (r#""0x00000000""#.len() + 2 * blob.data.len()) as u64 <= limit);
        }
        let external: Vec<_> = body.external_resources.iter().filter(|(_, entries)| !entries.is_empty()).collect();
        if blobs.is_empty() && external.is_empty() {
            return;
        }
        self.write("\n{-#\n");
        if !blobs.is_empty() {
            self.write("  dialect_resources: {\n    builtin: {\n");
            self.separated(&blobs, ",\n", |p, (name, blob)| {
                p.write("      ");
                p.name(*name);
                p.write(": ");
                p.hex_string(&[&blob.alignment.to_le_bytes(), &blob.data]);
            });
            self.write(if external.is_empty() { "\n    }\n  }\n" } else { "\n    }\n  },\n" });
        }
        if !external.is_empty() {
            self.write("  external_resources: {\n");
            self.separated(external, ",\n", |p, (group, entries)| {
                writeln!(p, "    {group}: {{");
                p.separated(entries, ",\n", |p, &(key, value)| {
                    p.write("      ");
                    p.name(key);
                    p.write(": ");
                    p.attr(value);
                });
                p.write("\n    }");
            });
            self.write("\n  }\n");
        }
        self.write("#-}\n");
    }
}
