//! Which loops a structured op becomes.

use smallvec::{SmallVec, smallvec};
use terrace_dialects::linalg::LoopNest;
use terrace_ir::interfaces::IteratorKind;

/// One loop op, by the numbers of the structured op's loops.
pub(super) enum Level {
    For(usize),
    AffineFor(usize),
    Parallel(SmallVec<[usize; 4]>),
}

impl Level {
    pub fn loops(&self) -> &[usize] {
        match self {
            Self::For(index) | Self::AffineFor(index) => std::slice::from_ref(index),
            Self::Parallel(indices) => indices,
        }
    }
}

/// The op's loops in their order.
pub(super) fn plain(nest: &LoopNest<'_>, level: fn(usize) -> Level) -> Vec<Level> {
    (0..nest.iterators.len()).map(level).collect()
}

/// The op's loops in their order, with each run of parallel ones as one loop.
pub(super) fn parallel(nest: &LoopNest<'_>) -> Vec<Level> {
    let mut levels = Vec::new();
    for (index, kind) in nest.iterators.iter().enumerate() {
        match (kind, levels.last_mut()) {
            (IteratorKind::Reduction, _) => levels.push(Level::For(index)),
            (IteratorKind::Parallel, Some(Level::Parallel(run))) => run.push(index),
            (IteratorKind::Parallel, _) => levels.push(Level::Parallel(smallvec![index])),
        }
    }
    levels
}
