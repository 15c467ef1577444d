// TEST: opt --sccp --allow-unregistered-dialect
// A value stays constant round a loop, because the path that would change it never runs.
func.func @branches(%again: i1) -> i32 {
  %one = arith.constant 1 : i32
  cf.br ^head(%one : i32)
^head(%x: i32):
  cf.switch %x : i32, [default: ^grow, 1: ^tail(%x : i32)]
^grow:
  %twice = arith.addi %x, %x : i32
  cf.br ^tail(%twice : i32)
^tail(%y: i32):
  cf.cond_br %again, ^head(%y : i32), ^exit
^exit:
  return %y : i32
}
//> module {
//>   func.func @branches(%arg0: i1) -> i32 {
//>     %c1_i32 = arith.constant 1 : i32
//>     cf.br ^bb1(%c1_i32 : i32)
//>   ^bb1(%0: i32):  // 2 preds: ^bb0, ^bb3
//>     cf.switch %c1_i32 : i32, [
//>       default: ^bb2,
//>       1: ^bb3(%c1_i32 : i32)
//>     ]
//>   ^bb2:  // pred: ^bb1
//>     %1 = arith.addi %c1_i32, %c1_i32 : i32
//>     cf.br ^bb3(%1 : i32)
//>   ^bb3(%2: i32):  // 2 preds: ^bb1, ^bb2
//>     cf.cond_br %arg0, ^bb1(%c1_i32 : i32), ^bb4
//>   ^bb4:  // pred: ^bb3
//>     return %c1_i32 : i32
//>   }
//> }

// -----
// A loop that runs once gives what it yields. One that may not run could give its first value instead.
func.func @regions(%n: index, %x: i32) -> (i32, i32, i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %two = arith.constant 2 : i32
  %once = scf.for %i = %c0 to %c1 step %c1 iter_args(%a = %two) -> i32 {
    %b = arith.muli %a, %a : i32
    scf.yield %b : i32
  }
  %maybe = scf.for %i = %c0 to %n step %c1 iter_args(%a = %two) -> i32 {
    scf.yield %once : i32
  }
  %picked = scf.index_switch %c1 -> i32 case 1 { scf.yield %two : i32 } default { scf.yield %x : i32 }
  return %once, %maybe, %picked : i32, i32, i32
}
//> module {
//>   func.func @regions(%arg0: index, %arg1: i32) -> (i32, i32, i32) {
//>     %c4_i32 = arith.constant 4 : i32
//>     %c2_i32 = arith.constant 2 : i32
//>     %c1 = arith.constant 1 : index
//>     %c0 = arith.constant 0 : index
//>     %0 = scf.for %arg2 = %c0 to %arg0 step %c1 iter_args(%arg3 = %c2_i32) -> (i32) {
//>       scf.yield %c4_i32 : i32
//>     }
//>     return %c4_i32, %0, %c2_i32 : i32, i32, i32
//>   }
//> }

// -----
// Only a private function whose address is not taken knows its arguments, and a weak one may be replaced.
func.func private @known(%x: i32) -> i32 { return %x : i32 }
func.func private @taken(%x: i32) -> i32 { return %x : i32 }
llvm.func weak @weak() -> i32 {
  %zero = llvm.mlir.constant(0 : i32) : i32
  llvm.return %zero : i32
}
func.func @calls() -> (i32, i32, i32) {
  %five = arith.constant 5 : i32
  %a = call @known(%five) : (i32) -> i32
  %b = call @taken(%five) : (i32) -> i32
  %c = llvm.call @weak() : () -> i32
  "my.keep"() {function = @taken} : () -> ()
  return %a, %b, %c : i32, i32, i32
}
//> module {
//>   func.func private @known(%arg0: i32) -> i32 {
//>     %c5_i32 = arith.constant 5 : i32
//>     return %c5_i32 : i32
//>   }
//>   func.func private @taken(%arg0: i32) -> i32 {
//>     return %arg0 : i32
//>   }
//>   llvm.func weak @weak() -> i32 {
//>     %0 = llvm.mlir.constant(0 : i32) : i32
//>     llvm.return %0 : i32
//>   }
//>   func.func @calls() -> (i32, i32, i32) {
//>     %c5_i32 = arith.constant 5 : i32
//>     %0 = call @known(%c5_i32) : (i32) -> i32
//>     %1 = call @taken(%c5_i32) : (i32) -> i32
//>     %2 = llvm.call @weak() : () -> i32
//>     "my.keep"() {function = @taken} : () -> ()
//>     return %c5_i32, %1, %2 : i32, i32, i32
//>   }
//> }

// -----
// A reduction is not a value that a loop carries.
func.func @parallel(%n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i32
  %sum = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%one) -> i32 {
    scf.reduce(%one : i32) {
    ^bb0(%a: i32, %b: i32):
      %c = arith.addi %a, %b : i32
      scf.reduce.return %c : i32
    }
  }
  return %sum : i32
}
//> module {
//>   func.func @parallel(%arg0: index) -> i32 {
//>     %c1_i32 = arith.constant 1 : i32
//>     %c1 = arith.constant 1 : index
//>     %c0 = arith.constant 0 : index
//>     %0 = scf.parallel (%arg1) = (%c0) to (%arg0) step (%c1) init (%c1_i32) -> i32 {
//>       scf.reduce(%c1_i32 : i32) {
//>       ^bb0(%arg2: i32, %arg3: i32):
//>         %1 = arith.addi %arg2, %arg3 : i32
//>         scf.reduce.return %1 : i32
//>       }
//>     }
//>     return %0 : i32
//>   }
//> }
