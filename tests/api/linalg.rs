//! What `-O2` does to linalg ops must not show: fusion never, and the runtime's library only in a sum's last bits.

use std::fmt::Write;

use fastrand::Rng;

use crate::{binary, finish, terrace};

/// A function that prints some tensors of a random graph of ops, each a square or a row.
fn random_graph(rng: &mut Rng, name: usize) -> String {
    const SQUARE: [&str; 3] = ["(i, j)", "(i, j)", "(j, i)"];
    const ROW: [&str; 3] = ["(i)", "(j)", "(1)"];
    let size = if rng.bool() { "3" } else { "?" };
    let types = [format!("tensor<{size}xi32>"), format!("tensor<{size}x{size}xi32>")];
    let mut text = format!(
        "func.func @graph{name}() {{
           %zero = arith.constant 0 : index
           %seven = arith.constant 7 : i32
           %row = arith.constant dense<[2, -3, 5]> : tensor<3xi32>
           %square = arith.constant dense<[[1, 2, 3], [4, 5, 6], [7, 8, 9]]> : tensor<3x3xi32>
           %splat = arith.constant dense<11> : tensor<3x3xi32>
           %t0 = tensor.cast %row : tensor<3xi32> to {0}
           %t1 = tensor.cast %square : tensor<3x3xi32> to {1}
           %t2 = tensor.cast %splat : tensor<3x3xi32> to {1}\n",
        types[0], types[1]
    );
    if size == "3" {
        text += &format!("%t3 = arith.constant dense<-2> : {}\n", types[1]);
    } else {
        text += &format!("%t3 = linalg.fill ins(%seven : i32) outs(%t1 : {0}) -> {0}\n", types[1]);
    }
    let mut is_square = vec![false, true, true, true];
    for n in 4..14 {
        let recent = |rng: &mut Rng| if rng.bool() { n - 1 } else { rng.usize(..n.min(6)) };
        let (inputs, like) = ([recent(rng), recent(rng)], recent(rng));
        let inputs = [inputs[0], if is_square[like] || is_square[inputs[0]] { inputs[1] } else { 1 }];
        let [x, y, ty] = [inputs[0], inputs[1], like].map(|tensor| &types[usize::from(is_square[tensor])]);
        let [x_map, y_map] = inputs.map(|tensor| rng.choice(if is_square[tensor] { SQUARE } else { ROW }).unwrap());
        let (map, kind) = if is_square[like] { (SQUARE[rng.usize(..3)], "parallel") } else { ("(i)", "reduction") };
        let (mut init, mut old) = (format!("%t{like}"), if rng.bool() || !is_square[like] { "%old" } else { "%seven" });
        if is_square[like] && rng.bool() {
            let sizes = if size == "?" { format!("%size{n}, %size{n}") } else { String::new() };
            writeln!(text, "%size{n} = tensor.dim {init}, %zero : {ty}\n%e{n} = tensor.empty({sizes}) : {ty}").unwrap();
            (init, old) = (format!("%e{n}"), "%x");
        }
        let block = match rng.u8(..5) {
            0 if is_square[like] => "linalg.yield %x : i32".to_owned(),
            _ => format!(
                "%index = linalg.index {} : index
                 %i = arith.index_cast %index : index to i32
                 %0 = arith.muli {old}, %seven : i32
                 %1 = arith.subi %0, %x : i32
                 %2 = arith.muli %y, %i : i32
                 %3 = arith.xori %1, %2 : i32
                 linalg.yield %3 : i32",
                rng.u8(..2)
            ),
        };
        let maps = [x_map, y_map, map].map(|map| format!("affine_map<(i, j) -> {map}>")).join(", ");
        writeln!(
            text,
            "%t{n} = linalg.generic {{indexing_maps = [{maps}], iterator_types = [\"parallel\", \"{kind}\"]}}
               ins(%t{}, %t{} : {x}, {y}) outs({init} : {ty}) {{ ^bb0(%x: i32, %y: i32, %old: i32): {block} }} -> {ty}",
            inputs[0], inputs[1]
        )
        .unwrap();
        is_square.push(is_square[like]);
    }
    for (index, n) in [rng.usize(4..13), 13].into_iter().enumerate() {
        let ty = &types[usize::from(is_square[n])];
        writeln!(text, "%shown{index} = tensor.cast %t{n} : {ty} to tensor<*xi32>").unwrap();
        writeln!(text, "call @printMemrefI32(%shown{index}) : (tensor<*xi32>) -> ()").unwrap();
    }
    text + "return }\n"
}

#[test]
fn fusion_and_reuse_change_no_element() {
    const GRAPHS: usize = 16;
    let rng = &mut Rng::with_seed(1);
    let graphs: String = (0..GRAPHS).map(|name| random_graph(rng, name)).collect();
    let calls: String = (0..GRAPHS).map(|name| format!("call @graph{name}() : () -> ()\n")).collect();
    let module =
        format!("func.func private @printMemrefI32(tensor<*xi32>)\n{graphs}func.func @main() {{ {calls} return }}");
    let fused = terrace(&["opt", "--linalg-fuse-elementwise-ops"], &module).output();
    assert!(fused.matches("linalg.generic").count() < module.matches("linalg.generic").count() * 9 / 10);
    let elements = |level| -> Vec<_> {
        let printed = terrace(&["run", level], &module).output();
        printed.lines().filter(|line| !line.contains("base@")).map(String::from).collect()
    };
    assert_eq!(elements("-O2"), elements("-O0"));
}

/// Prints a hash of the bits of a product whose sums are not exact.
const INEXACT_PRODUCT: &str = r#"
!m = memref<300x300xf32>
func.func @main() {
  %a = memref.alloc() : !m
  %c = memref.alloc() : !m
  affine.for %i = 0 to 300 {
    affine.for %j = 0 to 300 {
      %index = affine.apply affine_map<(i, j) -> (i * 7 + j * 3 + 1)>(%i, %j)
      %whole = arith.index_cast %index : index to i32
      %real = arith.sitofp %whole : i32 to f32
      %root = math.sqrt %real : f32
      affine.store %root, %a[%i, %j] : !m
      affine.store %real, %c[%i, %j] : !m
    }
  }
  linalg.matmul ins(%a, %a : !m, !m) outs(%c : !m)
  %zero = arith.constant 0 : i32
  %factor = arith.constant 31 : i32
  %hash = affine.for %i = 0 to 90000 iter_args(%before = %zero) -> i32 {
    %element = affine.load %c[%i floordiv 300, %i mod 300] : !m
    %bits = arith.bitcast %element : f32 to i32
    %scaled = arith.muli %before, %factor : i32
    %next = arith.addi %scaled, %bits : i32
    affine.yield %next : i32
  }
  vector.print %hash : i32
  return
}"#;

#[test]
fn a_sum_depends_on_neither_threads_nor_back_end_and_strict_fp_keeps_its_order() {
    let hash =
        |flag, threads| finish(binary().args(["run", flag]).env("TERRACE_THREADS", threads), INEXACT_PRODUCT).output();
    let (library, loops) = (hash("-O2", "1"), hash("-O0", "1"));
    assert_eq!(hash("-O2", "7"), library);
    assert_eq!(hash("--backend=llvm", "2"), library);
    assert_eq!(hash("--strict-fp", "2"), loops);
    assert_ne!(library, loops, "the order of the sums must show in the hash");
}
