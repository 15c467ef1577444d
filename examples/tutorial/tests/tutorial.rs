//! What `docs/tutorial.md` shows is what the code is and does.

use std::process::Command;

use terrace::ir::Result;
use terrace::jit::{Module, Options};

const TUTORIAL: &str = include_str!("../../../docs/tutorial.md");
const PROGRAM: &str = include_str!("../weighted.mlir");

#[test]
fn the_program_runs() -> Result<()> {
    let (ctx, registry) = terrace_tutorial::setup();
    let module = terrace::parse(&ctx, "weighted.mlir", PROGRAM)?;
    let module = Module::compile(&ctx, &registry, module, Options::default())?;
    let (values, weights) = ([1.0, 2.0, 3.0, 4.0], [1000.0, 100.0, 10.0, 1.0]);
    // SAFETY: the function reads four numbers from each slice.
    let sum: f64 = unsafe { module.function("weighted")?.call((&values, &weights)) }?;
    assert_eq!(sum, 1234.0);
    Ok(())
}

#[test]
fn each_op_is_lowered_to_what_it_means() -> Result<()> {
    let text = "func.func @f(%values: memref<?xf64>) -> f64 {
      %read = arr.read %values : !arr.array<3>
      %reversed = arr.reverse %read : !arr.array<3>
      %two = arr.fill(2.0) : !arr.array<3>
      %also = arr.reverse %two : !arr.array<3>
      %four = arr.mul %two, %also : !arr.array<3>
      %product = arr.mul %read, %reversed : !arr.array<3>
      %scaled = arr.mul %four, %product : !arr.array<3>
      %sum = arr.sum %scaled : !arr.array<3>
      return %sum : f64
    }";
    let (ctx, registry) = terrace_tutorial::setup();
    let mut module = terrace::parse(&ctx, "ops.mlir", text)?;
    for passes in ["", "canonicalize"] {
        terrace::passes::Pipeline::parse(&registry, passes)?.run(&ctx, &mut module)?;
        let compiled = Module::compile(&ctx, &registry, module.clone(), Options::default())?;
        // SAFETY: the function reads three numbers.
        assert_eq!(unsafe { compiled.function("f")?.call((&[1.0, 2.0, 5.0],)) }, Ok(56.0));
    }
    let error = terrace::parse(&ctx, "empty.mlir", "func.func private @f(!arr.array<0>)").unwrap_err();
    assert!(error.message().contains("needs a length from 1 to 1024"), "{error}");
    Ok(())
}

#[test]
fn the_tutorial_quotes_the_code_and_its_output() {
    let inline = ["weighted.mlir", "--inline", "--keep-names"];
    let output =
        Command::new(env!("CARGO_BIN_EXE_arr-opt")).current_dir(env!("CARGO_MANIFEST_DIR")).args(inline).output();
    let sources = [
        include_str!("../src/lib.rs"),
        include_str!("../src/dialect.rs"),
        include_str!("../src/simplify.rs"),
        include_str!("../src/lowering.rs"),
        include_str!("../src/bin/arr-opt.rs"),
        include_str!("tutorial.rs"),
        PROGRAM,
        &String::from_utf8(output.unwrap().stdout).unwrap(),
    ]
    .concat();
    let words = |text: &str| Vec::from_iter(text.split_whitespace()).join(" ");
    let blocks = TUTORIAL.split("```").skip(1).step_by(2);
    let quoted: Vec<_> = blocks.filter_map(|block| block.strip_prefix("rust").or(block.strip_prefix("mlir"))).collect();
    assert!(quoted.len() > 5);
    quoted.into_iter().for_each(|block| assert!(words(&sources).contains(&words(block)), "not in the code: {block}"));
}
