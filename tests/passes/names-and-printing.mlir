// TEST: opt --keep-names --canonicalize --cse
// A folded value hands its name on, and the user's names win over those that ops suggest.
func.func @folded(%input: i32, %arg7: i32) -> (i32, i32, i32) {
  %0 = arith.constant 5 : i32
  %two = arith.constant 2 : i32
  %seven = arith.addi %0, %two : i32
  %c5_i32 = arith.muli %input, %0 : i32
  %low, %high = arith.mului_extended %arg7, %seven : i32
  return %c5_i32, %low, %high : i32, i32, i32
}
//> module {
//>   func.func @folded(%input: i32, %arg0: i32) -> (i32, i32, i32) {
//>     %c5_i32_0 = arith.constant 5 : i32
//>     %seven = arith.constant 7 : i32
//>     %c5_i32 = arith.muli %input, %c5_i32_0 : i32
//>     %low, %high = arith.mului_extended %arg0, %seven : i32
//>     return %c5_i32, %low, %high : i32, i32, i32
//>   }
//> }

// -----
// TEST: opt --keep-names --convert-scf-to-cf --convert-to-llvm --reconcile-unrealized-casts
func.func @lowered(%count: index, %start: f32) -> (f32, f32) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %pair:2 = scf.for %i = %zero to %count step %one iter_args(%a = %start, %b = %start) -> (f32, f32) {
    %sum = arith.addf %a, %b : f32
    scf.yield %b, %sum : f32, f32
  }
  return %pair#0, %pair#1 : f32, f32
}
//> module {
//>   llvm.func @lowered(%count: i64, %start: f32) -> !llvm.struct<(f32, f32)> {
//>     %zero = llvm.mlir.constant(0 : index) : i64
//>     %one = llvm.mlir.constant(1 : index) : i64
//>     llvm.br ^bb1(%zero, %start, %start : i64, f32, f32)
//>   ^bb1(%i: i64, %a: f32, %b: f32):  // 2 preds: ^bb0, ^bb2
//>     %0 = llvm.icmp "slt" %i, %count : i64
//>     llvm.cond_br %0, ^bb2, ^bb3
//>   ^bb2:  // pred: ^bb1
//>     %sum = llvm.fadd %a, %b : f32
//>     %1 = llvm.add %i, %one : i64
//>     llvm.br ^bb1(%1, %b, %sum : i64, f32, f32)
//>   ^bb3:  // pred: ^bb1
//>     %2 = llvm.mlir.poison : !llvm.struct<(f32, f32)>
//>     %3 = llvm.insertvalue %a, %2[0] : !llvm.struct<(f32, f32)>
//>     %4 = llvm.insertvalue %b, %3[1] : !llvm.struct<(f32, f32)>
//>     llvm.return %4 : !llvm.struct<(f32, f32)>
//>   }
//> }

// -----
// TEST: opt --mlir-use-nameloc-as-prefix
func.func @located(%a: i32 loc("my input")) -> i32 {
  %0 = arith.addi %a, %a : i32 loc("twice")
  %1 = arith.addi %0, %0 : i32 loc("twice")
  return %1 : i32
}
//> module {
//>   func.func @located(%my_input: i32) -> i32 {
//>     %twice = arith.addi %my_input, %my_input : i32
//>     %twice_0 = arith.addi %twice, %twice : i32
//>     return %twice_0 : i32
//>   }
//> }

// -----
// TEST: opt --mlir-print-unique-ssa-ids --mlir-print-elementsattrs-with-hex-if-larger=2 --mlir-elide-resource-strings-if-larger=16
func.func private @first(%a: i8) attributes {hex = dense<[1, 2, 3]> : tensor<3xi8>} {
  return
}
func.func private @second(%a: i8) attributes {long = dense_resource<long> : tensor<3xi8>, short = dense_resource<short> : tensor<2xi8>} {
  return
}
{-# dialect_resources: { builtin: { long: "0x01000000010203", short: "0x010000000102" } } #-}
//> module {
//>   func.func private @first(%arg1: i8) attributes {hex = dense<"0x010203"> : tensor<3xi8>} {
//>     return
//>   }
//>   func.func private @second(%arg0: i8) attributes {long = dense_resource<long> : tensor<3xi8>, short = dense_resource<short> : tensor<2xi8>} {
//>     return
//>   }
//> }
//>
//> {-#
//>   dialect_resources: {
//>     builtin: {
//>       short: "0x010000000102"
//>     }
//>   }
//> #-}
