//! Mends what a fold breaks in the users of its result.

use terrace_dialects::affine::{Application, Apply, is_only_dim};
use terrace_ir::{Builder, Op};

use crate::lower::affine::expression::expand;

/// One value may stand for an equal one everywhere, except that the variable of an affine loop may not be a symbol of an
/// `affine.apply`. It becomes a dimension, or if the map would then not be affine, the op becomes arithmetic.
pub(super) fn repair(b: &mut Builder<'_>, op: Op) -> Option<&'static str> {
    let is_broken = |b: &Builder<'_>, application: &Application| {
        application.symbols.iter().any(|&symbol| is_only_dim(b.ctx, b, symbol))
    };
    let mut application = Application::of(b.ctx, b, b.cast::<Apply>(op)?);
    is_broken(b, &application).then_some(())?;
    application.canonicalize(b.ctx, b);
    b.move_before(op);
    let value = if is_broken(b, &application) {
        expand(b, &application.results[0], &application).ok()?
    } else {
        Apply::emit(b, &application.operands(), &application.map())
    };
    b.replace(op, &[value]);
    Some("the repair of an affine symbol")
}
