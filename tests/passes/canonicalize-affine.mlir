// TEST: opt --canonicalize=test-convergence

func.func @cancels(%i: index) -> (index, index) {
  %0 = affine.apply affine_map<(d0) -> (d0 - (d0 + 1))>(%i)
  %c = arith.constant -3 : index
  %1 = affine.apply affine_map<(d0) -> (d0 mod 3)>(%c)
  return %0, %1 : index, index
}
//> module {
//>   func.func @cancels(%arg0: index) -> (index, index) {
//>     %c-1 = arith.constant -1 : index
//>     %c0 = arith.constant 0 : index
//>     return %c-1, %c0 : index, index
//>   }
//> }

// -----

func.func @composes(%i: index, %j: index) -> (index, index) {
  %0 = affine.apply affine_map<(d0, d1) -> (d0 * 8 + d1)>(%i, %j)
  %1 = affine.apply affine_map<(d0)[s0] -> ((d0 - s0) floordiv 4)>(%0)[%j]
  %2 = affine.apply affine_map<()[s0, s1] -> ((s0 - s0 mod s1) mod s1)>()[%i, %j]
  return %1, %2 : index, index
}
//> #map = affine_map<()[s0] -> (s0 * 2)>
//> module {
//>   func.func @composes(%arg0: index, %arg1: index) -> (index, index) {
//>     %c0 = arith.constant 0 : index
//>     %0 = affine.apply #map()[%arg0]
//>     return %0, %c0 : index, index
//>   }
//> }

// -----

func.func @merges(%i: index, %j: index) -> index {
  %0 = affine.min affine_map<(d0) -> (d0, 16)>(%i)
  %1 = affine.min affine_map<(d0, d1) -> (d0, d1 + 1, 16)>(%0, %j)
  return %1 : index
}
//> #map = affine_map<()[s0, s1] -> (16, s1 + 1, s0)>
//> module {
//>   func.func @merges(%arg0: index, %arg1: index) -> index {
//>     %0 = affine.min #map()[%arg0, %arg1]
//>     return %0 : index
//>   }
//> }

// -----

// A divisor must stay symbolic, so the inner map, which depends on the loop, is not taken in.
func.func @stays_affine(%n: index, %m: memref<index>) {
  %c1 = arith.constant 1 : index
  scf.for %i = %c1 to %n step %c1 {
    %0 = affine.apply affine_map<(d0) -> (d0 + 1)>(%i)
    %1 = affine.apply affine_map<(d0)[s0] -> (d0 floordiv s0)>(%i)[%0]
    memref.store %1, %m[] : memref<index>
  }
  return
}
//> #map = affine_map<(d0) -> (d0 + 1)>
//> #map1 = affine_map<(d0)[s0] -> (d0 floordiv s0)>
//> module {
//>   func.func @stays_affine(%arg0: index, %arg1: memref<index>) {
//>     %c1 = arith.constant 1 : index
//>     scf.for %arg2 = %c1 to %arg0 step %c1 {
//>       %0 = affine.apply #map(%arg2)
//>       %1 = affine.apply #map1(%arg2)[%0]
//>       memref.store %1, %arg1[] : memref<index>
//>     }
//>     return
//>   }
//> }
