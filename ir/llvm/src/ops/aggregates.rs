//! Taking structs, arrays and vectors apart, and putting them together.

use super::prelude::*;

ops! {
    /// A member of nested structs and arrays.
    ExtractValue = "llvm.extractvalue" {
        operands: { container: AGGREGATE },
        results: { res: LLVM },
        attrs: { position: I64Array },
        traits: [PURE],
        format: " $container$position%attrs : %CONTAINER_TYPE(container, position, res) ",
        verify: verify_extract,
        fold: fold_extract,
    }

    /// A struct or an array with one member replaced.
    InsertValue = "llvm.insertvalue" {
        operands: { container: AGGREGATE, value: VALUE },
        results: { res = same(container) },
        attrs: { position: I64Array },
        traits: [PURE],
        format: " $value, $container$position%attrs : %CONTAINER_TYPE(container, position, value) ",
        verify: verify_insert,
    }

    /// An element of a vector.
    ExtractElement = "llvm.extractelement" {
        operands: { vector: LANES, position: SIGNLESS_INT },
        results: { res = element_of(vector) },
        traits: [PURE],
        format: " $vector[$position : %type(position)]%attrs : %type(vector)",
    }

    /// A vector with one element replaced.
    InsertElement = "llvm.insertelement" {
        operands: { vector: LANES, value = element_of(vector), position: SIGNLESS_INT },
        results: { res = same(vector) },
        traits: [PURE],
        format: " $value, $vector[$position : %type(position)]%attrs : %type(vector)",
    }

    /// Picks elements from two vectors, which are numbered as if joined. -1 picks poison.
    ShuffleVector = "llvm.shufflevector" {
        operands: { v1: LANES, v2 = same(v1) },
        results: { res: LANES },
        attrs: { mask: I32Array },
        traits: [PURE],
        format: " $v1, $v2 $mask%attrs : %SHUFFLED_TYPE(v1, mask, res) ",
        verify: verify_shuffle,
    }
}

fn print_first_type(p: &mut Printer<'_>, body: &Body, op: Op, _: &[Field]) {
    p.ty(body.type_of(body.operand(op, 0)));
}

fn no_member(ctx: &Context, container: Type, position: &[i64]) -> String {
    format!("'{}' has no member at {position:?}", container.display(ctx))
}

/// An aggregate's type, which with a position gives that of a member.
const CONTAINER_TYPE: Directive = Directive {
    parse: |p, fields, members| {
        let (ctx, start, container) = (p.ctx, p.position(), p.ty()?);
        let position = decode_verified::<I64Array>(ctx, fields.state.properties[members[1].index()]);
        let missing = || p.error_at(start, no_member(ctx, container, position));
        fields.add_type(members[0], container);
        fields.add_type(members[2], member_type(ctx, container, position).ok_or_else(missing)?);
        Ok(())
    },
    print: print_first_type,
};

fn check_member(ctx: &Context, body: &Body, op: Op, position: &[i64], member: Value) -> Result<()> {
    let (container, found) = (body.type_of(body.operand(op, 0)), body.type_of(member));
    let missing = || body.error(op, format!("is out of range: {}", no_member(ctx, container, position)));
    let wanted = member_type(ctx, container, position).ok_or_else(missing)?;
    ensure!(
        found == wanted,
        body,
        op,
        "has a value of '{}' for a member of '{}'",
        found.display(ctx),
        wanted.display(ctx)
    );
    Ok(())
}

/// How far back to look for the insertion of a member, so that folding along a long chain is not quadratic.
const INSERTION_SEARCH_LIMIT: usize = 64;

/// The member that was inserted at the same position, unless a later insertion overlaps it.
fn fold_extract(ctx: &Context, body: &Body, op: ExtractValue, _: &[Option<Attr>]) -> Option<Folded> {
    let wanted = op.position(ctx, body);
    let latest = body.defined_by::<InsertValue>(op.container(body));
    let insertions = std::iter::successors(latest, |insertion| body.defined_by(insertion.container(body)));
    let overlaps = |insertion: &InsertValue| insertion.position(ctx, body).iter().zip(wanted).all(|(a, b)| a == b);
    let insertion = insertions.take(INSERTION_SEARCH_LIMIT).find(overlaps)?;
    (insertion.position(ctx, body) == wanted).then(|| insertion.value(body).into())
}

fn verify_extract(ctx: &Context, body: &Body, op: ExtractValue) -> Result<()> {
    check_member(ctx, body, op.0, op.position(ctx, body), op.res(body))
}

fn verify_insert(ctx: &Context, body: &Body, op: InsertValue) -> Result<()> {
    check_member(ctx, body, op.0, op.position(ctx, body), op.value(body))
}

/// The type of `count` elements picked from vectors of the type `source`.
pub(crate) fn shuffled_type(ctx: &Context, source: Type, count: usize) -> Option<Type> {
    let mut vector = source.as_vector(ctx).filter(|vector| vector.shape.len() == 1 && count > 0)?.clone();
    vector.shape[0] = count as i64;
    Some(ctx.intern_type(TypeKind::Vector(vector)))
}

const SHUFFLED_TYPE: Directive = Directive {
    parse: |p, fields, members| {
        let (ctx, start, source) = (p.ctx, p.position(), p.ty()?);
        let mask = decode_verified::<I32Array>(ctx, fields.state.properties[members[1].index()]);
        let wrong = || p.error_at(start, "a shuffle needs vectors of one dimension, and a mask that is not empty");
        fields.add_type(members[0], source);
        fields.add_type(members[2], shuffled_type(ctx, source, mask.len()).ok_or_else(wrong)?);
        Ok(())
    },
    print: print_first_type,
};

fn verify_shuffle(ctx: &Context, body: &Body, op: ShuffleVector) -> Result<()> {
    let (source, mask) = (body.type_of(op.v1(body)), op.mask(ctx, body));
    let fits = shuffled_type(ctx, source, mask.len()) == Some(body.type_of(op.res(body)));
    ensure!(fits, body, op, "needs a result of its operands' elements, one for each number in its mask");
    let Some(vector) = source.as_vector(ctx) else { return Ok(()) };
    let is_splat = || mask.iter().all(|&index| index == 0);
    ensure!(!vector.is_scalable() || is_splat(), body, op, "can only repeat the first element of a scalable vector");
    let count = vector.shape[0].saturating_mul(2);
    let in_range = mask.iter().all(|index| (-1..count).contains(index));
    ensure!(in_range, body, op, "needs each number in its mask to be -1 or below {count}");
    Ok(())
}
