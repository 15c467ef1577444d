//! Symbols: named ops, and finding them.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use crate::decl::Traits;
use crate::{Attr, AttrKind, Body, Context, Name, Op};

/// The name that the op defines, if any.
pub fn symbol_name(ctx: &Context, body: &Body, op: Op) -> Option<Name> {
    body.attr(ctx, op, "sym_name")?.as_name(ctx)
}

/// The symbols directly inside one op, by name.
#[derive(Default, Clone)]
pub struct SymbolTable {
    ops: FxHashMap<Name, Op>,
    /// For each stem, the first suffix that may be free.
    next_suffix: FxHashMap<Name, u64>,
}

impl SymbolTable {
    /// Of two symbols with one name, the first counts.
    pub fn new(ctx: &Context, body: &Body, table: Op) -> Self {
        let mut symbols = Self::default();
        for (name, op) in Self::definitions(ctx, body, table) {
            symbols.ops.entry(name).or_insert(op);
        }
        symbols
    }

    pub(crate) fn definitions(ctx: &Context, body: &Body, table: Op) -> impl Iterator<Item = (Name, Op)> {
        let blocks = body.regions(table).iter().flat_map(|&region| body.blocks(region));
        blocks.flat_map(|block| body.ops(block)).filter_map(|op| Some((symbol_name(ctx, body, op)?, op)))
    }

    /// The op that defines this name.
    pub fn get(&self, name: Name) -> Option<Op> {
        self.ops.get(&name).copied()
    }

    /// Records a definition, in place of any other of that name. The IR is not changed.
    pub fn insert(&mut self, name: Name, op: Op) {
        self.ops.insert(name, op);
    }

    /// `stem` if it is free, and otherwise the first free one of `stem_0`, `stem_1` and so on.
    pub fn fresh_name(&mut self, ctx: &Context, stem: &str) -> Name {
        let mut name = ctx.name(stem);
        let suffix = self.next_suffix.entry(name).or_default();
        while self.ops.contains_key(&name) {
            name = ctx.name(&format!("{stem}_{suffix}"));
            *suffix += 1;
        }
        name
    }
}

/// A read-only view of the symbols in a symbol table op. It indexes them on first use, and is shared between threads.
pub struct Symbols<'a> {
    ctx: &'a Context,
    body: &'a Body,
    table_op: Op,
    table: OnceLock<SymbolTable>,
}

impl<'a> Symbols<'a> {
    /// The symbols directly inside `table_op`, which is an op of `body` or its root.
    pub fn new(ctx: &'a Context, body: &'a Body, table_op: Op) -> Self {
        Self { ctx, body, table_op, table: OnceLock::new() }
    }

    /// The body that the symbols are ops of.
    pub fn body(&self) -> &'a Body {
        self.body
    }

    /// The op that holds the symbols.
    pub fn table_op(&self) -> Op {
        self.table_op
    }

    /// The index, which is built at the first call.
    pub fn table(&self) -> &SymbolTable {
        self.table.get_or_init(|| SymbolTable::new(self.ctx, self.body, self.table_op))
    }

    /// An op of [`Self::body`].
    pub fn get(&self, name: Name) -> Option<Op> {
        self.table().get(name)
    }

    /// The op that `@a` or `@a::@b` refers to, with the body it is in.
    pub fn resolve(&self, reference: Attr) -> Option<(&'a Body, Op)> {
        let AttrKind::SymbolRef(root, nested) = reference.kind(self.ctx) else { return None };
        nested.iter().try_fold((self.body, self.get(*root)?), |(body, op), &name| {
            let (body, table) = body.open(op);
            let (_, op) = SymbolTable::definitions(self.ctx, body, table).find(|&(other, _)| other == name)?;
            body.has_trait(table, Traits::SYMBOL_TABLE).then_some((body, op))
        })
    }

    /// The names of all symbols, in the order of the text, for suggestions.
    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        SymbolTable::definitions(self.ctx, self.body, self.table_op).map(|(name, _)| name.as_str(self.ctx))
    }
}
