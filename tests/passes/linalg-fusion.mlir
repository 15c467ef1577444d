// TEST: opt --linalg-fuse-elementwise-ops
// A diamond, a splat, a transposition and a size that is asked of a temporary.
func.func @chain(%x: tensor<?x4xf32>, %y: tensor<4x?xf32>) -> tensor<?x4xf32> {
  %zero = arith.constant 0 : index
  %row = arith.constant dense<2.0> : tensor<4xf32>
  %turned = linalg.transpose ins(%y : tensor<4x?xf32>) outs(%x : tensor<?x4xf32>) permutation = [1, 0]
  %size = tensor.dim %turned, %zero : tensor<?x4xf32>
  %empty = tensor.empty(%size) : tensor<?x4xf32>
  %twos = linalg.broadcast ins(%row : tensor<4xf32>) outs(%empty : tensor<?x4xf32>) dimensions = [0]
  %sum = linalg.add ins(%x, %turned : tensor<?x4xf32>, tensor<?x4xf32>) outs(%empty : tensor<?x4xf32>) -> tensor<?x4xf32>
  %twice = linalg.mul ins(%sum, %twos : tensor<?x4xf32>, tensor<?x4xf32>) outs(%empty : tensor<?x4xf32>) -> tensor<?x4xf32>
  %result = linalg.div ins(%sum, %twice : tensor<?x4xf32>, tensor<?x4xf32>) outs(%sum : tensor<?x4xf32>) -> tensor<?x4xf32>
  return %result : tensor<?x4xf32>
}
//> #map = affine_map<(d0, d1) -> (d0, d1)>
//> #map1 = affine_map<(d0, d1) -> (d1, d0)>
//> module {
//>   func.func @chain(%arg0: tensor<?x4xf32>, %arg1: tensor<4x?xf32>) -> tensor<?x4xf32> {
//>     %c0 = arith.constant 0 : index
//>     %dim = tensor.dim %arg0, %c0 : tensor<?x4xf32>
//>     %0 = tensor.empty(%dim) : tensor<?x4xf32>
//>     %1 = linalg.generic {indexing_maps = [#map, #map1, #map], iterator_types = ["parallel", "parallel"]} ins(%arg0, %arg1 : tensor<?x4xf32>, tensor<4x?xf32>) outs(%0 : tensor<?x4xf32>) {
//>     ^bb0(%in: f32, %in_0: f32, %out: f32):
//>       %2 = arith.addf %in, %in_0 : f32
//>       %cst = arith.constant 2.000000e+00 : f32
//>       %3 = arith.mulf %2, %cst : f32
//>       %4 = arith.divf %2, %3 : f32
//>       linalg.yield %4 : f32
//>     } -> tensor<?x4xf32>
//>     return %1 : tensor<?x4xf32>
//>   }
//> }

// -----

func.func @into_a_reduction(%x: tensor<3x4xf32>, %init: tensor<3xf32>) -> tensor<3xf32> {
  %exp = linalg.exp ins(%x : tensor<3x4xf32>) outs(%x : tensor<3x4xf32>) -> tensor<3x4xf32>
  %sums = linalg.reduce { arith.addf } ins(%exp : tensor<3x4xf32>) outs(%init : tensor<3xf32>) dimensions = [1]
  return %sums : tensor<3xf32>
}
//> #map = affine_map<(d0, d1) -> (d0, d1)>
//> #map1 = affine_map<(d0, d1) -> (d0)>
//> module {
//>   func.func @into_a_reduction(%arg0: tensor<3x4xf32>, %arg1: tensor<3xf32>) -> tensor<3xf32> {
//>     %0 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "reduction"]} ins(%arg0 : tensor<3x4xf32>) outs(%arg1 : tensor<3xf32>) {
//>     ^bb0(%in: f32, %out: f32):
//>       %1 = math.exp %in : f32
//>       %2 = arith.addf %out, %1 : f32
//>       linalg.yield %2 : f32
//>     } -> tensor<3xf32>
//>     return %0 : tensor<3xf32>
//>   }
//> }

// -----

// Nothing is computed twice, moved past a free, or taken from a contraction.
func.func @kept(%x: tensor<4xf32>, %m: tensor<4x4xf32>) -> (tensor<4xf32>, tensor<4xf32>, tensor<4x4xf32>, tensor<4x4xf32>, tensor<4xf32>) {
  %returned = linalg.exp ins(%x : tensor<4xf32>) outs(%x : tensor<4xf32>) -> tensor<4xf32>
  %0 = linalg.abs ins(%returned : tensor<4xf32>) outs(%x : tensor<4xf32>) -> tensor<4xf32>
  %repeated = linalg.log ins(%x : tensor<4xf32>) outs(%x : tensor<4xf32>) -> tensor<4xf32>
  %1 = linalg.broadcast ins(%repeated : tensor<4xf32>) outs(%m : tensor<4x4xf32>) dimensions = [0]
  %ones = arith.constant dense<1.0> : tensor<4x4xf32>
  %2 = linalg.matmul ins(%m, %ones : tensor<4x4xf32>, tensor<4x4xf32>) outs(%m : tensor<4x4xf32>) -> tensor<4x4xf32>
  %early = linalg.negf ins(%x : tensor<4xf32>) outs(%0 : tensor<4xf32>) -> tensor<4xf32>
  bufferization.dealloc_tensor %x : tensor<4xf32>
  %3 = linalg.abs ins(%early : tensor<4xf32>) outs(%early : tensor<4xf32>) -> tensor<4xf32>
  return %returned, %0, %1, %2, %3 : tensor<4xf32>, tensor<4xf32>, tensor<4x4xf32>, tensor<4x4xf32>, tensor<4xf32>
}
//> module {
//>   func.func @kept(%arg0: tensor<4xf32>, %arg1: tensor<4x4xf32>) -> (tensor<4xf32>, tensor<4xf32>, tensor<4x4xf32>, tensor<4x4xf32>, tensor<4xf32>) {
//>     %0 = linalg.exp ins(%arg0 : tensor<4xf32>) outs(%arg0 : tensor<4xf32>) -> tensor<4xf32>
//>     %1 = linalg.abs ins(%0 : tensor<4xf32>) outs(%arg0 : tensor<4xf32>) -> tensor<4xf32>
//>     %2 = linalg.log ins(%arg0 : tensor<4xf32>) outs(%arg0 : tensor<4xf32>) -> tensor<4xf32>
//>     %broadcasted = linalg.broadcast ins(%2 : tensor<4xf32>) outs(%arg1 : tensor<4x4xf32>) dimensions = [0]
//>     %cst = arith.constant dense<1.000000e+00> : tensor<4x4xf32>
//>     %3 = linalg.matmul ins(%arg1, %cst : tensor<4x4xf32>, tensor<4x4xf32>) outs(%arg1 : tensor<4x4xf32>) -> tensor<4x4xf32>
//>     %4 = linalg.negf ins(%arg0 : tensor<4xf32>) outs(%1 : tensor<4xf32>) -> tensor<4xf32>
//>     bufferization.dealloc_tensor %arg0 : tensor<4xf32>
//>     %5 = linalg.abs ins(%4 : tensor<4xf32>) outs(%4 : tensor<4xf32>) -> tensor<4xf32>
//>     return %0, %1, %broadcasted, %3, %5 : tensor<4xf32>, tensor<4xf32>, tensor<4x4xf32>, tensor<4x4xf32>, tensor<4xf32>
//>   }
//> }

// -----

// TEST: opt --linalg-reuse-inputs --one-shot-bufferize=bufferize-function-boundaries --canonicalize
// The second op writes over the first one's result. The last does not write over the caller's buffer.
func.func @reuse(%x: tensor<4xf32>, %y: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  %empty = tensor.empty() : tensor<4xf32>
  %0 = linalg.exp ins(%x : tensor<4xf32>) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
  %other = tensor.empty() : tensor<4xf32>
  %1 = linalg.abs ins(%0 : tensor<4xf32>) outs(%other : tensor<4xf32>) -> tensor<4xf32>
  %2 = linalg.log ins(%x : tensor<4xf32>) outs(%y : tensor<4xf32>) -> tensor<4xf32>
  %last = tensor.empty() : tensor<4xf32>
  %3 = linalg.abs ins(%2 : tensor<4xf32>) outs(%last : tensor<4xf32>) -> tensor<4xf32>
  return %1, %3 : tensor<4xf32>, tensor<4xf32>
}
//> module {
//>   func.func @reuse(%arg0: memref<4xf32, strided<[?], offset: ?>>, %arg1: memref<4xf32, strided<[?], offset: ?>>) -> (memref<4xf32>, memref<4xf32>) {
//>     %alloc = memref.alloc() {alignment = 64 : i64} : memref<4xf32>
//>     linalg.exp ins(%arg0 : memref<4xf32, strided<[?], offset: ?>>) outs(%alloc : memref<4xf32>)
//>     linalg.abs ins(%alloc : memref<4xf32>) outs(%alloc : memref<4xf32>)
//>     linalg.log ins(%arg0 : memref<4xf32, strided<[?], offset: ?>>) outs(%arg1 : memref<4xf32, strided<[?], offset: ?>>)
//>     %alloc_0 = memref.alloc() {alignment = 64 : i64} : memref<4xf32>
//>     linalg.abs ins(%arg1 : memref<4xf32, strided<[?], offset: ?>>) outs(%alloc_0 : memref<4xf32>)
//>     return %alloc, %alloc_0 : memref<4xf32>, memref<4xf32>
//>   }
//> }

// -----

// TEST: opt --linalg-fill-splats
// In the loop, only the init becomes a fill.
func.func @splats(%x: tensor<128x128xf32>) -> tensor<128x128xf32> {
  %zeros = arith.constant dense<0.0> : tensor<128x128xf32>
  %ones = arith.constant dense<1.0> : tensor<128x128xf32>
  %twos = arith.constant dense<2.0> : tensor<128x128xf32>
  %0 = linalg.add ins(%x, %ones : tensor<128x128xf32>, tensor<128x128xf32>) outs(%zeros : tensor<128x128xf32>) -> tensor<128x128xf32>
  %1 = affine.for %i = 0 to 9 iter_args(%y = %0) -> tensor<128x128xf32> {
    %2 = linalg.matmul ins(%y, %twos : tensor<128x128xf32>, tensor<128x128xf32>) outs(%zeros : tensor<128x128xf32>) -> tensor<128x128xf32>
    affine.yield %2 : tensor<128x128xf32>
  }
  return %1 : tensor<128x128xf32>
}
//> module {
//>   func.func @splats(%arg0: tensor<128x128xf32>) -> tensor<128x128xf32> {
//>     %cst = arith.constant dense<2.000000e+00> : tensor<128x128xf32>
//>     %0 = tensor.empty() : tensor<128x128xf32>
//>     %cst_0 = arith.constant 1.000000e+00 : f32
//>     %1 = linalg.fill ins(%cst_0 : f32) outs(%0 : tensor<128x128xf32>) -> tensor<128x128xf32>
//>     %2 = tensor.empty() : tensor<128x128xf32>
//>     %3 = linalg.add ins(%arg0, %1 : tensor<128x128xf32>, tensor<128x128xf32>) outs(%2 : tensor<128x128xf32>) -> tensor<128x128xf32>
//>     %4 = affine.for %arg1 = 0 to 9 iter_args(%arg2 = %3) -> (tensor<128x128xf32>) {
//>       %5 = tensor.empty() : tensor<128x128xf32>
//>       %cst_1 = arith.constant 0.000000e+00 : f32
//>       %6 = linalg.fill ins(%cst_1 : f32) outs(%5 : tensor<128x128xf32>) -> tensor<128x128xf32>
//>       %7 = linalg.matmul ins(%arg2, %cst : tensor<128x128xf32>, tensor<128x128xf32>) outs(%6 : tensor<128x128xf32>) -> tensor<128x128xf32>
//>       affine.yield %7 : tensor<128x128xf32>
//>     }
//>     return %4 : tensor<128x128xf32>
//>   }
//> }
