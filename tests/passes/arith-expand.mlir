// TEST: opt --arith-expand
func.func @floor(%a: i32, %b: i32) -> i32 {
  %0 = arith.floordivsi %a, %b : i32
  return %0 : i32
}
//> module {
//>   func.func @floor(%arg0: i32, %arg1: i32) -> i32 {
//>     %0 = arith.divsi %arg0, %arg1 : i32
//>     %1 = arith.muli %0, %arg1 : i32
//>     %2 = arith.cmpi ne, %arg0, %1 : i32
//>     %c0_i32 = arith.constant 0 : i32
//>     %3 = arith.cmpi slt, %arg0, %c0_i32 : i32
//>     %4 = arith.cmpi slt, %arg1, %c0_i32 : i32
//>     %5 = arith.cmpi ne, %3, %4 : i1
//>     %6 = arith.andi %2, %5 : i1
//>     %c-1_i32 = arith.constant -1 : i32
//>     %7 = arith.addi %0, %c-1_i32 : i32
//>     %8 = arith.select %6, %7, %0 : i32
//>     return %8 : i32
//>   }
//> }

// -----
// The bits settle which of two zeros is greater.
func.func @maximum(%a: f32, %b: f32) -> f32 {
  %0 = arith.maximumf %a, %b : f32
  return %0 : f32
}
//> module {
//>   func.func @maximum(%arg0: f32, %arg1: f32) -> f32 {
//>     %0 = arith.cmpf ugt, %arg0, %arg1 : f32
//>     %1 = arith.select %0, %arg0, %arg1 : f32
//>     %2 = arith.cmpf uno, %arg1, %arg1 : f32
//>     %3 = arith.select %2, %arg1, %1 : f32
//>     %4 = arith.bitcast %arg0 : f32 to i32
//>     %5 = arith.bitcast %arg1 : f32 to i32
//>     %6 = arith.andi %4, %5 : i32
//>     %7 = arith.bitcast %6 : i32 to f32
//>     %8 = arith.cmpf oeq, %arg0, %arg1 : f32
//>     %9 = arith.select %8, %7, %3 : f32
//>     return %9 : f32
//>   }
//> }

// -----
// TEST: run --pass-pipeline=builtin.module(arith-expand{include-bf16})
func.func @main() {
  %a = arith.constant dense<[0.0, -0.0, 1.0, 0x7FC00000]> : vector<4xf32>
  %b = arith.constant dense<[-0.0, 0.0, 0x7FC00000, 1.0]> : vector<4xf32>
  %0 = arith.maximumf %a, %b : vector<4xf32>
  vector.print %0 : vector<4xf32>
  %1 = arith.minimumf %a, %b : vector<4xf32>
  vector.print %1 : vector<4xf32>
  %ties = arith.constant dense<[257.0, 259.0, -3.4e38]> : vector<3xf32>
  %2 = arith.truncf %ties : vector<3xf32> to vector<3xbf16>
  %3 = arith.extf %2 : vector<3xbf16> to vector<3xf64>
  vector.print %3 : vector<3xf64>
  return
}
//> ( 0, 0, nan, nan )
//> ( -0, -0, nan, nan )
//> ( 256, 260, -inf )
