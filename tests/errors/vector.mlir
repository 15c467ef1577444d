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

// -----
// TEST: opt
func.func @f(%v: vector<2x4xf32>) {
  %0 = vector.shape_cast %v : vector<2x4xf32> to vector<7xf32>  // error: needs as many elements
  return
}

// -----
func.func @f(%v: vector<2x4xf32>) {
  %0 = vector.transpose %v, [0, 0] : vector<2x4xf32> to vector<2x2xf32>  // error: name each of 2 dimensions once
  return
}

// -----
func.func @f(%v: vector<4xf32>) {
  %0 = vector.extract_strided_slice %v {offsets = [3], sizes = [2], strides = [1]} : vector<4xf32> to vector<2xf32>  // error: cannot fit 2 elements from 3 on
  return
}

// -----
func.func @f(%v: vector<[2]xf32>, %w: vector<[4]xf32>) {
  %0 = vector.insert_strided_slice %v, %w {offsets = [0], strides = [1]} : vector<[2]xf32> into vector<[4]xf32>  // error: all of the scalable dimension 0
  return
}

// -----
func.func @f(%m: memref<?xf32>, %i: index, %x: f32) {
  %0 = vector.transfer_read %m[%i], %x : memref<?xf32>, vector<2x2xf32>  // error: needs a 'permutation_map'
  return
}

// -----
func.func @f(%m: memref<?xf32>, %i: index, %v: vector<2xf32>) {
  vector.transfer_write %v, %m[%i] {permutation_map = affine_map<(d0) -> (0)>} : vector<2xf32>, memref<?xf32>  // error: to be a different dimension
  return
}

// -----
func.func @f(%m: memref<?xf32>, %i: index, %k: vector<3xi1>, %v: vector<2xf32>) {
  vector.maskedstore %m[%i], %k, %v : memref<?xf32>, vector<3xi1>, vector<2xf32>  // error: to have the shape of 'vector<2xf32>'
  return
}

// -----
func.func @f(%k: vector<2xi1>, %v: vector<2xf32>) {
  %0 = vector.mask %k { arith.negf %v : vector<2xf32> } : vector<2xi1> -> vector<2xf32>  // error: cannot mask a 'arith.negf'
  return
}

// -----
func.func @f(%k: vector<3xi1>, %v: vector<2xf32>) {
  %0 = vector.mask %k { vector.reduction <add>, %v : vector<2xf32> into f32 } : vector<3xi1> -> f32  // error: needs the mask 'vector<2xi1>'
  return
}

// -----
func.func @f() {
  %0 = vector.constant_mask [0, 1] : vector<2x2xi1>  // error: all of its bounds to be 0
  return
}

// -----
func.func @f(%v: vector<2xf32>, %w: vector<3xf32>, %x: f32) {
  %0 = vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]} %v, %w, %x : vector<2xf32>, vector<3xf32> into f32  // error: has the sizes 2 and 3 for loop 0
  return
}

// -----
func.func @f(%v: vector<2xf32>, %x: f32) {
  %0 = vector.multi_reduction <add>, %v, %x [1] : vector<2xf32> to f32  // error: reduces dimension 1
  return
}
