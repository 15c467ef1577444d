// TEST: opt --convert-scf-to-cf
func.func @counted(%n: i8, %c: i1) -> i8 {
  %sum = scf.for unsigned %i = %n to %n step %n iter_args(%acc = %n) -> i8 : i8 {
    %next = scf.if %c -> i8 {
      scf.yield %i : i8
    } else {
      scf.yield %acc : i8
    }
    scf.yield %next : i8
  }
  return %sum : i8
}
//> module {
//>   func.func @counted(%arg0: i8, %arg1: i1) -> i8 {
//>     cf.br ^bb1(%arg0, %arg0 : i8, i8)
//>   ^bb1(%0: i8, %1: i8):  // 2 preds: ^bb0, ^bb6
//>     %2 = arith.cmpi ult, %0, %arg0 : i8
//>     cf.cond_br %2, ^bb2, ^bb7
//>   ^bb2:  // pred: ^bb1
//>     cf.cond_br %arg1, ^bb3, ^bb4
//>   ^bb3:  // pred: ^bb2
//>     cf.br ^bb5(%0 : i8)
//>   ^bb4:  // pred: ^bb2
//>     cf.br ^bb5(%1 : i8)
//>   ^bb5(%3: i8):  // 2 preds: ^bb3, ^bb4
//>     cf.br ^bb6
//>   ^bb6:  // pred: ^bb5
//>     %4 = arith.addi %0, %arg0 : i8
//>     cf.br ^bb1(%4, %3 : i8, i8)
//>   ^bb7:  // pred: ^bb1
//>     return %1 : i8
//>   }
//> }

// -----
// A second region that only forwards needs no block.
func.func @repeated(%n: i32, %c: i1) -> i32 {
  %a = scf.while (%x = %n) : (i32) -> i32 {
    scf.condition(%c) %x : i32
  } do {
  ^bb0(%y: i32):
    scf.yield %y : i32
  }
  %b = scf.while (%x = %a) : (i32) -> i32 {
    scf.condition(%c) %x : i32
  } do {
  ^bb0(%y: i32):
    scf.yield %n : i32
  }
  return %b : i32
}
//> module {
//>   func.func @repeated(%arg0: i32, %arg1: i1) -> i32 {
//>     cf.br ^bb1(%arg0 : i32)
//>   ^bb1(%0: i32):  // 2 preds: ^bb0, ^bb1
//>     cf.cond_br %arg1, ^bb1(%0 : i32), ^bb2
//>   ^bb2:  // pred: ^bb1
//>     cf.br ^bb3(%0 : i32)
//>   ^bb3(%1: i32):  // 2 preds: ^bb2, ^bb4
//>     cf.cond_br %arg1, ^bb4(%1 : i32), ^bb5
//>   ^bb4(%2: i32):  // pred: ^bb3
//>     cf.br ^bb3(%arg0 : i32)
//>   ^bb5:  // pred: ^bb3
//>     return %1 : i32
//>   }
//> }

// -----
// A case may need all 64 bits.
func.func @chosen(%n: index, %c: i1) -> index {
  %r = scf.index_switch %n -> index
  case 4294967297 {
    %e = scf.execute_region -> index {
      cf.cond_br %c, ^a, ^b
    ^a:
      scf.yield %n : index
    ^b:
      %twice = arith.addi %n, %n : index
      scf.yield %twice : index
    }
    scf.yield %e : index
  }
  default {
    scf.yield %n : index
  }
  return %r : index
}
//> module {
//>   func.func @chosen(%arg0: index, %arg1: i1) -> index {
//>     %0 = arith.index_cast %arg0 : index to i64
//>     cf.switch %0 : i64, [
//>       default: ^bb6,
//>       4294967297: ^bb1
//>     ]
//>   ^bb1:  // pred: ^bb0
//>     cf.br ^bb2
//>   ^bb2:  // pred: ^bb1
//>     cf.cond_br %arg1, ^bb3, ^bb4
//>   ^bb3:  // pred: ^bb2
//>     cf.br ^bb5(%arg0 : index)
//>   ^bb4:  // pred: ^bb2
//>     %1 = arith.addi %arg0, %arg0 : index
//>     cf.br ^bb5(%1 : index)
//>   ^bb5(%2: index):  // 2 preds: ^bb3, ^bb4
//>     cf.br ^bb7(%2 : index)
//>   ^bb6:  // pred: ^bb0
//>     cf.br ^bb7(%arg0 : index)
//>   ^bb7(%3: index):  // 2 preds: ^bb5, ^bb6
//>     return %3 : index
//>   }
//> }

// -----
func.func @reduced(%n: index) -> index {
  %r = scf.parallel (%i, %j) = (%n, %n) to (%n, %n) step (%n, %n) init (%n) -> index {
    scf.reduce(%j : index) {
    ^bb0(%a: index, %b: index):
      %d = arith.subi %a, %b : index
      scf.reduce.return %d : index
    }
  }
  return %r : index
}
//> module {
//>   func.func @reduced(%arg0: index) -> index {
//>     cf.br ^bb1(%arg0, %arg0 : index, index)
//>   ^bb1(%0: index, %1: index):  // 2 preds: ^bb0, ^bb5
//>     %2 = arith.cmpi slt, %0, %arg0 : index
//>     cf.cond_br %2, ^bb2, ^bb6
//>   ^bb2:  // pred: ^bb1
//>     cf.br ^bb3(%arg0, %1 : index, index)
//>   ^bb3(%3: index, %4: index):  // 2 preds: ^bb2, ^bb4
//>     %5 = arith.cmpi slt, %3, %arg0 : index
//>     cf.cond_br %5, ^bb4, ^bb5
//>   ^bb4:  // pred: ^bb3
//>     %6 = arith.subi %4, %3 : index
//>     %7 = arith.addi %3, %arg0 : index
//>     cf.br ^bb3(%7, %6 : index, index)
//>   ^bb5:  // pred: ^bb3
//>     %8 = arith.addi %0, %arg0 : index
//>     cf.br ^bb1(%8, %4 : index, index)
//>   ^bb6:  // pred: ^bb1
//>     return %1 : index
//>   }
//> }

// -----
// A scope cannot hold branches, so it is lowered too.
func.func @scoped(%c: i1) {
  memref.alloca_scope {
    scf.if %c {
      %cell = memref.alloca() : memref<i32>
    }
  }
  return
}
//> module {
//>   func.func @scoped(%arg0: i1) {
//>     %0 = llvm.intr.stacksave : !llvm.ptr
//>     cf.cond_br %arg0, ^bb1, ^bb2
//>   ^bb1:  // pred: ^bb0
//>     %alloca = memref.alloca() : memref<i32>
//>     cf.br ^bb2
//>   ^bb2:  // 2 preds: ^bb0, ^bb1
//>     llvm.intr.stackrestore %0 : !llvm.ptr
//>     return
//>   }
//> }

// -----
func.func @shared(%t: tensor<4xf32>) {
  %r = scf.forall (%i) in (4) shared_outs(%o = %t) -> tensor<4xf32> { // error: must be bufferized
  }
  return
}

// -----
%c = arith.constant true
scf.if %c { // error: cannot become branches inside 'builtin.module'
}
