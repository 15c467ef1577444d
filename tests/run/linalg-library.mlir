// TEST: run --pass-pipeline=builtin.module(convert-linalg-to-std)
// The runtime's library on views with gaps, and the program's own function in the place of one.
!even = memref<2x2xf32, strided<[8, 2], offset: 1>>
!turned = memref<2x2xf32, strided<[2, 8], offset: 1>>
!column = memref<2xf32, strided<[4], offset: 3>>

memref.global "private" @numbers : memref<4x4xf32> = dense<[[1., 2., 3., 4.], [5., 6., 7., 8.], [9., 10., 11., 12.], [13., 14., 15., 16.]]>

func.func @linalg_fill_i32_viewi32(%value: i32, %out: memref<i32, strided<[], offset: ?>>) {
  vector.print %value : i32
  return
}

func.func @show(%m: memref<2x2xf32>) {
  %c0 = arith.constant 0 : index
  %flat = memref.collapse_shape %m [[0, 1]] : memref<2x2xf32> into memref<4xf32>
  %all = vector.load %flat[%c0] : memref<4xf32>, vector<4xf32>
  vector.print %all : vector<4xf32>
  return
}

func.func @main() {
  %numbers = memref.get_global @numbers : memref<4x4xf32>
  %even = memref.subview %numbers[0, 1] [2, 2] [2, 2] : memref<4x4xf32> to !even
  %turned = memref.transpose %even (i, j) -> (j, i) : !even to !turned
  %column = memref.subview %numbers[0, 3] [2, 1] [1, 1] : memref<4x4xf32> to !column
  %out = memref.alloca() : memref<2x2xf32>
  %row = memref.subview %out[1, 0] [1, 2] [1, 1] : memref<2x2xf32> to memref<2xf32, strided<[1], offset: 2>>
  %cell = memref.subview %out[0, 1] [1, 1] [1, 1] : memref<2x2xf32> to memref<f32, strided<[], offset: 1>>

  linalg.copy ins(%turned : !turned) outs(%out : memref<2x2xf32>)
  call @show(%out) : (memref<2x2xf32>) -> ()
//> ( 2, 10, 4, 12 )
  linalg.matmul ins(%even, %turned : !even, !turned) outs(%out : memref<2x2xf32>)
  call @show(%out) : (memref<2x2xf32>) -> ()
//> ( 22, 78, 72, 256 )
  %half = arith.constant 0.5 : f32
  linalg.fill ins(%half : f32) outs(%out : memref<2x2xf32>)
  linalg.matvec ins(%even, %column : !even, !column) outs(%row : memref<2xf32, strided<[1], offset: 2>>)
  linalg.dot ins(%column, %column : !column, !column) outs(%cell : memref<f32, strided<[], offset: 1>>)
  call @show(%out) : (memref<2x2xf32>) -> ()
//> ( 0.5, 80.5, 40.5, 136.5 )

  %seven = arith.constant 7 : i32
  %unused = memref.alloca() : memref<i32>
  linalg.fill ins(%seven : i32) outs(%unused : memref<i32>)
//> 7
  return
}
