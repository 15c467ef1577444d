// TEST: run
// The formulas for exp, log and tanh are close to the result in f64, for every 4001st float.
func.func @distance(%x: f32, %exact: f64) -> i32 {
  %nearest = arith.truncf %exact : f64 to f32
  %0 = arith.bitcast %x : f32 to i32
  %1 = arith.bitcast %nearest : f32 to i32
  %2 = arith.subi %0, %1 : i32
  %steps = math.absi %2 : i32
  %3 = math.isnan %x : f32
  %4 = math.isnan %nearest : f32
  %both = arith.andi %3, %4 : i1
  %zero = arith.constant 0 : i32
  %distance = arith.select %both, %zero, %steps : i32
  return %distance : i32
}
func.func @main() {
  %x = memref.alloc() : memref<1073475xf32>
  %y = memref.alloc() : memref<3x1073475xf32>
  affine.for %i = 0 to 1073475 {
    %0 = affine.apply affine_map<(i) -> (i * 4001)>(%i)
    %1 = arith.index_cast %0 : index to i32
    %2 = arith.bitcast %1 : i32 to f32
    affine.store %2, %x[%i] : memref<1073475xf32>
  }
  %infinity = arith.constant 0x7F800000 : f32
  %minus_infinity = arith.constant 0xFF800000 : f32
  %minus_zero = arith.constant -0.0 : f32
  affine.store %infinity, %x[1] : memref<1073475xf32>
  affine.store %minus_infinity, %x[2] : memref<1073475xf32>
  affine.store %minus_zero, %x[3] : memref<1073475xf32>
  affine.for %i = 0 to 1073475 {
    %0 = affine.load %x[%i] : memref<1073475xf32>
    %exp = math.exp %0 : f32
    affine.store %exp, %y[0, %i] : memref<3x1073475xf32>
    %log = math.log %0 : f32
    affine.store %log, %y[1, %i] : memref<3x1073475xf32>
    %tanh = math.tanh %0 : f32
    affine.store %tanh, %y[2, %i] : memref<3x1073475xf32>
  }
  %zero = arith.constant 0 : i32
  %worst = affine.for %i = 0 to 1073475 iter_args(%worst0 = %zero) -> i32 {
    %0 = affine.load %x[%i] : memref<1073475xf32>
    %wide = arith.extf %0 : f32 to f64
    %exp = math.exp %wide : f64
    %y0 = affine.load %y[0, %i] : memref<3x1073475xf32>
    %off0 = func.call @distance(%y0, %exp) : (f32, f64) -> i32
    %worst1 = arith.maxui %worst0, %off0 : i32
    %log = math.log %wide : f64
    %y1 = affine.load %y[1, %i] : memref<3x1073475xf32>
    %off1 = func.call @distance(%y1, %log) : (f32, f64) -> i32
    %worst2 = arith.maxui %worst1, %off1 : i32
    %tanh = math.tanh %wide : f64
    %y2 = affine.load %y[2, %i] : memref<3x1073475xf32>
    %off2 = func.call @distance(%y2, %tanh) : (f32, f64) -> i32
    %worst3 = arith.maxui %worst2, %off2 : i32
    affine.yield %worst3 : i32
  }
  // The C library's own tanhf, which -O0 calls, may be two units off.
  %two = arith.constant 2 : i32
  %is_close = arith.cmpi ule, %worst, %two : i32
  vector.print %is_close : i1
  return
}
//> 1
