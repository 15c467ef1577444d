// TEST: roundtrip
func.func @printing(%arg0: f32, %arg1: vector<2x2xui4>) {
  vector.print %arg0 : f32
  vector.print %arg1 : vector<2x2xui4> punctuation <comma>
  vector.print punctuation <open>
  vector.print str "a\0A"
  vector.print {note}
  return
}

// -----
func.func @memory(%arg0: memref<?x8xf32>, %arg1: memref<2xvector<4xf32>>, %arg2: index) {
  %0 = vector.load %arg0[%arg2, %arg2] {alignment = 16 : i64, nontemporal = true} : memref<?x8xf32>, vector<4xf32>
  vector.store %0, %arg1[%arg2] : memref<2xvector<4xf32>>, vector<4xf32>
  return
}

// -----
func.func @elements(%arg0: f32, %arg1: vector<4xf32>, %arg2: vector<2x4xf32>, %arg3: vector<f32>, %arg4: index) {
  %0 = vector.broadcast %arg1 : vector<4xf32> to vector<3x4xf32>
  %1 = vector.broadcast %arg0 : f32 to vector<[2]xf32>
  %2 = vector.extract %arg2[1, %arg4] : f32 from vector<2x4xf32>
  %3 = vector.extract %arg3[] : f32 from vector<f32>
  %4 = vector.insert %arg1, %arg2 [-1] : vector<4xf32> into vector<2x4xf32>
  %5 = vector.shuffle %arg2, %arg2 [3, -1, 0] : vector<2x4xf32>, vector<2x4xf32>
  %6 = vector.from_elements %arg0, %arg0 : vector<2x1xf32>
  %7:4 = vector.to_elements %arg1 : vector<4xf32>
  %8 = vector.fma %arg2, %arg2, %arg2 : vector<2x4xf32>
  %9 = vector.reduction <maximumf>, %arg1, %arg0 fastmath<nnan> : vector<4xf32> into f32
  %10 = vector.step : vector<[4]xindex>
  %11 = vector.bitcast %arg2 : vector<2x4xf32> to vector<2x16xi8>
  return
}
