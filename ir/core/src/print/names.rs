//! The names of values and blocks, chosen as MLIR chooses them.
//!
//! A region's values are named before those of the regions inside it. Sibling regions reuse numbers, except in the
//! generic form, where numbering runs on through them from the last to the first.

use std::fmt::Write;
use std::sync::Arc;

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{PrintOptions, Printer};
use crate::{AttrKind, Block, Body, Context, Location, Op, Region, Value};

#[derive(Clone, Copy, Default)]
enum Label {
    #[default]
    Unknown,
    Number(u32),
    Argument(u32),
    /// An index into `Names::spans`.
    Named(u32),
}

#[derive(Clone, Copy, Default)]
struct ValueName {
    label: Label,
    /// One more than the `#n` of a result that shares its label; otherwise 0.
    place: u32,
}

#[derive(Clone, Copy, Default)]
struct Counters {
    value: u32,
    argument: u32,
    conflict: u32,
}

/// Where naming stands on entering a body.
#[derive(Clone, Default)]
pub(super) struct Start {
    counters: Counters,
    taken: Option<Arc<FxHashSet<String>>>,
}

/// The names in one body.
#[derive(Default)]
pub(super) struct Names {
    values: Vec<ValueName>,
    blocks: Vec<u32>,
    text: String,
    spans: Vec<(u32, u32)>,
    pub inner_starts: FxHashMap<Op, Start>,
}

struct Namer<'a> {
    ctx: &'a Context,
    body: &'a Body,
    options: PrintOptions,
    names: Names,
    /// The names that values have been given, which those that ops suggest keep clear of.
    reserved: FxHashSet<&'a str>,
    taken_outside: Option<Arc<FxHashSet<String>>>,
    /// The spans in use in the current region and those around it.
    taken: HashTable<u32>,
}

fn hash(name: &str) -> u64 {
    std::hash::BuildHasher::hash_one(&FxBuildHasher, name)
}

impl Names {
    pub fn new(ctx: &Context, body: &Body, start: &Start, mut options: PrintOptions) -> Self {
        let values = vec![ValueName::default(); body.value_capacity()];
        let names = Self { values, blocks: vec![0; body.block_capacity()], ..Self::default() };
        options.unique_numbers |= options.generic;
        let reserved = body.all_value_names().map(|name| name.as_str(ctx)).collect();
        let mut namer =
            Namer { ctx, body, options, names, reserved, taken_outside: start.taken.clone(), taken: HashTable::new() };
        namer.name_inside(&[body.root()], &mut { start.counters });
        namer.names
    }

    #[inline]
    fn span(&self, index: u32) -> &str {
        let (start, end) = self.spans[index as usize];
        &self.text[start as usize..end as usize]
    }
}

/// Advances the counters past all values of the body, as the generic form numbers them.
fn count_generic(body: &Body, counters: &mut Counters) {
    let mut count = |body: &Body, op: Op| {
        counters.value += u32::from(!body.results(op).is_empty());
        let (body, op) = body.open(op);
        for &region in body.regions(op) {
            for (index, block) in body.blocks(region).enumerate() {
                *if index == 0 { &mut counters.argument } else { &mut counters.value } +=
                    body.arguments(block).len() as u32;
            }
        }
    };
    count(body, body.root());
    body.walk_deep(&mut count);
}

fn next(counter: &mut u32) -> u32 {
    *counter += 1;
    *counter - 1
}

impl Namer<'_> {
    fn name_inside(&mut self, ops: &[Op], counters: &mut Counters) {
        let body = self.body;
        let mut taken = None;
        for &op in ops.iter().rev() {
            if let Some(inner) = body.inner(op) {
                let taken = taken.get_or_insert_with(|| self.all_taken()).clone();
                self.names.inner_starts.insert(op, Start { counters: *counters, taken });
                if self.options.unique_numbers {
                    count_generic(inner, counters);
                }
            }
            for &region in body.regions(op).iter().rev() {
                let mut own = *counters;
                self.name_region(region, if self.options.unique_numbers { counters } else { &mut own });
            }
        }
    }

    fn all_taken(&self) -> Option<Arc<FxHashSet<String>>> {
        if self.taken.is_empty() {
            return self.taken_outside.clone();
        }
        let here = self.taken.iter().map(|&span| self.names.span(span).to_owned());
        Some(Arc::new(here.chain(self.taken_outside.iter().flat_map(|outside| outside.iter().cloned())).collect()))
    }

    fn name_region(&mut self, region: Region, counters: &mut Counters) {
        let (body, first_span) = (self.body, self.names.spans.len() as u32);
        let mut holders = Vec::new();
        let namer = body.region_op(region).filter(|_| !self.options.generic);
        let namer = namer.and_then(|op| Some((body.def(op).argument_name?, op)));
        for (number, block) in (0..).zip(body.blocks(region)) {
            self.names.blocks[block.index()] = number;
            for (index, argument) in body.arguments(block).iter().enumerate() {
                let start = self.names.text.len();
                let is_given = self.write_given_name(*argument);
                if let Some((name, op)) = namer.filter(|_| number == 0 && !is_given) {
                    self.names.text.push_str(name(body, op, index));
                }
                self.names.values[argument.index()].label = match number {
                    _ if self.names.text.len() > start => self.make_unique(start, is_given, counters),
                    0 => Label::Argument(next(&mut counters.argument)),
                    _ => Label::Number(next(&mut counters.value)),
                };
            }
            for op in body.ops(block) {
                self.name_results(op, counters);
                if !body.regions(op).is_empty() || body.inner(op).is_some() {
                    holders.push(op);
                }
            }
        }
        let own_spans = first_span..self.names.spans.len() as u32;
        self.name_inside(&holders, counters);
        if self.taken.len() == own_spans.len() {
            self.taken.clear();
        }
        for span in own_spans.take(self.taken.len()) {
            if let Ok(entry) = self.taken.find_entry(hash(self.names.span(span)), |&other| other == span) {
                entry.remove();
            }
        }
    }

    #[inline]
    fn name_results(&mut self, op: Op, counters: &mut Counters) {
        let hook = self.body.def(op).result_name.filter(|_| !self.options.generic);
        let mut previous: Option<Value> = None;
        for (index, result) in self.body.results(op).enumerate() {
            let start = self.names.text.len();
            let is_given = self.write_given_name(result);
            if let Some(hook) = hook.filter(|_| !is_given) {
                hook(self.ctx, self.body, op, index, &mut self.names.text);
            }
            self.names.values[result.index()] = match previous.replace(result) {
                _ if self.names.text.len() > start => {
                    ValueName { label: self.make_unique(start, is_given, counters), place: 0 }
                }
                None => ValueName { label: Label::Number(next(&mut counters.value)), place: 0 },
                Some(previous) => {
                    let previous = &mut self.names.values[previous.index()];
                    previous.place = previous.place.max(1);
                    ValueName { label: previous.label, place: previous.place + 1 }
                }
            };
        }
    }

    /// Appends the name that the user gave the value, if there is one.
    #[inline]
    fn write_given_name(&mut self, value: Value) -> bool {
        let from_location = || match self.body.value_loc(value).stored_attr()?.kind(self.ctx) {
            &AttrKind::Location(Location::Named { name, .. }) => Some(name),
            _ => None,
        };
        let name = self.body.value_name(value).or_else(|| self.options.names_from_locations.then(from_location)?);
        name.inspect(|name| self.names.text.push_str(name.as_str(self.ctx))).is_some()
    }

    /// Takes the name at the end of the text, adding a suffix if it is in use.
    fn make_unique(&mut self, start: usize, mut may_be_reserved: bool, counters: &mut Counters) -> Label {
        sanitize(&mut self.names.text, start);
        let stem_end = self.names.text.len();
        loop {
            let name = &self.names.text[start..];
            let taken_outside = self.taken_outside.as_ref().is_some_and(|outside| outside.contains(name))
                || (!std::mem::take(&mut may_be_reserved) && self.reserved.contains(name));
            if !taken_outside && self.taken.find(hash(name), |&span| self.names.span(span) == name).is_none() {
                break;
            }
            self.names.text.truncate(stem_end);
            self.names.text.push('_');
            self.names.text.push_str(itoa::Buffer::new().format(next(&mut counters.conflict)));
        }
        let span = self.names.spans.len() as u32;
        self.names.spans.push((start as u32, self.names.text.len() as u32));
        self.taken.insert_unique(hash(self.names.span(span)), span, |&span| hash(self.names.span(span)));
        Label::Named(span)
    }
}

/// Makes the end of `text` a name that can be read back, and that no numbered value or argument has.
fn sanitize(text: &mut String, start: usize) {
    let allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"$._-".contains(&byte);
    let like_generated = match text[start..].strip_prefix("arg") {
        Some(number) => number.parse::<u64>().is_ok(),
        None => text[start..].starts_with(|first: char| first.is_ascii_digit()),
    };
    if !like_generated && text[start..].bytes().all(allowed) {
        return;
    }
    let name = text.split_off(start);
    text.push_str(if like_generated { "_" } else { "" });
    for byte in name.bytes() {
        match byte {
            b' ' => text.push('_'),
            _ if allowed(byte) => text.push(byte.into()),
            _ => write!(text, "{byte:X}").unwrap_or_default(),
        }
    }
}

impl Printer<'_> {
    #[inline]
    fn label(&mut self, label: Label) {
        self.out.push('%');
        match label {
            Label::Number(number) => self.integer(number),
            Label::Named(span) => self.out.push_str(self.names.span(span)),
            Label::Argument(number) => {
                self.write("arg");
                self.integer(number);
            }
            Label::Unknown => self.write("<<undefined>>"),
        }
    }

    /// A value of the body being printed.
    #[inline]
    pub fn value(&mut self, value: Value) {
        let name = self.names.values.get(value.index()).copied().unwrap_or_default();
        self.label(name.label);
        if name.place > 0 {
            self.out.push('#');
            self.integer(name.place - 1);
        }
    }

    /// The values with commas between them.
    pub fn values(&mut self, values: &[Value]) {
        self.comma_separated(values, |p, &value| p.value(value));
    }

    /// `%a, %b:2 = `, or nothing for an op without results.
    #[inline]
    pub(super) fn result_names(&mut self, body: &Body, op: Op) {
        let mut results = body.results(op).peekable();
        while let Some(first) = results.next() {
            self.label(self.names.values[first.index()].label);
            let count =
                1 + std::iter::from_fn(|| results.next_if(|next| self.names.values[next.index()].place > 1)).count();
            if count > 1 {
                self.out.push(':');
                self.integer(count);
            }
            self.write(if results.peek().is_some() { ", " } else { " = " });
        }
    }

    pub(super) fn block_number(&self, block: Block) -> u32 {
        self.names.blocks.get(block.index()).copied().unwrap_or(0)
    }

    /// `^bb1`.
    pub fn successor(&mut self, block: Block) {
        self.write("^bb");
        self.integer(self.block_number(block));
    }
}
