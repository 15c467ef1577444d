//! Rewrites that need new ops, and so cannot be folds.

use terrace::ir::Builder;
use terrace::passes::Patterns;

use crate::dialect::{Mul, Reverse};

pub fn add_patterns(patterns: &mut Patterns) {
    patterns.add(reverse_once);
}

/// `reverse(a) * reverse(b)` is `reverse(a * b)`.
fn reverse_once(b: &mut Builder<'_>, op: Mul) -> Option<()> {
    let lhs = b.defined_by::<Reverse>(op.lhs(b))?.input(b);
    let rhs = b.defined_by::<Reverse>(op.rhs(b))?.input(b);
    let product = Mul::emit(b, lhs, rhs);
    let reversed = Reverse::emit(b, product);
    b.replace(op, &[reversed]);
    Some(())
}
