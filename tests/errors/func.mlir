// TEST: opt
func.func @f() // error: cannot be public
// -----
func.func @f() -> i32 {
  return // error: returns (), but its function's results are (i32)
}
// -----
func.func @main() {
  call @mian() : () -> () // error: '@mian', which is not defined
  return
}
// -----
func.func @f(%x: i32) {
  call @f() : () -> () // error: its callee has '(i32) -> ()'
  return
}
// -----
func.func private @f()
func.func private @f() // error: defined twice
// -----
func.func @f(%x: i32, f32) { // error: either all arguments have names
  return
}
// -----
func.func private @f(i32 {plain}) // error: 'plain' has none
// -----
func.func @f() {
  %f = constant @f : () -> i32 // error: its function has '() -> ()'
  return
}
