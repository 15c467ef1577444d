// TEST: opt
func.func @f(%c: i1, %n: index) {
  %r = scf.for %i = %n to %n step %n iter_args(%a = %n) -> index { // error: needs the yielded values to be (index)
    scf.yield %c : i1
  }
  return
}

// -----
func.func @f(%c: i1, %n: index) {
  %r:2 = scf.for %i = %n to %n step %n iter_args(%a = %n) -> (index, i1) { // error: has 1 initial value, but 2 types
  }
  return
}

// -----
func.func @f(%c: i1, %n: index) {
  "scf.for"(%n, %n, %n) ({ // error: the arguments of its body to be (index)
    scf.yield
  }) : (index, index, index) -> ()
  return
}

// -----
func.func @f(%c: i1, %n: index) {
  %r = scf.if %c -> index { // error: needs an 'else' branch
    scf.yield %n : index
  }
  return
}

// -----
func.func @f(%c: i1, %n: index) {
  scf.while : () -> () { // error: to end with 'scf.condition'
    scf.yield
  } do {
    scf.yield
  }
  return
}

// -----
func.func @f(%c: i1, %n: index) {
  scf.while : () -> () { // error: the values after its condition
    scf.condition(%c) %n : index
  } do {
    scf.yield
  }
  return
}

// -----
func.func @f(%c: i1, %n: index) {
  scf.execute_region { // error: has an empty region
  }
  return
}

// -----
func.func @f(%c: i1, %n: index) {
  %r = scf.execute_region -> index { // error: needs the yielded values
    cf.cond_br %c, ^a, ^b
^a:
    scf.yield %n : index
^b:
    scf.yield
  }
  return
}

// -----
func.func @f(%c: i1, %n: index) {
  scf.index_switch %n // error: has the case 2 twice
  case 2 {
    scf.yield
  }
  case 2 {
    scf.yield
  }
  default {
  }
  return
}

// -----
func.func @f(%c: i1, %n: index) {
  scf.parallel (%i, %j) = (%n, %n) to (%n) step (%n, %n) { // error: has 2 induction variables, but this list has 1 value
  }
  return
}

// -----
func.func @f(%c: i1, %n: index) {
  %down = arith.constant -1 : index
  scf.parallel (%i) = (%n) to (%n) step (%down) { // error: steps must be positive
  }
  return
}

// -----
func.func @f(%c: i1, %n: index) {
  %r = scf.parallel (%i) = (%n) to (%n) step (%n) init (%n) -> index { // error: has 1 result, but 0 reductions
  }
  return
}

// -----
func.func @f(%c: i1, %n: index) {
  %r = scf.parallel (%i) = (%n) to (%n) step (%n) init (%n) -> index {
    scf.reduce(%i : index) {
    ^bb0(%a: index, %b: index):
      scf.reduce.return %c : i1 // error: its region combines 'index'
    }
  }
  return
}

// -----
func.func @f(%c: i1, %n: index) {
  scf.forall (%i) in (4) {
    scf.forall.in_parallel { // error: can hold only ops that write into shared tensors
      %k = arith.constant 1 : index
    }
  }
  return
}

// -----
func.func @f(%c: i1, %n: index) {
  scf.forall (%i) in (4) { // error: device mappings
  } {mapping = [0]}
  return
}
