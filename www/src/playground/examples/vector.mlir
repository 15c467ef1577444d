// A matrix times a vector, as one op on whole vectors.
// prepare-vectors breaks it into the rows that a processor has.
func.func @apply(%m: vector<2x4xf32>, %v: vector<4xf32>)
    -> vector<2xf32> {
  %zeros = arith.constant dense<0.0> : vector<2xf32>
  %product = vector.contract {
    indexing_maps = [
      affine_map<(i, k) -> (i, k)>,
      affine_map<(i, k) -> (k)>,
      affine_map<(i, k) -> (i)>
    ],
    iterator_types = ["parallel", "reduction"]
  } %m, %v, %zeros
    : vector<2x4xf32>, vector<4xf32> into vector<2xf32>
  return %product : vector<2xf32>
}

func.func @main() {
  %m = arith.constant dense<[[1., 2., 3., 4.], [5., 6., 7., 8.]]>
    : vector<2x4xf32>
  %v = arith.constant dense<[1., 0.5, 0., 2.]> : vector<4xf32>
  %product = call @apply(%m, %v)
    : (vector<2x4xf32>, vector<4xf32>) -> vector<2xf32>
  vector.print %product : vector<2xf32>
  %sum = vector.reduction <add>, %product : vector<2xf32> into f32
  vector.print %sum : f32
  return
}
//> ( 10, 24 )
//> 34
