// TEST: run
// F_2_3 with a filter of 3x3 equals the direct convolution.
#tiles = affine_map<(a, b, y, x, n, f, c) -> (a, b, y, x, n, c)>
#filter = affine_map<(a, b, y, x, n, f, c) -> (a, b, c, f)>
#sums = affine_map<(a, b, y, x, n, f, c) -> (a, b, y, x, n, f)>
func.func @main() {
  %zero = arith.constant 0.0 : f32
  %in = tensor.generate {
  ^bb0(%n: index, %h: index, %w: index, %c: index):
    %i = affine.apply affine_map<(h, w, c) -> ((h * 7 + w * 3 + c * 5) mod 11 - 5)>(%h, %w, %c)
    %int = arith.index_cast %i : index to i32
    %x = arith.sitofp %int : i32 to f32
    tensor.yield %x : f32
  } : tensor<1x6x6x2xf32>
  %filter = arith.constant dense<[[[[-4.0, -2.0], [3.0, -4.0], [1.0, 3.0]], [[-1.0, 1.0], [-3.0, -1.0], [4.0, -3.0]], [[-1.0, 1.0], [-3.0, -1.0], [4.0, -3.0]]], [[[1.0, 3.0], [-1.0, 1.0], [-3.0, -1.0]], [[4.0, -3.0], [2.0, 4.0], [0.0, 2.0]], [[4.0, -3.0], [2.0, 4.0], [0.0, 2.0]]], [[[-3.0, -1.0], [4.0, -3.0], [2.0, 4.0]], [[0.0, 2.0], [-2.0, 0.0], [-4.0, -2.0]], [[0.0, 2.0], [-2.0, 0.0], [-4.0, -2.0]]]]> : tensor<3x3x3x2xf32>
  %e0 = tensor.empty() : tensor<4x4x2x3xf32>
  %e1 = tensor.empty() : tensor<4x4x2x2x1x2xf32>
  %sums = tensor.splat %zero : tensor<4x4x2x2x1x3xf32>
  %ones = arith.constant dense<1.0> : tensor<1x4x4x3xf32>
  %f = linalg.winograd_filter_transform fmr(F_2_3) ins(%filter : tensor<3x3x3x2xf32>) outs(%e0 : tensor<4x4x2x3xf32>) -> tensor<4x4x2x3xf32>
  %x = linalg.winograd_input_transform fmr(F_2_3) ins(%in : tensor<1x6x6x2xf32>) outs(%e1 : tensor<4x4x2x2x1x2xf32>) -> tensor<4x4x2x2x1x2xf32>
  %y = linalg.contract indexing_maps = [#tiles, #filter, #sums] ins(%x, %f : tensor<4x4x2x2x1x2xf32>, tensor<4x4x2x3xf32>) outs(%sums : tensor<4x4x2x2x1x3xf32>) -> tensor<4x4x2x2x1x3xf32>
  %fast = linalg.winograd_output_transform fmr(F_2_3) ins(%y : tensor<4x4x2x2x1x3xf32>) outs(%ones : tensor<1x4x4x3xf32>) -> tensor<1x4x4x3xf32>
  %direct = linalg.conv_2d_nhwc_fhwc ins(%in, %filter : tensor<1x6x6x2xf32>, tensor<3x3x3x2xf32>) outs(%ones : tensor<1x4x4x3xf32>) -> tensor<1x4x4x3xf32>
  %rounded = math.round %fast : tensor<1x4x4x3xf32>
  %same = arith.cmpf oeq, %rounded, %direct : tensor<1x4x4x3xf32>
  %true = arith.constant dense<true> : tensor<i1>
  %all = linalg.reduce { arith.andi } ins(%same : tensor<1x4x4x3xi1>) outs(%true : tensor<i1>) dimensions = [0, 1, 2, 3]
  %answer = tensor.extract %all[] : tensor<i1>
  vector.print %answer : i1
//> 1
  return
}

// -----
// F_4_3 with a filter of 3x1 equals the direct convolution.
#tiles = affine_map<(a, b, y, x, n, f, c) -> (a, b, y, x, n, c)>
#filter = affine_map<(a, b, y, x, n, f, c) -> (a, b, c, f)>
#sums = affine_map<(a, b, y, x, n, f, c) -> (a, b, y, x, n, f)>
func.func @main() {
  %zero = arith.constant 0.0 : f32
  %in = tensor.generate {
  ^bb0(%n: index, %h: index, %w: index, %c: index):
    %i = affine.apply affine_map<(h, w, c) -> ((h * 7 + w * 3 + c * 5) mod 11 - 5)>(%h, %w, %c)
    %int = arith.index_cast %i : index to i32
    %x = arith.sitofp %int : i32 to f32
    tensor.yield %x : f32
  } : tensor<1x10x2x2xf32>
  %filter = arith.constant dense<[[[[-4.0, -2.0]], [[-1.0, 1.0]], [[-1.0, 1.0]]], [[[1.0, 3.0]], [[4.0, -3.0]], [[4.0, -3.0]]], [[[-3.0, -1.0]], [[0.0, 2.0]], [[0.0, 2.0]]]]> : tensor<3x3x1x2xf32>
  %e0 = tensor.empty() : tensor<6x1x2x3xf32>
  %e1 = tensor.empty() : tensor<6x1x2x2x1x2xf32>
  %sums = tensor.splat %zero : tensor<6x1x2x2x1x3xf32>
  %ones = arith.constant dense<1.0> : tensor<1x8x2x3xf32>
  %f = linalg.winograd_filter_transform fmr(F_4_3) ins(%filter : tensor<3x3x1x2xf32>) outs(%e0 : tensor<6x1x2x3xf32>) -> tensor<6x1x2x3xf32>
  %x = linalg.winograd_input_transform fmr(F_4_3) ins(%in : tensor<1x10x2x2xf32>) outs(%e1 : tensor<6x1x2x2x1x2xf32>) -> tensor<6x1x2x2x1x2xf32>
  %y = linalg.contract indexing_maps = [#tiles, #filter, #sums] ins(%x, %f : tensor<6x1x2x2x1x2xf32>, tensor<6x1x2x3xf32>) outs(%sums : tensor<6x1x2x2x1x3xf32>) -> tensor<6x1x2x2x1x3xf32>
  %fast = linalg.winograd_output_transform fmr(F_4_3) ins(%y : tensor<6x1x2x2x1x3xf32>) outs(%ones : tensor<1x8x2x3xf32>) -> tensor<1x8x2x3xf32>
  %direct = linalg.conv_2d_nhwc_fhwc ins(%in, %filter : tensor<1x10x2x2xf32>, tensor<3x3x1x2xf32>) outs(%ones : tensor<1x8x2x3xf32>) -> tensor<1x8x2x3xf32>
  %rounded = math.round %fast : tensor<1x8x2x3xf32>
  %same = arith.cmpf oeq, %rounded, %direct : tensor<1x8x2x3xf32>
  %true = arith.constant dense<true> : tensor<i1>
  %all = linalg.reduce { arith.andi } ins(%same : tensor<1x8x2x3xi1>) outs(%true : tensor<i1>) dimensions = [0, 1, 2, 3]
  %answer = tensor.extract %all[] : tensor<i1>
  vector.print %answer : i1
//> 1
  return
}

// -----
// F_2_5 with a filter of 1x5 equals the direct convolution.
#tiles = affine_map<(a, b, y, x, n, f, c) -> (a, b, y, x, n, c)>
#filter = affine_map<(a, b, y, x, n, f, c) -> (a, b, c, f)>
#sums = affine_map<(a, b, y, x, n, f, c) -> (a, b, y, x, n, f)>
func.func @main() {
  %zero = arith.constant 0.0 : f32
  %in = tensor.generate {
  ^bb0(%n: index, %h: index, %w: index, %c: index):
    %i = affine.apply affine_map<(h, w, c) -> ((h * 7 + w * 3 + c * 5) mod 11 - 5)>(%h, %w, %c)
    %int = arith.index_cast %i : index to i32
    %x = arith.sitofp %int : i32 to f32
    tensor.yield %x : f32
  } : tensor<1x2x8x2xf32>
  %filter = arith.constant dense<[[[[-4.0, -2.0], [3.0, -4.0], [1.0, 3.0], [-1.0, 1.0], [-3.0, -1.0]]], [[[1.0, 3.0], [-1.0, 1.0], [-3.0, -1.0], [4.0, -3.0], [2.0, 4.0]]], [[[-3.0, -1.0], [4.0, -3.0], [2.0, 4.0], [0.0, 2.0], [-2.0, 0.0]]]]> : tensor<3x1x5x2xf32>
  %e0 = tensor.empty() : tensor<1x6x2x3xf32>
  %e1 = tensor.empty() : tensor<1x6x2x2x1x2xf32>
  %sums = tensor.splat %zero : tensor<1x6x2x2x1x3xf32>
  %ones = arith.constant dense<1.0> : tensor<1x2x4x3xf32>
  %f = linalg.winograd_filter_transform fmr(F_2_5) ins(%filter : tensor<3x1x5x2xf32>) outs(%e0 : tensor<1x6x2x3xf32>) -> tensor<1x6x2x3xf32>
  %x = linalg.winograd_input_transform fmr(F_2_5) ins(%in : tensor<1x2x8x2xf32>) outs(%e1 : tensor<1x6x2x2x1x2xf32>) -> tensor<1x6x2x2x1x2xf32>
  %y = linalg.contract indexing_maps = [#tiles, #filter, #sums] ins(%x, %f : tensor<1x6x2x2x1x2xf32>, tensor<1x6x2x3xf32>) outs(%sums : tensor<1x6x2x2x1x3xf32>) -> tensor<1x6x2x2x1x3xf32>
  %fast = linalg.winograd_output_transform fmr(F_2_5) ins(%y : tensor<1x6x2x2x1x3xf32>) outs(%ones : tensor<1x2x4x3xf32>) -> tensor<1x2x4x3xf32>
  %direct = linalg.conv_2d_nhwc_fhwc ins(%in, %filter : tensor<1x2x8x2xf32>, tensor<3x1x5x2xf32>) outs(%ones : tensor<1x2x4x3xf32>) -> tensor<1x2x4x3xf32>
  %rounded = math.round %fast : tensor<1x2x4x3xf32>
  %same = arith.cmpf oeq, %rounded, %direct : tensor<1x2x4x3xf32>
  %true = arith.constant dense<true> : tensor<i1>
  %all = linalg.reduce { arith.andi } ins(%same : tensor<1x2x4x3xi1>) outs(%true : tensor<i1>) dimensions = [0, 1, 2, 3]
  %answer = tensor.extract %all[] : tensor<i1>
  vector.print %answer : i1
//> 1
  return
}
