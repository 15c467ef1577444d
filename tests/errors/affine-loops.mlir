// TEST: opt
func.func @f(%n: index, %m: memref<?xf32>) {
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to %i { // error: as a symbol
    }
  }
  return
}

// -----

func.func @f(%n: index, %m: memref<?xf32>) {
  affine.for %i = 0 to 4 {
    %square = arith.muli %i, %i : index
    affine.load %m[%square] : memref<?xf32> // error: as a dimension
  }
  return
}

// -----

func.func @f(%n: index, %m: memref<?xf32>) {
  affine.for %i = 0 to 4 {
    affine.apply affine_map<()[s] -> (s)>()[%i] // error: changes with an affine loop
  }
  return
}

// -----

func.func @f(%n: index, %m: memref<?xf32>) {
  affine.for %i = 0 to 4 step 0 { // error: steps must be positive
  }
  return
}

// -----

func.func @f(%n: index, %m: memref<?xf32>) {
  affine.for %i = 0 to affine_map<() -> (1, 2)>() { // error: needs 'min' before it
  }
  return
}

// -----

func.func @f(%n: index, %m: memref<?xf32>) {
  affine.for %i = 0 to 4 iter_args(%a = %n) -> index {
    affine.yield // error: the results of the op around it
  }
  return
}

// -----

func.func @f(%n: index, %m: memref<?xf32>) {
  affine.if affine_set<() : (0 == 0)>() -> index { // error: needs an 'else' branch
    affine.yield %n : index
  }
  return
}

// -----

func.func @f(%n: index, %m: memref<?xf32>) {
  affine.parallel (%i) = (0) to (4) reduce ("addf") -> index { // error: cannot reduce
    affine.yield %n : index
  }
  return
}

// -----

func.func @f(%n: index, %m: memref<?xf32>) {
  affine.load %m[0, 0] : memref<?xf32> // error: needs 1 subscript
  return
}

// -----

func.func @f(%n: index, %m: memref<?xf32>) {
  affine.vector_load %m[0] : memref<?xf32>, vector<2xi32> // error: one element type
  return
}

// -----

func.func @f(%n: index, %m: memref<?xf32>) {
  affine.dma_wait %m[0], %n, %n : memref<?xf32> // error: needs the number of elements
  return
}

// -----

func.func @f(%n: index, %m: memref<?xf32>) {
  affine.delinearize_index %n into (2, 0) : index, index // error: sizes must be positive
  return
}

// -----

func.func @f(%n: index, %m: memref<?xf32>) {
  affine.linearize_index [%n] by (2, 3) : index // error: as many sizes or one fewer
  return
}
