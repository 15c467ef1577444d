//! Building ops at an insertion point.

use std::ops::{Deref, DerefMut};

use crate::{Attr, Block, Body, Context, Loc, Op, OpState, Region, Type, Value};

/// A place between ops.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum InsertPoint {
    /// Just before this op.
    Before(Op),
    /// After the last op of this block.
    End(Block),
    /// Ops are created but put in no block.
    Nowhere,
}

impl InsertPoint {
    /// Just after the op, or nowhere if it is in no block.
    pub fn after(body: &Body, op: Op) -> Self {
        match (body.next_op(op), body.parent_block(op)) {
            (Some(next), _) => Self::Before(next),
            (None, Some(block)) => Self::End(block),
            (None, None) => Self::Nowhere,
        }
    }

    /// Before the op that is now first in the block, or at its end if it is empty.
    pub fn start(body: &Body, block: Block) -> Self {
        body.first_op(block).map_or(Self::End(block), Self::Before)
    }

    /// The first place at which the value can be used.
    pub fn after_value(body: &Body, value: Value) -> Self {
        match body.defining_op(value) {
            Some(op) => Self::after(body, op),
            None => body.defining_block(value).map_or(Self::Nowhere, |block| Self::start(body, block)),
        }
    }

    /// The block that new ops would join, if there is one.
    pub fn block(self, body: &Body) -> Option<Block> {
        match self {
            Self::Before(op) => body.parent_block(op),
            Self::End(block) => Some(block),
            Self::Nowhere => None,
        }
    }
}

/// A body, a place in it and a location for new ops. It dereferences to the body.
///
/// Declared ops are made with their `build` and `emit` functions: `arith::AddI::emit(&mut builder, x, y)`.
///
/// ```
/// use terrace_ir::builtin::{Module, UnrealizedCast};
/// use terrace_ir::{Builder, Context, Loc, Type};
///
/// let (ctx, mut module) = (Context::new(), Module::new_body(Loc::UNKNOWN));
/// let mut b = Builder::at_root(&ctx, &mut module);
/// let second = UnrealizedCast::build(&mut b, &[Type::F32], &[]);
/// b.move_before(second);
/// let first = UnrealizedCast::build(&mut b, &[Type::I32], &[]);
/// assert_eq!(b.next_op(first.0), Some(second.0));
/// terrace_ir::verify(&ctx, &module)?;
/// # Ok::<(), terrace_ir::Diagnostic>(())
/// ```
pub struct Builder<'a> {
    /// Where types and attributes for new ops come from.
    pub ctx: &'a Context,
    /// Where the next op goes.
    pub point: InsertPoint,
    /// The location that new ops get.
    pub loc: Loc,
    body: &'a mut Body,
}

impl Deref for Builder<'_> {
    type Target = Body;

    #[inline]
    fn deref(&self) -> &Body {
        self.body
    }
}

impl DerefMut for Builder<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Body {
        self.body
    }
}

impl<'a> Builder<'a> {
    /// A builder that is nowhere yet.
    pub fn new(ctx: &'a Context, body: &'a mut Body) -> Self {
        Self { ctx, point: InsertPoint::Nowhere, loc: Loc::UNKNOWN, body }
    }

    /// A builder at the end of the first block of the body's root: in a module, where the next function goes.
    pub fn at_root(ctx: &'a Context, body: &'a mut Body) -> Self {
        let entry = body.regions(body.root()).first().and_then(|&region| body.entry_block(region));
        let loc = body.loc(body.root());
        Self { ctx, point: entry.map_or(InsertPoint::Nowhere, InsertPoint::End), loc, body }
    }

    /// Moves before the op, and takes its location.
    #[inline]
    pub fn move_before(&mut self, op: impl Into<Op>) {
        let op = op.into();
        (self.point, self.loc) = (InsertPoint::Before(op), self.body.loc(op));
    }

    /// Puts the next ops just after `op`.
    pub fn move_after(&mut self, op: impl Into<Op>) {
        self.point = InsertPoint::after(self.body, op.into());
    }

    /// Puts the next ops before those that the block has now.
    pub fn move_to_start(&mut self, block: Block) {
        self.point = InsertPoint::start(self.body, block);
    }

    /// Appends the next ops to the block, even after a terminator.
    pub fn move_to_end(&mut self, block: Block) {
        self.point = InsertPoint::End(block);
    }

    /// Runs `build` at another place, and comes back.
    pub fn at<R>(&mut self, point: InsertPoint, build: impl FnOnce(&mut Self) -> R) -> R {
        let (here, loc) = (std::mem::replace(&mut self.point, point), self.loc);
        let result = build(self);
        (self.point, self.loc) = (here, loc);
        result
    }

    /// Appends a block to the region and runs `build` in it, with its arguments.
    pub fn with_new_block<R>(
        &mut self,
        region: Region,
        types: &[Type],
        build: impl FnOnce(&mut Self, &[Value]) -> R,
    ) -> R {
        let block = self.body.append_block(region, types, self.loc);
        let arguments = self.body.arguments(block).to_vec();
        self.at(InsertPoint::End(block), |builder| build(builder, &arguments))
    }

    /// Runs `build` with a builder [at the root](Self::at_root) of a nested isolated op's body.
    pub fn inside<R>(&mut self, op: impl Into<Op>, build: impl FnOnce(&mut Builder<'_>) -> R) -> R {
        let ctx = self.ctx;
        self.body.edit_inner(op, |inner| build(&mut Builder::at_root(ctx, inner)))
    }

    /// Creates and inserts an op, with empty regions for those that `state` lacks.
    pub fn create(&mut self, mut state: OpState) -> Op {
        let op = if state.def.owns_body() {
            assert!(state.regions.is_empty(), "an isolated op gets its regions in a body of its own");
            self.body.adopt(Body::new(state))
        } else {
            if !state.def.regions.is_empty() {
                state.add_missing_regions(self.body);
            }
            self.body.create(&state)
        };
        self.body.insert(op, self.point);
        op
    }

    /// The constant op that the dialect of `like` uses for this value, if it has one.
    pub fn materialize_constant(&mut self, like: &crate::decl::OpDef, value: Attr, ty: Type) -> Option<Value> {
        like.dialect.materialize_constant?(self, value, ty)
    }

    fn step_over(&mut self, op: Op) {
        if self.point == InsertPoint::Before(op) {
            self.move_after(op);
        }
    }

    /// As [`Body::erase`]; the builder keeps its place if that was before the op.
    pub fn erase(&mut self, op: impl Into<Op>) {
        let op = op.into();
        self.step_over(op);
        self.body.erase(op);
    }

    /// As [`Body::replace`]; the builder keeps its place if that was before the op.
    pub fn replace(&mut self, op: impl Into<Op>, values: &[Value]) {
        let op = op.into();
        self.step_over(op);
        self.body.replace(op, values);
    }
}
