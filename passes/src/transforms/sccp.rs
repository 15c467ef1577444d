//! `--sccp`: sparse conditional constant propagation.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use terrace_ir::decl::{Folded, OpDef, Traits};
use terrace_ir::interfaces::is_dead;
use terrace_ir::{Attr, Block, Body, Builder, Context, Op, Type, Value};

use crate::PassDef;
use crate::analysis::dataflow::{self, Facts, ForwardAnalysis};
use crate::rewrite::has_own_constants;

pub(crate) const PASS: PassDef = PassDef {
    name: "sccp",
    doc: "Replaces the values that are constant on every path that can run, through branches, regions and calls",
    options: &[],
    create: |_, _| {
        Box::new(|cx, body| {
            let facts = dataflow::solve(cx.ctx, body, &Propagation);
            replace_constants(cx.ctx, body, &facts);
            Ok(())
        })
    },
};

/// A constant, with an op whose dialect can build it. None for a value that varies.
type Fact = Option<(Attr, &'static OpDef)>;

struct Propagation;

impl ForwardAnalysis for Propagation {
    type Fact = Fact;

    fn unknown(&self) -> Fact {
        None
    }

    fn join(&self, a: &Fact, b: &Fact) -> Fact {
        a.filter(|_| self.constant(a) == self.constant(b))
    }

    fn constant(&self, fact: &Fact) -> Option<Attr> {
        fact.map(|(constant, _)| constant)
    }

    fn transfer(&self, ctx: &Context, body: &Body, op: Op, operands: &[Fact], results: &mut [Fact]) {
        let def = body.def(op);
        if let (true, [result]) = (def.has(Traits::CONSTANT), &mut *results) {
            *result = body.constant(ctx, body.result(op, 0)).map(|constant| (constant, def));
            return;
        }
        let Some(fold) = def.fold else { return };
        let constants: SmallVec<[_; 4]> = operands.iter().map(|fact| self.constant(fact)).collect();
        let Some(folded) = fold(ctx, body, op, &constants) else { return };
        let parts = if let Folded::Results(parts) = &folded { parts } else { std::slice::from_ref(&folded) };
        for ((fact, result), part) in results.iter_mut().zip(body.results(op)).zip(parts) {
            *fact = match *part {
                Folded::Constant(constant) => Some((constant, def)),
                // Only a change of an operand brings the solver back here.
                Folded::Value(value) if body.type_of(value) == body.type_of(result) => {
                    body.operands(op).iter().position(|&operand| operand == value).and_then(|index| operands[index])
                }
                _ => None,
            };
        }
    }
}

/// The constants at the start of each block that holds some, by their dialect, value and type.
type Pool = FxHashMap<(Block, &'static str, Attr, Type), Value>;

fn replace_constants(ctx: &Context, body: &mut Body, facts: &Facts<Fact>) {
    let (mut b, mut pool) = (Builder::new(ctx, body), Pool::default());
    let mut blocks = Vec::new();
    push_blocks(&b, b.root(), None, &mut blocks);
    while let Some((block, home)) = blocks.pop() {
        if !facts.is_live(block) {
            continue;
        }
        for op in b.ops(block).collect::<Vec<_>>() {
            let replaced = b.results(op).filter(|&result| replace(&mut b, &mut pool, home, result, facts)).count();
            if replaced > 0 && replaced == b.results(op).len() && is_dead(ctx, &b, op) {
                b.erase(op);
            } else if let Some(inner_facts) = facts.inner(op) {
                b.edit_inner(op, |inner| replace_constants(ctx, inner, inner_facts));
            } else {
                push_blocks(&b, op, Some(home), &mut blocks);
            }
        }
        for argument in b.arguments(block).to_vec() {
            if b.has_uses(argument) {
                replace(&mut b, &mut pool, home, argument, facts);
            }
        }
    }
}

/// Adds the op's blocks, the first one last, each with the block that its constants go to.
fn push_blocks(body: &Body, op: Op, home: Option<Block>, blocks: &mut Vec<(Block, Block)>) {
    let (first, home) = (blocks.len(), home.filter(|_| !has_own_constants(body, op)));
    for &region in body.regions(op) {
        let Some(entry) = body.entry_block(region) else { continue };
        blocks.extend(body.blocks(region).map(|block| (block, home.unwrap_or(entry))));
    }
    blocks[first..].reverse();
}

/// Returns whether the value is a constant that could be built.
fn replace(b: &mut Builder<'_>, pool: &mut Pool, home: Block, value: Value, facts: &Facts<Fact>) -> bool {
    let Some(&Some((constant, maker))) = facts.get(value) else { return false };
    let key @ (.., ty) = (home, maker.dialect.name, constant, b.type_of(value));
    let built = pool.get(&key).copied().or_else(|| {
        b.move_to_start(home);
        b.loc = b.value_loc(value);
        b.materialize_constant(maker, constant, ty).inspect(|&built| _ = pool.insert(key, built))
    });
    built.map(|built| b.replace_all_uses(value, built)).is_some()
}
