// TEST: roundtrip
async.func private @elsewhere(f32) -> (!async.token, !async.value<f32>)
async.func @twice(%arg0: f32) -> !async.value<f32> {
  %0:2 = call @elsewhere(%arg0) : (f32) -> (!async.token, !async.value<f32>)
  await %0#0 : !async.token
  %1 = await %0#1 : !async.value<f32>
  return %1 : f32
}
func.func @tasks(%arg0: !async.token, %arg1: !async.value<f32>, %arg2: index) {
  %token, %bodyResults:2 = async.execute [%arg0] (%arg1 as %arg3: !async.value<f32>) -> (!async.value<f32>, !async.value<index>) attributes {note} {
    async.yield %arg3, %arg2 : f32, index
  }
  %0 = async.create_group %arg2 : !async.group
  %1 = async.add_to_group %token, %0 : !async.token
  async.await_all %0
  return
}

// -----
func.func @coroutine(%arg0: f32) {
  %0 = async.coro.id
  %1 = async.coro.begin %0
  %2 = async.runtime.create : !async.value<f32>
  %3 = async.runtime.num_worker_threads : index
  %4 = async.runtime.create_group %3 : !async.group
  %5 = async.runtime.add_to_group %2, %4 : !async.value<f32>
  async.runtime.store %arg0, %2 : <f32>
  async.runtime.set_available %2 : !async.value<f32>
  async.runtime.set_error %2 : !async.value<f32>
  async.runtime.await %4 : !async.group
  %6 = async.runtime.is_error %4 : !async.group
  %7 = async.runtime.load %2 : <f32>
  async.runtime.add_ref %4 {count = 1 : i64} : !async.group
  async.runtime.drop_ref %4 {count = 2 : i64} : !async.group
  %8 = async.coro.save %1
  async.runtime.resume %1
  async.runtime.await_and_resume %4, %1 : !async.group
  async.coro.suspend %8, ^bb2, ^bb1, ^bb1
^bb1:
  async.coro.free %0, %1
  cf.br ^bb2
^bb2:
  async.coro.end %1
  return
}
