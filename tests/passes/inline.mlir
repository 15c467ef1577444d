// TEST: opt --inline
// A call through a constant becomes direct and is inlined too. Recursion, 'no_inline' and public functions stay.
func.func private @apply(%f: (i32) -> i32, %x: i32) -> i32 {
  %y = call_indirect %f(%x) : (i32) -> i32
  return %y : i32
}
func.func @double(%x: i32) -> i32 {
  %y = arith.addi %x, %x : i32
  return %y : i32
}
func.func private @forever(%x: i32) -> i32 {
  %y = call @forever(%x) : (i32) -> i32
  return %y : i32
}
func.func @main(%x: i32) -> i32 {
  %f = constant @double : (i32) -> i32
  %a = call @apply(%f, %x) : ((i32) -> i32, i32) -> i32
  %b = call @double(%a) {no_inline} : (i32) -> i32
  %c = call @forever(%b) : (i32) -> i32
  return %c : i32
}
//> module {
//>   func.func @double(%arg0: i32) -> i32 {
//>     %0 = arith.addi %arg0, %arg0 : i32
//>     return %0 : i32
//>   }
//>   func.func private @forever(%arg0: i32) -> i32 {
//>     %0 = call @forever(%arg0) : (i32) -> i32
//>     return %0 : i32
//>   }
//>   func.func @main(%arg0: i32) -> i32 {
//>     %0 = arith.addi %arg0, %arg0 : i32
//>     %1 = call @double(%0) {no_inline} : (i32) -> i32
//>     %2 = call @forever(%1) : (i32) -> i32
//>     return %2 : i32
//>   }
//> }

// -----
// TEST: opt --inline=default-pipeline=
// Blocks go only into a function's own region, and stack that is taken in a loop is given back.
func.func private @use(memref<4xi32>)
func.func private @scratch() {
  %m = memref.alloca() : memref<4xi32>
  call @use(%m) : (memref<4xi32>) -> ()
  return
}
func.func private @pick(%c: i1, %x: index, %y: index) -> index {
  cf.cond_br %c, ^first, ^second
^first:
  return %x : index
^second:
  return %y : index
}
func.func @main(%c: i1, %x: index, %y: index) {
  %n = call @pick(%c, %x, %y) : (i1, index, index) -> index
  scf.for %i = %x to %n step %y {
    func.call @scratch() : () -> ()
    func.call @pick(%c, %i, %y) : (i1, index, index) -> index
  }
  return
}
//> module {
//>   func.func private @use(memref<4xi32>)
//>   func.func private @pick(%arg0: i1, %arg1: index, %arg2: index) -> index {
//>     cf.cond_br %arg0, ^bb1, ^bb2
//>   ^bb1:  // pred: ^bb0
//>     return %arg1 : index
//>   ^bb2:  // pred: ^bb0
//>     return %arg2 : index
//>   }
//>   func.func @main(%arg0: i1, %arg1: index, %arg2: index) {
//>     cf.cond_br %arg0, ^bb1, ^bb2
//>   ^bb1:  // pred: ^bb0
//>     cf.br ^bb3(%arg1 : index)
//>   ^bb2:  // pred: ^bb0
//>     cf.br ^bb3(%arg2 : index)
//>   ^bb3(%0: index):  // 2 preds: ^bb1, ^bb2
//>     scf.for %arg3 = %arg1 to %0 step %arg2 {
//>       memref.alloca_scope  {
//>         %alloca = memref.alloca() : memref<4xi32>
//>         func.call @use(%alloca) : (memref<4xi32>) -> ()
//>       }
//>       %1 = func.call @pick(%arg0, %arg3, %arg2) : (i1, index, index) -> index
//>     }
//>     return
//>   }
//> }

// -----
// An affine op goes only where its operands are still fit for it.
func.func private @read(%m: memref<8xf32>, %i: index) {
  affine.load %m[%i] : memref<8xf32>
  return
}
func.func @main(%m: memref<8xf32>, %n: index) {
  affine.for %i = 0 to 8 { func.call @read(%m, %i) : (memref<8xf32>, index) -> () }
  scf.for %i = %n to %n step %n { func.call @read(%m, %i) : (memref<8xf32>, index) -> () }
  return
}
//> module {
//>   func.func private @read(%arg0: memref<8xf32>, %arg1: index) {
//>     %0 = affine.load %arg0[%arg1] : memref<8xf32>
//>     return
//>   }
//>   func.func @main(%arg0: memref<8xf32>, %arg1: index) {
//>     affine.for %arg2 = 0 to 8 {
//>       %0 = affine.load %arg0[%arg2] : memref<8xf32>
//>     }
//>     scf.for %arg2 = %arg1 to %arg1 step %arg1 {
//>       func.call @read(%arg0, %arg2) : (memref<8xf32>, index) -> ()
//>     }
//>     return
//>   }
//> }

// -----
// A fixed slot moves to the entry, the stack is restored after another, a value is copied, and 'tail' goes.
llvm.func @use(!llvm.ptr, !llvm.ptr, !llvm.ptr)
llvm.func @callee(%n: i64, %value: !llvm.ptr {llvm.byval = i32}) attributes {sym_visibility = "private"} {
  %two = llvm.mlir.constant(2 : i64) : i64
  %fixed = llvm.alloca %two x i8 : (i64) -> !llvm.ptr
  %sized = llvm.alloca %n x i8 : (i64) -> !llvm.ptr
  llvm.call tail @use(%fixed, %sized, %value) : (!llvm.ptr, !llvm.ptr, !llvm.ptr) -> ()
  llvm.return
}
llvm.func @main(%n: i64, %p: !llvm.ptr) {
  llvm.br ^loop
^loop:
  llvm.call @callee(%n, %p) : (i64, !llvm.ptr) -> ()
  llvm.br ^loop
}
//> module {
//>   llvm.func @use(!llvm.ptr, !llvm.ptr, !llvm.ptr)
//>   llvm.func @main(%arg0: i64, %arg1: !llvm.ptr) {
//>     %0 = llvm.mlir.constant(2 : i64) : i64
//>     %1 = llvm.alloca %0 x i8 : (i64) -> !llvm.ptr
//>     %2 = llvm.mlir.constant(1 : i64) : i64
//>     %3 = llvm.alloca %2 x i32 {alignment = 4 : i64} : (i64) -> !llvm.ptr
//>     llvm.br ^bb1
//>   ^bb1:  // 2 preds: ^bb0, ^bb1
//>     %4 = llvm.intr.stacksave : !llvm.ptr
//>     %5 = llvm.mlir.constant(4 : i64) : i64
//>     "llvm.intr.memcpy"(%3, %arg1, %5) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
//>     llvm.intr.lifetime.start %1 : !llvm.ptr
//>     %6 = llvm.alloca %arg0 x i8 : (i64) -> !llvm.ptr
//>     llvm.call @use(%1, %6, %3) : (!llvm.ptr, !llvm.ptr, !llvm.ptr) -> ()
//>     llvm.intr.lifetime.end %1 : !llvm.ptr
//>     llvm.intr.stackrestore %4 : !llvm.ptr
//>     llvm.br ^bb1
//>   }
//> }

// -----
// Each copy has scopes of its own. The second call may reach the pointer that the first was given.
llvm.func @keep(!llvm.ptr)
llvm.func @later()
llvm.func @move(%to: !llvm.ptr {llvm.noalias}, %from: !llvm.ptr {llvm.noalias}) attributes {sym_visibility = "private"} {
  %x = llvm.load %from : !llvm.ptr -> i32
  llvm.store %x, %to : i32, !llvm.ptr
  llvm.call @keep(%to) : (!llvm.ptr) -> ()
  llvm.call @later() : () -> ()
  llvm.return
}
llvm.func @main(%a: !llvm.ptr, %b: !llvm.ptr) {
  llvm.call @move(%a, %b) : (!llvm.ptr, !llvm.ptr) -> ()
  llvm.call @move(%b, %a) : (!llvm.ptr, !llvm.ptr) -> ()
  llvm.return
}
//> #alias_scope_domain = #llvm.alias_scope_domain<id = distinct[0]<>>
//> #alias_scope_domain1 = #llvm.alias_scope_domain<id = distinct[1]<>>
//> #alias_scope = #llvm.alias_scope<id = distinct[2]<>, domain = #alias_scope_domain>
//> #alias_scope1 = #llvm.alias_scope<id = distinct[3]<>, domain = #alias_scope_domain>
//> #alias_scope2 = #llvm.alias_scope<id = distinct[4]<>, domain = #alias_scope_domain1>
//> #alias_scope3 = #llvm.alias_scope<id = distinct[5]<>, domain = #alias_scope_domain1>
//> module {
//>   llvm.func @keep(!llvm.ptr)
//>   llvm.func @later()
//>   llvm.func @main(%arg0: !llvm.ptr, %arg1: !llvm.ptr) {
//>     llvm.intr.experimental.noalias.scope.decl #alias_scope
//>     llvm.intr.experimental.noalias.scope.decl #alias_scope1
//>     %0 = llvm.load %arg1 {alias_scopes = [#alias_scope1], noalias_scopes = [#alias_scope]} : !llvm.ptr -> i32
//>     llvm.store %0, %arg0 {alias_scopes = [#alias_scope], noalias_scopes = [#alias_scope1]} : i32, !llvm.ptr
//>     llvm.call @keep(%arg0) {noalias_scopes = [#alias_scope1]} : (!llvm.ptr) -> ()
//>     llvm.call @later() {noalias_scopes = [#alias_scope1]} : () -> ()
//>     llvm.intr.experimental.noalias.scope.decl #alias_scope2
//>     llvm.intr.experimental.noalias.scope.decl #alias_scope3
//>     %1 = llvm.load %arg0 {alias_scopes = [#alias_scope3], noalias_scopes = [#alias_scope2]} : !llvm.ptr -> i32
//>     llvm.store %1, %arg1 {alias_scopes = [#alias_scope2], noalias_scopes = [#alias_scope3]} : i32, !llvm.ptr
//>     llvm.call @keep(%arg1) {noalias_scopes = [#alias_scope3]} : (!llvm.ptr) -> ()
//>     llvm.call @later() {noalias_scopes = [#alias_scope3]} : () -> ()
//>     llvm.return
//>   }
//> }

// -----
// TEST: opt --inline --mlir-print-debuginfo --mlir-print-local-scope
module {
  func.func private @show(%x: i32) {
    vector.print %x : i32 loc("callee.c":2:3)
    return
  }
  func.func @main(%x: i32 loc(unknown)) {
    call @show(%x) : (i32) -> () loc("caller.c":7:1)
    return loc(unknown)
  } loc(unknown)
} loc(unknown)
//> module {
//>   func.func @main(%arg0: i32 loc(unknown)) {
//>     vector.print %arg0 : i32 loc(callsite("callee.c":2:3 at "caller.c":7:1))
//>     return loc(unknown)
//>   } loc(unknown)
//> } loc(unknown)

// -----
// TEST: opt --inline-small-functions
// Only the call that may run often is inlined, and the function stays.
func.func private @show(%x: index) {
  vector.print %x : index
  return
}
func.func @main(%n: index) {
  call @show(%n) : (index) -> ()
  scf.for %i = %n to %n step %n { func.call @show(%i) : (index) -> () }
  return
}
//> module {
//>   func.func private @show(%arg0: index) {
//>     vector.print %arg0 : index
//>     return
//>   }
//>   func.func @main(%arg0: index) {
//>     call @show(%arg0) : (index) -> ()
//>     scf.for %arg1 = %arg0 to %arg0 step %arg0 {
//>       vector.print %arg1 : index
//>     }
//>     return
//>   }
//> }
