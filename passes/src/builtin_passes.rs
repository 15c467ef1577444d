//! The passes that every registry has.

use crate::PassDef;

pub(crate) const PASSES: &[&PassDef] =
    &[&crate::canonicalize::PASS, &crate::transforms::cse::PASS, &crate::transforms::reconcile_casts::PASS];
