// One layer of a neural network, max(0, x * w), on tensors.
// one-shot-bufferize finds that all three ops can share one buffer.
#each = affine_map<(i, j) -> (i, j)>

func.func @layer(%x: tensor<2x3xf32>, %w: tensor<3x2xf32>)
    -> tensor<2x2xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<2x2xf32>
  %zeros = linalg.fill ins(%zero : f32)
    outs(%empty : tensor<2x2xf32>) -> tensor<2x2xf32>
  %product = linalg.matmul
    ins(%x, %w : tensor<2x3xf32>, tensor<3x2xf32>)
    outs(%zeros : tensor<2x2xf32>) -> tensor<2x2xf32>
  %y = linalg.generic {
    indexing_maps = [#each],
    iterator_types = ["parallel", "parallel"]
  } outs(%product : tensor<2x2xf32>) {
  ^element(%value: f32):
    %positive = arith.maximumf %value, %zero : f32
    linalg.yield %positive : f32
  } -> tensor<2x2xf32>
  return %y : tensor<2x2xf32>
}

func.func @main() {
  %x = arith.constant dense<[[1., 2., 3.], [4., 5., 6.]]>
    : tensor<2x3xf32>
  %w = arith.constant dense<[[1., 2.], [0., 1.], [1., -2.]]>
    : tensor<3x2xf32>
  %y = call @layer(%x, %w)
    : (tensor<2x3xf32>, tensor<3x2xf32>) -> tensor<2x2xf32>
  %first = arith.constant 0 : index
  %padding = arith.constant 0.0 : f32
  %all = vector.transfer_read %y[%first, %first], %padding
    : tensor<2x2xf32>, vector<2x2xf32>
  vector.print %all : vector<2x2xf32>
  return
}
//> ( ( 4, 0 ), ( 10, 1 ) )
