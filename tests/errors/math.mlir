// TEST: opt
func.func @f(%a: i32) {
  %0 = math.sqrt %a : i32  // error: a float
  return
}

// -----
func.func @f(%a: vector<2xf32>, %n: i32) {
  %0 = math.fpowi %a, %n : vector<2xf32>, i32  // error: to have one shape
  return
}
