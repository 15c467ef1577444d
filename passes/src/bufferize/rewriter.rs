//! Carries out a plan. While a body is rewritten, a `bufferization.to_tensor` stands for each tensor that has got its
//! buffer, so the ops that are still to come stay valid; those that nothing uses in the end are erased.

use std::ops::{Deref, DerefMut};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use terrace_dialects::bufferization::{ToBuffer, ToTensor};
use terrace_dialects::memref::{self, layout};
use terrace_dialects::{mixed::Extent, tensor};
use terrace_ir::{Attr, Block, Body, Builder, Diagnostic, InsertPoint, Op, Result, Type, Use, Value};

use super::analysis::Plan;
use super::buffers;
use super::config::Config;
use super::functions::ModuleState;
use super::schedule::{Schedule, ordered_blocks, tensor_operands};

/// What a [`Model`](super::Model) rewrites its op with. It dereferences to a builder that is just before the op.
pub struct Rewriter<'a> {
    b: Builder<'a>,
    pub(super) config: &'a Config,
    pub(super) module: &'a mut ModuleState,
    schedule: &'a Schedule,
    plan: Plan,
    /// For each tensor that has a buffer, the bridge between the two.
    links: FxHashMap<Value, Op>,
    /// The `to_tensor` and `to_buffer` ops that this has made or taken over.
    bridges: Vec<Op>,
}

impl<'a> Deref for Rewriter<'a> {
    type Target = Builder<'a>;

    fn deref(&self) -> &Self::Target {
        &self.b
    }
}

impl DerefMut for Rewriter<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.b
    }
}

impl<'a> Rewriter<'a> {
    pub(super) fn new(
        b: Builder<'a>,
        config: &'a Config,
        module: &'a mut ModuleState,
        schedule: &'a Schedule,
        plan: Plan,
    ) -> Self {
        Self { b, config, module, schedule, plan, links: FxHashMap::default(), bridges: Vec::new() }
    }

    /// The buffer that holds a tensor.
    pub fn buffer(&mut self, tensor: Value) -> Value {
        if let Some(&bridge) = self.links.get(&tensor) {
            return if self.is::<ToTensor>(bridge) { self.operand(bridge, 0) } else { self.result(bridge, 0) };
        }
        let ty = self.config.buffer_type(self.ctx, self.type_of(tensor), self.config.unknown_is_strided);
        let point = InsertPoint::after_value(self, tensor);
        let bridge = self.b.at(point, |b| ToBuffer::build(b, ty, tensor));
        self.take_over(bridge.0, tensor);
        bridge.buffer(self)
    }

    /// The buffer of an op's operand.
    pub fn operand_buffer(&mut self, op: Op, index: usize) -> Value {
        self.buffer(self.operand(op, index))
    }

    /// Whether the tensor only stands for a buffer.
    pub(super) fn is_stand_in(&self, tensor: Value) -> bool {
        self.links.get(&tensor).is_some_and(|&bridge| self.is::<ToTensor>(bridge))
    }

    /// Records that an op links a tensor and its buffer.
    pub(super) fn take_over(&mut self, bridge: Op, tensor: Value) {
        self.links.insert(tensor, bridge);
        self.bridges.push(bridge);
    }

    /// A tensor of this type that stands for the buffer.
    pub fn tensor(&mut self, ty: Type, buffer: Value) -> Value {
        let bridge = ToTensor::build(self, ty, buffer);
        self.take_over(bridge.0, bridge.result(self));
        bridge.result(self)
    }

    /// Erases the op. It gives a buffer for each tensor result, and a plain value for each other one.
    pub fn replace_op(&mut self, op: Op, values: &[Value]) {
        let ctx = self.ctx;
        let stand_in = |(ty, &value): (Type, &Value)| if ty.is_tensor(ctx) { (Some(ty), value) } else { (None, value) };
        let pairs: SmallVec<[_; 2]> = self.result_types(op).into_iter().zip(values).map(stand_in).collect();
        let values: SmallVec<[Value; 2]> =
            pairs.into_iter().map(|(ty, value)| ty.map_or(value, |ty| self.tensor(ty, value))).collect();
        self.b.replace(op, &values);
    }

    /// Allocates the buffer for a tensor type, given its dynamic sizes. With no `space` it is in the default one.
    pub fn allocate(&mut self, tensor: Type, dynamic_sizes: &[Value], space: Option<Attr>) -> Value {
        let ty = buffers::plain_type(self.ctx, tensor, space.or(self.config.space_of(self.ctx, tensor)));
        buffers::allocate(&mut self.b, ty, dynamic_sizes, self.config.alignment)
    }

    /// The size of a dimension of a ranked tensor.
    pub fn size(&mut self, tensor: Value, dim: usize) -> Extent {
        let size = tensor::ranked(self.ctx, self, tensor).shape[dim];
        if size != terrace_ir::DYNAMIC || !self.config.passes_filter(tensor::DIALECT.name) {
            return tensor::Dim::size(self, tensor, dim);
        }
        let buffer = self.buffer(tensor);
        buffers::dim(self, buffer, dim).into()
    }

    /// Whether the analysis found that what the op [stores](super::Access::stores) is in its place already.
    pub fn is_redundant(&self, op: Op) -> bool {
        self.plan.redundant_stores.contains(&op)
    }

    /// Whether the op's operand was given a buffer of its own.
    pub(super) fn is_copied(&self, op: Op, index: usize) -> bool {
        self.plan.copies.contains_key(&Use { op, index })
    }

    /// The buffer's elements as a memref of this type and the same shape: a cast if that is sure to hold, or else a copy.
    pub fn convert(&mut self, buffer: Value, ty: Type) -> Result<Value> {
        let (ctx, found, alignment) = (self.ctx, self.type_of(buffer), self.config.alignment);
        if buffers::cast_is_safe(ctx, found, ty) {
            return Ok(memref::Cast::emit_if_needed(self, ty, buffer));
        }
        let space = ty.memory_space(ctx);
        if buffers::cast_is_safe(ctx, buffers::plain_type(ctx, ty, space), ty) {
            let copy = buffers::copy_of(self, buffer, space, alignment);
            return Ok(memref::Cast::emit_if_needed(self, ty, copy));
        }
        if ty.as_memref(ctx).is_some_and(|memref| layout::symbol_count(ctx, memref) == 0) {
            let sizes: Vec<_> = buffers::dynamic_dims(ctx, ty).map(|dim| buffers::dim(self, buffer, dim)).collect();
            let copy = buffers::allocate(self, ty, &sizes, alignment);
            memref::Copy::build(self, buffer, copy);
            return Ok(copy);
        }
        let (found, wanted) = (found.display(ctx), ty.display(ctx));
        Err(Diagnostic::error(
            self.loc,
            format!("a buffer of type '{found}' can be neither cast nor copied to '{wanted}'"),
        ))
    }

    /// Moves before the op, or before the op around it if that takes no others.
    fn move_near(&mut self, op: Op) {
        let sealed = self.parent_op(op).filter(|parent| self.schedule.sealed.contains(parent));
        self.move_before(op);
        self.b.point = InsertPoint::Before(sealed.unwrap_or(op));
    }

    /// Builds something that an op needs, at a place where other ops may stand.
    pub fn outside<R>(&mut self, op: Op, build: impl FnOnce(&mut Self) -> R) -> R {
        self.move_near(op);
        let built = build(self);
        self.move_before(op);
        built
    }

    fn make_copies(&mut self, op: Op) {
        let (ctx, alignment) = (self.ctx, self.config.alignment);
        for operand in tensor_operands(ctx, self, op).collect::<SmallVec<[Use; 4]>>() {
            let Some(&with_elements) = self.plan.copies.get(&operand) else { continue };
            self.move_near(op);
            let old = self.operand(op, operand.index);
            let (ty, source) = (self.type_of(old), self.buffer(old));
            let space = self.type_of(source).memory_space(ctx);
            let copy = if ty.shape(ctx).is_some() {
                let size = |dim| self.size(old, dim).into_value(self);
                let sizes: SmallVec<[Value; 4]> = buffers::dynamic_dims(ctx, ty).map(size).collect();
                let copy = self.allocate(ty, &sizes, space);
                with_elements.then(|| memref::Copy::build(self, source, copy));
                copy
            } else {
                buffers::copy_of(self, source, space, alignment)
            };
            let new = self.tensor(ty, copy);
            self.set_operand(op, operand.index, new);
        }
    }

    /// Gives a tensor a memref type in place; its users get a stand-in.
    pub(super) fn retype(&mut self, value: Value, ty: Type) {
        let (old, users) = (self.type_of(value), self.uses(value).collect::<Vec<_>>());
        (self.b.point, self.b.loc) = (InsertPoint::after_value(self, value), self.value_loc(value));
        self.set_type(value, ty);
        let stand_in = self.tensor(old, value);
        users.into_iter().for_each(|user| self.set_operand(user.op, user.index, stand_in));
    }

    /// The operand if it is a memref by now, and otherwise its buffer.
    fn handed_buffer(&mut self, source: Use) -> Value {
        let value = self.operand(source.op, source.index);
        if self.type_of(value).is_tensor(self.ctx) { self.buffer(value) } else { value }
    }

    /// Makes the operand a memref of this type.
    pub(super) fn hand_over(&mut self, source: Use, ty: Type) -> Result<()> {
        self.move_near(source.op);
        let buffer = self.handed_buffer(source);
        let converted = self.convert(buffer, ty)?;
        self.set_operand(source.op, source.index, converted);
        Ok(())
    }

    /// A type that the buffers of all these operands can be cast to. None if there are none.
    pub(super) fn common_type(&mut self, sources: &[Use]) -> Result<Option<Type>> {
        let (ctx, mut common) = (self.ctx, None::<Type>);
        for &source in sources {
            self.move_near(source.op);
            let buffer = self.handed_buffer(source);
            let (ty, all) = (self.type_of(buffer), *common.get_or_insert(self.type_of(buffer)));
            if ty.memory_space(ctx) != all.memory_space(ctx) {
                let (found, other) = (ty.display(ctx), all.display(ctx));
                return Err(self.error(
                    source.op,
                    format!("hands on '{found}' where another path has '{other}', in another memory space"),
                ));
            }
            common = Some(if ty == all { ty } else { buffers::with_any_layout(ctx, ty) });
        }
        Ok(common)
    }

    /// The operands that hand a value its tensor before it is defined, and those that do so for a later iteration.
    fn sources(&self, target: Value) -> Option<(Vec<Use>, Vec<Use>)> {
        let schedule = self.schedule;
        let start = schedule.carried.get(&target).map(|&scope| schedule.scopes[scope].start);
        let is_entry = |source: &&Use| start.is_none_or(|start| schedule.steps[&source.op].start < start);
        Some(schedule.sources.get(&target)?.iter().partition(is_entry))
    }

    /// Turns a result or an argument that is handed its tensor into a memref.
    fn receive(&mut self, target: Value) -> Result<()> {
        let (ctx, Some((entries, _))) = (self.ctx, self.sources(target)) else { return Ok(()) };
        let mut ty =
            self.common_type(&entries)?.unwrap_or_else(|| self.config.buffer_type(ctx, self.type_of(target), true));
        if self.plan.exchanged.get(&target).is_some_and(|&is_strided| is_strided || !buffers::is_plain(ctx, ty)) {
            ty = buffers::with_any_layout(ctx, ty);
        }
        entries.into_iter().try_for_each(|source| self.hand_over(source, ty))?;
        self.retype(target, ty);
        Ok(())
    }

    pub(super) fn rewrite_regions(&mut self, op: Op) -> Result<()> {
        let blocks: SmallVec<[Block; 2]> =
            self.regions(op).iter().flat_map(|&region| ordered_blocks(self, region)).collect();
        let mut arguments = Vec::new();
        for block in blocks {
            let (ops, first) = (self.ops(block).collect::<Vec<_>>(), arguments.len());
            arguments.extend_from_slice(self.arguments(block));
            arguments[first..].iter().try_for_each(|&argument| self.receive(argument))?;
            if self.schedule.sealed.contains(&op) {
                // Its ops act as one, so none may change a buffer that another is to get a copy of.
                ops.iter().for_each(|&nested| self.make_copies(nested));
            }
            ops.into_iter().try_for_each(|nested| self.rewrite(nested, op))?;
        }
        for argument in arguments {
            let (ty, (_, returns)) = (self.type_of(argument), self.sources(argument).unwrap_or_default());
            returns.into_iter().try_for_each(|source| self.hand_over(source, ty))?;
        }
        Ok(())
    }

    fn rewrite(&mut self, op: Op, parent: Op) -> Result<()> {
        if !self.schedule.steps.get(&op).is_some_and(|step| step.is_bufferized) {
            return self.rewrite_regions(op);
        }
        if !self.schedule.sealed.contains(&parent) {
            self.make_copies(op);
        }
        self.rewrite_regions(op)?;
        self.results(op).try_for_each(|result| self.receive(result))?;
        self.apply_model(op)
    }

    /// Bufferizes an op that a model has built, and whose regions hold no tensors that are yet to be. It writes in place.
    /// Returns false if the options leave such ops as they are.
    pub fn rewrite_new(&mut self, op: Op) -> Result<bool> {
        let (point, loc, is_covered) = (self.point, self.loc, self.config.covers(self, op));
        if is_covered {
            self.apply_model(op)?;
        }
        (self.b.point, self.b.loc) = (point, loc);
        Ok(is_covered)
    }

    fn apply_model(&mut self, op: Op) -> Result<()> {
        self.move_before(op);
        match self.config.models.get(self.def(op)) {
            Some(model) => (model.rewrite)(self, op),
            None => super::functions::rewrite_call(self, op),
        }
    }

    /// Erases the bridges that are not needed.
    pub(super) fn finish(mut self) -> Result<()> {
        // A use that came before its definition was given a `to_buffer` of what has since become a stand-in.
        for bridge in self.bridges.clone().into_iter().filter_map(|op| self.cast::<ToBuffer>(op)).collect::<Vec<_>>() {
            let (own, actual) = (bridge.buffer(&self), self.buffer(bridge.tensor(&self)));
            if own != actual {
                self.move_before(bridge);
                let converted = self.convert(actual, self.type_of(own))?;
                self.replace_all_uses(own, converted);
            }
        }
        let body: &mut Body = &mut self.b;
        for &bridge in self.bridges.iter().rev() {
            if body.is_live(bridge) && !body.is_used(bridge) {
                body.erase(bridge);
            }
        }
        Ok(())
    }
}
