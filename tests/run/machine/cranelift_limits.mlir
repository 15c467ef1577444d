// TEST: run --backend cranelift

llvm.func @missing(i32)
llvm.func @main() {
  %0 = llvm.mlir.constant(1 : i32) : i32
  llvm.call @missing(%0) : (i32) -> () // error: 'missing' is used here, but neither the program nor a library
  llvm.return
}

// -----

// What was printed before a wild access is kept.
llvm.func @main() {
  %0 = llvm.mlir.constant(64 : i64) : i64
  vector.print %0 : i64
  %1 = llvm.inttoptr %0 : i64 to !llvm.ptr
  llvm.store %0, %1 : i64, !llvm.ptr // error: at address 0x40
  llvm.return
}
//> 64

// -----

llvm.func @main() {
  "llvm.intr.trap"() : () -> () // error: reached a trap
  llvm.return
}

// -----

llvm.func @main() {
  llvm.inline_asm has_side_effects "nop", "" : () -> () // error: cannot run on the Cranelift back end
  llvm.return
}

// -----

llvm.func @twice(%x: f128) -> f128 attributes {no_inline} {
  %0 = llvm.fadd %x, %x : f128 // error: computes with 'f128'
  llvm.return %0 : f128
}
llvm.mlir.global @cell(1.0 : f128) : f128
llvm.func @main() {
  %0 = llvm.mlir.addressof @cell : !llvm.ptr
  %1 = llvm.load %0 : !llvm.ptr -> f128
  %2 = llvm.call @twice(%1) : (f128) -> f128
  llvm.store %2, %0 : f128, !llvm.ptr
  llvm.return
}

// -----

llvm.func @setjmp(!llvm.ptr) -> i32
llvm.func @main() {
  %0 = llvm.mlir.zero : !llvm.ptr
  %1 = llvm.call @setjmp(%0) : (!llvm.ptr) -> i32 // error: returns twice
  llvm.return
}

// -----

llvm.func @main() {
  %0 = llvm.mlir.constant(1 : i32) : i32
  %1 = llvm.mlir.constant(1.0 : f64) : f64
  %2 = llvm.call_intrinsic "llvm.smax.i32"(%0, %1) : (i32, f64) -> i32 // error: does not have with these operands
  llvm.return
}
