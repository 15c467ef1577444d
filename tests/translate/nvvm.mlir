// TEST: translate --mlir-to-llvmir

// Without the attributes, bits are combined by xor and integers saturate.
llvm.func @kernel(%w: i32, %p: i1, %shared: !llvm.ptr<3>, %global: !llvm.ptr<f16, 1>)
    attributes {nvvm.kernel, nvvm.maxntid = array<i32: 32, 2>} {
  %bits = nvvm.mma.sync A[%w] B[%w] C[%w, %w] {layoutA = #nvvm.mma_layout<row>, layoutB = #nvvm.mma_layout<col>, shape = #nvvm.shape<m = 8, n = 8, k = 128>, multiplicandAPtxType = #nvvm.mma_type<b1>, multiplicandBPtxType = #nvvm.mma_type<b1>} : (i32, i32, i32) -> !llvm.struct<(i32, i32)>
  %bytes = nvvm.mma.sync A[%w] B[%w] C[%w, %w] {layoutA = #nvvm.mma_layout<row>, layoutB = #nvvm.mma_layout<col>, shape = #nvvm.shape<m = 8, n = 8, k = 16>, multiplicandAPtxType = #nvvm.mma_type<u8>, multiplicandBPtxType = #nvvm.mma_type<s8>} : (i32, i32, i32) -> !llvm.struct<(i32, i32)>
  %lane = nvvm.read.ptx.sreg.laneid range <i32, 0, 32> : i32
  %all = nvvm.barrier #nvvm.reduction<and> %lane -> i32
  nvvm.cp.async.shared.global %shared, %global, 8, cache = ca, %all : !llvm.ptr<3>, !llvm.ptr<f16, 1>, i32
  llvm.return
}
//> source_filename = "LLVMDialectModule"
//>
//> define cc 71 void @kernel(i32 %0, i1 %1, ptr addrspace(3) %2, ptr addrspace(1) %3) "nvvm.maxntid"="32,2" {
//>   %5 = call { i32, i32 } @llvm.nvvm.mma.xor.popc.m8n8k128.row.col.b1(i32 %0, i32 %0, i32 %0, i32 %0)
//>   %6 = call { i32, i32 } @llvm.nvvm.mma.m8n8k16.row.col.satfinite.u8.s8(i32 %0, i32 %0, i32 %0, i32 %0)
//>   %7 = call range(i32 0, 32) i32 @llvm.nvvm.read.ptx.sreg.laneid()
//>   %t387 = icmp ne i32 %7, 0
//>   %t415 = call i1 @llvm.nvvm.barrier.cta.red.and.aligned.all(i32 0, i1 %t387)
//>   %8 = zext i1 %t415 to i32
//>   call void @llvm.nvvm.cp.async.ca.shared.global.8.s(ptr addrspace(3) %2, ptr addrspace(1) %3, i32 %8)
//>   ret void
//> }
//>
//> declare { i32, i32 } @llvm.nvvm.mma.xor.popc.m8n8k128.row.col.b1(i32, i32, i32, i32)
//>
//> declare { i32, i32 } @llvm.nvvm.mma.m8n8k16.row.col.satfinite.u8.s8(i32, i32, i32, i32)
//>
//> declare i32 @llvm.nvvm.read.ptx.sreg.laneid()
//>
//> declare i1 @llvm.nvvm.barrier.cta.red.and.aligned.all(i32, i1)
//>
//> declare void @llvm.nvvm.cp.async.ca.shared.global.8.s(ptr addrspace(3), ptr addrspace(1), i32)
//>
//> !llvm.module.flags = !{!0}
//> !0 = !{i32 2, !"Debug Info Version", i32 3}
