//! Deep and long input works up to the limits, and is refused past them.

use terrace::ir::MAX_NESTING;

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
