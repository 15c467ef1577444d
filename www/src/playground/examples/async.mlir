// Two tasks square a number each, and a third waits for both.
// async-to-async-runtime makes a coroutine of every task.
func.func @main() {
  %three = arith.constant 3.0 : f32
  %four = arith.constant 4.0 : f32
  %a_done, %a = async.execute -> !async.value<f32> {
    %square = arith.mulf %three, %three : f32
    async.yield %square : f32
  }
  %b_done, %b = async.execute -> !async.value<f32> {
    %square = arith.mulf %four, %four : f32
    async.yield %square : f32
  }
  %c_done, %c = async.execute(
    %a as %x: !async.value<f32>,
    %b as %y: !async.value<f32>
  ) -> !async.value<f32> {
    %sum = arith.addf %x, %y : f32
    %root = math.sqrt %sum : f32
    async.yield %root : f32
  }
  %length = async.await %c : !async.value<f32>
  vector.print str "the hypotenuse is "
  vector.print %length : f32
  return
}
//> the hypotenuse is 5
