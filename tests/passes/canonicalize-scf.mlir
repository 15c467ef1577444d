// TEST: opt --canonicalize --allow-unregistered-dialect
// The second conditional is negated, and the later ones use the first's result.
func.func @neighbours(%c: i1) -> i32 {
  %true = arith.constant true
  %not = arith.xori %c, %true : i1
  %r = scf.if %c -> i32 {
    %a = "t.a"() : () -> i32
    scf.yield %a : i32
  } else {
    %b = "t.b"() : () -> i32
    scf.yield %b : i32
  }
  scf.if %not {
    "t.unless"(%r, %c) : (i32, i1) -> ()
  }
  scf.if %c {
    "t.when"(%r, %c) : (i32, i1) -> ()
  }
  return %r : i32
}
//> module {
//>   func.func @neighbours(%arg0: i1) -> i32 {
//>     %true = arith.constant true
//>     %false = arith.constant false
//>     %0 = scf.if %arg0 -> (i32) {
//>       %1 = "t.a"() : () -> i32
//>       "t.when"(%1, %true) : (i32, i1) -> ()
//>       scf.yield %1 : i32
//>     } else {
//>       %1 = "t.b"() : () -> i32
//>       "t.unless"(%1, %false) : (i32, i1) -> ()
//>       scf.yield %1 : i32
//>     }
//>     return %0 : i32
//>   }
//> }

// -----
func.func @nested(%c: i1, %d: i1, %x: i32, %y: i32) -> (i32, i32, i1) {
  %true = arith.constant true
  %false = arith.constant false
  %r:3 = scf.if %c -> (i32, i32, i1) {
    %inner = scf.if %d -> i32 {
      %a = "t.a"() : () -> i32
      scf.yield %a : i32
    } else {
      scf.yield %x : i32
    }
    scf.yield %inner, %x, %false : i32, i32, i1
  } else {
    scf.yield %x, %y, %true : i32, i32, i1
  }
  return %r#0, %r#1, %r#2 : i32, i32, i1
}
//> module {
//>   func.func @nested(%arg0: i1, %arg1: i1, %arg2: i32, %arg3: i32) -> (i32, i32, i1) {
//>     %true = arith.constant true
//>     %0 = arith.andi %arg0, %arg1 : i1
//>     %1 = arith.select %arg0, %arg2, %arg3 : i32
//>     %2 = arith.xori %arg0, %true : i1
//>     %3 = scf.if %0 -> (i32) {
//>       %4 = "t.a"() : () -> i32
//>       scf.yield %4 : i32
//>     } else {
//>       scf.yield %arg2 : i32
//>     }
//>     return %3, %1, %2 : i32, i32, i1
//>   }
//> }

// -----
// Two values swap but are equal, two always agree, and one is never read.
func.func @carried(%n: index, %end: index, %x: i32) -> (i32, i32, i32) {
  %r:5 = scf.for %i = %n to %end step %n iter_args(%a = %x, %b = %x, %c = %x, %d = %x, %e = %x) -> (i32, i32, i32, i32, i32) {
    %v:2 = "t.step"(%a, %c, %d) : (i32, i32, i32) -> (i32, i32)
    scf.yield %b, %a, %v#0, %v#0, %v#1 : i32, i32, i32, i32, i32
  }
  return %r#1, %r#2, %r#3 : i32, i32, i32
}
//> module {
//>   func.func @carried(%arg0: index, %arg1: index, %arg2: i32) -> (i32, i32, i32) {
//>     %0 = scf.for %arg3 = %arg0 to %arg1 step %arg0 iter_args(%arg4 = %arg2) -> (i32) {
//>       %1:2 = "t.step"(%arg2, %arg4, %arg4) : (i32, i32, i32) -> (i32, i32)
//>       scf.yield %1#0 : i32
//>     }
//>     return %arg2, %0, %0 : i32, i32, i32
//>   }
//> }

// -----
// From 100 to -56 there is one step of 100 unsigned, and none signed. From -100 to 100 there are two.
func.func @trips() {
  %low = arith.constant 100 : i8
  %high = arith.constant -56 : i8
  %far = arith.constant -100 : i8
  scf.for unsigned %i = %low to %high step %low : i8 {
    "t.once"(%i) : (i8) -> ()
  }
  scf.for %i = %low to %high step %low : i8 {
    "t.never"(%i) : (i8) -> ()
  }
  scf.for %i = %far to %low step %low : i8 {
    "t.twice"(%i) : (i8) -> ()
  }
  return
}
//> module {
//>   func.func @trips() {
//>     %c100_i8 = arith.constant 100 : i8
//>     %c-100_i8 = arith.constant -100 : i8
//>     "t.once"(%c100_i8) : (i8) -> ()
//>     scf.for %arg0 = %c-100_i8 to %c100_i8 step %c100_i8  : i8 {
//>       "t.twice"(%arg0) : (i8) -> ()
//>     }
//>     return
//>   }
//> }

// -----
func.func @grids(%n: index, %t: tensor<4xf32>) -> tensor<4xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i, %j) = (%c0, %c0) to (%c1, %n) step (%c1, %c1) {
    scf.parallel (%k) = (%c1) to (%n) step (%c1) {
      "t.use"(%i, %j, %k) : (index, index, index) -> ()
    }
  }
  %r = scf.forall (%i, %j) = (%c1, 3) to (%n, 4) step (%c1, 1) shared_outs(%o = %t) -> tensor<4xf32> {
    "t.use"(%i, %j, %o) : (index, index, tensor<4xf32>) -> ()
  }
  scf.forall (%i) in (%c1) {
    "t.once"(%i) : (index) -> ()
  }
  return %r : tensor<4xf32>
}
//> module {
//>   func.func @grids(%arg0: index, %arg1: tensor<4xf32>) -> tensor<4xf32> {
//>     %c3 = arith.constant 3 : index
//>     %c0 = arith.constant 0 : index
//>     %c1 = arith.constant 1 : index
//>     scf.parallel (%arg2, %arg3) = (%c0, %c1) to (%arg0, %arg0) step (%c1, %c1) {
//>       "t.use"(%c0, %arg2, %arg3) : (index, index, index) -> ()
//>       scf.reduce
//>     }
//>     scf.forall (%arg2) = (1) to (%arg0) step (1) {
//>       "t.use"(%arg2, %c3, %arg1) : (index, index, tensor<4xf32>) -> ()
//>     }
//>     "t.once"(%c0) : (index) -> ()
//>     return %arg1 : tensor<4xf32>
//>   }
//> }

// -----
func.func @reordered(%x: i32, %y: i64) -> (i64, i32) {
  %r:2 = scf.while (%a = %x, %b = %y) : (i32, i64) -> (i64, i32) {
    %go = arith.cmpi slt, %a, %x : i32
    scf.condition(%go) %b, %a : i64, i32
  } do {
  ^bb0(%b: i64, %a: i32):
    %stop = arith.cmpi sge, %a, %x : i32
    %v:2 = "t.step"(%a, %b, %stop) : (i32, i64, i1) -> (i32, i64)
    scf.yield %v#0, %v#1 : i32, i64
  }
  return %r#0, %r#1 : i64, i32
}
//> module {
//>   func.func @reordered(%arg0: i32, %arg1: i64) -> (i64, i32) {
//>     %false = arith.constant false
//>     %0:2 = scf.while (%arg2 = %arg0, %arg3 = %arg1) : (i32, i64) -> (i32, i64) {
//>       %1 = arith.cmpi slt, %arg2, %arg0 : i32
//>       scf.condition(%1) %arg2, %arg3 : i32, i64
//>     } do {
//>     ^bb0(%arg2: i32, %arg3: i64):
//>       %1:2 = "t.step"(%arg2, %arg3, %false) : (i32, i64, i1) -> (i32, i64)
//>       scf.yield %1#0, %1#1 : i32, i64
//>     }
//>     return %0#1, %0#0 : i64, i32
//>   }
//> }

// -----
func.func @guarded() -> i32 {
  %r = scf.while : () -> i32 {
    %v:3 = "t.poll"() : () -> (i1, i32, f32)
    %next = scf.if %v#0 -> i32 {
      %w = "t.work"(%v#2) : (f32) -> i32
      scf.yield %w : i32
    } else {
      scf.yield %v#1 : i32
    }
    scf.condition(%v#0) %next : i32
  } do {
  ^bb0(%a: i32):
    "t.use"(%a) : (i32) -> ()
    scf.yield
  }
  return %r : i32
}
//> module {
//>   func.func @guarded() -> i32 {
//>     %0:2 = scf.while : () -> (i32, f32) {
//>       %1:3 = "t.poll"() : () -> (i1, i32, f32)
//>       scf.condition(%1#0) %1#1, %1#2 : i32, f32
//>     } do {
//>     ^bb0(%arg0: i32, %arg1: f32):
//>       %1 = "t.work"(%arg1) : (f32) -> i32
//>       "t.use"(%1) : (i32) -> ()
//>       scf.yield
//>     }
//>     return %0#0 : i32
//>   }
//> }

// -----
func.func @regions(%c: i1) -> i32 {
  %c3 = arith.constant 3 : index
  %r = scf.index_switch %c3 -> i32
  case 3 {
    %e = scf.execute_region -> i32 {
      cf.cond_br %c, ^a, ^b
    ^a:
      %a = "t.a"() : () -> i32
      scf.yield %a : i32
    ^b:
      %b = "t.b"() : () -> i32
      scf.yield %b : i32
    }
    scf.yield %e : i32
  }
  default {
    %d = "t.never"() : () -> i32
    scf.yield %d : i32
  }
  return %r : i32
}
//> module {
//>   func.func @regions(%arg0: i1) -> i32 {
//>     cf.cond_br %arg0, ^bb1, ^bb2
//>   ^bb1:  // pred: ^bb0
//>     %0 = "t.a"() : () -> i32
//>     cf.br ^bb3(%0 : i32)
//>   ^bb2:  // pred: ^bb0
//>     %1 = "t.b"() : () -> i32
//>     cf.br ^bb3(%1 : i32)
//>   ^bb3(%2: i32):  // 2 preds: ^bb1, ^bb2
//>     return %2 : i32
//>   }
//> }
