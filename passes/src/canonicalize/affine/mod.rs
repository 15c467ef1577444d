//! Canonical forms of `affine` ops.

mod basis;
mod control;
mod maps;
mod ranges;

pub(crate) use maps::patterns as map_patterns;

use crate::Patterns;

pub(crate) fn patterns(patterns: &mut Patterns) {
    maps::patterns(patterns);
    control::patterns(patterns);
    basis::patterns(patterns);
}
