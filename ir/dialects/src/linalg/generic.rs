//! The op that spells out its loops, and the ops inside the blocks of structured ops.

use terrace_ir::affine::AffineMap;
use terrace_ir::decl::prelude::*;
use terrace_ir::interfaces::Speculation;
use terrace_ir::interfaces::{DestinationStyle, IteratorKind, Structured};

use super::attrs::{iterator_name, iterators_from_names};
use super::nest::{self, ARRAY, LoopNest};
use super::syntax::{parse_operands, print_operands};
use super::{DIALECT, IteratorTypeAttr};

ops! {
    /// A nest of loops whose block computes an element of each init from one of each operand.
    Generic = "linalg.generic" {
        operands: { inputs*: ANY, outputs*: ARRAY },
        results: { results*: TENSOR },
        attrs: {
            indexing_maps: ArrayOf<AffineMapAttr>,
            iterator_types: ArrayOf<IteratorTypeAttr>,
            doc?: StrAttr,
            library_call?: StrAttr,
        },
        regions: { body },
        traits: [SINGLE_BLOCK, RECURSIVE_EFFECTS, EFFECTS_ON_BUFFERS],
        effects: [Read(inputs), Read(outputs), Write(outputs)],
        interfaces: [Speculation::SAFE, DestinationStyle::SECOND_GROUP, STRUCTURED],
        parse: parse_generic,
        print: print_generic,
        verify_regions: nest::verify_structured,
        argument_name: |body: &Body, op: Generic, index| if index < op.inputs(body).len() { "in" } else { "out" },
    }

    /// Ends the block of a structured op, with the new element of each init.
    Yield = "linalg.yield" {
        operands: { values*: ANY },
        traits: [RETURN_LIKE, PURE],
        parse: parse_yield,
        print: print_yield,
        verify: verify_yield,
    }

    /// The index of one loop of the structured op around it.
    Index = "linalg.index" {
        results: { result = Type::INDEX },
        attrs: { dim: I64Attr },
        traits: [PURE],
        format: " $dim%attrs : %type(result)",
        verify: verify_index,
        fold: fold_index,
    }
}

const STRUCTURED: Structured = Structured {
    indexing_maps: |ctx, body, op| Generic(op).indexing_maps(ctx, body).into(),
    iterators: |ctx, body, op| {
        Generic(op).iterator_types(ctx, body).iter().filter_map(|&kind| IteratorTypeAttr::decode(ctx, kind)).collect()
    },
};

impl Generic {
    /// Creates the op, with an empty region.
    pub fn over(
        b: &mut Builder<'_>,
        [inputs, inits]: [&[Value]; 2],
        maps: impl IntoIterator<Item = AffineMap>,
        iterators: &[IteratorKind],
    ) -> Self {
        let ctx = b.ctx;
        let maps: nest::Maps = maps.into_iter().map(|map| ctx.affine_map(map)).collect();
        let iterators: Vec<_> = iterators.iter().map(|&kind| IteratorTypeAttr::encode(ctx, kind)).collect();
        let types = nest::result_types(ctx, b, inits);
        Self::build(b, &types, inputs, inits, &maps, &iterators)
    }

    /// Builds the op on these inputs and inits. `fill` gets an element of each, and returns the inits' new elements.
    pub fn define<V: AsRef<[Value]>>(
        b: &mut Builder<'_>,
        operands: [&[Value]; 2],
        maps: impl IntoIterator<Item = AffineMap>,
        iterators: &[IteratorKind],
        fill: impl FnOnce(&mut Builder<'_>, &[Value]) -> V,
    ) -> Self {
        let op = Self::over(b, operands, maps, iterators);
        let (region, types) = (op.body(b), nest::argument_types(b.ctx, b, b.operands(op.0)));
        b.with_new_block(region, &types, |b, elements| {
            let values = fill(b, elements);
            Yield::build(b, values.as_ref());
        });
        op
    }
}

fn parse_generic(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let (ctx, start) = (p.ctx, p.position());
    let Some(entries) = p.attr()?.as_dictionary(ctx) else {
        return Err(p.error_at(start, "'linalg.generic' starts with a dictionary of its maps and iterator types"));
    };
    entries.iter().for_each(|&(name, value)| state.set_attr(ctx, name.as_str(ctx), value));
    iterators_from_names(p, state, start, IteratorTypeAttr::encode)?;
    parse_operands(p, state)?;
    if p.eat("attrs") {
        p.expect("=")?;
        p.attr_dict(state)?;
    }
    p.region(state, &[])?;
    state.result_types.extend(p.optional_arrow_types()?);
    Ok(())
}

fn print_generic(p: &mut Printer<'_>, body: &Body, op: Generic) {
    let ctx = p.ctx;
    let entry = |p: &mut Printer<'_>, before: &str, name: &str, after: &str| {
        if let Some(value) = body.attr(ctx, op.0, name) {
            write!(p, "{before}{name} = ");
            p.attr(value);
            p.write(after);
        }
    };
    p.write(" {");
    entry(p, "", "doc", ", ");
    entry(p, "", "indexing_maps", ", ");
    let kinds = (STRUCTURED.iterators)(ctx, body, op.0);
    p.list("iterator_types = [", kinds, "]", |p, kind| p.string(iterator_name(kind).as_bytes()));
    entry(p, ", ", "library_call", "");
    p.write("}");
    print_operands(p, body, op.0);
    if body.discardable(op.0).is_some() {
        p.write(" attrs = ");
        p.optional_dictionary(body.discardable(op.0));
    }
    p.write(" ");
    p.region(body, op.body(body), RegionStyle::FULL);
    p.optional_arrow_types(&body.result_types(op.0));
}

fn parse_yield(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    let operands = p.operands()?;
    p.attr_dict(state)?;
    if !operands.is_empty() {
        p.expect(":")?;
        let types = p.types()?;
        state.add_operands(&p.resolve_all(&operands, &types)?);
    }
    Ok(())
}

fn print_yield(p: &mut Printer<'_>, body: &Body, op: Yield) {
    let values = op.values(body);
    p.write(if values.is_empty() { "" } else { " " });
    p.values(values);
    p.attr_dict(body, op, &[]);
    p.write(if values.is_empty() { "" } else { " : " });
    p.types_of(body, values);
}

/// The structured op that this one stands directly in.
fn parent_nest<'c>(ctx: &'c Context, body: &Body, op: Op) -> Result<LoopNest<'c>> {
    let nest = body.parent_op(op).and_then(|parent| LoopNest::of(ctx, body, parent));
    nest.ok_or_else(|| body.error(op, "must stand directly in a structured op, such as 'linalg.generic'"))
}

fn verify_yield(ctx: &Context, body: &Body, op: Yield) -> Result<()> {
    let wanted = nest::argument_types(ctx, body, parent_nest(ctx, body, op.0)?.inits());
    let found = body.types_of(op.values(body));
    ensure!(
        wanted == found,
        body,
        op,
        "needs an element for each of the 'outs' of its op: {}, not {}",
        Type::display_list(ctx, &wanted),
        Type::display_list(ctx, &found)
    );
    Ok(())
}

fn verify_index(ctx: &Context, body: &Body, op: Index) -> Result<()> {
    let (dim, loops) = (op.dim(ctx, body), parent_nest(ctx, body, op.0)?.iterators.len());
    ensure!((0..loops as i64).contains(&dim), body, op, "asks for loop {dim} of an op with {}", plural(loops, "loop"));
    Ok(())
}

fn fold_index(ctx: &Context, body: &Body, op: Index, _: &[Option<Attr>]) -> Option<Folded> {
    let nest = LoopNest::of(ctx, body, body.parent_op(op.0)?)?;
    let (operand, dim) = nest.dims_of_loop(op.dim(ctx, body) as usize).next()?;
    (nest.shape(ctx, body, operand)[dim] == 1).then(|| ctx.int(Type::INDEX, 0).into())
}
