//! Making the sizes that are known static in the types of a structured op's operands.

use terrace_dialects::linalg::{self, LoopNest, is_projected_permutation};
use terrace_dialects::{memref, tensor};
use terrace_ir::{Builder, DYNAMIC, Dims, InsertPoint, Op, Type, Value};

/// Each operand's shape once every loop has the size that one of these shapes gives it. None unless all operands are
/// indexed by plain loops, and agree.
fn spread_sizes(nest: &LoopNest<'_>, shapes: &[Dims]) -> Option<Vec<Dims>> {
    nest.maps.iter().all(|map| is_projected_permutation(map)).then_some(())?;
    let mut spread = shapes.to_vec();
    for index in 0..nest.iterators.len() {
        let mut sizes =
            nest.dims_of_loop(index).map(|(operand, dim)| shapes[operand][dim]).filter(|&size| size != DYNAMIC);
        let size = sizes.next().unwrap_or(DYNAMIC);
        sizes.all(|other| other == size).then_some(())?;
        nest.dims_of_loop(index).for_each(|(operand, dim)| spread[operand][dim] = size);
    }
    Some(spread)
}

fn shapes_of(b: &Builder<'_>, values: &[Value]) -> Vec<Dims> {
    let shape = |ty: Type| ty.shape(b.ctx).filter(|_| ty.as_vector(b.ctx).is_none()).unwrap_or_default().into();
    b.types_of(values).into_iter().map(shape).collect()
}

/// Gives an op's result another type. Its users get a cast to the old one.
pub(super) fn retype_result(b: &mut Builder<'_>, op: Op, result: Value, ty: Type) {
    let old = b.type_of(result);
    if old != ty {
        b.set_type(result, ty);
        let cast = b.at(InsertPoint::after(b, op), |b| tensor::Cast::build(b, old, result));
        let new = b.result(cast.0, 0);
        b.replace_uses_if(result, new, |_, user| user.op != cast.0);
    }
}

/// Learns sizes from the casts before and after the op, and from the other operands.
pub(super) fn refine_tensors(b: &mut Builder<'_>, op: Op) -> Option<()> {
    let (ctx, results) = (b.ctx, b.results(op).collect::<Vec<_>>());
    let is_dynamic = |ty: &Type| ty.as_tensor(ctx).is_some_and(|ty| ty.shape.contains(&DYNAMIC));
    b.types_of(b.operands(op)).iter().find(|ty| is_dynamic(ty))?;
    let nest = LoopNest::of(ctx, b, op)?;
    let sources: Vec<_> =
        nest.operands.iter().map(|&x| tensor::Cast::more_static_source(ctx, b, x).unwrap_or(x)).collect();
    let mut shapes = shapes_of(b, &sources);
    for (&result, shape) in results.iter().zip(&mut shapes[nest.input_count..]) {
        // A cast in another block may never run, and so says nothing.
        let casts =
            b.users(result).filter(|&user| b.is::<tensor::Cast>(user) && b.parent_block(user) == b.parent_block(op));
        for known in casts.filter_map(|cast| b.type_of(b.result(cast, 0)).shape(ctx)) {
            shape.iter_mut().zip(known).filter(|(size, _)| **size == DYNAMIC).for_each(|(size, &known)| *size = known);
        }
    }
    if nest.maps.iter().all(|map| is_projected_permutation(map)) {
        shapes = spread_sizes(&nest, &shapes)?;
    }
    (shapes != shapes_of(b, &nest.operands) && nest.check_shapes(&shapes).is_ok()).then_some(())?;
    for (index, (&source, shape)) in sources.iter().zip(&shapes).enumerate() {
        let Some(old) = b.type_of(nest.operands[index]).as_tensor(ctx) else { continue };
        let ty = tensor::reshaped(ctx, old, shape);
        let operand = tensor::Cast::if_needed(b, ty, source);
        b.set_operand(op, index, operand);
        if let Some(init) = index.checked_sub(nest.input_count) {
            retype_result(b, op, results[init], ty);
        }
    }
    Some(())
}

pub(super) fn absorb_memref_casts(b: &mut Builder<'_>, op: Op) -> Option<()> {
    let ctx = b.ctx;
    let source = |&operand: &Value| {
        let source = b.defined_by::<memref::Cast>(operand).map(|cast| cast.source(b));
        source.filter(|&source| b.type_of(source).as_memref(ctx).is_some()).unwrap_or(operand)
    };
    let sources: Vec<_> = b.operands(op).iter().map(source).collect();
    let nest = (sources != b.operands(op)).then(|| LoopNest::of(ctx, b, op))??;
    let shapes = shapes_of(b, &sources);
    let needs_equal_shapes = b.is::<linalg::Map>(op)
        || b.is::<linalg::Reduce>(op)
        || b.is::<linalg::Transpose>(op)
        || b.is::<linalg::Broadcast>(op);
    let fits = nest.check_shapes(&shapes).is_ok() && (!needs_equal_shapes || spread_sizes(&nest, &shapes)? == shapes);
    fits.then(|| sources.into_iter().enumerate().for_each(|(index, source)| b.set_operand(op, index, source)))
}
