//! Another crate's ops take part in bufferization.

use terrace::ir::decl::prelude::*;
use terrace::ir::{PrintOptions, print};
use terrace::passes::bufferize::Models;
use terrace::passes::{Pipeline, Registry};

static DIALECT: Dialect = Dialect { ops: &[OPS], ..Dialect::new("toy") };

ops! {
    /// A tensor with its elements in order.
    Sort = "toy.sort" {
        operands: { source: TENSOR },
        results: { result = same(source) },
        traits: [PURE],
        format: " $source%attrs : %type(source)",
    }

    /// Puts a buffer's elements in order.
    SortBuffer = "toy.sort_buffer" {
        operands: { buffer: MEMREF },
        effects: [Read(buffer), Write(buffer)],
        format: " $buffer%attrs : %type(buffer)",
    }

    /// The first element of a tensor or a memref.
    First = "toy.first" {
        operands: { source: ANY },
        results: { result = element_of(source) },
        traits: [EFFECTS_ON_BUFFERS],
        effects: [Read(source)],
        format: " $source%attrs : %type(source)",
    }
}

fn add(models: &mut Models) {
    models.add::<Sort>(
        |_, _, _, usage| {
            usage.update(0, 0);
            Some(())
        },
        |rewriter, op| {
            let buffer = rewriter.operand_buffer(op, 0);
            SortBuffer::build(rewriter, buffer);
            rewriter.replace_op(op, &[buffer]);
            Ok(())
        },
    );
}

#[test]
fn an_op_with_a_model_copies_only_what_is_read_later() {
    let (mut ctx, mut registry) = (terrace::context(), Registry::new());
    ctx.register(&DIALECT);
    registry.add_bufferizations(add);
    let text = "func.func @f(%t: tensor<4xi8>) -> (tensor<4xi8>, i8) {
                  %once = toy.sort %t : tensor<4xi8>
                  %twice = toy.sort %once : tensor<4xi8>
                  %first = toy.first %t : tensor<4xi8>
                  return %twice, %first : tensor<4xi8>, i8
                }";
    let mut module = terrace::parse(&ctx, "toy.mlir", text).unwrap();
    let passes =
        "one-shot-bufferize{bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map}";
    let mut pipeline = Pipeline::new();
    pipeline.add_text(&registry, passes).unwrap();
    pipeline.run(&ctx, &mut module).unwrap();
    let wanted = "module {
  func.func @f(%arg0: memref<4xi8>) -> (memref<4xi8>, i8) {
    %alloc = memref.alloc() {alignment = 64 : i64} : memref<4xi8>
    memref.copy %arg0, %alloc : memref<4xi8> to memref<4xi8>
    toy.sort_buffer %alloc : memref<4xi8>
    toy.sort_buffer %alloc : memref<4xi8>
    %0 = toy.first %arg0 : memref<4xi8>
    return %alloc, %0 : memref<4xi8>, i8
  }
}";
    assert_eq!(print(&ctx, &module, PrintOptions::default()).trim_end(), wanted);
}
