// TEST: opt --canonicalize --allow-unregistered-dialect
// The product only feeds itself. What an unknown branch passes is not known, so its target keeps its argument.
func.func @dead_cycle(%x: i32) {
  cf.br ^loop(%x, %x : i32, i32)
^loop(%live: i32, %dead: i32):
  %product = arith.muli %dead, %live : i32
  %go:2 = "t.step"(%live) : (i32) -> (i1, i32)
  cf.cond_br %go#0, ^loop(%go#1, %product : i32, i32), ^leave
^leave:
  "t.jump"(%x)[^out] : (i32) -> ()
^out(%unused: i32):
  return
^unreachable:
  "t.never"() : () -> ()
  cf.br ^unreachable
}
//> module {
//>   func.func @dead_cycle(%arg0: i32) {
//>     cf.br ^bb1(%arg0 : i32)
//>   ^bb1(%0: i32):  // 2 preds: ^bb0, ^bb1
//>     %1:2 = "t.step"(%0) : (i32) -> (i1, i32)
//>     cf.cond_br %1#0, ^bb1(%1#1 : i32), ^bb2
//>   ^bb2:  // pred: ^bb1
//>     "t.jump"(%arg0)[^bb3] : (i32) -> ()
//>   ^bb3(%2: i32):  // pred: ^bb2
//>     return
//>   }
//> }

// -----
// TEST: opt --canonicalize=region-simplify=aggressive --allow-unregistered-dialect
// Once the ends are one block, so are the blocks before them.
func.func @twins(%k: i32, %x: i32, %y: i32) {
  cf.switch %k : i32, [default: ^a, 1: ^b, 2: ^c]
^a:
  %0 = "t.test"(%x, %x) : (i32, i32) -> i1
  cf.cond_br %0, ^end_a, ^c
^b:
  %1 = "t.test"(%y, %y) : (i32, i32) -> i1
  cf.cond_br %1, ^end_b, ^c
^c:
  "t.other"() : () -> ()
  return
^end_a:
  return
^end_b:
  return
}
//> module {
//>   func.func @twins(%arg0: i32, %arg1: i32, %arg2: i32) {
//>     cf.switch %arg0 : i32, [
//>       default: ^bb1(%arg1 : i32),
//>       1: ^bb1(%arg2 : i32),
//>       2: ^bb2
//>     ]
//>   ^bb1(%0: i32):  // 2 preds: ^bb0, ^bb0
//>     %1 = "t.test"(%0, %0) : (i32, i32) -> i1
//>     cf.cond_br %1, ^bb3, ^bb2
//>   ^bb2:  // 2 preds: ^bb0, ^bb1
//>     "t.other"() : () -> ()
//>     return
//>   ^bb3:  // pred: ^bb1
//>     return
//>   }
//> }

// -----
func.func @redundant_argument(%c: i1, %x: i32, %y: i32) -> (i32, i32) {
  cf.cond_br %c, ^side, ^join(%x, %x : i32, i32)
^side:
  "t.work"() : () -> ()
  cf.br ^join(%x, %y : i32, i32)
^join(%same: i32, %differs: i32):
  return %same, %differs : i32, i32
}
//> module {
//>   func.func @redundant_argument(%arg0: i1, %arg1: i32, %arg2: i32) -> (i32, i32) {
//>     cf.cond_br %arg0, ^bb1, ^bb2(%arg1 : i32)
//>   ^bb1:  // pred: ^bb0
//>     "t.work"() : () -> ()
//>     cf.br ^bb2(%arg2 : i32)
//>   ^bb2(%0: i32):  // 2 preds: ^bb0, ^bb1
//>     return %arg1, %0 : i32, i32
//>   }
//> }
