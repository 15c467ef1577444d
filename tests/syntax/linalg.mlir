// TEST: roundtrip --mlir-print-local-scope
func.func @generic(%arg0: tensor<?x4xf32>, %arg1: f32, %arg2: tensor<?xf32>) -> tensor<?xf32> {
  %0 = linalg.generic {doc = "sums", indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> ()>, affine_map<(d0, d1) -> (d0)>], iterator_types = ["parallel", "reduction"], library_call = "sum"} ins(%arg0, %arg1 : tensor<?x4xf32>, f32) outs(%arg2 : tensor<?xf32>) attrs =  {note} {
  ^bb0(%in: f32, %in_0: f32, %out: f32):
    %1 = linalg.index 1 : index
    %2 = arith.addf %in, %out : f32
    linalg.yield %2 : f32
  } -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// -----
func.func @named(%arg0: memref<4x4xi8>, %arg1: memref<4x4xi32>, %arg2: i32, %arg3: memref<1x?x2xf32>, %arg4: memref<2x2x2xf32>) {
  linalg.fill ins(%arg2 : i32) outs(%arg1 : memref<4x4xi32>)
  linalg.copy {cast = #linalg.type_fn<cast_unsigned>} ins(%arg0 : memref<4x4xi8>) outs(%arg1 : memref<4x4xi32>)
  linalg.add {note} ins(%arg2, %arg1 : i32, memref<4x4xi32>) outs(%arg1 : memref<4x4xi32>)
  linalg.matmul ins(%arg0, %arg0 : memref<4x4xi8>, memref<4x4xi8>) outs(%arg1 : memref<4x4xi32>)
  linalg.matmul indexing_maps = [affine_map<(d0, d1, d2) -> (d2, d0)>, affine_map<(d0, d1, d2) -> (d2, d1)>, affine_map<(d0, d1, d2) -> (d0, d1)>] ins(%arg0, %arg0 : memref<4x4xi8>, memref<4x4xi8>) outs(%arg1 : memref<4x4xi32>)
  linalg.contract indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d2, d1)>, affine_map<(d0, d1, d2) -> (d0, d1)>] ins(%arg0, %arg0 : memref<4x4xi8>, memref<4x4xi8>) outs(%arg1 : memref<4x4xi32>)
  linalg.elementwise kind=#linalg.elementwise_kind<max_signed> ins(%arg1, %arg1 : memref<4x4xi32>, memref<4x4xi32>) outs(%arg1 : memref<4x4xi32>)
  linalg.conv_1d_nwc_wcf {dilations = dense<2> : tensor<1xi64>, strides = dense<3> : vector<1xi64>} ins(%arg3, %arg4 : memref<1x?x2xf32>, memref<2x2x2xf32>) outs(%arg3 : memref<1x?x2xf32>)
  return
}

// -----
func.func @primitives(%arg0: tensor<4x4xi32>, %arg1: tensor<4xi32>) {
  %mapped = linalg.map { arith.addi {overflowFlags = #arith.overflow<none>} } ins(%arg0, %arg0 : tensor<4x4xi32>, tensor<4x4xi32>) outs(%arg0 : tensor<4x4xi32>)
  %reduced = linalg.reduce { arith.maxsi } ins(%arg0 : tensor<4x4xi32>) outs(%arg1 : tensor<4xi32>) dimensions = [1]  {note}
  %reduced_0 = linalg.reduce ins(%arg0 : tensor<4x4xi32>) outs(%arg1 : tensor<4xi32>) dimensions = [0]  {note}
    (%in: i32, %init: i32) {
      %0 = arith.subi %in, %init : i32
      linalg.yield %0 : i32
    }
  %transposed = linalg.transpose ins(%arg0 : tensor<4x4xi32>) outs(%arg0 : tensor<4x4xi32>) permutation = [1, 0]  {note}
  %broadcasted = linalg.broadcast ins(%arg1 : tensor<4xi32>) outs(%arg0 : tensor<4x4xi32>) dimensions = [0]  {note}
  return
}

// -----
func.func @composite(%arg0: tensor<5x8xf32>, %arg1: tensor<?x3x2x?xf32>, %arg2: f32, %arg3: index, %arg4: tensor<2x3x3x5xf32>, %arg5: tensor<4x4x5x2xf32>) {
  %pack = linalg.pack %arg0 padding_value(%arg2 : f32) outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [2, %arg3] into %arg1 : tensor<5x8xf32> -> tensor<?x3x2x?xf32>
  %unpack = linalg.unpack %pack outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [2, %arg3] into %arg0 : tensor<?x3x2x?xf32> -> tensor<5x8xf32>
  %0 = linalg.softmax dimension(1) ins(%arg0 : tensor<5x8xf32>) outs(%arg0 : tensor<5x8xf32>) -> tensor<5x8xf32>
  %1 = linalg.winograd_filter_transform fmr(F_2_3) ins(%arg4 : tensor<2x3x3x5xf32>) outs(%arg5 : tensor<4x4x5x2xf32>) -> tensor<4x4x5x2xf32>
  return
}
