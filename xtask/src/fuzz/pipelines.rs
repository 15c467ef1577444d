//! Random orders of the optimising passes.

use fastrand::Rng;

/// These must work on any module, in any order.
const OPTIMISERS: &[&str] = &[
    "canonicalize",
    "canonicalize=top-down=false",
    "canonicalize=region-simplify=aggressive",
    "cse",
    "sccp",
    "inline",
    "inline-small-functions",
    "symbol-dce",
    "mem2reg",
    "loop-invariant-code-motion",
    "affine-loop-invariant-code-motion",
    "affine-simplify-structures",
    "arith-expand",
    "expand-strided-metadata",
    "convert-elementwise-to-linalg",
    "convert-tensor-to-linalg",
    "eliminate-empty-tensors",
    "linalg-generalize-named-ops",
    "linalg-fuse-elementwise-ops",
    "linalg-fill-splats",
    "linalg-reuse-inputs",
    "lower-vector-multi-reduction",
    "unroll-short-loops",
    "interchange-loops",
    "tile-loops",
    "replace-loop-scalars",
    "unroll-and-jam-loops",
    "vectorize-loops=strict-fp",
    "parallelize-loops",
    "optimize-loops=eager strict-fp",
];

/// The steps down, in order. Each has alternatives, whose passes are separated by commas.
const LOWERINGS: &[&[&str]] = &[
    &["lower-affine"],
    &["async-copy-tensors,convert-elementwise-to-linalg,one-shot-bufferize=bufferize-function-boundaries"],
    &["", "buffer-hoisting", "buffer-loop-hoisting", "promote-buffers-to-stack"],
    &["convert-linalg-to-loops", "convert-linalg-to-parallel-loops", "convert-linalg-to-affine-loops"],
    &["prepare-vectors", "convert-vector-to-scf", "convert-vector-to-scf=full-unroll"],
    &["lower-affine,scf-forall-to-for", "lower-affine,scf-forall-to-parallel"],
    &["", "async-parallel-for=min-task-size=1", "async-to-async-runtime,convert-scf-to-cf"],
];

/// Goes some of the way down, with a few optimisers after each step, so that they see every level.
pub fn random(seed: u64) -> Vec<&'static str> {
    let mut rng = Rng::with_seed(seed);
    let steps = rng.usize(..=LOWERINGS.len());
    let mut passes = Vec::new();
    for step in [&[""][..]].iter().chain(&LOWERINGS[..steps]) {
        passes.extend(step[rng.usize(..step.len())].split_terminator(','));
        let count = rng.usize(1..=3 + 8 / (steps + 1));
        passes.extend((0..count).map(|_| OPTIMISERS[rng.usize(..OPTIMISERS.len())]));
    }
    passes
}
