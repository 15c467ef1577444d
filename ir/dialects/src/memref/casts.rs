//! Ops that give a buffer another type, or state something about it.

use terrace_ir::affine::AffineMap;
use terrace_ir::decl::prelude::*;
use terrace_ir::interfaces::StackUse;
use terrace_ir::{DYNAMIC, Dims, MemRefType, Strided};

use super::{
    BufferRole, DIALECT, layout, ranked, source_of_same_type, verify_dynamic_sizes, verify_plain_layouts,
    verify_result_type, verify_same_element, verify_same_space,
};
use crate::mixed::MIXED_LIST;
use crate::slice::{self, Slice};

ops! {
    template Conversion {
        operands: { source: ANY_MEMREF },
        results: { dest: ANY_MEMREF },
        traits: [PURE],
        interfaces: [StackUse::FOR_UNRANKED_RESULTS, BufferRole::View],
        format: " $source%attrs : %type(source) to %type(dest)",
        verify: [verify_same_element],
        fold: fold_conversion,
    }

    /// The same memref, with a type that says more or less about its rank, sizes, strides or offset.
    Cast = "memref.cast": Conversion { verify: [verify_same_space, verify_cast], result_name: "cast" }

    /// The same buffer, as it is seen from another memory space.
    MemorySpaceCast = "memref.memory_space_cast": Conversion { verify: [verify_space_cast], result_name: "memspacecast" }

    /// The same buffer with a new offset, sizes and strides. The offset counts from the buffer's start.
    ReinterpretCast = "memref.reinterpret_cast" {
        operands: { source: ANY_MEMREF, offsets* = Type::INDEX, sizes* = Type::INDEX, strides* = Type::INDEX },
        results: { result: MEMREF },
        attrs: { static_offsets: I64Array, static_sizes: I64Array, static_strides: I64Array },
        traits: [PURE],
        interfaces: [BufferRole::View],
        format: " $source to offset: %MIXED_LIST(offsets, static_offsets), sizes: %MIXED_LIST(sizes, static_sizes), \
                 strides: %MIXED_LIST(strides, static_strides)%attrs : %type(source) to %type(result)",
        verify: [verify_same_space, verify_same_element, verify_reinterpret],
        fold: fold_reinterpret,
        result_name: "reinterpret_cast",
    }

    /// The same elements with the dimensions in another order. Nothing is moved.
    Transpose = "memref.transpose" {
        operands: { source as "in": MEMREF },
        results: { result: MEMREF },
        attrs: { permutation: BareMap },
        traits: [PURE],
        interfaces: [BufferRole::View],
        format: " $source $permutation%attrs : %type(source) to %type(result)",
        verify: verify_transpose,
        fold: fold_transpose,
        result_name: "transpose",
    }

    /// The bytes of a buffer, from some byte on, as a contiguous memref of any element type.
    View = "memref.view" {
        operands: { source: BYTES, byte_shift = Type::INDEX, sizes* = Type::INDEX },
        results: { result: MEMREF },
        traits: [PURE],
        format: " $source[$byte_shift][$sizes]%attrs : %type(source) to %type(result)",
        verify: [verify_plain_layouts, verify_same_space, verify_view],
        fold: fold_view,
        result_name: "view",
    }

    /// The same memref, with a promise that its first element's address is a multiple of a power of two.
    AssumeAlignment = "memref.assume_alignment" {
        operands: { memref: MEMREF },
        results: { result = same(memref) },
        attrs: { alignment: I32Attr },
        traits: [PURE],
        interfaces: [BufferRole::View],
        format: " $memref, $alignment%attrs : %type(memref)",
        verify: verify_assumption,
        fold: fold_assumption,
        result_name: "assume_align",
    }

    /// The same memrefs, with a promise that they do not overlap.
    DistinctObjects = "memref.distinct_objects" {
        operands: { operands*: MEMREF },
        results: { results*: MEMREF },
        traits: [PURE],
        format: " $operands%attrs : %SHARED_TYPES(operands, results)",
        verify: verify_distinct,
    }
}

const BYTES: TypeConstraint = TypeConstraint::new("a memref of i8 of rank 1", |ctx, ty| {
    ty.as_memref(ctx).is_some_and(|memref| memref.rank() == 1 && memref.element == Type::I8)
});

attr_value!(
    /// It is written without `affine_map<>` in a format.
    pub BareMap: &'a AffineMap = "an affine map", |ctx, attr| attr.as_affine_map(ctx), |map| ctx.affine_map(map.clone()),

    fn parse(p: &mut Parser<'_>) -> Result<Attr> {
        p.affine_map().map(|map| p.ctx.affine_map(map))
    }

    fn print(p: &mut Printer<'_>, attr: Attr) {
        p.affine_map(decode_verified::<Self>(p.ctx, Some(attr)));
    }
);

/// One list of types for both the operands and the results.
const SHARED_TYPES: Directive = Directive {
    parse: |p, fields, members| {
        for ty in p.types()? {
            members.iter().for_each(|&member| fields.add_type(member, ty));
        }
        Ok(())
    },
    print: |p, body, op, _| p.types_of(body, body.operands(op)),
};

impl Cast {
    /// Whether a cast between the types is valid.
    pub fn is_allowed(ctx: &Context, from: Type, to: Type) -> bool {
        let layouts_fit = |from: &MemRefType, to: &MemRefType| {
            from.layout == to.layout
                || from.strided(ctx).zip(to.strided(ctx)).is_some_and(|(from, to)| {
                    layout::are_compatible(from.offset, to.offset) && layout::all_compatible(&from.strides, &to.strides)
                })
        };
        from.element(ctx) == to.element(ctx)
            && from.memory_space(ctx) == to.memory_space(ctx)
            && match (from.as_memref(ctx), to.as_memref(ctx)) {
                (Some(from), Some(to)) => layout::all_compatible(&from.shape, &to.shape) && layouts_fit(from, to),
                (from, to) => from.or(to).is_some(),
            }
    }

    /// Whether both types are ranked and strided, and the source's says all that the result's does.
    pub fn only_forgets(self, ctx: &Context, body: &Body) -> bool {
        let numbers = |value| {
            let memref = body.type_of(value).as_memref(ctx)?;
            let Strided { offset, strides } = memref.strided(ctx)?;
            Some(memref.shape.iter().copied().chain(strides).chain([offset]))
        };
        let both = numbers(self.source(body)).zip(numbers(self.dest(body)));
        both.is_some_and(|(from, to)| from.zip(to).all(|(from, to)| from == to || to == DYNAMIC))
    }

    /// The value itself if it has the type, and otherwise a cast of it.
    pub fn emit_if_needed(b: &mut Builder<'_>, ty: Type, source: Value) -> Value {
        if b.type_of(source) == ty { source } else { Self::emit(b, ty, source) }
    }
}

fn fold_conversion(_: &Context, body: &Body, op: Op, _: &[Option<Attr>]) -> Option<Folded> {
    source_of_same_type(body, op).map(Folded::from)
}

fn verify_cast(ctx: &Context, body: &Body, op: Cast) -> Result<()> {
    let (from, to) = (body.type_of(op.source(body)), body.type_of(op.dest(body)));
    let reason = match from.as_memref(ctx).or(to.as_memref(ctx)) {
        Some(_) => "their ranks, and whatever sizes, strides and offsets both state, must be equal",
        None => "one of them must be ranked",
    };
    let is_allowed = Cast::is_allowed(ctx, from, to);
    ensure!(is_allowed, body, op, "cannot turn '{}' into '{}': {reason}", from.display(ctx), to.display(ctx));
    Ok(())
}

fn verify_space_cast(ctx: &Context, body: &Body, op: MemorySpaceCast) -> Result<()> {
    let (from, to) = (body.type_of(op.source(body)), body.type_of(op.dest(body)));
    let form = |ty: Type| ty.as_memref(ctx).map(|memref| (&memref.shape, memref.layout));
    let [from_text, to_text] = [from, to].map(|ty| move || ty.display(ctx));
    ensure!(
        form(from) == form(to),
        body,
        op,
        "may change only the memory space, not '{}' to '{}'",
        from_text(),
        to_text()
    );
    Ok(())
}

impl ReinterpretCast {
    /// `layout` has one offset.
    pub fn emit_with(b: &mut Builder<'_>, ty: Type, source: Value, layout: &Slice) -> Value {
        layout.emit::<Self>(b, ty, source)
    }
}

fn verify_reinterpret(ctx: &Context, body: &Body, op: ReinterpretCast) -> Result<()> {
    let result = ranked(ctx, body, op.result(body));
    slice::verify(ctx, body, op, [1, result.rank(), result.rank()])?;
    let Strided { offset, strides } = layout::strided_or_error(ctx, body, op, op.result(body))?;
    for (noun, stated, given) in [
        ("sizes", &result.shape[..], op.static_sizes(ctx, body)),
        ("offset", &[offset], op.static_offsets(ctx, body)),
        ("strides", &strides, op.static_strides(ctx, body)),
    ] {
        let fits = stated.iter().zip(given).all(|(&stated, &given)| stated == DYNAMIC || stated == given);
        let [stated, given] = [stated, given].map(|list| move || slice::display(list));
        ensure!(fits, body, op, "is given the {noun} {}, but its result type has {}", given(), stated());
    }
    Ok(())
}

fn fold_reinterpret(ctx: &Context, body: &Body, op: ReinterpretCast, _: &[Option<Attr>]) -> Option<Folded> {
    source_of_same_type(body, op).filter(|&source| layout::is_static(ctx, ranked(ctx, body, source))).map(Folded::from)
}

fn verify_transpose(ctx: &Context, body: &Body, op: Transpose) -> Result<()> {
    let (source, result) = (ranked(ctx, body, op.source(body)), ranked(ctx, body, op.result(body)));
    let Some(order) = op.permutation(ctx, body).permutation().filter(|order| order.len() == source.rank()) else {
        return Err(body.error(op, format!("needs a permutation of {}", plural(source.rank(), "dimension"))));
    };
    let Strided { offset, strides } = layout::strided_or_error(ctx, body, op, op.source(body))?;
    let permuted = |list: &[i64]| order.iter().map(|&dim| list[dim]).collect::<Dims>();
    let (shape, strided) = (permuted(&source.shape), Some(Strided { offset, strides: permuted(&strides) }));
    // The layout may be written in any way.
    if (&shape, source.element, source.space) == (&result.shape, result.element, result.space)
        && strided == result.strided(ctx)
    {
        return Ok(());
    }
    verify_result_type(ctx, body, op.0, layout::reshaped(ctx, source, &shape, strided))
}

fn fold_transpose(ctx: &Context, body: &Body, op: Transpose, _: &[Option<Attr>]) -> Option<Folded> {
    source_of_same_type(body, op).filter(|_| op.permutation(ctx, body).is_identity()).map(Folded::from)
}

fn verify_view(ctx: &Context, body: &Body, op: View) -> Result<()> {
    verify_dynamic_sizes(ctx, body, op.0, op.sizes(body))
}

fn fold_view(ctx: &Context, body: &Body, op: View, _: &[Option<Attr>]) -> Option<Folded> {
    let is_whole = op.sizes(body).is_empty() && body.constant_int(ctx, op.byte_shift(body)) == Some(0);
    source_of_same_type(body, op).filter(|_| is_whole).map(Folded::from)
}

fn verify_assumption(ctx: &Context, body: &Body, op: AssumeAlignment) -> Result<()> {
    let bytes = op.alignment(ctx, body);
    ensure!(bytes > 0 && bytes.count_ones() == 1, body, op, "needs an alignment that is a power of two, not {bytes}");
    Ok(())
}

fn fold_assumption(ctx: &Context, body: &Body, op: AssumeAlignment, _: &[Option<Attr>]) -> Option<Folded> {
    let earlier = body.defined_by::<AssumeAlignment>(op.memref(body))?;
    (earlier.alignment(ctx, body) == op.alignment(ctx, body)).then(|| op.memref(body).into())
}

fn verify_distinct(ctx: &Context, body: &Body, op: DistinctObjects) -> Result<()> {
    let (wanted, found) = (body.types_of(op.operands(body)), body.result_types(op.0));
    ensure!(!wanted.is_empty(), body, op, "needs at least one memref");
    let [found_text, wanted_text] = [&found, &wanted].map(|types| move || Type::display_list(ctx, types));
    ensure!(found == wanted, body, op, "needs its results to be {}, not {}", wanted_text(), found_text());
    Ok(())
}
