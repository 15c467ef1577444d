//! Ops that make, combine and compare shapes.

use terrace_ir::decl::prelude::*;
use terrace_ir::{DYNAMIC, Dims};

use super::{
    DIALECT, SHAPE, SHAPED, SIZE, admits_rank, can_be_error, extents_attr, extents_of, folded_shape, is_extent_tensor,
    is_shape, is_size, known_extents, shape_type, size_type, value_shape_type, verify_passes_errors_on,
};

ops! {
    template Bound {
        operands: { lhs: OWN_SHAPE_OR_SIZE, rhs: OWN_SHAPE_OR_SIZE },
        results: { result: OWN_SHAPE_OR_SIZE },
        traits: [PURE, COMMUTATIVE],
        format: " $lhs, $rhs%attrs : %type(lhs), %type(rhs) -> %type(result)",
        verify: verify_one_kind,
        fold: fold_bound,
    }

    template Test {
        operands: { shapes*: SHAPE },
        results: { result = Type::I1 },
        traits: [PURE, COMMUTATIVE],
        format: " $shapes%attrs : %type(shapes)",
    }

    /// The larger of two sizes, or of each pair of extents.
    Max = "shape.max": Bound;

    /// The smaller of two sizes, or of each pair of extents.
    Min = "shape.min": Bound;

    /// Whether the shapes are all equal.
    ShapeEq = "shape.shape_eq": Test { fold: fold_equal }

    /// Whether `shape.broadcast` can combine the shapes.
    IsBroadcastable = "shape.is_broadcastable": Test { fold: fold_broadcastable }

    /// Any one of several descriptions of the same shape.
    Any = "shape.any" {
        operands: { inputs*: SHAPE },
        results: { result: SHAPE },
        traits: [PURE, COMMUTATIVE],
        format: " $inputs%attrs : %type(inputs) -> %type(result)",
        fold: fold_any,
    }

    /// Lines shapes up at their last extents, and takes at each place the extent that is not 1.
    Broadcast = "shape.broadcast" {
        operands: { shapes*: SHAPE },
        results: { result: SHAPE },
        attrs: { error?: StrAttr },
        traits: [PURE, COMMUTATIVE],
        format: " $shapes%attrs : %type(shapes) -> %type(result)",
        verify: verify_passes_errors_on,
        fold: fold_broadcast,
    }

    /// The extents of one shape, then those of another.
    Concat = "shape.concat" {
        operands: { lhs: SHAPE, rhs: SHAPE },
        results: { result: SHAPE },
        traits: [PURE],
        format: " $lhs, $rhs%attrs : %type(lhs), %type(rhs) -> %type(result)",
        fold: fold_concat,
    }

    /// A constant shape.
    ConstShape = "shape.const_shape" {
        results: { result: SHAPE },
        attrs: { shape: ElementsAttr },
        traits: [CONSTANT, PURE],
        parse: parse_constant,
        print: print_constant,
        verify: verify_constant,
    }

    /// Marks a shape or size to be shown while debugging, and returns it.
    DebugPrint = "shape.debug_print" {
        operands: { input: OWN_SHAPE_OR_SIZE },
        results: { output: OWN_SHAPE_OR_SIZE },
    }

    /// A placeholder for showing values. Nothing is known about what it does.
    Print = "shape.print" {
        operands: { inputs*: ANY },
        results: { outputs*: ANY },
    }

    /// An extent tensor as a `!shape.shape`.
    FromExtentTensor = "shape.from_extent_tensor" {
        operands: { input: EXTENT_TENSOR },
        results: { result = shape_type() },
        traits: [PURE],
        format: " $input%attrs : %type(input)",
    }

    /// The shape that has these extents.
    FromExtents = "shape.from_extents" {
        operands: { extents*: SIZE },
        results: { shape = shape_type() },
        traits: [PURE],
        format: " $extents%attrs : %type(extents)",
        fold: fold_from_extents,
    }

    /// The shape or size that both operands describe. It is an error if they disagree.
    Meet = "shape.meet" {
        operands: { lhs: SHAPE_OR_SIZE, rhs: SHAPE_OR_SIZE },
        results: { result: SHAPE_OR_SIZE },
        attrs: { error?: StrAttr },
        traits: [COMMUTATIVE],
        format: " $lhs, $rhs{, error = $error}%attrs : %type(lhs), %type(rhs) -> %type(result)",
        verify: [verify_one_kind, verify_meet],
    }

    /// The shape of a value.
    ShapeOf = "shape.shape_of" {
        operands: { arg: WITH_SHAPE },
        results: { result: SHAPE },
        traits: [PURE],
        format: " $arg%attrs : %type(arg) -> %type(result)",
        verify: [verify_passes_errors_on, verify_shape_of],
        fold: fold_shape_of,
    }

    /// The extents before a position, and the rest. A negative position counts from the end.
    SplitAt = "shape.split_at" {
        operands: { operand: SHAPE, index: SIZE },
        results: { head: SHAPE, tail: SHAPE },
        traits: [NO_EFFECTS],
        fold: fold_split,
        result_name: name_part,
    }

    /// A shape, which must not be an error, as an extent tensor.
    ToExtentTensor = "shape.to_extent_tensor" {
        operands: { input: SHAPE },
        results: { result: INDEX_TENSOR },
        traits: [NO_EFFECTS],
        format: " $input%attrs : %type(input) -> %type(result)",
        fold: fold_to_extent_tensor,
    }

    /// The shape whose extents are the elements of a value.
    ValueAsShape = "shape.value_as_shape" {
        operands: { arg: EXTENT_LIST },
        results: { result: SHAPE },
        traits: [PURE],
        format: " $arg%attrs : %type(arg) -> %type(result)",
    }

    /// The value in a `!shape.value_shape`.
    ValueOf = "shape.value_of" {
        operands: { arg = value_shape_type() },
        results: { result: SHAPED },
        traits: [PURE],
        format: " $arg%attrs : %type(result)",
    }

    /// Pairs a value with a shape that it is known to have.
    WithShape = "shape.with_shape" {
        operands: { operand: WITH_SHAPE, shape: SHAPE },
        results: { result = value_shape_type() },
        traits: [PURE],
        format: " $operand, $shape%attrs : %type(operand), %type(shape)",
    }
}

const EXTENT_TENSOR: TypeConstraint = TypeConstraint::new("a tensor of indices of rank 1", is_extent_tensor);
const INDEX_TENSOR: TypeConstraint =
    TypeConstraint::new("a tensor of indices", |ctx, ty| ty.is_tensor(ctx) && ty.element(ctx) == Some(Type::INDEX));
const SHAPE_OR_SIZE: TypeConstraint =
    TypeConstraint::new("a shape or a size", |ctx, ty| is_shape(ctx, ty) || is_size(ctx, ty));
const OWN_SHAPE_OR_SIZE: TypeConstraint =
    TypeConstraint::new("'!shape.shape' or '!shape.size'", |ctx, ty| ty == shape_type(ctx) || ty == size_type(ctx));
const WITH_SHAPE: TypeConstraint =
    TypeConstraint::new("a tensor, memref, vector or '!shape.value_shape'", |ctx, ty| {
        (SHAPED.accepts)(ctx, ty) || ty == value_shape_type(ctx)
    });
const EXTENT_LIST: TypeConstraint =
    TypeConstraint::new("a tensor of integers or indices of rank 1, or '!shape.value_shape'", |ctx, ty| {
        ty.as_tensor(ctx).is_some_and(|tensor| tensor.shape.len() == 1 && tensor.element.is_int_or_index(ctx))
            || ty == value_shape_type(ctx)
    });

impl ConstShape {
    /// The constant's extents.
    pub fn extents(self, ctx: &Context, body: &Body) -> Dims {
        extents_of(ctx, self.shape(ctx, body)).expect("the shape is a list of indices; verify the IR first")
    }
}

fn name_part(_: &Context, _: &Body, _: Op, index: usize, name: &mut String) {
    name.push_str(["head", "tail"][index]);
}

fn parse_constant(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    p.attr_dict(state)?;
    let extents = p.list("[", "]", |p| p.integer())?;
    state.set_attr(p.ctx, "shape", extents_attr(p.ctx, &extents));
    state.result_types.push(p.colon_type()?);
    Ok(())
}

fn print_constant(p: &mut Printer<'_>, body: &Body, op: ConstShape) {
    p.write(" ");
    p.attr_dict(body, op, &["shape"]);
    p.list("[", op.extents(p.ctx, body), "] : ", |p, extent| p.integer(extent));
    p.ty(body.type_of(op.result(body)));
}

fn verify_constant(ctx: &Context, body: &Body, op: ConstShape) -> Result<()> {
    let list = op.shape(ctx, body).as_dense(ctx).map(|dense| dense.ty()).filter(|&ty| is_extent_tensor(ctx, ty));
    let Some(list) = list else { return Err(body.error(op, "needs its shape to be a dense list of indices")) };
    let ty = body.type_of(op.result(body));
    let fits = ty == list || ty == shape_type(ctx);
    ensure!(fits, body, op, "must return '{}' or '!shape.shape', not '{}'", list.display(ctx), ty.display(ctx));
    Ok(())
}

fn verify_one_kind(ctx: &Context, body: &Body, op: Op) -> Result<()> {
    let [lhs, rhs, result] =
        [body.operand(op, 0), body.operand(op, 1), body.result(op, 0)].map(|value| is_size(ctx, body.type_of(value)));
    ensure!(lhs == rhs && rhs == result, body, op, "needs its operands and result to be all shapes or all sizes");
    Ok(())
}

fn verify_meet(ctx: &Context, body: &Body, op: Meet) -> Result<()> {
    let types = [op.lhs(body), op.rhs(body), op.result(body)].map(|value| body.type_of(value));
    let mut ranks = types.iter().filter_map(|ty| ty.shape(ctx)).map(|shape| shape[0]);
    let agree = ranks.all(|rank| types.iter().all(|&ty| can_be_error(ctx, ty) || admits_rank(ctx, ty, rank)));
    ensure!(agree, body, op, "needs shapes that can have the same rank");
    Ok(())
}

fn verify_shape_of(ctx: &Context, body: &Body, op: ShapeOf) -> Result<()> {
    let rank = body.type_of(op.arg(body)).shape(ctx).map_or(DYNAMIC, |shape| shape.len() as i64);
    let ty = body.type_of(op.result(body));
    ensure!(admits_rank(ctx, ty, rank), body, op, "gives {rank} extents, which '{}' cannot hold", ty.display(ctx));
    Ok(())
}

/// The broadcast of shapes, if they have one.
fn broadcast(shapes: &[Dims]) -> Option<Dims> {
    let mut result = Dims::from_elem(1, shapes.iter().map(|shape| shape.len()).max().unwrap_or(0));
    for shape in shapes {
        for (combined, &extent) in result.iter_mut().rev().zip(shape.iter().rev()).filter(|(_, extent)| **extent != 1) {
            *combined = (*combined == 1 || *combined == extent).then_some(extent)?;
        }
    }
    Some(result)
}

fn all_known(ctx: &Context, constants: &[Option<Attr>]) -> Option<Vec<Dims>> {
    constants.iter().map(|&constant| known_extents(ctx, constant)).collect()
}

/// Whether the operands are all equal, if that is known.
pub(super) fn are_equal(ctx: &Context, body: &Body, op: Op, constants: &[Option<Attr>]) -> Option<bool> {
    if body.operands(op).windows(2).all(|pair| pair[0] == pair[1]) {
        return Some(true);
    }
    Some(all_known(ctx, constants)?.windows(2).all(|pair| pair[0] == pair[1]))
}

/// Whether the operands have a broadcast, if that is known.
pub(super) fn are_broadcastable(ctx: &Context, body: &Body, op: Op, constants: &[Option<Attr>]) -> Option<bool> {
    let is_empty = |constant: Option<Attr>| known_extents(ctx, constant).is_some_and(|extents| extents.is_empty());
    let mut others = body.operands(op).iter().zip(constants).filter(|&(_, &constant)| !is_empty(constant));
    let first = others.next();
    if others.all(|other| Some(other) == first) {
        return Some(true);
    }
    Some(broadcast(&all_known(ctx, constants)?).is_some())
}

fn fold_equal(ctx: &Context, body: &Body, op: Op, constants: &[Option<Attr>]) -> Option<Folded> {
    Some(Attr::from(are_equal(ctx, body, op, constants)?).into())
}

fn fold_broadcastable(ctx: &Context, body: &Body, op: Op, constants: &[Option<Attr>]) -> Option<Folded> {
    Some(Attr::from(are_broadcastable(ctx, body, op, constants)?).into())
}

fn fold_bound(_: &Context, body: &Body, op: Op, _: &[Option<Attr>]) -> Option<Folded> {
    (body.operand(op, 0) == body.operand(op, 1)).then(|| body.operand(op, 0).into())
}

fn fold_any(ctx: &Context, body: &Body, op: Any, constants: &[Option<Attr>]) -> Option<Folded> {
    folded_shape(ctx, body, op.result(body), &constants.iter().find_map(|&constant| known_extents(ctx, constant))?)
}

fn fold_broadcast(ctx: &Context, body: &Body, op: Broadcast, constants: &[Option<Attr>]) -> Option<Folded> {
    match *op.shapes(body) {
        [only] if body.type_of(only) == body.type_of(op.result(body)) => Some(only.into()),
        _ => folded_shape(ctx, body, op.result(body), &broadcast(&all_known(ctx, constants)?)?),
    }
}

fn fold_concat(ctx: &Context, body: &Body, op: Concat, constants: &[Option<Attr>]) -> Option<Folded> {
    let extents: Dims = all_known(ctx, constants)?.into_iter().flatten().collect();
    folded_shape(ctx, body, op.result(body), &extents)
}

fn fold_from_extents(ctx: &Context, body: &Body, op: FromExtents, constants: &[Option<Attr>]) -> Option<Folded> {
    let extents: Dims = constants.iter().map(|&constant| constant?.as_i64(ctx)).collect::<Option<_>>()?;
    folded_shape(ctx, body, op.shape(body), &extents)
}

fn fold_shape_of(ctx: &Context, body: &Body, op: ShapeOf, _: &[Option<Attr>]) -> Option<Folded> {
    let extents = body.type_of(op.arg(body)).shape(ctx).filter(|shape| !shape.contains(&DYNAMIC))?;
    folded_shape(ctx, body, op.result(body), extents)
}

fn fold_split(ctx: &Context, body: &Body, op: SplitAt, constants: &[Option<Attr>]) -> Option<Folded> {
    let (extents, index) = (known_extents(ctx, constants[0])?, constants[1]?.as_i64(ctx)?);
    let position = if index < 0 { index + extents.len() as i64 } else { index };
    let (head, tail) = extents.split_at_checked(position.try_into().ok()?)?;
    let parts = vec![folded_shape(ctx, body, op.head(body), head)?, folded_shape(ctx, body, op.tail(body), tail)?];
    Some(Folded::Results(parts))
}

fn fold_to_extent_tensor(ctx: &Context, body: &Body, op: ToExtentTensor, constants: &[Option<Attr>]) -> Option<Folded> {
    let (input, result) = (op.input(body), op.result(body));
    if body.type_of(input) == body.type_of(result) {
        return Some(input.into());
    }
    body.type_of(result).as_tensor(ctx)?;
    folded_shape(ctx, body, result, &known_extents(ctx, constants[0])?)
}
