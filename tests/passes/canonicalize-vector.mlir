// TEST: opt --canonicalize=test-convergence
func.func @extractions(%x: f32, %row: vector<2xf32>, %all: vector<3x2xf32>) -> (f32, f32, f32, f32) {
  %c1 = arith.constant 1 : index
  %a = vector.insert %x, %all[0, 1] : f32 into vector<3x2xf32>
  %b = vector.insert %row, %a[2] : vector<2xf32> into vector<3x2xf32>
  %0 = vector.extract %b[0, %c1] : f32 from vector<3x2xf32>
  %1 = vector.extract %b[2, 0] : f32 from vector<3x2xf32>
  %copies = vector.broadcast %row : vector<2xf32> to vector<4x2xf32>
  %2 = vector.extract %copies[3, 1] : f32 from vector<4x2xf32>
  %3 = vector.extract %row[-1] : f32 from vector<2xf32>
  return %0, %1, %2, %3 : f32, f32, f32, f32
}
//> module {
//>   func.func @extractions(%arg0: f32, %arg1: vector<2xf32>, %arg2: vector<3x2xf32>) -> (f32, f32, f32, f32) {
//>     %0 = ub.poison : f32
//>     %1 = vector.extract %arg1[0] : f32 from vector<2xf32>
//>     %2 = vector.extract %arg1[1] : f32 from vector<2xf32>
//>     return %arg0, %1, %2, %0 : f32, f32, f32, f32
//>   }
//> }

// -----
// A large splat is not written out for the sake of one element.
func.func @constants() -> (vector<3xi8>, vector<100000xi8>) {
  %nine = arith.constant 9 : i8
  %small = arith.constant dense<[1, 2]> : vector<2xi8>
  %changed = vector.insert %nine, %small[0] : i8 into vector<2xi8>
  %0 = vector.shuffle %small, %changed [2, 1, 0] : vector<2xi8>, vector<2xi8>
  %large = arith.constant dense<0> : vector<100000xi8>
  %1 = vector.insert %nine, %large[5] : i8 into vector<100000xi8>
  return %0, %1 : vector<3xi8>, vector<100000xi8>
}
//> module {
//>   func.func @constants() -> (vector<3xi8>, vector<100000xi8>) {
//>     %cst = arith.constant dense<0> : vector<100000xi8>
//>     %c9_i8 = arith.constant 9 : i8
//>     %cst_0 = arith.constant dense<[9, 2, 1]> : vector<3xi8>
//>     %0 = vector.insert %c9_i8, %cst [5] : i8 into vector<100000xi8>
//>     return %cst_0, %0 : vector<3xi8>, vector<100000xi8>
//>   }
//> }

// -----
func.func @masks(%n: index) -> (vector<4x2xi1>, vector<2xi1>, vector<4xi1>, vector<[4]xi1>) {
  %c1 = arith.constant 1 : index
  %c9 = arith.constant 9 : index
  %mask = vector.create_mask %c1, %n : vector<2x4xi1>
  %0 = vector.transpose %mask, [1, 0] : vector<2x4xi1> to vector<4x2xi1>
  %three = vector.constant_mask [3] : vector<4xi1>
  %1 = vector.extract_strided_slice %three {offsets = [2], sizes = [2], strides = [1]} : vector<4xi1> to vector<2xi1>
  %2 = vector.extract %mask[1] : vector<4xi1> from vector<2x4xi1>
  // A scalable vector may have more than 9 lanes.
  %3 = vector.create_mask %c9 : vector<[4]xi1>
  return %0, %1, %2, %3 : vector<4x2xi1>, vector<2xi1>, vector<4xi1>, vector<[4]xi1>
}
//> module {
//>   func.func @masks(%arg0: index) -> (vector<4x2xi1>, vector<2xi1>, vector<4xi1>, vector<[4]xi1>) {
//>     %cst = arith.constant dense<false> : vector<4xi1>
//>     %c1 = arith.constant 1 : index
//>     %c9 = arith.constant 9 : index
//>     %0 = vector.create_mask %arg0, %c1 : vector<4x2xi1>
//>     %1 = vector.constant_mask [1] : vector<2xi1>
//>     %2 = vector.create_mask %c9 : vector<[4]xi1>
//>     return %0, %1, %cst, %2 : vector<4x2xi1>, vector<2xi1>, vector<4xi1>, vector<[4]xi1>
//>   }
//> }

// -----
func.func @forwarding(%t: tensor<8xf32>, %v: vector<4xf32>, %w: vector<4xf32>, %x: f32) -> (vector<4xf32>, vector<4xf32>) {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %first = vector.transfer_write %v, %t[%c0] : vector<4xf32>, tensor<8xf32>
  %apart = vector.transfer_write %w, %first[%c4] : vector<4xf32>, tensor<8xf32>
  %overlapping = vector.transfer_write %w, %first[%c3] : vector<4xf32>, tensor<8xf32>
  %0 = vector.transfer_read %apart[%c0], %x : tensor<8xf32>, vector<4xf32>
  %1 = vector.transfer_read %overlapping[%c0], %x : tensor<8xf32>, vector<4xf32>
  return %0, %1 : vector<4xf32>, vector<4xf32>
}
//> module {
//>   func.func @forwarding(%arg0: tensor<8xf32>, %arg1: vector<4xf32>, %arg2: vector<4xf32>, %arg3: f32) -> (vector<4xf32>, vector<4xf32>) {
//>     %c0 = arith.constant 0 : index
//>     %c3 = arith.constant 3 : index
//>     %0 = vector.transfer_write %arg1, %arg0[%c0] {in_bounds = [true]} : vector<4xf32>, tensor<8xf32>
//>     %1 = vector.transfer_write %arg2, %0[%c3] {in_bounds = [true]} : vector<4xf32>, tensor<8xf32>
//>     %2 = vector.transfer_read %1[%c0], %arg3 {in_bounds = [true]} : tensor<8xf32>, vector<4xf32>
//>     return %arg1, %2 : vector<4xf32>, vector<4xf32>
//>   }
//> }

// -----
// The accumulator counts even if nothing is reduced, and is what a lane that is masked off keeps.
func.func @accumulator(%v: vector<2xi32>, %acc: vector<2xi32>, %mask: vector<2xi1>) -> vector<2xi32> {
  %0 = vector.mask %mask { vector.multi_reduction <mul>, %v, %acc [] : vector<2xi32> to vector<2xi32> } : vector<2xi1> -> vector<2xi32>
  return %0 : vector<2xi32>
}
//> module {
//>   func.func @accumulator(%arg0: vector<2xi32>, %arg1: vector<2xi32>, %arg2: vector<2xi1>) -> vector<2xi32> {
//>     %0 = arith.muli %arg1, %arg0 : vector<2xi32>
//>     %1 = arith.select %arg2, %0, %arg1 : vector<2xi1>, vector<2xi32>
//>     return %1 : vector<2xi32>
//>   }
//> }
