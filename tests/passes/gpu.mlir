// TEST: opt --gpu-launch-sink-index-computations --gpu-kernel-outlining --gpu-merge-modules --canonicalize

// Both kernels get a copy of the callee, and clashing names are changed.
func.func private @report(%x: index) {
  gpu.printf "%lld", %x : index
  return
}

func.func @main(%n: index) {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    func.call @report(%c1) : (index) -> ()
    gpu.terminator
  }
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    func.call @report(%n) : (index) -> ()
    gpu.terminator
  }
  return
}
//> module attributes {gpu.container_module} {
//>   func.func @main(%arg0: index) {
//>     %c1 = arith.constant 1 : index
//>     gpu.launch_func  @main_kernel::@main_kernel blocks in (%arg0, %c1, %c1) threads in (%c1, %c1, %c1)
//>     gpu.launch_func  @main_kernel::@main_kernel_0 blocks in (%arg0, %c1, %c1) threads in (%c1, %c1, %c1)  args(%arg0 : index)
//>     return
//>   }
//>   gpu.module @main_kernel {
//>     gpu.func @main_kernel() kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
//>       %c1 = arith.constant 1 : index
//>       func.call @report(%c1) : (index) -> ()
//>       gpu.return
//>     }
//>     func.func private @report(%arg0: index) {
//>       gpu.printf "%lld", %arg0 : index
//>       return
//>     }
//>     gpu.func @main_kernel_0(%arg0: index) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
//>       func.call @report_0(%arg0) : (index) -> ()
//>       gpu.return
//>     }
//>     func.func private @report_0(%arg0: index) {
//>       gpu.printf "%lld", %arg0 : index
//>       return
//>     }
//>   }
//> }

// -----

// TEST: opt --convert-gpu-to-nvvm=use-bare-ptr-memref-call-conv --gpu-to-llvm --canonicalize

// The launch follows the kernel in passing a bare pointer.
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @rotate(%m: memref<32xf32>) workgroup(%tile : memref<32xf32, #gpu.address_space<workgroup>>) kernel
        attributes {known_block_size = array<i32: 32, 1, 1>} {
      %one = arith.constant 1 : i32
      %width = arith.constant 16 : i32
      %i = gpu.thread_id x
      %x = memref.load %tile[%i] : memref<32xf32, #gpu.address_space<workgroup>>
      gpu.barrier
      %y, %valid = gpu.shuffle up %x, %one, %width : f32
      memref.store %y, %m[%i] : memref<32xf32>
      gpu.return
    }
  }
  func.func @main(%n: index) {
    %m = gpu.alloc() : memref<32xf32>
    gpu.launch_func @kernels::@rotate blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%m : memref<32xf32>)
    return
  }
}
//> module attributes {gpu.container_module} {
//>   llvm.func @terrace_gpu_launch(!llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, i32, i32, !llvm.ptr, !llvm.ptr, i64, i64)
//>   llvm.mlir.global private constant @terrace_text_rotate("rotate\00") {addr_space = 0 : i32}
//>   llvm.mlir.global private @terrace_loaded_kernels(0 : i64) {addr_space = 0 : i32} : i64
//>   llvm.mlir.global external constant @terrace_ptx_kernels() {addr_space = 0 : i32} : i8
//>   llvm.func @terrace_gpu_wait(!llvm.ptr, i64, i64)
//>   llvm.func @terrace_gpu_alloc(i64, i32, !llvm.ptr, i64, i64) -> !llvm.ptr
//>   llvm.mlir.global private constant @terrace_text__3cstdin_3e("<stdin>\00") {addr_space = 0 : i32}
//>   gpu.module @kernels {
//>     llvm.mlir.global private @__wg_rotate_0() {addr_space = 3 : i32, alignment = 16 : i64} : !llvm.array<32 x f32> {
//>       %0 = llvm.mlir.undef : !llvm.array<32 x f32>
//>       llvm.return %0 : !llvm.array<32 x f32>
//>     }
//>     llvm.func @rotate(%arg0: !llvm.ptr) attributes {gpu.kernel, gpu.known_block_size = array<i32: 32, 1, 1>, nvvm.kernel, nvvm.maxntid = array<i32: 32, 1, 1>} {
//>       %0 = llvm.mlir.constant(0 : i32) : i32
//>       %1 = llvm.mlir.constant(32 : i32) : i32
//>       %2 = llvm.mlir.constant(-1 : i32) : i32
//>       %3 = llvm.mlir.constant(16 : i32) : i32
//>       %4 = llvm.mlir.constant(1 : i32) : i32
//>       %5 = llvm.mlir.addressof @__wg_rotate_0 : !llvm.ptr<3>
//>       %6 = llvm.getelementptr %5[0, 0] : (!llvm.ptr<3>) -> !llvm.ptr<3>, !llvm.array<32 x f32>
//>       %7 = nvvm.read.ptx.sreg.tid.x range <i32, 0, 32> : i32
//>       %8 = llvm.sext %7 : i32 to i64
//>       %9 = llvm.getelementptr inbounds|nuw %6[%8] : (!llvm.ptr<3>, i64) -> !llvm.ptr<3>, f32
//>       %10 = llvm.load %9 : !llvm.ptr<3> -> f32
//>       nvvm.barrier0
//>       %11 = llvm.sub %1, %3 : i32
//>       %12 = llvm.lshr %2, %11 : i32
//>       %13 = nvvm.shfl.sync  up %12, %10, %4, %0 : f32 -> f32
//>       %14 = llvm.getelementptr inbounds|nuw %arg0[%8] : (!llvm.ptr, i64) -> !llvm.ptr, f32
//>       llvm.store %13, %14 : f32, !llvm.ptr
//>       llvm.return
//>     }
//>   }
//>   llvm.func @main(%arg0: i64) {
//>     %0 = llvm.mlir.constant(5 : i64) : i64
//>     %1 = llvm.mlir.constant(21 : i64) : i64
//>     %2 = llvm.mlir.constant(1 : i64) : i64
//>     %3 = llvm.mlir.addressof @terrace_text_rotate : !llvm.ptr
//>     %4 = llvm.mlir.addressof @terrace_loaded_kernels : !llvm.ptr
//>     %5 = llvm.mlir.addressof @terrace_ptx_kernels : !llvm.ptr
//>     %6 = llvm.mlir.constant(10 : i64) : i64
//>     %7 = llvm.mlir.constant(20 : i64) : i64
//>     %8 = llvm.mlir.addressof @terrace_text__3cstdin_3e : !llvm.ptr
//>     %9 = llvm.mlir.constant(0 : i32) : i32
//>     %10 = llvm.mlir.zero : !llvm.ptr
//>     %11 = llvm.getelementptr %10[32] : (!llvm.ptr) -> !llvm.ptr, f32
//>     %12 = llvm.ptrtoint %11 : !llvm.ptr to i64
//>     %13 = llvm.call @terrace_gpu_alloc(%12, %9, %8, %7, %6) : (i64, i32, !llvm.ptr, i64, i64) -> !llvm.ptr
//>     llvm.call @terrace_gpu_wait(%8, %7, %6) : (!llvm.ptr, i64, i64) -> ()
//>     %14 = llvm.intr.stacksave : !llvm.ptr
//>     %15 = llvm.alloca %2 x !llvm.ptr : (i64) -> !llvm.ptr
//>     llvm.store %13, %15 : !llvm.ptr, !llvm.ptr
//>     %16 = llvm.alloca %2 x !llvm.array<6 x i64> : (i64) -> !llvm.ptr
//>     llvm.store %arg0, %16 : i64, !llvm.ptr
//>     %17 = llvm.getelementptr %16[1] : (!llvm.ptr) -> !llvm.ptr, i64
//>     llvm.store %arg0, %17 : i64, !llvm.ptr
//>     %18 = llvm.getelementptr %16[2] : (!llvm.ptr) -> !llvm.ptr, i64
//>     llvm.store %arg0, %18 : i64, !llvm.ptr
//>     %19 = llvm.getelementptr %16[3] : (!llvm.ptr) -> !llvm.ptr, i64
//>     llvm.store %arg0, %19 : i64, !llvm.ptr
//>     %20 = llvm.getelementptr %16[4] : (!llvm.ptr) -> !llvm.ptr, i64
//>     llvm.store %arg0, %20 : i64, !llvm.ptr
//>     %21 = llvm.getelementptr %16[5] : (!llvm.ptr) -> !llvm.ptr, i64
//>     llvm.store %arg0, %21 : i64, !llvm.ptr
//>     %22 = llvm.alloca %2 x !llvm.array<1 x ptr> : (i64) -> !llvm.ptr
//>     llvm.store %15, %22 : !llvm.ptr, !llvm.ptr
//>     llvm.call @terrace_gpu_launch(%5, %4, %3, %16, %9, %9, %22, %8, %1, %0) : (!llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr, i32, i32, !llvm.ptr, !llvm.ptr, i64, i64) -> ()
//>     llvm.intr.stackrestore %14 : !llvm.ptr
//>     llvm.call @terrace_gpu_wait(%8, %1, %0) : (!llvm.ptr, i64, i64) -> ()
//>     llvm.return
//>   }
//> }
