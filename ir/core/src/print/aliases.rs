//! Aliases such as `#map1`: finding what needs one, naming them, and printing their definitions.
//!
//! Only what the custom form really shows gets an alias, so they are found by a dry run of the printer. It passes
//! over the ops that mention nothing with an alias, which is nearly all.

use rustc_hash::FxHashMap;

use super::{Printer, Shared};
use crate::{Body, Context, Op, SubElement};

#[derive(Clone)]
pub(super) struct Alias {
    pub element: SubElement,
    /// With its `#` or `!`.
    pub name: String,
    /// How many levels of aliases are inside it, itself included. Those inside must be defined first.
    depth: u32,
    /// Whether it is only the location of ops, and so is defined below them.
    deferred: bool,
}

#[derive(Default)]
pub(super) struct Collector {
    /// In order of first appearance; `name` is still the stem, or empty for what only has aliases inside it.
    found: Vec<Alias>,
    places: FxHashMap<SubElement, usize>,
}

impl Collector {
    /// Returns the element's depth.
    pub fn visit(&mut self, ctx: &Context, element: SubElement, deferred: bool) -> u32 {
        if !element.mentions_alias(ctx) {
            return 0;
        }
        let place = *self.places.entry(element).or_insert(self.found.len());
        match self.found.get_mut(place) {
            Some(known) if deferred || !known.deferred => return known.depth,
            Some(known) => known.deferred = false,
            None => {
                self.found.push(Alias { element, name: element.alias(ctx).unwrap_or("").into(), depth: 0, deferred })
            }
        }
        let mut inside = 0;
        element.for_each_child(ctx, &mut |child| inside = inside.max(self.visit(ctx, child, deferred)));
        self.found[place].depth = inside + 1;
        inside + 1
    }
}

/// The body's aliases, in the order of their definitions.
pub(super) fn collect(ctx: &Context, shared: &Shared, body: &Body) -> Vec<Alias> {
    if !shared.options.debug_info && !body.any_type_or_attr(&|element| element.mentions_alias(ctx)) {
        return Vec::new();
    }
    let mut p = Printer::new(ctx, shared);
    p.collector = Some(Collector::default());
    p.collect_in(body, body.root());
    let mut aliases = p.collector.unwrap_or_default().found;
    aliases.retain(|alias| !alias.name.is_empty());
    let is_attr = |alias: &Alias| matches!(alias.element, SubElement::Attr(_));
    aliases.sort_by(|a, b| (a.depth, is_attr(a), &a.name).cmp(&(b.depth, is_attr(b), &b.name)));
    let mut counts = FxHashMap::<String, u32>::default();
    for alias in &mut aliases {
        let count = counts.entry(alias.name.clone()).or_default();
        let number = if *count == 0 { String::new() } else { count.to_string() };
        alias.name = format!("{}{}{number}", if is_attr(alias) { '#' } else { '!' }, alias.name);
        *count += 1;
    }
    aliases
}

/// Whether an alias is in the op's types or attributes, or in the arguments of its blocks.
fn mentions_alias(ctx: &Context, body: &Body, op: Op) -> bool {
    let in_type = |value| SubElement::Type(body.type_of(value)).mentions_alias(ctx);
    let blocks = body.regions(op).iter().flat_map(|&region| body.blocks(region));
    let arguments = blocks.flat_map(|block| body.arguments(block));
    let mut attrs = body.properties(op).iter().flatten().copied().chain(body.discardable(op));
    body.results(op).any(in_type)
        || body.operands(op).iter().chain(arguments).copied().any(in_type)
        || attrs.any(|attr| SubElement::Attr(attr).mentions_alias(ctx))
}

impl Printer<'_> {
    /// The dry run's way through an op.
    pub(super) fn collect_in(&mut self, body: &Body, op: Op) {
        let (ctx, (body, op)) = (self.ctx, body.open(op));
        let with_locs = self.shared.options.debug_info;
        if with_locs && let Some(collector) = &mut self.collector {
            collector.visit(ctx, body.loc(op).to_attr(ctx).into(), true);
        }
        if !with_locs && !mentions_alias(ctx, body, op) {
            for block in body.regions(op).iter().flat_map(|&region| body.blocks(region)) {
                body.ops(block).for_each(|nested| self.collect_in(body, nested));
            }
        } else if self.has_custom_form(body, op) {
            self.custom_form(body, op);
        } else {
            // MLIR numbers the aliases of a generic op in this order, which is not that of its text.
            body.regions(op).iter().for_each(|&region| self.region(body, region, super::RegionStyle::GENERIC));
            body.operands(op).iter().copied().chain(body.results(op)).for_each(|value| self.ty(body.type_of(value)));
            self.attr_dict(body, op, &[]);
        }
        self.out.clear();
    }

    /// Prints the element's alias if it has one. In the dry run, notes it instead.
    #[inline]
    pub(super) fn try_alias(&mut self, element: SubElement) -> bool {
        if let Some(collector) = &mut self.collector {
            collector.visit(self.ctx, element, false);
            return true;
        }
        let shared = self.shared;
        !shared.aliases.is_empty() && shared.aliases.get(&element).map(|name| self.write(name)).is_some()
    }

    pub(super) fn alias_definitions(&mut self, aliases: &[Alias], deferred: bool) {
        for alias in aliases.iter().filter(|alias| alias.deferred == deferred) {
            write!(self, "{} = ", alias.name);
            match alias.element {
                SubElement::Type(ty) => self.type_in_full(ty),
                SubElement::Attr(attr) => self.attr_in_full(attr, super::attrs::TypeSuffix::Always),
            }
            self.write("\n");
            self.flush_if_full();
        }
    }
}
