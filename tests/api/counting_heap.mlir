// A heap that takes the place of the C library's. It counts, never reuses memory, and overwrites what is freed.
llvm.mlir.global internal @heap() {alignment = 16 : i64} : !llvm.array<4000000 x i64> {
  %zero = llvm.mlir.zero : !llvm.array<4000000 x i64>
  llvm.return %zero : !llvm.array<4000000 x i64>
}

// The words in use, the allocations, the frees, the most buffers at once, a checksum, and the state of @coin.
memref.global "private" @counters : memref<6xi64> = dense<0>

func.func private @count(%which: index, %amount: i64) -> i64 {
  %counters = memref.get_global @counters : memref<6xi64>
  %old = memref.atomic_rmw addi %amount, %counters[%which] : (i64, memref<6xi64>) -> i64
  return %old : i64
}

// Two words stand before a buffer: its length in words, and whether it is in use.
llvm.func @malloc(%bytes: i64) -> !llvm.ptr {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %two = arith.constant 2 : i64
  %sixteen = arith.constant 16 : i64
  %room = arith.constant 3990000 : i64
  %pairs = arith.ceildivui %bytes, %sixteen : i64
  %words = arith.muli %pairs, %two : i64
  %total = arith.addi %words, %two : i64
  %start = func.call @count(%c0, %total) : (index, i64) -> i64
  %fits = arith.cmpi ult, %start, %room : i64
  cf.assert %fits, "the heap is full"
  %earlier = func.call @count(%c1, %one) : (index, i64) -> i64
  %freed = func.call @count(%c2, %zero) : (index, i64) -> i64
  %others = arith.subi %earlier, %freed : i64
  %live = arith.addi %others, %one : i64
  %counters = memref.get_global @counters : memref<6xi64>
  %peak = memref.atomic_rmw maxs %live, %counters[%c3] : (i64, memref<6xi64>) -> i64
  %heap = llvm.mlir.addressof @heap : !llvm.ptr
  %length = llvm.getelementptr %heap[%start] : (!llvm.ptr, i64) -> !llvm.ptr, i64
  %state = llvm.getelementptr %length[1] : (!llvm.ptr) -> !llvm.ptr, i64
  %buffer = llvm.getelementptr %length[2] : (!llvm.ptr) -> !llvm.ptr, i64
  llvm.store %words, %length : i64, !llvm.ptr
  llvm.store %one, %state : i64, !llvm.ptr
  llvm.return %buffer : !llvm.ptr
}

llvm.func @free(%buffer: !llvm.ptr) {
  %c2 = arith.constant 2 : index
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %junk = arith.constant 987654321 : i64
  %length = llvm.getelementptr %buffer[-2] : (!llvm.ptr) -> !llvm.ptr, i64
  %state = llvm.getelementptr %buffer[-1] : (!llvm.ptr) -> !llvm.ptr, i64
  %was = llvm.load %state : !llvm.ptr -> i64
  %in_use = arith.cmpi eq, %was, %one : i64
  cf.assert %in_use, "a buffer is freed twice"
  llvm.store %zero, %state : i64, !llvm.ptr
  %words = llvm.load %length : !llvm.ptr -> i64
  scf.for %index = %zero to %words step %one : i64 {
    %word = llvm.getelementptr %buffer[%index] : (!llvm.ptr, i64) -> !llvm.ptr, i64
    llvm.store %junk, %word : i64, !llvm.ptr
  }
  %earlier = func.call @count(%c2, %one) : (index, i64) -> i64
  llvm.return
}

// Adds a tensor's first two elements to the checksum.
func.func private @read(%tensor: tensor<2xi64>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %first = tensor.extract %tensor[%c0] : tensor<2xi64>
  %second = tensor.extract %tensor[%c1] : tensor<2xi64>
  %sum = arith.addi %first, %second : i64
  %old = call @count(%c4, %sum) : (index, i64) -> i64
  return
}

func.func private @coin() -> i1 {
  %c5 = arith.constant 5 : index
  %step = arith.constant 0x1e3779b97f4a7c15 : i64
  %zero = arith.constant 0 : i64
  %state = call @count(%c5, %step) : (index, i64) -> i64
  %mixed = arith.muli %state, %state : i64
  %heads = arith.cmpi slt, %mixed, %zero : i64
  return %heads : i1
}

// Runs @test, and prints the allocations, the frees, the most buffers at once and the checksum.
func.func @main() {
  call @test() : () -> ()
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %zero = arith.constant 0 : i64
  scf.for %which = %c1 to %c5 step %c1 {
    %value = func.call @count(%which, %zero) : (index, i64) -> i64
    vector.print %value : i64
  }
  return
}
