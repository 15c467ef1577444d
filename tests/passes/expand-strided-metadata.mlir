// TEST: opt --expand-strided-metadata

func.func @subview(%m: memref<8x?xf32>, %i: index, %n: index) -> memref<?xf32, strided<[2], offset: ?>> {
  %0 = memref.subview %m[%i, 1] [1, %n] [1, 2] : memref<8x?xf32> to memref<?xf32, strided<[2], offset: ?>>
  return %0 : memref<?xf32, strided<[2], offset: ?>>
}
//> #map = affine_map<()[s0, s1] -> (s0 * s1 + 1)>
//> module {
//>   func.func @subview(%arg0: memref<8x?xf32>, %arg1: index, %arg2: index) -> memref<?xf32, strided<[2], offset: ?>> {
//>     %base_buffer, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %arg0 : memref<8x?xf32> -> memref<f32>, index, index, index, index, index
//>     %0 = affine.apply #map()[%arg1, %strides#0]
//>     %reinterpret_cast = memref.reinterpret_cast %base_buffer to offset: [%0], sizes: [%arg2], strides: [2] : memref<f32> to memref<?xf32, strided<[2], offset: ?>>
//>     return %reinterpret_cast : memref<?xf32, strided<[2], offset: ?>>
//>   }
//> }

// -----

func.func @several_dynamic_sizes_in_a_group(%n: index, %a: index, %b: index) -> memref<?x?x2xf32> {
  %0 = memref.alloc(%n) : memref<?xf32>
  %1 = memref.expand_shape %0 [[0, 1, 2]] output_shape [%a, %b, 2] : memref<?xf32> into memref<?x?x2xf32>
  return %1 : memref<?x?x2xf32>
}
//> #map = affine_map<()[s0] -> (s0 * 2)>
//> module {
//>   func.func @several_dynamic_sizes_in_a_group(%arg0: index, %arg1: index, %arg2: index) -> memref<?x?x2xf32> {
//>     %alloc = memref.alloc(%arg0) : memref<?xf32>
//>     %0 = affine.apply #map()[%arg2]
//>     %reinterpret_cast = memref.reinterpret_cast %alloc to offset: [0], sizes: [%arg1, %arg2, 2], strides: [%0, 2, 1] : memref<?xf32> to memref<?x?x2xf32>
//>     return %reinterpret_cast : memref<?x?x2xf32>
//>   }
//> }

// -----

// If the inner size is 1, the elements are 8 apart.
func.func @dynamic_size_may_be_one(%m: memref<4x?xf32, strided<[8, 1]>>) -> memref<?xf32, strided<[?]>> {
  %0 = memref.collapse_shape %m [[0, 1]] : memref<4x?xf32, strided<[8, 1]>> into memref<?xf32, strided<[?]>>
  return %0 : memref<?xf32, strided<[?]>>
}
//> #map = affine_map<()[s0] -> (s0 * 4)>
//> module {
//>   func.func @dynamic_size_may_be_one(%arg0: memref<4x?xf32, strided<[8, 1]>>) -> memref<?xf32, strided<[?]>> {
//>     %c8 = arith.constant 8 : index
//>     %c1 = arith.constant 1 : index
//>     %base_buffer, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %arg0 : memref<4x?xf32, strided<[8, 1]>> -> memref<f32>, index, index, index, index, index
//>     %0 = affine.apply #map()[%sizes#1]
//>     %1 = arith.cmpi eq, %sizes#1, %c1 : index
//>     %2 = arith.select %1, %c8, %c1 : index
//>     %reinterpret_cast = memref.reinterpret_cast %base_buffer to offset: [0], sizes: [%0], strides: [%2] : memref<f32> to memref<?xf32, strided<[?]>>
//>     return %reinterpret_cast : memref<?xf32, strided<[?]>>
//>   }
//> }

// -----

func.func @negative_offset(%m: memref<4xf32, strided<[-1]>>) -> memref<2xf32, strided<[-1], offset: -2>> {
  %0 = memref.subview %m[2] [2] [1] : memref<4xf32, strided<[-1]>> to memref<2xf32, strided<[-1], offset: -2>>
  return %0 : memref<2xf32, strided<[-1], offset: -2>>
}
//> module {
//>   func.func @negative_offset(%arg0: memref<4xf32, strided<[-1]>>) -> memref<2xf32, strided<[-1], offset: -2>> {
//>     %c-2 = arith.constant -2 : index
//>     %base_buffer, %offset, %sizes, %strides = memref.extract_strided_metadata %arg0 : memref<4xf32, strided<[-1]>> -> memref<f32>, index, index, index
//>     %reinterpret_cast = memref.reinterpret_cast %base_buffer to offset: [%c-2], sizes: [2], strides: [-1] : memref<f32> to memref<2xf32, strided<[-1], offset: ?>>
//>     %cast = memref.cast %reinterpret_cast : memref<2xf32, strided<[-1], offset: ?>> to memref<2xf32, strided<[-1], offset: -2>>
//>     return %cast : memref<2xf32, strided<[-1], offset: -2>>
//>   }
//> }
