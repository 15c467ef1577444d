// TEST: roundtrip

#map = affine_map<(d0)[s0] -> (d0 + s0)>
memref.global "private" constant @a : memref<2xf32> = dense<[1.000000e+00, 2.000000e+00]> {alignment = 64 : i64}
memref.global @b : memref<2xf32> = uninitialized
memref.global "private" @c : memref<2xf32>
memref.global "public" @d : memref<f32> = dense<1.000000e+00>
func.func @every_op(%arg0: memref<?x4xf32>, %arg1: index, %arg2: f32, %arg3: memref<*xf32>, %arg4: memref<2xindex>, %arg5: memref<64xi8>, %arg6: memref<1xi32>, %arg7: memref<?xf32>) {
  %alloc = memref.alloc(%arg1)[%arg1] {alignment = 8 : i64} : memref<?xf32, #map>
  %alloca = memref.alloca() : memref<f32>
  %0 = memref.alloca_scope  -> (f32) {
    memref.alloca_scope.return %arg2 : f32
  }
  memref.alloca_scope  {
  }
  %assume_align = memref.assume_alignment %arg0, 16 : memref<?x4xf32>
  %1 = memref.atomic_rmw addf %arg2, %arg0[%arg1, %arg1] : (f32, memref<?x4xf32>) -> f32
  %2 = memref.generic_atomic_rmw %arg0[%arg1, %arg1] : memref<?x4xf32> {
  ^bb0(%arg8: f32):
    memref.atomic_yield %arg8 : f32
  } {x}
  %cast = memref.cast %arg0 : memref<?x4xf32> to memref<*xf32>
  %collapse_shape = memref.collapse_shape %arg0 [[0, 1]] : memref<?x4xf32> into memref<?xf32>
  %expand_shape = memref.expand_shape %collapse_shape [[0, 1]] output_shape [%arg1, 4] : memref<?xf32> into memref<?x4xf32>
  memref.copy %arg0, %arg0 : memref<?x4xf32> to memref<?x4xf32>
  memref.dealloc %arg3 : memref<*xf32>
  %dim = memref.dim %arg0, %arg1 : memref<?x4xf32>
  %3:2 = memref.distinct_objects %arg0, %arg4 : memref<?x4xf32>, memref<2xindex>
  memref.dma_start %arg0[%arg1, %arg1], %arg7[%arg1], %arg1, %arg6[%arg1], %arg1, %arg1 : memref<?x4xf32>, memref<?xf32>, memref<1xi32>
  memref.dma_wait %arg6[%arg1], %arg1 : memref<1xi32>
  %intptr = memref.extract_aligned_pointer_as_index %arg3 : memref<*xf32> -> index
  %base_buffer, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %arg0 : memref<?x4xf32> -> memref<f32>, index, index, index, index, index
  %base_buffer_0, %offset_1 = memref.extract_strided_metadata %alloca : memref<f32> -> memref<f32>, index
  %base_buffer_2, %offset_3, %sizes_4, %strides_5 = memref.extract_strided_metadata %arg7 : memref<?xf32> -> memref<f32>, index, index, index
  %4 = memref.get_global @a : memref<2xf32>
  %5 = memref.load %arg0[%arg1, %arg1] {alignment = 4 : i64, nontemporal = true} : memref<?x4xf32>
  memref.store %arg2, %arg0[%arg1, %arg1] : memref<?x4xf32>
  %memspacecast = memref.memory_space_cast %arg0 : memref<?x4xf32> to memref<?x4xf32, 1>
  memref.prefetch %arg0[%arg1, %arg1], read, locality<3>, data : memref<?x4xf32>
  %6 = memref.rank %arg3 : memref<*xf32>
  %7 = memref.realloc %arg7(%arg1) {alignment = 8 : i64} : memref<?xf32> to memref<?xf32>
  %reinterpret_cast = memref.reinterpret_cast %arg3 to offset: [0], sizes: [%arg1], strides: [1] : memref<*xf32> to memref<?xf32>
  %reshape = memref.reshape %arg0(%arg4) : (memref<?x4xf32>, memref<2xindex>) -> memref<?x?xf32>
  %subview = memref.subview %arg0[0, 0] [1, 4] [1, 1] : memref<?x4xf32> to memref<4xf32>
  %transpose = memref.transpose %arg0 (d0, d1) -> (d1, d0) : memref<?x4xf32> to memref<4x?xf32, strided<[1, 4]>>
  %view = memref.view %arg5[%arg1][%arg1] : memref<64xi8> to memref<?xf32>
  return
}

// -----

func.func @attributes_keep_their_places(%arg0: memref<4xf32>, %arg1: index) {
  %dim = memref.dim {note} %arg0, %arg1 : memref<4xf32>
  %0 = memref.load %arg0[%arg1] {note} : memref<4xf32>
  %intptr = memref.extract_aligned_pointer_as_index %arg0 : memref<4xf32> -> index {note}
  memref.alloca_scope  {
  } {note}
  return
}

// -----

// Which size of 1 is dropped follows from the strides.
func.func @dropped_dimensions(%arg0: memref<4x4x4xf32>) {
  %subview = memref.subview %arg0[0, 0, 0] [1, 4, 1] [1, 1, 1] : memref<4x4x4xf32> to memref<1x4xf32, strided<[16, 4]>>
  %subview_0 = memref.subview %arg0[0, 0, 0] [1, 4, 1] [1, 1, 1] : memref<4x4x4xf32> to memref<4x1xf32, strided<[4, 1]>>
  return
}
