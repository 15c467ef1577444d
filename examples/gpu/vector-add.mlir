// Adds two vectors on the GPU, one element for each thread, and checks the sums on the CPU.
//
//   terrace run examples/gpu/vector-add.mlir

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %threads = arith.constant 256 : index
  %n = arith.constant 1000003 : index

  %a = memref.alloc(%n) : memref<?xf32>
  %b = memref.alloc(%n) : memref<?xf32>
  scf.for %i = %c0 to %n step %c1 {
    %integer = arith.index_cast %i : index to i32
    %x = arith.sitofp %integer : i32 to f32
    %y = math.sin %x : f32
    memref.store %x, %a[%i] : memref<?xf32>
    memref.store %y, %b[%i] : memref<?xf32>
  }

  %device_a = gpu.alloc(%n) : memref<?xf32>
  %device_b = gpu.alloc(%n) : memref<?xf32>
  %device_sums = gpu.alloc(%n) : memref<?xf32>
  gpu.memcpy %device_a, %a : memref<?xf32>, memref<?xf32>
  gpu.memcpy %device_b, %b : memref<?xf32>, memref<?xf32>

  %blocks = arith.ceildivui %n, %threads : index
  gpu.launch blocks(%bx, %by, %bz) in (%grid_x = %blocks, %grid_y = %c1, %grid_z = %c1)
             threads(%tx, %ty, %tz) in (%block_x = %threads, %block_y = %c1, %block_z = %c1) {
    %i = gpu.global_id x
    %exists = arith.cmpi ult, %i, %n : index
    scf.if %exists {
      %x = memref.load %device_a[%i] : memref<?xf32>
      %y = memref.load %device_b[%i] : memref<?xf32>
      %sum = arith.addf %x, %y : f32
      memref.store %sum, %device_sums[%i] : memref<?xf32>
    }
    gpu.terminator
  }

  %sums = memref.alloc(%n) : memref<?xf32>
  gpu.memcpy %sums, %device_sums : memref<?xf32>, memref<?xf32>
  scf.for %i = %c0 to %n step %c1 {
    %x = memref.load %a[%i] : memref<?xf32>
    %y = memref.load %b[%i] : memref<?xf32>
    %found = memref.load %sums[%i] : memref<?xf32>
    %wanted = arith.addf %x, %y : f32
    %is_right = arith.cmpf oeq, %found, %wanted : f32
    cf.assert %is_right, "a sum differs from the CPU's"
  }
  vector.print str "all sums are right\n"

  gpu.dealloc %device_a : memref<?xf32>
  gpu.dealloc %device_b : memref<?xf32>
  gpu.dealloc %device_sums : memref<?xf32>
  memref.dealloc %a : memref<?xf32>
  memref.dealloc %b : memref<?xf32>
  memref.dealloc %sums : memref<?xf32>
  return
}

//> all sums are right
