// TEST: opt --mem2reg
// An argument is added where a load needs one, and a slot is freed when the one that held its address goes.
func.func @loop(%x: i32, %again: i1) -> i32 {
  %slot = memref.alloca() : memref<i32>
  %holder = memref.alloca() : memref<memref<i32>>
  %unread = memref.alloca() : memref<i32>
  memref.store %slot, %holder[] : memref<memref<i32>>
  %same = memref.load %holder[] : memref<memref<i32>>
  memref.store %x, %same[] : memref<i32>
  cf.br ^loop
^loop:
  %old = memref.load %slot[] : memref<i32>
  %new = arith.addi %old, %x : i32
  memref.store %new, %slot[] : memref<i32>
  memref.store %new, %unread[] : memref<i32>
  cf.cond_br %again, ^loop, ^exit
^exit:
  %last = memref.load %slot[] : memref<i32>
  return %last : i32
}
//> module {
//>   func.func @loop(%arg0: i32, %arg1: i1) -> i32 {
//>     cf.br ^bb1(%arg0 : i32)
//>   ^bb1(%0: i32):  // 2 preds: ^bb0, ^bb1
//>     %1 = arith.addi %0, %arg0 : i32
//>     cf.cond_br %arg1, ^bb1(%1 : i32), ^bb2
//>   ^bb2:  // pred: ^bb1
//>     return %1 : i32
//>   }
//> }

// -----
// A slot stays if a region or a callee uses it.
func.func private @use(memref<i32>)
func.func @kept(%x: i32, %c: i1) {
  %nested = memref.alloca() : memref<i32>
  %passed = memref.alloca() : memref<i32>
  scf.if %c { memref.store %x, %nested[] : memref<i32> }
  call @use(%passed) : (memref<i32>) -> ()
  return
}
//> module {
//>   func.func private @use(memref<i32>)
//>   func.func @kept(%arg0: i32, %arg1: i1) {
//>     %alloca = memref.alloca() : memref<i32>
//>     %alloca_0 = memref.alloca() : memref<i32>
//>     scf.if %arg1 {
//>       memref.store %arg0, %alloca[] : memref<i32>
//>     }
//>     call @use(%alloca_0) : (memref<i32>) -> ()
//>     return
//>   }
//> }

// -----
// Accesses of other types and sizes become arithmetic. A volatile one, and a copy of padding, need the memory.
llvm.func @bits(%low: i8, %out: !llvm.ptr) -> f32 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %eight = llvm.mlir.constant(8 : i64) : i64
  %byte = llvm.mlir.constant(1 : i8) : i8
  %slot = llvm.alloca %one x i64 : (i64) -> !llvm.ptr
  %watched = llvm.alloca %one x i8 : (i64) -> !llvm.ptr
  %padded = llvm.alloca %one x !llvm.struct<(i8, i32)> : (i64) -> !llvm.ptr
  llvm.intr.lifetime.start %slot : !llvm.ptr
  "llvm.intr.memset"(%slot, %byte, %eight) <{isVolatile = false}> : (!llvm.ptr, i8, i64) -> ()
  llvm.store %low, %slot : i8, !llvm.ptr
  "llvm.intr.memcpy"(%out, %slot, %eight) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  "llvm.intr.memcpy"(%padded, %out, %eight) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  llvm.store volatile %low, %watched : i8, !llvm.ptr
  %half = llvm.load %slot : !llvm.ptr -> f32
  llvm.return %half : f32
}
//> module {
//>   llvm.func @bits(%arg0: i8, %arg1: !llvm.ptr) -> f32 {
//>     %0 = llvm.mlir.constant(1 : i64) : i64
//>     %1 = llvm.mlir.constant(8 : i64) : i64
//>     %2 = llvm.mlir.constant(1 : i8) : i8
//>     %3 = llvm.alloca %0 x i8 : (i64) -> !llvm.ptr
//>     %4 = llvm.alloca %0 x !llvm.struct<(i8, i32)> : (i64) -> !llvm.ptr
//>     %5 = llvm.mlir.constant(72340172838076673 : i64) : i64
//>     %6 = llvm.zext %arg0 : i8 to i64
//>     %7 = llvm.mlir.constant(-256 : i64) : i64
//>     %8 = llvm.and %5, %7 : i64
//>     %9 = llvm.or %8, %6 : i64
//>     llvm.store %9, %arg1 : i64, !llvm.ptr
//>     "llvm.intr.memcpy"(%4, %arg1, %1) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
//>     llvm.store volatile %arg0, %3 : i8, !llvm.ptr
//>     %10 = llvm.trunc %9 : i64 to i32
//>     %11 = llvm.bitcast %10 : i32 to f32
//>     llvm.return %11 : f32
//>   }
//> }

// -----
// A debugger follows the value instead.
#file = #llvm.di_file<"a.c" in "">
#variable = #llvm.di_local_variable<scope = #file, name = "v">
llvm.func @described(%x: i32, %c: i1) -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %slot = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.intr.dbg.declare #variable = %slot : !llvm.ptr
  llvm.cond_br %c, ^set, ^join
^set:
  llvm.store %x, %slot : i32, !llvm.ptr
  llvm.br ^join
^join:
  %v = llvm.load %slot : !llvm.ptr -> i32
  llvm.return %v : i32
}
//> #di_file = #llvm.di_file<"a.c" in "">
//> #di_local_variable = #llvm.di_local_variable<scope = #di_file, name = "v">
//> module {
//>   llvm.func @described(%arg0: i32, %arg1: i1) -> i32 {
//>     %0 = llvm.mlir.constant(1 : i32) : i32
//>     %1 = llvm.mlir.undef : i32
//>     llvm.cond_br %arg1, ^bb1, ^bb2(%1 : i32)
//>   ^bb1:  // pred: ^bb0
//>     llvm.intr.dbg.value #di_local_variable = %arg0 : i32
//>     llvm.br ^bb2(%arg0 : i32)
//>   ^bb2(%2: i32):  // 2 preds: ^bb0, ^bb1
//>     llvm.intr.dbg.value #di_local_variable = %2 : i32
//>     llvm.return %2 : i32
//>   }
//> }
