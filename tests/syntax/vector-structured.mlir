// TEST: roundtrip
#map = affine_map<(d0, d1) -> (d1, 0, d0)>
func.func @transfers(%arg0: memref<?x?xf32>, %arg1: tensor<?xf32>, %arg2: index, %arg3: f32, %arg4: vector<2x4xi1>, %arg5: vector<4xi1>) {
  %0 = vector.transfer_read %arg0[%arg2, %arg2], %arg3, %arg4 {in_bounds = [false, true, false], permutation_map = #map} : memref<?x?xf32>, vector<4x3x2xf32>
  %1 = vector.transfer_read %arg1[%arg2], %arg3 : tensor<?xf32>, vector<4xf32>
  %2 = vector.transfer_write %1, %arg1[%arg2], %arg5 : vector<4xf32>, tensor<?xf32>
  %3 = vector.mask %arg5, %1 { vector.transfer_read %arg1[%arg2], %arg3 : tensor<?xf32>, vector<4xf32> } {note} : vector<4xi1> -> vector<4xf32>
  vector.mask %arg5 { vector.transfer_write %1, %arg0[%arg2, %arg2] : vector<4xf32>, memref<?x?xf32> } : vector<4xi1>
  vector.mask %arg5 { vector.yield } : vector<4xi1>
  return
}

// -----
func.func @masked(%arg0: memref<8xf32>, %arg1: tensor<8xf32>, %arg2: index, %arg3: vector<4xf32>, %arg4: vector<4xi32>) {
  %0 = vector.create_mask %arg2 : vector<4xi1>
  %1 = vector.constant_mask [3] : vector<4xi1>
  %2 = vector.maskedload %arg0[%arg2], %0, %arg3 {alignment = 8 : i64} : memref<8xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.maskedstore %arg0[%arg2], %1, %2 : memref<8xf32>, vector<4xi1>, vector<4xf32>
  %3 = vector.expandload %arg0[%arg2], %0, %arg3 : memref<8xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.compressstore %arg0[%arg2], %1, %3 : memref<8xf32>, vector<4xi1>, vector<4xf32>
  %4 = vector.gather %arg1[%arg2] [%arg4], %0, %arg3 : tensor<8xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  %5 = vector.scatter %arg1[%arg2] [%arg4], %0, %4 : tensor<8xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> -> tensor<8xf32>
  %6 = vector.type_cast %arg0 : memref<8xf32> to memref<vector<8xf32>>
  return
}

// -----
#map = affine_map<(d0, d1) -> (d0, d1)>
#map1 = affine_map<(d0, d1) -> (d1)>
#map2 = affine_map<(d0, d1) -> (d0)>
func.func @combining(%arg0: vector<2x4xi32>, %arg1: vector<4xi32>, %arg2: vector<2xi32>) {
  %0 = vector.contract {indexing_maps = [#map, #map1, #map2], iterator_types = ["parallel", "reduction"], kind = #vector.kind<maxsi>} %arg0, %arg1, %arg2 : vector<2x4xi32>, vector<4xi32> into vector<2xi32>
  %1 = vector.outerproduct %arg2, %arg1 : vector<2xi32>, vector<4xi32>
  %2 = vector.outerproduct %arg2, %arg1, %arg0 {kind = #vector.kind<add>} : vector<2xi32>, vector<4xi32>
  %3 = vector.multi_reduction <xor>, %arg0, %arg1 [0] : vector<2x4xi32> to vector<4xi32>
  %dest, %accumulated_value = vector.scan <mul>, %arg0, %arg2 {inclusive = false, reduction_dim = 1 : i64} : vector<2x4xi32>, vector<2xi32>
  return
}

// -----
func.func @moving(%arg0: vector<2x4xf32>, %arg1: vector<[4]xf32>) {
  %0 = vector.shape_cast %arg0 : vector<2x4xf32> to vector<8xf32>
  %1 = vector.transpose %arg0, [1, 0] : vector<2x4xf32> to vector<4x2xf32>
  %2 = vector.extract_strided_slice %0 {offsets = [1], sizes = [2], strides = [1]} : vector<8xf32> to vector<2xf32>
  %3 = vector.insert_strided_slice %2, %arg0 {offsets = [1, 2], strides = [1]} : vector<2xf32> into vector<2x4xf32>
  %4 = vector.interleave %arg1, %arg1 : vector<[4]xf32> -> vector<[8]xf32>
  %res1, %res2 = vector.deinterleave %arg0 : vector<2x4xf32> -> vector<2x2xf32>
  %5 = vector.scalable.insert %2, %arg1[2] : vector<2xf32> into vector<[4]xf32>
  %6 = vector.scalable.extract %arg1[0] : vector<2xf32> from vector<[4]xf32>
  %vscale = vector.vscale
  %c4 = arith.constant 4 : index
  %c4_vscale = arith.muli %vscale, %c4 : index
  return
}
