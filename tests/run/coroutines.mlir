// TEST: run
// A generator: a promise, a value that changes between suspensions, the final suspension, and destruction.
llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @free(!llvm.ptr)
llvm.func @squares(%count: i32) -> !llvm.ptr attributes {passthrough = ["presplitcoroutine"]} {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %one = llvm.mlir.constant(1 : i32) : i32
  %four = llvm.mlir.constant(4 : i32) : i32
  %no = llvm.mlir.constant(false) : i1
  %yes = llvm.mlir.constant(true) : i1
  %null = llvm.mlir.zero : !llvm.ptr
  %none = llvm.mlir.none : !llvm.token
  %promise = llvm.alloca %one x i32 {alignment = 4} : (i32) -> !llvm.ptr
  %id = llvm.intr.coro.id %four, %promise, %null, %null : (i32, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> !llvm.token
  %size = llvm.intr.coro.size : i64
  %memory = llvm.call @malloc(%size) : (i64) -> !llvm.ptr
  %handle = llvm.intr.coro.begin %id, %memory : (!llvm.token, !llvm.ptr) -> !llvm.ptr
  llvm.br ^loop(%one : i32)
^loop(%i: i32):
  %square = llvm.mul %i, %i : i32
  llvm.store %square, %promise : i32, !llvm.ptr
  %outcome = llvm.intr.coro.suspend %none, %no : i8
  llvm.switch %outcome : i8, ^suspend [0: ^next, 1: ^cleanup(%i : i32)]
^next:
  %following = llvm.add %i, %one : i32
  %more = llvm.icmp "sle" %following, %count : i32
  llvm.cond_br %more, ^loop(%following : i32), ^final
^final:
  %last = llvm.intr.coro.suspend %none, %yes : i8
  llvm.switch %last : i8, ^suspend [0: ^never, 1: ^cleanup(%zero : i32)]
^never:
  llvm.unreachable
^cleanup(%stopped_at: i32):
  vector.print %stopped_at : i32
  %frame = llvm.intr.coro.free %id, %handle : (!llvm.token, !llvm.ptr) -> !llvm.ptr
  llvm.call @free(%frame) : (!llvm.ptr) -> ()
  llvm.br ^suspend
^suspend:
  %unwinds = llvm.intr.coro.end %handle, %no, %none : (!llvm.ptr, i1, !llvm.token) -> i1
  llvm.return %handle : !llvm.ptr
}
func.func @main() {
  %three = arith.constant 3 : i32
  %four = arith.constant 4 : i32
  %no = arith.constant false
  %handle = llvm.call @squares(%three) : (i32) -> !llvm.ptr
  cf.br ^loop
^loop:
  %promise = llvm.intr.coro.promise %handle, %four, %no : (!llvm.ptr, i32, i1) -> !llvm.ptr
  %square = llvm.load %promise : !llvm.ptr -> i32
  vector.print %square : i32
  llvm.intr.coro.resume %handle : !llvm.ptr
  %done = llvm.call_intrinsic "llvm.coro.done"(%handle) : (!llvm.ptr) -> i1
  cf.cond_br %done, ^end, ^loop
^end:
  llvm.call_intrinsic "llvm.coro.destroy"(%handle) : (!llvm.ptr) -> ()
  %second = llvm.call @squares(%three) : (i32) -> !llvm.ptr
  llvm.intr.coro.resume %second : !llvm.ptr
  llvm.call_intrinsic "llvm.coro.destroy"(%second) : (!llvm.ptr) -> ()
  return
}
//> 1
//> 4
//> 9
//> 0
//> 2

// -----
// TEST: run --backend cranelift
// The frame holds two functions, the state and %kept: 32 bytes. The wide vectors never cross the suspension.
llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @sum(%wide: vector<64xi32>) -> !llvm.ptr {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %no = llvm.mlir.constant(false) : i1
  %null = llvm.mlir.zero : !llvm.ptr
  %none = llvm.mlir.none : !llvm.token
  %id = llvm.intr.coro.id %zero, %null, %null, %null : (i32, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> !llvm.token
  %size = llvm.intr.coro.size : i64
  vector.print %size : i64
  %memory = llvm.call @malloc(%size) : (i64) -> !llvm.ptr
  %handle = llvm.intr.coro.begin %id, %memory : (!llvm.token, !llvm.ptr) -> !llvm.ptr
  %sum = "llvm.intr.vector.reduce.add"(%wide) : (vector<64xi32>) -> i32
  %kept = llvm.sext %sum : i32 to i64
  %outcome = llvm.intr.coro.suspend %none, %no : i8
  %resumed = llvm.mlir.constant(0 : i8) : i8
  %is_resumed = llvm.icmp "eq" %outcome, %resumed : i8
  llvm.cond_br %is_resumed, ^resume, ^suspend
^resume:
  %again = vector.broadcast %kept : i64 to vector<64xi64>
  %total = "llvm.intr.vector.reduce.add"(%again) : (vector<64xi64>) -> i64
  vector.print %total : i64
  llvm.br ^suspend
^suspend:
  %unwinds = llvm.intr.coro.end %handle, %no, %none : (!llvm.ptr, i1, !llvm.token) -> i1
  llvm.return %handle : !llvm.ptr
}
func.func @main() {
  %ones = arith.constant dense<1> : vector<64xi32>
  %handle = llvm.call @sum(%ones) : (vector<64xi32>) -> !llvm.ptr
  llvm.intr.coro.resume %handle : !llvm.ptr
  return
}
//> 32
//> 4096
