// TEST: opt --canonicalize=test-convergence --cse
// Ops on tensors are merged and erased; those on memrefs stay, unless they have nothing to do.
func.func @effects(%t: tensor<4xf32>, %m: memref<4xf32>, %none: memref<0xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  %0 = linalg.exp ins(%t : tensor<4xf32>) outs(%t : tensor<4xf32>) -> tensor<4xf32>
  %1 = linalg.exp ins(%t : tensor<4xf32>) outs(%t : tensor<4xf32>) -> tensor<4xf32>
  %2 = linalg.log ins(%t : tensor<4xf32>) outs(%t : tensor<4xf32>) -> tensor<4xf32>
  linalg.exp ins(%m : memref<4xf32>) outs(%m : memref<4xf32>)
  linalg.exp ins(%m : memref<4xf32>) outs(%m : memref<4xf32>)
  linalg.exp ins(%none : memref<0xf32>) outs(%none : memref<0xf32>)
  linalg.copy ins(%m : memref<4xf32>) outs(%m : memref<4xf32>)
  return %0, %1 : tensor<4xf32>, tensor<4xf32>
}
//> module {
//>   func.func @effects(%arg0: tensor<4xf32>, %arg1: memref<4xf32>, %arg2: memref<0xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
//>     %0 = linalg.exp ins(%arg0 : tensor<4xf32>) outs(%arg0 : tensor<4xf32>) -> tensor<4xf32>
//>     linalg.exp ins(%arg1 : memref<4xf32>) outs(%arg1 : memref<4xf32>)
//>     linalg.exp ins(%arg1 : memref<4xf32>) outs(%arg1 : memref<4xf32>)
//>     return %0, %0 : tensor<4xf32>, tensor<4xf32>
//>   }
//> }

// -----
func.func @sizes(%a: tensor<2x3xf32>, %b: tensor<?x5xf32>, %c: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %0 = linalg.matmul ins(%a, %b : tensor<2x3xf32>, tensor<?x5xf32>) outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}
//> module {
//>   func.func @sizes(%arg0: tensor<2x3xf32>, %arg1: tensor<?x5xf32>, %arg2: tensor<?x?xf32>) -> tensor<?x?xf32> {
//>     %cast = tensor.cast %arg1 : tensor<?x5xf32> to tensor<3x5xf32>
//>     %cast_0 = tensor.cast %arg2 : tensor<?x?xf32> to tensor<2x5xf32>
//>     %0 = linalg.matmul ins(%arg0, %cast : tensor<2x3xf32>, tensor<3x5xf32>) outs(%cast_0 : tensor<2x5xf32>) -> tensor<2x5xf32>
//>     %cast_1 = tensor.cast %0 : tensor<2x5xf32> to tensor<?x?xf32>
//>     return %cast_1 : tensor<?x?xf32>
//>   }
//> }

// -----
// A map needs equal shapes, so it keeps its cast.
func.func @memref_casts(%a: memref<4xf32>, %b: memref<?xf32>) {
  %0 = memref.cast %a : memref<4xf32> to memref<?xf32>
  linalg.copy ins(%0 : memref<?xf32>) outs(%b : memref<?xf32>)
  linalg.map { math.exp } ins(%0 : memref<?xf32>) outs(%b : memref<?xf32>)
  return
}
//> module {
//>   func.func @memref_casts(%arg0: memref<4xf32>, %arg1: memref<?xf32>) {
//>     %cast = memref.cast %arg0 : memref<4xf32> to memref<?xf32>
//>     linalg.copy ins(%arg0 : memref<4xf32>) outs(%arg1 : memref<?xf32>)
//>     linalg.map { math.exp } ins(%cast : memref<?xf32>) outs(%arg1 : memref<?xf32>)
//>     return
//>   }
//> }

// -----
func.func @fills(%x: f32, %y: f32, %t: tensor<2x3xf32>, %i: index) -> (f32, tensor<8xf32>, tensor<9xf32>) {
  %0 = linalg.fill ins(%x : f32) outs(%t : tensor<2x3xf32>) -> tensor<2x3xf32>
  %1 = tensor.extract %0[%i, %i] : tensor<2x3xf32>
  %2 = tensor.collapse_shape %0 [[0, 1]] : tensor<2x3xf32> into tensor<6xf32>
  %3 = tensor.pad %2 low[1] high[1] {
  ^bb0(%j: index):
    tensor.yield %x : f32
  } : tensor<6xf32> to tensor<8xf32>
  %4 = tensor.pad %2 low[1] high[2] {
  ^bb0(%j: index):
    tensor.yield %y : f32
  } : tensor<6xf32> to tensor<9xf32>
  return %1, %3, %4 : f32, tensor<8xf32>, tensor<9xf32>
}
//> module {
//>   func.func @fills(%arg0: f32, %arg1: f32, %arg2: tensor<2x3xf32>, %arg3: index) -> (f32, tensor<8xf32>, tensor<9xf32>) {
//>     %collapsed = tensor.collapse_shape %arg2 [[0, 1]] : tensor<2x3xf32> into tensor<6xf32>
//>     %0 = linalg.fill ins(%arg0 : f32) outs(%collapsed : tensor<6xf32>) -> tensor<6xf32>
//>     %1 = tensor.empty() : tensor<8xf32>
//>     %2 = linalg.fill ins(%arg0 : f32) outs(%1 : tensor<8xf32>) -> tensor<8xf32>
//>     %padded = tensor.pad %0 low[1] high[2] {
//>     ^bb0(%arg4: index):
//>       tensor.yield %arg1 : f32
//>     } : tensor<6xf32> to tensor<9xf32>
//>     return %arg0, %2, %padded : f32, tensor<8xf32>, tensor<9xf32>
//>   }
//> }

// -----
func.func @rearranged(%t: tensor<2x3xf32>, %a: tensor<2x4x3xf32>, %b: tensor<3x2x4xf32>, %c: tensor<3x4x2xf32>) -> tensor<3x4x2xf32> {
  %0 = linalg.broadcast ins(%t : tensor<2x3xf32>) outs(%a : tensor<2x4x3xf32>) dimensions = [1]
  %1 = linalg.transpose ins(%0 : tensor<2x4x3xf32>) outs(%b : tensor<3x2x4xf32>) permutation = [2, 0, 1]
  %2 = linalg.transpose ins(%1 : tensor<3x2x4xf32>) outs(%c : tensor<3x4x2xf32>) permutation = [0, 2, 1]
  return %2 : tensor<3x4x2xf32>
}
//> module {
//>   func.func @rearranged(%arg0: tensor<2x3xf32>, %arg1: tensor<2x4x3xf32>, %arg2: tensor<3x2x4xf32>, %arg3: tensor<3x4x2xf32>) -> tensor<3x4x2xf32> {
//>     %0 = tensor.empty() : tensor<3x2xf32>
//>     %transposed = linalg.transpose ins(%arg0 : tensor<2x3xf32>) outs(%0 : tensor<3x2xf32>) permutation = [1, 0]
//>     %broadcasted = linalg.broadcast ins(%transposed : tensor<3x2xf32>) outs(%arg3 : tensor<3x4x2xf32>) dimensions = [1]
//>     return %broadcasted : tensor<3x4x2xf32>
//>   }
//> }

// -----
func.func @packed(%t: tensor<8xf32>, %p: tensor<2x4xf32>, %x: f32) -> tensor<8xf32> {
  %0 = linalg.pack %t padding_value(%x : f32) inner_dims_pos = [0] inner_tiles = [4] into %p : tensor<8xf32> -> tensor<2x4xf32>
  %1 = linalg.unpack %0 inner_dims_pos = [0] inner_tiles = [4] into %t : tensor<2x4xf32> -> tensor<8xf32>
  return %1 : tensor<8xf32>
}
//> module {
//>   func.func @packed(%arg0: tensor<8xf32>, %arg1: tensor<2x4xf32>, %arg2: f32) -> tensor<8xf32> {
//>     return %arg0 : tensor<8xf32>
//>   }
//> }
