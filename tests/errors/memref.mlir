// TEST: opt

func.func @f() {
  %0 = memref.alloc() : memref<?xf32>  // error: has 1 dynamic size, but 0 operands
  return
}

// -----

func.func @f() {
  %0 = memref.alloc() : memref<4xf32, strided<[?]>>  // error: needs 1 symbol operand
  return
}

// -----

func.func @f() {
  %0 = memref.alloc() {alignment = 12} : memref<4xf32>  // error: power of two
  return
}

// -----

%0 = memref.alloca() : memref<f32>  // error: must be inside a function

// -----

func.func @f(%m: memref<4xf32>, %i: index) {
  %0 = memref.realloc %m : memref<4xf32> to memref<8xi32>  // error: cannot change the element type
  return
}

// -----

func.func @f(%m: memref<4xf32, strided<[2]>>) {
  %0 = memref.realloc %m : memref<4xf32, strided<[2]>> to memref<8xf32>  // error: without a layout
  return
}

// -----

func.func @f() {
  %0 = memref.alloca_scope -> f32 {}  // error: has the results
  return
}

// -----

memref.global @g : memref<?xf32>  // error: static shape

// -----

"memref.global"() <{sym_name = "g", type = memref<2xf32>, initial_value = dense<1> : tensor<2xi32>}> : () -> ()  // error: needs its initial value to be a 'tensor<2xf32>'

// -----

func.func @f() {
  %0 = memref.get_global @f : memref<f32>  // error: no 'memref.global' has that name
  return
}

// -----

func.func @f(%m: memref<4xf32>, %i: index) {
  %0 = memref.load %m[%i, %i] : memref<4xf32>  // error: one index for each dimension of 'memref<4xf32>': 1, not 2
  return
}

// -----

func.func @f(%m: memref<4xf32>, %i: index, %x: f32) {
  %0 = memref.atomic_rmw maxs %x, %m[%i] : (f32, memref<4xf32>) -> f32  // error: needs an integer for 'maxs'
  return
}

// -----

func.func @f(%m: memref<4xf32>, %i: index) {
  %0 = memref.generic_atomic_rmw %m[%i] : memref<4xf32> { ^bb0(%x: f32): memref.dealloc %m : memref<4xf32> memref.atomic_yield %x : f32 }  // error: has side effects
  return
}

// -----

func.func @f(%m: memref<4xf32>, %i: index) {
  memref.prefetch %m[%i], read, locality<4>, data : memref<4xf32>  // error: from 0 to 3
  return
}

// -----

func.func @f(%m: memref<4xf32>, %i: index, %n: memref<5xf32>) {
  memref.copy %m, %n : memref<4xf32> to memref<5xf32>  // error: needs one shape
  return
}

// -----

func.func @f(%m: memref<4xf32>, %i: index) {
  memref.dma_start %m[%i], %m[%i], %i, %m[%i], %i : memref<4xf32>, memref<4xf32>, memref<4xf32>  // error: 2 operands of type 'index' for the stride
  return
}

// -----

func.func @f(%m: memref<4xf32>, %i: index) {
  %0 = memref.cast %m : memref<4xf32> to memref<4xf32, strided<[2]>>  // error: must be equal
  return
}

// -----

func.func @f(%m: memref<4xf32>, %i: index) {
  %0 = memref.cast %m : memref<4xf32> to memref<4xf32, 1>  // error: cannot change the memory space
  return
}

// -----

func.func @f(%m: memref<*xf32>) {
  %0 = memref.cast %m : memref<*xf32> to memref<*xf32>  // error: must be ranked
  return
}

// -----

func.func @f(%m: memref<4xf32>, %i: index) {
  %0 = memref.memory_space_cast %m : memref<4xf32> to memref<?xf32, 1>  // error: only the memory space
  return
}

// -----

func.func @f(%m: memref<4xf32>, %i: index) {
  %0 = memref.reinterpret_cast %m to offset: [%i], sizes: [4], strides: [1] : memref<4xf32> to memref<4xf32>  // error: is given the offset [?], but its result type has [0]
  return
}

// -----

func.func @f(%m: memref<4x4xf32>, %i: index) {
  %0 = memref.transpose %m (i, j) -> (j, i) : memref<4x4xf32> to memref<4x4xf32>  // error: memref<4x4xf32, strided<[1, 4]>>
  return
}

// -----

func.func @f(%m: memref<4x4xf32>, %i: index) {
  %0 = memref.transpose %m (i, j) -> (i, i) : memref<4x4xf32> to memref<4x4xf32>  // error: permutation of 2 dimensions
  return
}

// -----

func.func @f(%m: memref<4xf32>, %i: index) {
  %0 = memref.view %m[%i][] : memref<4xf32> to memref<f32>  // error: a memref of i8
  return
}

// -----

func.func @f(%m: memref<4xf32>, %i: index) {
  %0 = memref.assume_alignment %m, 3 : memref<4xf32>  // error: power of two
  return
}

// -----

func.func @f(%m: memref<4xf32>, %i: index) {
  %0 = memref.subview %m[1] [2] [1] : memref<4xf32> to memref<2xf32>  // error: memref<2xf32, strided<[1], offset: 1>>
  return
}

// -----

func.func @f(%m: memref<4xf32>, %i: index) {
  %0 = memref.subview %m[0] [3] [2] : memref<4xf32> to memref<3xf32, strided<[2]>>  // error: reaches index 4 of dimension 0
  return
}

// -----

func.func @f(%m: memref<4xf32>, %i: index) {
  %0 = memref.subview %m[0] [-1] [1] : memref<4xf32> to memref<1xf32>  // error: negative size
  return
}

// -----

func.func @f(%m: memref<4x4xf32>, %i: index) {
  %0 = memref.subview %m[0] [1] [1] : memref<4x4xf32> to memref<1xf32>  // error: needs 2 offsets
  return
}

// -----

func.func @f(%m: memref<4xf32>, %i: index) {
  %0 = memref.expand_shape %m [[0, 1]] output_shape [2, 3] : memref<4xf32> into memref<2x3xf32>  // error: its group's size, 6, not 4
  return
}

// -----

func.func @f(%m: memref<4xf32>, %i: index) {
  %0 = memref.expand_shape %m [[0, 1]] output_shape [%i, 2] : memref<4xf32> into memref<2x2xf32>  // error: has the output shape [?, 2]
  return
}

// -----

func.func @f(%m: memref<4x4xf32>, %i: index) {
  %0 = memref.collapse_shape %m [[1, 0]] : memref<4x4xf32> into memref<16xf32>  // error: count up from 0
  return
}

// -----

func.func @f(%m: memref<2x2xf32, strided<[4, 1]>>) {
  %0 = memref.collapse_shape %m [[0, 1]] : memref<2x2xf32, strided<[4, 1]>> into memref<4xf32, strided<[1]>>  // error: not contiguous
  return
}

// -----

func.func @f(%m: memref<4xf32>, %i: index, %s: memref<1xi32>) {
  %0 = memref.reshape %m(%s) : (memref<4xf32>, memref<1xi32>) -> memref<?x?xf32>  // error: shape of length 2
  return
}

// -----

func.func @f(%m: memref<f32>, %i: index) {
  %0 = memref.dim %m, %i : memref<f32>  // error: rank 1 or more
  return
}

// -----

func.func @f(%m: memref<4xf32>, %i: index) {
  %0:2 = memref.extract_strided_metadata %m : memref<4xf32> -> memref<f32>, index  // error: needs 4 results
  return
}
