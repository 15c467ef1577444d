//! The output does not depend on the number of threads.

use crate::{binary, finish};

#[test]
fn output_is_the_same_at_any_thread_count() {
    // Each function declares a symbol, defines one under a shared stem, and needs an alias.
    let function = |n: usize| {
        let sums: String = (1..40).map(|i| format!("%v{i} = arith.addi %v{}, %v0 : index\n", i - 1)).collect();
        format!(
            "func.func @f{n}(%v0: index, %ok: i1) -> memref<?xf32> {{
               {sums}%size = affine.apply affine_map<(i) -> (i + {})>(%v39)
               cf.assert %ok, \"message {n}\"
               %m = memref.alloc(%size) : memref<?xf32>
               return %m : memref<?xf32>
             }}\n",
            n % 7
        )
    };
    let module: String = (0..240).map(function).collect();
    for passes in
        [&["--canonicalize", "--cse"][..], &["--lower-affine", "--convert-to-llvm", "--mlir-print-op-generic"]]
    {
        let on = |threads: &str| {
            finish(binary().arg("opt").args(passes).env("RAYON_NUM_THREADS", threads), &module).output()
        };
        assert!(on("1") == on("5"), "{passes:?}");
    }
}

#[test]
fn the_first_error_in_the_text_is_the_one_reported() {
    let function = |n: usize| {
        format!("func.func @f{n}() {{ {} }}\n", if n % 700 == 699 { "func.call @f0() : () -> ()" } else { "return" })
    };
    let module: String = (0..2100).map(function).collect();
    finish(binary().arg("opt").env("RAYON_NUM_THREADS", "5"), module).fails(1, "<stdin>:700:");
}
