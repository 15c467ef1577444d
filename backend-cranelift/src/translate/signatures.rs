//! The operands that `llvm.call_intrinsic` must pass. The verifier checks the intrinsics that have ops of their own,
//! but knows nothing of one that is called by name.

use super::function::Site;
use crate::legalize::Shape;

/// For groups of intrinsics, a letter for each operand and then, after a colon, for each result that is read:
///
/// | Letter | Shape |
/// |---|---|
/// | `i`, `f`, `v` | Integers, floats or either, with as many lanes as the first operand that has one of these letters |
/// | `=` | That of the first such operand |
/// | `e` | One lane of it |
/// | `m` | An `i1` for each lane of it |
/// | `n` | A scalar integer |
/// | `p` | A pointer |
/// | `*` | Anything from here on |
const SIGNATURES: &[(&str, &str)] = &[
    ("ctpop bitreverse vector.reduce.add vector.reduce.mul vector.reduce.and vector.reduce.or vector.reduce.xor", "i"),
    ("vector.reduce.smin vector.reduce.smax vector.reduce.umin vector.reduce.umax", "i"),
    ("abs ctlz cttz", "in"),
    ("smin smax umin umax sadd.sat ssub.sat uadd.sat usub.sat sshl.sat ushl.sat", "i="),
    ("sadd.with.overflow ssub.with.overflow smul.with.overflow", "i="),
    ("uadd.with.overflow usub.with.overflow umul.with.overflow", "i="),
    ("scmp ucmp", "i=:i"),
    ("fshl fshr", "i=="),
    ("fabs sqrt floor ceil trunc rint nearbyint roundeven round canonicalize arithmetic.fence sincos modf", "f"),
    ("sin cos tan asin acos atan sinh cosh tanh exp exp2 exp10 log log2 log10", "f"),
    ("vector.reduce.fmin vector.reduce.fmax vector.reduce.fminimum vector.reduce.fmaximum", "f"),
    ("lround llround lrint llrint fptosi.sat fptoui.sat", "f:i"),
    ("frexp", "f:=i"),
    ("pow atan2 copysign minnum maxnum minimum maximum minimumnum maximumnum", "f="),
    ("fma fmuladd", "f=="),
    ("powi is.fpclass", "fn"),
    ("ldexp", "fi"),
    ("vector.reduce.fadd vector.reduce.fmul", "ef"),
    ("vector.reverse", "v"),
    ("vector.interleave2", "v="),
    ("stepvector", ":i"),
    ("masked.load masked.expandload", "pmv:="),
    ("masked.store masked.compressstore", "vpm"),
    ("memcpy memmove memcpy.inline", "ppnn"),
    ("load.relative", "pn"),
    ("objectsize", "pnnn:n"),
    ("stackrestore threadlocal.address launder.invariant.group strip.invariant.group", "p"),
    ("stacksave trap debugtrap ubsantrap assume prefetch donothing sideeffect lifetime.start lifetime.end", "*"),
    ("expect expect.with.probability is.constant", "*"),
];

pub(super) fn fits(name: &str, site: Site<'_>) -> bool {
    let Some((_, letters)) = SIGNATURES.iter().find(|(names, _)| names.split(' ').any(|known| known == name)) else {
        return false;
    };
    let (operands, results) = letters.split_once(':').unwrap_or((letters, ""));
    if operands == "*" {
        return true;
    }
    if operands.len() != site.operands.len() || !results.is_empty() && results.len() != site.results.len() {
        return false;
    }
    let shapes = site.operands.iter().map(|operand| operand.shape).chain(site.results.iter().map(|&(_, shape)| shape));
    let pairs = operands.chars().chain(results.chars()).zip(shapes);
    let model = pairs.clone().find(|(letter, _)| "ifv".contains(*letter)).map_or(Shape::I64, |(_, shape)| shape);
    pairs.into_iter().all(|(letter, shape)| match letter {
        'i' | 'f' => shape.lanes == model.lanes && shape.is_int() == (letter == 'i'),
        'v' | '=' => shape == model,
        'e' => shape == model.scalar(),
        'm' => shape == model.of_int(1),
        'n' => shape.lanes == 1 && shape.is_int(),
        _ => shape == Shape::I64,
    })
}
