// TEST: roundtrip
func.func @f(%arg0: tensor<?x4xf32>, %arg1: index, %arg2: f32, %arg3: tensor<*xf32>, %arg4: tensor<2xindex>, %arg5: tensor<3x1xindex>, %arg6: memref<?x4xf32>, %arg7: i1) {
  %0 = tensor.bitcast %arg0 {a} : tensor<?x4xf32> to tensor<?x4xi32>
  %cast = tensor.cast %arg0 {a} : tensor<?x4xf32> to tensor<4x4xf32>
  %collapsed = tensor.collapse_shape %arg0 [[0, 1]] {a} : tensor<?x4xf32> into tensor<?xf32>
  %concat = tensor.concat dim(0) %arg0, %arg0 {a} : (tensor<?x4xf32>, tensor<?x4xf32>) -> tensor<?x4xf32>
  %dim = tensor.dim {a} %arg0, %arg1 : tensor<?x4xf32>
  %1 = tensor.empty(%arg1) {a} : tensor<?xf32>
  %expanded = tensor.expand_shape %collapsed [[0, 1]] output_shape [%arg1, 4] {a} : tensor<?xf32> into tensor<?x4xf32>
  %extracted = tensor.extract %arg0[%arg1, %arg1] {a} : tensor<?x4xf32>
  %extracted_slice = tensor.extract_slice %arg0[%arg1, 0] [1, 4] [1, 1] {a} : tensor<?x4xf32> to tensor<4xf32>
  %from_elements = tensor.from_elements %arg2, %arg2 {a} : tensor<2xf32>
  %gather = tensor.gather %arg0[%arg5] gather_dims([0]) unique {a} : (tensor<?x4xf32>, tensor<3x1xindex>) -> tensor<3x4xf32>
  %generated = tensor.generate %arg1 {
  ^bb0(%arg8: index):
    tensor.yield %arg2 {a} : f32
  } {a} : tensor<?xf32>
  %inserted = tensor.insert %arg2 into %arg0[%arg1, %arg1] {a} : tensor<?x4xf32>
  %inserted_slice = tensor.insert_slice %extracted_slice into %arg0[%arg1, 0] [1, 4] [1, 1] {a} : tensor<4xf32> into tensor<?x4xf32>
  %padded = tensor.pad %arg0 nofold low[%arg1, 0] high[1, 2] {
  ^bb0(%arg8: index, %arg9: index):
    tensor.yield %arg2 : f32
  } {a} : tensor<?x4xf32> to tensor<?x6xf32>
  %rank = tensor.rank %arg3 {a} : tensor<*xf32>
  %reshape = tensor.reshape %arg3(%arg4) {a} : (tensor<*xf32>, tensor<2xindex>) -> tensor<?x?xf32>
  %scatter = tensor.scatter %gather into %arg0[%arg5] scatter_dims([0]) unique {a} : (tensor<3x4xf32>, tensor<?x4xf32>, tensor<3x1xindex>) -> tensor<?x4xf32>
  %splat = tensor.splat %arg2[%arg1] {a} : tensor<?xf32>
  %2 = scf.forall (%arg8) in (4) shared_outs(%arg9 = %arg0) -> (tensor<?x4xf32>) {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %extracted_slice into %arg9[%arg8, 0] [1, 4] [1, 1] {a} : tensor<4xf32> into tensor<?x4xf32>
    }
  }
  %3 = bufferization.alloc_tensor(%arg1) size_hint=%arg1 {memory_space = 1 : i64} : tensor<?xf32>
  %4 = bufferization.alloc_tensor() copy(%arg0) {a} : tensor<?x4xf32>
  %5 = bufferization.clone %arg6 {a} : memref<?x4xf32> to memref<?x4xf32>
  %6 = bufferization.dealloc (%arg6 : memref<?x4xf32>) if (%arg7) retain (%5 : memref<?x4xf32>) {a}
  bufferization.dealloc {a}
  bufferization.dealloc_tensor %4 {a} : tensor<?x4xf32>
  %7 = bufferization.materialize_in_destination %arg0 in %arg0 {a} : (tensor<?x4xf32>, tensor<?x4xf32>) -> tensor<?x4xf32>
  bufferization.materialize_in_destination %arg0 in restrict writable %arg6 {a} : (tensor<?x4xf32>, memref<?x4xf32>) -> ()
  %8 = bufferization.to_buffer %arg0 read_only {a} : tensor<?x4xf32> to memref<?x4xf32>
  %9 = bufferization.to_tensor %arg6 restrict writable {a} : memref<?x4xf32> to tensor<?x4xf32>
  return
}
