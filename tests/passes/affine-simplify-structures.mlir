// TEST: opt --affine-simplify-structures
func.func @maps(%x: index) -> (index, index) {
  %less = affine.apply affine_map<(d0) -> (d0 - (d0 + 1))>(%x)
  %minus = arith.constant -3 : index
  %rest = affine.apply affine_map<(d0) -> (d0 mod 3)>(%minus)
  return %less, %rest : index, index
}
//> module {
//>   func.func @maps(%arg0: index) -> (index, index) {
//>     %c-1 = arith.constant -1 : index
//>     %c-3 = arith.constant -3 : index
//>     %c0 = arith.constant 0 : index
//>     return %c-1, %c0 : index, index
//>   }
//> }

// -----
// The first two sets have rational points but no integer ones, the third has all, and the fourth says some things twice.
func.func @sets(%x: index, %y: index) {
  affine.if affine_set<(i, j) : (6 * i + 9 * j - 4 == 0)>(%x, %y) { vector.print str "never" }
  affine.if affine_set<(i) : (i mod 6 - 1 == 0, i - 2 >= 0, 6 - i >= 0)>(%x) {
    vector.print str "never"
  } else {
    vector.print str "otherwise"
  }
  affine.if affine_set<(i) : (i - i + 4 >= 0)>(%x) { vector.print str "always" }
  affine.if affine_set<(i, j) : (i - 1 >= 0, 3 * i - 7 >= 0, i mod 6 - 1 == 0, 7 - i >= 0)>(%x, %y) {
    vector.print str "seven"
  }
  return
}
//> #set = affine_set<()[s0] : (s0 - 3 >= 0, s0 mod 6 - 1 == 0, -s0 + 7 >= 0)>
//> module {
//>   func.func @sets(%arg0: index, %arg1: index) {
//>     vector.print str "otherwise"
//>     vector.print str "always"
//>     affine.if #set()[%arg0] {
//>       vector.print str "seven"
//>     }
//>     return
//>   }
//> }
