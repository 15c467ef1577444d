//! Operations: the generic form, the choice of custom form, and attribute dictionaries.

use smallvec::SmallVec;

use super::names::{Names, Start};
use super::{Printer, RegionStyle};
use crate::{Attr, Block, Body, Op, Type, Value};

type Entries<'c> = SmallVec<[(&'c [u8], Attr); 8]>;

const SEGMENTS: &str = "operandSegmentSizes";

impl<'a> Printer<'a> {
    /// Prints a body's root, with that body's names.
    pub(super) fn root(&mut self, body: &Body, start: &Start) {
        let names = Names::new(self.ctx, body, start, self.shared.options);
        let outer = std::mem::replace(&mut self.names, names);
        self.op(body, body.root());
        self.names = outer;
    }

    #[inline]
    pub(super) fn op(&mut self, body: &Body, op: Op) {
        self.result_names(body, op);
        self.op_without_results(body, op);
        self.trailing_loc(body.loc(op), true);
    }

    /// An op from its name on, for one that is written on the line of the op around it.
    #[inline]
    pub fn op_without_results(&mut self, body: &Body, op: Op) {
        if self.has_custom_form(body, op) { self.custom_form(body, op) } else { self.generic_form(body, op) }
    }

    #[inline]
    pub(super) fn has_custom_form(&self, body: &Body, op: Op) -> bool {
        let def = body.def(op);
        !self.shared.options.generic && (def.format.is_some() || def.print.is_some())
    }

    #[inline]
    pub(super) fn custom_form(&mut self, body: &Body, op: Op) {
        let def = body.def(op);
        // An empty string points at no memory, and with AVX-512 comparing one takes longer than printing the op.
        let dialect = Some(self.default_dialect).filter(|dialect| !dialect.is_empty());
        let short = dialect.and_then(|dialect| def.custom_name.strip_prefix(dialect)?.strip_prefix('.'));
        self.write(short.filter(|short| !short.contains('.')).unwrap_or(def.custom_name));
        match def.print {
            Some(print) => print(self, body, op),
            None => self.op_elements(body, op, def.format.unwrap_or_default()),
        }
    }

    fn generic_form(&mut self, body: &Body, op: Op) {
        let ctx = self.ctx;
        self.string(body.name(ctx, op).as_bytes());
        self.list("(", body.operands(op), ")", |p, &operand| p.value(operand));
        if !body.successors(op).is_empty() {
            self.list("[", body.successors(op).iter().copied(), "]", Self::successor);
        }
        if body.def(op).is_registered() {
            self.entries(" <{", self.declared_entries(body, op, true, |_, _| true), "}>");
        } else if let Some(properties) = body.property(op, 1) {
            self.list(" <", [properties], ">", Self::attr);
        }
        if !body.regions(op).is_empty() {
            self.list(" (", body.regions(op), ")", |p, &region| p.region(body, region, RegionStyle::GENERIC));
        }
        if let Some(dictionary) = body.discardable(op) {
            self.write(" ");
            self.attr(dictionary);
        }
        self.write(" : ");
        self.signature(&body.types_of(body.operands(op)), &body.result_types(op));
    }

    /// The declared attributes for which `shown` holds. With `all`, also defaults and the operands' segment sizes.
    fn declared_entries(&self, body: &Body, op: Op, all: bool, shown: impl Fn(usize, &str) -> bool) -> Entries<'a> {
        let (ctx, def) = (self.ctx, body.def(op));
        let mut entries = Entries::new();
        for (index, (attr, &slot)) in def.attrs.iter().zip(body.properties(op)).enumerate() {
            let value = if all { body.property_or_default(ctx, op, index) } else { slot };
            if let Some(value) = value.filter(|_| def.is_registered() && shown(index, attr.name)) {
                entries.push((attr.name.as_bytes(), value));
            }
        }
        if all && def.has_segments {
            let sizes: SmallVec<[i64; 8]> = body.segments(op).iter().map(|&size| size.into()).collect();
            entries.push((SEGMENTS.as_bytes(), ctx.dense_array(Type::I32, &sizes)));
        }
        entries
    }

    fn entries(&mut self, open: &str, mut entries: Entries<'_>, close: &str) {
        if entries.is_empty() {
            return;
        }
        entries.sort_by_key(|&(name, _)| name);
        self.list(open, entries, close, |p, (name, value)| {
            match std::str::from_utf8(name) {
                Ok(name) => p.keyword_or_string(name),
                Err(_) => p.string(name),
            }
            p.entry_value(value);
        });
    }

    /// The op's attributes in a dictionary that starts with `open`, if there are any to show. `shown` gets each one's
    /// number if it is declared, and its name.
    #[inline]
    pub(super) fn dictionary_of(
        &mut self,
        body: &Body,
        op: Op,
        open: &str,
        shown: impl Fn(Option<usize>, &str) -> bool,
    ) {
        let ctx = self.ctx;
        let mut entries = self.declared_entries(body, op, false, |index, name| shown(Some(index), name));
        let others = body.discardable_entries(ctx, op).iter().filter(|(name, _)| shown(None, name.as_str(ctx)));
        entries.extend(others.map(|&(name, value)| (name.as_bytes(ctx), value)));
        self.entries(open, entries, "}");
    }

    /// ` {name = value}` for the op's attributes, less the `elided` ones and those at their defaults; or nothing.
    pub fn attr_dict(&mut self, body: &Body, op: impl Into<Op>, elided: &[&str]) {
        self.dictionary_of(body, op.into(), " {", |_, name| !elided.contains(&name));
    }

    /// As [`Self::attr_dict`], after the word `attributes`.
    pub fn keyword_attr_dict(&mut self, body: &Body, op: impl Into<Op>, elided: &[&str]) {
        self.dictionary_of(body, op.into(), " attributes {", |_, name| !elided.contains(&name));
    }

    /// The types of the values, with commas between them.
    pub fn types_of(&mut self, body: &Body, values: &[Value]) {
        self.types(values.iter().map(|&value| body.type_of(value)));
    }

    /// `%a, %b : type, type`, or nothing.
    pub fn typed_values(&mut self, body: &Body, values: &[Value]) {
        if !values.is_empty() {
            self.values(values);
            self.write(" : ");
            self.types_of(body, values);
        }
    }

    /// `^bb1` or `^bb1(%a, %b : type, type)`.
    pub fn successor_with_operands(&mut self, body: &Body, block: Block, operands: &[Value]) {
        self.successor(block);
        if !operands.is_empty() {
            self.list("(", [operands], ")", |p, operands| p.typed_values(body, operands));
        }
    }
}
