//! Changing types in place, wherever they stand in a body.

use terrace_ir::{Body, Context, Replacer, SubElement, Type};

/// Replaces each type that `rule` gives another for: in values' types and in attributes, also deep inside them. The
/// bodies inside this one are left alone, and the caller mends the ops that no longer fit their types.
pub(crate) fn retype(ctx: &Context, body: &mut Body, rule: &dyn Fn(Type) -> Option<Type>) {
    let mut replacer = Replacer::new(ctx, |element| match element {
        SubElement::Type(ty) => rule(ty).map(SubElement::Type),
        SubElement::Attr(_) => None,
    });
    for op in body.nested_ops(body.root()).into_iter().chain([body.root()]) {
        if body.inner(op).is_some() {
            continue;
        }
        let blocks = body.regions(op).iter().flat_map(|&region| body.blocks(region));
        let values: Vec<_> = blocks.flat_map(|block| body.arguments(block)).copied().chain(body.results(op)).collect();
        for value in values {
            body.set_type(value, replacer.ty(body.type_of(value)));
        }
        for index in 0..body.properties(op).len() {
            body.set_property(ctx, op, index, body.property(op, index).map(|attr| replacer.attr(attr)));
        }
        body.set_discardable(op, body.discardable(op).map(|attr| replacer.attr(attr)));
    }
}
