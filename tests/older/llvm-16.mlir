// TEST: run --upgrade
// The LLVM dialect of MLIR 16, with typed pointers.
!node = !llvm.struct<"node", (i64, ptr<struct<"node">>)>
llvm.func @printI64(i64)
llvm.func @printNewline()
llvm.mlir.global internal @seed(0 : i64) : i64
llvm.mlir.global_ctors {ctors = [@start], priorities = [0 : i32]}

llvm.func @start() {
  %at = llvm.mlir.addressof @seed : !llvm.ptr<i64>
  %value = llvm.mlir.constant(-40 : i64) : i64
  llvm.store %value, %at : !llvm.ptr<i64>
  llvm.return
}

llvm.func @main() {
  %false = llvm.mlir.constant(false) : i1
  %one = llvm.mlir.constant(1 : i64) : i64
  %eight = llvm.mlir.constant(8 : i64) : i64
  %stack = llvm.intr.stacksave : !llvm.ptr<i8>
  %node = llvm.alloca %one x !node : (i64) -> !llvm.ptr<!node>
  %bytes = llvm.bitcast %node : !llvm.ptr<!node> to !llvm.ptr<i8>
  llvm.intr.lifetime.start 16, %node : !llvm.ptr<!node>
  %seed = llvm.mlir.addressof @seed : !llvm.ptr<i64>
  "llvm.intr.memcpy"(%bytes, %seed, %eight, %false) : (!llvm.ptr<i8>, !llvm.ptr<i64>, i64, i1) -> ()
  %key = llvm.getelementptr %node[0, 0] : (!llvm.ptr<!node>) -> !llvm.ptr<i64>
  %old = llvm.atomicrmw add %key, %eight monotonic : i64
  %value = llvm.load %key : !llvm.ptr<i64>
  llvm.intr.stackrestore %stack
  %size = "llvm.intr.abs"(%value, %false) : (i64, i1) -> i64
  %zeros = "llvm.intr.cttz"(%size, %false) : (i64, i1) -> i64
  %null = llvm.mlir.null : !llvm.ptr<!node>
  %is_there = llvm.icmp "ne" %node, %null : !llvm.ptr<!node>
  "llvm.intr.assume"(%is_there) : (i1) -> ()
  llvm.cond_br %is_there weights(dense<[9, 1]> : vector<2xi32>), ^show, ^done
^show:
  llvm.call @printI64(%zeros) : (i64) -> ()
  llvm.call @printNewline() : () -> ()
  llvm.br ^done
^done:
  llvm.return
}
//> 5
