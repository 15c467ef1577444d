// TEST: opt --convert-func-to-llvm
// Memrefs are unpacked, several results are packed, and a cast is left where unconverted code needs the old type.
func.func private @split(memref<?xf32>, index {my.size}) -> (index, f32)
func.func @caller(%m: memref<?xf32>, %n: index) -> index {
  %r:2 = call @split(%m, %n) : (memref<?xf32>, index) -> (index, f32)
  %sum = arith.addi %r#0, %n : index
  return %sum : index
}
//> module {
//>   llvm.func @split(!llvm.ptr, !llvm.ptr, i64, i64, i64, i64 {my.size}) -> !llvm.struct<(i64, f32)> attributes {sym_visibility = "private"}
//>   llvm.func @caller(%arg0: !llvm.ptr, %arg1: !llvm.ptr, %arg2: i64, %arg3: i64, %arg4: i64, %arg5: i64) -> i64 {
//>     %0 = builtin.unrealized_conversion_cast %arg5 : i64 to index
//>     %1 = llvm.mlir.poison : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
//>     %2 = llvm.insertvalue %arg0, %1[0] : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
//>     %3 = llvm.insertvalue %arg1, %2[1] : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
//>     %4 = llvm.insertvalue %arg2, %3[2] : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
//>     %5 = llvm.insertvalue %arg3, %4[3, 0] : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
//>     %6 = llvm.insertvalue %arg4, %5[4, 0] : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
//>     %7 = llvm.extractvalue %6[0] : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
//>     %8 = llvm.extractvalue %6[1] : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
//>     %9 = llvm.extractvalue %6[2] : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
//>     %10 = llvm.extractvalue %6[3, 0] : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
//>     %11 = llvm.extractvalue %6[4, 0] : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
//>     %12 = llvm.call @split(%7, %8, %9, %10, %11, %arg5) : (!llvm.ptr, !llvm.ptr, i64, i64, i64, i64) -> !llvm.struct<(i64, f32)>
//>     %13 = llvm.extractvalue %12[0] : !llvm.struct<(i64, f32)>
//>     %14 = builtin.unrealized_conversion_cast %13 : i64 to index
//>     %15 = llvm.extractvalue %12[1] : !llvm.struct<(i64, f32)>
//>     %16 = arith.addi %14, %0 : index
//>     %17 = builtin.unrealized_conversion_cast %16 : index to i64
//>     llvm.return %17 : i64
//>   }
//> }
// -----
// Function values are pointers; types inside LLVM's containers are converted too.
func.func private @types(vector<2x3xindex>, vector<f8E5M2>, complex<f32>, memref<*xi8>, memref<i1, 3>, !llvm.array<2 x index>) -> si8
func.func @apply(%f: (index) -> index, %x: index) -> ((index) -> index) {
  %y = call_indirect %f(%x) : (index) -> index
  return %f : (index) -> index
}
//> module {
//>   llvm.func @types(!llvm.array<2 x vector<3xi64>>, vector<1xi8>, !llvm.struct<(f32, f32)>, i64, !llvm.ptr, !llvm.ptr<3>, !llvm.ptr<3>, i64, !llvm.array<2 x i64>) -> i8 attributes {sym_visibility = "private"}
//>   llvm.func @apply(%arg0: !llvm.ptr, %arg1: i64) -> !llvm.ptr {
//>     %0 = llvm.call %arg0(%arg1) : !llvm.ptr, (i64) -> i64
//>     llvm.return %arg0 : !llvm.ptr
//>   }
//> }
// -----
func.func private @list(!llvm.struct<"node", (index, ptr<struct<"node">>)>)
//> module {
//>   llvm.func @list(!llvm.struct<"_Converted.node", (i64, ptr<struct<"_Converted.node">>)>) attributes {sym_visibility = "private"}
//> }
// -----
// A type with no LLVM form leaves its function alone.
func.func @tensors(%t: tensor<2xf32>) -> tensor<2xf32> {
  return %t : tensor<2xf32>
}
//> module {
//>   func.func @tensors(%arg0: tensor<2xf32>) -> tensor<2xf32> {
//>     return %arg0 : tensor<2xf32>
//>   }
//> }
// -----
func.func @defined(%m: memref<f32>) -> (i32, i32) attributes {llvm.emit_c_interface} {
  %r = call @in_c(%m) : (memref<f32>) -> i32
  return %r, %r : i32, i32
}
func.func private @in_c(memref<f32>) -> i32 attributes {llvm.emit_c_interface}
//> module {
//>   llvm.func @defined(%arg0: !llvm.ptr, %arg1: !llvm.ptr, %arg2: i64) -> !llvm.struct<(i32, i32)> attributes {llvm.emit_c_interface} {
//>     %0 = llvm.mlir.poison : !llvm.struct<(ptr, ptr, i64)>
//>     %1 = llvm.insertvalue %arg0, %0[0] : !llvm.struct<(ptr, ptr, i64)>
//>     %2 = llvm.insertvalue %arg1, %1[1] : !llvm.struct<(ptr, ptr, i64)>
//>     %3 = llvm.insertvalue %arg2, %2[2] : !llvm.struct<(ptr, ptr, i64)>
//>     %4 = llvm.extractvalue %3[0] : !llvm.struct<(ptr, ptr, i64)>
//>     %5 = llvm.extractvalue %3[1] : !llvm.struct<(ptr, ptr, i64)>
//>     %6 = llvm.extractvalue %3[2] : !llvm.struct<(ptr, ptr, i64)>
//>     %7 = llvm.call @in_c(%4, %5, %6) : (!llvm.ptr, !llvm.ptr, i64) -> i32
//>     %8 = llvm.mlir.poison : !llvm.struct<(i32, i32)>
//>     %9 = llvm.insertvalue %7, %8[0] : !llvm.struct<(i32, i32)>
//>     %10 = llvm.insertvalue %7, %9[1] : !llvm.struct<(i32, i32)>
//>     llvm.return %10 : !llvm.struct<(i32, i32)>
//>   }
//>   llvm.func @_mlir_ciface_defined(%arg0: !llvm.ptr, %arg1: !llvm.ptr) attributes {llvm.emit_c_interface} {
//>     %0 = llvm.load %arg1 : !llvm.ptr -> !llvm.struct<(ptr, ptr, i64)>
//>     %1 = llvm.extractvalue %0[0] : !llvm.struct<(ptr, ptr, i64)>
//>     %2 = llvm.extractvalue %0[1] : !llvm.struct<(ptr, ptr, i64)>
//>     %3 = llvm.extractvalue %0[2] : !llvm.struct<(ptr, ptr, i64)>
//>     %4 = llvm.call @defined(%1, %2, %3) : (!llvm.ptr, !llvm.ptr, i64) -> !llvm.struct<(i32, i32)>
//>     llvm.store %4, %arg0 : !llvm.struct<(i32, i32)>, !llvm.ptr
//>     llvm.return
//>   }
//>   llvm.func private @in_c(%arg0: !llvm.ptr, %arg1: !llvm.ptr, %arg2: i64) -> i32 attributes {llvm.emit_c_interface, sym_visibility = "private"} {
//>     %0 = llvm.mlir.poison : !llvm.struct<(ptr, ptr, i64)>
//>     %1 = llvm.insertvalue %arg0, %0[0] : !llvm.struct<(ptr, ptr, i64)>
//>     %2 = llvm.insertvalue %arg1, %1[1] : !llvm.struct<(ptr, ptr, i64)>
//>     %3 = llvm.insertvalue %arg2, %2[2] : !llvm.struct<(ptr, ptr, i64)>
//>     %4 = llvm.mlir.constant(1 : index) : i64
//>     %5 = llvm.alloca %4 x !llvm.struct<(ptr, ptr, i64)> : (i64) -> !llvm.ptr
//>     llvm.store %3, %5 : !llvm.struct<(ptr, ptr, i64)>, !llvm.ptr
//>     %6 = llvm.call @_mlir_ciface_in_c(%5) : (!llvm.ptr) -> i32
//>     llvm.return %6 : i32
//>   }
//>   llvm.func @_mlir_ciface_in_c(!llvm.ptr) -> i32 attributes {llvm.emit_c_interface, sym_visibility = "private"}
//> }
// -----
// TEST: opt --convert-func-to-llvm=index-bitwidth=32
func.func private @narrow(index, memref<2xindex>) -> index
//> module {
//>   llvm.func @narrow(i32, !llvm.ptr, !llvm.ptr, i32, i32, i32) -> i32 attributes {sym_visibility = "private"}
//> }
// -----
// TEST: opt --convert-func-to-llvm=use-bare-ptr-memref-call-conv
func.func @bare(%m: memref<4xf32>) -> memref<4xf32> {
  return %m : memref<4xf32>
}
//> module {
//>   llvm.func @bare(%arg0: !llvm.ptr) -> !llvm.ptr {
//>     %0 = llvm.mlir.poison : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
//>     %1 = llvm.insertvalue %arg0, %0[0] : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
//>     %2 = llvm.insertvalue %arg0, %1[1] : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
//>     %3 = llvm.mlir.constant(0 : index) : i64
//>     %4 = llvm.insertvalue %3, %2[2] : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
//>     %5 = llvm.mlir.constant(4 : index) : i64
//>     %6 = llvm.insertvalue %5, %4[3, 0] : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
//>     %7 = llvm.mlir.constant(1 : index) : i64
//>     %8 = llvm.insertvalue %7, %6[4, 0] : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
//>     %9 = llvm.extractvalue %8[0] : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
//>     llvm.return %9 : !llvm.ptr
//>   }
//> }
// -----
// TEST: opt --lower-to-llvm
func.func @unstrided(%m: memref<4xf32, affine_map<(i) -> (i mod 2)>>) { // error: 'func.func' is not lowered
  return
}
