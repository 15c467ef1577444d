// TEST: opt --canonicalize=test-convergence

func.func @constant_sizes_reach_the_load(%i: index) -> (f32, index) {
  %c4 = arith.constant 4 : index
  %c0 = arith.constant 0 : index
  %0 = memref.alloc(%c4) : memref<?xf32>
  %1 = memref.load %0[%i] : memref<?xf32>
  %2 = memref.dim %0, %c0 : memref<?xf32>
  return %1, %2 : f32, index
}
//> module {
//>   func.func @constant_sizes_reach_the_load(%arg0: index) -> (f32, index) {
//>     %c4 = arith.constant 4 : index
//>     %alloc = memref.alloc() : memref<4xf32>
//>     %0 = memref.load %alloc[%arg0] : memref<4xf32>
//>     return %0, %c4 : f32, index
//>   }
//> }

// -----

func.func @never_read(%x: f32, %holder: memref<memref<f32>>) {
  %0 = memref.alloc() : memref<f32>
  memref.store %x, %0[] : memref<f32>
  memref.dealloc %0 : memref<f32>
  %escapes = memref.alloc() : memref<f32>
  memref.store %escapes, %holder[] : memref<memref<f32>>
  return
}
//> module {
//>   func.func @never_read(%arg0: f32, %arg1: memref<memref<f32>>) {
//>     %alloc = memref.alloc() : memref<f32>
//>     memref.store %alloc, %arg1[] : memref<memref<f32>>
//>     return
//>   }
//> }

// -----

// With dynamic strides, only the sizes tell which dimension was dropped.
func.func @subview_keeps_its_dimensions(%m: memref<?x?x?xf32, strided<[?, ?, ?]>>, %n: index) -> memref<1x?xf32, strided<[?, ?], offset: ?>> {
  %c0 = arith.constant 0 : index
  %0 = memref.subview %m[%c0, 0, 0] [1, %n, 1] [1, 1, 1] : memref<?x?x?xf32, strided<[?, ?, ?]>> to memref<1x?xf32, strided<[?, ?], offset: ?>>
  return %0 : memref<1x?xf32, strided<[?, ?], offset: ?>>
}
//> module {
//>   func.func @subview_keeps_its_dimensions(%arg0: memref<?x?x?xf32, strided<[?, ?, ?]>>, %arg1: index) -> memref<1x?xf32, strided<[?, ?], offset: ?>> {
//>     %subview = memref.subview %arg0[0, 0, 0] [1, %arg1, 1] [1, 1, 1] : memref<?x?x?xf32, strided<[?, ?, ?]>> to memref<1x?xf32, strided<[?, ?]>>
//>     %cast = memref.cast %subview : memref<1x?xf32, strided<[?, ?]>> to memref<1x?xf32, strided<[?, ?], offset: ?>>
//>     return %cast : memref<1x?xf32, strided<[?, ?], offset: ?>>
//>   }
//> }

// -----

// The casts contradict each other, so joining them would be invalid.
func.func @casts_stay_valid(%m: memref<4xf32>) -> memref<5xf32> {
  %0 = memref.cast %m : memref<4xf32> to memref<?xf32>
  %1 = memref.cast %0 : memref<?xf32> to memref<5xf32>
  return %1 : memref<5xf32>
}
//> module {
//>   func.func @casts_stay_valid(%arg0: memref<4xf32>) -> memref<5xf32> {
//>     %cast = memref.cast %arg0 : memref<4xf32> to memref<?xf32>
//>     %cast_0 = memref.cast %cast : memref<?xf32> to memref<5xf32>
//>     return %cast_0 : memref<5xf32>
//>   }
//> }

// -----

func.func @reshapes_compose(%m: memref<2x3x?xf32>, %n: index) -> (memref<6x?xf32>, memref<4x?xf32>) {
  %0 = memref.collapse_shape %m [[0, 1, 2]] : memref<2x3x?xf32> into memref<?xf32>
  %1 = memref.expand_shape %0 [[0, 1]] output_shape [6, %n] : memref<?xf32> into memref<6x?xf32>
  %2 = memref.expand_shape %0 [[0, 1]] output_shape [4, %n] : memref<?xf32> into memref<4x?xf32>
  return %1, %2 : memref<6x?xf32>, memref<4x?xf32>
}
//> module {
//>   func.func @reshapes_compose(%arg0: memref<2x3x?xf32>, %arg1: index) -> (memref<6x?xf32>, memref<4x?xf32>) {
//>     %collapse_shape = memref.collapse_shape %arg0 [[0, 1, 2]] : memref<2x3x?xf32> into memref<?xf32>
//>     %collapse_shape_0 = memref.collapse_shape %arg0 [[0, 1], [2]] : memref<2x3x?xf32> into memref<6x?xf32>
//>     %expand_shape = memref.expand_shape %collapse_shape [[0, 1]] output_shape [4, %arg1] : memref<?xf32> into memref<4x?xf32>
//>     return %collapse_shape_0, %expand_shape : memref<6x?xf32>, memref<4x?xf32>
//>   }
//> }

// -----

func.func private @use(memref<4xf32>)

// A loop does not give its stack back, so the scope inside it is needed.
func.func @scopes(%n: index) {
  %c1 = arith.constant 1 : index
  memref.alloca_scope {
    scf.for %i = %c1 to %n step %c1 {
      memref.alloca_scope {
        %0 = memref.alloca() : memref<4xf32>
        func.call @use(%0) : (memref<4xf32>) -> ()
      }
    }
  }
  return
}
//> module {
//>   func.func private @use(memref<4xf32>)
//>   func.func @scopes(%arg0: index) {
//>     %c1 = arith.constant 1 : index
//>     scf.for %arg1 = %c1 to %arg0 step %c1 {
//>       memref.alloca_scope  {
//>         %alloca = memref.alloca() : memref<4xf32>
//>         func.call @use(%alloca) : (memref<4xf32>) -> ()
//>       }
//>     }
//>     return
//>   }
//> }
