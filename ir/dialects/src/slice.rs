//! Offsets, sizes and strides: how an op picks a rectangular part of a memref or a tensor.

use smallvec::SmallVec;
use terrace_ir::DYNAMIC;
use terrace_ir::decl::prelude::*;

use crate::mixed::{self, Extent, Extents};

/// One offset, size and stride for each dimension.
///
/// An op stores it as its last three operands, which are variadic, and its first three attributes.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Slice {
    /// For each dimension of the whole, the first index.
    pub offsets: Extents,
    /// For each dimension, how many elements are taken.
    pub sizes: Extents,
    /// For each dimension, the distance between their indices.
    pub strides: Extents,
}

/// The array and the operands of an op's offsets (0), sizes (1) or strides (2).
fn stored<'a>(ctx: &'a Context, body: &'a Body, op: Op, list: usize) -> (&'a [i64], &'a [Value]) {
    let statics = body.property(op, list).and_then(|array| I64Array::decode(ctx, array));
    (statics.unwrap_or_default(), body.operand_group(op, body.def(op).operands.len() - 3 + list))
}

impl Slice {
    /// The slice that a verified op stores.
    pub fn of(ctx: &Context, body: &Body, op: impl Into<Op>) -> Self {
        let op = op.into();
        let [offsets, sizes, strides] =
            [0, 1, 2].map(|list| stored(ctx, body, op, list)).map(|(statics, values)| mixed::merge(statics, values));
        Self { offsets, sizes, strides }
    }

    /// Appends the slice to an op that has its other operands.
    pub fn add_to(&self, ctx: &Context, state: &mut OpState) {
        for (index, list) in [&self.offsets, &self.sizes, &self.strides].into_iter().enumerate() {
            let (statics, values) = mixed::split(list);
            state.add_operands(&values);
            state.set_property(ctx, index, I64Array::encode(ctx, &statics));
        }
    }

    /// Builds a `T` that takes the slice of one source.
    pub(crate) fn emit<T: OpType>(&self, b: &mut Builder<'_>, ty: Type, source: Value) -> Value {
        let mut state = OpState::new(T::def(), b.loc);
        state.add_operands(&[source]);
        state.result_types.push(ty);
        self.add_to(b.ctx, &mut state);
        let op = b.create(state);
        b.result(op, 0)
    }

    /// Turns values that are constants into constant entries, if an op may hold them. Returns whether there were any.
    pub fn fold_constants(&mut self, ctx: &Context, body: &Body) -> bool {
        mixed::fold_constants(ctx, body, &mut self.offsets, |offset| offset >= 0)
            | mixed::fold_constants(ctx, body, &mut self.sizes, |size| size >= 0)
            | mixed::fold_constants(ctx, body, &mut self.strides, |stride| stride != 0)
    }

    /// Whether it starts at the first element and skips none.
    pub fn is_prefix(&self, ctx: &Context, body: &Body) -> bool {
        let all =
            |list: &[Extent], wanted| list.iter().all(|entry| entry.folded(ctx, body) == Extent::Constant(wanted));
        all(&self.offsets, 0) && all(&self.strides, 1)
    }

    /// The first dimension in which its constant entries reach past the end of `shape`, and the index that they reach.
    pub fn out_of_bounds(&self, shape: &[i64]) -> Option<(usize, i128)> {
        shape.iter().enumerate().filter(|&(_, &size)| size != DYNAMIC).find_map(|(dim, &size)| {
            let first = i128::from(self.offsets[dim].as_constant()?);
            let steps = self.sizes[dim].as_constant().zip(self.strides[dim].as_constant());
            let last = steps.map_or(first, |(count, stride)| first + (i128::from(count) - 1) * i128::from(stride));
            Some((dim, first.max(last))).filter(|&(_, reached)| reached >= size.into())
        })
    }
}

/// Checks that an op has these numbers of offsets, sizes and strides, their operands, and no negative offset or size.
pub fn verify(ctx: &Context, body: &Body, op: impl Into<Op>, lengths: [usize; 3]) -> Result<()> {
    let op = op.into();
    for (list, (noun, wanted)) in ["offset", "size", "stride"].into_iter().zip(lengths).enumerate() {
        let (statics, values) = stored(ctx, body, op, list);
        ensure!(statics.len() == wanted, body, op, "needs {}, but has {}", plural(wanted, noun), statics.len());
        mixed::verify(body, op, noun, statics, values)?;
        if let Some(negative) = statics.iter().find(|&&entry| noun != "stride" && entry < 0 && entry != DYNAMIC) {
            return Err(body.error(op, format!("has the negative {noun} {negative}")));
        }
    }
    Ok(())
}

/// Checks that the constant entries of an op's slice stay inside `shape`.
pub(crate) fn verify_in_bounds(body: &Body, op: Op, slice: &Slice, shape: &[i64]) -> Result<()> {
    let Some((dim, index)) = slice.out_of_bounds(shape) else { return Ok(()) };
    Err(body.error(op, format!("reaches index {index} of dimension {dim}, whose size is {}", shape[dim])))
}

/// For each dimension of a slice, whether the result leaves it out. None unless dropping dimensions of size 1 leaves
/// `rank` dimensions for which `matches(slice_dim, result_dim)` holds. Where there is a choice, the first ones go.
pub fn dropped_dims(sizes: &[i64], rank: usize, matches: impl Fn(usize, usize) -> bool) -> Option<SmallVec<[bool; 8]>> {
    let (mut dropped, mut left) = (SmallVec::from_elem(false, sizes.len()), rank);
    for dim in (0..sizes.len()).rev() {
        if left > 0 && matches(dim, left - 1) {
            left -= 1;
        } else if sizes[dim] == 1 {
            dropped[dim] = true;
        } else {
            return None;
        }
    }
    (left == 0).then_some(dropped)
}

/// The entries of the dimensions that are not dropped.
pub fn kept<T: Copy>(list: &[T], dropped: &[bool]) -> SmallVec<[T; 4]> {
    list.iter().zip(dropped).filter(|&(_, &dropped)| !dropped).map(|(&entry, _)| entry).collect()
}

/// `[1, ?, 3]`, for a message.
pub(crate) fn display(statics: &[i64]) -> String {
    let entry = |&entry: &i64| if entry == DYNAMIC { "?".into() } else { entry.to_string() };
    format!("[{}]", statics.iter().map(entry).collect::<Vec<_>>().join(", "))
}
