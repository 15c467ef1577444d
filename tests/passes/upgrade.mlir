// TEST: opt --upgrade
func @vectors(%m: memref<?xf32>, %i: index, %v: vector<2x4xi8>) {
  %0 = vector.transfer_read %m[%i] : memref<?xf32>, vector<4xf32>
  vector.transfer_write %0, %m[%i] {masked = [false]} : vector<4xf32>, memref<?xf32>
  %1 = vector.multi_reduction #vector.kind<max>, %v [1] : vector<2x4xi8> to vector<2xi8>
  return
}
//> module {
//>   func.func @vectors(%arg0: memref<?xf32>, %arg1: index, %arg2: vector<2x4xi8>) {
//>     %cst = arith.constant 0.000000e+00 : f32
//>     %0 = vector.transfer_read %arg0[%arg1], %cst : memref<?xf32>, vector<4xf32>
//>     vector.transfer_write %0, %arg0[%arg1] {in_bounds = [true]} : vector<4xf32>, memref<?xf32>
//>     %cst_0 = arith.constant dense<-128> : vector<2xi8>
//>     %1 = vector.multi_reduction <maxsi>, %arg2, %cst_0 [1] : vector<2x4xi8> to vector<2xi8>
//>     return
//>   }
//> }

// -----
// Views and typed pointers stay. A utility for one rank gets its C interface.
func @print_memref_1d_f32(memref<?xf32>)
func @kept(!linalg.view<?xf32>, !llvm<"%node = type <{ i8, <4 x half> }> addrspace(1)*">)
llvm.func @by_value(!llvm.ptr<struct<(i64, float)>> {llvm.byval}, !llvm.vec<? x 4 x ptr<i8>>)
//> module {
//>   func.func private @printMemref1dF32(memref<?xf32>) attributes {llvm.emit_c_interface}
//>   func.func private @kept(!linalg.view<?xf32>, !llvm.ptr<struct<"node", packed (i8, vector<4xf16>)>, 1>)
//>   llvm.func @by_value(!llvm.ptr<struct<(i64, f32)>> {llvm.byval = !llvm.struct<(i64, f32)>}, vector<[4]x!llvm.ptr<i8>>)
//> }

// -----
"module"() ({
  "func"() ({
  ^bb0(%c: i1, %x: i32):
    "std.cond_br"(%c, %x)[^bb1, ^bb2] {operand_segment_sizes = dense<[1, 1, 0]> : vector<3xi32>} : (i1, i32) -> ()
  ^bb1(%y: i32):
    "std.br"()[^bb2] : () -> ()
  ^bb2:
    "std.return"() : () -> ()
  }) {sym_name = "generic", type = (i1, i32) -> ()} : () -> ()
  "module_terminator"() : () -> ()
}) : () -> ()
//> module {
//>   func.func @generic(%arg0: i1, %arg1: i32) {
//>     cf.cond_br %arg0, ^bb1(%arg1 : i32), ^bb2
//>   ^bb1(%0: i32):  // pred: ^bb0
//>     cf.br ^bb2
//>   ^bb2:  // 2 preds: ^bb0, ^bb1
//>     return
//>   }
//> }

// -----
// TEST: opt --llvm-make-pointers-opaque
llvm.func @printf(!llvm.ptr<i8>, ...) -> i32
llvm.func @typed(%n: i64) {
  %0 = llvm.alloca %n x f32 : (i64) -> !llvm.ptr<f32>
  llvm.intr.lifetime.start 4, %0 : !llvm.ptr<f32>
  %1 = llvm.getelementptr %0[1] : (!llvm.ptr<f32>) -> !llvm.ptr<f32>
  %2 = llvm.bitcast %1 : !llvm.ptr<f32> to !llvm.ptr<i8>
  %3 = llvm.mlir.null : !llvm.ptr<i8, 1>
  %4 = llvm.call @printf(%2, %3) : (!llvm.ptr<i8>, !llvm.ptr<i8, 1>) -> i32
  llvm.return
}
//> module {
//>   llvm.func @printf(!llvm.ptr, ...) -> i32
//>   llvm.func @typed(%arg0: i64) {
//>     %0 = llvm.alloca %arg0 x f32 : (i64) -> !llvm.ptr
//>     llvm.intr.lifetime.start %0 : !llvm.ptr
//>     %1 = llvm.getelementptr %0[1] : (!llvm.ptr) -> !llvm.ptr, f32
//>     %2 = llvm.mlir.zero : !llvm.ptr<1>
//>     %3 = llvm.call @printf(%1, %2) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, !llvm.ptr<1>) -> i32
//>     llvm.return
//>   }
//> }
