// TEST: opt
func.func @f(%v: memref<4xf32>) {
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%v : memref<4xf32>) { // error: has 2 indexing maps for 1 operand
  ^bb0(%a: f32):
    linalg.yield %a : f32
  }
  return
}

// -----
func.func @f(%m: memref<4x4xf32>) {
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%m : memref<4x4xf32>) { // error: needs operand 0 to have rank 1
  ^bb0(%a: f32):
    linalg.yield %a : f32
  }
  return
}

// -----
func.func @f(%v: memref<4xf32>) {
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i + j)>], iterator_types = ["parallel", "parallel"]} outs(%v : memref<4xf32>) { // error: cannot tell the size of loop 0
  ^bb0(%a: f32):
    linalg.yield %a : f32
  }
  return
}

// -----
func.func @f(%v: memref<4xf32>) {
  linalg.generic {indexing_maps = [affine_map<(i) -> (i + 1)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]} ins(%v : memref<4xf32>) outs(%v : memref<4xf32>) { // error: reaches index 4 in dimension 0 of operand 0
  ^bb0(%a: f32, %b: f32):
    linalg.yield %a : f32
  }
  return
}

// -----
func.func @f(%v: memref<4xf32>, %t: tensor<4xf32>) {
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]} ins(%t : tensor<4xf32>) outs(%v : memref<4xf32>) { // error: works on tensors or on memrefs, but has both
  ^bb0(%a: f32, %b: f32):
    linalg.yield %a : f32
  }
  return
}

// -----
func.func @f(%t: tensor<4xf32>) {
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%t : tensor<4xf32>) { // error: needs a result like each of its 'outs'
  ^bb0(%a: f32):
    linalg.yield %a : f32
  }
  return
}

// -----
func.func @f(%v: memref<4xf32>) {
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%v : memref<4xf32>) { // error: needs its block to take an element of each operand
  ^bb0(%a: f32, %b: f32):
    linalg.yield %a : f32
  }
  return
}

// -----
func.func @f(%v: memref<4xf32>) {
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%v : memref<4xf32>) {
  ^bb0(%a: f32):
    linalg.yield // error: needs an element for each of the 'outs'
  }
  return
}

// -----
func.func @f(%v: memref<4xf32>) {
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%v : memref<4xf32>) {
  ^bb0(%a: f32):
    %i = linalg.index 1 : index // error: asks for loop 1 of an op with 1 loop
    linalg.yield %a : f32
  }
  return
}

// -----
func.func @f() {
  %i = linalg.index 0 : index // error: must stand directly in a structured op
  return
}

// -----
func.func @f(%m: memref<4x4xf32>, %w: memref<4x3xf32>) {
  linalg.matmul ins(%w, %m : memref<4x3xf32>, memref<4x4xf32>) outs(%m : memref<4x4xf32>) // error: needs dimension 0 of operand 1 to have size 3, not 4
  return
}

// -----
func.func @f(%v: memref<4xf32>, %x: f32) {
  linalg.dot ins(%v : memref<4xf32>) outs(%v : memref<4xf32>)
  %y = arith.negf %x : f32 // error: needs 2 'ins' and 1 'outs', not 1 and 1
  return
}

// -----
func.func @f(%v: memref<4xf32>) {
  linalg.div_unsigned ins(%v, %v : memref<4xf32>, memref<4xf32>) outs(%v : memref<4xf32>) // error: cannot compute 'div_unsigned'
  return
}

// -----
func.func @f(%v: memref<4xf32>, %x: f32) {
  %y = arith.extf %x : f32 to f64
  linalg.fill ins(%y : f64) outs(%v : memref<4xf32>) // error: needs a value of the element type 'f32'
  return
}

// -----
func.func @f(%m: memref<4x4xf32>) {
  linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>] ins(%m, %m : memref<4x4xf32>, memref<4x4xf32>) outs(%m : memref<4x4xf32>) // error: needs map 0 to be
  return
}

// -----
func.func @f(%m: memref<4x4xf32>) {
  linalg.contract indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, m)>, affine_map<(m, n, k) -> (m, n)>] ins(%m, %m : memref<4x4xf32>, memref<4x4xf32>) outs(%m : memref<4x4xf32>) // error: needs d2 to index both inputs
  return
}

// -----
func.func @f(%v: memref<4xf32>) {
  linalg.pooling_nwc_sum {strides = dense<1> : tensor<2xi64>} ins(%v, %v : memref<4xf32>, memref<4xf32>) outs(%v : memref<4xf32>) // error: needs 'strides' to be a tensor<1xi64>
  return
}

// -----
func.func @f(%m: memref<4x4xf32>) {
  linalg.transpose ins(%m : memref<4x4xf32>) outs(%m : memref<4x4xf32>) permutation = [1, 1] // error: needs a permutation of 2 dimensions
  return
}

// -----
func.func @f(%v: memref<4xf32>, %w: memref<4x3xf32>) {
  linalg.broadcast ins(%v : memref<4xf32>) outs(%w : memref<4x3xf32>) dimensions = [0] // error: needs an input of shape [3], not [4]
  return
}

// -----
func.func @f(%v: memref<4xf32>, %m: memref<4x4xf32>) {
  linalg.reduce { arith.addf } ins(%m : memref<4x4xf32>) outs(%v : memref<4xf32>) dimensions = [2] // error: needs different dimensions below 2
  return
}

// -----
func.func @f(%v: memref<4xf32>) {
  linalg.softmax dimension(1) ins(%v : memref<4xf32>) outs(%v : memref<4xf32>) // error: needs a dimension below the rank
  return
}

// -----
func.func @f(%t: tensor<4xf32>) {
  %e = tensor.empty() : tensor<2x3xf32>
  %p = linalg.pack %t inner_dims_pos = [0] inner_tiles = [3] into %e : tensor<4xf32> -> tensor<2x3xf32> // error: needs a 'padding_value'
  return
}

// -----
func.func @f(%t: tensor<4xf32>) {
  %e = tensor.empty() : tensor<3x2xf32>
  %p = linalg.unpack %e inner_dims_pos = [0] inner_tiles = [2] into %t : tensor<3x2xf32> -> tensor<4xf32> // error: needs the packed tensor to have shape [2, 2]
  return
}

// -----
func.func @f(%v: memref<4xf32>) {
  linalg.transpose outs(%v, %v : memref<4xf32>, memref<4xf32>) permutation = [0] // error: needs 1 'outs' here, not 2
  return
}
