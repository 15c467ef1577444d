// TEST: opt

func.func @f(%i: index) {
  %0 = affine.apply affine_map<(d0) -> (d0, d0)>(%i)  // error: one result, not 2
  return
}

// -----

func.func @f(%i: index) {
  %0 = affine.apply affine_map<(d0) -> (d0)>()[%i]  // error: has a map of 1 dimension
  return
}

// -----

func.func @f(%i: index) {
  %0 = affine.min affine_map<(d0)[s0] -> (d0, s0)>(%i)  // error: needs 2 operands
  return
}

// -----

func.func @f() {
  %0 = affine.max affine_map<() -> ()>()  // error: have a result
  return
}
