//! Simplifying, composing and lowering affine maps must keep their values.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use terrace_ir::affine::{AffineExpr, AffineMap, AffineOp};
use terrace_ir::{Body, Context, ParseOptions, PrintOptions};
use terrace_passes::{Pipeline, Registry};

/// Two dimensions, of either sign, and two symbols, which are positive so that they can divide.
type Point = [i64; 4];

fn point() -> impl Strategy<Value = Point> {
    [-40..40i64, -40..40, 1..9, 1..9]
}

fn expression() -> impl Strategy<Value = AffineExpr> {
    use AffineOp::{CeilDiv, FloorDiv, Mod, Mul};
    let constant = |range: std::ops::Range<i64>| range.prop_map(AffineExpr::Constant);
    let symbol = || (0..2u32).prop_map(AffineExpr::Symbol);
    prop_oneof![(0..2u32).prop_map(AffineExpr::Dim), symbol(), constant(-9..10)].prop_recursive(
        5,
        24,
        2,
        move |inner| {
            let (op, divisor) =
                (prop::sample::select(&[Mul, Mod, FloorDiv, CeilDiv][..]), prop_oneof![constant(1..9), symbol()]);
            prop_oneof![
                (inner.clone(), inner.clone(), -4..5i64).prop_map(|(x, y, factor)| x + y * factor),
                (op, inner, divisor).prop_map(|(op, x, divisor)| AffineExpr::binary(op, x, divisor)),
            ]
        },
    )
}

/// The definition of each operator, written without the code under test.
fn value(expr: &AffineExpr, point: Point) -> i64 {
    match (expr, expr.as_binary()) {
        (&AffineExpr::Dim(index), _) => point[index as usize],
        (&AffineExpr::Symbol(index), _) => point[2 + index as usize],
        (_, None) => expr.as_constant().unwrap(),
        (_, Some((op, lhs, rhs))) => {
            let (a, b) = (value(lhs, point), value(rhs, point));
            match op {
                AffineOp::Add => a + b,
                AffineOp::Mul => a * b,
                AffineOp::Mod => a.rem_euclid(b),
                AffineOp::FloorDiv => a.div_euclid(b),
                AffineOp::CeilDiv => -(-a).div_euclid(b),
            }
        }
    }
}

fn context() -> Context {
    let mut ctx = Context::new();
    terrace_dialects::register(&mut ctx);
    ctx
}

fn transformed(ctx: &Context, text: &str, passes: &str) -> Body {
    let mut module = terrace_ir::parse(ctx, ctx.add_source("test", text), ParseOptions::default()).unwrap();
    let mut pipeline = Pipeline::new();
    pipeline.add_text(&Registry::new(), passes).unwrap();
    pipeline.run(ctx, &mut module).unwrap();
    module
}

/// What a module's one function returns at a point, found by lowering it and folding the `arith` ops.
fn lowered_value(ctx: &Context, module: &Body, point: Point) -> Option<i64> {
    let text = terrace_ir::print(ctx, module, PrintOptions::default());
    let constants = (0..4).map(|index| format!("%arg{index} = arith.constant {} : index\n", point[index]));
    let text = text.replace(HEADER, &format!("() -> index {{\n{}", constants.collect::<String>()));
    let mut returned = None;
    transformed(ctx, &text, "lower-affine,canonicalize").walk_deep(&mut |body, op| {
        if body.is::<terrace_dialects::func::Return>(op) {
            returned = body.constant_int(ctx, body.operand(op, 0));
        }
    });
    returned
}

const HEADER: &str = "(%arg0: index, %arg1: index, %arg2: index, %arg3: index) -> index {";

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn simplifying_keeps_the_value(exprs in prop::collection::vec(expression(), 16), point in point()) {
        for expr in exprs {
            let simplified = expr.simplified();
            prop_assert!(simplified.is_well_formed());
            prop_assert_eq!(value(&simplified, point), value(&expr, point));
        }
    }

    #[test]
    fn lowering_and_composing_keep_the_value(inner in expression(), outer in [expression(), expression()], point in point()) {
        let ctx = context();
        let map = |results: &[AffineExpr]| ctx.affine_map(AffineMap::new(2, 2, results.to_vec())).display(&ctx);
        let text = format!(
            "func.func @f{HEADER}
               %inner = affine.apply {}(%arg0, %arg1)[%arg2, %arg3]
               %outer = affine.min {}(%inner, %arg0)[%arg3, %arg2]
               return %outer : index
             }}",
            map(std::slice::from_ref(&inner)),
            map(&outer),
        );
        let between = [value(&inner, point), point[0], point[3], point[2]];
        let wanted = outer.iter().map(|expr| value(expr, between)).min();
        for passes in ["cse", "canonicalize{test-convergence}"] {
            prop_assert_eq!(lowered_value(&ctx, &transformed(&ctx, &text, passes), point), wanted);
        }
    }
}

/// Each step uses the one before twice, so composing them all would double the expression sixty times.
#[test]
fn composing_a_chain_stays_small() {
    let ctx = context();
    let step = |at: usize| format!("%v{} = affine.apply #step(%v{at})\n", at + 1);
    let text = format!(
        "#step = affine_map<(d0) -> (d0 floordiv 3 + d0 mod 5)>
         func.func @f(%v0: index) -> index {{ {} return %v60 : index }}",
        (0..60).map(step).collect::<String>()
    );
    let printed = terrace_ir::print(&ctx, &transformed(&ctx, &text, "canonicalize"), PrintOptions::default());
    assert!(printed.len() < 200_000, "the module grew to {} bytes", printed.len());
}
