// TEST: run

// Each run of an 'alloca' gives new memory, and 'stackrestore' takes it back.
func.func @main() {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %c3 = arith.constant 3 : i64
  %many = arith.constant 100000 : i64
  %null = llvm.mlir.zero : !llvm.ptr
  %head = scf.for %i = %c0 to %c3 step %c1 iter_args(%next = %null) -> !llvm.ptr : i64 {
    %node = llvm.alloca %c1 x !llvm.struct<(i64, ptr)> {alignment = 64} : (i64) -> !llvm.ptr
    %link = llvm.getelementptr %node[1] : (!llvm.ptr) -> !llvm.ptr, i64
    llvm.store %i, %node : i64, !llvm.ptr
    llvm.store %next, %link : !llvm.ptr, !llvm.ptr
    scf.yield %node : !llvm.ptr
  }
  scf.for %i = %c1 to %many step %c1 : i64 {
    %mark = llvm.intr.stacksave : !llvm.ptr
    %buffer = llvm.alloca %i x i64 : (i64) -> !llvm.ptr
    llvm.store volatile %i, %buffer : i64, !llvm.ptr
    llvm.intr.stackrestore %mark : !llvm.ptr
  }
  %end = scf.for %i = %c0 to %c3 step %c1 iter_args(%node = %head) -> !llvm.ptr : i64 {
    %fields = llvm.load %node : !llvm.ptr -> !llvm.struct<(i64, ptr)>
    %number = llvm.extractvalue %fields[0] : !llvm.struct<(i64, ptr)>
    %next = llvm.extractvalue %fields[1] : !llvm.struct<(i64, ptr)>
    %misalignment = llvm.ptrtoint %node : !llvm.ptr to i6
    vector.print %number : i64
    vector.print %misalignment : i6
    scf.yield %next : !llvm.ptr
  }
  return
}
//> 2
//> 0
//> 1
//> 0
//> 0
//> 0

// -----

// Atomic updates return the old value, with an instruction of their own or without.
llvm.func @main() {
  %c1 = llvm.mlir.constant(1 : i32) : i32
  %c5 = llvm.mlir.constant(5 : i32) : i32
  %c9 = llvm.mlir.constant(9 : i32) : i32
  %cell = llvm.alloca %c1 x i32 : (i32) -> !llvm.ptr
  llvm.store %c5, %cell atomic release {alignment = 4} : i32, !llvm.ptr
  %0 = llvm.atomicrmw uinc_wrap %cell, %c5 monotonic : !llvm.ptr, i32
  %1 = llvm.atomicrmw udec_wrap %cell, %c9 monotonic : !llvm.ptr, i32
  %2 = llvm.atomicrmw usub_cond %cell, %c5 monotonic : !llvm.ptr, i32
  %3 = llvm.atomicrmw nand %cell, %c5 seq_cst : !llvm.ptr, i32
  %4 = llvm.atomicrmw max %cell, %c1 seq_cst : !llvm.ptr, i32
  %missed = llvm.cmpxchg %cell, %c9, %c5 seq_cst monotonic : !llvm.ptr, i32
  %hit = llvm.cmpxchg %cell, %c1, %c9 seq_cst monotonic : !llvm.ptr, i32
  %5 = llvm.extractvalue %missed[1] : !llvm.struct<(i32, i1)>
  %6 = llvm.extractvalue %hit[1] : !llvm.struct<(i32, i1)>
  llvm.fence seq_cst
  %7 = llvm.load %cell atomic acquire {alignment = 4} : !llvm.ptr -> i32
  %x = llvm.mlir.constant(1.25 : f32) : f32
  %8 = llvm.atomicrmw xchg %cell, %x monotonic : !llvm.ptr, f32
  %9 = llvm.atomicrmw fadd %cell, %x monotonic : !llvm.ptr, f32
  %10 = llvm.load volatile %cell : !llvm.ptr -> f32
  vector.print %1 : i32
  vector.print %2 : i32
  vector.print %3 : i32
  vector.print %4 : i32
  vector.print %5 : i1
  vector.print %6 : i1
  vector.print %7 : i32
  vector.print %10 : f32
  llvm.return
}
//> 0
//> 9
//> 4
//> -5
//> 0
//> 1
//> 9
//> 2.5

// -----

// Masked accesses touch only their enabled lanes; the others may point nowhere.
!v = vector<5xi16>
!m = vector<5xi1>
!p = vector<5x!llvm.ptr>
llvm.mlir.global internal @cells(dense<[10, 11, 12, 13, 14]> : tensor<5xi16>) : !llvm.array<5 x i16>
llvm.func @show(%cells: !llvm.ptr) {
  %all = llvm.load %cells {alignment = 2} : !llvm.ptr -> !v
  vector.print %all : !v
  llvm.return
}
llvm.func @main() {
  %cells = llvm.mlir.addressof @cells : !llvm.ptr
  %mask = llvm.mlir.constant(dense<[false, true, false, true, true]> : !m) : !m
  %other = llvm.mlir.constant(dense<[-1, -2, -3, -4, -5]> : !v) : !v
  %indices = llvm.mlir.constant(dense<[2000000000, 4, -2000000000, 0, 0]> : vector<5xi32>) : vector<5xi32>
  %places = llvm.getelementptr %cells[%indices] : (!llvm.ptr, vector<5xi32>) -> !p, i16
  %0 = llvm.intr.masked.load %cells, %mask, %other {alignment = 2 : i32} : (!llvm.ptr, !m, !v) -> !v
  %1 = llvm.intr.masked.gather %places, %mask, %other {alignment = 2 : i32} : (!p, !m, !v) -> !v
  %2 = "llvm.intr.masked.expandload"(%cells, %mask, %other) : (!llvm.ptr, !m, !v) -> !v
  vector.print %0 : !v
  vector.print %1 : !v
  vector.print %2 : !v
  llvm.intr.masked.store %other, %cells, %mask {alignment = 2 : i32} : !v, !m into !llvm.ptr
  llvm.call @show(%cells) : (!llvm.ptr) -> ()
  llvm.intr.masked.scatter %other, %places, %mask {alignment = 2 : i32} : !v, !m into !p
  llvm.call @show(%cells) : (!llvm.ptr) -> ()
  "llvm.intr.masked.compressstore"(%0, %cells, %mask) : (!v, !llvm.ptr, !m) -> ()
  llvm.call @show(%cells) : (!llvm.ptr) -> ()

  %next = llvm.getelementptr %cells[1] : (!llvm.ptr) -> !llvm.ptr, i16
  %six = llvm.mlir.constant(6 : i32) : i32
  %zero = llvm.mlir.constant(0 : i8) : i8
  "llvm.intr.memmove"(%next, %cells, %six) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i32) -> ()
  "llvm.intr.memset.inline"(%cells, %zero) <{len = 2 : i64, isVolatile = false}> : (!llvm.ptr, i8) -> ()
  llvm.call @show(%cells) : (!llvm.ptr) -> ()
  llvm.return
}
//> ( -1, 11, -3, 13, 14 )
//> ( -1, 14, -3, 10, 10 )
//> ( -1, 10, -3, 11, 12 )
//> ( 10, -2, 12, -4, -5 )
//> ( -5, -2, 12, -4, -2 )
//> ( 11, 13, 14, -4, -2 )
//> ( 0, 11, 13, 14, -2 )
