// TEST: opt --convert-linalg-to-runtime --canonicalize --cse
// Each loop gives its size, and its step in the output and in each factor.
func.func @strided(%image: memref<1x?x8xf32>, %filter: memref<3x8x16xf32, strided<[1, 3, 24], offset: 5>>, %out: memref<1x?x16xf32>) {
  linalg.conv_1d_nwc_wcf {strides = dense<2> : tensor<1xi64>, dilations = dense<3> : tensor<1xi64>}
    ins(%image, %filter : memref<1x?x8xf32>, memref<3x8x16xf32, strided<[1, 3, 24], offset: 5>>) outs(%out : memref<1x?x16xf32>)
  return
}
//> module {
//>   func.func private @terrace.contract_f32_4(%arg0: memref<f32>, %arg1: index, %arg2: memref<f32>, %arg3: index, %arg4: memref<f32>, %arg5: index, %arg6: index, %arg7: index, %arg8: index, %arg9: index, %arg10: index, %arg11: index, %arg12: index, %arg13: index, %arg14: index, %arg15: index, %arg16: index, %arg17: index, %arg18: index, %arg19: index, %arg20: index, %arg21: index) {
//>     %0 = llvm.mlir.constant(4 : i64) : i64
//>     %1 = llvm.mlir.constant(16 : i64) : i64
//>     %intptr = memref.extract_aligned_pointer_as_index %arg0 : memref<f32> -> index
//>     %2 = arith.index_cast %intptr : index to i64
//>     %3 = arith.index_cast %arg1 : index to i64
//>     %4 = llvm.inttoptr %2 : i64 to !llvm.ptr
//>     %5 = llvm.getelementptr %4[%3] : (!llvm.ptr, i64) -> !llvm.ptr, f32
//>     %intptr_0 = memref.extract_aligned_pointer_as_index %arg2 : memref<f32> -> index
//>     %6 = arith.index_cast %intptr_0 : index to i64
//>     %7 = arith.index_cast %arg3 : index to i64
//>     %8 = llvm.inttoptr %6 : i64 to !llvm.ptr
//>     %9 = llvm.getelementptr %8[%7] : (!llvm.ptr, i64) -> !llvm.ptr, f32
//>     %intptr_1 = memref.extract_aligned_pointer_as_index %arg4 : memref<f32> -> index
//>     %10 = arith.index_cast %intptr_1 : index to i64
//>     %11 = arith.index_cast %arg5 : index to i64
//>     %12 = llvm.inttoptr %10 : i64 to !llvm.ptr
//>     %13 = llvm.getelementptr %12[%11] : (!llvm.ptr, i64) -> !llvm.ptr, f32
//>     %14 = llvm.alloca %1 x i64 : (i64) -> !llvm.ptr
//>     %15 = arith.index_cast %arg6 : index to i64
//>     llvm.store %15, %14 : i64, !llvm.ptr
//>     %16 = arith.index_cast %arg7 : index to i64
//>     %17 = llvm.getelementptr %14[1] : (!llvm.ptr) -> !llvm.ptr, i64
//>     llvm.store %16, %17 : i64, !llvm.ptr
//>     %18 = arith.index_cast %arg8 : index to i64
//>     %19 = llvm.getelementptr %14[2] : (!llvm.ptr) -> !llvm.ptr, i64
//>     llvm.store %18, %19 : i64, !llvm.ptr
//>     %20 = arith.index_cast %arg9 : index to i64
//>     %21 = llvm.getelementptr %14[3] : (!llvm.ptr) -> !llvm.ptr, i64
//>     llvm.store %20, %21 : i64, !llvm.ptr
//>     %22 = arith.index_cast %arg10 : index to i64
//>     %23 = llvm.getelementptr %14[4] : (!llvm.ptr) -> !llvm.ptr, i64
//>     llvm.store %22, %23 : i64, !llvm.ptr
//>     %24 = arith.index_cast %arg11 : index to i64
//>     %25 = llvm.getelementptr %14[5] : (!llvm.ptr) -> !llvm.ptr, i64
//>     llvm.store %24, %25 : i64, !llvm.ptr
//>     %26 = arith.index_cast %arg12 : index to i64
//>     %27 = llvm.getelementptr %14[6] : (!llvm.ptr) -> !llvm.ptr, i64
//>     llvm.store %26, %27 : i64, !llvm.ptr
//>     %28 = arith.index_cast %arg13 : index to i64
//>     %29 = llvm.getelementptr %14[7] : (!llvm.ptr) -> !llvm.ptr, i64
//>     llvm.store %28, %29 : i64, !llvm.ptr
//>     %30 = arith.index_cast %arg14 : index to i64
//>     %31 = llvm.getelementptr %14[8] : (!llvm.ptr) -> !llvm.ptr, i64
//>     llvm.store %30, %31 : i64, !llvm.ptr
//>     %32 = arith.index_cast %arg15 : index to i64
//>     %33 = llvm.getelementptr %14[9] : (!llvm.ptr) -> !llvm.ptr, i64
//>     llvm.store %32, %33 : i64, !llvm.ptr
//>     %34 = arith.index_cast %arg16 : index to i64
//>     %35 = llvm.getelementptr %14[10] : (!llvm.ptr) -> !llvm.ptr, i64
//>     llvm.store %34, %35 : i64, !llvm.ptr
//>     %36 = arith.index_cast %arg17 : index to i64
//>     %37 = llvm.getelementptr %14[11] : (!llvm.ptr) -> !llvm.ptr, i64
//>     llvm.store %36, %37 : i64, !llvm.ptr
//>     %38 = arith.index_cast %arg18 : index to i64
//>     %39 = llvm.getelementptr %14[12] : (!llvm.ptr) -> !llvm.ptr, i64
//>     llvm.store %38, %39 : i64, !llvm.ptr
//>     %40 = arith.index_cast %arg19 : index to i64
//>     %41 = llvm.getelementptr %14[13] : (!llvm.ptr) -> !llvm.ptr, i64
//>     llvm.store %40, %41 : i64, !llvm.ptr
//>     %42 = arith.index_cast %arg20 : index to i64
//>     %43 = llvm.getelementptr %14[14] : (!llvm.ptr) -> !llvm.ptr, i64
//>     llvm.store %42, %43 : i64, !llvm.ptr
//>     %44 = arith.index_cast %arg21 : index to i64
//>     %45 = llvm.getelementptr %14[15] : (!llvm.ptr) -> !llvm.ptr, i64
//>     llvm.store %44, %45 : i64, !llvm.ptr
//>     llvm.call @terrace_contract_f32(%5, %9, %13, %14, %0) : (!llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, i64) -> ()
//>     return
//>   }
//>   llvm.func @terrace_contract_f32(!llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, i64)
//>   func.func @strided(%arg0: memref<1x?x8xf32>, %arg1: memref<3x8x16xf32, strided<[1, 3, 24], offset: 5>>, %arg2: memref<1x?x16xf32>) {
//>     %c8 = arith.constant 8 : index
//>     %c3 = arith.constant 3 : index
//>     %c24 = arith.constant 24 : index
//>     %c16 = arith.constant 16 : index
//>     %c1 = arith.constant 1 : index
//>     %c5 = arith.constant 5 : index
//>     %c0 = arith.constant 0 : index
//>     %base_buffer, %offset, %sizes:3, %strides:3 = memref.extract_strided_metadata %arg2 : memref<1x?x16xf32> -> memref<f32>, index, index, index, index, index, index, index
//>     %base_buffer_0, %offset_1, %sizes_2:3, %strides_3:3 = memref.extract_strided_metadata %arg0 : memref<1x?x8xf32> -> memref<f32>, index, index, index, index, index, index, index
//>     %base_buffer_4, %offset_5, %sizes_6:3, %strides_7:3 = memref.extract_strided_metadata %arg1 : memref<3x8x16xf32, strided<[1, 3, 24], offset: 5>> -> memref<f32>, index, index, index, index, index, index, index
//>     %dim = memref.dim %arg2, %c1 : memref<1x?x16xf32>
//>     call @terrace.contract_f32_4(%base_buffer, %c0, %base_buffer_0, %c0, %base_buffer_4, %c5, %dim, %c16, %c16, %c0, %c16, %c1, %c0, %c24, %c3, %c0, %c24, %c1, %c8, %c0, %c1, %c3) : (memref<f32>, index, memref<f32>, index, memref<f32>, index, index, index, index, index, index, index, index, index, index, index, index, index, index, index, index, index) -> ()
//>     return
//>   }
//> }

// -----

// Loops are faster for a batch of small matrices, for a thin one, and for short rows.
func.func @thin(%batch: memref<?x8x8xf32>, %tall: memref<?x4xf32>, %square: memref<?x?xf32>, %short: memref<4xf32>, %long: memref<?xf32>) {
  linalg.batch_matmul ins(%batch, %batch : memref<?x8x8xf32>, memref<?x8x8xf32>) outs(%batch : memref<?x8x8xf32>)
  linalg.matmul ins(%square, %tall : memref<?x?xf32>, memref<?x4xf32>) outs(%tall : memref<?x4xf32>)
  linalg.matvec ins(%tall, %short : memref<?x4xf32>, memref<4xf32>) outs(%long : memref<?xf32>)
  return
}
//> module {
//>   func.func @thin(%arg0: memref<?x8x8xf32>, %arg1: memref<?x4xf32>, %arg2: memref<?x?xf32>, %arg3: memref<4xf32>, %arg4: memref<?xf32>) {
//>     linalg.batch_matmul ins(%arg0, %arg0 : memref<?x8x8xf32>, memref<?x8x8xf32>) outs(%arg0 : memref<?x8x8xf32>)
//>     linalg.matmul ins(%arg2, %arg1 : memref<?x?xf32>, memref<?x4xf32>) outs(%arg1 : memref<?x4xf32>)
//>     linalg.matvec ins(%arg1, %arg3 : memref<?x4xf32>, memref<4xf32>) outs(%arg4 : memref<?xf32>)
//>     return
//>   }
//> }

// -----

// These stay: a small op, a dot product, integers, factors that are widened, and another memory space.
func.func @kept(%small: memref<8x8xf32>, %vector: memref<?xf32>, %scalar: memref<f32>, %integers: memref<?x?xi32>,
                %narrow: memref<?x?xf32>, %wide: memref<?x?xf64>, %elsewhere: memref<?x?xf32, 1>) {
  linalg.matmul ins(%small, %small : memref<8x8xf32>, memref<8x8xf32>) outs(%small : memref<8x8xf32>)
  linalg.dot ins(%vector, %vector : memref<?xf32>, memref<?xf32>) outs(%scalar : memref<f32>)
  linalg.matmul ins(%integers, %integers : memref<?x?xi32>, memref<?x?xi32>) outs(%integers : memref<?x?xi32>)
  linalg.matmul ins(%narrow, %narrow : memref<?x?xf32>, memref<?x?xf32>) outs(%wide : memref<?x?xf64>)
  linalg.matmul ins(%narrow, %narrow : memref<?x?xf32>, memref<?x?xf32>) outs(%elsewhere : memref<?x?xf32, 1>)
  return
}
//> module {
//>   func.func @kept(%arg0: memref<8x8xf32>, %arg1: memref<?xf32>, %arg2: memref<f32>, %arg3: memref<?x?xi32>, %arg4: memref<?x?xf32>, %arg5: memref<?x?xf64>, %arg6: memref<?x?xf32, 1>) {
//>     linalg.matmul ins(%arg0, %arg0 : memref<8x8xf32>, memref<8x8xf32>) outs(%arg0 : memref<8x8xf32>)
//>     linalg.dot ins(%arg1, %arg1 : memref<?xf32>, memref<?xf32>) outs(%arg2 : memref<f32>)
//>     linalg.matmul ins(%arg3, %arg3 : memref<?x?xi32>, memref<?x?xi32>) outs(%arg3 : memref<?x?xi32>)
//>     linalg.matmul ins(%arg4, %arg4 : memref<?x?xf32>, memref<?x?xf32>) outs(%arg5 : memref<?x?xf64>)
//>     linalg.matmul ins(%arg4, %arg4 : memref<?x?xf32>, memref<?x?xf32>) outs(%arg6 : memref<?x?xf32, 1>)
//>     return
//>   }
//> }
