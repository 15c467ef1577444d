// TEST: run --upgrade
// What has changed above the LLVM dialect since MLIR 16.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %zero = arith.constant 0.0 : f32
  %a = arith.constant dense<[[1.0, -2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %zeros = arith.constant dense<0.0> : tensor<2x2xf32>
  %product = linalg.matmul_transpose_b ins(%a, %a : tensor<2x2xf32>, tensor<2x2xf32>) outs(%zeros : tensor<2x2xf32>) -> tensor<2x2xf32>
  %sum = linalg.elemwise_binary {fun = #linalg.binary_fn<add>} ins(%product, %a : tensor<2x2xf32>, tensor<2x2xf32>) outs(%zeros : tensor<2x2xf32>) -> tensor<2x2xf32>
  %clamped = linalg.map ins(%sum : tensor<2x2xf32>) outs(%zeros : tensor<2x2xf32>) (%x: f32) {
    %0 = arith.maxf %x, %zero : f32
    linalg.yield %0 : f32
  }
  %buffer = bufferization.to_memref %clamped : memref<2x2xf32>
  %flat = memref.collapse_shape %buffer [[0, 1]] : memref<2x2xf32> into memref<4xf32>
  %lanes = vector.load %flat[%c0] : memref<4xf32>, vector<4xf32>
  vector.print %lanes : vector<4xf32>
  %most = vector.reduction <maxf>, %lanes : vector<4xf32> into f32
  %splat = vector.splat %most : vector<2xf32>
  %lane = vector.extractelement %splat[%c1 : index] : vector<2xf32>
  vector.print %lane : f32
  %cells = memref.alloc() : memref<2xindex>
  scf.foreach_thread (%i) in (%c2) {
    memref.store %i, %cells[%i] : memref<2xindex>
  }
  %column = memref.expand_shape %cells [[0, 1]] : memref<2xindex> into memref<2x1xindex>
  %last = memref.load %column[%c1, %c0] : memref<2x1xindex>
  vector.print %last : index
  return
}
//> ( 6, 0, 0, 29 )
//> 29
//> 1
