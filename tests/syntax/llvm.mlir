// TEST: roundtrip
llvm.func @types(!llvm.ptr<3>, !llvm.array<2 x array<3 x ptr>>, !llvm.struct<packed (i8, vector<[4]xf32>)>, !llvm.token)
llvm.func @named(!llvm.struct<"a b", (ptr<struct<"a b">>, struct<"hidden", opaque>)>, ...) -> !llvm.target<"spirv.Event", i8, 2>
llvm.func extern_weak hidden fastcc @attributes(!llvm.ptr {llvm.byval = i64}) -> (i8 {llvm.signext}) attributes {no_unwind}

// -----
llvm.func @arithmetic(%arg0: i32, %arg1: vector<2xf32>) {
  %0 = llvm.add %arg0, %arg0 overflow<nsw, nuw> : i32
  %1 = llvm.sdiv exact %0, %arg0 : i32
  %2 = llvm.or disjoint %1, %0 : i32
  %3 = llvm.zext nneg %2 : i32 to i64
  %4 = llvm.fcmp "_true" %arg1, %arg1 {fastmathFlags = #llvm.fastmath<nnan, afn>} : vector<2xf32>
  %5 = llvm.select %4, %arg1, %arg1 : vector<2xi1>, vector<2xf32>
  %6 = llvm.shufflevector %5, %arg1 [3, -1, 0] : vector<2xf32>
  %7 = llvm.intr.sincos(%6) : (vector<3xf32>) -> !llvm.struct<(vector<3xf32>, vector<3xf32>)>
  %8 = llvm.extractvalue %7[1] : !llvm.struct<(vector<3xf32>, vector<3xf32>)>
  %9 = "llvm.intr.ctlz"(%3) <{is_zero_poison = false}> : (i64) -> i64
  llvm.return
}

// -----
llvm.func @memory(%arg0: !llvm.ptr, %arg1: i64) {
  %0 = llvm.alloca %arg1 x !llvm.struct<(i8, array<4 x i64>)> {alignment = 32 : i64} : (i64) -> !llvm.ptr
  %1 = llvm.getelementptr inbounds|nuw %0[0, 1, %arg1] : (!llvm.ptr, i64) -> !llvm.ptr, !llvm.struct<(i8, array<4 x i64>)>
  %2 = llvm.load volatile %1 atomic syncscope("block") acquire {alignment = 8 : i64} : !llvm.ptr -> i64
  llvm.store %2, %arg0 {nontemporal} : i64, !llvm.ptr
  %3 = llvm.atomicrmw _xor %arg0, %2 seq_cst : !llvm.ptr, i64
  %4 = llvm.cmpxchg weak %arg0, %2, %3 release monotonic : !llvm.ptr, i64
  llvm.fence acq_rel
  llvm.return
}

// -----
llvm.func @log(!llvm.ptr, ...) -> i32
llvm.func @control(%arg0: i8, %arg1: !llvm.ptr) -> i8 {
  %0 = llvm.call tail @log(%arg1, %arg0) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i8 {llvm.zeroext}) -> i32
  llvm.call coldcc %arg1() ["deopt"(%0 : i32), "empty"()] : !llvm.ptr, () -> ()
  llvm.switch %arg0 : i8, ^bb1 [
    -3: ^bb2(%arg0 : i8),
    9: ^bb1
  ]
^bb1:
  llvm.unreachable
^bb2(%1: i8):
  llvm.return %1 : i8
}

// -----
llvm.comdat @groups {
  llvm.comdat_selector @one largest
}
llvm.mlir.global private unnamed_addr constant @text("hi\00") {addr_space = 0 : i32}
llvm.mlir.global weak thread_local @count(3 : i16) comdat(@groups::@one) {addr_space = 1 : i32, alignment = 4 : i64} : i16
llvm.mlir.alias internal @other : i8 {
  %0 = llvm.mlir.addressof @text : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}

// -----
// Typed pointers, as MLIR 16 writes them.
llvm.mlir.global external @cell() {addr_space = 3 : i32} : f32
llvm.func @typed(%arg0: i64, %arg1: !llvm.ptr<func<i64 (i64)>>) -> !llvm.ptr<f32, 3> {
  %0 = llvm.alloca %arg0 x !llvm.struct<(i64, ptr<f32>)> : (i64) -> !llvm.ptr<struct<(i64, ptr<f32>)>>
  llvm.intr.lifetime.start 16, %0 : !llvm.ptr<struct<(i64, ptr<f32>)>>
  %1 = llvm.getelementptr %0[%arg0, 1] : (!llvm.ptr<struct<(i64, ptr<f32>)>>, i64) -> !llvm.ptr<ptr<f32>>
  %2 = llvm.mlir.null : !llvm.ptr<f32>
  llvm.store %2, %1 : !llvm.ptr<ptr<f32>>
  %3 = llvm.bitcast %1 : !llvm.ptr<ptr<f32>> to !llvm.ptr<i64>
  %4 = llvm.load %3 : !llvm.ptr<i64>
  %5 = llvm.call %arg1(%4) : (i64) -> i64
  %6 = llvm.atomicrmw add %3, %5 monotonic : i64
  llvm.intr.lifetime.end 16, %0 : !llvm.ptr<struct<(i64, ptr<f32>)>>
  %7 = llvm.mlir.addressof @cell : !llvm.ptr<f32, 3>
  llvm.return %7 : !llvm.ptr<f32, 3>
}

// -----
#di_file = #llvm.di_file<"list.c" in "/src">
#loop_unroll = #llvm.loop_unroll<count = 4 : i32>
#tbaa_root = #llvm.tbaa_root<id = "types">
#di_label = #llvm.di_label<scope = #di_file, name = "again", line = 3>
#loop_annotation = #llvm.loop_annotation<unroll = #loop_unroll, mustProgress = true>
#tbaa_type_desc = #llvm.tbaa_type_desc<id = "int", members = {<#tbaa_root, 0>}>
#tbaa_tag = #llvm.tbaa_tag<base_type = #tbaa_type_desc, access_type = #tbaa_type_desc, offset = 0>
module attributes {dlti.dl_spec = #dlti.dl_spec<index = 32 : i64, "dlti.endianness" = "little">} {
  llvm.func @metadata(%arg0: !llvm.ptr) {
    llvm.br ^bb1
  ^bb1:
    llvm.intr.dbg.label #di_label
    %0 = llvm.load %arg0 {tbaa = [#tbaa_tag]} : !llvm.ptr -> i32
    llvm.br ^bb1 {loop_annotation = #loop_annotation}
  }
}
