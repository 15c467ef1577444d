// TEST: opt --prepare-vectors --canonicalize
// Rows that are in bounds are plain loads, and a product of matrices is FMAs of rows.
func.func @product(%m: memref<?x?xf32>, %i: index, %a: vector<2x1xf32>, %b: vector<1x4xf32>) -> vector<2x4xf32> {
  %pad = arith.constant 0.0 : f32
  %c = vector.transfer_read %m[%i, %i], %pad {in_bounds = [true, true]} : memref<?x?xf32>, vector<2x4xf32>
  %0 = vector.contract {indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>], iterator_types = ["parallel", "parallel", "reduction"]} %a, %b, %c : vector<2x1xf32>, vector<1x4xf32> into vector<2x4xf32>
  return %0 : vector<2x4xf32>
}
//> #map = affine_map<()[s0] -> (s0 + 1)>
//> module {
//>   func.func @product(%arg0: memref<?x?xf32>, %arg1: index, %arg2: vector<2x1xf32>, %arg3: vector<1x4xf32>) -> vector<2x4xf32> {
//>     %0 = ub.poison : vector<2x4xf32>
//>     %1 = vector.load %arg0[%arg1, %arg1] : memref<?x?xf32>, vector<4xf32>
//>     %2 = affine.apply #map()[%arg1]
//>     %3 = vector.load %arg0[%2, %arg1] : memref<?x?xf32>, vector<4xf32>
//>     %4 = vector.extract %arg2[0, 0] : f32 from vector<2x1xf32>
//>     %5 = vector.broadcast %4 : f32 to vector<4xf32>
//>     %6 = vector.extract %arg3[0] : vector<4xf32> from vector<1x4xf32>
//>     %7 = vector.fma %5, %6, %1 : vector<4xf32>
//>     %8 = vector.extract %arg2[1, 0] : f32 from vector<2x1xf32>
//>     %9 = vector.broadcast %8 : f32 to vector<4xf32>
//>     %10 = vector.extract %arg3[0] : vector<4xf32> from vector<1x4xf32>
//>     %11 = vector.fma %9, %10, %3 : vector<4xf32>
//>     %12 = vector.insert %7, %0 [0] : vector<4xf32> into vector<2x4xf32>
//>     %13 = vector.insert %11, %12 [1] : vector<4xf32> into vector<2x4xf32>
//>     return %13 : vector<2x4xf32>
//>   }
//> }

// -----
// TEST: opt --convert-vector-to-scf
// The buffer is allocated outside the loop, where the stack would grow.
func.func @rows(%m: memref<?x4xf32>, %n: index, %v: vector<2x4xf32>) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  scf.for %i = %c0 to %n step %c2 {
    vector.transfer_write %v, %m[%i, %c0] : vector<2x4xf32>, memref<?x4xf32>
  }
  return
}
//> #map = affine_map<(d0, d1) -> (d0 + d1)>
//> module {
//>   func.func @rows(%arg0: memref<?x4xf32>, %arg1: index, %arg2: vector<2x4xf32>) {
//>     %c1 = arith.constant 1 : index
//>     %c2 = arith.constant 2 : index
//>     %c0 = arith.constant 0 : index
//>     %alloca = memref.alloca() : memref<vector<2x4xf32>>
//>     scf.for %arg3 = %c0 to %arg1 step %c2 {
//>       memref.store %arg2, %alloca[] : memref<vector<2x4xf32>>
//>       %0 = vector.type_cast %alloca : memref<vector<2x4xf32>> to memref<2xvector<4xf32>>
//>       scf.for %arg4 = %c0 to %c2 step %c1 {
//>         %dim = memref.dim %arg0, %c0 : memref<?x4xf32>
//>         %1 = affine.apply #map(%arg3, %arg4)
//>         %2 = arith.cmpi sgt, %dim, %1 : index
//>         scf.if %2 {
//>           %3 = affine.apply #map(%arg3, %arg4)
//>           %4 = memref.load %0[%arg4] : memref<2xvector<4xf32>>
//>           vector.transfer_write %4, %arg0[%3, %c0] {in_bounds = [true]} : vector<4xf32>, memref<?x4xf32>
//>         }
//>       }
//>     }
//>     return
//>   }
//> }

// -----
// TEST: opt --lower-vector-mask
func.func @both_masks(%m: memref<?xf32>, %i: index, %x: f32, %outer: vector<4xi1>, %own: vector<4xi1>, %old: vector<4xf32>) -> vector<4xf32> {
  %0 = vector.mask %outer, %old { vector.transfer_read %m[%i], %x, %own : memref<?xf32>, vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  return %0 : vector<4xf32>
}
//> module {
//>   func.func @both_masks(%arg0: memref<?xf32>, %arg1: index, %arg2: f32, %arg3: vector<4xi1>, %arg4: vector<4xi1>, %arg5: vector<4xf32>) -> vector<4xf32> {
//>     %0 = arith.andi %arg3, %arg4 : vector<4xi1>
//>     %1 = vector.transfer_read %arg0[%arg1], %arg2, %0 : memref<?xf32>, vector<4xf32>
//>     %2 = arith.select %arg3, %1, %arg5 : vector<4xi1>, vector<4xf32>
//>     return %2 : vector<4xf32>
//>   }
//> }

// -----
// TEST: opt --cse
// An op under a mask is not its unmasked twin.
func.func @twins(%v: vector<4xf32>, %mask: vector<4xi1>) -> (f32, f32) {
  %0 = vector.reduction <add>, %v : vector<4xf32> into f32
  %1 = vector.mask %mask { vector.reduction <add>, %v : vector<4xf32> into f32 } : vector<4xi1> -> f32
  return %0, %1 : f32, f32
}
//> module {
//>   func.func @twins(%arg0: vector<4xf32>, %arg1: vector<4xi1>) -> (f32, f32) {
//>     %0 = vector.reduction <add>, %arg0 : vector<4xf32> into f32
//>     %1 = vector.mask %arg1 { vector.reduction <add>, %arg0 : vector<4xf32> into f32 } : vector<4xi1> -> f32
//>     return %0, %1 : f32, f32
//>   }
//> }
