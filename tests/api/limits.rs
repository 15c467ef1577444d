//! Deep and long input works up to the limits, and is refused past them.

use terrace::ir::{MAX_NESTING, MAX_RANK};

use crate::terrace;

fn nested(open: &str, core: &str, close: &str, depth: u32) -> String {
    [open.repeat(depth as usize), core.to_owned(), close.repeat(depth as usize)].concat()
}

#[test]
fn nesting_works_up_to_the_limit() {
    let inputs = |depth| {
        [
            nested("\"my.op\"() ({", "", "}) : () -> ()", depth),
            nested("module {", "", "}", depth),
            format!("\"my.op\"() : () -> {}", nested("tuple<", "i1", ">", depth)),
            format!("\"my.op\"() {{a = {}}} : () -> ()", nested("[", "1", "]", depth)),
            format!("#m = affine_map<(i) -> ({})>", nested("(", "i", " mod 3 + i)", depth / 2)),
            format!("#m = affine_map<(i, j) -> (i{})>", " + j + i".repeat(depth as usize / 2)),
            format!("\"my.op\"() : () -> () loc({})", nested("\"name\"(", "unknown", ")", depth)),
        ]
    };
    let opt = |input| terrace(&["opt", "--allow-unregistered-dialect", "--canonicalize", "--cse"], input);
    inputs(1500).into_iter().for_each(|input| assert!(opt(input).output().contains("module")));
    inputs(100 * MAX_NESTING).into_iter().for_each(|input| opt(input).fails(1, "nested more deeply than the limit"));
}

#[test]
fn aliases_cannot_build_what_is_too_deep_or_too_large_to_print() {
    let chain = |count: usize, body: &str| {
        let aliases: String =
            (1..=count).map(|n| format!("#a{n} = {}\n", body.replace('_', &format!("#a{}", n - 1)))).collect();
        terrace(&["opt"], format!("#a0 = 1\n{aliases}module attributes {{my.a = #a{count}}} {{}}"))
    };
    assert!(chain(12, "[_, _]").output().contains("[[[[1, 1], [1, 1]], "));
    chain(100_000, "[_]").fails(1, "nested more deeply than the limit");
    chain(200, "[_, _]").fails(1, "expands to more than the limit");
    let doubling: String = (1..=20).map(|n| format!("!t{n} = tuple<!t{0}, !t{0}>\n", n - 1)).collect();
    let uses = format!("!t0 = i1\n{doubling}func.func private @f({}i1)", "!t20, ".repeat(1000));
    terrace(&["opt"], uses).fails(1, "the aliases used so far expand to more than the limit");
}

#[test]
fn the_longest_integers_are_in_hexadecimal() {
    let constant = |digits: String| terrace(&["opt"], format!("%c = arith.constant {digits} : i1000000"));
    for digits in ["7".repeat(80_000), format!("-0x{}", "7".repeat(80_000))] {
        assert!(constant(digits.clone()).output().contains(&format!("constant {digits} : ")));
    }
    constant("7".repeat(100_001)).fails(1, "more than the limit of 100000 digits");
}

#[test]
fn types_and_constants_have_limits() {
    let of_rank =
        |kind: &str, rank| terrace(&["opt"], format!("func.func private @f({kind}<{}f32>)", "1x".repeat(rank)));
    for kind in ["memref", "vector"] {
        assert!(of_rank(kind, MAX_RANK).output().contains("1xf32"));
        of_rank(kind, MAX_RANK + 1).fails(1, "more than the limit of 2048 dimensions");
    }
    terrace(&["opt"], "func.func private @f(i16777216)").fails(1, "at most 16777215 bits");
    let wide = format!("module attributes {{my.a = dense<[{}0]> : tensor<4000xi16777215>}} {{}}", "1, ".repeat(3999));
    terrace(&["opt"], wide).fails(1, "very wide integers take more than the limit");
}

#[test]
fn a_huge_splat_is_never_expanded() {
    let function = "!t = tensor<1000000x1000000xf32>
        func.func @f(%i: index, %x: f32) -> (!t, !t) {
          %a = arith.constant dense<1.5> : !t
          %sum = arith.addf %a, %a : !t
          %first = arith.constant 0 : index
          %two = arith.constant 2.0 : f32
          %changed = tensor.insert %two into %a[%first, %first] : !t
          return %sum, %changed : !t, !t
        }";
    let folded = terrace(&["opt", "--canonicalize", "--sccp"], function).output();
    assert!(folded.contains("dense<3.000000e+00>") && folded.contains("tensor.insert"), "{folded}");
    let lowered = terrace(&["opt", "--lower-to-llvm"], function).output();
    terrace(&["translate", "--mlir-to-llvmir"], lowered).fails(1, "could only spell out");
}

#[test]
fn inlining_stops_growing() {
    let level = |n| {
        format!("func.func private @f{n}() {{ call @f{0}() : () -> ()\ncall @f{0}() : () -> ()\nreturn }}\n", n - 1)
    };
    let levels: String = (1..=40).map(level).collect();
    let text = format!("func.func private @f0()\n{levels}func.func @top() {{ call @f40() : () -> ()\nreturn }}");
    let lines = terrace(&["opt", "--inline"], text).output().lines().count();
    assert!((1000..30_000).contains(&lines), "{lines}");
}

#[test]
fn a_deep_ladder_of_branches_runs() {
    let rung = "%r = scf.if %yes -> i32 {\n";
    let ladder =
        nested(rung, "%r = arith.addi %x, %x : i32\n", "scf.yield %r : i32 } else { scf.yield %x : i32 }\n", 1000);
    let program = format!(
        "func.func @f(%yes: i1, %x: i32) -> i32 {{ {ladder} return %r : i32 }}
         func.func @main() -> i32 {{
           %yes = arith.constant true
           %x = arith.constant 21 : i32
           %r = call @f(%yes, %x) : (i1, i32) -> i32
           return %r : i32
         }}"
    );
    assert_eq!(terrace(&["run"], program).output(), "42\n");
}

/// LLVM's loop vectoriser would not end on the loop that `-O3` gives to a thread.
#[test]
fn clang_ends_on_a_loop_over_odd_integers() {
    let program = "memref.global @numbers : memref<64xi33> = dense<9>
    memref.global @amount : memref<i33> = dense<2>
    func.func @subtract(%first: index) attributes {no_inline} {
      %numbers = memref.get_global @numbers : memref<64xi33>
      %amount = memref.get_global @amount : memref<i33>
      %view = memref.reinterpret_cast %numbers to offset: [%first], sizes: [6, 3], strides: [1, 18]
          : memref<64xi33> to memref<6x3xi33, strided<[1, 18], offset: ?>>
      affine.parallel (%i, %j) = (0, 0) to (6, 3) {
        %x = memref.load %view[%i, %j] : memref<6x3xi33, strided<[1, 18], offset: ?>>
        %y = memref.load %amount[] : memref<i33>
        %difference = arith.subi %x, %y : i33
        memref.store %difference, %view[%i, %j] : memref<6x3xi33, strided<[1, 18], offset: ?>>
      }
      return
    }
    func.func @main() {
      %one = arith.constant 1 : index
      call @subtract(%one) : (index) -> ()
      %numbers = memref.get_global @numbers : memref<64xi33>
      %x = memref.load %numbers[%one] : memref<64xi33>
      vector.print %x : i33
      return
    }";
    assert_eq!(terrace(&["run", "-O3", "--backend", "llvm"], program).output(), "7\n");
}
