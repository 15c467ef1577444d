// TEST: opt --canonicalize --allow-unregistered-dialect
func.func @constants(%x: i32) -> i32 {
  %true = arith.constant true
  %two = arith.constant 2 : i32
  cf.assert %true, "holds"
  cf.cond_br %true, ^pick, ^wrong
^pick:
  cf.switch %two : i32, [default: ^wrong, 2: ^right(%x : i32), 2: ^wrong]
^right(%y: i32):
  return %y : i32
^wrong:
  return %two : i32
}
//> module {
//>   func.func @constants(%arg0: i32) -> i32 {
//>     return %arg0 : i32
//>   }
//> }

// -----
// Both sides only forward to one block, so a select does.
func.func @forwarders(%c: i1, %x: i32, %y: i32) -> i32 {
  cf.cond_br %c, ^left(%x : i32), ^right
^left(%a: i32):
  cf.br ^join(%a : i32)
^right:
  cf.br ^join(%y : i32)
^join(%r: i32):
  return %r : i32
}
//> module {
//>   func.func @forwarders(%arg0: i1, %arg1: i32, %arg2: i32) -> i32 {
//>     %0 = arith.select %arg0, %arg1, %arg2 : i32
//>     return %0 : i32
//>   }
//> }

// -----
func.func @tested_twice(%c: i1, %d: i1) {
  cf.cond_br %c, ^again, ^out
^again:
  "t.use"(%c) : (i1) -> ()
  cf.cond_br %c, ^next, ^out
^next:
  cf.cond_br %d, ^never, ^out
^never:
  ub.unreachable
^out:
  "t.out"() : () -> ()
  return
}
//> module {
//>   func.func @tested_twice(%arg0: i1, %arg1: i1) {
//>     %true = arith.constant true
//>     cf.cond_br %arg0, ^bb1, ^bb2
//>   ^bb1:  // pred: ^bb0
//>     "t.use"(%true) : (i1) -> ()
//>     cf.br ^bb2
//>   ^bb2:  // 2 preds: ^bb0, ^bb1
//>     "t.out"() : () -> ()
//>     return
//>   }
//> }

// -----
// A case that does as the default does still hides a later one of its value.
func.func @cases(%x: i32) {
  cf.switch %x : i32, [default: ^other, 1: ^other, 1: ^a, 2: ^two]
^two:
  cf.switch %x : i32, [default: ^a, 2: ^b]
^other:
  cf.switch %x : i32, [default: ^a, 2: ^b, 3: ^b]
^a:
  "t.a"() : () -> ()
  return
^b:
  "t.b"() : () -> ()
  return
}
//> module {
//>   func.func @cases(%arg0: i32) {
//>     cf.switch %arg0 : i32, [
//>       default: ^bb1,
//>       2: ^bb3
//>     ]
//>   ^bb1:  // pred: ^bb0
//>     cf.switch %arg0 : i32, [
//>       default: ^bb2,
//>       3: ^bb3
//>     ]
//>   ^bb2:  // pred: ^bb1
//>     "t.a"() : () -> ()
//>     return
//>   ^bb3:  // 2 preds: ^bb0, ^bb1
//>     "t.b"() : () -> ()
//>     return
//>   }
//> }

// -----
// Blocks that forward to each other for ever.
func.func @spins(%c: i1) {
  cf.cond_br %c, ^a, ^b
^a:
  cf.br ^b
^b:
  cf.br ^a
}
//> module {
//>   func.func @spins(%arg0: i1) {
//>     cf.cond_br %arg0, ^bb1, ^bb2
//>   ^bb1:  // 2 preds: ^bb0, ^bb2
//>     cf.br ^bb2
//>   ^bb2:  // 2 preds: ^bb0, ^bb1
//>     cf.br ^bb1
//>   }
//> }

// -----
// Joining the blocks of a loop that has been cut off would make the sum its own operand.
func.func @cut_off(%x: i32, %c: i1) -> i32 {
  %false = arith.constant false
  %one = arith.constant 1 : i32
  cf.cond_br %false, ^head(%x : i32), ^out(%x : i32)
^head(%i: i32):
  %next = arith.addi %i, %one : i32
  cf.cond_br %c, ^latch, ^out(%next : i32)
^latch:
  "t.work"() : () -> ()
  cf.br ^head(%next : i32)
^out(%r: i32):
  return %r : i32
}
//> module {
//>   func.func @cut_off(%arg0: i32, %arg1: i1) -> i32 {
//>     return %arg0 : i32
//>   }
//> }

// -----
func.func private @g(i32) -> i32
func.func @known_callee(%x: i32) -> i32 {
  %f = func.constant @g : (i32) -> i32
  %r = func.call_indirect %f(%x) : (i32) -> i32
  return %r : i32
}
//> module {
//>   func.func private @g(i32) -> i32
//>   func.func @known_callee(%arg0: i32) -> i32 {
//>     %0 = call @g(%arg0) : (i32) -> i32
//>     return %0 : i32
//>   }
//> }
