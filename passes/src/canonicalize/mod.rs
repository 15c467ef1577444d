//! `--canonicalize`, and the patterns that each dialect gives it.

pub(crate) mod affine;
mod arith;
mod bufferization;
mod cf;
mod func;
mod index;
mod linalg;
mod llvm;
pub(crate) mod memref;
mod reshapes;
pub(crate) mod scf;
mod tensor;
pub(crate) mod vector;

use crate::OptionKind::{Bool, Choice, Int};
use crate::{
    GreedyConfig, OptionDef, Options, Pass, PassDef, Patterns, RegionSimplification, Registry, pass, rewrite_greedily,
};

/// One entry for each dialect.
pub(crate) const PATTERNS: &[fn(&mut Patterns)] = &[
    affine::patterns,
    arith::patterns,
    bufferization::patterns,
    cf::patterns,
    func::patterns,
    index::patterns,
    linalg::patterns,
    llvm::patterns,
    memref::patterns,
    scf::patterns,
    tensor::patterns,
    vector::patterns,
];

pub(crate) const PASS: PassDef = PassDef {
    name: "canonicalize",
    doc: "Folds ops, erases dead ones and rewrites the rest to their simplest forms",
    options: &[
        OptionDef::new("top-down", Bool(true), "Sweep from the top of the text"),
        OptionDef::new(
            "region-simplify",
            Choice(&["normal", "disabled", "aggressive"]),
            "How far to simplify control flow",
        ),
        OptionDef::new("max-iterations", Int(10), "The most sweeps; -1 for no limit"),
        OptionDef::new("max-num-rewrites", Int(-1), "The most rewrites in a sweep; -1 for no limit"),
        OptionDef::new("test-convergence", Bool(false), "Fail if the last sweep still changes something"),
    ],
    create,
};

fn create(options: &Options, registry: &Registry) -> Pass {
    let mut patterns = Patterns::default();
    registry.canonicalizations.iter().for_each(|add| add(&mut patterns));
    let limit = |name| usize::try_from(options.int(name)).ok();
    let config = GreedyConfig {
        top_down: options.bool("top-down"),
        regions: match options.text("region-simplify") {
            "disabled" => RegionSimplification::Disabled,
            "aggressive" => RegionSimplification::Aggressive,
            _ => RegionSimplification::Normal,
        },
        max_sweeps: limit("max-iterations").unwrap_or(usize::MAX),
        max_rewrites: limit("max-num-rewrites"),
        must_converge: options.bool("test-convergence"),
    };
    pass(move |cx, body| rewrite_greedily(cx.ctx, body, &patterns, config))
}
