//! What can be checked of GPU programs without a GPU. The generated programs are left in `target/tmp/gpu`, from where
//! `cargo xtask gpu` takes them.

use std::path::Path;

use crate::gpu_programs::{math_program, matmul_corner, matrix_kernels, matrix_program};
use crate::{binary, finish, terrace};

const PTX: [&str; 5] = ["build", "--emit", "ptx", "--cpu", "sm_90"];

fn read(path: &str) -> String {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap()
}

fn keep(name: &str, program: &str) {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("gpu");
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join(name), program).unwrap();
}

#[test]
fn every_matrix_instruction_reaches_ptx() {
    let kernels = matrix_kernels(&terrace::context());
    let program = matrix_program(&kernels);
    keep("matrices.mlir", &program);
    let ptx = terrace(&PTX, &program).output();
    let entries: Vec<_> = ptx.split(".entry ").skip(1).collect();
    assert_eq!((kernels.len(), entries.len()), (78 + 68, 78 + 68));
    for (kernel, entry) in kernels.iter().zip(entries) {
        assert!(
            entry.split_whitespace().any(|word| word == kernel.instruction),
            "no {} in {entry}",
            kernel.instruction
        );
    }
}

#[test]
fn the_examples_reach_ptx() {
    let examples: [(_, &[_]); 3] = [
        ("vector-add", &[".target sm_90", ".entry main_kernel", "add.rn.f32"]),
        ("reduction", &["shfl.sync.bfly.b32", "bar.sync", "st.shared", "atom.global.add.u64"]),
        (
            "matmul",
            &["mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32", "ldmatrix.sync", "cp.async.cg", ".extern .shared"],
        ),
    ];
    for (name, instructions) in examples {
        let ptx = terrace(&PTX, read(&format!("examples/gpu/{name}.mlir"))).output();
        instructions.iter().for_each(|instruction| assert!(ptx.contains(instruction), "no {instruction} in {ptx}"));
        assert!(!ptx.contains(".local"), "{name} keeps values outside registers");
    }
}

#[test]
fn the_programs_for_hardware_reach_ptx() {
    let math = math_program(true);
    keep("math.mlir", &math);
    keep("matmul-corner.mlir", &matmul_corner(&read("examples/gpu/matmul.mlir")));
    assert!(terrace(&PTX, math).output().contains("fma.rn.f64"));
    let ptx = terrace(&PTX, read("examples/gpu/checks/warps.mlir")).output();
    for instruction in ["shfl.sync.up", "vote.sync.ballot", "bar.red.popc", "bar.warp.sync", "cp.async.ca", "vprintf"] {
        assert!(ptx.contains(instruction), "no {instruction} in {ptx}");
    }
}

#[test]
fn the_functions_of_kernels_agree_with_the_c_library() {
    let arguments = ["run", "-O0", "--pass-pipeline", "builtin.module(expand-elementary-functions)"];
    assert_eq!(terrace(&arguments, math_program(false)).output(), "all are close\n");
}

/// With a driver, hiding its devices takes the other way to the same error.
#[test]
fn a_launch_without_a_gpu_is_an_error_at_the_launch() {
    let program = "func.func @main() {
      %c1 = arith.constant 1 : index
      gpu.launch blocks(%a, %b, %c) in (%d = %c1, %e = %c1, %f = %c1) threads(%g, %h, %i) in (%j = %c1, %k = %c1, %l = %c1) {
        gpu.terminator
      }
      return
    }";
    for backend in ["cranelift", "llvm"] {
        let mut command = binary();
        command.args(["run", "--backend", backend]).env("CUDA_VISIBLE_DEVICES", "");
        finish(&mut command, program).fails(1, ":3:7: error: this needs a GPU");
    }
}
