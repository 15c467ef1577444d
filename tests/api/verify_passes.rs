//! Finding the pass that changes what a program does.

use terrace::dialects::arith::{AddI, SubI};
use terrace::ir::Builder;
use terrace::passes::{PassDef, Patterns, Pipeline, Registry, pass, rewrite_once};
use terrace::{Program, Returned, RunOptions, find_bad_pass};

use crate::terrace;

const PROGRAM: &str = "func.func @main() -> i32 {
  %five = arith.constant 5 : i32
  %six = arith.constant 6 : i32
  %sum = arith.addi %five, %six : i32
  return %sum : i32
}";

static WRONG: PassDef = PassDef {
    name: "subtract-instead",
    doc: "Gets addition wrong",
    options: &[],
    create: |_, _| {
        let mut patterns = Patterns::default();
        patterns.add(|b: &mut Builder<'_>, op: AddI| {
            let difference = SubI::emit(b, op.lhs(b), op.rhs(b));
            b.replace(op, &[difference]);
            Some(())
        });
        pass(move |cx, body| rewrite_once(cx.ctx, body, &patterns))
    },
};

#[test]
#[allow(unsafe_code)]
fn a_pass_from_another_crate_is_found() {
    let (ctx, mut registry) = (terrace::context(), Registry::new());
    registry.add_pass(&WRONG);
    let mut module = terrace::parse(&ctx, "sum.mlir", PROGRAM).unwrap();
    let pipeline = Pipeline::parse(&registry, "func.func(cse,subtract-instead,canonicalize)").unwrap();
    let bad = find_bad_pass(&ctx, &registry, &mut module, pipeline, &Returned::I32(11), |module| {
        // SAFETY: the program touches no memory.
        unsafe { Program::compile(&ctx, &registry, module.clone(), RunOptions::default())?.run(&ctx) }.map(Some)
    });
    let bad = bad.unwrap().unwrap();
    assert_eq!((&bad.passes[..], bad.found), (&["func.func(subtract-instead)".to_owned()][..], Returned::I32(-1)));
    assert!(bad.before.contains("arith.addi") && bad.after.contains("arith.subi"));
}

#[test]
fn a_sound_pipeline_gives_the_programs_output() {
    let finished = terrace(&["run", "--verify-passes", "-p", "cse,sccp"], PROGRAM);
    assert_eq!(finished.stderr, "note: no pass changes what the program does\n");
    assert_eq!(finished.output(), "11\n");
}

/// A division by zero is undefined, so a pass may remove it, and the fault with it.
#[test]
fn the_first_pass_that_changes_the_output_is_named_with_its_diff() {
    let program = "func.func @main() {
      %zero = arith.constant 0 : i32
      %unused = arith.divsi %zero, %zero : i32
      return
    }";
    let finished = terrace(&["run", "--verify-passes", "-p", "strip-debuginfo,func.func(cse),canonicalize"], program);
    finished.fails(1, "the pass 'func.func(cse)' changes what the program does: the exit status was 1, and is now 0");
    finished.fails(1, "\n-    %unused = arith.divsi %zero, %zero : i32\n");
}

#[test]
fn a_program_that_varies_by_itself_blames_no_pass() {
    let program = "func.func private @nanoTime() -> i64
      func.func @main() -> i64 { %now = call @nanoTime() : () -> i64\n return %now : i64 }";
    terrace(&["run", "--verify-passes"], program).fails(1, "two runs of the same program differ");
}
