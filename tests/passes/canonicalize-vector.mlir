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
