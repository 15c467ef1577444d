// TEST: run
// Subscripts and conditions round down for a negative variable.
func.func @main() {
  %m = memref.alloca() : memref<3xindex>
  affine.for %i = -3 to 0 {
    affine.store %i, %m[%i mod 3] : memref<3xindex>
  }
  %zero = arith.constant 0 : index
  %sum = affine.for %i = -5 to 4 step 2 iter_args(%sum = %zero) -> index {
    %term = affine.if affine_set<(d) : (d floordiv 2 + 2 >= 0, -d >= 0)>(%i) -> index {
      %element = affine.load %m[%i mod 3] : memref<3xindex>
      affine.yield %element : index
    } else {
      affine.yield %zero : index
    }
    %next = arith.addi %sum, %term : index
    affine.yield %next : index
  }
  %signed = arith.index_cast %sum : index to i64
  vector.print %signed : i64
//> -4
  return
}

// -----

func.func @main() {
  %r:3 = affine.parallel (%i, %j) = (max(-4, -9), 0) to (min(-1, 7), 4) step (2, 3)
      reduce ("addi", "maxs", "muli") -> (i64, i64, i64) {
    %sum = affine.apply affine_map<(i, j) -> (i + j - 2)>(%i, %j)
    %x = arith.index_cast %sum : index to i64
    affine.yield %x, %x, %x : i64, i64, i64
  }
  vector.print %r#0 : i64
  vector.print %r#1 : i64
  vector.print %r#2 : i64
//> -14
//> -1
//> 72
  %once = affine.parallel () = () to () reduce ("addi") -> i64 {
    affine.yield %r#2 : i64
  }
  vector.print %once : i64
//> 72
  return
}

// -----

func.func @digits(%x: index, %size: index) {
  %d:3 = affine.delinearize_index %x into (%size, 3) : index, index, index
  %joined = affine.linearize_index [%d#0, %d#1, %d#2] by (7, %size, 3) : index
  %all = vector.from_elements %d#0, %d#1, %d#2, %joined : vector<4xindex>
  %signed = arith.index_cast %all : vector<4xindex> to vector<4xi64>
  vector.print %signed : vector<4xi64>
  return
}

func.func @main() {
  %size = arith.constant 4 : index
  %positive = arith.constant 29 : index
  %negative = arith.constant -14 : index
  call @digits(%positive, %size) : (index, index) -> ()
  call @digits(%negative, %size) : (index, index) -> ()
//> ( 2, 1, 2, 29 )
//> ( -2, 3, 1, -14 )
  return
}

// -----

// A tensor that a loop starts from is left as it was.
func.func @main() {
  %start = arith.constant dense<1> : tensor<4xi64>
  %filled = affine.for %i = 0 to 4 iter_args(%t = %start) -> tensor<4xi64> {
    %x = arith.index_cast %i : index to i64
    %next = tensor.insert %x into %t[%i] : tensor<4xi64>
    affine.yield %next : tensor<4xi64>
  }
  %last = arith.constant 3 : index
  %new = tensor.extract %filled[%last] : tensor<4xi64>
  %old = tensor.extract %start[%last] : tensor<4xi64>
  vector.print %new : i64
  vector.print %old : i64
//> 3
//> 1
  return
}
