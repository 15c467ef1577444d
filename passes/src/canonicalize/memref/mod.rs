//! Canonical forms of `memref` ops.

mod allocation;
mod in_place;
mod reshape;
mod views;

pub(crate) use in_place::{absorb_casts, add as add_in_place_folds};
use terrace_dialects::memref::Cast;
use terrace_ir::{Body, Builder, Context, Op, Type, Value};

use crate::Patterns;

pub(super) fn patterns(patterns: &mut Patterns) {
    in_place::add(patterns);
    allocation::add(patterns);
    reshape::add(patterns);
    views::add(patterns);
}

/// Replaces an op by a memref of type `ty` that `make` builds, cast to the op's own type. None, with nothing built, if
/// the types contradict each other, as they may in code that never runs.
fn replace_with_cast(
    b: &mut Builder<'_>,
    op: impl Into<Op>,
    ty: Type,
    make: impl FnOnce(&mut Builder<'_>) -> Value,
) -> Option<()> {
    let op = op.into();
    let wanted = b.type_of(b.result(op, 0));
    Cast::is_allowed(b.ctx, ty, wanted).then(|| {
        let made = make(b);
        let cast = Cast::emit_if_needed(b, wanted, made);
        b.replace(op, &[cast]);
    })
}

/// The source of the cast that defines the value, if the cast only forgets what that source's type says.
fn better_known(ctx: &Context, body: &Body, value: Value) -> Option<Value> {
    body.defined_by::<Cast>(value).filter(|cast| cast.only_forgets(ctx, body)).map(|cast| cast.source(body))
}
