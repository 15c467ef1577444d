//! Reading the structure of a body.

use std::iter::successors;
use std::ops::Range;

use smallvec::SmallVec;

use super::arena::Handle;
use super::{Body, Origin, Owner};
use crate::decl::{OpDef, OpType, Traits, group_range};
use crate::{Attr, Block, Context, Diagnostic, Loc, Op, Region, Type, Value};

/// Where a value comes from.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum ValueDef {
    /// The result of an op with this number.
    Result(Op, usize),
    /// An argument of a block.
    Argument(Block),
    /// Nothing: a placeholder, or an argument taken from its block.
    Detached,
}

/// Results of an op. It does not borrow the body, so the body can be edited while iterating.
#[derive(Clone)]
pub struct Results {
    range: Range<usize>,
    owner: Owner,
}

impl Results {
    /// Whether no value is left.
    pub fn is_empty(&self) -> bool {
        self.range.is_empty()
    }

    fn slice(&self, part: Range<usize>) -> Self {
        Self { range: self.range.start + part.start..self.range.start + part.end, owner: self.owner }
    }
}

impl Iterator for Results {
    type Item = Value;

    #[inline]
    fn next(&mut self) -> Option<Value> {
        self.range.next().map(|index| Value::new(index, self.owner))
    }

    #[inline]
    fn nth(&mut self, n: usize) -> Option<Value> {
        self.range.nth(n).map(|index| Value::new(index, self.owner))
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.range.size_hint()
    }
}

impl DoubleEndedIterator for Results {
    fn next_back(&mut self) -> Option<Value> {
        self.range.next_back().map(|index| Value::new(index, self.owner))
    }
}

impl ExactSizeIterator for Results {}

impl Body {
    /// The op that this body belongs to.
    #[inline]
    pub fn root(&self) -> Op {
        self.root.expect("a body has its root once it is parsed")
    }

    /// One more than the largest [`Op::index`].
    pub fn op_capacity(&self) -> usize {
        self.ops.slots.len()
    }

    /// One more than the largest [`Value::index`].
    pub fn value_capacity(&self) -> usize {
        self.values.slots.len()
    }

    /// One more than the largest [`Block::index`].
    pub fn block_capacity(&self) -> usize {
        self.blocks.slots.len()
    }

    /// One more than the largest [`Region::index`].
    pub fn region_capacity(&self) -> usize {
        self.regions.slots.len()
    }

    /// The ops that are not erased and whose [`Op::index`] is at least `first`, in order of creation.
    pub fn ops_created_from(&self, first: usize) -> impl Iterator<Item = Op> {
        (first..self.op_capacity()).map(|index| self.ops.handle(index)).filter(|&op| self.is_live(op))
    }

    /// Whether the op has not been erased.
    #[inline]
    pub fn is_live(&self, op: Op) -> bool {
        self.ops.is_live(op)
    }

    /// False once the value is erased.
    pub fn is_value_live(&self, value: Value) -> bool {
        self.values.is_live(value)
    }

    /// False once the block is erased.
    pub fn is_block_live(&self, block: Block) -> bool {
        self.blocks.is_live(block)
    }

    /// The op's declaration.
    #[inline]
    pub fn def(&self, op: Op) -> &'static OpDef {
        self.ops[op].def
    }

    /// The op's full name, registered or not.
    pub fn name<'c>(&self, ctx: &'c Context, op: Op) -> &'c str {
        let def = self.def(op);
        if def.is_registered() {
            def.name
        } else {
            self.property(op, 0).and_then(|name| name.as_str(ctx)).unwrap_or("")
        }
    }

    /// Whether the op's declaration has all of these traits.
    #[inline]
    pub fn has_trait(&self, op: Op, traits: Traits) -> bool {
        self.def(op).has(traits)
    }

    /// Whether the op is of the declared kind `T`.
    #[inline]
    pub fn is<T: OpType>(&self, op: Op) -> bool {
        self.def(op) == T::def()
    }

    /// The op as a `T`, if it is one.
    #[inline]
    pub fn cast<T: OpType>(&self, op: Op) -> Option<T> {
        self.is::<T>(op).then(|| T::from_op(op))
    }

    /// Where diagnostics say the op came from.
    #[inline]
    pub fn loc(&self, op: impl Into<Op>) -> Loc {
        self.ops[op.into()].loc
    }

    /// An error at the op, whose message is its quoted name and then `message`.
    #[cold]
    pub fn error(&self, op: impl Into<Op>, message: impl std::fmt::Display) -> Diagnostic {
        let op = op.into();
        let def = self.def(op);
        let subject =
            if def.is_registered() { format!("'{}'", def.custom_name) } else { "this unregistered op".to_owned() };
        Diagnostic::error(self.loc(op), format!("{subject} {message}"))
    }

    /// The operands of all declared groups, in order.
    #[inline]
    pub fn operands(&self, op: Op) -> &[Value] {
        &self.operands[self.ops[op].operands.range()]
    }

    /// Counts across groups. Panics if `index` is out of range.
    #[inline]
    pub fn operand(&self, op: Op, index: usize) -> Value {
        self.operands(op)[index]
    }

    /// The number of operands in each declared operand, for ops that store them.
    pub fn segments(&self, op: Op) -> &[u32] {
        self.extra(op).map_or(&[], |extra| &extra.segments)
    }

    /// Which of the op's operands make up its declared operand number `group`.
    #[inline]
    pub fn operand_range(&self, op: Op, group: usize) -> Range<usize> {
        if self.def(op).is_fixed { group..group + 1 } else { self.variable_operand_range(op, group) }
    }

    fn variable_operand_range(&self, op: Op, group: usize) -> Range<usize> {
        let def = self.def(op);
        if !def.has_segments {
            return group_range(def.operands, self.operands(op).len(), group);
        }
        let segments = self.segments(op);
        let start = segments[..group].iter().sum::<u32>() as usize;
        start..start + segments[group] as usize
    }

    /// The values of the declared operand at this index, which may be optional or variadic.
    #[inline]
    pub fn operand_group(&self, op: Op, group: usize) -> &[Value] {
        &self.operands(op)[self.operand_range(op, group)]
    }

    /// The results of all declared groups, in order.
    #[inline]
    pub fn results(&self, op: Op) -> Results {
        Results { range: self.ops[op].results.range(), owner: op.parts().1 }
    }

    /// Counts across groups. Panics if `index` is out of range.
    #[inline]
    pub fn result(&self, op: Op, index: usize) -> Value {
        self.results(op).nth(index).expect("the op has no result with this number")
    }

    /// The values of the declared result at this index, which may be optional or variadic.
    #[inline]
    pub fn result_group(&self, op: Op, group: usize) -> Results {
        let (def, results) = (self.def(op), self.results(op));
        results.slice(if def.is_fixed { group..group + 1 } else { group_range(def.results, results.len(), group) })
    }

    /// One type for each result, in order.
    pub fn result_types(&self, op: Op) -> SmallVec<[Type; 4]> {
        self.results(op).map(|result| self.type_of(result)).collect()
    }

    /// The op's regions. Those of a nested isolated op are in its [inner body](Self::inner), not here.
    #[inline]
    pub fn regions(&self, op: Op) -> &[Region] {
        self.extra(op).map_or(&[], |extra| &extra.regions)
    }

    /// The blocks that the op may branch to; empty for other ops.
    #[inline]
    pub fn successors(&self, op: Op) -> &[Block] {
        self.extra(op).map_or(&[], |extra| &extra.successors)
    }

    /// None for the root, and for an op that has not been inserted.
    #[inline]
    pub fn parent_block(&self, op: Op) -> Option<Block> {
        self.ops[op].block
    }

    /// None if the op is in no block, or its block in no region.
    pub fn parent_region(&self, op: Op) -> Option<Region> {
        self.block_region(self.parent_block(op)?)
    }

    /// The op whose region holds this one, if this body has one.
    pub fn parent_op(&self, op: Op) -> Option<Op> {
        self.region_op(self.parent_region(op)?)
    }

    /// The op, its parent, and so on up to the root.
    pub fn ancestors(&self, op: Op) -> impl Iterator<Item = Op> {
        successors(Some(op), |&op| self.parent_op(op))
    }

    /// The following op in the same block; None for the last.
    #[inline]
    pub fn next_op(&self, op: Op) -> Option<Op> {
        self.ops[op].next
    }

    /// The preceding op in the same block; None for the first.
    #[inline]
    pub fn prev_op(&self, op: Op) -> Option<Op> {
        self.ops[op].prev
    }

    /// The type of a result or a block argument.
    #[inline]
    pub fn type_of(&self, value: Value) -> Type {
        self.values[value].ty
    }

    /// One type for each value, in order.
    pub fn types_of(&self, values: &[Value]) -> SmallVec<[Type; 4]> {
        values.iter().map(|&value| self.type_of(value)).collect()
    }

    /// Whether the value is a result or a block argument, and of what.
    #[inline]
    pub fn value_def(&self, value: Value) -> ValueDef {
        match self.values[value].origin {
            Origin::Result(op) => ValueDef::Result(op, value.index() - self.ops[op].results.start as usize),
            Origin::Argument(block) => ValueDef::Argument(block),
            Origin::Detached | Origin::Erased => ValueDef::Detached,
        }
    }

    /// None unless the value is the result of an op.
    #[inline]
    pub fn defining_op(&self, value: Value) -> Option<Op> {
        if let Origin::Result(op) = self.values[value].origin { Some(op) } else { None }
    }

    /// The op that defines the value, if it is a `T`.
    #[inline]
    pub fn defined_by<T: OpType>(&self, value: Value) -> Option<T> {
        self.cast(self.defining_op(value)?)
    }

    /// The block that the value is an argument of, or that holds its op.
    #[inline]
    pub fn defining_block(&self, value: Value) -> Option<Block> {
        match self.values[value].origin {
            Origin::Result(op) => self.parent_block(op),
            Origin::Argument(block) => Some(block),
            Origin::Detached | Origin::Erased => None,
        }
    }

    /// Whether the value is defined in one of the op's regions, at any depth.
    pub fn is_defined_inside(&self, value: Value, op: Op) -> bool {
        let owner = self.defining_block(value).and_then(|block| self.block_op(block));
        owner.is_some_and(|owner| self.ancestors(owner).any(|ancestor| ancestor == op))
    }

    /// The constant that the value is, if its op is a constant. One that has a type has the value's, even where the op
    /// writes it as another, such as an `index` for an `i64`; but for a dialect's type it is as the op writes it.
    #[inline]
    pub fn constant(&self, ctx: &Context, value: Value) -> Option<Attr> {
        let op = self.defining_op(value).filter(|&op| self.has_trait(op, Traits::CONSTANT))?;
        self.def(op).attrs.first()?;
        let (constant, ty) = (self.property_or_default(ctx, op, 0)?, self.type_of(value));
        let is_kept =
            constant.ty(ctx).is_none_or(|own| own == ty) || matches!(ty.kind(ctx), crate::TypeKind::Dialect(_));
        if is_kept { Some(constant) } else { constant.retyped(ctx, ty) }
    }

    /// The value's signed integer, if it is a scalar constant that fits.
    pub fn constant_int(&self, ctx: &Context, value: Value) -> Option<i64> {
        self.constant(ctx, value)?.as_i64(ctx)
    }

    /// The location of the defining op or the block argument; unknown for a detached value.
    pub fn value_loc(&self, value: Value) -> Loc {
        match self.value_def(value) {
            ValueDef::Result(op, _) => self.loc(op),
            ValueDef::Argument(block) => {
                self.argument_index(value).map_or(Loc::UNKNOWN, |i| self.argument_locs(block)[i])
            }
            ValueDef::Detached => Loc::UNKNOWN,
        }
    }

    /// The value's position among its block's arguments, if it is one.
    pub fn argument_index(&self, value: Value) -> Option<usize> {
        let ValueDef::Argument(block) = self.value_def(value) else { return None };
        let arguments = self.arguments(block);
        // Arguments are nearly always in order of creation.
        arguments.binary_search(&value).ok().or_else(|| arguments.iter().position(|&other| other == value))
    }

    /// The values that the block receives on entry, in order.
    #[inline]
    pub fn arguments(&self, block: Block) -> &[Value] {
        &self.blocks[block].arguments
    }

    /// One location for each argument, in order.
    pub fn argument_locs(&self, block: Block) -> &[Loc] {
        &self.blocks[block].argument_locs
    }

    /// None if the block is empty.
    #[inline]
    pub fn first_op(&self, block: Block) -> Option<Op> {
        self.blocks[block].first
    }

    /// The last op, which in most blocks is the terminator.
    #[inline]
    pub fn last_op(&self, block: Block) -> Option<Op> {
        self.blocks[block].last
    }

    /// The block's ops in order, without those nested in them.
    pub fn ops(&self, block: Block) -> impl Iterator<Item = Op> {
        successors(self.first_op(block), |&op| self.next_op(op))
    }

    /// The blocks that this one's last op branches to.
    pub fn block_successors(&self, block: Block) -> &[Block] {
        self.last_op(block).map_or(&[], |op| self.successors(op))
    }

    /// The branches to this block, each with the number of the successor that is this block. In no special order.
    pub fn predecessors(&self, block: Block) -> impl ExactSizeIterator<Item = (Op, usize)> {
        self.blocks[block].predecessors.iter().map(|&(op, index)| (op, index as usize))
    }

    /// None if the block is in no region.
    #[inline]
    pub fn block_region(&self, block: Block) -> Option<Region> {
        self.blocks[block].region
    }

    /// The op whose region holds this block.
    pub fn block_op(&self, block: Block) -> Option<Op> {
        self.region_op(self.block_region(block)?)
    }

    /// The following block in the same region; None for the last.
    pub fn next_block(&self, block: Block) -> Option<Block> {
        self.blocks[block].next
    }

    /// The preceding block in the same region; None for the first.
    pub fn prev_block(&self, block: Block) -> Option<Block> {
        self.blocks[block].prev
    }

    /// None if the region is empty.
    #[inline]
    pub fn entry_block(&self, region: Region) -> Option<Block> {
        self.regions[region].first
    }

    /// None if the region is empty.
    pub fn last_block(&self, region: Region) -> Option<Block> {
        self.regions[region].last
    }

    /// The region's block, if it has exactly one.
    pub fn single_block(&self, region: Region) -> Option<Block> {
        self.entry_block(region).filter(|&entry| Some(entry) == self.last_block(region))
    }

    /// The region's blocks in written order, the entry block first.
    pub fn blocks(&self, region: Region) -> impl Iterator<Item = Block> {
        successors(self.entry_block(region), |&block| self.next_block(block))
    }

    /// The op that owns the region, or None if none does.
    #[inline]
    pub fn region_op(&self, region: Region) -> Option<Op> {
        self.regions[region].op
    }

    /// Calls `visit` on every op inside `op`, in the order of the text. Inner bodies are not entered.
    pub fn walk(&self, op: Op, visit: &mut impl FnMut(Op)) {
        for &region in self.regions(op) {
            self.walk_region(region, visit);
        }
    }

    /// Calls `visit` on every op in the region, at any depth, in the order of the text.
    pub fn walk_region(&self, region: Region, visit: &mut impl FnMut(Op)) {
        for block in self.blocks(region) {
            for op in self.ops(block) {
                visit(op);
                self.walk(op, visit);
            }
        }
    }

    /// The ops inside `op`, as [`Self::walk`] visits them, in a list that outlives edits.
    pub fn nested_ops(&self, op: Op) -> Vec<Op> {
        let mut ops = Vec::new();
        self.walk(op, &mut |nested| ops.push(nested));
        ops
    }
}
