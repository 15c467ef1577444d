//! The optimiser works on a dialect from outside Terrace, caches its analyses, and copes with large programs.

use std::fmt::Write;
use std::sync::Arc;

use terrace::ir::decl::prelude::*;
use terrace::ir::interfaces::{self, Callable, Callee, Loop, RegionFlow, SlotAccess, SlotAllocation, Trips};
use terrace::ir::{DominatorTrees, InsertPoint, PrintOptions};
use terrace::passes::analysis::dataflow::{self, ForwardAnalysis};
use terrace::passes::analysis::{CallGraph, SymbolUses};
use terrace::passes::{Pipeline, Registry};

use crate::{binary, finish, terrace};

static DIALECT: Dialect = Dialect {
    ops: &[OPS],
    materialize_constant: Some(|b, value, _| Some(Number::emit(b, value))),
    ..Dialect::inlinable("mini")
};

ops! {
    /// A function from a number to a number.
    Def = "mini.def" {
        attrs: { sym_name: SymbolName, sym_visibility?: StrAttr },
        regions: { body },
        traits: [ISOLATED, SYMBOL],
        interfaces: [interfaces::Function { signature: |_, _, _| (&[Type::I64], &[Type::I64]) }, Callable::PLAIN],
        format: " $sym_name{ $sym_visibility} $body%attrs",
    }

    /// Calls a function.
    Invoke = "mini.invoke" {
        operands: { argument = Type::I64 },
        results: { result = Type::I64 },
        attrs: { callee: FlatSymbolRef },
        interfaces: [interfaces::Call {
            callee: |ctx, body, op| Callee::Symbol(ctx.symbol_ref(Invoke(op).callee(ctx, body))),
            arguments: |_, _, _| 0..1,
        }],
        format: " $callee($argument)%attrs",
    }

    /// Ends a function or an iteration.
    Give = "mini.give" { operands: { value = Type::I64 }, traits: [RETURN_LIKE, PURE], format: " $value%attrs" }

    /// Passes a number through its body, some times over.
    Repeat = "mini.repeat" {
        operands: { times = Type::I64, first = Type::I64 },
        results: { last = Type::I64 },
        regions: { body },
        traits: [RECURSIVE_EFFECTS],
        interfaces: [RegionFlow::CARRYING_LOOP, Loop {
            trips: |ctx, body, op| Trips::from_count(body.constant_int(ctx, Repeat(op).times(body)).map(|n| n as u64)),
        }],
        format: " $times, $first $body%attrs",
    }

    /// A constant.
    Number = "mini.number" {
        results: { result = Type::I64 },
        attrs: { value: AnyAttr },
        traits: [CONSTANT, PURE],
        format: " $value%attrs",
    }

    /// A product.
    Times = "mini.times" {
        operands: { lhs = Type::I64, rhs = Type::I64 },
        results: { result = Type::I64 },
        traits: [PURE],
        format: " $lhs, $rhs%attrs",
        fold: multiply,
    }

    /// A variable, which starts as 0.
    Cell = "mini.cell" {
        results: { cell = Type::INDEX },
        effects: [Allocate(cell)],
        interfaces: [SlotAllocation {
            content: |_, _, _| Some(Type::I64),
            initial: |b, ty| Number::emit(b, b.ctx.int(ty, 0)),
        }],
        format: "%attrs",
    }

    /// Reads a variable.
    Get = "mini.get" {
        operands: { cell = Type::INDEX },
        results: { value = Type::I64 },
        effects: [Read(cell)],
        interfaces: [SlotAccess::LOAD],
        format: " $cell%attrs",
    }

    /// Writes a variable.
    Set = "mini.set" {
        operands: { value = Type::I64, cell = Type::INDEX },
        effects: [Write(cell)],
        interfaces: [SlotAccess::STORE],
        format: " $value, $cell%attrs",
    }
}

fn multiply(ctx: &Context, _: &Body, _: Times, constants: &[Option<Attr>]) -> Option<Folded> {
    Some(ctx.int(Type::I64, constants[0]?.as_i64(ctx)?.wrapping_mul(constants[1]?.as_i64(ctx)?)).into())
}

const PROGRAM: &str = r#"
mini.def @square "private" {
^entry(%x: i64):
  %cell = mini.cell
  mini.set %x, %cell
  %y = mini.get %cell
  %square = mini.times %x, %y
  mini.give %square
}
mini.def @main {
^entry(%n: i64):
  %three = mini.number 3
  %last = mini.repeat %n, %n {
  ^body(%carried: i64):
    %factor = mini.invoke @square(ARGUMENT)
    %next = mini.times %carried, %factor
    mini.give %next
  }
  mini.give %last
}"#;

fn parse(text: &str) -> (Context, Body) {
    let mut ctx = terrace::context();
    ctx.register(&DIALECT);
    let module = terrace::parse(&ctx, "test.mlir", text).map_err(|error| error.render(&ctx)).unwrap();
    (ctx, module)
}

fn run(ctx: &Context, module: &mut Body, passes: &str) {
    Pipeline::parse(&Registry::new(), passes).unwrap().run(ctx, module).map_err(|error| error.render(ctx)).unwrap();
}

/// The words of the program after the passes, with one space between them.
fn optimised(argument: &str, passes: &str) -> String {
    let (ctx, mut module) = parse(&PROGRAM.replace("ARGUMENT", argument));
    run(&ctx, &mut module, passes);
    terrace::ir::print(&ctx, &module, PrintOptions::default()).split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn another_dialect_is_inlined_promoted_and_hoisted() {
    assert_eq!(
        optimised("%n", "inline,mem2reg,loop-invariant-code-motion"),
        "module { mini.def @main { ^bb0(%arg0: i64): %0 = mini.times %arg0, %arg0 \
         %1 = mini.repeat %arg0, %arg0 { ^bb0(%arg1: i64): %2 = mini.times %arg1, %0 mini.give %2 } mini.give %1 } }"
    );
}

#[test]
fn constants_flow_through_another_dialects_calls_and_loops() {
    let text = optimised("%three", "mem2reg,sccp");
    assert!(text.contains("@main { ^bb0(%arg0: i64): %0 = mini.number 9"), "{text}");
    assert!(text.contains("mini.times %arg1, %0"), "{text}");
}

#[test]
fn another_dialects_private_functions_go_when_unused() {
    let (ctx, mut module) = parse(&PROGRAM.replace("mini.invoke @square(ARGUMENT)", "mini.number 2"));
    run(&ctx, &mut module, "symbol-dce");
    assert_eq!(module.isolated_ops().len(), 1);
}

#[test]
fn a_dataflow_analysis_needs_only_facts_and_a_transfer() {
    /// Whether a value is certainly a multiple of 3.
    struct Triples;

    impl ForwardAnalysis for Triples {
        type Fact = bool;

        fn unknown(&self) -> bool {
            false
        }

        fn join(&self, a: &bool, b: &bool) -> bool {
            *a && *b
        }

        fn transfer(&self, ctx: &Context, body: &Body, op: Op, operands: &[bool], results: &mut [bool]) {
            if let [result] = results {
                let is_literal = body.constant_int(ctx, body.result(op, 0)).is_some_and(|value| value % 3 == 0);
                *result = is_literal || (body.is::<Times>(op) && operands.contains(&true));
            }
        }
    }

    let is_result_a_triple = |text: String| {
        let (ctx, module) = parse(&text.replace("ARGUMENT", "%three"));
        let (facts, main) = (dataflow::solve(&ctx, &module, &Triples), module.isolated_ops()[1]);
        let body = module.open(main).0;
        let last = *body.nested_ops(body.root()).last().unwrap();
        *facts.inner(main).unwrap().get(body.operand(last, 0)).unwrap()
    };
    assert!(!is_result_a_triple(PROGRAM.to_owned()), "the loop may not run");
    assert!(is_result_a_triple(PROGRAM.replace("repeat %n", "repeat %three")));
}

#[test]
fn analyses_are_kept_until_their_body_changes() {
    let (ctx, mut module) = parse(&PROGRAM.replace("ARGUMENT", "%three"));
    let (square, main) = (module.isolated_ops()[0], module.isolated_ops()[1]);
    let uses = |module: &Body, function| module.open(function).0.analysis::<SymbolUses>(&ctx);
    let (graph, of_square, of_main) = (module.analysis::<CallGraph>(&ctx), uses(&module, square), uses(&module, main));
    assert_eq!((graph.nodes[1].calls.len(), graph.nodes[1].height), (1, 1));

    run(&ctx, &mut module, "cse,symbol-dce,loop-invariant-code-motion");
    assert!(Arc::ptr_eq(&graph, &module.analysis(&ctx)), "these passes changed nothing");
    run(&ctx, &mut module, "mem2reg");
    assert!(Arc::ptr_eq(&of_main, &uses(&module, main)) && !Arc::ptr_eq(&of_square, &uses(&module, square)));
    assert!(!Arc::ptr_eq(&graph, &module.analysis(&ctx)), "a function in the module changed");
    run(&ctx, &mut module, "inline-small-functions");
    assert!(module.analysis::<CallGraph>(&ctx).nodes[1].calls.is_empty());
}

#[test]
fn every_kind_of_edit_drops_the_analyses() {
    let edits: [fn(&Context, &mut Body, &[Op]); 7] = [
        |_, body, ops| body.set_operand(ops[3], 0, body.result(ops[2], 0)),
        |_, body, ops| body.insert(ops[1], InsertPoint::Before(ops[3])),
        |_, body, ops| body.erase(ops[1]),
        |_, body, ops| body.set_type(body.result(ops[0], 0), Type::I1),
        |_, body, ops| _ = body.split_block(InsertPoint::Before(ops[2])),
        |_, body, _| body.map_locs(&mut |_| Loc::UNKNOWN),
        |ctx, body, _| body.set_attr(ctx, body.root(), "sym_visibility", None),
    ];
    for (number, edit) in edits.into_iter().enumerate() {
        let (ctx, mut module) = parse(&PROGRAM.replace("ARGUMENT", "%n"));
        module.edit_inner(module.isolated_ops()[0], |body| {
            let (before, ops) = (body.analysis::<DominatorTrees>(&ctx), body.nested_ops(body.root()));
            edit(&ctx, body, &ops);
            assert!(!Arc::ptr_eq(&before, &body.analysis(&ctx)), "edit {number}");
        });
    }
}

/// `@main` gives `@f{depth}` a 1. Each function calls the one before it `calls` times, and `@f0` adds 1.
fn call_tree(depth: usize, calls: usize) -> String {
    let mut text = "func.func private @f0(%v0: i64) -> i64 {
        %one = arith.constant 1 : i64
        %sum = arith.addi %v0, %one : i64
        vector.print %sum : i64
        return %sum : i64 }\n"
        .to_owned();
    for level in 1..=depth {
        write!(text, "func.func private @f{level}(%v0: i64) -> i64 {{").unwrap();
        (0..calls).for_each(|n| writeln!(text, "%v{} = call @f{}(%v{n}) : (i64) -> i64", n + 1, level - 1).unwrap());
        writeln!(text, "return %v{calls} : i64 }}").unwrap();
    }
    text + &format!(
        "func.func @main() -> i64 {{
           %one = arith.constant 1 : i64
           %r = call @f{depth}(%one) : (i64) -> i64
           return %r : i64 }}"
    )
}

#[test]
fn an_exponential_tree_of_calls_stops_growing_alike_at_any_thread_count() {
    let on = |threads| finish(binary().args(["opt", "--inline"]).env("RAYON_NUM_THREADS", threads), call_tree(60, 2));
    let text = on("1").output();
    assert!((1000..30_000).contains(&text.lines().count()) && text.contains("call @f"));
    assert!(text == on("4").output());
}

#[test]
fn a_long_chain_of_calls_is_followed_to_its_end() {
    let chain = call_tree(2500, 1);
    let inlined = terrace(&["opt", "--inline", "--mlir-print-debuginfo"], &chain).output();
    assert!(inlined.contains("arith.constant 2 : i64") && !inlined.contains("call @"), "{inlined}");
    let propagated = terrace(&["opt", "--sccp", "--symbol-dce"], &chain).output();
    assert!(propagated[propagated.find("@main").unwrap()..].contains("return %c2_i64"));
}

#[test]
fn many_slots_in_a_long_graph_of_blocks_are_promoted() {
    let mut text = "func.func @f(%c: i1, %x: i64) -> i64 {\n".to_owned();
    let slots = 0..3000;
    slots.clone().for_each(|n| writeln!(text, "%s{n} = memref.alloca() : memref<i64>").unwrap());
    for n in slots.clone() {
        let store = format!("memref.store %x, %s{n}[] : memref<i64>");
        writeln!(text, "cf.cond_br %c, ^a{n}, ^b{n}\n^a{n}: {store}\ncf.br ^b{n}\n^b{n}:").unwrap();
    }
    slots.for_each(|n| writeln!(text, "%v{n} = memref.load %s{n}[] : memref<i64>").unwrap());
    let promoted = terrace(&["opt", "--mem2reg"], text + "return %v0 : i64 }").output();
    assert!(!promoted.contains("memref"));
}
