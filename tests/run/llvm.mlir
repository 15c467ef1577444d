// TEST: run
// A list on the stack, through typed pointers.
!node = !llvm.struct<"node", (i64, ptr<struct<"node">>)>
llvm.func @push(%slot: !llvm.ptr<!node>, %value: i64, %rest: !llvm.ptr<!node>) {
  %value_at = llvm.getelementptr %slot[0, 0] : (!llvm.ptr<!node>) -> !llvm.ptr<i64>
  %rest_at = llvm.getelementptr %slot[0, 1] : (!llvm.ptr<!node>) -> !llvm.ptr<!llvm.ptr<!node>>
  llvm.store %value, %value_at : !llvm.ptr<i64>
  llvm.store %rest, %rest_at : !llvm.ptr<!llvm.ptr<!node>>
  llvm.return
}
llvm.func @main() -> i64 {
  %zero = llvm.mlir.constant(0 : i64) : i64
  %two = llvm.mlir.constant(2 : i64) : i64
  %forty = llvm.mlir.constant(40 : i64) : i64
  %null = llvm.mlir.null : !llvm.ptr<!node>
  %last = llvm.alloca %two x !node : (i64) -> !llvm.ptr<!node>
  %bytes = llvm.bitcast %last : !llvm.ptr<!node> to !llvm.ptr<i8>
  llvm.intr.lifetime.start 32, %bytes : !llvm.ptr<i8>
  %first = llvm.getelementptr %last[1] : (!llvm.ptr<!node>) -> !llvm.ptr<!node>
  llvm.call @push(%last, %two, %null) : (!llvm.ptr<!node>, i64, !llvm.ptr<!node>) -> ()
  llvm.call @push(%first, %forty, %last) : (!llvm.ptr<!node>, i64, !llvm.ptr<!node>) -> ()
  llvm.br ^visit(%first, %zero : !llvm.ptr<!node>, i64)
^visit(%at: !llvm.ptr<!node>, %sum: i64):
  %node = llvm.load %at : !llvm.ptr<!node>
  %value = llvm.extractvalue %node[0] : !node
  %next = llvm.extractvalue %node[1] : !node
  %total = llvm.add %sum, %value : i64
  %more = llvm.icmp "ne" %next, %null : !llvm.ptr<!node>
  llvm.cond_br %more, ^visit(%next, %total : !llvm.ptr<!node>, i64), ^done
^done:
  llvm.intr.lifetime.end 32, %bytes : !llvm.ptr<i8>
  llvm.return %total : i64
}
//> 42

// -----
// Constructors run by rising priority and destructors by falling; a declaration that nothing uses is harmless.
llvm.func @printf(!llvm.ptr, ...) -> i32
llvm.func @nowhere()
llvm.mlir.global private constant @format("%d %.1f\0A\00")
llvm.func internal @show(%number: i32) {
  %format = llvm.mlir.addressof @format : !llvm.ptr
  %float = llvm.sitofp %number : i32 to f64
  %0 = llvm.call @printf(%format, %number, %float) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i32, f64) -> i32
  llvm.return
}
llvm.func internal @one() {
  %0 = llvm.mlir.constant(1 : i32) : i32
  llvm.call @show(%0) : (i32) -> ()
  llvm.return
}
llvm.func internal @two() {
  %0 = llvm.mlir.constant(2 : i32) : i32
  %show = llvm.mlir.addressof @show : !llvm.ptr
  llvm.call %show(%0) : !llvm.ptr, (i32) -> ()
  llvm.return
}
llvm.mlir.global_ctors ctors = [@two, @one], priorities = [9 : i32, 3 : i32], data = [#llvm.zero, #llvm.zero]
llvm.mlir.global_dtors dtors = [@one, @two], priorities = [3 : i32, 9 : i32], data = [#llvm.zero, #llvm.zero]
llvm.func @main() {
  llvm.return
}
//> 1 1.0
//> 2 2.0
//> 2 2.0
//> 1 1.0

// -----
// A switch reaches one block three times, each with its own argument.
llvm.mlir.global @key(7 : i32) : i32
llvm.func @main() -> i32 {
  %a = llvm.mlir.constant(10 : i32) : i32
  %b = llvm.mlir.constant(20 : i32) : i32
  %c = llvm.mlir.constant(30 : i32) : i32
  %key_at = llvm.mlir.addressof @key : !llvm.ptr
  %key = llvm.load volatile %key_at : !llvm.ptr -> i32
  llvm.switch %key : i32, ^done(%a : i32) [7: ^done(%b : i32), 8: ^done(%c : i32)]
^done(%result: i32):
  llvm.return %result : i32
}
//> 20

// -----
llvm.func @nowhere()
llvm.func @main() {
  llvm.call @nowhere() : () -> ()  // error: 'nowhere' is used here
  llvm.return
}

// -----
// TEST: run --backend=llvm
llvm.mlir.global @divisors(dense<[3, 0]> : vector<2xi64>) : vector<2xi64>
llvm.func @main() -> i64 {
  %at = llvm.mlir.addressof @divisors : !llvm.ptr
  %divisors = llvm.load volatile %at : !llvm.ptr -> vector<2xi64>
  %0 = llvm.urem %divisors, %divisors : vector<2xi64>  // error: division by zero
  %1 = "llvm.intr.vector.reduce.add"(%0) : (vector<2xi64>) -> i64
  llvm.return %1 : i64
}
