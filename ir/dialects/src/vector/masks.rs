//! Making masks, and running an op under one.

use terrace_ir::InsertPoint;
use terrace_ir::decl::prelude::*;

use super::{
    Contract, DIALECT, Gather, MASK, MultiReduction, OuterProduct, Reduction, Transfer, TransferRead, vector_of,
    vector_with,
};

ops! {
    /// A mask that is true below a constant bound in each dimension.
    ConstantMask = "vector.constant_mask" {
        results: { result: MASK },
        attrs: { mask_dim_sizes: I64Array },
        traits: [PURE],
        format: " $mask_dim_sizes%attrs : %type(result)",
        verify: verify_constant_mask,
        fold: fold_constant_mask,
    }

    /// A mask that is true below a signed bound in each dimension.
    CreateMask = "vector.create_mask" {
        operands: { bounds* = Type::INDEX },
        results: { result: MASK },
        traits: [PURE],
        format: " $bounds%attrs : %type(result)",
        verify: verify_create_mask,
    }

    /// Runs the op inside it on the lanes where the mask is true. The others give `passthru`, if there is one.
    Mask = "vector.mask" {
        operands: { mask: MASK, passthru?: ANY },
        results: { results*: ANY },
        regions: { region },
        traits: [RECURSIVE_EFFECTS, NO_REGION_ARGUMENTS, SEALED],
        implicit_terminator: Yield,
        parse: parse_mask,
        print: print_mask,
        verify_regions: verify_mask,
    }

    /// Ends the region of a `vector.mask`, with its results.
    Yield = "vector.yield" {
        operands: { values*: ANY },
        traits: [RETURN_LIKE, PURE],
        format: "%attrs{ $values : %type(values)}",
    }
}

impl Mask {
    /// The mask that an op is under.
    pub fn around(body: &Body, op: impl Into<Op>) -> Option<Self> {
        body.cast(body.parent_op(op.into())?)
    }

    /// The op under the mask, if there is one.
    pub fn masked(self, body: &Body) -> Option<Op> {
        body.prev_op(self.terminator(body))
    }

    /// The `vector.yield` that ends its region.
    pub fn terminator(self, body: &Body) -> Op {
        crate::scf::terminator(body, self.region(body))
    }

    /// Puts an op under a new mask, which is built at the builder's place.
    pub fn wrap(b: &mut Builder<'_>, op: Op, mask: Value) -> Self {
        let wrapper = Self::build(b, &b.result_types(op), mask, None);
        b.with_new_block(wrapper.region(b), &[], |b, _| {
            let (point, results) = (b.point, b.results(op).collect::<Vec<_>>());
            b.detach(op);
            b.insert(op, point);
            Yield::build(b, &results);
        });
        wrapper
    }
}

/// The type of the mask that an op takes, if it takes one.
fn mask_type(ctx: &Context, body: &Body, op: Op) -> Option<Type> {
    let like = |value| bool_like(ctx, body.type_of(value));
    if body.is::<Reduction>(op) || body.is::<MultiReduction>(op) {
        like(body.operand(op, 0))
    } else if body.is::<OuterProduct>(op) || body.is::<Gather>(op) {
        like(body.result(op, 0))
    } else if let Some(contract) = body.cast::<Contract>(op) {
        Some(vector_with(ctx, contract.loop_axes(ctx, body), Type::I1))
    } else {
        Transfer::of(ctx, body, op).map(|transfer| transfer.mask_type(ctx))
    }
}

fn verify_bound_count(ctx: &Context, body: &Body, op: Op, count: usize) -> Result<()> {
    let wanted = vector_of(ctx, body, body.result(op, 0)).shape.len().max(1);
    ensure!(count == wanted, body, op, "needs {}, but has {count}", plural(wanted, "bound"));
    Ok(())
}

fn verify_create_mask(ctx: &Context, body: &Body, op: CreateMask) -> Result<()> {
    verify_bound_count(ctx, body, op.0, op.bounds(body).len())
}

fn verify_constant_mask(ctx: &Context, body: &Body, op: ConstantMask) -> Result<()> {
    let (bounds, vector) = (op.mask_dim_sizes(ctx, body), vector_of(ctx, body, op.result(body)));
    verify_bound_count(ctx, body, op.0, bounds.len())?;
    for (dim, &bound) in bounds.iter().enumerate() {
        let size = *vector.shape.get(dim).unwrap_or(&1);
        ensure!((0..=size).contains(&bound), body, op, "has the bound {bound} in a dimension of size {size}");
        let is_partial = vector.scalable.get(dim) == Some(&true) && bound != 0 && bound != size;
        ensure!(!is_partial, body, op, "can only set all or none of a scalable dimension; use 'vector.create_mask'");
    }
    let is_plain = !bounds.contains(&0) || bounds.iter().all(|&bound| bound == 0);
    ensure!(is_plain, body, op, "needs all of its bounds to be 0 if one is");
    Ok(())
}

fn fold_constant_mask(ctx: &Context, body: &Body, op: ConstantMask, _: &[Option<Attr>]) -> Option<Folded> {
    let (bounds, shape) = (op.mask_dim_sizes(ctx, body), &vector_of(ctx, body, op.result(body)).shape);
    let is_set = bounds[0] != 0;
    let is_uniform = !is_set || bounds.iter().zip(shape).all(|(bound, size)| bound == size);
    is_uniform.then(|| ctx.splat(body.type_of(op.result(body)), is_set.into()).into())
}

fn parse_mask(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let (mask, passthru) = (p.operand()?, p.after(",", Parser::operand)?);
    let region = p.region(state, &[])?;
    let body = &mut p.body;
    let block = body.last_block(region).unwrap_or_else(|| body.append_block(region, &[], state.loc));
    let last = body.last_op(block);
    if !last.is_some_and(|last| body.is::<Yield>(last)) {
        let mut terminator = OpState::new(Yield::def(), state.loc);
        terminator.add_operands(&last.into_iter().flat_map(|last| body.results(last)).collect::<Vec<_>>());
        let terminator = body.create(&terminator);
        body.insert(terminator, InsertPoint::End(block));
    }
    p.attr_dict(state)?;
    let ty = p.colon_type()?;
    state.result_types.extend(p.optional_arrow_types()?);
    state.add_operands(&[p.resolve(mask, ty)?]);
    if let Some(passthru) = passthru {
        let Some(&ty) = state.result_types.first() else {
            return Err(p.error_at(passthru.position(), "a 'vector.mask' without results has nothing to pass through"));
        };
        state.add_operands(&[p.resolve(passthru, ty)?]);
    }
    Ok(())
}

fn print_mask(p: &mut Printer<'_>, body: &Body, op: Mask) {
    p.write(" ");
    p.values(body.operands(op.0));
    p.write(" { ");
    p.op_without_results(body, op.masked(body).unwrap_or_else(|| op.terminator(body)));
    p.write(" }");
    p.attr_dict(body, op, &[]);
    p.list(" : ", [body.type_of(op.mask(body))], "", Printer::ty);
    if !op.results(body).is_empty() {
        p.list(" -> ", body.result_types(op.0), "", Printer::ty);
    }
}

fn verify_mask(ctx: &Context, body: &Body, op: Mask) -> Result<()> {
    ensure!(body.entry_block(op.region(body)).is_some(), body, op, "needs a block in its region");
    let (yielded, results) = (body.operands(op.terminator(body)), body.result_types(op.0));
    let masked = op.masked(body);
    ensure!(masked.and_then(|masked| body.prev_op(masked)).is_none(), body, op, "can hold only one op");
    let fits = body.types_of(yielded) == results;
    ensure!(fits, body, op, "needs its region to give ({})", Type::display_list(ctx, &results));
    if let Some(passthru) = op.passthru(body) {
        let takes_it = masked.is_none_or(|masked| body.is::<TransferRead>(masked) || body.is::<Gather>(masked));
        ensure!(takes_it, body, op, "can pass values through only for a 'vector.transfer_read' or a 'vector.gather'");
        ensure!(
            results[..] == [body.type_of(passthru)],
            body,
            op,
            "needs one result, of the type that it passes through"
        );
    }
    let Some(masked) = masked else { return Ok(()) };
    let Some(wanted) = mask_type(ctx, body, masked) else {
        return Err(body.error(op, format!("cannot mask a '{}'", body.name(ctx, masked))));
    };
    ensure!(
        body.results(masked).eq(yielded.iter().copied()),
        body,
        op,
        "needs to yield the results of the op inside it"
    );
    let found = body.type_of(op.mask(body));
    ensure!(found == wanted, body, op, "needs the mask '{}', not '{}'", wanted.display(ctx), found.display(ctx));
    Ok(())
}
