// TEST: translate --import-llvm

; The target, and each form of constant. Types and symbols are used above their definitions.
source_filename = "globals.c"
target datalayout = "e-m:e-p:32:32-i64:64-n8:32-S64"
target triple = "wasm32"
module asm "first\0Asecond"

@table = internal constant [2 x %entry] [%entry <{ ptr @"two words", i16 -1 }>, %entry zeroinitializer], align 8
@"two words" = private unnamed_addr constant [4 x i8] c"a\\\22\00"
@0 = hidden thread_local(localexec) global i128 -18446744073709551617, section ".tls"
@grid = weak_odr global [2 x [2 x i16]] [[2 x i16] [i16 1, i16 u0xFFFF], [2 x i16] [i16 3, i16 4]], comdat
@lanes = global <2 x float> splat (float 0x3FB99999A0000000)
@floats = global { half, float, x86_fp80, fp128 } { half 0xH3C00, float 0x7FF4000000000000, x86_fp80 0xK4000C000000000000000, fp128 0xL00000000000000003FFF800000000000 }
@distance = global i32 sub (i32 ptrtoint (ptr getelementptr inbounds (%entry, ptr @table, i32 1, i32 1) to i32), i32 4)
@same = alias %entry, getelementptr (i8, ptr @table, i32 0)
@outside = extern_weak addrspace(3) global %handle
@llvm.global_dtors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 7, ptr @finish, ptr null }]
%entry = type <{ ptr, i16 }>
%handle = type opaque
$grid = comdat largest
$unused = comdat any

define void @finish() { ret void }

!llvm.module.flags = !{!0, !1}
!llvm.ident = !{!2}
!0 = !{i32 8, !"PIC Level", i32 2}
!1 = !{i32 1, !"target-abi", !"ilp32"}
!2 = !{!"a compiler"}
//> module attributes {dlti.dl_spec = #dlti.dl_spec<!llvm.ptr = dense<32> : vector<4xi64>, i64 = dense<64> : vector<2xi64>, i1 = dense<8> : vector<2xi64>, i8 = dense<8> : vector<2xi64>, i16 = dense<16> : vector<2xi64>, i32 = dense<32> : vector<2xi64>, f16 = dense<16> : vector<2xi64>, f64 = dense<64> : vector<2xi64>, f128 = dense<128> : vector<2xi64>, "dlti.endianness" = "little", "dlti.mangling_mode" = "e", "dlti.legal_int_widths" = array<i32: 8, 32>, "dlti.stack_alignment" = 64 : i64>, llvm.ident = "a compiler", llvm.module_asm = ["first", "second"], llvm.target_triple = "wasm32"} {
//>   llvm.comdat @__llvm_global_comdat {
//>     llvm.comdat_selector @grid largest
//>   }
//>   llvm.mlir.global internal constant @table() {addr_space = 0 : i32, alignment = 8 : i64, dso_local} : !llvm.array<2 x struct<"entry", packed (ptr, i16)>> {
//>     %0 = llvm.mlir.constant(0 : i16) : i16
//>     %1 = llvm.mlir.zero : !llvm.ptr
//>     %2 = llvm.mlir.zero : !llvm.struct<"entry", packed (ptr, i16)>
//>     %3 = llvm.mlir.constant(-1 : i16) : i16
//>     %4 = llvm.mlir.addressof @"two words" : !llvm.ptr
//>     %5 = llvm.mlir.undef : !llvm.struct<"entry", packed (ptr, i16)>
//>     %6 = llvm.insertvalue %4, %5[0] : !llvm.struct<"entry", packed (ptr, i16)>
//>     %7 = llvm.insertvalue %3, %6[1] : !llvm.struct<"entry", packed (ptr, i16)>
//>     %8 = llvm.mlir.undef : !llvm.array<2 x struct<"entry", packed (ptr, i16)>>
//>     %9 = llvm.insertvalue %7, %8[0] : !llvm.array<2 x struct<"entry", packed (ptr, i16)>>
//>     %10 = llvm.insertvalue %2, %9[1] : !llvm.array<2 x struct<"entry", packed (ptr, i16)>>
//>     llvm.return %10 : !llvm.array<2 x struct<"entry", packed (ptr, i16)>>
//>   }
//>   llvm.mlir.global private unnamed_addr constant @"two words"("a\\\22\00") {addr_space = 0 : i32, dso_local}
//>   llvm.mlir.global external hidden thread_local @mlir.llvm.nameless_global_0(-18446744073709551617 : i128) {addr_space = 0 : i32, dso_local, section = ".tls"} : i128
//>   llvm.mlir.global weak_odr @grid(dense<[[1, -1], [3, 4]]> : tensor<2x2xi16>) comdat(@__llvm_global_comdat::@grid) {addr_space = 0 : i32} : !llvm.array<2 x array<2 x i16>>
//>   llvm.mlir.global external @lanes(dense<1.000000e-01> : vector<2xf32>) {addr_space = 0 : i32} : vector<2xf32>
//>   llvm.mlir.global external @floats() {addr_space = 0 : i32} : !llvm.struct<(f16, f32, f80, f128)> {
//>     %0 = llvm.mlir.constant(1.500000e+00 : f128) : f128
//>     %1 = llvm.mlir.constant(3.000000e+00 : f80) : f80
//>     %2 = llvm.mlir.constant(0x7FA00000 : f32) : f32
//>     %3 = llvm.mlir.constant(1.000000e+00 : f16) : f16
//>     %4 = llvm.mlir.undef : !llvm.struct<(f16, f32, f80, f128)>
//>     %5 = llvm.insertvalue %3, %4[0] : !llvm.struct<(f16, f32, f80, f128)>
//>     %6 = llvm.insertvalue %2, %5[1] : !llvm.struct<(f16, f32, f80, f128)>
//>     %7 = llvm.insertvalue %1, %6[2] : !llvm.struct<(f16, f32, f80, f128)>
//>     %8 = llvm.insertvalue %0, %7[3] : !llvm.struct<(f16, f32, f80, f128)>
//>     llvm.return %8 : !llvm.struct<(f16, f32, f80, f128)>
//>   }
//>   llvm.mlir.global external @distance() {addr_space = 0 : i32} : i32 {
//>     %0 = llvm.mlir.constant(4 : i32) : i32
//>     %1 = llvm.mlir.constant(1 : i32) : i32
//>     %2 = llvm.mlir.addressof @table : !llvm.ptr
//>     %3 = llvm.getelementptr inbounds %2[%1, 1] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<"entry", packed (ptr, i16)>
//>     %4 = llvm.ptrtoint %3 : !llvm.ptr to i32
//>     %5 = llvm.sub %4, %0 : i32
//>     llvm.return %5 : i32
//>   }
//>   llvm.mlir.global extern_weak @outside() {addr_space = 3 : i32} : !llvm.struct<"handle", opaque>
//>   llvm.mlir.global_dtors dtors = [@finish], priorities = [7 : i32], data = [#llvm.zero]
//>   llvm.mlir.alias external @same : !llvm.struct<"entry", packed (ptr, i16)> {
//>     %0 = llvm.mlir.addressof @table : !llvm.ptr
//>     llvm.return %0 : !llvm.ptr
//>   }
//>   llvm.module_flags [#llvm.mlir.module_flag<min, "PIC Level", 2 : i32>, #llvm.mlir.module_flag<error, "target-abi", "ilp32">]
//>   llvm.func @finish() {
//>     llvm.return
//>   }
//> }
