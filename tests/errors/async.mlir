// TEST: opt
func.func @f(%x: f32) {
  %token, %value = async.execute -> !async.value<i32> { // error: needs the yielded values to be
    async.yield %x : f32
  }
  return
}

// -----
func.func @f(%value: !async.value<i8>) {
  %x = "async.await"(%value) : (!async.value<i8>) -> i16 // error: needs its results to be
  return
}

// -----
async.func private @f() -> i32 // error: needs to return a token, async values

// -----
async.func @f(%x: i8) -> !async.value<i16> {
  return %x : i8 // error: to match its function's results
}

// -----
func.func private @plain() -> !async.token
func.func @f() {
  %token = async.call @plain() : () -> !async.token // error: is not a 'async.func'
  return
}

// -----
func.func @f(%token: !async.token) {
  async.runtime.drop_ref %token {count = 0 : i64} : !async.token // error: needs a count above 0
  return
}

// -----
// TEST: opt --convert-async-to-llvm
func.func @f(%token: !async.token) {
  async.await %token : !async.token // error: must be lowered to the async runtime first
  return
}

// -----
// TEST: opt --async-to-async-runtime
func.func @f(%token: !async.token) {
  %done = async.execute {
    affine.for %i = 0 to 2 {
      async.await %token : !async.token // error: from inside 'affine.for'
    }
    async.yield
  }
  return
}
