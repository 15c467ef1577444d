//! A dialect, a type, a pattern, a pass and a conversion from outside Terrace work like its own.

use terrace::ir::decl::prelude::*;
use terrace::passes::to_llvm::{LlvmConversions, LlvmTypes, ToLlvm};
use terrace::passes::{
    Converted, GreedyConfig, PassDef, Patterns, Pipeline, Registry, TypeConverter, Types, pass, rewrite_greedily,
};
use terrace::{Returned, llvm};

use crate::embedding::{BACKENDS, run};

static DIALECT: Dialect = Dialect { ops: &[OPS], types: &[TYPES], ..Dialect::new("pair") };

types! {
    /// Two values of one type.
    Pair = "pair.of" { params: { element: TypeAttr }, format: "<$element>" }
}

ops! {
    /// Makes a pair.
    Make = "pair.make" {
        operands: { first: INT_OR_INDEX, second = same(first) },
        results: { pair = pair_of(first) },
        traits: [PURE],
        format: " $first, $second%attrs : %type(first)",
    }

    /// The other way round.
    Swap = "pair.swap" {
        operands: { pair: PAIR },
        results: { result = same(pair) },
        traits: [PURE],
        format: " $pair%attrs : %type(pair)",
    }

    /// The first less the second.
    Gap = "pair.gap" {
        operands: { pair: PAIR },
        results: { result = element_of_pair(pair) },
        traits: [PURE],
        format: " $pair%attrs : %type(pair)",
    }
}

const PAIR: TypeConstraint = TypeConstraint::new("a pair", |ctx, ty| Pair::cast(ctx, ty).is_some());

fn pair_of(ctx: &Context, element: Type) -> Option<Type> {
    Some(Pair::get(ctx, element))
}

fn element_of_pair(ctx: &Context, ty: Type) -> Option<Type> {
    Some(Pair::cast(ctx, ty)?.element(ctx))
}

fn swap_twice(b: &mut Builder<'_>, op: Swap) -> Option<()> {
    let original = b.defined_by::<Swap>(op.pair(b))?.pair(b);
    b.replace(op, &[original]);
    Some(())
}

/// A pair is two values, not a struct, so the conversion is one to many.
fn convert_pair_type(types: &LlvmTypes, ctx: &Context, ty: Type) -> Option<Types> {
    let element = types.convert(ctx, element_of_pair(ctx, ty)?)?;
    Some([&element[..]; 2].concat().into())
}

fn add_conversions(conversions: &mut LlvmConversions) {
    fn rebuild(cv: &mut ToLlvm<'_, '_>, op: Op, order: [usize; 2]) -> Converted {
        let halves = cv.converted_operands(op)?;
        cv.replace_expanded(op, [&order.map(|half| halves[half])[..]].into_iter());
        Ok(())
    }
    conversions.add(|cv, op: Make| rebuild(cv, op.0, [0, 1]));
    conversions.add(|cv, op: Swap| rebuild(cv, op.0, [1, 0]));
    conversions.add(|cv, op: Gap| {
        let halves = cv.converted_operands(op)?;
        let gap = llvm::Sub::emit(cv, halves[0], halves[1]);
        cv.replace(op, &[gap]);
        Ok(())
    });
}

fn setup() -> (Context, Registry) {
    let (mut ctx, mut registry) = (terrace::context(), Registry::new());
    ctx.register(&DIALECT);
    registry.add_canonicalizations(|patterns| patterns.add(swap_twice));
    registry.add_llvm_type_rule(convert_pair_type);
    registry.add_llvm_conversions("pair", add_conversions);
    (ctx, registry)
}

const PROGRAM: &str = "
func.func @both(%p: !pair.of<index>) -> (!pair.of<index>, index) {
  %q = pair.swap %p : !pair.of<index>
  %r = pair.swap %q : !pair.of<index>
  %gap = pair.gap %r : !pair.of<index>
  return %q, %gap : !pair.of<index>, index
}
func.func @apply(%f: (!pair.of<index>) -> (!pair.of<index>, index), %p: !pair.of<index>) -> index {
  %swapped, %gap = call_indirect %f(%p) : (!pair.of<index>) -> (!pair.of<index>, index)
  %other = pair.gap %swapped : !pair.of<index>
  %product = arith.muli %gap, %other : index
  return %product : index
}
func.func @main() -> i64 {
  %nine = arith.constant 9 : index
  %two = arith.constant 2 : index
  %p = pair.make %nine, %two : index
  %f = constant @both : (!pair.of<index>) -> (!pair.of<index>, index)
  %product = call @apply(%f, %p) : ((!pair.of<index>) -> (!pair.of<index>, index), !pair.of<index>) -> index
  %result = arith.index_cast %product : index to i64
  return %result : i64
}";

fn transformed(ctx: &Context, registry: &Registry, passes: &str) -> Result<String> {
    let mut module = terrace::parse(ctx, "pairs.mlir", PROGRAM)?;
    Pipeline::parse(registry, passes).unwrap().run(ctx, &mut module)?;
    Ok(terrace::ir::print(ctx, &module, Default::default()))
}

#[test]
fn its_types_are_converted_inside_signatures_and_it_runs() {
    let (ctx, registry) = setup();
    let lowered = transformed(&ctx, &registry, "convert-to-llvm").unwrap();
    assert!(lowered.contains("llvm.func @both(%arg0: i64, %arg1: i64) -> !llvm.struct<(i64, i64, i64)>"), "{lowered}");
    for backend in BACKENDS {
        assert_eq!(
            run(&ctx, &registry, terrace::parse(&ctx, "pairs.mlir", PROGRAM).unwrap(), backend),
            Ok(Returned::I64(-49))
        );
    }
}

#[test]
fn its_patterns_join_canonicalize() {
    let (ctx, registry) = setup();
    let text = transformed(&ctx, &registry, "canonicalize").unwrap();
    assert!(text.matches("pair.swap").count() == 1 && text.contains("pair.gap %arg0 : !pair.of<index>"), "{text}");
}

#[test]
fn its_declarations_are_verified() {
    let error = terrace::parse(&setup().0, "bad.mlir", "func.func @f(%x: f32) {\n pair.make %x, %x : f32\n return\n}")
        .unwrap_err();
    assert_eq!(error.message(), "'pair.make' needs 'first' to be a signless integer or index, not 'f32'");
}

#[test]
fn a_pattern_that_never_settles_is_named() {
    fn swap_operands(b: &mut Builder<'_>, op: Make) -> Option<()> {
        let swapped = [op.second(b), op.first(b)];
        b.set_operands(op.0, &swapped);
        Some(())
    }
    static RESTLESS: PassDef = PassDef {
        name: "restless",
        doc: "Swaps the halves of pairs for ever",
        options: &[],
        create: |_, _| {
            let mut patterns = Patterns::default();
            patterns.add(swap_operands);
            pass(move |cx, body| rewrite_greedily(cx.ctx, body, &patterns, GreedyConfig::default()))
        },
    };
    let (ctx, mut registry) = setup();
    registry.add_pass(&RESTLESS);
    let text = transformed(&ctx, &registry, "func.func(restless)").unwrap_err().render(&ctx);
    assert!(text.starts_with("pairs.mlir:17:") && text.contains("swap_operands"), "{text}");
}

#[test]
fn its_types_are_async_values() {
    let program = "func.func @main() -> i64 {
        %nine = arith.constant 9 : i64
        %two = arith.constant 2 : i64
        %p = pair.make %nine, %two : i64
        %token, %value = async.execute -> !async.value<!pair.of<i64>> {
          %q = pair.swap %p : !pair.of<i64>
          async.yield %q : !pair.of<i64>
        }
        %q = async.await %value : !async.value<!pair.of<i64>>
        %gap = pair.gap %q : !pair.of<i64>
        return %gap : i64
      }";
    let (ctx, registry) = setup();
    for backend in BACKENDS {
        let module = terrace::parse(&ctx, "pairs.mlir", program).unwrap();
        assert_eq!(run(&ctx, &registry, module, backend), Ok(Returned::I64(-7)));
    }
}
