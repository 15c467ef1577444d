// TEST: opt --loop-invariant-code-motion
// Out of a loop that may not run, only what cannot trap moves.
func.func @may_not_run(%n: index, %x: index, %t: tensor<?xindex>, %m: memref<index>) {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %minus = arith.constant -1 : index
  scf.for %i = %c0 to %n step %c3 {
    scf.parallel (%j) = (%c0) to (%n) step (%c3) {
      %third = arith.divsi %x, %c3 : index
      %outer = arith.addi %third, %i : index
      %by_zero = arith.divui %x, %n : index
      %overflows = arith.divsi %x, %minus : index
      %by_symbol = affine.apply affine_map<()[a, b] -> (a mod b)>()[%x, %n]
      %element = tensor.extract %t[%c0] : tensor<?xindex>
      %size = tensor.dim %t, %c0 : tensor<?xindex>
      %loaded = memref.load %m[] : memref<index>
    }
  }
  return
}
//> #map = affine_map<()[s0, s1] -> (s0 mod s1)>
//> module {
//>   func.func @may_not_run(%arg0: index, %arg1: index, %arg2: tensor<?xindex>, %arg3: memref<index>) {
//>     %c0 = arith.constant 0 : index
//>     %c3 = arith.constant 3 : index
//>     %c-1 = arith.constant -1 : index
//>     %0 = arith.divsi %arg1, %c3 : index
//>     %dim = tensor.dim %arg2, %c0 : tensor<?xindex>
//>     scf.for %arg4 = %c0 to %arg0 step %c3 {
//>       %1 = arith.addi %0, %arg4 : index
//>       scf.parallel (%arg5) = (%c0) to (%arg0) step (%c3) {
//>         %2 = arith.divui %arg1, %arg0 : index
//>         %3 = arith.divsi %arg1, %c-1 : index
//>         %4 = affine.apply #map()[%arg1, %arg0]
//>         %extracted = tensor.extract %arg2[%c0] : tensor<?xindex>
//>         %5 = memref.load %arg3[] : memref<index>
//>         scf.reduce
//>       }
//>     }
//>     return
//>   }
//> }

// -----
// Out of one that runs, a division moves too, but not above what the program prints.
func.func @runs(%x: index, %y: index) {
  affine.for %i = 0 to 4 {
    %first = arith.divui %x, %y : index
    vector.print %first : index
    %second = arith.divui %y, %x : index
  }
  return
}
//> module {
//>   func.func @runs(%arg0: index, %arg1: index) {
//>     %0 = arith.divui %arg0, %arg1 : index
//>     affine.for %arg2 = 0 to 4 {
//>       vector.print %0 : index
//>       %1 = arith.divui %arg1, %arg0 : index
//>     }
//>     return
//>   }
//> }

// -----
// TEST: opt --affine-loop-invariant-code-motion
// Arguments may overlap each other, and a view its allocation. Nothing is read for a loop that may not run.
func.func @memory(%a: memref<4xf32>, %b: memref<4xf32>, %x: f32, %n: index) {
  %own = memref.alloc() : memref<4xf32>
  %view = memref.cast %own : memref<4xf32> to memref<?xf32>
  affine.for %i = 0 to 4 {
    %moves = affine.load %a[0] : memref<4xf32>
    affine.store %moves, %own[1] : memref<4xf32>
  }
  affine.for %i = 0 to 4 {
    %stays = affine.load %a[0] : memref<4xf32>
    affine.store %x, %b[%i] : memref<4xf32>
  }
  affine.for %i = 0 to 4 {
    %stays = affine.load %view[0] : memref<?xf32>
    affine.store %x, %own[%i] : memref<4xf32>
  }
  affine.for %i = 0 to %n {
    %stays = affine.load %a[0] : memref<4xf32>
  }
  return
}
//> module {
//>   func.func @memory(%arg0: memref<4xf32>, %arg1: memref<4xf32>, %arg2: f32, %arg3: index) {
//>     %alloc = memref.alloc() : memref<4xf32>
//>     %cast = memref.cast %alloc : memref<4xf32> to memref<?xf32>
//>     %0 = affine.load %arg0[0] : memref<4xf32>
//>     affine.store %0, %alloc[1] : memref<4xf32>
//>     affine.for %arg4 = 0 to 4 {
//>     }
//>     affine.for %arg4 = 0 to 4 {
//>       %1 = affine.load %arg0[0] : memref<4xf32>
//>       affine.store %arg2, %arg1[%arg4] : memref<4xf32>
//>     }
//>     affine.for %arg4 = 0 to 4 {
//>       %1 = affine.load %cast[0] : memref<?xf32>
//>       affine.store %arg2, %alloc[%arg4] : memref<4xf32>
//>     }
//>     affine.for %arg4 = 0 to %arg3 {
//>       %1 = affine.load %arg0[0] : memref<4xf32>
//>     }
//>     return
//>   }
//> }
