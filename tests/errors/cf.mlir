// TEST: opt
func.func @f(%c: i1, %x: i32) {
  cf.br ^next(%x : i32) // error: passes (i32) to successor #0, which takes (i1)
^next(%y: i1):
  return
}

// -----
func.func @f(%c: i1, %x: i32) {
  cf.cond_br %c weights([1, 2, 3]), ^next, ^next // error: has 2 successors, but 3 weights
^next:
  return
}

// -----
func.func @f(%c: i1, %x: i32) {
  cf.cond_br %c weights([0, 0]), ^next, ^next // error: at least one weight that is not zero
^next:
  return
}

// -----
func.func @f(%c: i1, %x: i32) {
  cf.switch %x : i32, [
    default: ^next,
    one: ^next // error: expected the integer of a case
  ]
^next:
  return
}

// -----
func.func @f(%c: i1, %x: i32) {
  cf.switch %x : i32, [default: ^next, 4: ^next(%x : i32)] // error: to successor #1
^next:
  return
}

// -----
func.func @f(%c: i1, %x: i32) {
  cf.switch %x : f32, [default: ^next] // error: needs 'flag' to be an integer
^next:
  return
}

// -----
func.func @f(%c: i1, %x: i32) {
  "cf.switch"(%x)[^next, ^next] <{case_operand_segments = array<i32: 0>, operandSegmentSizes = array<i32: 1, 0, 0>}> : (i32) -> () // error: has 0 case values, but 1 case block
^next:
  return
}

// -----
func.func @f(%c: i1, %x: i32) {
  "cf.switch"(%x)[^next, ^next] <{case_operand_segments = array<i32: 2>, operandSegmentSizes = array<i32: 1, 0, 0>}> : (i32) -> () // error: add up to its 0 case operands
^next:
  return
}

// -----
func.func @f(%c: i1, %x: i32) {
  "cf.switch"(%x)[^next, ^next] <{case_operand_segments = array<i32: 0>, case_values = dense<1> : vector<1xi8>, operandSegmentSizes = array<i32: 1, 0, 0>}> : (i32) -> () // error: dense constants of 'i32'
^next:
  return
}
