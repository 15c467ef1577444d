//! Ops that give sizes: arithmetic, and questions about a shape.

use terrace_ir::decl::prelude::*;

use super::{
    DIALECT, FunctionLibrary, SHAPE, SHAPED, SIZE, ShapeOf, known_extents, size_type, verify_passes_errors_on,
};
use crate::scf;

ops! {
    template Binary {
        operands: { lhs: SIZE, rhs: SIZE },
        results: { result: SIZE },
        format: " $lhs, $rhs%attrs : %type(lhs), %type(rhs) -> %type(result)",
        verify: verify_passes_errors_on,
    }

    template Measure {
        operands: { shape: SHAPE },
        results: { result: SIZE },
        traits: [PURE],
        format: " $shape%attrs : %type(shape) -> %type(result)",
        verify: verify_passes_errors_on,
    }

    /// The sum of two sizes.
    Add = "shape.add": Binary { traits: [PURE, COMMUTATIVE], fold: fold_add }

    /// The product of two sizes.
    Mul = "shape.mul": Binary { traits: [PURE, COMMUTATIVE], fold: fold_mul }

    /// The quotient of two sizes, rounded down.
    Div = "shape.div": Binary { traits: [NO_EFFECTS], fold: fold_div }

    /// The number of extents in a shape.
    Rank = "shape.rank": Measure { fold: fold_rank }

    /// The product of a shape's extents.
    NumElements = "shape.num_elements": Measure { fold: fold_num_elements }

    /// A constant size.
    ConstSize = "shape.const_size" {
        results: { result = size_type() },
        attrs: { value: IndexAttr },
        traits: [CONSTANT, PURE],
        format: " $value%attrs",
        result_name: name_constant,
    }

    /// The size of one dimension of an array.
    Dim = "shape.dim" {
        operands: { value: SHAPED, index: SIZE },
        results: { extent: SIZE },
        traits: [NO_EFFECTS],
        format: " $value, $index%attrs : %type(value), %type(index) -> %type(extent)",
        fold: fold_dim,
    }

    /// One extent of a shape.
    GetExtent = "shape.get_extent" {
        operands: { shape: SHAPE, dim: SIZE },
        results: { extent: SIZE },
        traits: [NO_EFFECTS],
        format: " $shape, $dim%attrs : %type(shape), %type(dim) -> %type(extent)",
        verify: verify_passes_errors_on,
        fold: fold_get_extent,
    }

    /// An index as a size.
    IndexToSize = "shape.index_to_size" {
        operands: { arg = Type::INDEX },
        results: { result = size_type() },
        traits: [PURE],
        format: " $arg%attrs",
        fold: fold_conversion,
    }

    /// A size, which must not be an error, as an index.
    SizeToIndex = "shape.size_to_index" {
        operands: { arg: SIZE },
        results: { result = Type::INDEX },
        traits: [PURE],
        format: " $arg%attrs : %type(arg)",
        fold: fold_conversion,
    }

    /// Runs a block for each extent of a shape. It takes the position, the extent and the values so far.
    Reduce = "shape.reduce" {
        operands: { shape: SHAPE, inits*: ANY },
        results: { results*: ANY },
        regions: { region },
        implicit_terminator: Yield,
        parse: parse_reduce,
        print: print_reduce,
        verify: verify_reduce,
    }

    /// Gives the next values of a `shape.reduce`.
    Yield = "shape.yield" {
        operands: { operands*: ANY },
        traits: [RETURN_LIKE, PURE],
        parents: [Reduce, FunctionLibrary],
        format: "%attrs{ $operands : %type(operands)}",
        verify: verify_yield,
    }
}

impl Reduce {
    /// The type in which the block is given the extents of this shape.
    pub fn extent_type(ctx: &Context, body: &Body, shape: Value) -> Type {
        if body.type_of(shape).is_tensor(ctx) { Type::INDEX } else { size_type(ctx) }
    }
}

fn name_constant(ctx: &Context, body: &Body, op: ConstSize, _: usize, name: &mut String) {
    name.push('c');
    name.push_str(&op.value(ctx, body).to_string());
}

fn parse_reduce(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    p.expect("(")?;
    let shape = p.operand()?;
    let inits = if p.eat(",") { p.operands()? } else { Default::default() };
    p.expect(")")?;
    let (ty, types) = (p.colon_type()?, p.optional_arrow_types()?);
    state.add_operands(&[p.resolve(shape, ty)?]);
    state.add_operands(&p.resolve_all(&inits, &types)?);
    state.result_types.extend(types);
    p.region(state, &[])?;
    p.attr_dict(state)
}

fn print_reduce(p: &mut Printer<'_>, body: &Body, op: Reduce) {
    p.list("(", body.operands(op.0), ") : ", |p, &operand| p.value(operand));
    p.ty(body.type_of(op.shape(body)));
    p.optional_arrow_types(&body.result_types(op.0));
    p.write(" ");
    p.region(body, op.region(body), RegionStyle::FULL);
    p.attr_dict(body, op, &[]);
}

fn verify_reduce(ctx: &Context, body: &Body, op: Reduce) -> Result<()> {
    ensure!(body.single_block(op.region(body)).is_some(), body, op, "needs one block");
    let mut wanted = body.types_of(op.inits(body));
    ensure!(wanted == body.result_types(op.0), body, op, "needs one result for each initial value, of its type");
    wanted.insert_from_slice(0, &[Type::INDEX, Reduce::extent_type(ctx, body, op.shape(body))]);
    let found = body.types_of(scf::arguments(body, op.region(body)));
    let [found_text, wanted_text] = [&found, &wanted].map(|types| move || Type::display_list(ctx, types));
    ensure!(found == wanted, body, op, "needs its block to take {}, not {}", wanted_text(), found_text());
    Ok(())
}

/// Checks that a terminator gives the results of the op around it.
pub(super) fn verify_yield(ctx: &Context, body: &Body, op: Op) -> Result<()> {
    let Some(parent) = body.parent_op(op) else { return Ok(()) };
    let types = [body.types_of(body.operands(op)), body.result_types(parent)];
    let text = |side: usize| Type::display_list(ctx, &types[side]);
    ensure!(types[0] == types[1], body, op, "gives {}, but the results of the op around it are {}", text(0), text(1));
    Ok(())
}

fn folded_size(ctx: &Context, size: i64) -> Folded {
    ctx.int(Type::INDEX, size).into()
}

fn fold_binary(ctx: &Context, constants: &[Option<Attr>], apply: fn(i64, i64) -> Option<i64>) -> Option<Folded> {
    Some(folded_size(ctx, apply(constants[0]?.as_i64(ctx)?, constants[1]?.as_i64(ctx)?)?))
}

fn fold_add(ctx: &Context, body: &Body, op: Add, constants: &[Option<Attr>]) -> Option<Folded> {
    let adds_zero = constants[1].and_then(|rhs| rhs.as_i64(ctx)) == Some(0);
    if adds_zero && body.type_of(op.lhs(body)) == body.type_of(op.result(body)) {
        return Some(op.lhs(body).into());
    }
    fold_binary(ctx, constants, i64::checked_add)
}

fn fold_mul(ctx: &Context, _: &Body, _: Op, constants: &[Option<Attr>]) -> Option<Folded> {
    fold_binary(ctx, constants, i64::checked_mul)
}

fn fold_div(ctx: &Context, _: &Body, _: Op, constants: &[Option<Attr>]) -> Option<Folded> {
    fold_binary(ctx, constants, |lhs, rhs| {
        Some(lhs.checked_div(rhs)? - i64::from(lhs % rhs != 0 && (lhs < 0) != (rhs < 0)))
    })
}

fn fold_rank(ctx: &Context, body: &Body, op: Rank, constants: &[Option<Attr>]) -> Option<Folded> {
    let rank = match body.defined_by::<ShapeOf>(op.shape(body)) {
        Some(shape_of) => body.type_of(shape_of.arg(body)).shape(ctx)?.len(),
        None => known_extents(ctx, constants[0])?.len(),
    };
    Some(folded_size(ctx, rank as i64))
}

fn fold_num_elements(ctx: &Context, _: &Body, _: Op, constants: &[Option<Attr>]) -> Option<Folded> {
    Some(folded_size(ctx, known_extents(ctx, constants[0])?.into_iter().try_fold(1, i64::checked_mul)?))
}

fn extent_at(ctx: &Context, extents: &[i64], position: Option<Attr>) -> Option<Folded> {
    let extent = *extents.get(usize::try_from(position?.as_i64(ctx)?).ok()?)?;
    (extent >= 0).then(|| folded_size(ctx, extent))
}

fn fold_dim(ctx: &Context, body: &Body, op: Dim, constants: &[Option<Attr>]) -> Option<Folded> {
    extent_at(ctx, body.type_of(op.value(body)).shape(ctx)?, constants[1])
}

fn fold_get_extent(ctx: &Context, _: &Body, _: Op, constants: &[Option<Attr>]) -> Option<Folded> {
    extent_at(ctx, &known_extents(ctx, constants[0])?, constants[1])
}

/// Folds a conversion of a constant, to the same type, or back again.
fn fold_conversion(_: &Context, body: &Body, op: Op, constants: &[Option<Attr>]) -> Option<Folded> {
    let (input, ty) = (body.operand(op, 0), body.type_of(body.result(op, 0)));
    let earlier = body.defining_op(input).filter(|&op| body.is::<IndexToSize>(op) || body.is::<SizeToIndex>(op));
    let mut same = std::iter::once(input).chain(earlier.map(|earlier| body.operand(earlier, 0)));
    constants[0].map(Folded::from).or_else(|| same.find(|&value| body.type_of(value) == ty).map(Folded::from))
}
