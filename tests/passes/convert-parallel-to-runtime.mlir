// TEST: opt --convert-parallel-to-runtime
// Only the rows are handed out, so the inner loop keeps its bounds. Both buffers are allocated outside every loop.
func.func @rows(%n: index, %x: f32) {
  scf.for %round = %n to %n step %n {
    scf.forall (%i, %j) in (%n, 3) {
      %cell = memref.alloca() : memref<f32>
      memref.store %x, %cell[] : memref<f32>
    }
  }
  return
}
//> module {
//>   func.func @rows(%arg0: index, %arg1: f32) {
//>     %0 = llvm.mlir.constant(1 : i64) : i64
//>     %1 = llvm.alloca %0 x !llvm.struct<(f32)> : (i64) -> !llvm.ptr
//>     scf.for %arg2 = %arg0 to %arg0 step %arg0 {
//>       %c0 = arith.constant 0 : index
//>       %c0_0 = arith.constant 0 : index
//>       %c3 = arith.constant 3 : index
//>       %c1 = arith.constant 1 : index
//>       %c1_1 = arith.constant 1 : index
//>       %c0_2 = arith.constant 0 : index
//>       %2 = arith.subi %arg0, %c0 : index
//>       %3 = arith.cmpi slt, %c0, %arg0 : index
//>       %4 = arith.select %3, %2, %c0_2 : index
//>       %c3_3 = arith.constant 3 : index
//>       %c0_4 = arith.constant 0 : index
//>       %c10001 = arith.constant 10001 : index
//>       %5 = arith.subi %arg0, %c0 : index
//>       %6 = arith.maxsi %5, %c0_4 : index
//>       %c1_5 = arith.constant 1 : index
//>       %c0_6 = arith.constant 0 : index
//>       %7 = arith.addi %6, %c0_6 : index
//>       %8 = arith.divui %7, %c1_5 : index
//>       %9 = arith.minsi %8, %c10001 : index
//>       %10 = arith.muli %c3_3, %9 : index
//>       %11 = arith.minsi %10, %c10001 : index
//>       %12 = arith.subi %c3, %c0_0 : index
//>       %13 = arith.maxsi %12, %c0_4 : index
//>       %c1_7 = arith.constant 1 : index
//>       %c0_8 = arith.constant 0 : index
//>       %14 = arith.addi %13, %c0_8 : index
//>       %15 = arith.divui %14, %c1_7 : index
//>       %16 = arith.minsi %15, %c10001 : index
//>       %17 = arith.muli %11, %16 : index
//>       %18 = arith.minsi %17, %c10001 : index
//>       %c10000 = arith.constant 10000 : index
//>       %19 = arith.cmpi sle, %18, %c10000 : index
//>       %20 = llvm.getelementptr %1[0, 0] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(f32)>
//>       llvm.store %arg1, %20 : f32, !llvm.ptr
//>       %21 = arith.index_cast %4 : index to i64
//>       scf.if %19 {
//>         %c0_i64 = arith.constant 0 : i64
//>         %22 = arith.cmpi sgt, %21, %c0_i64 : i64
//>         scf.if %22 {
//>           func.call @rows_parallel(%1, %c0_i64, %21) : (!llvm.ptr, i64, i64) -> ()
//>         }
//>       } else {
//>         %f = func.constant @rows_parallel : (!llvm.ptr, i64, i64) -> ()
//>         %22 = builtin.unrealized_conversion_cast %f : (!llvm.ptr, i64, i64) -> () to !llvm.ptr
//>         llvm.call @terrace_parallel_for(%21, %22, %1) : (i64, !llvm.ptr, !llvm.ptr) -> ()
//>       }
//>     }
//>     return
//>   }
//>   func.func private @rows_parallel(%arg0: !llvm.ptr, %arg1: i64, %arg2: i64) {
//>     %c0 = arith.constant 0 : index
//>     %c3 = arith.constant 3 : index
//>     %c1 = arith.constant 1 : index
//>     %0 = llvm.getelementptr %arg0[0, 0] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(f32)>
//>     %1 = llvm.load %0 : !llvm.ptr -> f32
//>     %2 = arith.index_cast %arg1 : i64 to index
//>     %3 = arith.index_cast %arg2 : i64 to index
//>     %alloca = memref.alloca() : memref<f32>
//>     %c1_0 = arith.constant 1 : index
//>     scf.for %arg3 = %2 to %3 step %c1_0 {
//>       scf.for %arg4 = %c0 to %c3 step %c1 {
//>         memref.store %1, %alloca[] : memref<f32>
//>       }
//>     }
//>     return
//>   }
//>   llvm.func @terrace_parallel_for(i64, !llvm.ptr, !llvm.ptr)
//> }

// -----
func.func @tiny(%m: memref<4xindex>) {
  scf.forall (%i) in (4) {
    memref.store %i, %m[%i] : memref<4xindex>
  }
  return
}
//> module {
//>   func.func @tiny(%arg0: memref<4xindex>) {
//>     %c0 = arith.constant 0 : index
//>     %c4 = arith.constant 4 : index
//>     %c1 = arith.constant 1 : index
//>     scf.for %arg1 = %c0 to %c4 step %c1 {
//>       memref.store %arg1, %arg0[%arg1] : memref<4xindex>
//>     }
//>     return
//>   }
//> }

// -----
// The order of these additions shows in the sum.
func.func @strict_sum(%n: index, %end: index, %x: f32) -> f32 {
  %r = scf.parallel (%i) = (%n) to (%end) step (%n) init (%x) -> f32 {
    scf.reduce(%x : f32) {
    ^bb0(%a: f32, %b: f32):
      %sum = arith.addf %a, %b : f32
      scf.reduce.return %sum : f32
    }
  }
  return %r : f32
}
//> module {
//>   func.func @strict_sum(%arg0: index, %arg1: index, %arg2: f32) -> f32 {
//>     %0 = scf.for %arg3 = %arg0 to %arg1 step %arg0 iter_args(%arg4 = %arg2) -> (f32) {
//>       %1 = arith.addf %arg4, %arg2 : f32
//>       scf.yield %1 : f32
//>     }
//>     return %0 : f32
//>   }
//> }

// -----
func.func private @printNewline()
func.func @report() {
  call @printNewline() : () -> ()
  return
}
func.func @prints(%n: index) {
  scf.forall (%i) in (%n) {
    func.call @report() : () -> ()
  }
  return
}
//> module {
//>   func.func private @printNewline()
//>   func.func @report() {
//>     call @printNewline() : () -> ()
//>     return
//>   }
//>   func.func @prints(%arg0: index) {
//>     %c0 = arith.constant 0 : index
//>     %c1 = arith.constant 1 : index
//>     scf.for %arg1 = %c0 to %arg0 step %c1 {
//>       func.call @report() : () -> ()
//>     }
//>     return
//>   }
//> }
