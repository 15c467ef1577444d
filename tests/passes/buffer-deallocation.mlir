// TEST: opt --ownership-based-buffer-deallocation
// A buffer is freed after the last use of anything that may be it, with no check for aliases.
func.func private @use(memref<?xf32>)
func.func @straight(%c: i1, %n: index) {
  %a = memref.alloc() : memref<4xf32>
  %view = memref.cast %a : memref<4xf32> to memref<?xf32>
  %b = memref.alloc(%n) : memref<?xf32>
  %either = arith.select %c, %view, %b : memref<?xf32>
  call @use(%either) : (memref<?xf32>) -> ()
  %manual = memref.alloc(%n) {bufferization.manual_deallocation} : memref<?xf32>
  call @use(%b) : (memref<?xf32>) -> ()
  return
}
//> module {
//>   func.func private @use(memref<?xf32>)
//>   func.func @straight(%arg0: i1, %arg1: index) {
//>     %alloc = memref.alloc() : memref<4xf32>
//>     %cast = memref.cast %alloc : memref<4xf32> to memref<?xf32>
//>     %alloc_0 = memref.alloc(%arg1) : memref<?xf32>
//>     %0 = arith.select %arg0, %cast, %alloc_0 : memref<?xf32>
//>     call @use(%0) : (memref<?xf32>) -> ()
//>     %true = arith.constant true
//>     bufferization.dealloc (%alloc : memref<4xf32>) if (%true)
//>     %alloc_1 = memref.alloc(%arg1) {bufferization.manual_deallocation} : memref<?xf32>
//>     call @use(%alloc_0) : (memref<?xf32>) -> ()
//>     %true_2 = arith.constant true
//>     bufferization.dealloc (%alloc_0 : memref<?xf32>) if (%true_2)
//>     return
//>   }
//> }

// -----
// A loop of branches that replaces its buffer, and a result that has to be copied if it is the argument.
func.func @cycle(%start: memref<4xf32>, %again: i1) -> memref<4xf32> {
  cf.br ^head(%start : memref<4xf32>)
^head(%old: memref<4xf32>):
  cf.cond_br %again, ^body, ^end
^body:
  %new = memref.alloc() : memref<4xf32>
  memref.copy %old, %new : memref<4xf32> to memref<4xf32>
  cf.br ^head(%new : memref<4xf32>)
^end:
  return %old : memref<4xf32>
}
//> module {
//>   func.func @cycle(%arg0: memref<4xf32>, %arg1: i1) -> memref<4xf32> {
//>     %false = arith.constant false
//>     cf.br ^bb1(%arg0, %false : memref<4xf32>, i1)
//>   ^bb1(%0: memref<4xf32>, %1: i1):  // 2 preds: ^bb0, ^bb2
//>     cf.cond_br %arg1, ^bb2, ^bb3
//>   ^bb2:  // pred: ^bb1
//>     %alloc = memref.alloc() : memref<4xf32>
//>     memref.copy %0, %alloc : memref<4xf32> to memref<4xf32>
//>     bufferization.dealloc (%0 : memref<4xf32>) if (%1)
//>     %true = arith.constant true
//>     cf.br ^bb1(%alloc, %true : memref<4xf32>, i1)
//>   ^bb3:  // pred: ^bb1
//>     %2 = scf.if %1 -> (memref<4xf32>) {
//>       scf.yield %0 : memref<4xf32>
//>     } else {
//>       %3 = bufferization.clone %0 : memref<4xf32> to memref<4xf32>
//>       scf.yield %3 : memref<4xf32>
//>     }
//>     return %2 : memref<4xf32>
//>   }
//> }

// -----
// A loop that works in place needs no flag.
func.func @in_place(%x: f32) {
  %a = memref.alloc() : memref<4xf32>
  %last = affine.for %i = 0 to 4 iter_args(%same = %a) -> memref<4xf32> {
    affine.store %x, %same[%i] : memref<4xf32>
    affine.yield %same : memref<4xf32>
  }
  return
}
//> module {
//>   func.func @in_place(%arg0: f32) {
//>     %alloc = memref.alloc() : memref<4xf32>
//>     %0 = affine.for %arg1 = 0 to 4 iter_args(%arg2 = %alloc) -> (memref<4xf32>) {
//>       affine.store %arg0, %arg2[%arg1] : memref<4xf32>
//>       affine.yield %arg2 : memref<4xf32>
//>     }
//>     %true = arith.constant true
//>     bufferization.dealloc (%alloc : memref<4xf32>) if (%true)
//>     return
//>   }
//> }

// -----
// Callers outside the module own the result; those inside need no copy.
func.func @same(%a: memref<4xf32>) -> memref<4xf32> {
  return %a : memref<4xf32>
}
func.func @caller() -> memref<4xf32> {
  %a = memref.alloc() : memref<4xf32>
  %b = call @same(%a) : (memref<4xf32>) -> memref<4xf32>
  return %b : memref<4xf32>
}
//> module {
//>   func.func @same(%arg0: memref<4xf32>) -> memref<4xf32> {
//>     %0 = call @same_borrowing(%arg0) : (memref<4xf32>) -> memref<4xf32>
//>     %1 = bufferization.clone %0 : memref<4xf32> to memref<4xf32>
//>     return %1 : memref<4xf32>
//>   }
//>   func.func private @same_borrowing(%arg0: memref<4xf32>) -> memref<4xf32> {
//>     return %arg0 : memref<4xf32>
//>   }
//>   func.func @caller() -> memref<4xf32> {
//>     %alloc = memref.alloc() : memref<4xf32>
//>     %0 = call @same_borrowing(%alloc) : (memref<4xf32>) -> memref<4xf32>
//>     return %0 : memref<4xf32>
//>   }
//> }

// -----
// TEST: opt --ownership-based-buffer-deallocation=private-function-dynamic-ownership
func.func private @maybe(%c: i1, %a: memref<4xf32>) -> memref<4xf32> {
  %r = scf.if %c -> memref<4xf32> {
    scf.yield %a : memref<4xf32>
  } else {
    %new = memref.alloc() : memref<4xf32>
    scf.yield %new : memref<4xf32>
  }
  return %r : memref<4xf32>
}
func.func @caller(%c: i1, %a: memref<4xf32>) {
  %r = call @maybe(%c, %a) : (i1, memref<4xf32>) -> memref<4xf32>
  return
}
//> module {
//>   func.func private @maybe(%arg0: i1, %arg1: memref<4xf32>) -> (memref<4xf32>, i1) {
//>     %0:2 = scf.if %arg0 -> (memref<4xf32>, i1) {
//>       %false = arith.constant false
//>       scf.yield %arg1, %false : memref<4xf32>, i1
//>     } else {
//>       %alloc = memref.alloc() : memref<4xf32>
//>       %true = arith.constant true
//>       scf.yield %alloc, %true : memref<4xf32>, i1
//>     }
//>     return %0#0, %0#1 : memref<4xf32>, i1
//>   }
//>   func.func @caller(%arg0: i1, %arg1: memref<4xf32>) {
//>     %0:2 = call @maybe(%arg0, %arg1) : (i1, memref<4xf32>) -> (memref<4xf32>, i1)
//>     bufferization.dealloc (%0#0 : memref<4xf32>) if (%0#1)
//>     return
//>   }
//> }

// -----
// TEST: opt --allow-unregistered-dialect --mark-manual-buffers --one-shot-bufferize --buffer-deallocation
// An external function may keep a memref, and an unknown region may run later. Only the printed buffer is freed.
func.func private @keep(memref<4xf32>)
func.func private @printMemref1dF32(memref<4xf32>)
func.func @escapes() {
  %0 = bufferization.alloc_tensor() : tensor<4xf32>
  %kept = bufferization.to_buffer %0 : tensor<4xf32> to memref<4xf32>
  call @keep(%kept) : (memref<4xf32>) -> ()
  %1 = bufferization.alloc_tensor() : tensor<4xf32>
  %captured = bufferization.to_buffer %1 : tensor<4xf32> to memref<4xf32>
  "user.later"() ({
    func.call @printMemref1dF32(%captured) : (memref<4xf32>) -> ()
    "user.end"() : () -> ()
  }) : () -> ()
  %2 = bufferization.alloc_tensor() : tensor<4xf32>
  %printed = bufferization.to_buffer %2 : tensor<4xf32> to memref<4xf32>
  call @printMemref1dF32(%printed) : (memref<4xf32>) -> ()
  return
}
//> module {
//>   func.func private @keep(memref<4xf32>)
//>   func.func private @printMemref1dF32(memref<4xf32>)
//>   func.func @escapes() {
//>     %alloc = memref.alloc() {alignment = 64 : i64} : memref<4xf32>
//>     call @keep(%alloc) : (memref<4xf32>) -> ()
//>     %alloc_0 = memref.alloc() {alignment = 64 : i64} : memref<4xf32>
//>     "user.later"() ({
//>       func.call @printMemref1dF32(%alloc_0) : (memref<4xf32>) -> ()
//>       "user.end"() : () -> ()
//>     }) : () -> ()
//>     %alloc_1 = memref.alloc() {alignment = 64 : i64} : memref<4xf32>
//>     call @printMemref1dF32(%alloc_1) : (memref<4xf32>) -> ()
//>     memref.dealloc %alloc_1 : memref<4xf32>
//>     return
//>   }
//> }

// -----
// TEST: opt --pass-pipeline=builtin.module(func.func(buffer-deallocation-pipeline))
// On a function alone, every call is taken to hand over its results.
func.func private @make() -> memref<4xf32>
func.func @one_of(%c: i1) -> memref<4xf32> {
  %a = call @make() : () -> memref<4xf32>
  %b = call @make() : () -> memref<4xf32>
  %either = arith.select %c, %a, %b : memref<4xf32>
  return %either : memref<4xf32>
}
//> module {
//>   func.func private @make() -> memref<4xf32>
//>   func.func @one_of(%arg0: i1) -> memref<4xf32> {
//>     %0 = call @make() : () -> memref<4xf32>
//>     %1 = call @make() : () -> memref<4xf32>
//>     %2 = arith.select %arg0, %0, %1 : memref<4xf32>
//>     %intptr = memref.extract_aligned_pointer_as_index %0 : memref<4xf32> -> index
//>     %intptr_0 = memref.extract_aligned_pointer_as_index %2 : memref<4xf32> -> index
//>     %3 = arith.cmpi eq, %intptr, %intptr_0 : index
//>     %4 = arith.cmpi ne, %intptr, %intptr_0 : index
//>     scf.if %4 {
//>       memref.dealloc %0 : memref<4xf32>
//>     }
//>     %intptr_1 = memref.extract_aligned_pointer_as_index %1 : memref<4xf32> -> index
//>     %5 = arith.cmpi eq, %intptr_1, %intptr_0 : index
//>     %6 = arith.cmpi ne, %intptr_1, %intptr_0 : index
//>     scf.if %6 {
//>       memref.dealloc %1 : memref<4xf32>
//>     }
//>     %7 = arith.ori %3, %5 : i1
//>     %8 = scf.if %7 -> (memref<4xf32>) {
//>       scf.yield %2 : memref<4xf32>
//>     } else {
//>       %9 = bufferization.clone %2 : memref<4xf32> to memref<4xf32>
//>       scf.yield %9 : memref<4xf32>
//>     }
//>     return %8 : memref<4xf32>
//>   }
//> }

// -----
// TEST: opt --buffer-deallocation-simplification
func.func private @fill(memref<4xf32>)
func.func @known_aliases(%given: memref<4xf32>, %p: i1, %q: i1) -> (i1, i1) {
  %a = memref.alloc() : memref<4xf32>
  %b = memref.alloc() : memref<4xf32>
  call @fill(%b) : (memref<4xf32>) -> ()
  %view = memref.cast %a : memref<4xf32> to memref<?xf32>
  %r:2 = bufferization.dealloc (%a, %b : memref<4xf32>, memref<4xf32>) if (%p, %q) retain (%view, %given : memref<?xf32>, memref<4xf32>)
  return %r#0, %r#1 : i1, i1
}
//> module {
//>   func.func private @fill(memref<4xf32>)
//>   func.func @known_aliases(%arg0: memref<4xf32>, %arg1: i1, %arg2: i1) -> (i1, i1) {
//>     %false = arith.constant false
//>     %alloc = memref.alloc() : memref<4xf32>
//>     call @fill(%alloc) : (memref<4xf32>) -> ()
//>     bufferization.dealloc (%alloc : memref<4xf32>) if (%arg2)
//>     return %arg1, %false : i1, i1
//>   }
//> }

// -----
// TEST: opt --canonicalize
// A clone can go with a free, but not if one of the two buffers changes first.
func.func @clones(%a: memref<f32>, %b: memref<f32>, %x: f32) -> (memref<f32>, memref<f32>) {
  %moved = bufferization.clone %a : memref<f32> to memref<f32>
  memref.dealloc %a : memref<f32>
  %copied = bufferization.clone %b : memref<f32> to memref<f32>
  memref.store %x, %b[] : memref<f32>
  memref.dealloc %b : memref<f32>
  return %moved, %copied : memref<f32>, memref<f32>
}
//> module {
//>   func.func @clones(%arg0: memref<f32>, %arg1: memref<f32>, %arg2: f32) -> (memref<f32>, memref<f32>) {
//>     %0 = bufferization.clone %arg1 : memref<f32> to memref<f32>
//>     memref.store %arg2, %arg1[] : memref<f32>
//>     memref.dealloc %arg1 : memref<f32>
//>     return %arg0, %0 : memref<f32>, memref<f32>
//>   }
//> }
