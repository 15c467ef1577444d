//! Making a `bufferization.dealloc` smaller, so that it needs fewer checks at run time, and removing needless clones.

use rustc_hash::{FxHashMap, FxHashSet};
use terrace_dialects::arith::{self, Constant};
use terrace_dialects::bufferization::{CloneBuffer, Dealloc};
use terrace_dialects::memref::{self, BufferRole};
use terrace_ir::decl::Effect;
use terrace_ir::interfaces::has_only_effects;
use terrace_ir::{Body, Builder, Type, Value};

use super::role;
use crate::bufferize::cast_is_safe;
use crate::{GreedyConfig, PassDef, Patterns, Values, pass, rewrite_greedily};

pub(crate) const PASS: PassDef = PassDef {
    name: "buffer-deallocation-simplification",
    doc: "Removes from each bufferization.dealloc the checks for aliases whose answers are known",
    options: &[],
    create: |_, _| {
        let mut patterns = Patterns::default();
        add_dealloc_canonicalizations(&mut patterns);
        patterns.add(release_unrelated);
        patterns.add(skip_retained);
        patterns.add(split_off_unrelated);
        pass(move |cx, body| rewrite_greedily(cx.ctx, body, &patterns, GreedyConfig::default()))
    },
};

pub(crate) fn add_dealloc_canonicalizations(patterns: &mut Patterns) {
    patterns.add(drop_idle_memrefs);
    patterns.add(merge_repeats);
    patterns.add(free_allocation_itself);
    patterns.add(share_instead_of_cloning);
}

type Entries = Vec<(Value, Value)>;

/// Each memref with its condition.
fn entries(body: &Body, op: Dealloc) -> Entries {
    op.memrefs(body).iter().copied().zip(op.conditions(body).iter().copied()).collect()
}

/// Builds an op unless it would do nothing, and returns its results.
fn build(b: &mut Builder<'_>, entries: &[(Value, Value)], retained: &[Value]) -> Values {
    if entries.is_empty() {
        return retained.iter().map(|_| Constant::bool(b, false)).collect();
    }
    let (memrefs, conditions): (Values, Values) = entries.iter().copied().unzip();
    let op = Dealloc::build(b, &vec![Type::I1; retained.len()], &memrefs, &conditions, retained);
    b.results(op.0).collect()
}

/// Replaces the op by one that retains `retained`. Any other memref that it retained is taken to alias no entry.
fn replace(b: &mut Builder<'_>, op: Dealloc, entries: &[(Value, Value)], retained: &[Value]) {
    let answers: FxHashMap<Value, Value> = retained.iter().copied().zip(build(b, entries, retained)).collect();
    let before = Values::from(op.retained(b));
    let answer = |memref| answers.get(&memref).copied().unwrap_or_else(|| Constant::bool(b, false));
    let results: Values = before.into_iter().map(answer).collect();
    b.replace(op, &results);
}

/// Drops each memref whose condition is false, or that is allocated only to be freed here.
fn drop_idle_memrefs(b: &mut Builder<'_>, op: Dealloc) -> Option<()> {
    let unused = |memref| b.defined_by::<memref::Alloc>(memref).filter(|_| b.has_one_use(memref));
    let (allocations, mut entries): (Vec<_>, _) =
        (op.memrefs(b).iter().filter_map(|&it| unused(it)).collect(), entries(b, op));
    entries
        .retain(|&(memref, condition)| b.constant(b.ctx, condition) != Some(false.into()) && unused(memref).is_none());
    (entries.is_empty() || entries.len() < op.memrefs(b).len()).then_some(())?;
    replace(b, op, &entries, &Values::from(op.retained(b)));
    allocations.into_iter().for_each(|allocation| b.erase(allocation));
    Some(())
}

fn merge_repeats(b: &mut Builder<'_>, op: Dealloc) -> Option<()> {
    let (mut places, mut merged, mut seen) = (FxHashMap::default(), Entries::new(), FxHashSet::default());
    for (memref, condition) in entries(b, op) {
        let place = *places.entry(memref).or_insert(merged.len());
        match merged.get_mut(place) {
            Some((_, known)) if *known != condition => *known = arith::OrI::emit(b, *known, condition),
            Some(_) => {}
            None => merged.push((memref, condition)),
        }
    }
    let retained: Values = op.retained(b).iter().copied().filter(|&memref| seen.insert(memref)).collect();
    (2 * merged.len() + retained.len() < b.operands(op.0).len()).then(|| replace(b, op, &merged, &retained))
}

fn free_allocation_itself(b: &mut Builder<'_>, op: Dealloc) -> Option<()> {
    let allocation = |memref| {
        let source = b.defined_by::<memref::ExtractStridedMetadata>(memref)?.source(b);
        is_allocation(b, source).then_some(source)
    };
    let memrefs: Values = op.memrefs(b).iter().map(|&memref| allocation(memref).unwrap_or(memref)).collect();
    (memrefs[..] != *op.memrefs(b)).then(|| b.set_operand_group(op.0, 0, &memrefs))
}

fn is_allocation(body: &Body, memref: Value) -> bool {
    let allocates = |effect: &Effect| matches!(effect, Effect::Allocate(Some(_)));
    let frees = |effect: &Effect| matches!(effect, Effect::Free(_));
    let effects = body.defining_op(memref).map_or(&[][..], |op| body.def(op).effects);
    effects.iter().any(allocates) && !effects.iter().any(frees)
}

/// What a memref is a view of.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Origin {
    Allocation(Value),
    /// It existed before the function started.
    Argument(Value),
    Unknown(Value),
}

impl Origin {
    fn of(body: &Body, mut memref: Value) -> Self {
        while let Some(view) = body.defining_op(memref).filter(|&op| role(body, op) == Some(BufferRole::View)) {
            memref = body.operand(view, 0);
        }
        let entry = body.regions(body.root()).first().and_then(|&region| body.entry_block(region));
        if is_allocation(body, memref) {
            Self::Allocation(memref)
        } else if body.defining_op(memref).is_none() && body.defining_block(memref) == entry {
            Self::Argument(memref)
        } else {
            Self::Unknown(memref)
        }
    }

    fn all(body: &Body, memrefs: &[Value]) -> Vec<Self> {
        memrefs.iter().map(|&memref| Self::of(body, memref)).collect()
    }

    fn may_alias(self, other: Self) -> bool {
        match (self, other) {
            (Self::Unknown(_), _) | (_, Self::Unknown(_)) | (Self::Argument(_), Self::Argument(_)) => true,
            _ => self == other,
        }
    }
}

/// Stops retaining the memrefs that can alias none of those to be freed.
fn release_unrelated(b: &mut Builder<'_>, op: Dealloc) -> Option<()> {
    let (freed, mut retained) = (Origin::all(b, op.memrefs(b)), Values::from(op.retained(b)));
    retained.retain(|memref| {
        let origin = Origin::of(b, *memref);
        freed.iter().any(|other| other.may_alias(origin))
    });
    (retained.len() < op.retained(b).len()).then(|| replace(b, op, &entries(b, op), &retained))
}

/// Drops a memref that is sure to be retained, if it is also known which of the retained ones alias it.
fn skip_retained(b: &mut Builder<'_>, op: Dealloc) -> Option<()> {
    let (retained, mut entries) = (Values::from(op.retained(b)), entries(b, op));
    let (freed, kept) = (Origin::all(b, op.memrefs(b)), Origin::all(b, &retained));
    let is_settled = |&it: &Origin| kept.contains(&it) && kept.iter().all(|&other| other == it || !other.may_alias(it));
    let place = freed.iter().position(is_settled)?;
    let (_, condition) = entries.remove(place);
    let mut results = build(b, &entries, &retained);
    for (result, _) in results.iter_mut().zip(kept).filter(|&(_, origin)| origin == freed[place]) {
        *result = arith::OrI::emit(b, *result, condition);
    }
    b.replace(op, &results);
    Some(())
}

/// Gives each memref that can alias none of the others an op of its own.
fn split_off_unrelated(b: &mut Builder<'_>, op: Dealloc) -> Option<()> {
    let (origins, retained) = (Origin::all(b, op.memrefs(b)), Values::from(op.retained(b)));
    let is_alone = |place: usize| origins.iter().filter(|other| other.may_alias(origins[place])).nth(1).is_none();
    let (mut alone, mut rest) = (Entries::new(), Entries::new());
    for (place, entry) in entries(b, op).into_iter().enumerate() {
        if is_alone(place) { &mut alone } else { &mut rest }.push(entry);
    }
    (origins.len() > 1 && !alone.is_empty()).then_some(())?;
    let mut results = build(b, &rest, &retained);
    for entry in alone {
        let more = build(b, &[entry], &retained);
        results.iter_mut().zip(more).for_each(|(result, more)| *result = arith::OrI::emit(b, *result, more));
    }
    b.replace(op, &results);
    Some(())
}

/// How many ops after a clone are searched for a free.
const SEARCH_LIMIT: usize = 64;

/// Removes a clone, and the free of it or of its source, if nothing is written while both exist.
fn share_instead_of_cloning(b: &mut Builder<'_>, op: CloneBuffer) -> Option<()> {
    let (ctx, source, ty) = (b.ctx, op.input(b), b.type_of(op.output(b)));
    cast_is_safe(ctx, b.type_of(source), ty).then_some(())?;
    // As in MLIR, an op of an unknown dialect is trusted to keep the rule that neither buffer is written to.
    let only_reads = |&next: &_| {
        !b.def(next).is_registered()
            || has_only_effects(ctx, b, next, &mut |_, effect| matches!(effect, Effect::Read(_)))
    };
    let mut following = std::iter::successors(b.next_op(op.0), |&next| b.next_op(next)).take(SEARCH_LIMIT);
    let free = b.cast::<memref::Dealloc>(following.find(|next| !only_reads(next))?)?;
    [source, op.output(b)].map(|memref| Origin::of(b, memref)).contains(&Origin::of(b, free.memref(b))).then_some(())?;
    let shared = memref::Cast::emit_if_needed(b, ty, source);
    b.erase(free);
    b.replace(op, &[shared]);
    Some(())
}
