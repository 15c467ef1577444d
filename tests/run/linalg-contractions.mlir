// Contractions and convolutions that are large enough for the runtime's library. The data are small whole numbers, so
// the sums are exact in any order, and -O0's plain loops must agree.
// TEST: run
func.func private @buffer(%seed: i32) -> memref<65536xf32> {
  %buffer = memref.alloc() : memref<65536xf32>
  %factor = arith.constant 1103515245 : i32
  %shift = arith.constant 29 : i32
  affine.for %i = 0 to 65536 iter_args(%state = %seed) -> i32 {
    %product = arith.muli %state, %factor : i32
    %next = arith.addi %product, %shift : i32
    %small = arith.shrsi %next, %shift : i32
    %element = arith.sitofp %small : i32 to f32
    affine.store %element, %buffer[%i] : memref<65536xf32>
    affine.yield %next : i32
  }
  return %buffer : memref<65536xf32>
}
func.func private @print(%buffer: memref<65536xf32>) {
  %zero = arith.constant 0 : i64
  %factor = arith.constant 31 : i64
  %hash = affine.for %i = 0 to 65536 iter_args(%before = %zero) -> i64 {
    %element = affine.load %buffer[%i] : memref<65536xf32>
    %wide = arith.fptosi %element : f32 to i64
    %scaled = arith.muli %before, %factor : i64
    %next = arith.addi %scaled, %wide : i64
    affine.yield %next : i64
  }
  vector.print %hash : i64
  return
}
func.func @main() {
  %seed_a = arith.constant 1 : i32
  %a = call @buffer(%seed_a) : (i32) -> memref<65536xf32>
  %seed_b = arith.constant 2 : i32
  %b = call @buffer(%seed_b) : (i32) -> memref<65536xf32>
  %seed_c = arith.constant 3 : i32
  %c = call @buffer(%seed_c) : (i32) -> memref<65536xf32>
  // Primes, and more than one block of depth.
  %a0 = memref.reinterpret_cast %a to offset: [0], sizes: [37, 263], strides: [263, 1] : memref<65536xf32> to memref<37x263xf32>
  %b0 = memref.reinterpret_cast %b to offset: [0], sizes: [263, 19], strides: [19, 1] : memref<65536xf32> to memref<263x19xf32>
  %c0 = memref.reinterpret_cast %c to offset: [0], sizes: [37, 19], strides: [19, 1] : memref<65536xf32> to memref<37x19xf32>
  linalg.matmul ins(%a0, %b0 : memref<37x263xf32>, memref<263x19xf32>) outs(%c0 : memref<37x19xf32>)
  call @print(%c) : (memref<65536xf32>) -> ()
  // Transposed and reversed views.
  %a1 = memref.reinterpret_cast %a to offset: [5], sizes: [3, 47, 31], strides: [1457, 1, 47] : memref<65536xf32> to memref<3x47x31xf32, strided<[1457, 1, 47], offset: 5>>
  %b1 = memref.reinterpret_cast %b to offset: [2000], sizes: [3, 31, 29], strides: [-899, 29, 1] : memref<65536xf32> to memref<3x31x29xf32, strided<[-899, 29, 1], offset: 2000>>
  %c1 = memref.reinterpret_cast %c to offset: [7], sizes: [3, 47, 29], strides: [1, 100, 3] : memref<65536xf32> to memref<3x47x29xf32, strided<[1, 100, 3], offset: 7>>
  linalg.batch_matmul ins(%a1, %b1 : memref<3x47x31xf32, strided<[1457, 1, 47], offset: 5>>, memref<3x31x29xf32, strided<[-899, 29, 1], offset: 2000>>) outs(%c1 : memref<3x47x29xf32, strided<[1, 100, 3], offset: 7>>)
  call @print(%c) : (memref<65536xf32>) -> ()
  // Each sum runs along a row.
  %a2 = memref.reinterpret_cast %a to offset: [0], sizes: [211, 197], strides: [197, 1] : memref<65536xf32> to memref<211x197xf32>
  %b2 = memref.reinterpret_cast %b to offset: [0], sizes: [197], strides: [1] : memref<65536xf32> to memref<197xf32>
  %c2 = memref.reinterpret_cast %c to offset: [0], sizes: [211], strides: [1] : memref<65536xf32> to memref<211xf32>
  linalg.matvec ins(%a2, %b2 : memref<211x197xf32>, memref<197xf32>) outs(%c2 : memref<211xf32>)
  call @print(%c) : (memref<65536xf32>) -> ()
  // Channels last, with strides and dilations.
  %a3 = memref.reinterpret_cast %a to offset: [0], sizes: [2, 15, 13, 7], strides: [1365, 91, 7, 1] : memref<65536xf32> to memref<2x15x13x7xf32>
  %b3 = memref.reinterpret_cast %b to offset: [0], sizes: [3, 3, 7, 17], strides: [357, 119, 17, 1] : memref<65536xf32> to memref<3x3x7x17xf32>
  %c3 = memref.reinterpret_cast %c to offset: [0], sizes: [2, 7, 9, 17], strides: [1071, 153, 17, 1] : memref<65536xf32> to memref<2x7x9x17xf32>
  linalg.conv_2d_nhwc_hwcf {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[1, 2]> : tensor<2xi64>} ins(%a3, %b3 : memref<2x15x13x7xf32>, memref<3x3x7x17xf32>) outs(%c3 : memref<2x7x9x17xf32>)
  call @print(%c) : (memref<65536xf32>) -> ()
  // Channels first.
  %a4 = memref.reinterpret_cast %a to offset: [0], sizes: [2, 11, 15, 17], strides: [2805, 255, 17, 1] : memref<65536xf32> to memref<2x11x15x17xf32>
  %b4 = memref.reinterpret_cast %b to offset: [0], sizes: [13, 11, 3, 3], strides: [99, 9, 3, 1] : memref<65536xf32> to memref<13x11x3x3xf32>
  %c4 = memref.reinterpret_cast %c to offset: [0], sizes: [2, 13, 7, 8], strides: [728, 56, 8, 1] : memref<65536xf32> to memref<2x13x7x8xf32>
  linalg.conv_2d_nchw_fchw {strides = dense<2> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>} ins(%a4, %b4 : memref<2x11x15x17xf32>, memref<13x11x3x3xf32>) outs(%c4 : memref<2x13x7x8xf32>)
  call @print(%c) : (memref<65536xf32>) -> ()
  // One dimension.
  %a5 = memref.reinterpret_cast %a to offset: [0], sizes: [1, 13, 79], strides: [1027, 79, 1] : memref<65536xf32> to memref<1x13x79xf32>
  %b5 = memref.reinterpret_cast %b to offset: [0], sizes: [17, 13, 3], strides: [39, 3, 1] : memref<65536xf32> to memref<17x13x3xf32>
  %c5 = memref.reinterpret_cast %c to offset: [0], sizes: [1, 17, 73], strides: [1241, 73, 1] : memref<65536xf32> to memref<1x17x73xf32>
  linalg.conv_1d_ncw_fcw {strides = dense<1> : tensor<1xi64>, dilations = dense<3> : tensor<1xi64>} ins(%a5, %b5 : memref<1x13x79xf32>, memref<17x13x3xf32>) outs(%c5 : memref<1x17x73xf32>)
  call @print(%c) : (memref<65536xf32>) -> ()
  // Three.
  %a6 = memref.reinterpret_cast %a to offset: [0], sizes: [1, 6, 7, 8, 5], strides: [1680, 280, 40, 5, 1] : memref<65536xf32> to memref<1x6x7x8x5xf32>
  %b6 = memref.reinterpret_cast %b to offset: [0], sizes: [2, 3, 2, 5, 13], strides: [390, 130, 65, 13, 1] : memref<65536xf32> to memref<2x3x2x5x13xf32>
  %c6 = memref.reinterpret_cast %c to offset: [0], sizes: [1, 5, 5, 7, 13], strides: [2275, 455, 91, 13, 1] : memref<65536xf32> to memref<1x5x5x7x13xf32>
  linalg.conv_3d_ndhwc_dhwcf {strides = dense<1> : tensor<3xi64>, dilations = dense<1> : tensor<3xi64>} ins(%a6, %b6 : memref<1x6x7x8x5xf32>, memref<2x3x2x5x13xf32>) outs(%c6 : memref<1x5x5x7x13xf32>)
  call @print(%c) : (memref<65536xf32>) -> ()
  // Depthwise, with long filters.
  %a7 = memref.reinterpret_cast %a to offset: [0], sizes: [1, 7, 223], strides: [1561, 223, 1] : memref<65536xf32> to memref<1x7x223xf32>
  %b7 = memref.reinterpret_cast %b to offset: [0], sizes: [7, 131], strides: [131, 1] : memref<65536xf32> to memref<7x131xf32>
  %c7 = memref.reinterpret_cast %c to offset: [0], sizes: [1, 7, 47], strides: [329, 47, 1] : memref<65536xf32> to memref<1x7x47xf32>
  linalg.depthwise_conv_1d_ncw_cw {strides = dense<2> : tensor<1xi64>, dilations = dense<1> : tensor<1xi64>} ins(%a7, %b7 : memref<1x7x223xf32>, memref<7x131xf32>) outs(%c7 : memref<1x7x47xf32>)
  call @print(%c) : (memref<65536xf32>) -> ()
  // One channel.
  %a8 = memref.reinterpret_cast %a to offset: [0], sizes: [5, 199], strides: [199, 1] : memref<65536xf32> to memref<5x199xf32>
  %b8 = memref.reinterpret_cast %b to offset: [0], sizes: [2, 131], strides: [131, 1] : memref<65536xf32> to memref<2x131xf32>
  %c8 = memref.reinterpret_cast %c to offset: [0], sizes: [4, 69], strides: [69, 1] : memref<65536xf32> to memref<4x69xf32>
  linalg.conv_2d ins(%a8, %b8 : memref<5x199xf32>, memref<2x131xf32>) outs(%c8 : memref<4x69xf32>)
  call @print(%c) : (memref<65536xf32>) -> ()
  // A true convolution, whose window runs backwards from an offset.
  %a9 = memref.reinterpret_cast %a to offset: [0], sizes: [141], strides: [1] : memref<65536xf32> to memref<141xf32>
  %b9 = memref.reinterpret_cast %b to offset: [0], sizes: [13, 41], strides: [41, 1] : memref<65536xf32> to memref<13x41xf32>
  %c9 = memref.reinterpret_cast %c to offset: [0], sizes: [13, 101], strides: [101, 1] : memref<65536xf32> to memref<13x101xf32>
  linalg.generic {indexing_maps = [affine_map<(k, i, j) -> (i - k + 40)>, affine_map<(k, i, j) -> (j, k)>, affine_map<(k, i, j) -> (j, i)>], iterator_types = ["reduction", "parallel", "parallel"]} ins(%a9, %b9 : memref<141xf32>, memref<13x41xf32>) outs(%c9 : memref<13x101xf32>) {
  ^bb0(%x: f32, %y: f32, %sum: f32):
    %product = arith.mulf %y, %x : f32
    %next = arith.addf %product, %sum : f32
    linalg.yield %next : f32
  }
  call @print(%c) : (memref<65536xf32>) -> ()
  return
}
//> -4600256696258563767
//> -3369723014916624969
//> 9159281109378483110
//> 8246119390402660686
//> -5008999164368809299
//> -3446211135899781587
//> 5466525633204877511
//> -306558915425873207
//> 9030951679227048043
//> -4280649204325434566

// -----

!any = memref<?x?xf64, strided<[?, ?], offset: ?>>
func.func @matmul(%a: !any, %b: !any, %c: !any) {
  linalg.matmul ins(%a, %b : !any, !any) outs(%c : !any)
  return
}
func.func private @buffer(%seed: i32) -> memref<65536xf64> {
  %buffer = memref.alloc() : memref<65536xf64>
  %factor = arith.constant 1103515245 : i32
  %shift = arith.constant 29 : i32
  affine.for %i = 0 to 65536 iter_args(%state = %seed) -> i32 {
    %product = arith.muli %state, %factor : i32
    %next = arith.addi %product, %shift : i32
    %small = arith.shrsi %next, %shift : i32
    %element = arith.sitofp %small : i32 to f64
    affine.store %element, %buffer[%i] : memref<65536xf64>
    affine.yield %next : i32
  }
  return %buffer : memref<65536xf64>
}
func.func private @print(%buffer: memref<65536xf64>) {
  %zero = arith.constant 0 : i64
  %factor = arith.constant 31 : i64
  %hash = affine.for %i = 0 to 65536 iter_args(%before = %zero) -> i64 {
    %element = affine.load %buffer[%i] : memref<65536xf64>
    %wide = arith.fptosi %element : f64 to i64
    %scaled = arith.muli %before, %factor : i64
    %next = arith.addi %scaled, %wide : i64
    affine.yield %next : i64
  }
  vector.print %hash : i64
  return
}
func.func @main() {
  %seed_a = arith.constant 1 : i32
  %a = call @buffer(%seed_a) : (i32) -> memref<65536xf64>
  %seed_b = arith.constant 2 : i32
  %b = call @buffer(%seed_b) : (i32) -> memref<65536xf64>
  %seed_c = arith.constant 3 : i32
  %c = call @buffer(%seed_c) : (i32) -> memref<65536xf64>
  // Sizes and strides that only the runtime knows.
  %a0 = memref.reinterpret_cast %a to offset: [0], sizes: [41, 43], strides: [43, 1] : memref<65536xf64> to memref<41x43xf64>
  %b0 = memref.reinterpret_cast %b to offset: [3], sizes: [43, 47], strides: [1, 50] : memref<65536xf64> to memref<43x47xf64, strided<[1, 50], offset: 3>>
  %c0 = memref.reinterpret_cast %c to offset: [0], sizes: [41, 47], strides: [47, 1] : memref<65536xf64> to memref<41x47xf64>
  %any_a0 = memref.cast %a0 : memref<41x43xf64> to !any
  %any_b0 = memref.cast %b0 : memref<43x47xf64, strided<[1, 50], offset: 3>> to !any
  %any_c0 = memref.cast %c0 : memref<41x47xf64> to !any
  call @matmul(%any_a0, %any_b0, %any_c0) : (!any, !any, !any) -> ()
  call @print(%c) : (memref<65536xf64>) -> ()
  // No rows.
  %a1 = memref.reinterpret_cast %a to offset: [0], sizes: [0, 43], strides: [43, 1] : memref<65536xf64> to memref<0x43xf64>
  %b1 = memref.reinterpret_cast %b to offset: [0], sizes: [43, 47], strides: [47, 1] : memref<65536xf64> to memref<43x47xf64>
  %c1 = memref.reinterpret_cast %c to offset: [0], sizes: [0, 47], strides: [47, 1] : memref<65536xf64> to memref<0x47xf64>
  %any_a1 = memref.cast %a1 : memref<0x43xf64> to !any
  %any_b1 = memref.cast %b1 : memref<43x47xf64> to !any
  %any_c1 = memref.cast %c1 : memref<0x47xf64> to !any
  call @matmul(%any_a1, %any_b1, %any_c1) : (!any, !any, !any) -> ()
  call @print(%c) : (memref<65536xf64>) -> ()
  // No depth.
  %a2 = memref.reinterpret_cast %a to offset: [0], sizes: [41, 0], strides: [0, 1] : memref<65536xf64> to memref<41x0xf64>
  %b2 = memref.reinterpret_cast %b to offset: [0], sizes: [0, 47], strides: [47, 1] : memref<65536xf64> to memref<0x47xf64>
  %c2 = memref.reinterpret_cast %c to offset: [0], sizes: [41, 47], strides: [47, 1] : memref<65536xf64> to memref<41x47xf64>
  %any_a2 = memref.cast %a2 : memref<41x0xf64> to !any
  %any_b2 = memref.cast %b2 : memref<0x47xf64> to !any
  %any_c2 = memref.cast %c2 : memref<41x47xf64> to !any
  call @matmul(%any_a2, %any_b2, %any_c2) : (!any, !any, !any) -> ()
  call @print(%c) : (memref<65536xf64>) -> ()
  // One element.
  %a3 = memref.reinterpret_cast %a to offset: [0], sizes: [1, 1], strides: [1, 1] : memref<65536xf64> to memref<1x1xf64>
  %b3 = memref.reinterpret_cast %b to offset: [0], sizes: [1, 1], strides: [1, 1] : memref<65536xf64> to memref<1x1xf64>
  %c3 = memref.reinterpret_cast %c to offset: [0], sizes: [1, 1], strides: [1, 1] : memref<65536xf64> to memref<1x1xf64>
  %any_a3 = memref.cast %a3 : memref<1x1xf64> to !any
  %any_b3 = memref.cast %b3 : memref<1x1xf64> to !any
  %any_c3 = memref.cast %c3 : memref<1x1xf64> to !any
  call @matmul(%any_a3, %any_b3, %any_c3) : (!any, !any, !any) -> ()
  call @print(%c) : (memref<65536xf64>) -> ()
  // One row.
  %a4 = memref.reinterpret_cast %a to offset: [0], sizes: [1, 197], strides: [197, 1] : memref<65536xf64> to memref<1x197xf64>
  %b4 = memref.reinterpret_cast %b to offset: [0], sizes: [197, 211], strides: [211, 1] : memref<65536xf64> to memref<197x211xf64>
  %c4 = memref.reinterpret_cast %c to offset: [0], sizes: [1, 211], strides: [211, 1] : memref<65536xf64> to memref<1x211xf64>
  %any_a4 = memref.cast %a4 : memref<1x197xf64> to !any
  %any_b4 = memref.cast %b4 : memref<197x211xf64> to !any
  %any_c4 = memref.cast %c4 : memref<1x211xf64> to !any
  call @matmul(%any_a4, %any_b4, %any_c4) : (!any, !any, !any) -> ()
  call @print(%c) : (memref<65536xf64>) -> ()
  // Small.
  %a5 = memref.reinterpret_cast %a to offset: [0], sizes: [7, 11], strides: [11, 1] : memref<65536xf64> to memref<7x11xf64>
  %b5 = memref.reinterpret_cast %b to offset: [0], sizes: [11, 13], strides: [13, 1] : memref<65536xf64> to memref<11x13xf64>
  %c5 = memref.reinterpret_cast %c to offset: [0], sizes: [7, 13], strides: [13, 1] : memref<65536xf64> to memref<7x13xf64>
  %any_a5 = memref.cast %a5 : memref<7x11xf64> to !any
  %any_b5 = memref.cast %b5 : memref<11x13xf64> to !any
  %any_c5 = memref.cast %c5 : memref<7x13xf64> to !any
  call @matmul(%any_a5, %any_b5, %any_c5) : (!any, !any, !any) -> ()
  call @print(%c) : (memref<65536xf64>) -> ()
  // Three blocks of one matrix.
  %a6 = memref.reinterpret_cast %c to offset: [2100], sizes: [40, 30], strides: [70, 1] : memref<65536xf64> to memref<40x30xf64, strided<[70, 1], offset: 2100>>
  %b6 = memref.reinterpret_cast %c to offset: [30], sizes: [30, 40], strides: [70, 1] : memref<65536xf64> to memref<30x40xf64, strided<[70, 1], offset: 30>>
  %c6 = memref.reinterpret_cast %c to offset: [2130], sizes: [40, 40], strides: [70, 1] : memref<65536xf64> to memref<40x40xf64, strided<[70, 1], offset: 2130>>
  %any_a6 = memref.cast %a6 : memref<40x30xf64, strided<[70, 1], offset: 2100>> to !any
  %any_b6 = memref.cast %b6 : memref<30x40xf64, strided<[70, 1], offset: 30>> to !any
  %any_c6 = memref.cast %c6 : memref<40x40xf64, strided<[70, 1], offset: 2130>> to !any
  call @matmul(%any_a6, %any_b6, %any_c6) : (!any, !any, !any) -> ()
  call @print(%c) : (memref<65536xf64>) -> ()
  // Each row of the result is a later row of the left factor, so the order shows.
  %a7 = memref.reinterpret_cast %c to offset: [0], sizes: [5, 4], strides: [2500, 1] : memref<65536xf64> to memref<5x4xf64, strided<[2500, 1], offset: 0>>
  %b7 = memref.reinterpret_cast %b to offset: [0], sizes: [4, 2500], strides: [2500, 1] : memref<65536xf64> to memref<4x2500xf64>
  %c7 = memref.reinterpret_cast %c to offset: [2500], sizes: [5, 2500], strides: [2500, 1] : memref<65536xf64> to memref<5x2500xf64, strided<[2500, 1], offset: 2500>>
  %any_a7 = memref.cast %a7 : memref<5x4xf64, strided<[2500, 1], offset: 0>> to !any
  %any_b7 = memref.cast %b7 : memref<4x2500xf64> to !any
  %any_c7 = memref.cast %c7 : memref<5x2500xf64, strided<[2500, 1], offset: 2500>> to !any
  call @matmul(%any_a7, %any_b7, %any_c7) : (!any, !any, !any) -> ()
  call @print(%c) : (memref<65536xf64>) -> ()
  // All rows of the result are the same memory.
  %a8 = memref.reinterpret_cast %a to offset: [0], sizes: [41, 43], strides: [43, 1] : memref<65536xf64> to memref<41x43xf64>
  %b8 = memref.reinterpret_cast %b to offset: [0], sizes: [43, 47], strides: [47, 1] : memref<65536xf64> to memref<43x47xf64>
  %c8 = memref.reinterpret_cast %c to offset: [0], sizes: [41, 47], strides: [0, 1] : memref<65536xf64> to memref<41x47xf64, strided<[0, 1], offset: 0>>
  %any_a8 = memref.cast %a8 : memref<41x43xf64> to !any
  %any_b8 = memref.cast %b8 : memref<43x47xf64> to !any
  %any_c8 = memref.cast %c8 : memref<41x47xf64, strided<[0, 1], offset: 0>> to !any
  call @matmul(%any_a8, %any_b8, %any_c8) : (!any, !any, !any) -> ()
  call @print(%c) : (memref<65536xf64>) -> ()
  return
}
//> 8814109026010941274
//> 8814109026010941274
//> 8814109026010941274
//> 3233862320777488482
//> 4713132462743359492
//> -3937969052745516277
//> -7730747641553301376
//> 2384249951603247013
//> 8745953512608373616
