// TEST: run --upgrade
// The LLVM dialect of 2019 and 2020, with its own numbers and wrapped types, inside plain functions.
!pair = type !llvm<"{ i8, [2 x double] }">
llvm.mlir.global internal constant @format("%d %g\0A\00") : !llvm<"[7 x i8]">
func @printf(!llvm<"i8*">) -> !llvm.i32 attributes {std.varargs = true}

func @second(%pair: !llvm<"{ i8, [2 x double] }*"> {llvm.noalias = true}) -> !llvm.double {
  %c0 = llvm.constant(0 : i32) : !llvm.i32
  %c1 = llvm.constant(1 : i32) : !llvm.i32
  %at = llvm.getelementptr %pair[%c0, %c1, %c1] : (!llvm<"{ i8, [2 x double] }*">, !llvm.i32, !llvm.i32, !llvm.i32) -> !llvm.ptr<double>
  %x = llvm.load %at : !llvm<"double*">
  llvm.return %x : !llvm.double
}

func @main() {
  %c0 = llvm.mlir.constant(0 : i32) : !llvm.i32
  %c1 = llvm.mlir.constant(1 : index) : !llvm.i32
  %x = llvm.mlir.constant(2.5) : !llvm.float
  %wide = llvm.fpext %x : !llvm.float to !llvm.double
  %0 = llvm.undef : !pair
  %1 = llvm.insertvalue %wide, %0[1 : i32, 1 : i32] : !pair
  %slot = llvm.alloca %c1 x !pair : (!llvm.i32) -> !llvm<"{ i8, [2 x double] }*">
  llvm.store %1, %slot : !llvm.ptr<struct<(i8, array<2 x double>)>>
  %function = llvm.mlir.constant(@second) : !llvm<"double ({ i8, [2 x double] }*)*">
  %y = llvm.call %function(%slot) : (!llvm<"{ i8, [2 x double] }*">) -> !llvm.double
  %lanes = llvm.mlir.constant(dense<[7, 8]> : vector<2xi32>) : !llvm<"<2 x i32>">
  %more = llvm.insertelement %lanes, %c1, %c1 : !llvm.vec<2 x i32>
  %swapped = llvm.shufflevector %more, %lanes [1 : i32, 3 : i32] : !llvm.vec<2 x i32>, !llvm.vec<2 x i32>
  %sum = "llvm.intr.experimental.vector.reduce.add"(%swapped) : (!llvm.vec<2 x i32>) -> !llvm.i32
  %first = llvm.extractelement %more, %c0 : !llvm<"<2 x i32>">
  %n = llvm.mul %sum, %first : !llvm.i32
  %global = llvm.addressof @format : !llvm<"[7 x i8]*">
  %text = llvm.getelementptr %global[%c0, %c0] : (!llvm<"[7 x i8]*">, !llvm.i32, !llvm.i32) -> !llvm<"i8*">
  %count = llvm.call @printf(%text, %n, %y) : (!llvm<"i8*">, !llvm.i32, !llvm.double) -> !llvm.i32
  llvm.return
}
//> 63 2.5
