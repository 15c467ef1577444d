// TEST: opt

func.func @f(%w: i32, %shared: !llvm.ptr<3>, %any: !llvm.ptr, %m: memref<4xf32>) {
  %d = nvvm.mma.sync A[%w] B[%w] C[%w, %w] {layoutA = #nvvm.mma_layout<row>, layoutB = #nvvm.mma_layout<col>, shape = #nvvm.shape<m = 8, n = 8, k = 16>} : (i32, i32, i32) -> !llvm.struct<(i32, i32)>  // error: needs 'multiplicandAPtxType', since its operands do not tell
  return
}

// -----

func.func @f(%w: i32, %shared: !llvm.ptr<3>, %any: !llvm.ptr, %m: memref<4xf32>) {
  %d = nvvm.mma.sync A[%w] B[%w] C[%w, %w] {layoutA = #nvvm.mma_layout<row>, layoutB = #nvvm.mma_layout<col>, shape = #nvvm.shape<m = 8, n = 8, k = 16>, multiplicandAPtxType = #nvvm.mma_type<s8>, multiplicandBPtxType = #nvvm.mma_type<u4>} : (i32, i32, i32) -> !llvm.struct<(i32, i32)>  // error: has no instruction for m8n8k16 on s8 and u4
  return
}

// -----

func.func @f(%w: i32, %shared: !llvm.ptr<3>, %any: !llvm.ptr, %m: memref<4xf32>) {
  %d = nvvm.mma.sync A[%w] B[%w] C[%w, %w] {layoutA = #nvvm.mma_layout<col>, layoutB = #nvvm.mma_layout<col>, shape = #nvvm.shape<m = 8, n = 8, k = 16>, multiplicandAPtxType = #nvvm.mma_type<s8>, multiplicandBPtxType = #nvvm.mma_type<s8>} : (i32, i32, i32) -> !llvm.struct<(i32, i32)>  // error: needs the layout 'row' for A
  return
}

// -----

func.func @f(%w: i32, %shared: !llvm.ptr<3>, %any: !llvm.ptr, %m: memref<4xf32>) {
  %d = nvvm.mma.sync A[%w] B[%w] C[%w, %w] {layoutA = #nvvm.mma_layout<row>, layoutB = #nvvm.mma_layout<col>, shape = #nvvm.shape<m = 8, n = 8, k = 4>, multiplicandAPtxType = #nvvm.mma_type<f64>, multiplicandBPtxType = #nvvm.mma_type<f64>} : (i32, i32, i32) -> !llvm.struct<(i32, i32)>  // error: cannot take A
  return
}

// -----

func.func @f(%w: i32, %shared: !llvm.ptr<3>, %any: !llvm.ptr, %m: memref<4xf32>) {
  %d = nvvm.mma.sync A[%w] B[%w] C[%w, %w] {layoutA = #nvvm.mma_layout<row>, layoutB = #nvvm.mma_layout<col>, shape = #nvvm.shape<m = 8, n = 8, k = 128>, multiplicandAPtxType = #nvvm.mma_type<b1>, multiplicandBPtxType = #nvvm.mma_type<b1>, b1Op = #nvvm.mma_b1op<none>} : (i32, i32, i32) -> !llvm.struct<(i32, i32)>  // error: needs 'b1Op'
  return
}

// -----

func.func @f(%w: i32, %shared: !llvm.ptr<3>, %any: !llvm.ptr, %m: memref<4xf32>) {
  %r = nvvm.wmma.load %any, %w {m = 16 : i32, n = 16 : i32, k = 8 : i32, eltype = #nvvm.mma_type<f16>, frag = #nvvm.mma_frag<a>, layout = #nvvm.mma_layout<row>} : (!llvm.ptr) -> i32  // error: has no instruction for a fragment 'a' of f16
  return
}

// -----

func.func @f(%w: i32, %shared: !llvm.ptr<3>, %any: !llvm.ptr, %m: memref<4xf32>) {
  nvvm.cp.async.shared.global %shared, %any, 4, cache = ca : !llvm.ptr<3>, !llvm.ptr  // error: a pointer to global memory
  return
}

// -----

func.func @f(%w: i32, %shared: !llvm.ptr<3>, %any: !llvm.ptr, %m: memref<4xf32>) {
  %r = nvvm.shfl.sync up %w, %w, %w, %w : i32 -> f32  // error: gives 'i32', not 'f32'
  return
}

// -----

func.func @f(%w: i32, %shared: !llvm.ptr<3>, %any: !llvm.ptr, %m: memref<4xf32>) {
  nvvm.barrier number_of_threads = %w  // error: needs an 'id'
  return
}

// -----

func.func @f(%w: i32, %shared: !llvm.ptr<3>, %any: !llvm.ptr, %m: memref<4xf32>) {
  gpu.memset %m, %w : memref<4xf32>, i32  // error: needs a value of 'f32'
  return
}

// -----

module attributes {gpu.container_module} {
  gpu.module @m {
    gpu.func @k(%x: f32) {
      gpu.return
    }
  }
  func.func @f(%n: index) {
    gpu.launch_func @m::@k blocks in (%n, %n, %n) threads in (%n, %n, %n)  // error: is not marked as a kernel
    return
  }
}

// -----

module attributes {gpu.container_module} {
  gpu.module @m {
    gpu.func @k(%x: f32) kernel {
      gpu.return
    }
  }
  func.func @f(%n: index) {
    gpu.launch_func @m::@k blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%n : index)  // error: which takes (f32)
    return
  }
}

// -----

gpu.module @m {
  gpu.func @k() private(%p : memref<4xf32, #gpu.address_space<workgroup>>) {  // error: needs a private buffer
    gpu.return
  }
}
