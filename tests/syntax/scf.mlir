// TEST: roundtrip
func.func @counted(%arg0: index, %arg1: i16, %arg2: f32) {
  scf.for %arg3 = %arg0 to %arg0 step %arg0 {
  } {note}
  %0 = scf.for unsigned %arg3 = %arg1 to %arg1 step %arg1 iter_args(%arg4 = %arg2) -> (f32)  : i16 {
    scf.yield %arg4 : f32
  }
  return
}

// -----
func.func @choices(%arg0: i1, %arg1: index) {
  scf.if %arg0 {
  }
  %0 = scf.if %arg0 -> (index) {
    scf.yield %arg1 : index
  } else {
    scf.yield %arg1 : index
  } {note}
  %1:2 = scf.index_switch %arg1 {note} -> index, i1
  case -4 {
    scf.yield %0, %arg0 : index, i1
  }
  default {
    scf.yield %arg1, %arg0 : index, i1
  }
  %2 = scf.execute_region -> index no_inline {
    cf.cond_br %arg0, ^bb1, ^bb2
  ^bb1:
    scf.yield %0 : index
  ^bb2:
    scf.yield %arg1 : index
  }
  return
}

// -----
func.func @repeated(%arg0: i1, %arg1: index) {
  %0 = scf.while (%arg2 = %arg1) : (index) -> i1 {
    scf.condition(%arg0) %arg0 : i1
  } do {
  ^bb0(%arg2: i1):
    scf.yield %arg1 : index
  } attributes {note}
  return
}

// -----
func.func @grids(%arg0: index, %arg1: f32, %arg2: tensor<4xf32>) {
  %0:2 = scf.parallel (%arg3, %arg4) = (%arg0, %arg0) to (%arg0, %arg0) step (%arg0, %arg0) init (%arg0, %arg1) -> (index, f32) {
    scf.reduce(%arg3, %arg1 : index, f32) {
    ^bb0(%arg5: index, %arg6: index):
      scf.reduce.return %arg5 : index
    }, {
    ^bb0(%arg5: f32, %arg6: f32):
      scf.reduce.return %arg6 : f32
    }
  }
  scf.forall (%arg3, %arg4) in (%arg0, 4) {
  }
  %1 = scf.forall (%arg3) = (-2) to (%arg0) step (3) shared_outs(%arg4 = %arg2) -> (tensor<4xf32>) {
    scf.forall.in_parallel {
    }
  }
  return
}
