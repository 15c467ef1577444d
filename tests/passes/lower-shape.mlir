// TEST: opt --convert-shape-constraints
func.func @assumed(%a: tensor<?xindex>, %b: tensor<?xindex>, %holds: i1) -> index {
  %equal = shape.cstr_eq %a, %b : tensor<?xindex>, tensor<?xindex>
  %required = shape.cstr_require %holds, "it holds"
  %both = shape.assuming_all %equal, %required
  %rank = shape.assuming %both -> (index) {
    %0 = shape.rank %a : tensor<?xindex> -> index
    shape.assuming_yield %0 : index
  }
  return %rank : index
}
//> module {
//>   func.func @assumed(%arg0: tensor<?xindex>, %arg1: tensor<?xindex>, %arg2: i1) -> index {
//>     %0 = shape.shape_eq %arg0, %arg1 : tensor<?xindex>, tensor<?xindex>
//>     cf.assert %0, "required equal shapes"
//>     cf.assert %arg2, "it holds"
//>     %1 = shape.rank %arg0 : tensor<?xindex> -> index
//>     return %1 : index
//>   }
//> }

// -----
// TEST: opt --shape-to-shape-lowering --convert-shape-to-std
// What may be an error is left alone.
func.func @counts(%a: tensor<?xindex>, %b: !shape.shape) -> (index, !shape.size) {
  %0 = shape.num_elements %a : tensor<?xindex> -> index
  %1 = shape.num_elements %b : !shape.shape -> !shape.size
  return %0, %1 : index, !shape.size
}
//> module {
//>   func.func @counts(%arg0: tensor<?xindex>, %arg1: !shape.shape) -> (index, !shape.size) {
//>     %c1 = arith.constant 1 : index
//>     %c0 = arith.constant 0 : index
//>     %c1_0 = arith.constant 1 : index
//>     %dim = tensor.dim %arg0, %c0 : tensor<?xindex>
//>     %0 = scf.for %arg2 = %c0 to %dim step %c1_0 iter_args(%arg3 = %c1) -> (index) {
//>       %extracted = tensor.extract %arg0[%arg2] : tensor<?xindex>
//>       %2 = arith.muli %extracted, %arg3 : index
//>       scf.yield %2 : index
//>     }
//>     %c1_1 = shape.const_size 1
//>     %1 = shape.reduce(%arg1, %c1_1) : !shape.shape -> !shape.size {
//>     ^bb0(%arg2: index, %arg3: !shape.size, %arg4: !shape.size):
//>       %2 = shape.mul %arg3, %arg4 : !shape.size, !shape.size -> !shape.size
//>       shape.yield %2 : !shape.size
//>     }
//>     return %0, %1 : index, !shape.size
//>   }
//> }

// -----
// TEST: opt --canonicalize
func.func @folds() -> (!shape.shape, !shape.size) {
  %a = shape.const_shape [6, 1] : !shape.shape
  %b = shape.const_shape [2, 1, 5] : !shape.shape
  %both = shape.broadcast %a, %b : !shape.shape, !shape.shape -> !shape.shape
  %count = shape.num_elements %both : !shape.shape -> !shape.size
  %divisor = shape.const_size -7
  %quotient = shape.div %count, %divisor : !shape.size, !shape.size -> !shape.size
  return %both, %quotient : !shape.shape, !shape.size
}
//> module {
//>   func.func @folds() -> (!shape.shape, !shape.size) {
//>     %0 = shape.const_shape [2, 6, 5] : !shape.shape
//>     %c-9 = shape.const_size -9
//>     return %0, %c-9 : !shape.shape, !shape.size
//>   }
//> }
