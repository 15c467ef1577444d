// TEST: opt --convert-linalg-to-loops
func.func @window(%in: memref<?xf32>, %filter: memref<3xf32>, %out: memref<?xf32>) {
  linalg.conv_1d ins(%in, %filter : memref<?xf32>, memref<3xf32>) outs(%out : memref<?xf32>)
  return
}

// -----
func.func @too_early(%t: tensor<4xf32>) -> tensor<4xf32> {
  %0 = linalg.exp ins(%t : tensor<4xf32>) outs(%t : tensor<4xf32>) -> tensor<4xf32> // error: works on tensors, but '--convert-linalg-to-loops' needs memrefs
  return %0 : tensor<4xf32>
}

// -----
// TEST: opt --convert-linalg-to-parallel-loops
func.func @middle_reduction(%in: memref<2x3x4xf32>, %out: memref<2x4xf32>) {
  linalg.reduce { arith.addf } ins(%in : memref<2x3x4xf32>) outs(%out : memref<2x4xf32>) dimensions = [1]
  return
}

// -----
// TEST: opt --convert-linalg-to-fast-loops
// The rows run on threads, and the innermost loop steps along both the second input and the init.
func.func @matmul(%a: memref<100x200xf32>, %b: memref<200x300xf32>, %c: memref<100x300xf32>) {
  linalg.matmul ins(%a, %b : memref<100x200xf32>, memref<200x300xf32>) outs(%c : memref<100x300xf32>)
  return
}

// -----
// Too small for threads. The sum is carried by its loop.
func.func @rows(%in: memref<1x3x4xf32>, %out: memref<1x3xf32>) {
  linalg.reduce { arith.addf } ins(%in : memref<1x3x4xf32>) outs(%out : memref<1x3xf32>) dimensions = [2]
  return
}

// -----
// It reads what it writes, so its order stays.
func.func @onto_itself(%m: memref<?x?xf32>) {
  linalg.transpose ins(%m : memref<?x?xf32>) outs(%m : memref<?x?xf32>) permutation = [1, 0]
  return
}
