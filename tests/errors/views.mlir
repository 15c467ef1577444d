// TEST: opt
func.func @f(%b: !linalg.buffer<?xf32>, %m: !linalg.view<?x?xf32>, %r: !linalg.range, %i: index) {
  %0 = linalg.buffer_alloc : !linalg.buffer<?xf32>  // error: needs a size
  return
}

// -----
func.func @f(%b: !linalg.buffer<?xf32>, %m: !linalg.view<?x?xf32>, %r: !linalg.range, %i: index) {
  %0 = linalg.buffer_alloc %i : !linalg.buffer<4xf32>  // error: takes no size
  return
}

// -----
func.func @f(%b: !linalg.buffer<?xf32>, %m: !linalg.view<?x?xf32>, %r: !linalg.range, %i: index) {
  %0 = linalg.buffer_alloc %i {alignment = 24} : !linalg.buffer<?xf32>  // error: power of two
  return
}

// -----
func.func @f(%b: !linalg.buffer<?xf32>, %m: !linalg.view<?x?xf32>, %r: !linalg.range, %i: index) {
  %0 = linalg.buffer_alloc %i : !linalg.buffer<?xmemref<f32>>  // error: holds numbers or vectors
  return
}

// -----
func.func @f(%b: !linalg.buffer<?xf32>, %m: !linalg.view<?x?xf32>, %r: !linalg.range, %i: index) {
  %0 = linalg.view %b[%r] : !linalg.buffer<?xf32> -> !linalg.view<4xf32>  // error: has '?' for every size
  return
}

// -----
func.func @f(%b: !linalg.buffer<?xf32>, %m: !linalg.view<?x?xf32>, %r: !linalg.range, %i: index) {
  %0 = linalg.view %b[%r] : !linalg.buffer<?xf32> -> !linalg.view<?x?xf32>  // error: gives '!linalg.view<?xf32>' here
  return
}

// -----
func.func @f(%b: !linalg.buffer<?xf32>, %m: !linalg.view<?x?xf32>, %r: !linalg.range, %i: index) {
  %0 = linalg.slice %m[%r] : !linalg.view<?x?xf32>, !linalg.range, !linalg.view<?xf32>  // error: needs 2 operands in brackets
  return
}

// -----
func.func @f(%b: !linalg.buffer<?xf32>, %m: !linalg.view<?x?xf32>, %r: !linalg.range, %i: index) {
  %0 = linalg.slice %m[%i, %i] : !linalg.view<?x?xf32>, index, index, !linalg.view<?xf32>  // error: gives '!linalg.view<f32>' here
  return
}

// -----
func.func @f(%b: !linalg.buffer<?xf32>, %m: !linalg.view<?x?xf32>, %r: !linalg.range, %i: index) {
  %0 = linalg.subview %m[%i, %i, %i] : !linalg.view<?x?xf32>  // error: needs 6 operands in brackets
  return
}

// -----
func.func @f(%b: !linalg.buffer<?xf32>, %m: !linalg.view<?x?xf32>, %r: !linalg.range, %i: index) {
  %0 = linalg.transpose %m (i, j) -> (i, i) : !linalg.view<?x?xf32>  // error: 'linalg.transpose' needs a map that permutes 2 dimensions
  return
}

// -----
func.func @f(%b: !linalg.buffer<?xf32>, %m: !linalg.view<?x?xf32>, %r: !linalg.range, %i: index) {
  %0 = linalg.dim %m, 2 : !linalg.view<?x?xf32>  // error: dimension 2 of a view of rank 2
  return
}

// -----
func.func @f(%b: !linalg.buffer<?xf32>, %m: !linalg.view<?x?xf32>, %r: !linalg.range, %i: index) {
  %0 = linalg.load %m[%i] : !linalg.view<?x?xf32>  // error: needs 2 operands in brackets
  return
}

// -----
func.func @f(%b: !linalg.buffer<?xf32>, %m: !linalg.view<?x?xf32>, %r: !linalg.range, %i: index) {
  linalg.copy(%m, %m) {inputPermutation = affine_map<(i) -> (i)>} : !linalg.view<?x?xf32>, !linalg.view<?x?xf32>  // error: permutes 2 dimensions
  return
}

// -----
func.func @f(%b: !linalg.buffer<?xf32>, %m: !linalg.view<?x?xf32>, %r: !linalg.range, %i: index) {
  linalg.dot(%m, %m, %m) : !linalg.view<?x?xf32>, !linalg.view<?x?xf32>, !linalg.view<?x?xf32>  // error: 'linalg.dot' needs the types
  return
}
