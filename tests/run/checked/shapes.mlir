// TEST: run --checked --backend=cranelift
func.func @product(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %c = linalg.matmul ins(%a, %b : tensor<?x?xf32>, tensor<?x?xf32>) // error: dimension 0 of operand 1 has size 2, but dimension 1 of operand 0 has size 3
                     outs(%a : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %c : tensor<?x?xf32>
}
func.func @main() {
  %fixed = arith.constant dense<1.0> : tensor<2x3xf32>
  %a = tensor.cast %fixed : tensor<2x3xf32> to tensor<?x?xf32>
  %c = call @product(%a, %a) : (tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
  return
}

// -----
func.func @main() {
  %three = arith.constant 3 : index
  %signal = memref.alloca(%three) : memref<?xf32>
  %filter = memref.alloca() : memref<2xf32>
  %out = memref.alloca(%three) : memref<?xf32>
  linalg.conv_1d ins(%signal, %filter : memref<?xf32>, memref<2xf32>) outs(%out : memref<?xf32>) // error: index 3 is out of bounds for dimension 0 of operand 0, whose size is 3
  return
}

// -----
func.func @main() {
  %grid = memref.alloca() : memref<2x3xf32>
  %any = memref.cast %grid : memref<2x3xf32> to memref<*xf32>
  %right = memref.cast %any : memref<*xf32> to memref<?x3xf32>
  %wrong = memref.cast %any : memref<*xf32> to memref<?xf32> // error: mismatched cast: the source has rank 2, not 1
  return
}

// -----
func.func @main() {
  %two = arith.constant 2 : index
  %row = memref.alloca() : memref<8xf32>
  %even = memref.subview %row[0] [4] [%two] : memref<8xf32> to memref<4xf32, strided<[?]>>
  %dense = memref.cast %even : memref<4xf32, strided<[?]>> to memref<4xf32> // error: mismatched cast: dimension 0 has stride 2, not 1
  return
}

// -----
func.func @main() {
  %five = arith.constant 5 : index
  %long = memref.alloca(%five) : memref<?xf32>
  %short = memref.alloca() : memref<4xf32>
  memref.copy %long, %short : memref<?xf32> to memref<4xf32> // error: dimension 0 has size 5 in the source, but 4 in the target
  return
}

// -----
func.func @main() {
  %seven = arith.constant 7 : index
  %three = arith.constant 3 : index
  %row = tensor.empty(%seven) : tensor<?xf32>
  %pairs = tensor.expand_shape %row [[0, 1]] output_shape [%three, 2] : tensor<?xf32> into tensor<?x2xf32> // error: has size 7, but expands to sizes whose product is 6
  return
}

// -----
func.func @main() {
  %less = arith.constant -3 : index
  %zero = arith.constant 0.0 : f32
  %row = arith.constant dense<1.0> : tensor<8xf32>
  %padded = tensor.pad %row low[1] high[%less] { // error: dimension 0 has a negative padding: 1 and -3
  ^element(%i: index):
    tensor.yield %zero : f32
  } : tensor<8xf32> to tensor<?xf32>
  return
}
