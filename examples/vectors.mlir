// Evaluates 3x^2 + 1 on eight lanes at once, in parallel over the rows of a table.
func.func @main() {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %rows = arith.constant 3 : index
  %lanes = arith.constant dense<[0.0, 0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 3.5]> : vector<8xf32>
  %threes = arith.constant dense<3.0> : vector<8xf32>
  %ones = arith.constant dense<1.0> : vector<8xf32>

  %table = memref.alloca() : memref<3x8xf32>
  scf.parallel (%row) = (%zero) to (%rows) step (%one) {
    %whole = arith.index_cast %row : index to i32
    %start = arith.sitofp %whole : i32 to f32
    %starts = vector.broadcast %start : f32 to vector<8xf32>
    %x = arith.addf %starts, %lanes : vector<8xf32>
    %square = arith.mulf %x, %x : vector<8xf32>
    %y = math.fma %square, %threes, %ones : vector<8xf32>
    vector.store %y, %table[%row, %zero] : memref<3x8xf32>, vector<8xf32>
  }
  scf.for %row = %zero to %rows step %one {
    %y = vector.load %table[%row, %zero] : memref<3x8xf32>, vector<8xf32>
    vector.print %y : vector<8xf32>
  }
  return
}
//> ( 1, 1.75, 4, 7.75, 13, 19.75, 28, 37.75 )
//> ( 4, 7.75, 13, 19.75, 28, 37.75, 49, 61.75 )
//> ( 13, 19.75, 28, 37.75, 49, 61.75, 76, 91.75 )
