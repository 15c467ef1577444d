// TEST: opt --symbol-dce --allow-unregistered-dialect
// A cycle of private functions goes. A reference counts wherever it is in an attribute, and into inner modules.
func.func private @ping() {
  call @pong() : () -> ()
  return
}
func.func private @pong() {
  call @ping() : () -> ()
  return
}
memref.global "private" @unused : memref<i8>
func.func private @listed()
module @inner {
  func.func nested @reached()
  func.func nested @unreached()
}
func.func @root() {
  "my.table"() {entries = [{first = @listed}, @inner::@reached]} : () -> ()
  return
}
//> module {
//>   func.func private @listed()
//>   module @inner {
//>     func.func nested @reached()
//>   }
//>   func.func @root() {
//>     "my.table"() {entries = [{first = @listed}, @inner::@reached]} : () -> ()
//>     return
//>   }
//> }

// -----
// TEST: opt --symbol-privatize=exclude=main --symbol-dce
func.func @helper() { return }
func.func @spare() { return }
func.func @main() {
  call @helper() : () -> ()
  return
}
//> module {
//>   func.func private @helper() {
//>     return
//>   }
//>   func.func @main() {
//>     call @helper() : () -> ()
//>     return
//>   }
//> }

// -----
// TEST: opt --pass-pipeline=builtin.module(func.func(symbol-dce))
func.func @f() { // error: holds no symbols; run 'symbol-dce' on the module
  return
}

// -----
// TEST: opt --strip-debuginfo --mlir-print-debuginfo
func.func @f(%x: i32 loc("a.c":1:2)) {
  return loc("a.c":3:4)
}
//> #loc = loc(unknown)
//> module {
//>   func.func @f(%arg0: i32 loc(unknown)) {
//>     return loc(#loc)
//>   } loc(#loc)
//> } loc(#loc)
