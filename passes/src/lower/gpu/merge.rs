//! Joins `gpu.module`s, renaming what would clash.

use rustc_hash::FxHashMap;
use terrace_dialects::gpu;
use terrace_ir::function::is_declaration;
use terrace_ir::interfaces::Function;
use terrace_ir::{AttrKind, Body, Context, InsertPoint, Op, SymbolTable, symbol_name};

use super::members;
use crate::manager::{rename_references, transplant};
use crate::to_llvm::gpu::ptx_symbol;

pub(super) fn run(ctx: &Context, module: &mut Body) {
    let (symbols, mut homes) = (SymbolTable::new(ctx, module, module.root()), FxHashMap::default());
    let mut launched = FxHashMap::default();
    for op in members(module) {
        let Some(name) = module.cast::<gpu::Module>(op).map(|op| op.sym_name(ctx, module)) else { continue };
        // Launches that are already lowered name their kernels in strings.
        if symbols.get(ptx_symbol(ctx, name)).is_some() {
            continue;
        }
        let attributes = (module.properties(op)[1..].to_vec(), module.discardable(op));
        let (home, own) = homes.entry(attributes).or_insert_with(|| {
            let (inner, root) = module.open(op);
            (op, SymbolTable::new(ctx, inner, root))
        });
        if *home == op {
            continue;
        }
        let (home_name, mut source) =
            (gpu::Module(*home).sym_name(ctx, module), module.take_inner(op).expect("a module has a body"));
        module.erase(op);
        for (old, new) in module.edit_inner(*home, |home| absorb(ctx, home, own, &mut source)) {
            let reference = |module, name| ctx.intern_attr(AttrKind::SymbolRef(module, [name][..].into()));
            launched.insert(reference(name, old), reference(home_name, new));
        }
    }
    if !launched.is_empty() {
        rename_references(ctx, module, module.root(), &launched);
    }
}

/// Whether the op names something that the driver supplies, so that it cannot be renamed.
fn is_external(body: &Body, op: Op) -> bool {
    body.def(op).interface::<Function>().is_some() && is_declaration(body, op)
}

/// Moves all of `source` to the end of `home`. Returns each symbol's old and new name.
fn absorb(
    ctx: &Context,
    home: &mut Body,
    own: &mut SymbolTable,
    source: &mut Body,
) -> Vec<(terrace_ir::Name, terrace_ir::Name)> {
    let end = InsertPoint::End(home.entry_block(gpu::Module(home.root()).body(home)).expect("a module has a block"));
    let (mut names, mut moved) = (Vec::new(), Vec::new());
    for op in members(source) {
        let old = symbol_name(ctx, source, op);
        if old.and_then(|old| own.get(old)).is_some_and(|other| is_external(home, other) && is_external(source, op)) {
            continue;
        }
        let op = transplant(source, op, home);
        home.insert(op, end);
        moved.push(op);
        if let Some(old) = old {
            let new = own.fresh_name(ctx, old.as_str(ctx));
            home.set_attr(ctx, op, "sym_name", Some(new.into()));
            own.insert(new, op);
            names.push((old, new));
        }
    }
    let renames = names.iter().map(|&(old, new)| (ctx.symbol_ref(old), ctx.symbol_ref(new))).collect();
    moved.into_iter().for_each(|op| rename_references(ctx, home, op, &renames));
    names
}
