// TEST: opt
func.func @f(%t: tensor<3xf32>) {
  %0 = tensor.cast %t : tensor<3xf32> to tensor<5xf32> // error: needs shapes that can be equal
  return
}

// -----
func.func @f(%t: tensor<3xf32>) {
  %0 = tensor.bitcast %t : tensor<3xf32> to tensor<3xi16> // error: needs elements of one width
  return
}

// -----
func.func @f(%t: tensor<3x2xf32>, %i: index) {
  %0 = tensor.extract %t[%i] : tensor<3x2xf32> // error: one index for each dimension
  return
}

// -----
func.func @f() {
  %0 = tensor.empty() : tensor<?xf32> // error: has 1 dynamic size, but 0 operands
  return
}

// -----
func.func @f(%x: i8) {
  %0 = tensor.from_elements %x, %x : tensor<3xi8> // error: one operand for each element
  return
}

// -----
func.func @f(%x: i8) {
  %0 = tensor.generate { ^bb0(%i: index): tensor.yield %x : i8 } : tensor<3xf32> // error: to yield 'f32', not 'i8'
  return
}

// -----
func.func @f(%x: i8) {
  %0 = tensor.generate { ^bb0(%i: index): tensor.yield %x : i8 } : tensor<3x3xi8> // error: to take 2 index arguments
  return
}

// -----
func.func @f(%t: tensor<3xi8>, %x: i8) {
  %0 = tensor.pad %t low[1] high[1] { ^bb0(%i: index): tensor.yield %x : i8 } : tensor<3xi8> to tensor<6xi8> // error: gives the shape [5], not [6]
  return
}

// -----
func.func @f(%a: tensor<3x2xi8>, %b: tensor<3x4xi8>) {
  %0 = tensor.concat dim(0) %a, %b : (tensor<3x2xi8>, tensor<3x4xi8>) -> tensor<6x?xi8> // error: differ only in dimension 0
  return
}

// -----
func.func @f(%t: tensor<9xi8>) {
  %0 = tensor.extract_slice %t[1] [3] [1] : tensor<9xi8> to tensor<2xi8> // error: a slice of the shape [3]
  return
}

// -----
func.func @f(%t: tensor<9xi8>, %s: tensor<3xi8>) {
  %0 = tensor.insert_slice %s into %t[1] [3] [4] : tensor<3xi8> into tensor<9xi8> // error: reaches index 9
  return
}

// -----
func.func @f(%t: tensor<3x3xi8>) {
  %0 = tensor.collapse_shape %t [[0, 1]] : tensor<3x3xi8> into tensor<6xi8> // error: its group's size, 9
  return
}

// -----
func.func @f(%t: tensor<9xi8>, %s: tensor<2xindex>) {
  %0 = tensor.reshape %t(%s) : (tensor<9xi8>, tensor<2xindex>) -> tensor<2x2xi8> // error: from 9 to 4
  return
}

// -----
func.func @f(%t: tensor<9x2xi8>, %p: tensor<5x1xindex>) {
  %0 = tensor.gather %t[%p] gather_dims([0]) : (tensor<9x2xi8>, tensor<5x1xindex>) -> tensor<5x9xi8> // error: 'tensor<5x1x2xi8>' or 'tensor<5x2xi8>'
  return
}

// -----
func.func @f(%t: tensor<9xi8>, %p: tensor<5x1xindex>, %s: tensor<5xi8>) {
  %0 = tensor.scatter %s into %t[%p] scatter_dims([0]) : (tensor<5xi8>, tensor<9xi8>, tensor<5x1xindex>) -> tensor<9xi8> // error: needs 'unique'
  return
}

// -----
func.func @f(%t: tensor<?xi8>, %n: index) {
  %0 = bufferization.alloc_tensor(%n) copy(%t) : tensor<?xi8> // error: takes its sizes from the tensor
  return
}

// -----
func.func @f(%t: tensor<3xi8>) {
  %0 = bufferization.to_buffer %t : tensor<3xi8> to memref<?xi8> // error: needs one shape
  return
}

// -----
func.func @f(%t: tensor<3xi8>, %m: memref<3xi8>) {
  bufferization.materialize_in_destination %t in %m : (tensor<3xi8>, memref<3xi8>) -> () // error: needs 'writable'
  return
}

// -----
func.func @f(%m: memref<3xi8>, %c: i1) {
  bufferization.dealloc (%m : memref<3xi8>) if (%c, %c) // error: has 1 memref, but 2 conditions
  return
}

// -----
func.func private @f(tensor<3xi8> {bufferization.writable = true}) // error: has no body
