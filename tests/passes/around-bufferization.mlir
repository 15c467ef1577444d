// TEST: opt --eliminate-empty-tensors --empty-tensor-to-alloc-tensor
func.func @f(%x: f32, %n: index) -> tensor<?xf32> {
  %whole = tensor.empty(%n) : tensor<?xf32>
  %part = tensor.empty() : tensor<4xf32>
  %filled = linalg.fill ins(%x : f32) outs(%part : tensor<4xf32>) -> tensor<4xf32>
  %r = tensor.insert_slice %filled into %whole[2] [4] [1] : tensor<4xf32> into tensor<?xf32>
  return %r : tensor<?xf32>
}
//> module {
//>   func.func @f(%arg0: f32, %arg1: index) -> tensor<?xf32> {
//>     %0 = bufferization.alloc_tensor(%arg1) : tensor<?xf32>
//>     %extracted_slice = tensor.extract_slice %0[2] [4] [1] : tensor<?xf32> to tensor<4xf32>
//>     %1 = linalg.fill ins(%arg0 : f32) outs(%extracted_slice : tensor<4xf32>) -> tensor<4xf32>
//>     %inserted_slice = tensor.insert_slice %1 into %0[2] [4] [1] : tensor<4xf32> into tensor<?xf32>
//>     return %inserted_slice : tensor<?xf32>
//>   }
//> }

// -----
// TEST: opt --convert-tensor-to-linalg
func.func @f(%t: tensor<?xf32>, %x: f32) -> tensor<?xf32> {
  %r = tensor.pad %t low[1] high[0] {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<?xf32> to tensor<?xf32>
  return %r : tensor<?xf32>
}
//> module {
//>   func.func @f(%arg0: tensor<?xf32>, %arg1: f32) -> tensor<?xf32> {
//>     %c0 = arith.constant 0 : index
//>     %dim = tensor.dim %arg0, %c0 : tensor<?xf32>
//>     %c1 = arith.constant 1 : index
//>     %0 = arith.addi %dim, %c1 : index
//>     %1 = tensor.empty(%0) : tensor<?xf32>
//>     %2 = linalg.fill ins(%arg1 : f32) outs(%1 : tensor<?xf32>) -> tensor<?xf32>
//>     %c0_0 = arith.constant 0 : index
//>     %dim_1 = tensor.dim %arg0, %c0_0 : tensor<?xf32>
//>     %inserted_slice = tensor.insert_slice %arg0 into %2[1] [%dim_1] [1] : tensor<?xf32> into tensor<?xf32>
//>     return %inserted_slice : tensor<?xf32>
//>   }
//> }

// -----
// TEST: opt --drop-equivalent-buffer-results
func.func private @f(%m: memref<4xf32>, %x: f32) -> (memref<?xf32>, f32) {
  %cast = memref.cast %m : memref<4xf32> to memref<?xf32>
  return %cast, %x : memref<?xf32>, f32
}
func.func @g(%m: memref<4xf32>, %x: f32) -> (memref<?xf32>, f32) {
  %r:2 = call @f(%m, %x) : (memref<4xf32>, f32) -> (memref<?xf32>, f32)
  return %r#0, %r#1 : memref<?xf32>, f32
}
//> module {
//>   func.func private @f(%arg0: memref<4xf32>, %arg1: f32) -> f32 {
//>     %cast = memref.cast %arg0 : memref<4xf32> to memref<?xf32>
//>     return %arg1 : f32
//>   }
//>   func.func @g(%arg0: memref<4xf32>, %arg1: f32) -> (memref<?xf32>, f32) {
//>     %cast = memref.cast %arg0 : memref<4xf32> to memref<?xf32>
//>     %0 = call @f(%arg0, %arg1) : (memref<4xf32>, f32) -> f32
//>     return %cast, %0 : memref<?xf32>, f32
//>   }
//> }

// -----
// TEST: opt --buffer-results-to-out-params=hoist-static-allocs
func.func private @f(%m: memref<2xf32>) -> (memref<4xf32>, memref<2xf32>) {
  %new = memref.alloc() : memref<4xf32>
  return %new, %m : memref<4xf32>, memref<2xf32>
}
func.func @g(%m: memref<2xf32>) -> memref<4xf32> {
  %r:2 = call @f(%m) : (memref<2xf32>) -> (memref<4xf32>, memref<2xf32>)
  return %r#0 : memref<4xf32>
}
//> module {
//>   func.func private @f(%arg0: memref<2xf32>, %arg1: memref<4xf32>, %arg2: memref<2xf32>) {
//>     memref.copy %arg0, %arg2 : memref<2xf32> to memref<2xf32>
//>     return
//>   }
//>   func.func @g(%arg0: memref<2xf32>) -> memref<4xf32> {
//>     %alloc = memref.alloc() : memref<4xf32>
//>     %alloc_0 = memref.alloc() : memref<2xf32>
//>     call @f(%arg0, %alloc, %alloc_0) : (memref<2xf32>, memref<4xf32>, memref<2xf32>) -> ()
//>     return %alloc : memref<4xf32>
//>   }
//> }

// -----
// TEST: opt --convert-bufferization-to-memref
func.func @f(%m: memref<?xf32, strided<[?]>>) -> memref<?xf32, strided<[?]>> {
  %r = bufferization.clone %m : memref<?xf32, strided<[?]>> to memref<?xf32, strided<[?]>>
  return %r : memref<?xf32, strided<[?]>>
}
//> module {
//>   func.func @f(%arg0: memref<?xf32, strided<[?]>>) -> memref<?xf32, strided<[?]>> {
//>     %c0 = arith.constant 0 : index
//>     %dim = memref.dim %arg0, %c0 : memref<?xf32, strided<[?]>>
//>     %alloc = memref.alloc(%dim) : memref<?xf32>
//>     %cast = memref.cast %alloc : memref<?xf32> to memref<?xf32, strided<[?]>>
//>     memref.copy %arg0, %cast : memref<?xf32, strided<[?]>> to memref<?xf32, strided<[?]>>
//>     return %cast : memref<?xf32, strided<[?]>>
//>   }
//> }

// -----
func.func @f(%m: memref<2xf32, strided<[3]>>) {
  %r = bufferization.clone %m : memref<2xf32, strided<[3]>> to memref<2xf32, strided<[3]>> // error: needs a layout
  return
}
