//! The models of Terrace's own ops.

mod boundary;
mod control;
mod creation;
mod destination;
mod elements;
mod views;

use terrace_ir::decl::{Arity, OpDef, Traits};
use terrace_ir::interfaces::DestinationStyle;
use terrace_ir::{Body, Context, Diagnostic, Op};

use super::{Model, Models, Usage};

pub(crate) const MODELS: &[fn(&mut Models)] =
    &[boundary::add, control::add, creation::add, destination::add, elements::add, views::add];

/// The model of an op that has none of its own.
pub(super) fn from_interfaces(def: &OpDef) -> Option<Model> {
    // On buffers, such an op has no results.
    let has_buffer_form = || def.results.iter().all(|result| result.arity != Arity::One);
    let writes_inits = def.interface::<DestinationStyle>().is_some() && has_buffer_form();
    (writes_inits || def.has(Traits::EFFECTS_ON_BUFFERS)).then_some(destination::MODEL)
}

/// The error for an op on tensors that has no model.
pub(super) fn refusal(body: &Body, op: Op) -> Diagnostic {
    let help = if body.has_trait(op, Traits::ELEMENTWISE) {
        "run '--convert-elementwise-to-linalg' first"
    } else if body.def(op).dialect.name == "linalg" {
        "run '--decompose-linalg-ops' first"
    } else if body.def(op).dialect.name == "shape" {
        "run '--shape-to-shape-lowering' and '--convert-shape-to-std' first"
    } else {
        "the option 'allow-unknown-ops' leaves it as it is"
    };
    body.error(op, "works on tensors, and cannot be bufferized").with_help(help)
}

/// Describes an op that reads its operands and gives its results new buffers.
fn only_reads(_: &Context, _: &Body, _: Op, _: &mut Usage) -> Option<()> {
    Some(())
}
