//! `--symbol-dce` and `--symbol-privatize`.

use rustc_hash::{FxHashMap, FxHashSet};
use terrace_ir::decl::Traits;
use terrace_ir::{Attr, Body, Context, Op, Result, ensure, symbol_name};

use crate::OptionKind::Text;
use crate::analysis::{SymbolUses, Units};
use crate::{OptionDef, PassDef};

pub(crate) const DCE: PassDef = PassDef {
    name: "symbol-dce",
    doc: "Erases the private symbols that nothing public leads to",
    options: &[],
    create: |_, _| {
        Box::new(|cx, module| {
            require_symbol_table(module, "symbol-dce")?;
            erase_dead_symbols(cx.ctx, module, |_, _| true);
            Ok(())
        })
    },
};

pub(crate) const PRIVATIZE: PassDef = PassDef {
    name: "symbol-privatize",
    doc: "Makes the symbols of a module private",
    options: &[OptionDef::new("exclude", Text(""), "The names of those that stay as they are")],
    create: |options, _| {
        let excluded: FxHashSet<String> = options.list("exclude").map(str::to_owned).collect();
        Box::new(move |cx, module| {
            require_symbol_table(module, "symbol-privatize")?;
            let ctx = cx.ctx;
            for op in top_level_ops(module).filter(|&op| module.has_trait(op, Traits::SYMBOL)).collect::<Vec<_>>() {
                if symbol_name(ctx, module, op).is_some_and(|name| !excluded.contains(name.as_str(ctx))) {
                    module.set_attr(ctx, op, "sym_visibility", Some(ctx.string("private")));
                }
            }
            Ok(())
        })
    },
};

pub(super) fn require_symbol_table(body: &Body, pass: &str) -> Result<()> {
    let root = body.root();
    ensure!(body.has_trait(root, Traits::SYMBOL_TABLE), body, root, "holds no symbols; run '{pass}' on the module");
    Ok(())
}

fn top_level_ops(body: &Body) -> impl Iterator<Item = Op> {
    body.regions(body.root()).iter().flat_map(|&region| body.blocks(region)).flat_map(|block| body.ops(block))
}

/// Erases those symbols that nothing else that stays refers to, and that `may_erase`, in inner modules too.
pub(super) fn erase_dead_symbols(ctx: &Context, module: &mut Body, may_erase: impl Fn(&Body, Op) -> bool) {
    let units = Units::new(ctx, module);
    let is_optional = |unit: usize, op| {
        let body = units.0[unit].body;
        units.is_internal(ctx, unit, op) && !body.is_used(op) && may_erase(body, op)
    };
    // An op directly in a root stands for all that is inside it.
    let mut references = FxHashMap::<(usize, Op), Vec<Attr>>::default();
    let mut bodies = FxHashMap::<(usize, Op), Vec<usize>>::default();
    for (number, unit) in units.0.iter().enumerate() {
        let body = unit.body;
        let holder = |op| {
            let outermost = body.ancestors(op).take_while(|&outer| outer != body.root()).last();
            (number, outermost.filter(|&outermost| is_optional(number, outermost)).unwrap_or(body.root()))
        };
        for found in body.analysis::<SymbolUses>(ctx).iter() {
            references.entry(holder(found.op)).or_default().push(found.reference);
        }
        unit.inner.iter().for_each(|(&op, &inner)| bodies.entry(holder(op)).or_default().push(inner));
    }
    let (mut live, mut stack) = (FxHashSet::default(), vec![(0, module.root())]);
    while let Some(holder) = stack.pop() {
        if live.insert(holder) {
            let used = references.get(&holder).into_iter().flatten();
            stack.extend(used.flat_map(|&reference| units.path(ctx, holder.0, reference)));
            stack.extend(bodies.get(&holder).into_iter().flatten().map(|&inner| (inner, units.0[inner].body.root())));
        }
    }
    let dead = Dead::find(&units, 0, &|unit, op| !live.contains(&(unit, op)) && is_optional(unit, op));
    dead.erase(module);
}

/// What is to be erased in one body and those inside it.
struct Dead {
    ops: Vec<Op>,
    inner: Vec<(Op, Self)>,
}

impl Dead {
    fn find(units: &Units<'_>, unit: usize, is_dead: &dyn Fn(usize, Op) -> bool) -> Self {
        let body = units.0[unit].body;
        let is_table = body.has_trait(body.root(), Traits::SYMBOL_TABLE);
        let ops = top_level_ops(body).take_while(|_| is_table).filter(|&op| is_dead(unit, op)).collect();
        let inner = units.0[unit].inner.iter().map(|(&op, &inner)| (op, Self::find(units, inner, is_dead)));
        Self { ops, inner: inner.filter(|(_, dead)| !(dead.ops.is_empty() && dead.inner.is_empty())).collect() }
    }

    fn erase(self, body: &mut Body) {
        self.inner.into_iter().for_each(|(op, dead)| body.edit_inner(op, |inner| dead.erase(inner)));
        self.ops.into_iter().for_each(|op| body.erase(op));
    }
}
