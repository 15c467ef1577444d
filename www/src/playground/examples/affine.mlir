// Pascal's triangle. The bounds and the subscripts are affine maps,
// which lower-affine turns into plain arithmetic.
#through = affine_map<(row) -> (row + 1)>

func.func @main() {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %table = memref.alloca() : memref<7x7xi32>
  affine.for %row = 0 to 7 {
    affine.for %k = 0 to 7 {
      affine.store %zero, %table[%row, %k] : memref<7x7xi32>
    }
    affine.store %one, %table[%row, 0] : memref<7x7xi32>
  }
  affine.for %row = 1 to 7 {
    affine.for %k = 1 to #through(%row) {
      %left = affine.load %table[%row - 1, %k - 1] : memref<7x7xi32>
      %right = affine.load %table[%row - 1, %k] : memref<7x7xi32>
      %sum = arith.addi %left, %right : i32
      affine.store %sum, %table[%row, %k] : memref<7x7xi32>
    }
  }
  affine.for %row = 4 to 7 {
    %line = affine.vector_load %table[%row, 0]
      : memref<7x7xi32>, vector<7xi32>
    vector.print %line : vector<7xi32>
  }
  return
}
//> ( 1, 4, 6, 4, 1, 0, 0 )
//> ( 1, 5, 10, 10, 5, 1, 0 )
//> ( 1, 6, 15, 20, 15, 6, 1 )
