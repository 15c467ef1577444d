//! Empty, generated and joined tensors.

use terrace_dialects::mixed;
use terrace_dialects::tensor::{Cast, Concat, Empty, Generate, Splat};
use terrace_ir::{Builder, DYNAMIC};

use super::{fold_constant_sizes, in_shape, meet, refine_result, refined_producer, replace_by, shape_of};
use crate::Patterns;

pub(super) fn add(patterns: &mut Patterns) {
    patterns.add(|b, op: Empty| fold_constant_sizes(b, op.0, 0));
    patterns.add(|b, op: Generate| fold_constant_sizes(b, op.0, 0));
    patterns.add(|b, op: Splat| fold_constant_sizes(b, op.0, 1));
    patterns.add(cast_of_empty);
    patterns.add(concat_of_one);
    patterns.add(refine_concat);
}

fn cast_of_empty(b: &mut Builder<'_>, op: Cast) -> Option<()> {
    let empty = refined_producer::<Empty>(b, op)?;
    let sizes = mixed::merge(shape_of(b, empty.result(b)), empty.dynamic_sizes(b));
    let still_dynamic = sizes.iter().zip(shape_of(b, op.dest(b))).filter(|&(_, &size)| size == DYNAMIC);
    let values: Vec<_> = still_dynamic.filter_map(|(size, _)| size.as_value()).collect();
    let refined = Empty::emit(b, b.type_of(op.dest(b)), &values);
    b.replace(op, &[refined]);
    Some(())
}

fn concat_of_one(b: &mut Builder<'_>, op: Concat) -> Option<()> {
    let &[input] = op.inputs(b) else { return None };
    replace_by(b, op, input)
}

/// What one input or the result says about a size holds for the others too.
fn refine_concat(b: &mut Builder<'_>, op: Concat) -> Option<()> {
    let (inputs, along, stated) = (op.inputs(b).to_vec(), op.dim(b.ctx, b) as usize, shape_of(b, op.result(b)));
    let (joined, mut changed) = (Concat::joined_shape(b.ctx, b, &inputs, along)?, false);
    let result = meet(&joined, stated)?;
    for (index, input) in inputs.into_iter().enumerate() {
        let mut shape = joined.clone();
        shape[along] = shape_of(b, input)[along];
        if *shape != *shape_of(b, input) {
            let cast = Cast::emit(b, in_shape(b, input, &shape), input);
            b.set_operand(op.0, index, cast);
            changed = true;
        }
    }
    if *result != *stated {
        refine_result(b, op.0, &result);
    }
    (changed || *result != *stated).then_some(())
}
