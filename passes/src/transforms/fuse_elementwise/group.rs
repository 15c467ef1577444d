//! One op with the producers that it takes in, and the `linalg.generic` that does the work of them all.

use terrace_dialects::arith;
use terrace_dialects::linalg::{Generic, Index, LoopNest};
use terrace_ir::affine::{AffineExpr, AffineMap};
use terrace_ir::decl::OpType;
use terrace_ir::interfaces::{Structured, is_effect_free};
use terrace_ir::{Attr, Body, Builder, Context, Type, Value, ValueMap};

use super::{Stretches, is_elementwise, on_tensors, splat_value};

/// More streams than this outrun the registers and the prefetcher.
const MOST_INPUTS: usize = 12;

/// Bounds the size of a loop's body, and the depth of the recursion that builds it.
const MOST_PARTS: usize = 64;

/// A tensor or a scalar, with the map from the root's loops to its element.
type Read = (Value, AffineMap);

/// What gives an element in place of a load.
enum Part<'c> {
    Constant(Attr, Type),
    /// An op, with the map from the root's loops to its own.
    Producer(LoopNest<'c>, AffineMap),
}

pub(super) struct Group<'c> {
    root: LoopNest<'c>,
    /// If the root is elementwise, its inits give the loops' sizes, and one that it reads counts as an input.
    is_elementwise: bool,
    inputs: Vec<Read>,
    parts: Vec<(Read, Part<'c>)>,
}

/// What an op's block reads, given the map to its loops. None if an index would newly pass for a loop's size.
fn reads(body: &Body, nest: &LoopNest<'_>, loops: &AffineMap) -> Option<Vec<Read>> {
    let is_dim = |index: &AffineExpr| matches!(index, AffineExpr::Dim(_));
    let read = |operand: usize| {
        let (own, map) = (nest.maps[operand], nest.maps[operand].compose(loops));
        let is_faithful = own.results.iter().zip(&map.results).all(|(old, new)| is_dim(old) || !is_dim(new));
        is_faithful.then_some((nest.operands[operand], map))
    };
    (0..nest.operands.len()).filter(|&operand| Structured::reads(body, nest.op, operand)).map(read).collect()
}

/// Whether the op only repeats a scalar or a smaller tensor, which each reader does better by itself.
fn only_repeats(body: &Body, nest: &LoopNest<'_>) -> bool {
    let block = Structured::block(body, nest.op);
    let is_smaller = |operand: usize| nest.maps[operand].results.len() < nest.iterators.len();
    body.first_op(block) == body.last_op(block)
        && (0..nest.operands.len()).all(|operand| is_smaller(operand) || !Structured::reads(body, nest.op, operand))
}

impl<'c> Group<'c> {
    /// None if the op can take in nothing.
    pub fn around(ctx: &'c Context, body: &Body, root: LoopNest<'c>, stretches: &Stretches) -> Option<Self> {
        let mut group = Self { is_elementwise: is_elementwise(&root), root, inputs: Vec::new(), parts: Vec::new() };
        let operands = (0..group.root.operands.len()).filter(|&operand| group.is_input(body, operand));
        let inputs = operands.map(|operand| (group.root.operands[operand], group.root.maps[operand].clone()));
        group.inputs = group.with_new(Vec::new(), inputs.collect());
        while group.parts.len() < MOST_PARTS
            && (0..group.inputs.len()).any(|input| group.take_in(ctx, body, input, stretches).is_some())
        {}
        (!group.parts.is_empty()).then_some(group)
    }

    /// Whether this operand of the root starts as one of the group's inputs.
    fn is_input(&self, body: &Body, operand: usize) -> bool {
        if self.is_elementwise {
            Structured::reads(body, self.root.op, operand)
        } else {
            operand < self.root.input_count
        }
    }

    fn with_new(&self, mut inputs: Vec<Read>, reads: Vec<Read>) -> Vec<Read> {
        for read in reads {
            if !inputs.contains(&read) && self.part(&read).is_none() {
                inputs.push(read);
            }
        }
        inputs
    }

    fn part(&self, read: &Read) -> Option<&Part<'c>> {
        self.parts.iter().find(|(known, _)| known == read).map(|(_, part)| part)
    }

    fn producers(&self) -> impl Iterator<Item = (Value, &LoopNest<'c>)> {
        self.parts.iter().filter_map(|((value, _), part)| match part {
            Part::Producer(nest, _) => Some((*value, nest)),
            Part::Constant(..) => None,
        })
    }

    /// Replaces the input with this number by what computes it.
    fn take_in(&mut self, ctx: &'c Context, body: &Body, input: usize, stretches: &Stretches) -> Option<()> {
        let (part, reads) = match splat_value(ctx, body, self.inputs[input].0) {
            Some((scalar, ty)) => (Part::Constant(scalar, ty), Vec::new()),
            None => {
                let (nest, loops) = self.producer(ctx, body, &self.inputs[input], stretches)?;
                let reads = reads(body, &nest, &loops)?;
                (Part::Producer(nest, loops), reads)
            }
        };
        let mut inputs = self.inputs.clone();
        let read = inputs.remove(input);
        let inputs = self.with_new(inputs, reads);
        let maps = inputs.iter().map(|(_, map)| map).chain(self.root.maps[self.root.input_count..].iter().copied());
        let has_size = |index| maps.clone().any(|map| map.results.contains(&AffineExpr::Dim(index)));
        let fits = inputs.len() <= MOST_INPUTS.max(self.inputs.len());
        (fits && (0..read.1.dims).all(has_size)).then(|| {
            self.inputs = inputs;
            self.parts.push((read, part));
        })
    }

    /// The op that gives a tensor, and the map to its loops, if no element is then computed more often than before.
    fn producer(
        &self,
        ctx: &'c Context,
        body: &Body,
        (value, map): &Read,
        stretches: &Stretches,
    ) -> Option<(LoopNest<'c>, AffineMap)> {
        let op = body.defining_op(*value).filter(|op| stretches.get(op) == stretches.get(&self.root.op))?;
        let nest = on_tensors(ctx, body, op).filter(|nest| nest.inits().len() == 1 && is_elementwise(nest))?;
        let is_plain = |index: &AffineExpr| matches!(index, AffineExpr::Dim(_) | AffineExpr::Constant(_));
        (map.results.iter().all(is_plain) && is_effect_free(ctx, body, op)).then_some(())?;

        let is_member = |user| user == self.root.op || self.producers().any(|(_, member)| member.op == user);
        let is_not_repeated = |index| {
            map.results.contains(&AffineExpr::Dim(index)) || self.root.static_size(ctx, body, index as usize) == Some(1)
        };
        let is_computed_once = body.users(*value).all(is_member)
            && (self.is_elementwise || !self.root.inits().contains(value))
            && self.inputs.iter().filter(|(other, _)| other == value).count() == 1
            && (0..map.dims).all(is_not_repeated);
        (is_computed_once || only_repeats(body, &nest)).then_some(())?;

        let mut loops = map.clone();
        for (index, own) in map.results.iter().zip(nest.maps[nest.input_count].permutation()?) {
            loops.results[own] = index.clone();
        }
        Some((nest, loops))
    }

    /// Replaces the root. Returns its operands, whose ops may now be unused.
    pub fn replace(self, b: &mut Builder<'_>) -> Vec<Value> {
        let root = &self.root;
        let earlier_init = |&init: &Value| {
            let (_, producer) = self.producers().find(|&(result, _)| result == init && self.is_elementwise)?;
            Some(producer.inits()[0])
        };
        let first_init = |&init: &Value| std::iter::successors(Some(init), earlier_init).last().unwrap_or(init);
        let inits: Vec<_> = root.inits().iter().map(first_init).collect();
        let (inputs, mut maps): (Vec<_>, Vec<_>) = self.inputs.iter().cloned().unzip();
        maps.extend(root.maps[root.input_count..].iter().map(|&map| map.clone()));
        b.move_before(root.op);
        let fused = Generic::define(b, [&inputs, &inits], maps, &root.iterators, |b, elements| {
            let (loaded, old) = elements.split_at(inputs.len());
            let mut known: Vec<_> = self.inputs.iter().cloned().zip(loaded.iter().copied()).collect();
            let old = if self.is_elementwise { &[] } else { old };
            self.copy_block(b, root, &AffineMap::identity(root.iterators.len() as u32), old, &mut known)
        });
        let results: Vec<_> = b.results(fused.0).collect();
        b.replace(root.op, &results);
        root.operands.to_vec()
    }

    fn element(&self, b: &mut Builder<'_>, read: Read, known: &mut Vec<(Read, Value)>) -> Value {
        if let Some(&(_, element)) = known.iter().find(|(other, _)| *other == read) {
            return element;
        }
        let element = match self.part(&read).expect("what a group reads is an input or a part") {
            &Part::Constant(scalar, ty) => {
                b.materialize_constant(arith::Constant::def(), scalar, ty).expect("a number is an 'arith.constant'")
            }
            Part::Producer(nest, loops) => self.copy_block(b, nest, loops, &[], known)[0],
        };
        known.push((read, element));
        element
    }

    /// Returns what the block yields. `last` has the elements of its last operands, which need not be looked for.
    fn copy_block(
        &self,
        b: &mut Builder<'_>,
        nest: &LoopNest<'_>,
        loops: &AffineMap,
        last: &[Value],
        known: &mut Vec<(Read, Value)>,
    ) -> Vec<Value> {
        let (block, mut copies) = (Structured::block(b, nest.op), ValueMap::default());
        for (operand, argument) in b.arguments(block).to_vec().into_iter().enumerate() {
            if let Some(position) = (operand + last.len()).checked_sub(nest.operands.len()) {
                copies.insert(argument, last[position]);
            } else if b.has_uses(argument) {
                let own = nest.maps[operand];
                let map = if nest.op == self.root.op { own.clone() } else { own.compose(loops) };
                copies.insert(argument, self.element(b, (nest.operands[operand], map), known));
            }
        }
        for op in b.ops(block).filter(|&op| b.next_op(op).is_some()).collect::<Vec<_>>() {
            if let Some(index) = b.cast::<Index>(op) {
                let value = match &loops.results[index.dim(b.ctx, b) as usize] {
                    &AffineExpr::Dim(dim) => Index::emit(b, dim.into()),
                    fixed => arith::Constant::index(b, fixed.as_constant().expect("an index is a loop or a number")),
                };
                copies.insert(index.result(b), value);
            } else {
                let (copy, point) = (b.clone_op(None, op, &mut copies), b.point);
                b.insert(copy, point);
            }
        }
        nest.yielded(b).iter().map(|&value| copies.get_or_same(value)).collect()
    }
}
