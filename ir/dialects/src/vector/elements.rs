//! Ops that take vectors apart and put them together.

use terrace_ir::decl::prelude::*;
use terrace_ir::{DYNAMIC, VectorType};

use super::{DIALECT, FIXED_VECTOR, fold, vector_of, without_leading};
use crate::mixed::{self, Extents, MIXED_LIST};

/// In a position or a shuffle's mask, the index that gives poison.
pub const POISON_INDEX: i64 = -1;

/// Its results are not written out, so a short text could otherwise ask for any number of them.
const MOST_ELEMENT_RESULTS: u64 = 1 << 20;

ops! {
    /// Repeats a scalar or a vector along new leading dimensions, and along those of its own whose size is 1.
    Broadcast = "vector.broadcast" {
        operands: { source: ANY },
        results: { vector: VECTOR },
        traits: [PURE],
        format: " $source%attrs : %type(source) to %type(vector)",
        verify: verify_broadcast,
        fold: fold::broadcast,
    }

    /// The element or the smaller vector at a position in the leading dimensions; poison if it is out of bounds.
    Extract = "vector.extract" {
        operands: { source: VECTOR, dynamic_position* = Type::INDEX },
        results: { result: ANY },
        attrs: { static_position: I64Array },
        traits: [PURE],
        format: " $source%MIXED_LIST(dynamic_position, static_position)%attrs : %type(result) from %type(source)",
        verify: verify_extract,
        fold: fold::extract,
    }

    /// A vector with another element or smaller vector at a position; poison if that is out of bounds.
    Insert = "vector.insert" {
        operands: { valueToStore: ANY, dest: VECTOR, dynamic_position* = Type::INDEX },
        results: { result = same(dest) },
        attrs: { static_position: I64Array },
        traits: [PURE],
        format: " $valueToStore, $dest %MIXED_LIST(dynamic_position, static_position)%attrs \
                 : %type(valueToStore) into %type(dest)",
        verify: verify_insert,
        fold: fold::insert,
    }

    /// Picks along the first dimension of two vectors, which are numbered as if they were joined.
    Shuffle = "vector.shuffle" {
        operands: { v1: FIXED_VECTOR, v2: FIXED_VECTOR },
        results: { vector: FIXED_VECTOR },
        attrs: { mask: I64Array },
        traits: [PURE],
        format: " $v1, $v2 $mask%attrs : %SHUFFLE_TYPES(v1, v2, vector)",
        verify: verify_shuffle,
        fold: fold::shuffle,
    }

    /// A vector of these elements, in row-major order.
    FromElements = "vector.from_elements" {
        operands: { elements* = element_of(dest) },
        results: { dest: FIXED_VECTOR },
        traits: [PURE],
        format: " $elements%attrs : %type(dest)",
        verify: verify_from_elements,
        fold: fold::from_elements,
    }

    /// The elements of a vector, in row-major order.
    ToElements = "vector.to_elements" {
        operands: { source: FIXED_VECTOR },
        results: { elements* = element_of(source) },
        traits: [PURE],
        format: " $source%attrs : %ELEMENT_TYPES(source, elements)",
        verify: verify_to_elements,
        fold: fold::to_elements,
    }
}

impl Extract {
    /// The index in each leading dimension of the source, constant or not.
    pub fn position(self, ctx: &Context, body: &Body) -> Extents {
        mixed::merge(self.static_position(ctx, body), self.dynamic_position(body))
    }

    /// What a vector holds at a constant position.
    pub fn at(b: &mut Builder<'_>, source: Value, position: &[i64]) -> Value {
        let ty = without_leading(b.ctx, vector_of(b.ctx, b, source), position.len());
        Self::emit(b, ty, source, &[], position)
    }
}

impl Insert {
    /// The index in each leading dimension of the destination, constant or not.
    pub fn position(self, ctx: &Context, body: &Body) -> Extents {
        mixed::merge(self.static_position(ctx, body), self.dynamic_position(body))
    }
}

fn verify_broadcast(ctx: &Context, body: &Body, op: Broadcast) -> Result<()> {
    let (source, to) = (body.type_of(op.source(body)), vector_of(ctx, body, op.vector(body)));
    let fault = match source.as_vector(ctx) {
        _ if scalar_of(ctx, source) != to.element || source.is_tensor(ctx) => "their elements must have one type",
        Some(from) if from.shape.len() > to.shape.len() => "the result must have at least as many dimensions",
        Some(from) if dimensions(from).zip(dimensions(to)).any(|(from, to)| from != to && from != (1, false)) => {
            "each dimension must be 1, or match the result's, counting from the last"
        }
        _ => return Ok(()),
    };
    let result = body.type_of(op.vector(body)).display(ctx);
    Err(body.error(op, format!("cannot make '{result}' of '{}': {fault}", source.display(ctx))))
}

/// Each size and whether it is scalable, from the last.
fn dimensions(vector: &VectorType) -> impl Iterator<Item = (i64, bool)> {
    vector.shape.iter().copied().zip(vector.scalable.iter().copied()).rev()
}

/// Checks a position in a vector, and returns the type of what is there.
fn type_at(ctx: &Context, body: &Body, op: Op, whole: Value, position: &[i64], dynamic: &[Value]) -> Result<Type> {
    let (vector, count) = (vector_of(ctx, body, whole), position.len());
    mixed::verify(body, op, "position", position, dynamic)?;
    let rank = vector.shape.len();
    ensure!(
        count <= rank,
        body,
        op,
        "has {}, but its vector has {}",
        plural(count, "position"),
        plural(rank, "dimension")
    );
    for (&index, &size) in position.iter().zip(&vector.shape) {
        let is_valid = index == DYNAMIC || (POISON_INDEX..size).contains(&index);
        ensure!(is_valid, body, op, "has the position {index} in a dimension of size {size}");
    }
    Ok(without_leading(ctx, vector, count))
}

fn wrong_part(ctx: &Context, body: &Body, op: Op, found: Type, wanted: Type) -> Diagnostic {
    body.error(op, format!("has '{}' at its position, not '{}'", wanted.display(ctx), found.display(ctx)))
}

fn verify_extract(ctx: &Context, body: &Body, op: Extract) -> Result<()> {
    let wanted = type_at(ctx, body, op.0, op.source(body), op.static_position(ctx, body), op.dynamic_position(body))?;
    let found = body.type_of(op.result(body));
    // A vector of one element and that element stand for each other.
    let wraps =
        |outer: Type, inner| outer.as_vector(ctx).is_some_and(|row| row.shape[..] == [1] && row.element == inner);
    let fits = found == wanted || wraps(found, wanted) || wraps(wanted, found);
    if fits { Ok(()) } else { Err(wrong_part(ctx, body, op.0, found, wanted)) }
}

fn verify_insert(ctx: &Context, body: &Body, op: Insert) -> Result<()> {
    let wanted = type_at(ctx, body, op.0, op.dest(body), op.static_position(ctx, body), op.dynamic_position(body))?;
    let found = body.type_of(op.value_to_store(body));
    if found == wanted { Ok(()) } else { Err(wrong_part(ctx, body, op.0, found, wanted)) }
}

/// `count` picks from a vector: its type with that first dimension.
fn shuffled_type(ctx: &Context, source: Type, count: usize) -> Option<Type> {
    let VectorType { shape, element, .. } = source.as_vector(ctx).filter(|_| count > 0)?;
    Some(ctx.vector_type(&[&[count as i64], shape.get(1..).unwrap_or_default()].concat(), *element))
}

/// The types of the operands, from which that of the result follows.
const SHUFFLE_TYPES: Directive = Directive {
    parse: |p, fields, members| {
        let (start, first) = (p.position(), p.ty()?);
        p.expect(",")?;
        let mask = fields.state.attr(p.ctx, "mask").and_then(|mask| I64Array::decode(p.ctx, mask));
        let result = shuffled_type(p.ctx, first, mask.unwrap_or_default().len())
            .ok_or_else(|| p.error_at(start, "'vector.shuffle' needs vectors, and at least one index in its mask"))?;
        members.iter().zip([first, p.ty()?, result]).for_each(|(&member, ty)| fields.add_type(member, ty));
        Ok(())
    },
    print: |p, body, op, _| p.types_of(body, body.operands(op)),
};

fn verify_shuffle(ctx: &Context, body: &Body, op: Shuffle) -> Result<()> {
    let [first, second] = [op.v1(body), op.v2(body)].map(|value| vector_of(ctx, body, value));
    let alike = first.element == second.element && first.shape.get(1..) == second.shape.get(1..);
    ensure!(alike, body, op, "needs two vectors that differ at most in the size of their first dimension");
    let (mask, result) = (op.mask(ctx, body), body.type_of(op.vector(body)));
    let fits = shuffled_type(ctx, body.type_of(op.v1(body)), mask.len()) == Some(result);
    ensure!(fits, body, op, "cannot give '{}' with {}", result.display(ctx), plural(mask.len(), "pick"));
    let count = first.shape.first().unwrap_or(&1).saturating_add(*second.shape.first().unwrap_or(&1));
    match mask.iter().find(|index| !(POISON_INDEX..count).contains(index)) {
        Some(index) => Err(body.error(op, format!("picks number {index}, but its vectors have {count} to pick from"))),
        None => Ok(()),
    }
}

/// The type of a vector, which gives a result for each of its elements.
const ELEMENT_TYPES: Directive = Directive {
    parse: |p, fields, members| {
        let (start, ty) = (p.position(), p.ty()?);
        let count = ty.element_count(p.ctx).filter(|&count| count <= MOST_ELEMENT_RESULTS).ok_or_else(|| {
            p.error_at(start, format!("'vector.to_elements' needs a vector of at most {MOST_ELEMENT_RESULTS} elements"))
        })?;
        fields.add_type(members[0], ty);
        (0..count).for_each(|_| fields.add_type(members[1], ty.element_or_self(p.ctx)));
        Ok(())
    },
    print: |p, body, op, _| p.types_of(body, body.operands(op)),
};

fn verify_element_count(ctx: &Context, body: &Body, op: Op, vector: Value, count: usize) -> Result<()> {
    let ty = body.type_of(vector);
    let fits = ty.element_count(ctx) == Some(count as u64);
    ensure!(fits, body, op, "needs a value for each element of '{}', but has {count}", ty.display(ctx));
    Ok(())
}

fn verify_from_elements(ctx: &Context, body: &Body, op: FromElements) -> Result<()> {
    verify_element_count(ctx, body, op.0, op.dest(body), op.elements(body).len())
}

fn verify_to_elements(ctx: &Context, body: &Body, op: ToElements) -> Result<()> {
    verify_element_count(ctx, body, op.0, op.source(body), op.elements(body).len())
}
