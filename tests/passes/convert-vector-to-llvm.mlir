// TEST: opt --convert-vector-to-llvm
func.func @row(%m: memref<?xf32>, %i: index, %x: f32) -> f32 {
  %0 = vector.load %m[%i] : memref<?xf32>, vector<4xf32>
  %1 = vector.broadcast %x : f32 to vector<4xf32>
  %2 = vector.fma %0, %1, %0 : vector<4xf32>
  %3 = vector.reduction <add>, %2, %x : vector<4xf32> into f32
  vector.print %3 : f32 punctuation <comma>
  return %3 : f32
}
//> module {
//>   llvm.func @printComma()
//>   llvm.func @printF32(f32)
//>   func.func @row(%arg0: memref<?xf32>, %arg1: index, %arg2: f32) -> f32 {
//>     %0 = builtin.unrealized_conversion_cast %arg1 : index to i64
//>     %1 = builtin.unrealized_conversion_cast %arg0 : memref<?xf32> to !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
//>     %2 = llvm.extractvalue %1[1] : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
//>     %3 = llvm.getelementptr %2[%0] : (!llvm.ptr, i64) -> !llvm.ptr, f32
//>     %4 = llvm.load %3 {alignment = 4 : i64} : !llvm.ptr -> vector<4xf32>
//>     %5 = llvm.mlir.poison : vector<4xf32>
//>     %6 = llvm.mlir.constant(0 : i32) : i32
//>     %7 = llvm.insertelement %arg2, %5[%6 : i32] : vector<4xf32>
//>     %8 = llvm.shufflevector %7, %5 [0, 0, 0, 0] : vector<4xf32>
//>     %9 = llvm.intr.fmuladd(%4, %8, %4) : (vector<4xf32>, vector<4xf32>, vector<4xf32>) -> vector<4xf32>
//>     %10 = "llvm.intr.vector.reduce.fadd"(%arg2, %9) <{fastmathFlags = #llvm.fastmath<none>}> : (f32, vector<4xf32>) -> f32
//>     llvm.call @printF32(%10) : (f32) -> ()
//>     llvm.call @printComma() : () -> ()
//>     return %10 : f32
//>   }
//> }

// -----
// TEST: opt --convert-vector-to-llvm=use-vector-alignment
func.func @aligned(%m: memref<8xf32>, %i: index, %v: vector<4xf32>) {
  vector.store %v, %m[%i] : memref<8xf32>, vector<4xf32>
  return
}
//> module {
//>   func.func @aligned(%arg0: memref<8xf32>, %arg1: index, %arg2: vector<4xf32>) {
//>     %0 = builtin.unrealized_conversion_cast %arg1 : index to i64
//>     %1 = builtin.unrealized_conversion_cast %arg0 : memref<8xf32> to !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
//>     %2 = llvm.extractvalue %1[1] : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
//>     %3 = llvm.getelementptr %2[%0] : (!llvm.ptr, i64) -> !llvm.ptr, f32
//>     llvm.store %arg2, %3 {alignment = 16 : i64} : vector<4xf32>, !llvm.ptr
//>     return
//>   }
//> }
