//! Linalg views as C sees them, and `terrace upgrade`.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::{finish, terrace};

const BACKENDS: [&str; 2] = ["--backend=cranelift", "--backend=llvm"];
const WITH_LIBRARY: &str = "--pass-pipeline=builtin.module(linalg-lower-to-llvm-dialect)";

fn files_in(folder: &str) -> Vec<PathBuf> {
    let entries = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(folder).read_dir().unwrap();
    let paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    assert!(!paths.is_empty());
    paths
}

fn expected_output(program: &str) -> String {
    program.lines().filter_map(|line| line.strip_prefix("//>")).map(|line| format!("{}\n", line.trim())).collect()
}

/// Runs `body` as the end of a `main` that has `%m`, a view of the numbers 0 to 19 in four rows, with `views.c` loaded.
fn run_with_c(body: &str, flags: &[&str], expected: &str) {
    let program = format!(
        "!matrix = !linalg.view<?x?xf32>
         !vector = !linalg.view<?xf32>
         func.func private @digits(!matrix) -> i64
         func.func private @describe(!linalg.buffer<20xf32>, !linalg.range) -> i64
         func.func private @diagonal(!matrix) -> !vector
         func.func private @stack_moves(!matrix) -> i64
         func.func @main() {{
           %c0 = arith.constant 0 : index
           %c1 = arith.constant 1 : index
           %c2 = arith.constant 2 : index
           %c4 = arith.constant 4 : index
           %c5 = arith.constant 5 : index
           %buffer = linalg.buffer_alloc {{alignment = 256}} : !linalg.buffer<20xf32>
           %rows = linalg.range %c0:%c4:%c1 : !linalg.range
           %columns = linalg.range %c0:%c5:%c1 : !linalg.range
           %m = linalg.view %buffer[%rows, %columns] : !linalg.buffer<20xf32> -> !matrix
           affine.for %k = 0 to 20 {{
             %i = arith.divui %k, %c5 : index
             %j = arith.remui %k, %c5 : index
             %n = arith.index_cast %k : index to i32
             %x = arith.sitofp %n : i32 to f32
             linalg.store %x, %m[%i, %j] : !matrix
           }}
           {body}
           return
         }}"
    );
    let folder = tempfile::tempdir().unwrap();
    let (library, mut compiler) =
        (folder.path().join("views.so"), Command::new(terrace::llvm_text::Clang::find().unwrap().path()));
    finish(compiler.args(["-shared", "-fPIC", "-xc", "-", "-o"]).arg(&library), include_str!("../native/views.c"))
        .output();
    for backend in BACKENDS {
        let library = format!("-shared-libs={}", library.display());
        assert_eq!(terrace(&[&["run", backend, &library], flags].concat(), &program).output(), expected);
    }
}

#[test]
fn c_reads_and_returns_descriptors() {
    let body = "%odd = linalg.range %c1:%c4:%c2 : !linalg.range
        %right = linalg.range %c2:%c5:%c1 : !linalg.range
        %part = linalg.slice %m[%odd, %right] : !matrix, !linalg.range, !linalg.range, !matrix
        %turned = linalg.transpose %part (i, j) -> (j, i) : !matrix
        %direct = call @digits(%turned) : (!matrix) -> i64
        vector.print %direct : i64
        %digits = constant @digits : (!matrix) -> i64
        %indirect = call_indirect %digits(%part) : (!matrix) -> i64
        vector.print %indirect : i64
        %facts = call @describe(%buffer, %odd) : (!linalg.buffer<20xf32>, !linalg.range) -> i64
        vector.print %facts : i64
        %diagonal = call @diagonal(%part) : (!matrix) -> !vector
        %last = linalg.load %diagonal[%c1] : !vector
        vector.print %last : f32";
    run_with_c(body, &["-O0"], "71708180919\n70809171819\n20142\n18\n");
}

#[test]
fn ten_million_calls_do_not_grow_the_stack() {
    let body = "%none = arith.constant -1 : i64
        %rounds = arith.constant 10000000 : index
        %moves = scf.for %i = %c0 to %rounds step %c1 iter_args(%before = %none) -> i64 {
          %part = linalg.subview %m[%c0, %i, %c1, %c0, %c5, %c1] : !matrix
          %now = func.call @stack_moves(%part) : (!matrix) -> i64
          scf.yield %now : i64
        }
        vector.print %moves : i64";
    run_with_c(body, &["-O0"], "0\n");
    // Here the call is converted while it is still in its loop.
    run_with_c(body, &["--pass-pipeline=builtin.module(convert-func-to-llvm)"], "0\n");
}

#[test]
fn a_library_in_c_takes_the_place_of_the_runtimes() {
    let body = "%half = arith.constant 0.5 : f32
        %row = linalg.slice %m[%c1, %rows] : !matrix, index, !linalg.range, !vector
        %column = linalg.slice %m[%rows, %c0] : !matrix, !linalg.range, index, !vector
        %cell = linalg.slice %m[%c2, %c2] : !matrix, index, index, !linalg.view<f32>
        linalg.fill(%cell, %half) : !linalg.view<f32>, f32
        linalg.dot(%row, %column, %cell) : !vector, !vector, !linalg.view<f32>
        %sum = linalg.load %cell[] : !linalg.view<f32>
        vector.print %sum : f32";
    run_with_c(body, &[WITH_LIBRARY], "780.5\n");
    run_with_c(body, &[], "220.5\n");
}

#[test]
fn the_runtimes_library_agrees_with_loops() {
    let program = include_str!("../older/views.mlir");
    for backend in BACKENDS {
        assert_eq!(terrace(&["run", "--upgrade", backend, WITH_LIBRARY], program).output(), expected_output(program));
    }
}

#[test]
fn an_upgraded_program_prints_the_same_and_has_nothing_left_to_upgrade() {
    for path in files_in("older") {
        let program = std::fs::read_to_string(&path).unwrap();
        let upgraded = terrace(&["upgrade"], &program).output();
        assert!(!upgraded.contains("!linalg.") && !upgraded.contains("ptr<"), "{upgraded}");
        assert_eq!(terrace(&["run"], &upgraded).output(), expected_output(&program), "{}", path.display());
        assert_eq!(terrace(&["upgrade"], &upgraded).output(), upgraded);
    }
}

#[test]
fn todays_text_is_left_as_it_is() {
    let (ctx, mut unchanged) = (terrace::context(), 0);
    for path in files_in("syntax") {
        let text = std::fs::read_to_string(path).unwrap();
        let is_todays = |case: &&str| !["!linalg.view", "ptr<", "mlir.null"].iter().any(|older| case.contains(older));
        for case in text.split("// -----\n").filter(is_todays) {
            assert_eq!(terrace::upgrade(&ctx, "case", case).unwrap().text, case);
            unchanged += 1;
        }
    }
    assert!(unchanged > 10);
}

#[test]
fn comments_names_and_layout_are_kept() {
    let old = "// addi, in a comment.\r\nfunc @size(%m :memref<?xf32>) -> index {\r\n\t%n = dim %m, 0 : memref<?xf32> // Rows.\r\n\treturn %n : index\r\n}\r\n";
    let new = "// addi, in a comment.\r\nfunc.func @size(%m :memref<?xf32>) -> index {\r\n\t%c0_1 = arith.constant 0 : index\r\n\t%n = memref.dim %m, %c0_1 : memref<?xf32> // Rows.\r\n\treturn %n : index\r\n}\r\n";
    assert_eq!(terrace(&["upgrade"], old).output(), new);
}

#[test]
fn diagnostics_show_the_users_own_text() {
    let line = "  %0 = addi %a, %a : !llvm.i64 %1 = muli %0, %b : !llvm.i64";
    let failed = terrace(&["opt", "--upgrade"], format!("func @f(%a: !llvm.i64) {{\n{line}\n  return\n}}"));
    failed.fails(1, &format!("<stdin>:2:{}: error: ", line.find("%b").unwrap() + 1));
    failed.fails(1, line);
    terrace(&["run"], "func @main() { return }").fails(1, "'--upgrade'");
    assert!(!terrace(&["opt"], "func.func @f() { arith.nonsense }\nfunc @g()").stderr.contains("older"));
}

#[test]
fn a_changed_abi_is_warned_of() {
    let upgraded =
        terrace(&["upgrade"], "func @own(%v: !linalg.view<f32>) { return }\nfunc @theirs(!linalg.view<f32>)");
    assert!(upgraded.stderr.starts_with("<stdin>:2:1: warning: the ABI of '@theirs' changes"), "{}", upgraded.stderr);
    assert!(!upgraded.stderr.contains("@own"));
    assert!(upgraded.output().contains("func.func private @theirs(memref<f32, strided<[], offset: ?>>)"));
}

/// Rules index into the tokens, so they must cope with text that stops or has a gap anywhere.
#[test]
fn damaged_text_is_no_cause_for_a_panic() {
    for path in files_in("older") {
        for line in std::fs::read_to_string(path).unwrap().lines() {
            let ctx = terrace::context();
            for (cut, _) in line.match_indices([' ', '(', '<', '[']) {
                let _ = terrace::upgrade(&ctx, "cut", &line[..cut]);
                let _ = terrace::upgrade(&ctx, "gap", [&line[..cut], &line[cut + 1..]].concat());
            }
        }
    }
}
