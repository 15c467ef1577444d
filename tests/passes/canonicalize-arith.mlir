// TEST: opt --canonicalize=test-convergence
// Divisions at the type's limits. Those that are undefined stay.
func.func @divisions() -> (i8, i8, i8, i8) {
  %least = arith.constant -128 : i8
  %seven = arith.constant 7 : i8
  %minus_one = arith.constant -1 : i8
  %zero = arith.constant 0 : i8
  %0 = arith.ceildivsi %least, %seven : i8
  %1 = arith.floordivsi %least, %seven : i8
  %2 = arith.divsi %least, %minus_one : i8
  %3 = arith.remui %seven, %zero : i8
  return %0, %1, %2, %3 : i8, i8, i8, i8
}
//> module {
//>   func.func @divisions() -> (i8, i8, i8, i8) {
//>     %c-128_i8 = arith.constant -128 : i8
//>     %c7_i8 = arith.constant 7 : i8
//>     %c-1_i8 = arith.constant -1 : i8
//>     %c0_i8 = arith.constant 0 : i8
//>     %c-18_i8 = arith.constant -18 : i8
//>     %c-19_i8 = arith.constant -19 : i8
//>     %0 = arith.divsi %c-128_i8, %c-1_i8 : i8
//>     %1 = arith.remui %c7_i8, %c0_i8 : i8
//>     return %c-18_i8, %c-19_i8, %0, %1 : i8, i8, i8, i8
//>   }
//> }

// -----
// A splat stays one element.
func.func @huge() -> tensor<1000000x1000000xf32> {
  %a = arith.constant dense<3> : tensor<1000000x1000000xi32>
  %0 = arith.muli %a, %a : tensor<1000000x1000000xi32>
  %1 = arith.sitofp %0 : tensor<1000000x1000000xi32> to tensor<1000000x1000000xf32>
  return %1 : tensor<1000000x1000000xf32>
}
//> module {
//>   func.func @huge() -> tensor<1000000x1000000xf32> {
//>     %cst = arith.constant dense<9.000000e+00> : tensor<1000000x1000000xf32>
//>     return %cst : tensor<1000000x1000000xf32>
//>   }
//> }

// -----
// Adding +0 changes -0, and multiplying by 0 does not clear a NaN.
func.func @zeros(%x: f32) -> (f32, f32, f32, f32) {
  %zero = arith.constant 0.0 : f32
  %negative = arith.constant -0.0 : f32
  %0 = arith.addf %x, %zero : f32
  %1 = arith.addf %negative, %x : f32
  %2 = arith.mulf %x, %zero : f32
  %3 = arith.mulf %x, %zero fastmath<nnan,nsz> : f32
  return %0, %1, %2, %3 : f32, f32, f32, f32
}
//> module {
//>   func.func @zeros(%arg0: f32) -> (f32, f32, f32, f32) {
//>     %cst = arith.constant 0.000000e+00 : f32
//>     %0 = arith.addf %arg0, %cst : f32
//>     %1 = arith.mulf %arg0, %cst : f32
//>     return %0, %arg0, %1, %cst : f32, f32, f32, f32
//>   }
//> }

// -----
func.func @poison(%x: i32, %c: i1) -> (i32, i32) {
  %poison = ub.poison : i32
  %0 = arith.addi %x, %poison : i32
  %1 = arith.select %c, %poison, %x : i32
  return %0, %1 : i32, i32
}
//> module {
//>   func.func @poison(%arg0: i32, %arg1: i1) -> (i32, i32) {
//>     %0 = ub.poison : i32
//>     return %0, %arg0 : i32, i32
//>   }
//> }

// -----
// A flag is dropped where the gathered constant would make it false.
func.func @offsets(%x: i8) -> (i8, i8, i8) {
  %c3 = arith.constant 3 : i8
  %c100 = arith.constant 100 : i8
  %a = arith.addi %x, %c3 overflow<nsw, nuw> : i8
  %0 = arith.addi %a, %c100 overflow<nsw, nuw> : i8
  %1 = arith.subi %a, %c100 overflow<nsw, nuw> : i8
  %b = arith.addi %x, %c100 overflow<nsw> : i8
  %2 = arith.addi %b, %c100 overflow<nsw> : i8
  return %0, %1, %2 : i8, i8, i8
}
//> module {
//>   func.func @offsets(%arg0: i8) -> (i8, i8, i8) {
//>     %c-56_i8 = arith.constant -56 : i8
//>     %c-97_i8 = arith.constant -97 : i8
//>     %c103_i8 = arith.constant 103 : i8
//>     %0 = arith.addi %arg0, %c103_i8 overflow<nsw, nuw> : i8
//>     %1 = arith.addi %arg0, %c-97_i8 overflow<nsw> : i8
//>     %2 = arith.addi %arg0, %c-56_i8 : i8
//>     return %0, %1, %2 : i8, i8, i8
//>   }
//> }

// -----
// Conversions that lose something on the way stay.
func.func @round_trips(%i: index, %small: i8, %big: i64) -> (index, i8, f32, f32) {
  %narrow = arith.index_cast %i : index to i8
  %0 = arith.index_cast %narrow : i8 to index
  %wide = arith.index_cast %small : i8 to index
  %1 = arith.index_cast %wide : index to i8
  %exact = arith.sitofp %small : i8 to f64
  %2 = arith.truncf %exact : f64 to f32
  %rounded = arith.sitofp %big : i64 to f64
  %3 = arith.truncf %rounded : f64 to f32
  return %0, %1, %2, %3 : index, i8, f32, f32
}
//> module {
//>   func.func @round_trips(%arg0: index, %arg1: i8, %arg2: i64) -> (index, i8, f32, f32) {
//>     %0 = arith.index_cast %arg0 : index to i8
//>     %1 = arith.index_cast %0 : i8 to index
//>     %2 = arith.sitofp %arg1 : i8 to f32
//>     %3 = arith.sitofp %arg2 : i64 to f64
//>     %4 = arith.truncf %3 : f64 to f32
//>     return %1, %arg1, %2, %4 : index, i8, f32, f32
//>   }
//> }

// -----
func.func @comparisons(%x: i16, %y: i16) -> (i1, i1, i1, i1) {
  %true = arith.constant true
  %less = arith.cmpi slt, %x, %y : i16
  %0 = arith.xori %less, %true : i1
  %float = arith.sitofp %x : i16 to f32
  %bound = arith.constant -2.5 : f32
  %1 = arith.cmpf ole, %float, %bound : f32
  %2 = arith.cmpf oeq, %float, %bound : f32
  %five = arith.constant 5 : i16
  %3 = arith.cmpi ult, %five, %x : i16
  return %0, %1, %2, %3 : i1, i1, i1, i1
}
//> module {
//>   func.func @comparisons(%arg0: i16, %arg1: i16) -> (i1, i1, i1, i1) {
//>     %false = arith.constant false
//>     %c-2_i16 = arith.constant -2 : i16
//>     %c5_i16 = arith.constant 5 : i16
//>     %0 = arith.cmpi sge, %arg0, %arg1 : i16
//>     %1 = arith.cmpi slt, %arg0, %c-2_i16 : i16
//>     %2 = arith.cmpi ugt, %arg0, %c5_i16 : i16
//>     return %0, %1, %false, %2 : i1, i1, i1, i1
//>   }
//> }

// -----
// An LLVM constant may be written as another type than it has.
func.func @foreign_constant() -> i32 {
  %a = llvm.mlir.constant(6 : index) : i32
  %b = arith.constant 7 : i32
  %0 = arith.muli %a, %b : i32
  return %0 : i32
}
//> module {
//>   func.func @foreign_constant() -> i32 {
//>     %c42_i32 = arith.constant 42 : i32
//>     return %c42_i32 : i32
//>   }
//> }
