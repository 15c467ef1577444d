//! Symbols that work on one body wants added to the module around it.

use rustc_hash::{FxHashMap, FxHashSet};
use terrace_ir::builtin::Module;
use terrace_ir::{Attr, Body, Builder, Context, InsertPoint, Loc, Name, Op, SymbolTable, ValueMap};

#[derive(Clone, Copy)]
pub(super) enum Placement {
    Start,
    AfterRequester,
}

struct Edit {
    name: Name,
    /// Present if `name` is provisional.
    stem: Option<String>,
    placement: Placement,
    op: Op,
}

#[derive(Default)]
pub(super) struct SymbolEdits {
    /// A module that holds the new ops until they are merged.
    holder: Option<Box<Body>>,
    edits: Vec<Edit>,
    names: FxHashSet<Name>,
}

/// Moves an op from one body to another.
pub(crate) fn transplant(from: &mut Body, op: Op, to: &mut Body) -> Op {
    match from.take_inner(op) {
        Some(inner) => to.adopt(*inner),
        None => to.clone_op(Some(from), op, &mut ValueMap::default()),
    }
}

/// Replaces attributes that are references to symbols, in the op and all inside it.
pub(crate) fn rename_references(ctx: &Context, body: &mut Body, op: Op, renames: &FxHashMap<Attr, Attr>) {
    if body.inner(op).is_some() {
        return body.edit_inner(op, |inner| rename_references(ctx, inner, inner.root(), renames));
    }
    for index in 0..body.properties(op).len() {
        if let Some(&new) = body.property(op, index).and_then(|old| renames.get(&old)) {
            body.set_property(ctx, op, index, Some(new));
        }
    }
    let blocks = body.regions(op).iter().flat_map(|&region| body.blocks(region));
    for nested in blocks.flat_map(|block| body.ops(block)).collect::<Vec<_>>() {
        rename_references(ctx, body, nested, renames);
    }
}

impl SymbolEdits {
    pub fn is_empty(&self) -> bool {
        self.edits.is_empty()
    }

    pub fn add(
        &mut self,
        ctx: &Context,
        name: Name,
        stem: Option<&str>,
        placement: Placement,
        build: impl FnOnce(&mut Builder<'_>),
    ) {
        if !self.names.insert(name) {
            return;
        }
        let holder = self.holder.get_or_insert_with(|| Box::new(Module::new_body(Loc::UNKNOWN)));
        let mut b = Builder::at_root(ctx, holder);
        let block = b.point.block(&b);
        build(&mut b);
        let op = block.and_then(|block| b.last_op(block)).expect("a symbol's builder must build it");
        b.detach(op);
        self.edits.push(Edit { name, stem: stem.map(str::to_owned), placement, op });
    }

    pub fn append(&mut self, ctx: &Context, other: Self) {
        let Some(mut holder) = other.holder else { return };
        for Edit { name, stem, placement, op } in other.edits {
            self.add(ctx, name, stem.as_deref(), placement, |b| {
                let (moved, point) = (transplant(&mut holder, op, b), b.point);
                b.insert(moved, point);
            });
        }
    }

    /// Adds the symbols to the module. Each list comes with the op that asked for it, or None for the module itself.
    pub fn merge(ctx: &Context, module: &mut Body, queued: Vec<(Option<Op>, Self)>) {
        let entry = module.regions(module.root()).first().and_then(|&region| module.entry_block(region));
        let Some(entry) = entry.filter(|_| !queued.is_empty()) else { return };
        let mut table = SymbolTable::new(ctx, module, module.root());
        for (requester, Self { holder, edits, .. }) in queued {
            let Some(mut holder) = holder else { continue };
            let (mut renames, mut users) = (FxHashMap::default(), vec![requester.unwrap_or(module.root())]);
            for Edit { name, stem, placement, op } in edits {
                let final_name = stem.map_or(name, |stem| table.fresh_name(ctx, &stem));
                if table.get(final_name).is_some() {
                    continue;
                }
                let op = transplant(&mut holder, op, module);
                let point = match (placement, requester) {
                    (Placement::AfterRequester, Some(requester)) => InsertPoint::after(module, requester),
                    _ => InsertPoint::start(module, entry),
                };
                module.insert(op, point);
                table.insert(final_name, op);
                users.push(op);
                if final_name != name {
                    module.set_attr(ctx, op, "sym_name", Some(final_name.into()));
                    renames.insert(ctx.symbol_ref(name), ctx.symbol_ref(final_name));
                }
            }
            if !renames.is_empty() {
                users.into_iter().for_each(|user| rename_references(ctx, module, user, &renames));
            }
        }
    }
}
