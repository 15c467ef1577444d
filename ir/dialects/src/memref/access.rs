//! Reading and writing elements.

use terrace_ir::decl::prelude::*;
use terrace_ir::interfaces::{SlotAccess, is_effect_free};

use super::{Alignment, BufferRole, DIALECT, layout, verify_indices};
use crate::arith::AtomicRMWKind;

ops! {
    /// Reads an element.
    Load = "memref.load" {
        operands: { memref: MEMREF, indices* = Type::INDEX },
        results: { result = element_of(memref) },
        attrs: { nontemporal?: BoolAttr, alignment?: Alignment },
        effects: [Read(memref)],
        interfaces: [SlotAccess::LOAD],
        format: " $memref[$indices]%attrs : %type(memref)",
        print: print_load_or_store,
        verify: verify_access,
    }

    /// Writes an element.
    Store = "memref.store" {
        operands: { value = element_of(memref), memref: MEMREF, indices* = Type::INDEX },
        attrs: { nontemporal?: BoolAttr, alignment?: Alignment },
        effects: [Write(memref)],
        interfaces: [SlotAccess::STORE],
        format: " $value, $memref[$indices]%attrs : %type(memref)",
        print: print_load_or_store,
        verify: verify_access,
    }

    /// Combines an element with a value in one atomic step, and gives the element as it was.
    AtomicRMW = "memref.atomic_rmw" {
        operands: { value = element_of(memref), memref: NUMBERS, indices* = Type::INDEX },
        results: { result = same(value) },
        attrs: { kind: AtomicRMWKind },
        effects: [Read(memref), Write(memref)],
        format: " $kind $value, $memref[$indices]%attrs : (%type(value), %type(memref)) -> %type(result)",
        verify: [verify_access, verify_kind],
    }

    /// Replaces an element, in one atomic step, by what its region computes from it. The region may run several times.
    GenericAtomicRMW = "memref.generic_atomic_rmw" {
        operands: { memref: NUMBERS, indices* = Type::INDEX },
        results: { result = element_of(memref) },
        regions: { atomic_body },
        traits: [SINGLE_BLOCK],
        effects: [Read(memref), Write(memref)],
        format: " $memref[$indices] : %type(memref) $atomic_body%attrs",
        verify: [verify_access, verify_atomic_argument],
        verify_regions: verify_atomic_body,
    }

    /// Gives the new element of a `memref.generic_atomic_rmw`.
    AtomicYield = "memref.atomic_yield" {
        operands: { result: ANY },
        traits: [TERMINATOR, PURE],
        parents: [GenericAtomicRMW],
        format: " $result%attrs : %type(result)",
        verify: verify_atomic_yield,
    }

    /// Copies every element to a memref of the same shape. The layouts may differ.
    Copy = "memref.copy" {
        operands: { source: ANY_MEMREF, target: ANY_MEMREF },
        effects: [Read(source), Write(target)],
        format: " $source, $target%attrs : %type(source) to %type(target)",
        verify: verify_copy,
    }

    /// Hints that an element is about to be used. Locality runs from 0, used once, to 3, worth keeping in the cache.
    Prefetch = "memref.prefetch" {
        operands: { memref: MEMREF, indices* = Type::INDEX },
        attrs: { isWrite: BoolAttr, localityHint: I32Attr, isDataCache: BoolAttr },
        interfaces: [BufferRole::Inspection],
        format: " $memref[$indices], %ACCESS(isWrite), locality<$localityHint>, %CACHE(isDataCache)%attrs : %type(memref)",
        verify: [verify_access, verify_locality],
    }
}

const NUMBERS: TypeConstraint = TypeConstraint::new("a ranked memref of signless integers or floats", |ctx, ty| {
    ty.as_memref(ctx).is_some_and(|memref| memref.element.is_signless_int(ctx) || memref.element.is_float(ctx))
});

/// A boolean attribute that is written as one of two words.
macro_rules! boolean_words {
    ($no:literal, $yes:literal) => {
        Directive {
            parse: |p, fields, members| {
                let value = p.one_of(&[$no, $yes])? == 1;
                fields.state.set_property(p.ctx, members[0].index(), value.into());
                Ok(())
            },
            print: |p, body, op, members| {
                p.write(if body.property(op, members[0].index()) == Some(true.into()) { $yes } else { $no });
            },
        }
    };
}

pub(crate) const ACCESS: Directive = boolean_words!("read", "write");
pub(crate) const CACHE: Directive = boolean_words!("instr", "data");

/// The memref and the indices of an op whose operands end with them.
fn accessed(body: &Body, op: Op) -> (Value, &[Value]) {
    let (leading, indices) = body.operands(op).split_at(body.def(op).operands.len() - 1);
    (leading[leading.len() - 1], indices)
}

/// As the format, but without `nontemporal = false`, which only the generic form keeps.
fn print_load_or_store(p: &mut Printer<'_>, body: &Body, op: Op) {
    let (memref, indices) = accessed(body, op);
    p.write(" ");
    p.values(&body.operands(op)[..body.operands(op).len() - indices.len()]);
    p.write("[");
    p.values(indices);
    p.write("]");
    if body.discardable(op).is_some() || body.properties(op).iter().any(Option::is_some) {
        p.attr_dict(body, op, if body.property(op, 0) == Some(false.into()) { &["nontemporal"] } else { &[] });
    }
    p.write(" : ");
    p.ty(body.type_of(memref));
}

fn verify_access(ctx: &Context, body: &Body, op: Op) -> Result<()> {
    let (memref, indices) = accessed(body, op);
    verify_indices(ctx, body, op, memref, indices)
}

fn verify_kind(ctx: &Context, body: &Body, op: AtomicRMW) -> Result<()> {
    let (kind, ty) = (op.kind(ctx, body), body.type_of(op.value(body)));
    let on_floats = kind.is_float();
    let (keyword, wanted) = (kind.keyword(), if on_floats { "a float" } else { "an integer" });
    let fits = kind == AtomicRMWKind::Assign || on_floats == ty.is_float(ctx);
    ensure!(fits, body, op, "needs {wanted} for '{keyword}', not '{}'", ty.display(ctx));
    Ok(())
}

fn verify_atomic_argument(ctx: &Context, body: &Body, op: GenericAtomicRMW) -> Result<()> {
    let wanted = body.type_of(op.result(body));
    let arguments = body.entry_block(op.atomic_body(body)).map(|block| body.types_of(body.arguments(block)));
    let fits = arguments.is_some_and(|types| *types == [wanted]);
    ensure!(fits, body, op, "needs its region to take one argument, the old '{}'", wanted.display(ctx));
    Ok(())
}

fn verify_atomic_body(ctx: &Context, body: &Body, op: GenericAtomicRMW) -> Result<()> {
    for inner in body.blocks(op.atomic_body(body)).flat_map(|block| body.ops(block)) {
        let is_free = is_effect_free(ctx, body, inner);
        ensure!(is_free, body, inner, "has side effects, but the region of an atomic update may run several times");
        let ends_well = body.next_op(inner).is_some() || body.is::<AtomicYield>(inner);
        ensure!(ends_well, body, op, "needs its region to end with 'memref.atomic_yield'");
    }
    Ok(())
}

fn verify_atomic_yield(ctx: &Context, body: &Body, op: AtomicYield) -> Result<()> {
    let Some(update) = body.parent_op(op.0) else { return Ok(()) };
    let (found, wanted) = (body.type_of(op.result(body)), body.type_of(body.result(update, 0)));
    ensure!(found == wanted, body, op, "yields '{}', but the element is '{}'", found.display(ctx), wanted.display(ctx));
    Ok(())
}

fn verify_copy(ctx: &Context, body: &Body, op: Copy) -> Result<()> {
    let (from, to) = (body.type_of(op.source(body)), body.type_of(op.target(body)));
    let shapes_fit = from.shape(ctx).zip(to.shape(ctx)).is_none_or(|(from, to)| layout::all_compatible(from, to));
    ensure!(
        shapes_fit && from.element(ctx) == to.element(ctx),
        body,
        op,
        "needs one shape and one element type, unlike '{}' and '{}'",
        from.display(ctx),
        to.display(ctx)
    );
    Ok(())
}

fn verify_locality(ctx: &Context, body: &Body, op: Prefetch) -> Result<()> {
    let locality = op.locality_hint(ctx, body);
    ensure!((0..=3).contains(&locality), body, op, "needs a locality from 0 to 3, not {locality}");
    Ok(())
}
