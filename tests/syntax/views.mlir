// TEST: roundtrip
func.func @make(%arg0: index, %arg1: index) -> (!linalg.view<?x?xf32>, !linalg.range) {
  %0 = linalg.buffer_alloc %arg0 {alignment = 16 : i64} : !linalg.buffer<?xf32>
  %1 = linalg.buffer_alloc : !linalg.buffer<17xvector<4xi8>>
  %2 = linalg.buffer_size %0 : !linalg.buffer<?xf32>
  %3 = linalg.range %arg0:%2:%arg1 : !linalg.range
  %4 = linalg.view %0[%3, %3] : !linalg.buffer<?xf32> -> !linalg.view<?x?xf32>
  %5 = linalg.view %0[] : !linalg.buffer<?xf32> -> !linalg.view<f32>
  %6 = linalg.slice %4[%3, %arg0] : !linalg.view<?x?xf32>, !linalg.range, index, !linalg.view<?xf32>
  %7 = linalg.subview %6[%arg0, %2, %arg1] : !linalg.view<?xf32>
  %8 = linalg.transpose %4 (d0, d1) -> (d1, d0) : !linalg.view<?x?xf32>
  %9 = linalg.dim %8, 1 : !linalg.view<?x?xf32>
  %10 = linalg.load %8[%9, %arg0] : !linalg.view<?x?xf32>
  linalg.store %10, %5[] : !linalg.view<f32>
  linalg.buffer_dealloc %1 : !linalg.buffer<17xvector<4xi8>>
  return %8, %3 : !linalg.view<?x?xf32>, !linalg.range
}

// -----
// The ops that share their names with today's live beside them.
#map = affine_map<(d0, d1) -> (d1, d0)>
func.func @both(%arg0: !linalg.view<?x?xf32>, %arg1: !linalg.view<?xf32>, %arg2: !linalg.view<f32>, %arg3: f32, %arg4: memref<4x4xf32>) {
  linalg.fill(%arg0, %arg3) : !linalg.view<?x?xf32>, f32
  linalg.fill ins(%arg3 : f32) outs(%arg4 : memref<4x4xf32>)
  linalg.copy(%arg0, %arg0) {outputPermutation = #map} : !linalg.view<?x?xf32>, !linalg.view<?x?xf32>
  linalg.dot(%arg1, %arg1, %arg2) : !linalg.view<?xf32>, !linalg.view<?xf32>, !linalg.view<f32>
  linalg.matvec(%arg0, %arg1, %arg1) : !linalg.view<?x?xf32>, !linalg.view<?xf32>, !linalg.view<?xf32>
  linalg.matmul(%arg0, %arg0, %arg0) : !linalg.view<?x?xf32>, !linalg.view<?x?xf32>, !linalg.view<?x?xf32>
  linalg.transpose ins(%arg4 : memref<4x4xf32>) outs(%arg4 : memref<4x4xf32>) permutation = [1, 0]
  return
}
