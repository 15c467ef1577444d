// TEST: opt
func.func @f(%s: !shape.shape, %t: tensor<2xindex>, %i: index) {
  %0 = shape.rank %s : !shape.shape -> index // error: must return '!shape.size'
  return
}

// -----
func.func @f(%s: !shape.shape, %t: tensor<2xindex>, %i: index) {
  %0 = shape.broadcast %s, %t : !shape.shape, tensor<2xindex> -> tensor<?xindex> // error: must return '!shape.shape'
  return
}

// -----
func.func @f(%s: !shape.shape, %t: tensor<2xindex>, %i: index) {
  %0 = shape.shape_of %t : tensor<2xindex> -> tensor<2xindex> // error: cannot hold
  return
}

// -----
func.func @f(%s: !shape.shape, %t: tensor<2xindex>, %i: index) {
  %0 = shape.const_shape [4] : tensor<2xindex> // error: must return 'tensor<1xindex>'
  return
}

// -----
func.func @f(%s: !shape.shape, %t: tensor<2xindex>, %i: index) {
  %0 = shape.meet %t, %i : tensor<2xindex>, index -> index // error: all shapes or all sizes
  return
}

// -----
func.func @f(%s: !shape.shape, %t: tensor<2xindex>, %i: index) {
  %0 = shape.cstr_broadcastable %t : tensor<2xindex> // error: two or more shapes
  return
}

// -----
func.func @f(%s: !shape.shape, %t: tensor<2xindex>, %i: index) {
  %0 = shape.reduce(%t, %i) : tensor<2xindex> -> index { shape.yield %i : index } // error: needs its block to take
  return
}

// -----
module attributes {shape.lib = @absent} {} // error: names no 'shape.function_library'
