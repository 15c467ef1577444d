// TEST: opt --lower-affine

func.func @extremes(%i: index, %j: index) -> index {
  %0 = affine.max affine_map<(d0)[s0] -> (d0 * 2, s0 mod 3)>(%i)[%j]
  return %0 : index
}
//> module {
//>   func.func @extremes(%arg0: index, %arg1: index) -> index {
//>     %c2 = arith.constant 2 : index
//>     %0 = arith.muli %arg0, %c2 overflow<nsw> : index
//>     %c3 = arith.constant 3 : index
//>     %1 = arith.remsi %arg1, %c3 : index
//>     %c0 = arith.constant 0 : index
//>     %2 = arith.cmpi slt, %1, %c0 : index
//>     %3 = arith.addi %1, %c3 : index
//>     %4 = arith.select %2, %3, %1 : index
//>     %5 = arith.maxsi %0, %4 : index
//>     return %5 : index
//>   }
//> }

// -----

func.func @by_zero(%i: index) -> index {
  %0 = affine.apply affine_map<(d0) -> (d0 floordiv 0)>(%i)  // error: divides by 0
  return %0 : index
}
