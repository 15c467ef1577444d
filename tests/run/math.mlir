// TEST: run
func.func @functions(%x: vector<2xf32>, %tiny: f64, %half: f16) {
  %0 = math.erf %x : vector<2xf32>
  vector.print %0 : vector<2xf32>
  %sin, %cos = math.sincos %x : vector<2xf32>
  %1 = math.atan2 %sin, %cos : vector<2xf32>
  vector.print %1 : vector<2xf32>
  %low = arith.constant dense<0.0> : vector<2xf32>
  %high = arith.constant dense<0.25> : vector<2xf32>
  %2 = math.clampf %x to [%low, %high] : vector<2xf32>
  vector.print %2 : vector<2xf32>
  // Computed as log(1 + x) and exp(x) - 1, both would be 0.
  %3 = math.log1p %tiny : f64
  %4 = math.expm1 %3 : f64
  vector.print %4 : f64
  %5 = math.cbrt %half : f16
  vector.print %5 : f16
  %power = arith.constant -6 : i64
  %6 = math.fpowi %half, %power : f16, i64
  vector.print %6 : f16
  %7 = math.isnormal %6 : f16
  vector.print %7 : i1
  return
}
func.func @main() {
  %x = arith.constant dense<[0.5, -1.0]> : vector<2xf32>
  %tiny = arith.constant 1.0e-30 : f64
  %half = arith.constant 8.0 : f16
  call @functions(%x, %tiny, %half) : (vector<2xf32>, f64, f16) -> ()
  return
}
//> ( 0.5205, -0.842701 )
//> ( 0.5, -1 )
//> ( 0.25, 0 )
//> 1e-30
//> 2
//> 3.8147e-06
//> 0

// -----
// A scale is the power of two at or below it.
func.func @main() {
  %x = arith.constant dense<[10.0, -100.0]> : vector<2xf32>
  %scale = arith.constant dense<7.0> : vector<2xf32>
  %0 = arith.scaling_truncf %x, %scale : vector<2xf32>, vector<2xf32> to vector<2xf4E2M1FN>
  vector.print %0 : vector<2xf4E2M1FN>
  %1 = arith.scaling_extf %0, %scale : vector<2xf4E2M1FN>, vector<2xf32> to vector<2xf32>
  vector.print %1 : vector<2xf32>
  return
}
//> ( 2, -6 )
//> ( 8, -24 )

// -----
func.func @main() {
  %x = arith.constant 0.3 : f32
  %0 = arith.truncf %x upward : f32 to f8E4M3FN  // error: has no rounding 'upward' to 'f8E4M3FN'
  vector.print %0 : f8E4M3FN
  return
}
