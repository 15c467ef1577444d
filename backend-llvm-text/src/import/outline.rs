//! A quick first pass that finds where everything is defined, since anything may be used above its definition.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use terrace_ir::{Name, Result};

use super::Importer;
use super::lexer::{Id, Kind, Token};

/// One top-level item.
#[derive(Clone, Copy)]
pub(super) struct Item<'c> {
    /// What it defines, or else its first token.
    pub name: Token<'c>,
    /// The offset after its `=`, or of its first token if it has none.
    pub start: usize,
    /// The offset of the next item.
    end: usize,
}

/// Items in the order of the text, which can be found by name.
#[derive(Default)]
pub(super) struct Table<'c> {
    pub items: Vec<Item<'c>>,
    numbers: FxHashMap<Id<'c>, usize>,
}

impl<'c> Table<'c> {
    pub fn find(&self, id: &Id<'c>) -> Option<usize> {
        self.numbers.get(id).copied()
    }
}

#[derive(Default)]
pub(super) struct Outline<'c> {
    pub types: Table<'c>,
    /// Variables, aliases, ifuncs and functions.
    pub symbols: Table<'c>,
    pub comdats: Table<'c>,
    pub attribute_groups: Table<'c>,
    pub nodes: Table<'c>,
    pub named_metadata: Vec<Item<'c>>,
    /// The target, the source file's name and assembly.
    pub settings: Vec<Item<'c>>,
}

impl<'c> Importer<'c> {
    pub(super) fn read_outline(&mut self) -> Result<()> {
        while self.token.kind != Kind::End {
            if !self.at_item() {
                return Err(self.expected("a function, a global, a type, attributes or metadata"));
            }
            let first = self.advance();
            let mut name = if first.text == "attributes" { self.advance() } else { first };
            let start = if self.eat("=") { self.token.start } else { first.start };
            let is_function = matches!(first.text, "define" | "declare");
            while self.token.kind != Kind::End && !self.at_item() {
                if is_function && name.kind == Kind::Word && self.token.kind == Kind::Global {
                    name = self.token;
                }
                self.skip()?;
            }
            self.add_item(Item { name, start, end: self.token.start })?;
        }
        Ok(())
    }

    fn at_item(&self) -> bool {
        match (self.token.kind, self.token.text) {
            (Kind::Local | Kind::Global | Kind::Comdat | Kind::Metadata | Kind::Summary, _) => self.peek().text == "=",
            (_, "define" | "declare" | "module" | "source_filename" | "uselistorder" | "uselistorder_bb") => true,
            (_, "attributes") => self.peek().kind == Kind::Hash,
            (_, "target") => self.peek().kind == Kind::Word,
            _ => false,
        }
    }

    fn add_item(&mut self, item: Item<'c>) -> Result<()> {
        let (outline, name) = (&mut self.outline, item.name);
        let table = match (name.kind, name.text) {
            (Kind::Local, _) => &mut outline.types,
            (Kind::Global, _) => &mut outline.symbols,
            (Kind::Comdat, _) => &mut outline.comdats,
            (Kind::Hash, _) => &mut outline.attribute_groups,
            (Kind::Metadata, _) if matches!(name.id(), Id::Number(_)) => &mut outline.nodes,
            (_, "define" | "declare") => return Err(self.error_at(name.start, "a function needs a name, such as @f")),
            // Summaries and the order of uses say nothing about what the program does.
            (Kind::Summary, _) | (_, "uselistorder" | "uselistorder_bb") => return Ok(()),
            (kind, _) => {
                if kind == Kind::Metadata { &mut outline.named_metadata } else { &mut outline.settings }.push(item);
                return Ok(());
            }
        };
        match table.numbers.entry(name.id()) {
            Entry::Vacant(slot) => _ = slot.insert(table.items.len()),
            Entry::Occupied(slot) => {
                let first = table.items[*slot.get()].name.start;
                let error = self.error_at(name.start, format!("'{}' is defined twice", name.text));
                return Err(error.with_note(self.loc(first), "it is first defined here"));
            }
        }
        table.items.push(item);
        Ok(())
    }

    /// Reads a whole item from `start`, and comes back.
    pub(super) fn read_item<T>(&mut self, item: Item<'c>, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.read_at(item.start, |this| {
            let result = read(this)?;
            if this.token.start == item.end { Ok(result) } else { Err(this.expected("the next definition")) }
        })
    }

    /// The number of the item that `name` refers to.
    pub(super) fn look_up(&self, table: &Table<'c>, name: Token<'c>) -> Result<usize> {
        table.find(&name.id()).ok_or_else(|| {
            let error = self.error_at(name.start, format!("'{}' is not defined", name.text));
            error.with_suggestion(name.text, table.items.iter().map(|item| item.name.text))
        })
    }

    /// The name of each symbol. Those that only have a number get a name that no other has.
    pub(super) fn symbol_names(&self) -> Vec<Name> {
        let symbols = &self.outline.symbols;
        let mut unused = (0..)
            .map(|number| format!("mlir.llvm.nameless_global_{number}"))
            .filter(|name| !symbols.numbers.contains_key(&Id::Text(name.as_bytes().into())));
        let name_of = |item: &Item<'c>| match item.name.id() {
            Id::Text(name) if !name.is_empty() => self.ctx.name_from_bytes(&name),
            _ => self.ctx.name(&unused.next().unwrap_or_default()),
        };
        symbols.items.iter().map(name_of).collect()
    }
}
