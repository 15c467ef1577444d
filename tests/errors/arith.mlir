// TEST: opt
func.func @f() {
  %0 = arith.constant 1 : ui8  // error: needs a signless integer type
  return
}

// -----
func.func @f() {
  %0 = arith.constant "text" : i32  // error: needs an integer, a float
  return
}

// -----
func.func @f() {
  %0 = arith.constant dense<[1, 2]> : vector<[2]xi8>  // error: all elements of a scalable vector
  return
}

// -----
func.func @f(%a: f32) {
  %0 = arith.addi %a, %a : f32  // error: signless integer or index
  return
}

// -----
func.func @f(%a: i8) {
  %0 = arith.cmpi less, %a, %a : i8  // error: one of: eq, ne
  return
}

// -----
func.func @f(%a: i16) {
  %0 = arith.extsi %a : i16 to i8  // error: must be wider
  return
}

// -----
func.func @f(%a: f16) {
  %0 = arith.truncf %a : f16 to bf16  // error: must be narrower
  return
}

// -----
func.func @f(%a: f16) {
  %0 = arith.bitcast %a : f16 to i32  // error: same number of bits
  return
}

// -----
func.func @f(%a: i32) {
  %0 = arith.index_cast %a : i32 to i64  // error: one must be index
  return
}

// -----
func.func @f(%a: tensor<3xi8>) {
  %0 = arith.extui %a : tensor<3xi8> to tensor<?xi16>  // error: only the element type may change
  return
}

// -----
func.func @f(%c: tensor<?xi1>, %a: tensor<3xi8>) {
  %0 = arith.select %c, %a, %a : tensor<?xi1>, tensor<3xi8>  // error: needs its condition to be i1
  return
}
