// TEST: opt --convert-math-to-llvm
func.func @intrinsics(%f: f32, %i: i16) {
  %0 = math.rsqrt %f fastmath<afn> : f32
  %1 = math.isinf %f : f32
  %2 = math.ctlz %i : i16
  %3 = math.erf %f : f32
  return
}
//> module {
//>   func.func @intrinsics(%arg0: f32, %arg1: i16) {
//>     %0 = llvm.mlir.constant(1.000000e+00 : f32) : f32
//>     %1 = llvm.intr.sqrt(%arg0) {fastmathFlags = #llvm.fastmath<afn>} : (f32) -> f32
//>     %2 = llvm.fdiv %0, %1 {fastmathFlags = #llvm.fastmath<afn>} : f32
//>     %3 = "llvm.intr.is.fpclass"(%arg0) <{bit = 516 : i32}> : (f32) -> i1
//>     %4 = "llvm.intr.ctlz"(%arg1) <{is_zero_poison = false}> : (i16) -> i16
//>     %5 = math.erf %arg0 : f32
//>     return
//>   }
//> }

// -----
// TEST: opt --convert-math-to-libm
func.func @halves(%v: vector<2xf16>) -> vector<2xf16> {
  %0 = math.erf %v : vector<2xf16>
  return %0 : vector<2xf16>
}
//> module {
//>   func.func private @erff(f32) -> f32 attributes {llvm.readnone}
//>   func.func @halves(%arg0: vector<2xf16>) -> vector<2xf16> {
//>     %0 = vector.extract %arg0[0] : f16 from vector<2xf16>
//>     %1 = arith.extf %0 : f16 to f32
//>     %2 = call @erff(%1) : (f32) -> f32
//>     %3 = arith.truncf %2 : f32 to f16
//>     %4 = vector.extract %arg0[1] : f16 from vector<2xf16>
//>     %5 = arith.extf %4 : f16 to f32
//>     %6 = call @erff(%5) : (f32) -> f32
//>     %7 = arith.truncf %6 : f32 to f16
//>     %8 = vector.from_elements %3, %7 : vector<2xf16>
//>     return %8 : vector<2xf16>
//>   }
//> }

// -----
func.func private @erf(i32)
func.func @name_taken(%x: f64) -> f64 {
  %0 = math.erf %x : f64  // error: needs '@erf' to be a function of the type '(f64) -> f64'
  return %0 : f64
}

// -----
// TEST: run --pass-pipeline=builtin.module(convert-math-to-funcs{convert-ctlz})
func.func @main() {
  %bits = arith.constant dense<[0, 1, -1, 300]> : vector<4xi12>
  %0 = math.ctlz %bits : vector<4xi12>
  vector.print %0 : vector<4xi12>
  %bases = arith.constant dense<[2.0, -2.0, 0.0, 1.0]> : vector<4xf64>
  %powers = arith.constant dense<[-3, 5, 0, -128]> : vector<4xi8>
  %1 = math.fpowi %bases, %powers : vector<4xf64>, vector<4xi8>
  vector.print %1 : vector<4xf64>
  return
}
//> ( 12, 11, 0, 3 )
//> ( 0.125, -32, 1, 1 )
