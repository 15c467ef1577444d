// The Mandelbrot set. The page supplies @draw, which shows rows of
// pixels, each 0xRRGGBB.
func.func private @draw(memref<240x360xi32>)

// How many rounds of z = z * z + c stay within 2 of the origin.
func.func private @rounds(%cx: f32, %cy: f32, %most: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %four = arith.constant 4.0 : f32
  %end:3 = scf.while (%x = %cx, %y = %cy, %n = %zero)
      : (f32, f32, i32) -> (f32, f32, i32) {
    %xx = arith.mulf %x, %x : f32
    %yy = arith.mulf %y, %y : f32
    %size = arith.addf %xx, %yy : f32
    %near = arith.cmpf ole, %size, %four : f32
    %early = arith.cmpi slt, %n, %most : i32
    %more = arith.andi %near, %early : i1
    %real = arith.subf %xx, %yy : f32
    %xy = arith.mulf %x, %y : f32
    %imaginary = arith.addf %xy, %xy : f32
    scf.condition(%more) %real, %imaginary, %n : f32, f32, i32
  } do {
  ^body(%real: f32, %imaginary: f32, %n: i32):
    %x = arith.addf %real, %cx : f32
    %y = arith.addf %imaginary, %cy : f32
    %next = arith.addi %n, %one : i32
    scf.yield %x, %y, %next : f32, f32, i32
  }
  return %end#2 : i32
}

func.func private @position(%pixel: index, %from: f32) -> f32 {
  %step = arith.constant 0.01 : f32
  %whole = arith.index_cast %pixel : index to i32
  %steps = arith.sitofp %whole : i32 to f32
  %offset = arith.mulf %steps, %step : f32
  %position = arith.addf %from, %offset : f32
  return %position : f32
}

func.func @main() {
  %left = arith.constant -2.45 : f32
  %top = arith.constant -1.2 : f32
  %most = arith.constant 32 : i32
  %tint = arith.constant 0x050708 : i32
  %pixels = memref.alloc() : memref<240x360xi32>
  affine.for %row = 0 to 240 {
    affine.for %column = 0 to 360 {
      %cx = func.call @position(%column, %left) : (index, f32) -> f32
      %cy = func.call @position(%row, %top) : (index, f32) -> f32
      %n = func.call @rounds(%cx, %cy, %most) : (f32, f32, i32) -> i32
      %shade = arith.remui %n, %most : i32
      %colour = arith.muli %shade, %tint : i32
      affine.store %colour, %pixels[%row, %column] : memref<240x360xi32>
    }
  }
  call @draw(%pixels) : (memref<240x360xi32>) -> ()
  memref.dealloc %pixels : memref<240x360xi32>
  return
}
