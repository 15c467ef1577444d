//! Structured ops on memrefs become loops of loads and stores.

use smallvec::{SmallVec, smallvec};
use terrace_dialects::arith::Constant;
use terrace_dialects::linalg::{Index, LoopNest};
use terrace_dialects::mixed::Extent;
use terrace_dialects::{affine, memref, scf};
use terrace_ir::affine::{AffineExpr, AffineMap};
use terrace_ir::interfaces::Structured;
use terrace_ir::{Body, Builder, Context, Op, Type, Value};

use super::decompose::decompose;
use super::schedule::{Level, Schedule, uses_loop};
use super::{projection, require_memrefs, rewrite_each, size_of};
use crate::{GreedyConfig, Pass, PassDef, Patterns, pass, rewrite_greedily};

pub(crate) const TO_LOOPS: PassDef = PassDef {
    name: "convert-linalg-to-loops",
    doc: "Lowers linalg ops on memrefs to scf.for",
    options: &[],
    create: |_, _| lowering(TO_LOOPS.name, |_, _, nest| Schedule::plain(nest, Level::For)),
};

pub(crate) const TO_AFFINE_LOOPS: PassDef = PassDef {
    name: "convert-linalg-to-affine-loops",
    doc: "Lowers linalg ops on memrefs to affine.for, or to scf.for where a size is not an affine symbol",
    options: &[],
    create: |_, _| lowering(TO_AFFINE_LOOPS.name, |_, _, nest| Schedule::plain(nest, Level::AffineFor)),
};

pub(crate) const TO_PARALLEL_LOOPS: PassDef = PassDef {
    name: "convert-linalg-to-parallel-loops",
    doc: "Lowers linalg ops on memrefs to scf.parallel, and their reductions to scf.for",
    options: &[],
    create: |_, _| lowering(TO_PARALLEL_LOOPS.name, |_, _, nest| Schedule::parallel(nest)),
};

pub(crate) const TO_FAST_LOOPS: PassDef = PassDef {
    name: "convert-linalg-to-fast-loops",
    doc: "Lowers linalg ops on memrefs to loops in an order that suits the cache, the outer ones parallel",
    options: &[],
    create: |_, _| lowering(TO_FAST_LOOPS.name, Schedule::fast),
};

fn lowering(name: &'static str, schedule: fn(&Context, &Body, &LoopNest<'_>) -> Schedule) -> Pass {
    let mut patterns = Patterns::default();
    crate::canonicalize::affine::map_patterns(&mut patterns);
    pass(move |cx, body| {
        let ctx = cx.ctx;
        if !rewrite_each(ctx, body, |b, op| require_memrefs(b, op, name).and_then(|()| decompose(b, op)))? {
            return Ok(());
        }
        rewrite_each(ctx, body, |b, op| {
            if let Some(nest) = LoopNest::of(ctx, b, op) {
                lower(b, &nest, schedule(ctx, b, &nest));
            }
            Ok(())
        })?;
        rewrite_greedily(ctx, body, &patterns, GreedyConfig::default())
    })
}

type Values = SmallVec<[Value; 4]>;

/// The state on the way into a nest. A depth is a number of enclosing levels.
struct Emitter<'a, 'c> {
    nest: &'a LoopNest<'c>,
    levels: &'a [Level],
    /// Whether the loops, and so the loads and stores, are those of the `affine` dialect.
    is_affine: bool,
    sizes: SmallVec<[Extent; 8]>,
    zero: Value,
    one: Value,
    /// The index of each loop that has been entered, and otherwise zero.
    indices: SmallVec<[Value; 8]>,
    /// The current element of each operand; until that is loaded, the operand.
    elements: Values,
    /// Where each input is loaded.
    input_depths: SmallVec<[usize; 4]>,
    /// Where the inits are loaded and stored. The loops below that carry their elements.
    init_depth: usize,
}

fn lower(b: &mut Builder<'_>, nest: &LoopNest<'_>, Schedule { mut levels, hoists }: Schedule) {
    let (one, zero) = (Constant::index(b, 1), Constant::index(b, 0));
    let sizes = loop_sizes(b, nest, hoists);
    let is_bound = |size: &Extent| !matches!(*size, Extent::Value(size) if !affine::is_valid_symbol(b.ctx, b, size));
    let is_affine = matches!(levels.first(), Some(Level::AffineFor(_))) && sizes.iter().all(is_bound);
    for level in levels.iter_mut().filter(|_| !is_affine) {
        if let Level::AffineFor(index) = *level {
            *level = Level::For(index);
        }
    }
    let depth = |operand: usize| {
        let map = nest.maps[operand];
        let indexes =
            |level: &Level| level.loops().iter().any(|&index| map.results.iter().any(|x| uses_loop(x, index)));
        levels.iter().rposition(|level| !hoists || indexes(level)).map_or(0, |level| level + 1)
    };
    let input_depths = (0..nest.input_count).map(depth).collect();
    let init_depth = (nest.input_count..nest.operands.len()).map(depth).max();
    let mut emitter = Emitter {
        nest,
        levels: &levels,
        is_affine,
        sizes,
        zero,
        one,
        indices: smallvec![zero; nest.iterators.len()],
        elements: nest.operands.clone(),
        input_depths,
        init_depth: init_depth.unwrap_or(levels.len()),
    };
    emitter.descend(b, 0);
    b.erase(nest.op);
}

/// Each size is that of the first operand to have it, unless `prefers_static` and another's type gives it.
fn loop_sizes(b: &mut Builder<'_>, nest: &LoopNest<'_>, prefers_static: bool) -> SmallVec<[Extent; 8]> {
    let loops = 0..nest.iterators.len();
    let mut sources: Vec<_> = loops.filter_map(|index| Some((nest.dims_of_loop(index).next()?, index))).collect();
    sources.sort_unstable();
    let mut sizes = smallvec![Extent::Constant(0); sources.len()];
    for ((operand, dim), index) in sources {
        let known = nest.static_size(b.ctx, b, index).filter(|_| prefers_static);
        sizes[index] = known.map_or_else(|| size_of(b, nest.operands[operand], dim), Extent::Constant);
    }
    sizes
}

impl Emitter<'_, '_> {
    /// Builds what is at this depth and below. Returns the inits' new elements, if they are not stored yet.
    fn descend(&mut self, b: &mut Builder<'_>, depth: usize) -> Values {
        let nest = self.nest;
        for (index, &operand) in nest.operands.iter().enumerate() {
            let is_carried = index >= nest.input_count && depth < self.levels.len();
            if depth == self.input_depths.get(index).copied().unwrap_or(self.init_depth)
                && b.type_of(operand).is_memref(b.ctx)
                && (is_carried || Structured::reads(b, nest.op, index))
            {
                self.elements[index] = self.load(b, index);
            }
        }
        let results = match self.levels.get(depth) {
            Some(level) => self.enter(b, level, depth),
            None => self.inline_block(b),
        };
        if depth != self.init_depth {
            return results;
        }
        for (index, element) in (nest.input_count..).zip(results) {
            self.store(b, index, element);
        }
        Values::new()
    }

    fn load(&self, b: &mut Builder<'_>, operand: usize) -> Value {
        let (array, place) = (self.nest.operands[operand], self.place(b, operand));
        match self.is_affine {
            true => affine::Load::emit(b, array, &place, &projection(place.len(), 0..place.len())),
            false => memref::Load::emit(b, array, &place),
        }
    }

    fn store(&self, b: &mut Builder<'_>, operand: usize, element: Value) {
        let (array, place) = (self.nest.operands[operand], self.place(b, operand));
        if self.is_affine {
            affine::Store::build(b, element, array, &place, &projection(place.len(), 0..place.len()));
        } else {
            memref::Store::build(b, element, array, &place);
        }
    }

    /// The indices of an operand's current element.
    fn place(&self, b: &mut Builder<'_>, operand: usize) -> Values {
        let map = self.nest.maps[operand];
        let index = |result: &AffineExpr| match map.position_of(result) {
            Some(index) => self.indices[index],
            None => {
                let mut index = affine::Application::new(&AffineMap::new(map.dims, 0, [result.clone()]), &self.indices);
                index.canonicalize(b.ctx, b);
                affine::Apply::emit(b, &index.operands(), &index.map())
            }
        };
        map.results.iter().map(index).collect()
    }

    fn enter(&mut self, b: &mut Builder<'_>, level: &Level, depth: usize) -> Values {
        let sizes: Values = level.loops().iter().map(|&index| self.sizes[index].into_value(b)).collect();
        let first_carried = if depth >= self.init_depth { self.nest.input_count } else { self.elements.len() };
        let (zero, one, inits) = (self.zero, self.one, Values::from(&self.elements[first_carried..]));
        let mut inside = |b: &mut Builder<'_>, indices: &[Value], carried: &[Value]| {
            level.loops().iter().zip(indices).for_each(|(&index, &value)| self.indices[index] = value);
            self.elements[first_carried..].copy_from_slice(carried);
            self.descend(b, depth + 1)
        };
        let op = match level {
            Level::For(_) => {
                scf::For::define(b, [zero, sizes[0], one], &inits, |b, index, carried| inside(b, &[index], carried)).0
            }
            Level::AffineFor(_) => {
                let lower = AffineMap::new(0, 0, [AffineExpr::Constant(0)]);
                let mut upper = affine::Application::new(&AffineMap::new(0, 1, [AffineExpr::Symbol(0)]), &sizes);
                upper.canonicalize(b.ctx, b);
                let op = affine::For::build(b, &[], &[], &upper.operands(), &[], &lower, &upper.map(), 1);
                b.with_new_block(op.body(b), &[Type::INDEX], |b, indices| {
                    inside(b, indices, &[]);
                    affine::Yield::build(b, &[]);
                });
                op.0
            }
            Level::Parallel(_) => {
                let [lower, steps] = [zero, one].map(|value| Values::from_elem(value, sizes.len()));
                scf::Parallel::define(b, [&lower, &sizes, &steps], |b, indices| drop(inside(b, indices, &[]))).0
            }
        };
        b.results(op).collect()
    }

    /// Moves the op's block here, and returns what it yields.
    fn inline_block(&self, b: &mut Builder<'_>) -> Values {
        let (block, point) = (Structured::block(b, self.nest.op), b.point);
        let ops: Vec<Op> = b.ops(block).collect();
        b.inline_block(block, point, &self.elements);
        let mut yielded = Values::new();
        for (position, &op) in ops.iter().enumerate() {
            if let Some(index) = b.cast::<Index>(op) {
                let value = self.indices[index.dim(b.ctx, b) as usize];
                b.replace(op, &[value]);
            } else if position + 1 == ops.len() {
                yielded = b.operands(op).into();
                b.erase(op);
            }
        }
        yielded
    }
}
