//! Structured ops on memrefs become loops of loads and stores.

use smallvec::{SmallVec, smallvec};
use terrace_dialects::arith::Constant;
use terrace_dialects::linalg::{Index, LoopNest};
use terrace_dialects::mixed::Extent;
use terrace_dialects::{affine, memref, scf};
use terrace_ir::affine::{AffineExpr, AffineMap};
use terrace_ir::interfaces::{IteratorKind, Structured};
use terrace_ir::{Attr, Builder, Op, Type, Value};

use super::decompose::decompose;
use super::schedule::{self, Level};
use super::{projection, require_memrefs, rewrite_each, size_of};
use crate::loops::REORDERABLE;
use crate::{GreedyConfig, Pass, PassDef, Patterns, pass, rewrite_greedily};

pub(crate) const TO_LOOPS: PassDef = PassDef {
    name: "convert-linalg-to-loops",
    doc: "Lowers linalg ops on memrefs to scf.for",
    options: &[],
    create: |_, _| lowering(TO_LOOPS.name, false, |nest| schedule::plain(nest, Level::For)),
};

pub(crate) const TO_AFFINE_LOOPS: PassDef = PassDef {
    name: "convert-linalg-to-affine-loops",
    doc: "Lowers linalg ops on memrefs to affine.for, or to scf.for where a size is not an affine symbol",
    options: &[],
    create: |_, _| lowering(TO_AFFINE_LOOPS.name, false, |nest| schedule::plain(nest, Level::AffineFor)),
};

pub(crate) const TO_PARALLEL_LOOPS: PassDef = PassDef {
    name: "convert-linalg-to-parallel-loops",
    doc: "Lowers linalg ops on memrefs to scf.parallel, and their reductions to scf.for",
    options: &[],
    create: |_, _| lowering(TO_PARALLEL_LOOPS.name, false, schedule::parallel),
};

pub(crate) const TO_FAST_LOOPS: PassDef = PassDef {
    name: "convert-linalg-to-fast-loops",
    doc: "Lowers linalg ops on memrefs to scf.for, and lets optimize-loops reorder their reductions of floats",
    options: &[],
    create: |_, _| lowering(TO_FAST_LOOPS.name, true, |nest| schedule::plain(nest, Level::For)),
};

fn lowering(name: &'static str, is_fast: bool, schedule: fn(&LoopNest<'_>) -> Vec<Level>) -> Pass {
    let mut patterns = Patterns::default();
    crate::canonicalize::affine::map_patterns(&mut patterns);
    pass(move |cx, body| {
        let ctx = cx.ctx;
        if !rewrite_each(ctx, body, |b, op| require_memrefs(b, op, name).and_then(|()| decompose(b, op)))? {
            return Ok(());
        }
        rewrite_each(ctx, body, |b, op| {
            if let Some(nest) = LoopNest::of(ctx, b, op) {
                if is_fast && nest.iterators.contains(&IteratorKind::Reduction) {
                    mark_combiners(b, &nest);
                }
                lower(b, &nest, schedule(&nest), is_fast);
            }
            Ok(())
        })?;
        rewrite_greedily(ctx, body, &patterns, GreedyConfig::default())
    })
}

/// Marks the float ops that take an init's element.
fn mark_combiners(b: &mut Builder<'_>, nest: &LoopNest<'_>) {
    let (ctx, totals) = (b.ctx, &b.arguments(Structured::block(b, nest.op))[nest.input_count..]);
    let floats = totals.iter().filter(|&&total| b.type_of(total).is_float(ctx));
    for op in floats.flat_map(|&total| b.users(total)).filter(|&op| b.results(op).len() == 1).collect::<Vec<_>>() {
        b.set_attr(ctx, op, REORDERABLE, Some(Attr::UNIT));
    }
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
}

fn lower(b: &mut Builder<'_>, nest: &LoopNest<'_>, mut levels: Vec<Level>, prefers_static: bool) {
    let (one, zero) = (Constant::index(b, 1), Constant::index(b, 0));
    let sizes = loop_sizes(b, nest, prefers_static);
    let is_bound = |size: &Extent| !matches!(*size, Extent::Value(size) if !affine::is_valid_symbol(b.ctx, b, size));
    let is_affine = matches!(levels.first(), Some(Level::AffineFor(_))) && sizes.iter().all(is_bound);
    for level in levels.iter_mut().filter(|_| !is_affine) {
        if let Level::AffineFor(index) = *level {
            *level = Level::For(index);
        }
    }
    let indices = smallvec![zero; nest.iterators.len()];
    let mut emitter = Emitter { nest, levels: &levels, is_affine, sizes, zero, one, indices };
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
    /// Builds what is at this depth and below.
    fn descend(&mut self, b: &mut Builder<'_>, depth: usize) {
        let nest = self.nest;
        if let Some(level) = self.levels.get(depth) {
            return self.enter(b, level, depth);
        }
        let mut elements = nest.operands.clone();
        for (index, element) in elements.iter_mut().enumerate() {
            if b.type_of(*element).is_memref(b.ctx) && Structured::reads(b, nest.op, index) {
                *element = self.load(b, index);
            }
        }
        for (index, element) in (nest.input_count..).zip(self.inline_block(b, &elements)) {
            self.store(b, index, element);
        }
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

    fn enter(&mut self, b: &mut Builder<'_>, level: &Level, depth: usize) {
        let sizes: Values = level.loops().iter().map(|&index| self.sizes[index].into_value(b)).collect();
        let (zero, one) = (self.zero, self.one);
        let mut inside = |b: &mut Builder<'_>, indices: &[Value]| {
            level.loops().iter().zip(indices).for_each(|(&index, &value)| self.indices[index] = value);
            self.descend(b, depth + 1);
        };
        match level {
            Level::For(_) => {
                scf::For::define(b, [zero, sizes[0], one], &[], |b, index, _| {
                    inside(b, &[index]);
                    []
                });
            }
            Level::AffineFor(_) => {
                let lower = AffineMap::new(0, 0, [AffineExpr::Constant(0)]);
                let mut upper = affine::Application::new(&AffineMap::new(0, 1, [AffineExpr::Symbol(0)]), &sizes);
                upper.canonicalize(b.ctx, b);
                let op = affine::For::build(b, &[], &[], &upper.operands(), &[], &lower, &upper.map(), 1);
                b.with_new_block(op.body(b), &[Type::INDEX], |b, indices| {
                    inside(b, indices);
                    affine::Yield::build(b, &[]);
                });
            }
            Level::Parallel(_) => {
                let [lower, steps] = [zero, one].map(|value| Values::from_elem(value, sizes.len()));
                scf::Parallel::define(b, [&lower, &sizes, &steps], inside);
            }
        }
    }

    /// Moves the op's block here, and returns what it yields.
    fn inline_block(&self, b: &mut Builder<'_>, elements: &[Value]) -> Values {
        let (block, point) = (Structured::block(b, self.nest.op), b.point);
        let ops: Vec<Op> = b.ops(block).collect();
        b.inline_block(block, point, elements);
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
