// TEST: run
func.func @main() {
  %true = arith.constant true
  vector.print %true : i1 punctuation <comma>
  %odd = arith.constant -3 : i5
  vector.print %odd : i5 punctuation <no_punctuation>
  vector.print str " is \"odd\"\n"
  %index = arith.constant -1 : index
  vector.print %index : index
  %wide = arith.constant -1606938044258990275541962092341162602522202993782792835301376 : i201
  vector.print %wide : i201
  %unsigned = arith.constant dense<[[255, 1], [2, 3]]> : vector<2x2xui8>
  vector.print %unsigned : vector<2x2xui8>
  %alone = arith.constant dense<0.5> : vector<f16>
  vector.print %alone : vector<f16>
  %narrow = arith.constant dense<[1.5, -448.0]> : vector<2xf8E4M3FN>
  vector.print %narrow : vector<2xf8E4M3FN>
  return
}
//> 1, -3 is "odd"
//> 18446744073709551615
//> -1606938044258990275541962092341162602522202993782792835301376
//> ( ( 255, 1 ), ( 2, 3 ) )
//> ( 0.5 )
//> ( 1.5, -448 )

// -----
func.func @elements(%all: vector<3x2xi32>, %i: index, %j: index) {
  %x = vector.extract %all[%i, %j] : i32 from vector<3x2xi32>
  %changed = vector.insert %x, %all[%j, 0] : i32 into vector<3x2xi32>
  vector.print %changed : vector<3x2xi32>
  %picked = vector.shuffle %all, %changed [4, 0] : vector<3x2xi32>, vector<3x2xi32>
  vector.print %picked : vector<2x2xi32>
  %parts:4 = vector.to_elements %picked : vector<2x2xi32>
  %column = vector.from_elements %parts#3, %parts#0 : vector<2x1xi32>
  %stretched = vector.broadcast %column : vector<2x1xi32> to vector<1x2x3xi32>
  vector.print %stretched : vector<1x2x3xi32>
  %halves = vector.bitcast %picked : vector<2x2xi32> to vector<2x4xi16>
  %row = vector.extract %halves[0] : vector<4xi16> from vector<2x4xi16>
  %sum = vector.reduction <add>, %row : vector<4xi16> into i16
  vector.print %sum : i16
  return
}
func.func @main() {
  %all = arith.constant dense<[[1, 2], [3, 4], [5, 6]]> : vector<3x2xi32>
  %steps = vector.step : vector<3xindex>
  %c2 = vector.extract %steps[2] : index from vector<3xindex>
  %c1 = vector.extract %steps[1] : index from vector<3xindex>
  call @elements(%all, %c2, %c1) : (vector<3x2xi32>, index, index) -> ()
  return
}
//> ( ( 1, 2 ), ( 6, 4 ), ( 5, 6 ) )
//> ( ( 6, 4 ), ( 1, 2 ) )
//> ( ( ( 2, 2, 2 ), ( 6, 6, 6 ) ) )
//> 10

// -----
// Rows follow the memref's strides, and elements of less than a byte lie where `memref.load` finds them.
memref.global @table : memref<3x3xi32> = dense<[[1, 2, 3], [4, 5, 6], [7, 8, 9]]>
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %table = memref.get_global @table : memref<3x3xi32>
  %corner = vector.load %table[%c1, %c1] : memref<3x3xi32>, vector<2x2xi32>
  vector.store %corner, %table[%c0, %c0] : memref<3x3xi32>, vector<2x2xi32>
  %all = vector.load %table[%c0, %c0] : memref<3x3xi32>, vector<3x3xi32>
  vector.print %all : vector<3x3xi32>
  %flags = memref.alloca() : memref<4xi1>
  %mask = arith.constant dense<[false, true, false, false]> : vector<4xi1>
  vector.store %mask, %flags[%c0] : memref<4xi1>, vector<4xi1>
  %second = memref.load %flags[%c1] : memref<4xi1>
  vector.print %second : i1
  return
}
//> ( ( 5, 6, 3 ), ( 8, 9, 6 ), ( 7, 8, 9 ) )
//> 1

// -----
func.func @main() {
  %x = arith.constant 1.0 : f128
  vector.print %x : f128  // error: cannot print 'f128'
  return
}
