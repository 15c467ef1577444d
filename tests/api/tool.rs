//! `terrace opt` as scripts and test suites use `mlir-opt`.

use crate::terrace;

const TWINS: &str = "func.func @twins(%x: i32) -> i32 {
  %three = arith.constant 3 : i32
  %first = arith.addi %x, %three : i32
  %second = arith.addi %x, %three : i32
  %product = arith.muli %first, %second : i32
  return %product : i32
}
func.func @empty() {
  return
}
";

/// What `terrace opt` writes to standard error.
fn watched(flags: &[&str], input: &str) -> String {
    let finished = terrace(&[&["opt"], flags].concat(), input);
    assert_eq!(finished.status, Some(0), "{}", finished.stderr);
    finished.stderr
}

/// The headings of the dumps, each with the start of the line below it.
fn dumps(flags: &[&str]) -> Vec<String> {
    let text = watched(&[&["-p", "builtin.module(func.func(cse),canonicalize)"], flags].concat(), TWINS);
    let dump =
        |text: &str| text.replace(" //----- //\n", ": ").split(['\n', '{', '%']).next().unwrap().trim().to_owned();
    text.split("// -----// IR Dump ").skip(1).map(dump).collect()
}

#[test]
fn the_ir_is_printed_around_passes() {
    let (twins, empty) = ("After CSE (cse): func.func @twins(", "After CSE (cse): func.func @empty()");
    let module = "After Canonicalizer (canonicalize): module";
    assert_eq!(dumps(&["--mlir-print-ir-after-all"]), [twins, empty, module]);
    assert_eq!(dumps(&["--mlir-print-ir-after-all", "--mlir-print-ir-after-change"]), [twins]);
    assert_eq!(dumps(&["-mlir-print-ir-before=canonicalize"]), ["Before Canonicalizer (canonicalize): module"]);
    assert_eq!(dumps(&["--mlir-print-ir-after=cse", "--mlir-print-ir-module-scope"]), ["After CSE (cse): module"]);
    assert!(dumps(&["--mlir-print-ir-after-failure"]).is_empty());
    let endless = ["opt", "--canonicalize=max-iterations=0 test-convergence", "--mlir-print-ir-after-failure"];
    terrace(&endless, TWINS).fails(1, "IR Dump After Canonicalizer Failed (canonicalize)");
    terrace(&["opt", "--mlir-print-ir-after=cze"], TWINS).fails(2, "did you mean 'cse'?");
}

#[test]
fn passes_are_timed_and_counted() {
    let pipeline = "--pass-pipeline=builtin.module(func.func(cse),cse)";
    let timing = watched(&[pipeline, "--mlir-timing"], TWINS);
    let rows: Vec<_> = timing.lines().filter_map(|line| Some(line.split_once("%)  ")?.1)).collect();
    assert_eq!(rows, ["Parser", "'func.func' Pipeline", "  CSE", "CSE", "Output", "Rest", "Total"]);
    let nested =
        "'func.func' Pipeline\n  CSE\n    (S) 1 num-cse'd\n    (S) 0 num-dce'd\n    (S) 8 ops-in\n    (S) 7 ops-out\n";
    assert!(watched(&[pipeline, "--mlir-pass-statistics"], TWINS).contains(nested));
    let summed = watched(&[pipeline, "--mlir-pass-statistics", "--mlir-pass-statistics-display=list"], TWINS);
    assert!(
        summed.ends_with("\nCSE\n  (S) 1 num-cse'd\n  (S) 0 num-dce'd\n  (S) 16 ops-in\n  (S) 15 ops-out\n\n"),
        "{summed}"
    );
}

#[test]
fn reports_describe_the_ir_where_they_stand_in_the_pipeline() {
    let table = watched(&["--cse", "--print-op-stats"], TWINS);
    assert!(table.contains("\n    arith.addi     , 1\n") && table.contains("\n  builtin.module   , 1\n"), "{table}");
    let json = watched(&["-p", "func.func(print-op-stats{json})"], TWINS);
    assert!(
        json.starts_with("{\n  \"arith.addi\" : 2,\n")
            && json.ends_with("}\n{\n  \"func.func\" : 1,\n  \"func.return\" : 1\n}\n")
    );
    assert!(watched(&["--print-ir=label=here"], TWINS).starts_with("// -----// IR Dump here //----- //\nmodule {"));
    let graph = watched(&["--view-op-graph"], &TWINS.replace("@empty", r#"@"a\"];b""#));
    assert_eq!((graph.matches("[style = solid]").count(), graph.matches("[style = dashed]").count()), (7, 0));
    assert!(graph.contains(r#"sym_name: \"a\\22];b\"\l"#), "{graph}");
    let order = watched(&["--view-op-graph=print-control-flow-edges print-data-flow-edges=false"], TWINS);
    assert_eq!((order.matches("[style = solid]").count(), order.matches("[style = dashed]").count()), (0, 5));
}

#[test]
fn expected_diagnostics_are_verified() {
    let suite = "// expected-error@below {{has no op 'arith.adddi'}}
// expected-error-re@+1 {{no op '{{[a-z.]+}}'}}
%0 = arith.adddi %a, %b : i32
// -----
func.func @fine() { return }
// -----
func.func @first() -> i32 { return } // expected-error {{returns}}
func.func @second() -> i32 { return }
// expected-error@above {{returns}}
// -----
%0 = arith.constant 0 : i32 // expected-note {{first definition}}
%0 = arith.constant 0 : i32
// expected-error@-1 {{defined twice}}
";
    let flags = ["opt", "-split-input-file", "-verify-diagnostics"];
    let output = terrace(&flags, suite).output();
    assert_eq!(output, "// -----\nmodule {\n  func.func @fine() {\n    return\n  }\n}\n\n// -----\n// -----\n");
    assert_eq!(terrace(&flags, suite.replace('\n', "\r\n")).output(), output);
    terrace(&flags, suite.replace("@-1", "@-2"))
        .fails(1, "<stdin>:12:1: error: unexpected error: '%0' is defined twice");
    terrace(&flags, suite.replace("[a-z.]", "[0-9]")).fails(1, "<stdin>:2:4: error: the expected error did not come");
    terrace(&flags, suite.replace("[a-z.]", "[a-")).fails(1, "not a regular expression");
    terrace(&flags, suite.replace("expected-note", "expected-warning")).fails(1, "the expected warning did not come");
    let fewer = suite.replace("// expected-error@above {{returns}}", "");
    terrace(&flags, &fewer).fails(1, "<stdin>:8:");
    assert_eq!(terrace(&["opt", "-split-input-file", "-verify-diagnostics=only-expected"], &fewer).output(), output);
    let exported = "llvm.func @f()\n// -----\nfunc.func private @g() // expected-error {{not lowered}}\n";
    let translated = terrace(&["translate", "-mlir-to-llvmir", "-split-input-file", "-verify-diagnostics"], exported);
    assert!(translated.output().contains("declare void @f()"));
}

#[test]
fn split_markers_can_be_chosen() {
    let two = "module @a {}\n=====\nmodule @b {}\n";
    let output = terrace(&["opt", "--split-input-file======", "--output-split-marker=// next"], two).output();
    assert_eq!(output, "module @a {\n}\n\n// next\nmodule @b {\n}\n\n");
    let imported = "declare void @a()\n; // -----\ndeclare vod @b()\n";
    terrace(&["translate", "--import-llvm", "--split-input-file"], imported).fails(1, "<stdin>:3:9: error");
}

#[test]
fn what_only_mlir_has_is_called_unsupported() {
    terrace(&["opt", "--tosa-to-linalg"], "").fails(2, "does not support MLIR's pass 'tosa-to-linalg'");
    terrace(&["opt", "-p", "func.func(sparsification)"], "").fails(2, "does not support MLIR's pass 'sparsification'");
    terrace(&["opt", "--emit-bytecode"], "").fails(2, "does not support MLIR's flag '--emit-bytecode'");
    terrace(&["opt", "--mlir-print-value-users"], "").fails(2, "does not support MLIR's flag");
    terrace(&["opt", "--mlir-print-op-genric"], "").fails(2, "did you mean '--mlir-print-op-generic'?");
    terrace(&["opt", "--one-shot-bufferize=analysis-fuzzer-seed=1"], "").fails(2, "does not support MLIR's option");
    terrace(&["run", "--cse"], "").fails(2, "it is a pass of 'terrace opt'");
    terrace(&["opt"], "%0 = tosa.const_shape").fails(1, "does not support MLIR's dialect 'tosa'");
    terrace(&["opt"], "\"emitc.verbatim\"() : () -> ()").fails(1, "does not support MLIR's dialect 'emitc'");
}

#[test]
fn switches_take_a_value_as_in_mlir() {
    let is_generic = |flags: &[&str]| terrace(&[&["opt"], flags].concat(), TWINS).output().starts_with('"');
    assert!(is_generic(&["--mlir-print-op-generic=1", "--verify-each=false", "--mlir-print-op-on-diagnostic=false"]));
    assert!(!is_generic(&["-mlir-print-op-generic", "--mlir-print-op-generic=false", "--verify-roundtrip"]));
}

#[test]
fn the_tool_describes_itself() {
    let dialects = terrace(&["opt", "--show-dialects"], "").output();
    assert!(dialects.starts_with("Available Dialects: affine,arith,") && dialects.contains(",builtin,"), "{dialects}");
    for flag in ["--help", "--list-passes"] {
        let text = terrace(&["opt", flag], "").output();
        assert!(text.contains("  --canonicalize\n") && text.contains("top-down=true"), "{text}");
    }
    for shell in ["bash", "zsh", "fish"] {
        let script = terrace(&["completions", shell], "").output();
        assert!(script.contains("convert-scf-to-cf") && script.contains("mlir-timing"), "{shell}");
    }
}

#[test]
fn no_two_passes_have_one_name() {
    let mut names = std::collections::HashSet::new();
    terrace::passes::Registry::new().passes().for_each(|pass| assert!(names.insert(pass.name), "{}", pass.name));
}

#[test]
fn the_explained_pipeline_reproduces_the_lowering() {
    let program = "func.func @main() -> i32 {
      %values = arith.constant dense<[6, 3]> : tensor<2xi32>
      %sums = arith.addi %values, %values : tensor<2xi32>
      %one = arith.constant 1 : index
      %last = tensor.extract %sums[%one] : tensor<2xi32>
      %result = arith.divsi %last, %last : i32
      return %result : i32
    }";
    for level in ["-O0", "-O2"] {
        let explained = terrace(&["run", "--explain", level, "-p", "cse"], program);
        let pipeline = explained.stderr.trim_end();
        assert!(explained.stdout == "1\n" && pipeline.starts_with("builtin.module(cse,"), "{explained:?}");
        let lowered = terrace(&["opt", "--cse", "--lower-to-llvm", level], program).output();
        assert_eq!(terrace(&["opt", "--pass-pipeline", pipeline], program).output(), lowered);
        assert_eq!(terrace(&["run", "--pass-pipeline", pipeline], program).output(), "1\n");
    }
}
