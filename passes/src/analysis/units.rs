//! A body and all those inside it as one list, through which symbols are followed.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use terrace_ir::decl::Traits;
use terrace_ir::{Attr, AttrKind, Body, Context, Op, SymbolTable, symbol_name};

pub(crate) struct Unit<'a> {
    pub body: &'a Body,
    /// The number of the unit of each isolated op in it.
    pub inner: FxHashMap<Op, usize>,
    /// The unit in which its references are looked up.
    table: Option<usize>,
    symbols: SymbolTable,
    /// Whether nothing outside the first unit can refer into this one.
    is_hidden: bool,
}

/// Each unit comes before those inside it.
pub(crate) struct Units<'a>(pub Vec<Unit<'a>>);

fn visibility<'c>(ctx: &'c Context, body: &Body, op: Op) -> &'c str {
    body.attr(ctx, op, "sym_visibility").and_then(|visibility| visibility.as_str(ctx)).unwrap_or("public")
}

impl<'a> Units<'a> {
    pub fn new(ctx: &Context, body: &'a Body) -> Self {
        let mut units = Self(Vec::new());
        units.add(ctx, body, None, false);
        units
    }

    fn add(&mut self, ctx: &Context, body: &'a Body, outer_table: Option<usize>, is_inside_hidden: bool) -> usize {
        let (number, root) = (self.0.len(), body.root());
        let is_table = body.has_trait(root, Traits::SYMBOL_TABLE);
        let table = if is_table { Some(number) } else { outer_table };
        let symbols = if is_table { SymbolTable::new(ctx, body, root) } else { SymbolTable::default() };
        let is_hidden =
            is_inside_hidden || symbol_name(ctx, body, root).is_none() || visibility(ctx, body, root) == "private";
        self.0.push(Unit { body, inner: FxHashMap::default(), table, symbols, is_hidden });
        for op in body.isolated_ops() {
            let inner = self.add(ctx, body.open(op).0, table, is_hidden);
            self.0[number].inner.insert(op, inner);
        }
        number
    }

    /// The symbol that each name of a reference stands for, with its unit, as far as they are found.
    pub fn path(&self, ctx: &Context, from: usize, reference: Attr) -> SmallVec<[(usize, Op); 2]> {
        let AttrKind::SymbolRef(first, rest) = reference.kind(ctx) else { return SmallVec::new() };
        let mut table = self.0[from].table;
        let step = |&name| {
            let unit = table?;
            let op = self.0[unit].symbols.get(name)?;
            table = self.0[unit].inner.get(&op).copied();
            Some((unit, op))
        };
        std::iter::once(first).chain(rest).map_while(step).collect()
    }

    /// Whether the op is a symbol whose every reference is in these units.
    pub fn is_internal(&self, ctx: &Context, unit: usize, op: Op) -> bool {
        let Unit { body, is_hidden, .. } = self.0[unit];
        let is_symbol = body.has_trait(op, Traits::SYMBOL) && symbol_name(ctx, body, op).is_some();
        let is_in_table = self.0[unit].table == Some(unit) && body.parent_op(op) == Some(body.root());
        let visibility = visibility(ctx, body, op);
        is_symbol && is_in_table && (visibility == "private" || (visibility == "nested" && is_hidden))
    }
}
