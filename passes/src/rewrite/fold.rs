//! Applying an op's own fold.

use smallvec::SmallVec;
use terrace_ir::decl::{Folded, Traits};
use terrace_ir::{Attr, Builder, Op, Value};

/// Replaces the op by what it folds to, or moves a commutative op's constant to the right. Returns whether it did.
pub(crate) fn fold(b: &mut Builder<'_>, op: Op) -> bool {
    let (ctx, def) = (b.ctx, b.def(op));
    if def.has(Traits::CONSTANT) || (def.fold.is_none() && !def.has(Traits::COMMUTATIVE)) {
        return false;
    }
    let constants: SmallVec<[Option<Attr>; 4]> =
        b.operands(op).iter().map(|&operand| b.constant(ctx, operand)).collect();
    if def.fold.and_then(|fold| fold(ctx, b, op, &constants)).is_some_and(|folded| replace(b, op, &folded)) {
        return true;
    }
    let is_backwards = def.has(Traits::COMMUTATIVE) && matches!(constants[..], [Some(_), None]);
    if is_backwards {
        let swapped = [b.operand(op, 1), b.operand(op, 0)];
        b.set_operands(op, &swapped);
    }
    is_backwards
}

fn replace(b: &mut Builder<'_>, op: Op, folded: &Folded) -> bool {
    let parts = if let Folded::Results(parts) = folded { parts } else { std::slice::from_ref(folded) };
    let (def, results, first_new) = (b.def(op), b.results(op), b.op_capacity());
    b.move_before(op);
    let value_for = |(result, part): (Value, &Folded)| match *part {
        // In a graph region, or in code that cannot be reached, an op can be its own operand.
        Folded::Value(value) => {
            (b.defining_op(value) != Some(op) && b.type_of(value) == b.type_of(result)).then_some(value)
        }
        Folded::Constant(constant) => {
            let ty = b.type_of(result);
            b.materialize_constant(def, constant, ty)
        }
        Folded::Results(_) => None,
    };
    let values: Option<SmallVec<[Value; 2]>> = results.zip(parts).map(value_for).collect();
    match values.filter(|values| values.len() == b.results(op).len()) {
        Some(values) => b.replace(op, &values),
        None => {
            b.ops_created_from(first_new).collect::<Vec<_>>().into_iter().rev().for_each(|unused| b.erase(unused));
            return false;
        }
    }
    true
}
