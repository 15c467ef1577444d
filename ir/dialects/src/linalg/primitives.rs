//! Structured ops whose maps follow from a list of dimensions: map, reduce, transpose and broadcast.

use smallvec::{SmallVec, smallvec};
use terrace_ir::Dims;
use terrace_ir::decl::prelude::*;
use terrace_ir::interfaces::Speculation;
use terrace_ir::interfaces::{DestinationStyle, IteratorKind, Structured};

use super::nest::{self, ARRAY, all_parallel, are_distinct_dims, init_rank, projection, shape_text};
use super::syntax::{parse_operands, print_operands};
use super::{DIALECT, Yield};

ops! {
    template Primitive {
        results: { results*: TENSOR },
        regions: { body },
        traits: [SINGLE_BLOCK, RECURSIVE_EFFECTS, EFFECTS_ON_BUFFERS],
        interfaces: [Speculation::SAFE, DestinationStyle::SECOND_GROUP],
        parse: parse_primitive,
        print: print_primitive,
        verify: nest::verify_block,
        verify_regions: nest::verify_structured,
        argument_name: |body: &Body, op: Op, index| if index < body.operand_range(op, 1).start { "in" } else { "init" },
    }

    template Rearrangement { operands: { input: ARRAY, init: ARRAY }, effects: [Read(input), Write(init)] }

    /// Computes each element from those at the same place in its inputs.
    Map = "linalg.map": Primitive {
        operands: { inputs*: ARRAY, init: ARRAY },
        effects: [Read(inputs), Read(init), Write(init)],
        interfaces: [MAP],
        verify: verify_map,
        result_name: "mapped",
    }

    /// Combines the elements along some dimensions into the inits.
    Reduce = "linalg.reduce": Primitive {
        operands: { inputs*: ARRAY, inits*: ARRAY },
        attrs: { dimensions: I64Array },
        traits: [SAME_VARIADIC_SIZE],
        effects: [Read(inputs), Read(inits), Write(inits)],
        interfaces: [REDUCE],
        verify: verify_reduce,
        result_name: name_reduced,
    }

    /// Reorders dimensions: dimension `i` of the result is dimension `permutation[i]` of the input.
    Transpose = "linalg.transpose": Primitive + Rearrangement {
        attrs: { permutation: I64Array },
        interfaces: [TRANSPOSE],
        verify: verify_transpose,
        result_name: "transposed",
    }

    /// Repeats its input along the given dimensions of the result.
    Broadcast = "linalg.broadcast": Primitive + Rearrangement {
        attrs: { dimensions: I64Array },
        interfaces: [BROADCAST],
        verify: verify_broadcast,
        result_name: "broadcasted",
    }
}

fn name_reduced(_: &Context, _: &Body, _: Op, index: usize, out: &mut String) {
    out.push_str(if index == 0 { "reduced" } else { "" });
}

fn identity(ctx: &Context, rank: usize) -> Attr {
    projection(ctx, rank, 0..rank)
}

fn other_dims(rank: usize, dims: &[i64]) -> impl Iterator<Item = usize> {
    (0..rank).filter(|&dim| !dims.contains(&(dim as i64)))
}

fn shape<'c>(ctx: &'c Context, body: &Body, value: Value) -> &'c [i64] {
    nest::shape_of(ctx, body.type_of(value))
}

const MAP: Structured = Structured {
    indexing_maps: |ctx, body, op| smallvec![identity(ctx, init_rank(ctx, body, op)); body.operands(op).len()],
    iterators: all_parallel,
};

const REDUCE: Structured = Structured {
    indexing_maps: |ctx, body, op| {
        let (rank, count) = (shape(ctx, body, body.operand(op, 0)).len(), body.operands(op).len() / 2);
        let kept = projection(ctx, rank, other_dims(rank, Reduce(op).dimensions(ctx, body)));
        [identity(ctx, rank), kept].into_iter().flat_map(|map| std::iter::repeat_n(map, count)).collect()
    },
    iterators: |ctx, body, op| {
        let mut kinds: nest::Iterators = smallvec![IteratorKind::Parallel; shape(ctx, body, body.operand(op, 0)).len()];
        Reduce(op).dimensions(ctx, body).iter().for_each(|&dim| kinds[dim as usize] = IteratorKind::Reduction);
        kinds
    },
};

const TRANSPOSE: Structured = Structured {
    indexing_maps: |ctx, body, op| {
        let permutation = Transpose(op).permutation(ctx, body);
        let mut inverse: SmallVec<[usize; 8]> = (0..permutation.len()).collect();
        inverse.sort_unstable_by_key(|&dim| permutation[dim]);
        smallvec![projection(ctx, permutation.len(), inverse), identity(ctx, permutation.len())]
    },
    iterators: all_parallel,
};

const BROADCAST: Structured = Structured {
    indexing_maps: |ctx, body, op| {
        let rank = init_rank(ctx, body, op);
        smallvec![projection(ctx, rank, other_dims(rank, Broadcast(op).dimensions(ctx, body))), identity(ctx, rank)]
    },
    iterators: all_parallel,
};

/// Gives the region of a transpose or a broadcast its block, which yields the input's element.
fn pass_input(b: &mut Builder<'_>, region: Region, operands: &[Value]) {
    let types = nest::argument_types(b.ctx, b, operands);
    b.with_new_block(region, &types, |b, elements| Yield::build(b, &elements[..elements.len().min(1)]));
}

macro_rules! define_rearrangement {
    ($($Op:ident)*) => {$(
        impl $Op {
            /// Builds the op with its block.
            pub fn define(b: &mut Builder<'_>, input: Value, init: Value, dims: &[i64]) -> Self {
                let types = nest::result_types(b.ctx, b, &[init]);
                let op = Self::build(b, &types, input, init, dims);
                pass_input(b, op.body(b), &[input, init]);
                op
            }
        }
    )*};
}

define_rearrangement!(Transpose Broadcast);

fn has_visible_block(def: &OpDef) -> bool {
    def == Map::def() || def == Reduce::def()
}

/// The block's arguments as the op of the short form takes them: a reduction's init first, and a map's not at all.
fn short_form_operands(def: &OpDef, arguments: &[Value]) -> SmallVec<[Value; 4]> {
    let Some((&init, inputs)) = arguments.split_last() else { return SmallVec::new() };
    (def == Reduce::def()).then_some(init).into_iter().chain(inputs.iter().copied()).collect()
}

/// Reads `{ name {attributes} }`: the one op of the block.
fn parse_short_form(p: &mut Parser<'_>, loc: Loc) -> Result<OpState> {
    let (start, name) = (p.position(), p.keyword()?);
    let def = p.ctx.op_def(name).ok_or_else(|| p.error_at(start, format!("Terrace has no op '{name}'")))?;
    if !def.regions.is_empty() || def.has_segments {
        return Err(p.error_at(start, format!("'{name}' needs more than its name; write the block in full")));
    }
    let mut state = OpState::new(def, loc);
    p.attr_dict(&mut state).map(|()| state)
}

fn parse_primitive(p: &mut Parser<'_>, state: &mut OpState) -> Result<()> {
    if let Some(namesake) = crate::views::namesake(p, state.def) {
        return p.parse_as(namesake, state);
    }
    let (ctx, def, loc) = (p.ctx, state.def, state.loc);
    let is_short = has_visible_block(def) && p.at("{");
    let short = is_short.then(|| p.between("{", "}", |p| parse_short_form(p, loc))).transpose()?;
    let (inputs, inits) = parse_operands(p, state)?;
    let wanted = if def == Reduce::def() { inputs.len() } else { 1 };
    if inits.len() != wanted {
        bail!(loc, "'{}' needs {wanted} 'outs' here, not {}", def.name, inits.len());
    }
    state.result_types = nest::result_types(ctx, &p.body, &inits);
    if let Some(dims) = def.attrs.first() {
        p.expect(dims.name)?;
        p.expect("=")?;
        state.set_property(ctx, 0, I64Array::parse(p)?);
    }
    p.attr_dict(state)?;
    if has_visible_block(def) && !is_short {
        let arguments = p.list("(", ")", |p| p.argument(false))?;
        return p.region(state, &arguments).map(drop);
    }
    let mut b = Builder::new(ctx, &mut p.body);
    let region = b.new_region();
    b.loc = loc;
    state.regions.push(region);
    let types = nest::argument_types(ctx, &b, &state.operands);
    match short {
        None => pass_input(&mut b, region, &state.operands),
        Some(mut short) => b.with_new_block(region, &types, |b, elements| {
            short.operands = short_form_operands(def, elements);
            short.result_types.extend(types.last().copied());
            let inner = b.create(short);
            let results: SmallVec<[Value; 1]> = b.results(inner).collect();
            Yield::build(b, &results);
        }),
    }
    Ok(())
}

/// The one op of the block, if reading the short form would give it back.
fn short_form_op(body: &Body, op: Op) -> Option<Op> {
    let block = body.entry_block(body.regions(op)[0])?;
    let (inner, terminator) = (body.first_op(block)?, body.last_op(block)?);
    let (def, operands) = (body.def(inner), body.operands(inner));
    let is_plain = def.is_registered() && def.regions.is_empty() && !def.has_segments && !operands.is_empty();
    let is_whole = body.next_op(inner) == Some(terminator)
        && body.results(inner).len() == 1
        && body.operands(terminator) == [body.result(inner, 0)];
    (is_plain && is_whole && *operands == *short_form_operands(body.def(op), body.arguments(block))).then_some(inner)
}

fn print_short_form(p: &mut Printer<'_>, body: &Body, inner: Op) {
    let (ctx, def) = (p.ctx, body.def(inner));
    write!(p, " {{ {}", def.name);
    // MLIR shows the defaults here, but for that of `fastmath`.
    let attrs = def.attrs.iter().enumerate().fold(body.discardable(inner), |attrs, (index, attr)| match attr.name {
        "fastmath" => ctx.with_entry(attrs, attr.name, body.property(inner, index)),
        name => ctx.with_entry(attrs, name, body.property_or_default(ctx, inner, index)),
    });
    p.optional_dictionary(attrs);
    p.write(" }");
}

fn print_primitive(p: &mut Printer<'_>, body: &Body, op: Op) {
    let def = body.def(op);
    let short = has_visible_block(def).then(|| short_form_op(body, op));
    if let Some(Some(inner)) = short {
        print_short_form(p, body, inner);
    }
    print_operands(p, body, op);
    if let (Some(attr), Some(&Some(dims))) = (def.attrs.first(), body.properties(op).first()) {
        write!(p, " {} = ", attr.name);
        I64Array::print(p, dims);
        p.write(" ");
    }
    p.optional_dictionary(body.discardable(op));
    if short == Some(None) {
        p.indented(|p| {
            p.newline();
            p.list("(", body.arguments(Structured::block(body, op)), ") ", |p, &argument| {
                p.argument(body, argument, None)
            });
            p.region(body, body.regions(op)[0], RegionStyle::NO_ARGUMENTS);
        });
    }
}

/// Checks that each of the values has this shape, with its dynamic sizes in the same places.
fn verify_shapes(ctx: &Context, body: &Body, op: Op, noun: &str, values: &[Value], wanted: &[i64]) -> Result<()> {
    match values.iter().map(|&value| shape(ctx, body, value)).find(|&found| found != wanted) {
        Some(found) => {
            Err(body.error(op, format!("needs {noun} of shape {}, not {}", shape_text(wanted), shape_text(found))))
        }
        None => Ok(()),
    }
}

/// Checks that `small` is `large` without these dimensions.
fn verify_dropped(ctx: &Context, body: &Body, op: Op, noun: &str, small: &[Value], large: &[i64]) -> Result<()> {
    let (dims, rank) = (decode_verified::<I64Array>(ctx, body.property(op, 0)), large.len());
    ensure!(are_distinct_dims(dims, rank), body, op, "needs different dimensions below {rank}, not {dims:?}");
    verify_shapes(ctx, body, op, noun, small, &other_dims(rank, dims).map(|dim| large[dim]).collect::<Dims>())
}

fn verify_map(ctx: &Context, body: &Body, op: Map) -> Result<()> {
    verify_shapes(ctx, body, op.0, "inputs", op.inputs(body), shape(ctx, body, op.init(body)))
}

fn verify_reduce(ctx: &Context, body: &Body, op: Reduce) -> Result<()> {
    let Some(&first) = op.inputs(body).first() else { return Err(body.error(op, "needs an input")) };
    let dims = op.dimensions(ctx, body);
    ensure!(dims.is_sorted(), body, op, "needs its dimensions in increasing order, not {dims:?}");
    verify_shapes(ctx, body, op.0, "all inputs", op.inputs(body), shape(ctx, body, first))?;
    verify_dropped(ctx, body, op.0, "inits", op.inits(body), shape(ctx, body, first))
}

fn verify_transpose(ctx: &Context, body: &Body, op: Transpose) -> Result<()> {
    let (input, permutation) = (shape(ctx, body, op.input(body)), op.permutation(ctx, body));
    let (rank, is_valid) = (input.len(), are_distinct_dims(permutation, input.len()));
    ensure!(
        is_valid && permutation.len() == rank,
        body,
        op,
        "needs a permutation of {rank} dimensions, not {permutation:?}"
    );
    let wanted: Dims = permutation.iter().map(|&dim| input[dim as usize]).collect();
    verify_shapes(ctx, body, op.0, "an init", &[op.init(body)], &wanted)
}

fn verify_broadcast(ctx: &Context, body: &Body, op: Broadcast) -> Result<()> {
    verify_dropped(ctx, body, op.0, "an input", &[op.input(body)], shape(ctx, body, op.init(body)))
}
