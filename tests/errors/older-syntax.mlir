// TEST: opt
func @f() {  // error: 'func' is older MLIR syntax
  return
}

// -----
func.func @f(%x: i32) {
  %0 = addi %x, %x : i32  // error: 'addi' is older MLIR syntax
  return
}

// -----
llvm.func @f(!llvm.i64)  // error: the type '!llvm.i64' is older MLIR syntax

// -----
#map = (i) -> (i + 1)  // error: without 'affine_map<...>' or 'affine_set<...>' is older MLIR syntax

// -----
func.func @f(%m: memref<4xf32>) {
  %0 = memref.expand_shape %m [[0, 1]] : memref<4xf32> into memref<2x2xf32>  // error: this form of 'memref.expand_shape' is older
  return
}

// -----
// TEST: opt --upgrade
// Errors are on the lines that the user wrote, although ops are added above them.
func @f(%m: memref<?xf32>) -> i32 {
  %0 = dim %m, 0 : memref<?xf32>
  %1 = dim %m, 0 : memref<?xf32>
  return %1 : index  // error: 'func.return'
}
