// TEST: opt --allow-unregistered-dialect
"my.op"() {a = 256 : i8} : () -> () // error: does not fit in 'i8'
// -----
"my.op"() {a = -1 : ui8} : () -> () // error: does not fit in 'ui8'
// -----
"my.op"() {a = 1 : f32} : () -> () // error: needs a decimal point
// -----
"my.op"() {a = dense<[1, 2]> : tensor<3xi8>} : () -> () // error: the shape [2], which does not fit
// -----
"my.op"() {a = dense<[[1], 2]> : tensor<2x1xi8>} : () -> () // error: shape differs
// -----
"my.op"() {a = dense<"0x010203"> : tensor<2xi16>} : () -> () // error: the data is 3 bytes long
// -----
"my.op"() {a = sparse<[[2]], [1]> : tensor<2xi8>} : () -> () // error: is outside
// -----
"my.op"() {a, a} : () -> () // error: in this dictionary twice
// -----
"my.op"() {a = "\q"} : () -> () // error: unknown escape
// -----
"my.op"() {a = #missing} : () -> () // error: not defined above
// -----
"my.op"() : () -> () loc(#never) // error: never defined
// -----
#m = affine_map<(i, j) -> (i * j)> // error: not affine
// -----
!t = vector<0xf32> // error: at least 1
// -----
!t = i16777216 // error: at most 16777215 bits
// -----
!t = memref<2x2xf32, strided<[1]>> // error: its layout has rank 1
// -----
!t = tensor<2xtensor<i1>> // error: a tensor cannot hold
// -----
"my.op"() : () -> () // error: a non-breaking space (U+00A0)
// -----
"my.op"() {a = “x”} : () -> () // error: a curly quote
// -----
"my.use"(%x) : (i1) -> () // error: '%x' is not defined
// -----
%x = "my.op"() : () -> i1
%x = "my.op"() : () -> i1 // error: '%x' is defined twice
// -----
%x = "my.op"() : () -> i1
"my.use"(%x) : (i8) -> () // error: used as 'i8' here, but has the type 'i1'
// -----
%x:2 = "my.op"() : () -> (i1, i1)
"my.use"(%x#2) : (i1) -> () // error: has no #2
// -----
%x, %y = "my.op"() : () -> i1 // error: has 1 result here, but is given 2 names
// -----
%x = "my.op"() : () -> i1
func.func @f() -> i1 {
  return %x : i1 // error: not visible from here
}
// -----
func.func @f() {
  "my.br"()[^nowhere] : () -> () // error: no block '^nowhere'
}
// -----
func.func @f() {
  "my.use"(%x) : (i1) -> () // error: not defined on every path
  %x = "my.op"() : () -> i1
  return
}
// -----
func.func @f() -> i1 {
  "my.br"()[^a, ^b] : () -> ()
^a:
  %x = "my.op"()[^b] : () -> i1
^b:
  return %x : i1 // error: not defined on every path
}
// -----
func.func @f() {
  return // error: must be the last op
  return
}
// -----
func.func @f(%x: i8) {
  arith.addi %x, %x : i8 // error: is not a terminator
}
// -----
// A valid op must not vouch for a later one that only resembles it.
func.func @f(%x: i8, %y: i1) {
  "arith.addi"(%x, %x) : (i8, i8) -> i8
  "arith.addi"(%x, %y) : (i8, i1) -> i8 // error: needs 'rhs' to be 'i8', not 'i1'
  return
}
// -----
"arith.addi"() : () -> i8 // error: needs 2 operands, but has 0
// -----
"arith.constant"() : () -> i8 // error: needs the attribute 'value'
// -----
"arith.adi"() : () -> () // error: Terrace has no op 'arith.adi'
// -----
module attributes {plain} {} // error: 'plain' has none
// -----
// TEST: opt
"my.op"() : () -> () // error: Terrace has no dialect 'my'
