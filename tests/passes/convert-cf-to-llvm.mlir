// TEST: opt --convert-cf-to-llvm
// Of two cases with one value, the first is kept.
func.func @branches(%c: i1, %k: ui8, %n: index) -> index {
  cf.cond_br %c weights([3, 1]), ^pick, ^out(%n : index)
^pick:
  cf.switch %k : ui8, [default: ^again, 200: ^out(%n : index), 200: ^again]
^again:
  cf.br ^pick {note}
^out(%r: index):
  return %r : index
}
//> module {
//>   func.func @branches(%arg0: i1, %arg1: ui8, %arg2: index) -> index {
//>     %0 = builtin.unrealized_conversion_cast %arg1 : ui8 to i8
//>     %1 = builtin.unrealized_conversion_cast %arg2 : index to i64
//>     llvm.cond_br %arg0 weights([3, 1]), ^bb1, ^bb3(%1 : i64)
//>   ^bb1:  // 2 preds: ^bb0, ^bb2
//>     llvm.switch %0 : i8, ^bb2 [
//>       -56: ^bb3(%1 : i64)
//>     ]
//>   ^bb2:  // pred: ^bb1
//>     llvm.br ^bb1 {note}
//>   ^bb3(%2: i64):  // 2 preds: ^bb0, ^bb1
//>     %3 = builtin.unrealized_conversion_cast %2 : i64 to index
//>     return %3 : index
//>   }
//> }

// -----
func.func @asserts(%c: i1, %d: i1) {
  cf.assert %c, "a"
  cf.assert %d, "b"
  return
}
//> module {
//>   llvm.mlir.global private constant @assert_msg_0(dense<[98, 0]> : tensor<2xi8>) {addr_space = 0 : i32} : !llvm.array<2 x i8>
//>   llvm.func @abort()
//>   llvm.func @puts(!llvm.ptr)
//>   llvm.mlir.global private constant @assert_msg(dense<[97, 0]> : tensor<2xi8>) {addr_space = 0 : i32} : !llvm.array<2 x i8>
//>   func.func @asserts(%arg0: i1, %arg1: i1) {
//>     llvm.cond_br %arg0, ^bb1, ^bb3
//>   ^bb1:  // pred: ^bb0
//>     llvm.cond_br %arg1, ^bb2, ^bb4
//>   ^bb2:  // pred: ^bb1
//>     return
//>   ^bb3:  // pred: ^bb0
//>     %0 = llvm.mlir.addressof @assert_msg : !llvm.ptr
//>     %1 = llvm.getelementptr %0[0] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<2 x i8>
//>     llvm.call @puts(%1) : (!llvm.ptr) -> ()
//>     llvm.call @abort() : () -> ()
//>     llvm.unreachable
//>   ^bb4:  // pred: ^bb1
//>     %2 = llvm.mlir.addressof @assert_msg_0 : !llvm.ptr
//>     %3 = llvm.getelementptr %2[0] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<2 x i8>
//>     llvm.call @puts(%3) : (!llvm.ptr) -> ()
//>     llvm.call @abort() : () -> ()
//>     llvm.unreachable
//>   }
//> }

// -----
func.func @inside_a_conditional(%c: i1) {
  scf.if %c {
    cf.assert %c, "a" // error: cannot become branches inside 'scf.if'
  }
  return
}
