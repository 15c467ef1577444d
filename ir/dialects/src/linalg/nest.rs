//! Any structured op as a nest of loops, and the checks that all such ops share.

use smallvec::SmallVec;
use terrace_ir::DYNAMIC;
use terrace_ir::affine::{AffineExpr, AffineMap};
use terrace_ir::decl::prelude::*;
use terrace_ir::interfaces::{DestinationStyle, IteratorKind, Structured};

pub(super) type Maps = SmallVec<[Attr; 4]>;
pub(super) type Iterators = SmallVec<[IteratorKind; 8]>;

pub(super) const ARRAY: TypeConstraint = TypeConstraint::new("a ranked tensor or memref", |ctx, ty| {
    ty.as_tensor(ctx).is_some() || ty.as_memref(ctx).is_some()
});

/// The parts of a structured op.
#[non_exhaustive]
pub struct LoopNest<'c> {
    /// The op that they are read from.
    pub op: Op,
    /// The inputs, then the inits.
    pub operands: SmallVec<[Value; 4]>,
    /// How many of the operands are inputs.
    pub input_count: usize,
    /// One for each operand.
    pub maps: SmallVec<[&'c AffineMap; 4]>,
    /// One for each loop, the outermost first.
    pub iterators: SmallVec<[IteratorKind; 8]>,
}

impl<'c> LoopNest<'c> {
    /// None if the op is not structured.
    pub fn of(ctx: &'c Context, body: &Body, op: Op) -> Option<Self> {
        let structured = body.def(op).interface::<Structured>()?;
        Some(Self {
            op,
            operands: body.operands(op).into(),
            input_count: (body.def(op).interface::<DestinationStyle>()?.inits)(body, op).start,
            maps: (structured.indexing_maps)(ctx, body, op).iter().filter_map(|map| map.as_affine_map(ctx)).collect(),
            iterators: (structured.iterators)(ctx, body, op),
        })
    }

    /// The operands that it only reads.
    pub fn inputs(&self) -> &[Value] {
        &self.operands[..self.input_count]
    }

    /// The operands that take its results.
    pub fn inits(&self) -> &[Value] {
        &self.operands[self.input_count..]
    }

    /// What the block yields: the new element of each init.
    pub fn yielded<'b>(&self, body: &'b Body) -> &'b [Value] {
        body.last_op(Structured::block(body, self.op)).map_or(&[], |terminator| body.operands(terminator))
    }

    /// The shape of an operand; empty for a scalar or a vector, which every iteration gets whole.
    pub fn shape<'t>(&self, ctx: &'t Context, body: &Body, operand: usize) -> &'t [i64] {
        shape_of(ctx, body.type_of(self.operands[operand]))
    }

    /// Each operand and dimension that this loop alone indexes. The first gives the loop its number of iterations.
    pub fn dims_of_loop(&self, index: usize) -> impl Iterator<Item = (usize, usize)> {
        self.maps.iter().enumerate().flat_map(move |(operand, map)| {
            let results = map.results.iter().enumerate();
            results
                .filter(move |(_, result)| **result == AffineExpr::Dim(index as u32))
                .map(move |(dim, _)| (operand, dim))
        })
    }

    /// The number of iterations of a loop, if the type of some operand gives it.
    pub fn static_size(&self, ctx: &Context, body: &Body, index: usize) -> Option<i64> {
        self.dims_of_loop(index).map(|(operand, dim)| self.shape(ctx, body, operand)[dim]).find(|&size| size != DYNAMIC)
    }

    /// Checks the first and the last iteration against a shape for each operand, if these give all loops known sizes.
    pub fn check_shapes(&self, shapes: &[impl AsRef<[i64]>]) -> Result<(), String> {
        let last_index = |index| {
            let (operand, dim) = self.dims_of_loop(index).next()?;
            shapes[operand].as_ref()[dim].checked_sub(1)
        };
        let Some(last) = (0..self.iterators.len()).map(last_index).collect::<Option<SmallVec<[i64; 8]>>>() else {
            return Ok(());
        };
        for (operand, (map, shape)) in self.maps.iter().zip(shapes).enumerate() {
            for (dim, (result, &size)) in map.results.iter().zip(shape.as_ref()).enumerate() {
                let at_last = |leaf: &AffineExpr| Some(last[map.position_of(leaf)?]);
                let (Some(start), Some(end), 1..) = (result.evaluate(&|_| Some(0)), result.evaluate(&at_last), size)
                else {
                    continue;
                };
                if matches!(result, AffineExpr::Dim(_)) && end != size - 1 {
                    return Err(format!(
                        "needs dimension {dim} of operand {operand} to have size {}, not {size}",
                        end + 1
                    ));
                }
                if let Some(index) = [start, end].into_iter().find(|index| !(0..size).contains(index)) {
                    return Err(format!(
                        "reaches index {index} in dimension {dim} of operand {operand}, of size {size}"
                    ));
                }
            }
        }
        Ok(())
    }
}

/// Whether each result is a dimension, and no two are the same.
pub fn is_projected_permutation(map: &AffineMap) -> bool {
    let is_new_dim = |(at, result): (usize, &AffineExpr)| {
        matches!(result, AffineExpr::Dim(_)) && !map.results[..at].contains(result)
    };
    map.symbols == 0 && map.results.iter().enumerate().all(is_new_dim)
}

pub(super) fn shape_of(ctx: &Context, ty: Type) -> &[i64] {
    ty.shape(ctx).filter(|_| ty.as_vector(ctx).is_none()).unwrap_or_default()
}

/// The type of the block's argument for an operand of this type.
pub(super) fn argument_type(ctx: &Context, ty: Type) -> Type {
    if (ARRAY.accepts)(ctx, ty) { ty.element_or_self(ctx) } else { ty }
}

pub(super) fn argument_types(ctx: &Context, body: &Body, operands: &[Value]) -> SmallVec<[Type; 4]> {
    operands.iter().map(|&operand| argument_type(ctx, body.type_of(operand))).collect()
}

/// The results of an op with these inits.
pub(super) fn result_types(ctx: &Context, body: &Body, inits: &[Value]) -> SmallVec<[Type; 4]> {
    inits.iter().map(|&init| body.type_of(init)).filter(|ty| ty.is_tensor(ctx)).collect()
}

/// The rank of the last operand, which is an init.
pub(super) fn init_rank(ctx: &Context, body: &Body, op: Op) -> usize {
    body.operands(op).last().map_or(0, |&init| shape_of(ctx, body.type_of(init)).len())
}

pub(super) fn all_parallel(ctx: &Context, body: &Body, op: Op) -> Iterators {
    SmallVec::from_elem(IteratorKind::Parallel, init_rank(ctx, body, op))
}

/// The map from `loops` indices to these of them.
pub(super) fn projection(ctx: &Context, loops: usize, dims: impl IntoIterator<Item = usize>) -> Attr {
    ctx.affine_map(AffineMap::new(loops as u32, 0, dims.into_iter().map(|dim| AffineExpr::Dim(dim as u32))))
}

/// A shape as an error shows it.
pub(super) fn shape_text(shape: &[i64]) -> String {
    let sizes = shape.iter().map(|&size| if size == DYNAMIC { "?".to_owned() } else { size.to_string() });
    format!("[{}]", sizes.collect::<Vec<_>>().join(", "))
}

/// Whether the numbers are different dimensions of an array of this rank.
pub(super) fn are_distinct_dims(dims: &[i64], rank: usize) -> bool {
    let mut seen = vec![false; rank];
    dims.iter().all(|&dim| {
        usize::try_from(dim).ok().and_then(|dim| seen.get_mut(dim)).is_some_and(|seen| !std::mem::replace(seen, true))
    })
}

/// Checks that there is a result like each init that is a tensor, and that tensors and memrefs are not mixed.
pub(super) fn verify_destinations(ctx: &Context, body: &Body, op: Op) -> Result<()> {
    let Some(style) = body.def(op).interface::<DestinationStyle>() else { return Ok(()) };
    let (wanted, found) = (result_types(ctx, body, &body.operands(op)[(style.inits)(body, op)]), body.result_types(op));
    let list = |types: &[Type]| Type::display_list(ctx, types);
    ensure!(
        wanted == found,
        body,
        op,
        "needs a result like each of its 'outs' that is a tensor: {}, not {}",
        list(&wanted),
        list(&found)
    );
    let has = |is_kind: fn(Type, &Context) -> bool| body.operands(op).iter().any(|&x| is_kind(body.type_of(x), ctx));
    ensure!(!(has(Type::is_tensor) && has(Type::is_memref)), body, op, "works on tensors or on memrefs, but has both");
    Ok(())
}

pub(super) fn verify_structured(ctx: &Context, body: &Body, op: Op) -> Result<()> {
    verify_destinations(ctx, body, op)?;
    let Some(nest) = LoopNest::of(ctx, body, op) else { return Ok(()) };
    verify_maps(ctx, body, &nest)?;
    let shapes: SmallVec<[_; 4]> = (0..nest.operands.len()).map(|operand| nest.shape(ctx, body, operand)).collect();
    nest.check_shapes(&shapes).map_err(|fault| body.error(op, fault))?;
    verify_block(ctx, body, op)
}

pub(super) fn verify_block(ctx: &Context, body: &Body, op: Op) -> Result<()> {
    let Some(block) = body.single_block(body.regions(op)[0]) else {
        return Err(body.error(op, "needs a body of one block"));
    };
    let (wanted, found) = (argument_types(ctx, body, body.operands(op)), body.types_of(body.arguments(block)));
    ensure!(
        wanted == found,
        body,
        op,
        "needs its block to take an element of each operand: {}, not {}",
        Type::display_list(ctx, &wanted),
        Type::display_list(ctx, &found)
    );
    let ends_well = body
        .last_op(block)
        .is_none_or(|last| body.is::<super::Yield>(last) || !body.has_trait(last, Traits::TERMINATOR));
    ensure!(ends_well, body, op, "needs its block to end with 'linalg.yield'");
    Ok(())
}

fn verify_maps(ctx: &Context, body: &Body, nest: &LoopNest<'_>) -> Result<()> {
    let (op, loops) = (nest.op, nest.iterators.len());
    let counts = || (plural(nest.maps.len(), "indexing map"), plural(nest.operands.len(), "operand"));
    ensure!(nest.maps.len() == nest.operands.len(), body, op, "has {} for {}", counts().0, counts().1);
    for (index, map) in nest.maps.iter().enumerate() {
        let (ty, rank) = (body.type_of(nest.operands[index]), nest.shape(ctx, body, index).len());
        let is_unranked = (ty.is_tensor(ctx) || ty.is_memref(ctx)) && !(ARRAY.accepts)(ctx, ty);
        ensure!(!is_unranked, body, op, "needs operand {index} to have a rank, unlike '{}'", ty.display(ctx));
        ensure!(map.symbols == 0, body, op, "cannot have symbols in the indexing map of operand {index}");
        ensure!(
            map.dims as usize == loops,
            body,
            op,
            "has {}, but the indexing map of operand {index} takes {}",
            plural(loops, "loop"),
            plural(map.dims as usize, "dimension")
        );
        ensure!(
            map.results.len() == rank,
            body,
            op,
            "needs operand {index} to have rank {}, as its indexing map says, not to be '{}'",
            map.results.len(),
            ty.display(ctx)
        );
    }
    match (0..loops).find(|&index| nest.dims_of_loop(index).next().is_none()) {
        Some(index) => Err(body.error(
            op,
            format!("cannot tell the size of loop {index}: no indexing map has d{index} alone as a result"),
        )),
        None => Ok(()),
    }
}
