// TEST: run
// The named ops that sum or compare over loops, on varied data. Each prints a hash of its init.

// 2048 small integers of both signs, as i32.
func.func @data(%seed: i32) -> memref<2048xi32> {
  %data = memref.alloc() : memref<2048xi32>
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%data : memref<2048xi32>) {
  ^bb0(%out: i32):
    %i = linalg.index 0 : index
    %n = arith.index_cast %i : index to i32
    %odd = arith.constant 1640531527 : i32
    %shift = arith.constant 27 : i32
    %a = arith.addi %n, %seed : i32
    %b = arith.muli %a, %a : i32
    %c = arith.muli %b, %odd : i32
    %d = arith.shrsi %c, %shift : i32
    linalg.yield %d : i32
  }
  return %data : memref<2048xi32>
}

func.func @hash(%data: memref<2048xi32>) {
  %cell = memref.alloca() : memref<i32>
  %zero = arith.constant 0 : i32
  linalg.fill ins(%zero : i32) outs(%cell : memref<i32>)
  linalg.reduce ins(%data : memref<2048xi32>) outs(%cell : memref<i32>) dimensions = [0] (%in: i32, %hash: i32) {
    %prime = arith.constant 31 : i32
    %scaled = arith.muli %hash, %prime : i32
    %next = arith.addi %scaled, %in : i32
    linalg.yield %next : i32
  }
  %hash = memref.load %cell[] : memref<i32>
  vector.print %hash : i32
  return
}

func.func @main() {
  %one = arith.constant 1 : i32
  %two = arith.constant 2000 : i32
  %three = arith.constant 3 : i32
  %a = call @data(%one) : (i32) -> memref<2048xi32>
  %b = call @data(%two) : (i32) -> memref<2048xi32>
  %c = call @data(%three) : (i32) -> memref<2048xi32>
  %a4 = memref.reinterpret_cast %a to offset: [0], sizes: [4], strides: [1] : memref<2048xi32> to memref<4xi32>
  %b4 = memref.reinterpret_cast %b to offset: [0], sizes: [4], strides: [1] : memref<2048xi32> to memref<4xi32>
  %c0 = memref.reinterpret_cast %c to offset: [0], sizes: [], strides: [] : memref<2048xi32> to memref<i32>
  linalg.dot ins(%a4, %b4 : memref<4xi32>, memref<4xi32>) outs(%c0 : memref<i32>)
  call @hash(%c) : (memref<2048xi32>) -> ()
//> -662234477
  %a3x4 = memref.reinterpret_cast %a to offset: [0], sizes: [3, 4], strides: [4, 1] : memref<2048xi32> to memref<3x4xi32>
  %c3 = memref.reinterpret_cast %c to offset: [0], sizes: [3], strides: [1] : memref<2048xi32> to memref<3xi32>
  linalg.matvec ins(%a3x4, %b4 : memref<3x4xi32>, memref<4xi32>) outs(%c3 : memref<3xi32>)
  call @hash(%c) : (memref<2048xi32>) -> ()
//> -1321672556
  %b4x2 = memref.reinterpret_cast %b to offset: [0], sizes: [4, 2], strides: [2, 1] : memref<2048xi32> to memref<4x2xi32>
  %c2 = memref.reinterpret_cast %c to offset: [0], sizes: [2], strides: [1] : memref<2048xi32> to memref<2xi32>
  linalg.vecmat ins(%a4, %b4x2 : memref<4xi32>, memref<4x2xi32>) outs(%c2 : memref<2xi32>)
  call @hash(%c) : (memref<2048xi32>) -> ()
//> 1762467006
  %a2x3x4 = memref.reinterpret_cast %a to offset: [0], sizes: [2, 3, 4], strides: [12, 4, 1] : memref<2048xi32> to memref<2x3x4xi32>
  %b2x4 = memref.reinterpret_cast %b to offset: [0], sizes: [2, 4], strides: [4, 1] : memref<2048xi32> to memref<2x4xi32>
  %c2x3 = memref.reinterpret_cast %c to offset: [0], sizes: [2, 3], strides: [3, 1] : memref<2048xi32> to memref<2x3xi32>
  linalg.batch_matvec ins(%a2x3x4, %b2x4 : memref<2x3x4xi32>, memref<2x4xi32>) outs(%c2x3 : memref<2x3xi32>)
  call @hash(%c) : (memref<2048xi32>) -> ()
//> -1052785333
  %a2x4 = memref.reinterpret_cast %a to offset: [0], sizes: [2, 4], strides: [4, 1] : memref<2048xi32> to memref<2x4xi32>
  %b2x4x2 = memref.reinterpret_cast %b to offset: [0], sizes: [2, 4, 2], strides: [8, 2, 1] : memref<2048xi32> to memref<2x4x2xi32>
  %c2x2 = memref.reinterpret_cast %c to offset: [0], sizes: [2, 2], strides: [2, 1] : memref<2048xi32> to memref<2x2xi32>
  linalg.batch_vecmat ins(%a2x4, %b2x4x2 : memref<2x4xi32>, memref<2x4x2xi32>) outs(%c2x2 : memref<2x2xi32>)
  call @hash(%c) : (memref<2048xi32>) -> ()
//> -817846365
  %a3x4x2x2 = memref.reinterpret_cast %a to offset: [0], sizes: [3, 4, 2, 2], strides: [16, 4, 2, 1] : memref<2048xi32> to memref<3x4x2x2xi32>
  %b2x4x3x2 = memref.reinterpret_cast %b to offset: [0], sizes: [2, 4, 3, 2], strides: [24, 6, 2, 1] : memref<2048xi32> to memref<2x4x3x2xi32>
  %c3x2x2x3 = memref.reinterpret_cast %c to offset: [0], sizes: [3, 2, 2, 3], strides: [12, 6, 3, 1] : memref<2048xi32> to memref<3x2x2x3xi32>
  linalg.mmt4d ins(%a3x4x2x2, %b2x4x3x2 : memref<3x4x2x2xi32>, memref<2x4x3x2xi32>) outs(%c3x2x2x3 : memref<3x2x2x3xi32>)
  call @hash(%c) : (memref<2048xi32>) -> ()
//> -755147058
  %a2x3x4x2x2 = memref.reinterpret_cast %a to offset: [0], sizes: [2, 3, 4, 2, 2], strides: [48, 16, 4, 2, 1] : memref<2048xi32> to memref<2x3x4x2x2xi32>
  %b2x2x4x3x2 = memref.reinterpret_cast %b to offset: [0], sizes: [2, 2, 4, 3, 2], strides: [48, 24, 6, 2, 1] : memref<2048xi32> to memref<2x2x4x3x2xi32>
  %c2x3x2x2x3 = memref.reinterpret_cast %c to offset: [0], sizes: [2, 3, 2, 2, 3], strides: [36, 12, 6, 3, 1] : memref<2048xi32> to memref<2x3x2x2x3xi32>
  linalg.batch_mmt4d ins(%a2x3x4x2x2, %b2x2x4x3x2 : memref<2x3x4x2x2xi32>, memref<2x2x4x3x2xi32>) outs(%c2x3x2x2x3 : memref<2x3x2x2x3xi32>)
  call @hash(%c) : (memref<2048xi32>) -> ()
//> 280506186
  %c3x2 = memref.reinterpret_cast %c to offset: [0], sizes: [3, 2], strides: [2, 1] : memref<2048xi32> to memref<3x2xi32>
  linalg.quantized_matmul ins(%a3x4, %b4x2, %one, %three : memref<3x4xi32>, memref<4x2xi32>, i32, i32) outs(%c3x2 : memref<3x2xi32>)
  call @hash(%c) : (memref<2048xi32>) -> ()
//> -1477339825
  %c2x3x2 = memref.reinterpret_cast %c to offset: [0], sizes: [2, 3, 2], strides: [6, 2, 1] : memref<2048xi32> to memref<2x3x2xi32>
  linalg.quantized_batch_matmul ins(%a2x3x4, %b2x4x2, %one, %three : memref<2x3x4xi32>, memref<2x4x2xi32>, i32, i32) outs(%c2x3x2 : memref<2x3x2xi32>)
  call @hash(%c) : (memref<2048xi32>) -> ()
//> -1986675134
  linalg.matmul ins(%a3x4, %b4x2 : memref<3x4xi32>, memref<4x2xi32>) outs(%c3x2 : memref<3x2xi32>)
  call @hash(%c) : (memref<2048xi32>) -> ()
//> -1539258538
  linalg.batch_matmul ins(%a2x3x4, %b2x4x2 : memref<2x3x4xi32>, memref<2x4x2xi32>) outs(%c2x3x2 : memref<2x3x2xi32>)
  call @hash(%c) : (memref<2048xi32>) -> ()
//> 492617649
  linalg.batch_reduce_matmul ins(%a2x3x4, %b2x4x2 : memref<2x3x4xi32>, memref<2x4x2xi32>) outs(%c3x2 : memref<3x2xi32>)
  call @hash(%c) : (memref<2048xi32>) -> ()
//> -1616648500
  %b3 = memref.reinterpret_cast %b to offset: [0], sizes: [3], strides: [1] : memref<2048xi32> to memref<3xi32>
  linalg.conv_1d ins(%a4, %b3 : memref<4xi32>, memref<3xi32>) outs(%c2 : memref<2xi32>)
  call @hash(%c) : (memref<2048xi32>) -> ()
//> -277836197
  %a4x4 = memref.reinterpret_cast %a to offset: [0], sizes: [4, 4], strides: [4, 1] : memref<2048xi32> to memref<4x4xi32>
  %b2x3 = memref.reinterpret_cast %b to offset: [0], sizes: [2, 3], strides: [3, 1] : memref<2048xi32> to memref<2x3xi32>
  linalg.conv_2d ins(%a4x4, %b2x3 : memref<4x4xi32>, memref<2x3xi32>) outs(%c3x2 : memref<3x2xi32>)
  call @hash(%c) : (memref<2048xi32>) -> ()
//> -1572068025
  %a3x4x4 = memref.reinterpret_cast %a to offset: [0], sizes: [3, 4, 4], strides: [16, 4, 1] : memref<2048xi32> to memref<3x4x4xi32>
  %b2x2x3 = memref.reinterpret_cast %b to offset: [0], sizes: [2, 2, 3], strides: [6, 3, 1] : memref<2048xi32> to memref<2x2x3xi32>
  linalg.conv_3d ins(%a3x4x4, %b2x2x3 : memref<3x4x4xi32>, memref<2x2x3xi32>) outs(%c2x3x2 : memref<2x3x2xi32>)
  call @hash(%c) : (memref<2048xi32>) -> ()
//> -1342934863
  %a2x3x9 = memref.reinterpret_cast %a to offset: [0], sizes: [2, 3, 9], strides: [27, 9, 1] : memref<2048xi32> to memref<2x3x9xi32>
  %b4x3x3 = memref.reinterpret_cast %b to offset: [0], sizes: [4, 3, 3], strides: [9, 3, 1] : memref<2048xi32> to memref<4x3x3xi32>
  %c2x4x2 = memref.reinterpret_cast %c to offset: [0], sizes: [2, 4, 2], strides: [8, 2, 1] : memref<2048xi32> to memref<2x4x2xi32>
  linalg.conv_1d_ncw_fcw {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[3]> : tensor<1xi64>} ins(%a2x3x9, %b4x3x3 : memref<2x3x9xi32>, memref<4x3x3xi32>) outs(%c2x4x2 : memref<2x4x2xi32>)
  call @hash(%c) : (memref<2048xi32>) -> ()
//> -1925932355
  %a2x9x3 = memref.reinterpret_cast %a to offset: [0], sizes: [2, 9, 3], strides: [27, 3, 1] : memref<2048xi32> to memref<2x9x3xi32>
  %b3x3x4 = memref.reinterpret_cast %b to offset: [0], sizes: [3, 3, 4], strides: [12, 4, 1] : memref<2048xi32> to memref<3x3x4xi32>
  %c2x2x4 = memref.reinterpret_cast %c to offset: [0], sizes: [2, 2, 4], strides: [8, 4, 1] : memref<2048xi32> to memref<2x2x4xi32>
  linalg.conv_1d_nwc_wcf {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[3]> : tensor<1xi64>} ins(%a2x9x3, %b3x3x4 : memref<2x9x3xi32>, memref<3x3x4xi32>) outs(%c2x2x4 : memref<2x2x4xi32>)
  call @hash(%c) : (memref<2048xi32>) -> ()
//> 1005468530
  %a2x3x6x8 = memref.reinterpret_cast %a to offset: [0], sizes: [2, 3, 6, 8], strides: [144, 48, 8, 1] : memref<2048xi32> to memref<2x3x6x8xi32>
  %b4x3x2x3 = memref.reinterpret_cast %b to offset: [0], sizes: [4, 3, 2, 3], strides: [18, 6, 3, 1] : memref<2048xi32> to memref<4x3x2x3xi32>
  %c2x4x3x2 = memref.reinterpret_cast %c to offset: [0], sizes: [2, 4, 3, 2], strides: [24, 6, 2, 1] : memref<2048xi32> to memref<2x4x3x2xi32>
  linalg.conv_2d_nchw_fchw {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[1, 3]> : tensor<2xi64>} ins(%a2x3x6x8, %b4x3x2x3 : memref<2x3x6x8xi32>, memref<4x3x2x3xi32>) outs(%c2x4x3x2 : memref<2x4x3x2xi32>)
  call @hash(%c) : (memref<2048xi32>) -> ()
//> 357825550
  linalg.conv_2d_nchw_fchw_q {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[1, 3]> : tensor<2xi64>} ins(%a2x3x6x8, %b4x3x2x3, %one, %three : memref<2x3x6x8xi32>, memref<4x3x2x3xi32>, i32, i32) outs(%c2x4x3x2 : memref<2x4x3x2xi32>)
  call @hash(%c) : (memref<2048xi32>) -> ()
//> -1440515810
  %a2x2x3x6x8 = memref.reinterpret_cast %a to offset: [0], sizes: [2, 2, 3, 6, 8], strides: [288, 144, 48, 8, 1] : memref<2048xi32> to memref<2x2x3x6x8xi32>
  %b4x2x3x2x3 = memref.reinterpret_cast %b to offset: [0], sizes: [4, 2, 3, 2, 3], strides: [36, 18, 6, 3, 1] : memref<2048xi32> to memref<4x2x3x2x3xi32>
  %c2x2x4x3x2 = memref.reinterpret_cast %c to offset: [0], sizes: [2, 2, 4, 3, 2], strides: [48, 24, 6, 2, 1] : memref<2048xi32> to memref<2x2x4x3x2xi32>
  linalg.conv_2d_ngchw_fgchw {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[1, 3]> : tensor<2xi64>} ins(%a2x2x3x6x8, %b4x2x3x2x3 : memref<2x2x3x6x8xi32>, memref<4x2x3x2x3xi32>) outs(%c2x2x4x3x2 : memref<2x2x4x3x2xi32>)
  call @hash(%c) : (memref<2048xi32>) -> ()
//> 1771792578
  %b2x4x3x2x3 = memref.reinterpret_cast %b to offset: [0], sizes: [2, 4, 3, 2, 3], strides: [72, 18, 6, 3, 1] : memref<2048xi32> to memref<2x4x3x2x3xi32>
  linalg.conv_2d_ngchw_gfchw {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[1, 3]> : tensor<2xi64>} ins(%a2x2x3x6x8, %b2x4x3x2x3 : memref<2x2x3x6x8xi32>, memref<2x4x3x2x3xi32>) outs(%c2x2x4x3x2 : memref<2x2x4x3x2xi32>)
  call @hash(%c) : (memref<2048xi32>) -> ()
//> 1813509163
  linalg.conv_2d_ngchw_gfchw_q {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[1, 3]> : tensor<2xi64>} ins(%a2x2x3x6x8, %b2x4x3x2x3, %one, %three : memref<2x2x3x6x8xi32>, memref<2x4x3x2x3xi32>, i32, i32) outs(%c2x2x4x3x2 : memref<2x2x4x3x2xi32>)
  call @hash(%c) : (memref<2048xi32>) -> ()
//> 1502595456
  %a2x6x8x3 = memref.reinterpret_cast %a to offset: [0], sizes: [2, 6, 8, 3], strides: [144, 24, 3, 1] : memref<2048xi32> to memref<2x6x8x3xi32>
  %b4x2x3x3 = memref.reinterpret_cast %b to offset: [0], sizes: [4, 2, 3, 3], strides: [18, 9, 3, 1] : memref<2048xi32> to memref<4x2x3x3xi32>
  %c2x3x2x4 = memref.reinterpret_cast %c to offset: [0], sizes: [2, 3, 2, 4], strides: [24, 8, 4, 1] : memref<2048xi32> to memref<2x3x2x4xi32>
  linalg.conv_2d_nhwc_fhwc {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[1, 3]> : tensor<2xi64>} ins(%a2x6x8x3, %b4x2x3x3 : memref<2x6x8x3xi32>, memref<4x2x3x3xi32>) outs(%c2x3x2x4 : memref<2x3x2x4xi32>)
  call @hash(%c) : (memref<2048xi32>) -> ()
//> -877102878
  linalg.conv_2d_nhwc_fhwc_q {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[1, 3]> : tensor<2xi64>} ins(%a2x6x8x3, %b4x2x3x3, %one, %three : memref<2x6x8x3xi32>, memref<4x2x3x3xi32>, i32, i32) outs(%c2x3x2x4 : memref<2x3x2x4xi32>)
  call @hash(%c) : (memref<2048xi32>) -> ()
//> -74068196
  %b2x3x3x4 = memref.reinterpret_cast %b to offset: [0], sizes: [2, 3, 3, 4], strides: [36, 12, 4, 1] : memref<2048xi32> to memref<2x3x3x4xi32>
  linalg.conv_2d_nhwc_hwcf {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[1, 3]> : tensor<2xi64>} ins(%a2x6x8x3, %b2x3x3x4 : memref<2x6x8x3xi32>, memref<2x3x3x4xi32>) outs(%c2x3x2x4 : memref<2x3x2x4xi32>)
  call @hash(%c) : (memref<2048xi32>) -> ()
//> -648650226
  linalg.conv_2d_nhwc_hwcf_q {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[1, 3]> : tensor<2xi64>} ins(%a2x6x8x3, %b2x3x3x4, %one, %three : memref<2x6x8x3xi32>, memref<2x3x3x4xi32>, i32, i32) outs(%c2x3x2x4 : memref<2x3x2x4xi32>)
  call @hash(%c) : (memref<2048xi32>) -> ()
//> 1663788400
  %a2x6x8x2x3 = memref.reinterpret_cast %a to offset: [0], sizes: [2, 6, 8, 2, 3], strides: [288, 48, 6, 3, 1] : memref<2048xi32> to memref<2x6x8x2x3xi32>
  %b2x4x2x3x3 = memref.reinterpret_cast %b to offset: [0], sizes: [2, 4, 2, 3, 3], strides: [72, 18, 9, 3, 1] : memref<2048xi32> to memref<2x4x2x3x3xi32>
  %c2x3x2x2x4 = memref.reinterpret_cast %c to offset: [0], sizes: [2, 3, 2, 2, 4], strides: [48, 16, 8, 4, 1] : memref<2048xi32> to memref<2x3x2x2x4xi32>
  linalg.conv_2d_nhwgc_gfhwc {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[1, 3]> : tensor<2xi64>} ins(%a2x6x8x2x3, %b2x4x2x3x3 : memref<2x6x8x2x3xi32>, memref<2x4x2x3x3xi32>) outs(%c2x3x2x2x4 : memref<2x3x2x2x4xi32>)
  call @hash(%c) : (memref<2048xi32>) -> ()
//> -1965760882
  linalg.conv_2d_nhwgc_gfhwc_q {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[1, 3]> : tensor<2xi64>} ins(%a2x6x8x2x3, %b2x4x2x3x3, %one, %three : memref<2x6x8x2x3xi32>, memref<2x4x2x3x3xi32>, i32, i32) outs(%c2x3x2x2x4 : memref<2x3x2x2x4xi32>)
  call @hash(%c) : (memref<2048xi32>) -> ()
//> -423065600
  %a2x3x4x6x8 = memref.reinterpret_cast %a to offset: [0], sizes: [2, 3, 4, 6, 8], strides: [576, 192, 48, 8, 1] : memref<2048xi32> to memref<2x3x4x6x8xi32>
  %b4x3x2x2x3 = memref.reinterpret_cast %b to offset: [0], sizes: [4, 3, 2, 2, 3], strides: [36, 12, 6, 3, 1] : memref<2048xi32> to memref<4x3x2x2x3xi32>
  %c2x4x2x3x2 = memref.reinterpret_cast %c to offset: [0], sizes: [2, 4, 2, 3, 2], strides: [48, 12, 6, 2, 1] : memref<2048xi32> to memref<2x4x2x3x2xi32>
  linalg.conv_3d_ncdhw_fcdhw {strides = dense<[2, 1, 3]> : tensor<3xi64>, dilations = dense<[1, 3, 2]> : tensor<3xi64>} ins(%a2x3x4x6x8, %b4x3x2x2x3 : memref<2x3x4x6x8xi32>, memref<4x3x2x2x3xi32>) outs(%c2x4x2x3x2 : memref<2x4x2x3x2xi32>)
  call @hash(%c) : (memref<2048xi32>) -> ()
//> 1873408198
  %a2x4x6x8x3 = memref.reinterpret_cast %a to offset: [0], sizes: [2, 4, 6, 8, 3], strides: [576, 144, 24, 3, 1] : memref<2048xi32> to memref<2x4x6x8x3xi32>
  %b2x2x3x3x4 = memref.reinterpret_cast %b to offset: [0], sizes: [2, 2, 3, 3, 4], strides: [72, 36, 12, 4, 1] : memref<2048xi32> to memref<2x2x3x3x4xi32>
  %c2x2x3x2x4 = memref.reinterpret_cast %c to offset: [0], sizes: [2, 2, 3, 2, 4], strides: [48, 24, 8, 4, 1] : memref<2048xi32> to memref<2x2x3x2x4xi32>
  linalg.conv_3d_ndhwc_dhwcf {strides = dense<[2, 1, 3]> : tensor<3xi64>, dilations = dense<[1, 3, 2]> : tensor<3xi64>} ins(%a2x4x6x8x3, %b2x2x3x3x4 : memref<2x4x6x8x3xi32>, memref<2x2x3x3x4xi32>) outs(%c2x2x3x2x4 : memref<2x2x3x2x4xi32>)
  call @hash(%c) : (memref<2048xi32>) -> ()
//> 1808808061
  linalg.conv_3d_ndhwc_dhwcf_q {strides = dense<[2, 1, 3]> : tensor<3xi64>, dilations = dense<[1, 3, 2]> : tensor<3xi64>} ins(%a2x4x6x8x3, %b2x2x3x3x4, %one, %three : memref<2x4x6x8x3xi32>, memref<2x2x3x3x4xi32>, i32, i32) outs(%c2x2x3x2x4 : memref<2x2x3x2x4xi32>)
  call @hash(%c) : (memref<2048xi32>) -> ()
//> 1319379564
  %b3x3 = memref.reinterpret_cast %b to offset: [0], sizes: [3, 3], strides: [3, 1] : memref<2048xi32> to memref<3x3xi32>
  linalg.depthwise_conv_1d_ncw_cw {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[3]> : tensor<1xi64>} ins(%a2x3x9, %b3x3 : memref<2x3x9xi32>, memref<3x3xi32>) outs(%c2x3x2 : memref<2x3x2xi32>)
  call @hash(%c) : (memref<2048xi32>) -> ()
//> -1930018211
  %c2x2x3 = memref.reinterpret_cast %c to offset: [0], sizes: [2, 2, 3], strides: [6, 3, 1] : memref<2048xi32> to memref<2x2x3xi32>
  linalg.depthwise_conv_1d_nwc_wc {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[3]> : tensor<1xi64>} ins(%a2x9x3, %b3x3 : memref<2x9x3xi32>, memref<3x3xi32>) outs(%c2x2x3 : memref<2x2x3xi32>)
  call @hash(%c) : (memref<2048xi32>) -> ()
//> -485592407
  %b3x3x3 = memref.reinterpret_cast %b to offset: [0], sizes: [3, 3, 3], strides: [9, 3, 1] : memref<2048xi32> to memref<3x3x3xi32>
  %c2x2x3x3 = memref.reinterpret_cast %c to offset: [0], sizes: [2, 2, 3, 3], strides: [18, 9, 3, 1] : memref<2048xi32> to memref<2x2x3x3xi32>
  linalg.depthwise_conv_1d_nwc_wcm {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[3]> : tensor<1xi64>} ins(%a2x9x3, %b3x3x3 : memref<2x9x3xi32>, memref<3x3x3xi32>) outs(%c2x2x3x3 : memref<2x2x3x3xi32>)
  call @hash(%c) : (memref<2048xi32>) -> ()
//> -1801611978
  %b3x2x3 = memref.reinterpret_cast %b to offset: [0], sizes: [3, 2, 3], strides: [6, 3, 1] : memref<2048xi32> to memref<3x2x3xi32>
  %c2x3x3x2 = memref.reinterpret_cast %c to offset: [0], sizes: [2, 3, 3, 2], strides: [18, 6, 2, 1] : memref<2048xi32> to memref<2x3x3x2xi32>
  linalg.depthwise_conv_2d_nchw_chw {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[1, 3]> : tensor<2xi64>} ins(%a2x3x6x8, %b3x2x3 : memref<2x3x6x8xi32>, memref<3x2x3xi32>) outs(%c2x3x3x2 : memref<2x3x3x2xi32>)
  call @hash(%c) : (memref<2048xi32>) -> ()
//> 1046292058
  %b2x3x3 = memref.reinterpret_cast %b to offset: [0], sizes: [2, 3, 3], strides: [9, 3, 1] : memref<2048xi32> to memref<2x3x3xi32>
  %c2x3x2x3 = memref.reinterpret_cast %c to offset: [0], sizes: [2, 3, 2, 3], strides: [18, 6, 3, 1] : memref<2048xi32> to memref<2x3x2x3xi32>
  linalg.depthwise_conv_2d_nhwc_hwc {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[1, 3]> : tensor<2xi64>} ins(%a2x6x8x3, %b2x3x3 : memref<2x6x8x3xi32>, memref<2x3x3xi32>) outs(%c2x3x2x3 : memref<2x3x2x3xi32>)
  call @hash(%c) : (memref<2048xi32>) -> ()
//> 527979635
  linalg.depthwise_conv_2d_nhwc_hwc_q {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[1, 3]> : tensor<2xi64>} ins(%a2x6x8x3, %b2x3x3, %one, %three : memref<2x6x8x3xi32>, memref<2x3x3xi32>, i32, i32) outs(%c2x3x2x3 : memref<2x3x2x3xi32>)
  call @hash(%c) : (memref<2048xi32>) -> ()
//> 1438068376
  %b2x3x3x3 = memref.reinterpret_cast %b to offset: [0], sizes: [2, 3, 3, 3], strides: [27, 9, 3, 1] : memref<2048xi32> to memref<2x3x3x3xi32>
  %c2x3x2x3x3 = memref.reinterpret_cast %c to offset: [0], sizes: [2, 3, 2, 3, 3], strides: [54, 18, 9, 3, 1] : memref<2048xi32> to memref<2x3x2x3x3xi32>
  linalg.depthwise_conv_2d_nhwc_hwcm {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[1, 3]> : tensor<2xi64>} ins(%a2x6x8x3, %b2x3x3x3 : memref<2x6x8x3xi32>, memref<2x3x3x3xi32>) outs(%c2x3x2x3x3 : memref<2x3x2x3x3xi32>)
  call @hash(%c) : (memref<2048xi32>) -> ()
//> 651563362
  linalg.depthwise_conv_2d_nhwc_hwcm_q {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[1, 3]> : tensor<2xi64>} ins(%a2x6x8x3, %b2x3x3x3, %one, %three : memref<2x6x8x3xi32>, memref<2x3x3x3xi32>, i32, i32) outs(%c2x3x2x3x3 : memref<2x3x2x3x3xi32>)
  call @hash(%c) : (memref<2048xi32>) -> ()
//> 113060600
  %b3x2x2x3 = memref.reinterpret_cast %b to offset: [0], sizes: [3, 2, 2, 3], strides: [12, 6, 3, 1] : memref<2048xi32> to memref<3x2x2x3xi32>
  %c2x3x2x3x2 = memref.reinterpret_cast %c to offset: [0], sizes: [2, 3, 2, 3, 2], strides: [36, 12, 6, 2, 1] : memref<2048xi32> to memref<2x3x2x3x2xi32>
  linalg.depthwise_conv_3d_ncdhw_cdhw {strides = dense<[2, 1, 3]> : tensor<3xi64>, dilations = dense<[1, 3, 2]> : tensor<3xi64>} ins(%a2x3x4x6x8, %b3x2x2x3 : memref<2x3x4x6x8xi32>, memref<3x2x2x3xi32>) outs(%c2x3x2x3x2 : memref<2x3x2x3x2xi32>)
  call @hash(%c) : (memref<2048xi32>) -> ()
//> 1785268734
  %b2x2x3x3 = memref.reinterpret_cast %b to offset: [0], sizes: [2, 2, 3, 3], strides: [18, 9, 3, 1] : memref<2048xi32> to memref<2x2x3x3xi32>
  %c2x2x3x2x3 = memref.reinterpret_cast %c to offset: [0], sizes: [2, 2, 3, 2, 3], strides: [36, 18, 6, 3, 1] : memref<2048xi32> to memref<2x2x3x2x3xi32>
  linalg.depthwise_conv_3d_ndhwc_dhwc {strides = dense<[2, 1, 3]> : tensor<3xi64>, dilations = dense<[1, 3, 2]> : tensor<3xi64>} ins(%a2x4x6x8x3, %b2x2x3x3 : memref<2x4x6x8x3xi32>, memref<2x2x3x3xi32>) outs(%c2x2x3x2x3 : memref<2x2x3x2x3xi32>)
  call @hash(%c) : (memref<2048xi32>) -> ()
//> -1489750652
  %b2x2x3x3x3 = memref.reinterpret_cast %b to offset: [0], sizes: [2, 2, 3, 3, 3], strides: [54, 27, 9, 3, 1] : memref<2048xi32> to memref<2x2x3x3x3xi32>
  %c2x2x3x2x3x3 = memref.reinterpret_cast %c to offset: [0], sizes: [2, 2, 3, 2, 3, 3], strides: [108, 54, 18, 9, 3, 1] : memref<2048xi32> to memref<2x2x3x2x3x3xi32>
  linalg.depthwise_conv_3d_ndhwc_dhwcm {strides = dense<[2, 1, 3]> : tensor<3xi64>, dilations = dense<[1, 3, 2]> : tensor<3xi64>} ins(%a2x4x6x8x3, %b2x2x3x3x3 : memref<2x4x6x8x3xi32>, memref<2x2x3x3x3xi32>) outs(%c2x2x3x2x3x3 : memref<2x2x3x2x3x3xi32>)
  call @hash(%c) : (memref<2048xi32>) -> ()
//> -681364865
  linalg.pooling_ncw_sum {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[3]> : tensor<1xi64>} ins(%a2x3x9, %b3 : memref<2x3x9xi32>, memref<3xi32>) outs(%c2x3x2 : memref<2x3x2xi32>)
  call @hash(%c) : (memref<2048xi32>) -> ()
//> -1987283573
  memref.copy %b, %c : memref<2048xi32> to memref<2048xi32>
  linalg.pooling_ncw_max {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[3]> : tensor<1xi64>} ins(%a2x3x9, %b3 : memref<2x3x9xi32>, memref<3xi32>) outs(%c2x3x2 : memref<2x3x2xi32>)
  call @hash(%c) : (memref<2048xi32>) -> ()
//> 1285571736
  linalg.pooling_nwc_sum {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[3]> : tensor<1xi64>} ins(%a2x9x3, %b3 : memref<2x9x3xi32>, memref<3xi32>) outs(%c2x2x3 : memref<2x2x3xi32>)
  call @hash(%c) : (memref<2048xi32>) -> ()
//> 2092320319
  memref.copy %b, %c : memref<2048xi32> to memref<2048xi32>
  linalg.pooling_nwc_max {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[3]> : tensor<1xi64>} ins(%a2x9x3, %b3 : memref<2x9x3xi32>, memref<3xi32>) outs(%c2x2x3 : memref<2x2x3xi32>)
  call @hash(%c) : (memref<2048xi32>) -> ()
//> 1894836564
  memref.copy %b, %c : memref<2048xi32> to memref<2048xi32>
  linalg.pooling_nwc_min {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[3]> : tensor<1xi64>} ins(%a2x9x3, %b3 : memref<2x9x3xi32>, memref<3xi32>) outs(%c2x2x3 : memref<2x2x3xi32>)
  call @hash(%c) : (memref<2048xi32>) -> ()
//> -277685530
  memref.copy %b, %c : memref<2048xi32> to memref<2048xi32>
  linalg.pooling_nwc_max_unsigned {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[3]> : tensor<1xi64>} ins(%a2x9x3, %b3 : memref<2x9x3xi32>, memref<3xi32>) outs(%c2x2x3 : memref<2x2x3xi32>)
  call @hash(%c) : (memref<2048xi32>) -> ()
//> 121095122
  memref.copy %b, %c : memref<2048xi32> to memref<2048xi32>
  linalg.pooling_nwc_min_unsigned {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[3]> : tensor<1xi64>} ins(%a2x9x3, %b3 : memref<2x9x3xi32>, memref<3xi32>) outs(%c2x2x3 : memref<2x2x3xi32>)
  call @hash(%c) : (memref<2048xi32>) -> ()
//> -384521131
  linalg.pooling_nchw_sum {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[1, 3]> : tensor<2xi64>} ins(%a2x3x6x8, %b2x3 : memref<2x3x6x8xi32>, memref<2x3xi32>) outs(%c2x3x3x2 : memref<2x3x3x2xi32>)
  call @hash(%c) : (memref<2048xi32>) -> ()
//> -638897994
  memref.copy %b, %c : memref<2048xi32> to memref<2048xi32>
  linalg.pooling_nchw_max {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[1, 3]> : tensor<2xi64>} ins(%a2x3x6x8, %b2x3 : memref<2x3x6x8xi32>, memref<2x3xi32>) outs(%c2x3x3x2 : memref<2x3x3x2xi32>)
  call @hash(%c) : (memref<2048xi32>) -> ()
//> -1016992167
  linalg.pooling_nhwc_sum {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[1, 3]> : tensor<2xi64>} ins(%a2x6x8x3, %b2x3 : memref<2x6x8x3xi32>, memref<2x3xi32>) outs(%c2x3x2x3 : memref<2x3x2x3xi32>)
  call @hash(%c) : (memref<2048xi32>) -> ()
//> -1288115819
  memref.copy %b, %c : memref<2048xi32> to memref<2048xi32>
  linalg.pooling_nhwc_max {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[1, 3]> : tensor<2xi64>} ins(%a2x6x8x3, %b2x3 : memref<2x6x8x3xi32>, memref<2x3xi32>) outs(%c2x3x2x3 : memref<2x3x2x3xi32>)
  call @hash(%c) : (memref<2048xi32>) -> ()
//> -1268721577
  memref.copy %b, %c : memref<2048xi32> to memref<2048xi32>
  linalg.pooling_nhwc_min {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[1, 3]> : tensor<2xi64>} ins(%a2x6x8x3, %b2x3 : memref<2x6x8x3xi32>, memref<2x3xi32>) outs(%c2x3x2x3 : memref<2x3x2x3xi32>)
  call @hash(%c) : (memref<2048xi32>) -> ()
//> -369771167
  memref.copy %b, %c : memref<2048xi32> to memref<2048xi32>
  linalg.pooling_nhwc_max_unsigned {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[1, 3]> : tensor<2xi64>} ins(%a2x6x8x3, %b2x3 : memref<2x6x8x3xi32>, memref<2x3xi32>) outs(%c2x3x2x3 : memref<2x3x2x3xi32>)
  call @hash(%c) : (memref<2048xi32>) -> ()
//> -1899038894
  memref.copy %b, %c : memref<2048xi32> to memref<2048xi32>
  linalg.pooling_nhwc_min_unsigned {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[1, 3]> : tensor<2xi64>} ins(%a2x6x8x3, %b2x3 : memref<2x6x8x3xi32>, memref<2x3xi32>) outs(%c2x3x2x3 : memref<2x3x2x3xi32>)
  call @hash(%c) : (memref<2048xi32>) -> ()
//> -201777788
  linalg.pooling_ndhwc_sum {strides = dense<[2, 1, 3]> : tensor<3xi64>, dilations = dense<[1, 3, 2]> : tensor<3xi64>} ins(%a2x4x6x8x3, %b2x2x3 : memref<2x4x6x8x3xi32>, memref<2x2x3xi32>) outs(%c2x2x3x2x3 : memref<2x2x3x2x3xi32>)
  call @hash(%c) : (memref<2048xi32>) -> ()
//> 222791087
  memref.copy %b, %c : memref<2048xi32> to memref<2048xi32>
  linalg.pooling_ndhwc_max {strides = dense<[2, 1, 3]> : tensor<3xi64>, dilations = dense<[1, 3, 2]> : tensor<3xi64>} ins(%a2x4x6x8x3, %b2x2x3 : memref<2x4x6x8x3xi32>, memref<2x2x3xi32>) outs(%c2x2x3x2x3 : memref<2x2x3x2x3xi32>)
  call @hash(%c) : (memref<2048xi32>) -> ()
//> -441145613
  memref.copy %b, %c : memref<2048xi32> to memref<2048xi32>
  linalg.pooling_ndhwc_min {strides = dense<[2, 1, 3]> : tensor<3xi64>, dilations = dense<[1, 3, 2]> : tensor<3xi64>} ins(%a2x4x6x8x3, %b2x2x3 : memref<2x4x6x8x3xi32>, memref<2x2x3xi32>) outs(%c2x2x3x2x3 : memref<2x2x3x2x3xi32>)
  call @hash(%c) : (memref<2048xi32>) -> ()
//> -638453847
  return
}
