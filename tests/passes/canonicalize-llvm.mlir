// TEST: opt --canonicalize
llvm.func @addresses(%base: !llvm.ptr, %far: i64) -> !llvm.ptr {
  %zero = llvm.mlir.constant(0 : i64) : i64
  %one = llvm.mlir.constant(1 : i64) : i64
  %shift = llvm.mlir.constant(30 : i64) : i64
  %huge = llvm.shl %one, %shift : i64
  %same = llvm.getelementptr %base[%zero] : (!llvm.ptr, i64) -> !llvm.ptr, f32
  %near = llvm.getelementptr %same[%far, %one] : (!llvm.ptr, i64, i64) -> !llvm.ptr, !llvm.array<4 x f32>
  %there = llvm.addrspacecast %near : !llvm.ptr to !llvm.ptr<1>
  %back = llvm.addrspacecast %there : !llvm.ptr<1> to !llvm.ptr
  %end = llvm.getelementptr %back[%huge] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  llvm.return %end : !llvm.ptr
}
//> module {
//>   llvm.func @addresses(%arg0: !llvm.ptr, %arg1: i64) -> !llvm.ptr {
//>     %0 = llvm.mlir.constant(1073741824 : i64) : i64
//>     %1 = llvm.getelementptr %arg0[%arg1, 1] : (!llvm.ptr, i64) -> !llvm.ptr, !llvm.array<4 x f32>
//>     %2 = llvm.getelementptr %1[%0] : (!llvm.ptr, i64) -> !llvm.ptr, i8
//>     llvm.return %2 : !llvm.ptr
//>   }
//> }

// -----
llvm.func @use(i16, i16, i16, i1, !llvm.array<2 x i16>)
llvm.func @members(%x: i16) {
  %zeros = llvm.mlir.zero : !llvm.struct<(array<2 x i16>, i16)>
  %pair = llvm.mlir.constant(dense<[3, 4]> : tensor<2xi16>) : !llvm.array<2 x i16>
  %0 = llvm.insertvalue %pair, %zeros[0] : !llvm.struct<(array<2 x i16>, i16)>
  %1 = llvm.insertvalue %x, %0[0, 0] : !llvm.struct<(array<2 x i16>, i16)>
  %own = llvm.extractvalue %1[0, 0] : !llvm.struct<(array<2 x i16>, i16)>
  %four = llvm.extractvalue %1[0, 1] : !llvm.struct<(array<2 x i16>, i16)>
  %zero = llvm.extractvalue %1[1] : !llvm.struct<(array<2 x i16>, i16)>
  %changed = llvm.extractvalue %1[0] : !llvm.struct<(array<2 x i16>, i16)>
  %differs = llvm.icmp "ne" %own, %x : i16
  llvm.call @use(%own, %four, %zero, %differs, %changed) : (i16, i16, i16, i1, !llvm.array<2 x i16>) -> ()
  llvm.return
}
//> module {
//>   llvm.func @use(i16, i16, i16, i1, !llvm.array<2 x i16>)
//>   llvm.func @members(%arg0: i16) {
//>     %0 = llvm.mlir.constant(false) : i1
//>     %1 = llvm.mlir.zero : i16
//>     %2 = llvm.mlir.constant(4 : i16) : i16
//>     %3 = llvm.mlir.zero : !llvm.struct<(array<2 x i16>, i16)>
//>     %4 = llvm.mlir.constant(dense<[3, 4]> : tensor<2xi16>) : !llvm.array<2 x i16>
//>     %5 = llvm.insertvalue %4, %3[0] : !llvm.struct<(array<2 x i16>, i16)>
//>     %6 = llvm.insertvalue %arg0, %5[0, 0] : !llvm.struct<(array<2 x i16>, i16)>
//>     %7 = llvm.extractvalue %6[0] : !llvm.struct<(array<2 x i16>, i16)>
//>     llvm.call @use(%arg0, %2, %1, %0, %7) : (i16, i16, i16, i1, !llvm.array<2 x i16>) -> ()
//>     llvm.return
//>   }
//> }
