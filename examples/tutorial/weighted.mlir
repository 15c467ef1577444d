func.func private @mirrored_product(%a: !arr.array<4>, %b: !arr.array<4>) -> !arr.array<4> {
  %left = arr.reverse %a : !arr.array<4>
  %right = arr.reverse %b : !arr.array<4>
  %product = arr.mul %left, %right : !arr.array<4>
  return %product : !arr.array<4>
}

func.func @weighted(%values: memref<?xf64>, %weights: memref<?xf64>) -> f64 {
  %token, %pending = async.execute -> !async.value<!arr.array<4>> {
    %read = arr.read %weights : !arr.array<4>
    async.yield %read : !arr.array<4>
  }
  %a = arr.read %values : !arr.array<4>
  %b = async.await %pending : !async.value<!arr.array<4>>
  %ones = arr.fill(1.0) : !arr.array<4>
  %same = arr.mul %ones, %a : !arr.array<4>
  %mirrored = call @mirrored_product(%same, %b) : (!arr.array<4>, !arr.array<4>) -> !arr.array<4>
  %product = arr.reverse %mirrored : !arr.array<4>
  %sum = arr.sum %product : !arr.array<4>
  return %sum : f64
}
