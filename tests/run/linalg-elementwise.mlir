// TEST: run
// The named ops that work on each element, for floats.
func.func @show(%t: tensor<4xf32>) {
  %c0 = arith.constant 0 : index
  %m = bufferization.to_buffer %t read_only : tensor<4xf32> to memref<4xf32>
  %v = vector.load %m[%c0] : memref<4xf32>, vector<4xf32>
  vector.print %v : vector<4xf32>
  return
}

func.func @main() {
  %x = arith.constant dense<[-2.5, -0.25, 0.5, 3.75]> : tensor<4xf32>
  %p = arith.constant dense<[0.25, 1.0, 2.0, 9.0]> : tensor<4xf32>
  %c = arith.constant dense<[true, false, false, true]> : tensor<4xi1>
  %bytes = arith.constant dense<[-128, -1, 0, 127]> : tensor<4xi8>
  %low = arith.constant -3.0 : f64
  %high = arith.constant 5.0 : f64
  %seed = arith.constant 42 : i32
  %square = tensor.empty() : tensor<2x2xf32>
  %out = tensor.empty() : tensor<4xf32>
  %0 = linalg.abs ins(%x : tensor<4xf32>) outs(%out : tensor<4xf32>) -> tensor<4xf32>
  call @show(%0) : (tensor<4xf32>) -> ()
//> ( 2.5, 0.25, 0.5, 3.75 )
  %1 = linalg.ceil ins(%x : tensor<4xf32>) outs(%out : tensor<4xf32>) -> tensor<4xf32>
  call @show(%1) : (tensor<4xf32>) -> ()
//> ( -2, -0, 1, 4 )
  %2 = linalg.floor ins(%x : tensor<4xf32>) outs(%out : tensor<4xf32>) -> tensor<4xf32>
  call @show(%2) : (tensor<4xf32>) -> ()
//> ( -3, -1, 0, 3 )
  %3 = linalg.round ins(%x : tensor<4xf32>) outs(%out : tensor<4xf32>) -> tensor<4xf32>
  call @show(%3) : (tensor<4xf32>) -> ()
//> ( -3, -0, 1, 4 )
  %4 = linalg.negf ins(%x : tensor<4xf32>) outs(%out : tensor<4xf32>) -> tensor<4xf32>
  call @show(%4) : (tensor<4xf32>) -> ()
//> ( 2.5, 0.25, -0.5, -3.75 )
  %5 = linalg.reciprocal ins(%x : tensor<4xf32>) outs(%out : tensor<4xf32>) -> tensor<4xf32>
  call @show(%5) : (tensor<4xf32>) -> ()
//> ( -0.4, -4, 2, 0.266667 )
  %6 = linalg.square ins(%x : tensor<4xf32>) outs(%out : tensor<4xf32>) -> tensor<4xf32>
  call @show(%6) : (tensor<4xf32>) -> ()
//> ( 6.25, 0.0625, 0.25, 14.0625 )
  %7 = linalg.exp ins(%x : tensor<4xf32>) outs(%out : tensor<4xf32>) -> tensor<4xf32>
  call @show(%7) : (tensor<4xf32>) -> ()
//> ( 0.082085, 0.778801, 1.64872, 42.5211 )
  %8 = linalg.tanh ins(%x : tensor<4xf32>) outs(%out : tensor<4xf32>) -> tensor<4xf32>
  call @show(%8) : (tensor<4xf32>) -> ()
//> ( -0.986614, -0.244919, 0.462117, 0.998894 )
  %9 = linalg.erf ins(%x : tensor<4xf32>) outs(%out : tensor<4xf32>) -> tensor<4xf32>
  call @show(%9) : (tensor<4xf32>) -> ()
//> ( -0.999593, -0.276326, 0.5205, 1 )
  %10 = linalg.sqrt ins(%p : tensor<4xf32>) outs(%out : tensor<4xf32>) -> tensor<4xf32>
  call @show(%10) : (tensor<4xf32>) -> ()
//> ( 0.5, 1, 1.41421, 3 )
  %11 = linalg.rsqrt ins(%p : tensor<4xf32>) outs(%out : tensor<4xf32>) -> tensor<4xf32>
  call @show(%11) : (tensor<4xf32>) -> ()
//> ( 2, 1, 0.707107, 0.333333 )
  %12 = linalg.log ins(%p : tensor<4xf32>) outs(%out : tensor<4xf32>) -> tensor<4xf32>
  call @show(%12) : (tensor<4xf32>) -> ()
//> ( -1.38629, 0, 0.693147, 2.19722 )
  %13 = linalg.add ins(%p, %x : tensor<4xf32>, tensor<4xf32>) outs(%out : tensor<4xf32>) -> tensor<4xf32>
  call @show(%13) : (tensor<4xf32>) -> ()
//> ( -2.25, 0.75, 2.5, 12.75 )
  %14 = linalg.sub ins(%p, %x : tensor<4xf32>, tensor<4xf32>) outs(%out : tensor<4xf32>) -> tensor<4xf32>
  call @show(%14) : (tensor<4xf32>) -> ()
//> ( 2.75, 1.25, 1.5, 5.25 )
  %15 = linalg.mul ins(%p, %x : tensor<4xf32>, tensor<4xf32>) outs(%out : tensor<4xf32>) -> tensor<4xf32>
  call @show(%15) : (tensor<4xf32>) -> ()
//> ( -0.625, -0.25, 1, 33.75 )
  %16 = linalg.div ins(%p, %x : tensor<4xf32>, tensor<4xf32>) outs(%out : tensor<4xf32>) -> tensor<4xf32>
  call @show(%16) : (tensor<4xf32>) -> ()
//> ( -0.1, -4, 4, 2.4 )
  %17 = linalg.max ins(%p, %x : tensor<4xf32>, tensor<4xf32>) outs(%out : tensor<4xf32>) -> tensor<4xf32>
  call @show(%17) : (tensor<4xf32>) -> ()
//> ( 0.25, 1, 2, 9 )
  %18 = linalg.min ins(%p, %x : tensor<4xf32>, tensor<4xf32>) outs(%out : tensor<4xf32>) -> tensor<4xf32>
  call @show(%18) : (tensor<4xf32>) -> ()
//> ( -2.5, -0.25, 0.5, 3.75 )
  %19 = linalg.powf ins(%p, %x : tensor<4xf32>, tensor<4xf32>) outs(%out : tensor<4xf32>) -> tensor<4xf32>
  call @show(%19) : (tensor<4xf32>) -> ()
//> ( 32, 1, 1.41421, 3788 )
  %20 = linalg.select ins(%c, %x, %p : tensor<4xi1>, tensor<4xf32>, tensor<4xf32>) outs(%out : tensor<4xf32>) -> tensor<4xf32>
  call @show(%20) : (tensor<4xf32>) -> ()
//> ( -2.5, 1, 2, 3.75 )
  %21 = linalg.copy ins(%bytes : tensor<4xi8>) outs(%out : tensor<4xf32>) -> tensor<4xf32>
  call @show(%21) : (tensor<4xf32>) -> ()
//> ( -128, -1, 0, 127 )
  %22 = linalg.copy {cast = #linalg.type_fn<cast_unsigned>} ins(%bytes : tensor<4xi8>) outs(%out : tensor<4xf32>) -> tensor<4xf32>
  call @show(%22) : (tensor<4xf32>) -> ()
//> ( 128, 255, 0, 127 )
  %noise = linalg.fill_rng_2d ins(%low, %high, %seed : f64, f64, i32) outs(%square : tensor<2x2xf32>) -> tensor<2x2xf32>
  %23 = tensor.collapse_shape %noise [[0, 1]] : tensor<2x2xf32> into tensor<4xf32>
  call @show(%23) : (tensor<4xf32>) -> ()
//> ( -0.920725, 1.13473, -2.83838, -0.782919 )
  %24 = math.fma %x, %p, %x : tensor<4xf32>
  call @show(%24) : (tensor<4xf32>) -> ()
//> ( -3.125, -0.5, 1.5, 37.5 )
  return
}

// -----
// The same for integers.
func.func @show(%t: tensor<4xi32>) {
  %c0 = arith.constant 0 : index
  %m = bufferization.to_buffer %t read_only : tensor<4xi32> to memref<4xi32>
  %v = vector.load %m[%c0] : memref<4xi32>, vector<4xi32>
  vector.print %v : vector<4xi32>
  return
}

func.func @main() {
  %a = arith.constant dense<[-7, 7, 100, -1]> : tensor<4xi32>
  %b = arith.constant dense<[2, -2, 9, 3]> : tensor<4xi32>
  %out = tensor.empty() : tensor<4xi32>
  %0 = linalg.add ins(%a, %b : tensor<4xi32>, tensor<4xi32>) outs(%out : tensor<4xi32>) -> tensor<4xi32>
  call @show(%0) : (tensor<4xi32>) -> ()
//> ( -5, 5, 109, 2 )
  %1 = linalg.sub ins(%a, %b : tensor<4xi32>, tensor<4xi32>) outs(%out : tensor<4xi32>) -> tensor<4xi32>
  call @show(%1) : (tensor<4xi32>) -> ()
//> ( -9, 9, 91, -4 )
  %2 = linalg.mul ins(%a, %b : tensor<4xi32>, tensor<4xi32>) outs(%out : tensor<4xi32>) -> tensor<4xi32>
  call @show(%2) : (tensor<4xi32>) -> ()
//> ( -14, -14, 900, -3 )
  %3 = linalg.div ins(%a, %b : tensor<4xi32>, tensor<4xi32>) outs(%out : tensor<4xi32>) -> tensor<4xi32>
  call @show(%3) : (tensor<4xi32>) -> ()
//> ( -3, -3, 11, 0 )
  %4 = linalg.div_unsigned ins(%a, %b : tensor<4xi32>, tensor<4xi32>) outs(%out : tensor<4xi32>) -> tensor<4xi32>
  call @show(%4) : (tensor<4xi32>) -> ()
//> ( 2147483644, 0, 11, 1431655765 )
  %5 = linalg.max ins(%a, %b : tensor<4xi32>, tensor<4xi32>) outs(%out : tensor<4xi32>) -> tensor<4xi32>
  call @show(%5) : (tensor<4xi32>) -> ()
//> ( 2, 7, 100, 3 )
  %6 = linalg.min ins(%a, %b : tensor<4xi32>, tensor<4xi32>) outs(%out : tensor<4xi32>) -> tensor<4xi32>
  call @show(%6) : (tensor<4xi32>) -> ()
//> ( -7, -2, 9, -1 )
  %7 = linalg.elementwise kind=#linalg.elementwise_kind<max_unsigned> ins(%a, %b : tensor<4xi32>, tensor<4xi32>) outs(%out : tensor<4xi32>) -> tensor<4xi32>
  call @show(%7) : (tensor<4xi32>) -> ()
//> ( -7, -2, 100, -1 )
  %8 = linalg.elementwise kind=#linalg.elementwise_kind<min_unsigned> ins(%a, %b : tensor<4xi32>, tensor<4xi32>) outs(%out : tensor<4xi32>) -> tensor<4xi32>
  call @show(%8) : (tensor<4xi32>) -> ()
//> ( 2, 7, 9, 3 )
  return
}
