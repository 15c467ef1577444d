// TEST: opt --lower-affine
func.func @accesses(%m: memref<?xf32>, %n: index, %tag: memref<1xi32>) {
  affine.for %i = 0 to min affine_map<()[s] -> (s, 8)>()[%n] step 2 {
    affine.if affine_set<(d) : (d - 1 >= 0, d == 0)>(%i) {
      %v = affine.vector_load %m[%i + 1] : memref<?xf32>, vector<2xf32>
      affine.vector_store %v, %m[%i] : memref<?xf32>, vector<2xf32>
    }
    affine.prefetch %m[%i], write, locality<2>, data : memref<?xf32>
    affine.dma_start %m[%i], %m[%n], %tag[0], %n : memref<?xf32>, memref<?xf32>, memref<1xi32>
    affine.dma_wait %tag[0], %n : memref<1xi32>
  }
  return
}
//> module {
//>   func.func @accesses(%arg0: memref<?xf32>, %arg1: index, %arg2: memref<1xi32>) {
//>     %c0 = arith.constant 0 : index
//>     %c8 = arith.constant 8 : index
//>     %0 = arith.minsi %arg1, %c8 : index
//>     %c2 = arith.constant 2 : index
//>     scf.for %arg3 = %c0 to %0 step %c2 {
//>       %c0_0 = arith.constant 0 : index
//>       %c-1 = arith.constant -1 : index
//>       %1 = arith.addi %arg3, %c-1 : index
//>       %2 = arith.cmpi sge, %1, %c0_0 : index
//>       %3 = arith.cmpi eq, %arg3, %c0_0 : index
//>       %4 = arith.andi %2, %3 : i1
//>       scf.if %4 {
//>         %c1 = arith.constant 1 : index
//>         %5 = arith.addi %arg3, %c1 : index
//>         %6 = vector.load %arg0[%5] : memref<?xf32>, vector<2xf32>
//>         vector.store %6, %arg0[%arg3] : memref<?xf32>, vector<2xf32>
//>       }
//>       memref.prefetch %arg0[%arg3], write, locality<2>, data : memref<?xf32>
//>       %c0_1 = arith.constant 0 : index
//>       memref.dma_start %arg0[%arg3], %arg0[%arg1], %arg1, %arg2[%c0_1] : memref<?xf32>, memref<?xf32>, memref<1xi32>
//>       %c0_2 = arith.constant 0 : index
//>       memref.dma_wait %arg2[%c0_2], %arg1 : memref<1xi32>
//>     }
//>     return
//>   }
//> }

// -----

func.func @last(%x: f32) -> f32 {
  %last = affine.parallel (%i) = (0) to (4) reduce ("assign") -> f32 { // error: no op for the reduction 'assign'
    affine.yield %x : f32
  }
  return %last : f32
}

// -----

// TEST: opt --one-shot-bufferize=bufferize-function-boundaries
func.func @tensors(%t: tensor<4xf32>, %x: f32) -> tensor<4xf32> {
  %filled = affine.for %i = 0 to 4 iter_args(%a = %t) -> tensor<4xf32> {
    %next = affine.if affine_set<(d) : (d - 1 >= 0)>(%i) -> tensor<4xf32> {
      %b = tensor.insert %x into %a[%i] : tensor<4xf32>
      affine.yield %b : tensor<4xf32>
    } else {
      affine.yield %a : tensor<4xf32>
    }
    affine.yield %next : tensor<4xf32>
  }
  return %filled : tensor<4xf32>
}
//> #set = affine_set<(d0) : (d0 - 1 >= 0)>
//> module {
//>   func.func @tensors(%arg0: memref<4xf32, strided<[?], offset: ?>>, %arg1: f32) -> memref<4xf32, strided<[?], offset: ?>> {
//>     %0 = affine.for %arg2 = 0 to 4 iter_args(%arg3 = %arg0) -> (memref<4xf32, strided<[?], offset: ?>>) {
//>       %1 = affine.if #set(%arg2) -> memref<4xf32, strided<[?], offset: ?>> {
//>         memref.store %arg1, %arg3[%arg2] : memref<4xf32, strided<[?], offset: ?>>
//>         affine.yield %arg3 : memref<4xf32, strided<[?], offset: ?>>
//>       } else {
//>         affine.yield %arg3 : memref<4xf32, strided<[?], offset: ?>>
//>       }
//>       affine.yield %1 : memref<4xf32, strided<[?], offset: ?>>
//>     }
//>     return %0 : memref<4xf32, strided<[?], offset: ?>>
//>   }
//> }

// -----

// A loop's variable stays a dimension in the maps that a pass builds.
// TEST: opt --expand-strided-metadata
func.func @row(%m: memref<4x4xf32>, %x: f32) {
  affine.for %i = 0 to 4 {
    %row = memref.subview %m[%i, 0] [1, 4] [1, 1] : memref<4x4xf32> to memref<4xf32, strided<[1], offset: ?>>
    affine.store %x, %row[0] : memref<4xf32, strided<[1], offset: ?>>
  }
  return
}
//> #map = affine_map<(d0) -> (d0 * 4)>
//> module {
//>   func.func @row(%arg0: memref<4x4xf32>, %arg1: f32) {
//>     affine.for %arg2 = 0 to 4 {
//>       %base_buffer, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %arg0 : memref<4x4xf32> -> memref<f32>, index, index, index, index, index
//>       %0 = affine.apply #map(%arg2)
//>       %reinterpret_cast = memref.reinterpret_cast %base_buffer to offset: [%0], sizes: [4], strides: [1] : memref<f32> to memref<4xf32, strided<[1], offset: ?>>
//>       affine.store %arg1, %reinterpret_cast[0] : memref<4xf32, strided<[1], offset: ?>>
//>     }
//>     return
//>   }
//> }
