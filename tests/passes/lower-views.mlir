// TEST: opt --linalg-lower-to-loops
func.func @product(%a: !linalg.view<?x?xi32>, %x: !linalg.view<?xi32>, %y: !linalg.view<?xi32>) {
  linalg.matvec(%a, %x, %y) : !linalg.view<?x?xi32>, !linalg.view<?xi32>, !linalg.view<?xi32>
  return
}
//> module {
//>   func.func @product(%arg0: !linalg.view<?x?xi32>, %arg1: !linalg.view<?xi32>, %arg2: !linalg.view<?xi32>) {
//>     %0 = linalg.dim %arg0, 0 : !linalg.view<?x?xi32>
//>     %1 = linalg.dim %arg0, 1 : !linalg.view<?x?xi32>
//>     %c0 = arith.constant 0 : index
//>     %c1 = arith.constant 1 : index
//>     scf.for %arg3 = %c0 to %0 step %c1 {
//>       scf.for %arg4 = %c0 to %1 step %c1 {
//>         %2 = linalg.load %arg0[%arg3, %arg4] : !linalg.view<?x?xi32>
//>         %3 = linalg.load %arg1[%arg4] : !linalg.view<?xi32>
//>         %4 = linalg.load %arg2[%arg3] : !linalg.view<?xi32>
//>         %5 = arith.muli %2, %3 : i32
//>         %6 = arith.addi %4, %5 : i32
//>         linalg.store %6, %arg2[%arg3] : !linalg.view<?xi32>
//>       }
//>     }
//>     return
//>   }
//> }

// -----
// TEST: opt --linalg-lower-to-llvm-dialect
// Only the call of the library takes the descriptors out of their values.
func.func @dot(%x: !linalg.view<?xf32>, %sum: !linalg.view<f32>) -> !linalg.view<?xf32> {
  %same = linalg.transpose %x (i) -> (i) : !linalg.view<?xf32>
  linalg.dot(%x, %same, %sum) : !linalg.view<?xf32>, !linalg.view<?xf32>, !linalg.view<f32>
  return %x : !linalg.view<?xf32>
}
//> module {
//>   llvm.func @linalg_dot_viewxf32_viewxf32_viewf32(!llvm.ptr, !llvm.ptr, !llvm.ptr) attributes {sym_visibility = "private"}
//>   llvm.func @dot(%arg0: !llvm.struct<(ptr, i64, array<1 x i64>, array<1 x i64>)>, %arg1: !llvm.struct<(ptr, i64, array<0 x i64>, array<0 x i64>)>) -> !llvm.struct<(ptr, i64, array<1 x i64>, array<1 x i64>)> {
//>     %0 = llvm.mlir.constant(1 : index) : i64
//>     %1 = llvm.alloca %0 x !llvm.struct<(ptr, i64, array<0 x i64>, array<0 x i64>)> : (i64) -> !llvm.ptr
//>     %2 = llvm.mlir.constant(1 : index) : i64
//>     %3 = llvm.alloca %2 x !llvm.struct<(ptr, i64, array<1 x i64>, array<1 x i64>)> : (i64) -> !llvm.ptr
//>     %4 = llvm.mlir.constant(1 : index) : i64
//>     %5 = llvm.alloca %4 x !llvm.struct<(ptr, i64, array<1 x i64>, array<1 x i64>)> : (i64) -> !llvm.ptr
//>     llvm.store %arg0, %5 : !llvm.struct<(ptr, i64, array<1 x i64>, array<1 x i64>)>, !llvm.ptr
//>     llvm.store %arg0, %3 : !llvm.struct<(ptr, i64, array<1 x i64>, array<1 x i64>)>, !llvm.ptr
//>     llvm.store %arg1, %1 : !llvm.struct<(ptr, i64, array<0 x i64>, array<0 x i64>)>, !llvm.ptr
//>     llvm.call @linalg_dot_viewxf32_viewxf32_viewf32(%5, %3, %1) : (!llvm.ptr, !llvm.ptr, !llvm.ptr) -> ()
//>     llvm.return %arg0 : !llvm.struct<(ptr, i64, array<1 x i64>, array<1 x i64>)>
//>   }
//> }

// -----
func.func private @linalg_fill_viewf32_f32(f32)
func.func @fill(%v: !linalg.view<f32>, %x: f32) {
  linalg.fill(%v, %x) : !linalg.view<f32>, f32  // error: needs '@linalg_fill_viewf32_f32' to be a function of the type
  return
}

// -----
// TEST: opt --canonicalize
func.func @identity(%x: !linalg.view<?x?xf32>) -> !linalg.view<?x?xf32> {
  %same = linalg.transpose %x (i, j) -> (i, j) : !linalg.view<?x?xf32>
  return %same : !linalg.view<?x?xf32>
}
//> module {
//>   func.func @identity(%arg0: !linalg.view<?x?xf32>) -> !linalg.view<?x?xf32> {
//>     return %arg0 : !linalg.view<?x?xf32>
//>   }
//> }

// -----
// TEST: opt --convert-views-to-memrefs
func.func @turn(%x: !linalg.view<?x?x?xf32>, %r: !linalg.range) -> !linalg.view<?x?x?xf32> {
  %turned = linalg.transpose %x (i, j, k) -> (j, k, i) : !linalg.view<?x?x?xf32>
  return %turned : !linalg.view<?x?x?xf32>
}
//> module {
//>   func.func @turn(%arg0: memref<?x?x?xf32, strided<[?, ?, ?], offset: ?>>, %arg1: vector<3xindex>) -> memref<?x?x?xf32, strided<[?, ?, ?], offset: ?>> {
//>     %transpose = memref.transpose %arg0 (d0, d1, d2) -> (d2, d0, d1) : memref<?x?x?xf32, strided<[?, ?, ?], offset: ?>> to memref<?x?x?xf32, strided<[?, ?, ?], offset: ?>>
//>     return %transpose : memref<?x?x?xf32, strided<[?, ?, ?], offset: ?>>
//>   }
//> }
