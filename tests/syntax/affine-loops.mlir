// TEST: roundtrip
#map = affine_map<()[s0] -> (s0, 0)>
#set = affine_set<(d0)[s0] : (d0 - s0 >= 0, d0 == 0)>
module {
  func.func @loops(%arg0: index, %arg1: f32) {
    %0 = affine.for %arg2 = max #map()[%arg0] to %arg0 step 2 iter_args(%arg3 = %arg1) -> (f32) {
      %2 = affine.if #set(%arg2)[%arg0] -> f32 {
        affine.yield %arg3 : f32
      } else {
        affine.yield %arg1 : f32
      } {a}
      affine.yield %2 : f32
    } {a}
    %1 = affine.parallel (%arg2, %arg3) = (max(%arg0, 0), %arg0) to (min(symbol(%arg0), 4), 10) step (2, 1) reduce ("addf") -> (f32) {
      affine.yield %arg1 : f32
    }
    affine.parallel (%arg2) = (-1) to (10) {
    }
    return
  }
}

// -----

func.func @accesses(%arg0: memref<?x?xf32>, %arg1: index, %arg2: memref<1xi32>) {
  affine.for %arg3 = -2 to 8 {
    %0 = affine.load %arg0[%arg3 + symbol(%arg1), symbol(%arg1) * 2] {a} : memref<?x?xf32>
    affine.store %0, %arg0[%arg3 floordiv 2, 0] : memref<?x?xf32>
    %1 = affine.vector_load %arg0[%arg3, 0] : memref<?x?xf32>, vector<4xf32>
    affine.vector_store %1, %arg0[%arg3, 0] : memref<?x?xf32>, vector<4xf32>
    affine.prefetch %arg0[%arg3, 0], write, locality<2>, data : memref<?x?xf32>
    affine.dma_start %arg0[%arg3, 0], %arg0[0, %arg3], %arg2[0], %arg1, %arg1, %arg1 : memref<?x?xf32>, memref<?x?xf32>, memref<1xi32>
    affine.dma_wait %arg2[0], %arg1 : memref<1xi32>
  }
  return
}

// -----

func.func @digits(%arg0: index) {
  %0:3 = affine.delinearize_index %arg0 into (4, %arg0, 3) : index, index, index
  %1 = affine.linearize_index disjoint [%0#0, %0#1, %0#2] by (%arg0, 3) : index
  %2 = affine.linearize_index [%0#0, %1] by (2, 3) : index
  return
}
