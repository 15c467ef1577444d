// TEST: opt --convert-linalg-to-loops
func.func @window(%in: memref<?xf32>, %filter: memref<3xf32>, %out: memref<?xf32>) {
  linalg.conv_1d ins(%in, %filter : memref<?xf32>, memref<3xf32>) outs(%out : memref<?xf32>)
  return
}
//> #map = affine_map<(d0, d1) -> (d0 + d1)>
//> module {
//>   func.func @window(%arg0: memref<?xf32>, %arg1: memref<3xf32>, %arg2: memref<?xf32>) {
//>     %c3 = arith.constant 3 : index
//>     %c1 = arith.constant 1 : index
//>     %c0 = arith.constant 0 : index
//>     %dim = memref.dim %arg2, %c0 : memref<?xf32>
//>     scf.for %arg3 = %c0 to %dim step %c1 {
//>       scf.for %arg4 = %c0 to %c3 step %c1 {
//>         %0 = affine.apply #map(%arg3, %arg4)
//>         %1 = memref.load %arg0[%0] : memref<?xf32>
//>         %2 = memref.load %arg1[%arg4] : memref<3xf32>
//>         %3 = memref.load %arg2[%arg3] : memref<?xf32>
//>         %4 = arith.mulf %1, %2 : f32
//>         %5 = arith.addf %3, %4 : f32
//>         memref.store %5, %arg2[%arg3] : memref<?xf32>
//>       }
//>     }
//>     return
//>   }
//> }

// -----
func.func @too_early(%t: tensor<4xf32>) -> tensor<4xf32> {
  %0 = linalg.exp ins(%t : tensor<4xf32>) outs(%t : tensor<4xf32>) -> tensor<4xf32> // error: works on tensors, but '--convert-linalg-to-loops' needs memrefs
  return %0 : tensor<4xf32>
}

// -----
// TEST: opt --convert-linalg-to-parallel-loops
func.func @middle_reduction(%in: memref<2x3x4xf32>, %out: memref<2x4xf32>) {
  linalg.reduce { arith.addf } ins(%in : memref<2x3x4xf32>) outs(%out : memref<2x4xf32>) dimensions = [1]
  return
}
//> module {
//>   func.func @middle_reduction(%arg0: memref<2x3x4xf32>, %arg1: memref<2x4xf32>) {
//>     %c4 = arith.constant 4 : index
//>     %c3 = arith.constant 3 : index
//>     %c1 = arith.constant 1 : index
//>     %c0 = arith.constant 0 : index
//>     %c2 = arith.constant 2 : index
//>     scf.parallel (%arg2) = (%c0) to (%c2) step (%c1) {
//>       scf.for %arg3 = %c0 to %c3 step %c1 {
//>         scf.parallel (%arg4) = (%c0) to (%c4) step (%c1) {
//>           %0 = memref.load %arg0[%arg2, %arg3, %arg4] : memref<2x3x4xf32>
//>           %1 = memref.load %arg1[%arg2, %arg4] : memref<2x4xf32>
//>           %2 = arith.addf %1, %0 : f32
//>           memref.store %2, %arg1[%arg2, %arg4] : memref<2x4xf32>
//>           scf.reduce
//>         }
//>       }
//>       scf.reduce
//>     }
//>     return
//>   }
//> }

// -----
// TEST: opt --convert-linalg-to-fast-loops
// The sum may be reordered, and the product may not.
func.func @squares(%in: memref<?xf32>, %out: memref<f32>) {
  linalg.dot ins(%in, %in : memref<?xf32>, memref<?xf32>) outs(%out : memref<f32>)
  return
}
//> module {
//>   func.func @squares(%arg0: memref<?xf32>, %arg1: memref<f32>) {
//>     %c1 = arith.constant 1 : index
//>     %c0 = arith.constant 0 : index
//>     %dim = memref.dim %arg0, %c0 : memref<?xf32>
//>     scf.for %arg2 = %c0 to %dim step %c1 {
//>       %0 = memref.load %arg0[%arg2] : memref<?xf32>
//>       %1 = memref.load %arg0[%arg2] : memref<?xf32>
//>       %2 = memref.load %arg1[] : memref<f32>
//>       %3 = arith.mulf %0, %1 : f32
//>       %4 = arith.addf %2, %3 {terrace.reorderable} : f32
//>       memref.store %4, %arg1[] : memref<f32>
//>     }
//>     return
//>   }
//> }

// -----
// TEST: opt --convert-linalg-to-affine-loops
// The size of the slice changes with the loop, so it cannot bound an affine one.
func.func @affine(%a: memref<?x4xf32>, %x: memref<4xf32>, %y: memref<?xf32>, %n: index, %value: f32) {
  linalg.matvec ins(%a, %x : memref<?x4xf32>, memref<4xf32>) outs(%y : memref<?xf32>)
  scf.for %i = %n to %n step %n {
    %part = memref.subview %y[0] [%i] [1] : memref<?xf32> to memref<?xf32, strided<[1]>>
    linalg.fill ins(%value : f32) outs(%part : memref<?xf32, strided<[1]>>)
  }
  return
}
//> module {
//>   func.func @affine(%arg0: memref<?x4xf32>, %arg1: memref<4xf32>, %arg2: memref<?xf32>, %arg3: index, %arg4: f32) {
//>     %c1 = arith.constant 1 : index
//>     %c0 = arith.constant 0 : index
//>     %dim = memref.dim %arg0, %c0 : memref<?x4xf32>
//>     affine.for %arg5 = 0 to %dim {
//>       affine.for %arg6 = 0 to 4 {
//>         %0 = affine.load %arg0[%arg5, %arg6] : memref<?x4xf32>
//>         %1 = affine.load %arg1[%arg6] : memref<4xf32>
//>         %2 = affine.load %arg2[%arg5] : memref<?xf32>
//>         %3 = arith.mulf %0, %1 : f32
//>         %4 = arith.addf %2, %3 : f32
//>         affine.store %4, %arg2[%arg5] : memref<?xf32>
//>       }
//>     }
//>     scf.for %arg5 = %arg3 to %arg3 step %arg3 {
//>       %subview = memref.subview %arg2[0] [%arg5] [1] : memref<?xf32> to memref<?xf32, strided<[1]>>
//>       scf.for %arg6 = %c0 to %arg5 step %c1 {
//>         memref.store %arg4, %subview[%arg6] : memref<?xf32, strided<[1]>>
//>       }
//>     }
//>     return
//>   }
//> }
