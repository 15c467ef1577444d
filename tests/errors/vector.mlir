// TEST: opt
func.func @f(%v: vector<2x4xf32>) {
  %0 = vector.extract %v[2] : vector<4xf32> from vector<2x4xf32>  // error: position 2 in a dimension of size 2
  return
}

// -----
func.func @f(%v: vector<2x4xf32>) {
  %0 = vector.extract %v[0, 0, 0] : f32 from vector<2x4xf32>  // error: has 3 positions
  return
}

// -----
func.func @f(%v: vector<2x4xf32>, %f: f32) {
  %0 = vector.insert %f, %v[0] : f32 into vector<2x4xf32>  // error: has 'vector<4xf32>' at its position
  return
}

// -----
func.func @f(%v: vector<2x4xf32>) {
  %0 = vector.broadcast %v : vector<2x4xf32> to vector<3x4xf32>  // error: each dimension must be 1
  return
}

// -----
func.func @f(%v: vector<2x4xf32>) {
  %0 = vector.broadcast %v : vector<2x4xf32> to vector<4xf32>  // error: at least as many dimensions
  return
}

// -----
func.func @f(%v: vector<2x4xf32>) {
  %0 = vector.shuffle %v, %v [4] : vector<2x4xf32>, vector<2x4xf32>  // error: picks number 4
  return
}

// -----
func.func @f(%v: vector<2x4xf32>) {
  %0 = vector.bitcast %v : vector<2x4xf32> to vector<2x4xi8>  // error: as many bits
  return
}

// -----
func.func @f(%f: f32) {
  %0 = vector.from_elements %f : vector<2xf32>  // error: a value for each element
  return
}

// -----
func.func @f(%v: vector<4xf32>) {
  %0 = vector.reduction <xor>, %v : vector<4xf32> into f32  // error: cannot combine 'f32' by 'xor'
  return
}

// -----
func.func @f(%m: memref<8xf32, strided<[2]>>, %i: index) {
  %0 = vector.load %m[%i] : memref<8xf32, strided<[2]>>, vector<2xf32>  // error: last stride
  return
}

// -----
func.func @f(%m: memref<8xf32>, %i: index) {
  %0 = vector.load %m[%i] {alignment = 6} : memref<8xf32>, vector<2xf32>  // error: power of two
  return
}

// -----
func.func @f(%f: f32) {
  vector.print %f : f32 str "a"  // error: cannot also have a value
  return
}
