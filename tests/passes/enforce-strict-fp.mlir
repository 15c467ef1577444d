// TEST: opt --enforce-strict-fp
func.func @f(%x: f32) -> f32 {
  %0 = arith.addf %x, %x fastmath<fast> : f32
  %1 = llvm.fmul %0, %x {fastmathFlags = #llvm.fastmath<contract>} : f32
  %2 = llvm.intr.fmuladd(%0, %1, %x) : (f32, f32, f32) -> f32
  return %2 : f32
}
//> module {
//>   func.func @f(%arg0: f32) -> f32 {
//>     %0 = arith.addf %arg0, %arg0 : f32
//>     %1 = llvm.fmul %0, %arg0 : f32
//>     %2 = llvm.intr.fma(%0, %1, %arg0) : (f32, f32, f32) -> f32
//>     return %2 : f32
//>   }
//> }
