// TEST: translate --import-llvm

; Phis become arguments, constants move to the top, and a block that cannot be reached goes.
define i32 @collatz(i32) {
  br label %head
done:
  ret i32 %steps
dead:
  br label %head
head:
  %n = phi i32 [ %0, %1 ], [ %half, %head.odd ], [ %half, %head.odd ], [ 9, %dead ], [ %grown, %3 ]
  %steps = phi i32 [ 0, %1 ], [ %more, %head.odd ], [ %more, %head.odd ], [ 0, %dead ], [ %more, %3 ]
  %2 = icmp samesign ule i32 %n, 1
  br i1 %2, label %done, label %head.odd, !prof !0, !llvm.loop !1
head.odd:
  %more = add nuw nsw i32 %steps, 1
  %half = lshr exact i32 %n, 1
  %low = trunc i32 %n to i2
  switch i2 %low, label %3 [ i2 0, label %head
                             i2 -2, label %head ]
3:
  %grown = call i32 @llvm.fshl.i32(i32 %n, i32 %n, i32 1)
  br label %head
}

!0 = !{!"branch_weights", i32 1, i32 99}
!1 = distinct !{!1, !2, !3}
!2 = !{!"llvm.loop.vectorize.enable", i1 false}
!3 = !{!"llvm.loop.mustprogress"}
//> #loop_vectorize = #llvm.loop_vectorize<disable = true>
//> #loop_annotation = #llvm.loop_annotation<vectorize = #loop_vectorize, mustProgress = true>
//> module attributes {dlti.dl_spec = #dlti.dl_spec<!llvm.ptr = dense<64> : vector<4xi64>, i1 = dense<8> : vector<2xi64>, i8 = dense<8> : vector<2xi64>, i16 = dense<16> : vector<2xi64>, i32 = dense<32> : vector<2xi64>, i64 = dense<[32, 64]> : vector<2xi64>, f16 = dense<16> : vector<2xi64>, f64 = dense<64> : vector<2xi64>, f128 = dense<128> : vector<2xi64>, "dlti.endianness" = "little">, llvm.module_asm = [], llvm.target_triple = ""} {
//>   llvm.func @collatz(%arg0: i32) -> i32 {
//>     %0 = llvm.mlir.constant(0 : i32) : i32
//>     %1 = llvm.mlir.constant(1 : i32) : i32
//>     llvm.br ^bb2(%arg0, %0 : i32, i32)
//>   ^bb1:  // pred: ^bb2
//>     llvm.return %3 : i32
//>   ^bb2(%2: i32, %3: i32):  // 4 preds: ^bb0, ^bb3, ^bb3, ^bb4
//>     %4 = llvm.icmp "ule" %2, %1 : i32
//>     llvm.cond_br %4 weights([1, 99]), ^bb1, ^bb3 {loop_annotation = #loop_annotation}
//>   ^bb3:  // pred: ^bb2
//>     %5 = llvm.add %3, %1 overflow<nsw, nuw> : i32
//>     %6 = llvm.lshr exact %2, %1 : i32
//>     %7 = llvm.trunc %2 : i32 to i2
//>     llvm.switch %7 : i2, ^bb4 [
//>       0: ^bb2(%6, %5 : i32, i32),
//>       -2: ^bb2(%6, %5 : i32, i32)
//>     ]
//>   ^bb4:  // pred: ^bb3
//>     %8 = llvm.intr.fshl(%2, %2, %1) : (i32, i32, i32) -> i32
//>     llvm.br ^bb2(%8, %5 : i32, i32)
//>   }
//> }

// -----

; Calls, with attributes. A function that is called with another type is called through its address.
declare noundef i32 @printf(ptr captures(none) readonly, ...) #0
declare fastcc void @fill(ptr sret({ i64, i64 }) align 8, i8 signext range(i8 -1, 5))

define internal float @calls(ptr %p, <2 x i1> %mask, float %x) align 16 {
  %1 = tail call i32 (ptr, ...) @printf(ptr nonnull %p, double 1.5e+00) nounwind
  call fastcc void @fill(ptr %p)
  %2 = notail call nnan float %p(float %x) [ "deopt"(i32 %1) ]
  call void @llvm.lifetime.start.p0(i64 4, ptr %p)
  call void @llvm.memset.p0.i64(ptr align 4 %p, i8 0, i64 12, i1 true), !tbaa !0
  %3 = call <2 x i8> @llvm.masked.load.v2i8.p0(ptr align 2 %p, <2 x i1> %mask, <2 x i8> poison)
  %4 = call fast float @llvm.canonicalize.f32(float %2)
  %5 = call i32 asm sideeffect "bswap $0", "=r,0"(i32 %1)
  call void asm "nop", ""()
  ret float %4
}

attributes #0 = { "z"="1" nofree nounwind memory(read, argmem: readwrite) "frame-pointer"="all" cold }
!0 = !{!1, !1, i64 0}
!1 = !{!"short", !2, i64 0}
!2 = !{!"types"}
//> #tbaa_root = #llvm.tbaa_root<id = "types">
//> #tbaa_type_desc = #llvm.tbaa_type_desc<id = "short", members = {<#tbaa_root, 0>}>
//> #tbaa_tag = #llvm.tbaa_tag<base_type = #tbaa_type_desc, access_type = #tbaa_type_desc, offset = 0>
//> module attributes {dlti.dl_spec = #dlti.dl_spec<!llvm.ptr = dense<64> : vector<4xi64>, i1 = dense<8> : vector<2xi64>, i8 = dense<8> : vector<2xi64>, i16 = dense<16> : vector<2xi64>, i32 = dense<32> : vector<2xi64>, i64 = dense<[32, 64]> : vector<2xi64>, f16 = dense<16> : vector<2xi64>, f64 = dense<64> : vector<2xi64>, f128 = dense<128> : vector<2xi64>, "dlti.endianness" = "little">, llvm.module_asm = [], llvm.target_triple = ""} {
//>   llvm.func @printf(!llvm.ptr {llvm.nocapture, llvm.readonly}, ...) -> (i32 {llvm.noundef}) attributes {frame_pointer = #llvm.framePointerKind<all>, memory_effects = #llvm.memory_effects<other = read, argMem = readwrite, inaccessibleMem = read, errnoMem = read, targetMem0 = read, targetMem1 = read>, no_unwind, passthrough = ["cold", "nofree", ["z", "1"]]}
//>   llvm.func fastcc @fill(!llvm.ptr {llvm.align = 8 : i64, llvm.sret = !llvm.struct<(i64, i64)>}, i8 {llvm.range = #llvm.constant_range<i8, -1, 5>, llvm.signext})
//>   llvm.func internal @calls(%arg0: !llvm.ptr, %arg1: vector<2xi1>, %arg2: f32) -> f32 attributes {alignment = 16 : i64, dso_local} {
//>     %0 = llvm.mlir.constant(1.500000e+00 : f64) : f64
//>     %1 = llvm.mlir.constant(0 : i8) : i8
//>     %2 = llvm.mlir.constant(12 : i64) : i64
//>     %3 = llvm.mlir.poison : vector<2xi8>
//>     %4 = llvm.call tail @printf(%arg0, %0) vararg(!llvm.func<i32 (ptr, ...)>) {memory_effects = #llvm.memory_effects<other = read, argMem = readwrite, inaccessibleMem = read, errnoMem = read, targetMem0 = read, targetMem1 = read>, no_unwind} : (!llvm.ptr {llvm.nonnull}, f64) -> i32
//>     %5 = llvm.mlir.addressof @fill : !llvm.ptr
//>     llvm.call fastcc %5(%arg0) : !llvm.ptr, (!llvm.ptr) -> ()
//>     %6 = llvm.call notail %arg0(%arg2) ["deopt"(%4 : i32)] {fastmathFlags = #llvm.fastmath<nnan>} : !llvm.ptr, (f32) -> f32
//>     llvm.intr.lifetime.start %arg0 : !llvm.ptr
//>     "llvm.intr.memset"(%arg0, %1, %2) <{arg_attrs = [{llvm.align = 4 : i64}, {}, {}], isVolatile = true, tbaa = [#tbaa_tag]}> : (!llvm.ptr, i8, i64) -> ()
//>     %7 = llvm.intr.masked.load %arg0, %arg1, %3 {alignment = 2 : i32} : (!llvm.ptr, vector<2xi1>, vector<2xi8>) -> vector<2xi8>
//>     %8 = llvm.call_intrinsic "llvm.canonicalize.f32"(%6) {fastmathFlags = #llvm.fastmath<fast>} : (f32) -> f32
//>     %9 = llvm.inline_asm has_side_effects asm_dialect = att "bswap $0", "=r,0" %4 : (i32) -> i32
//>     %10 = llvm.inline_asm asm_dialect = att "nop", ""  : () -> !llvm.void
//>     llvm.return %8 : f32
//>   }
//> }

// -----

; Memory, aggregates and vectors. An alignment that is left out is the type's.
define <3 x i16> @memory(ptr %p, <2 x i16> %v, i64 %i) {
  %slot = alloca { i8, [4 x double] }, i64 %i
  %field = getelementptr inbounds nuw { i8, [4 x double] }, ptr %slot, i64 0, i32 1, i64 %i
  %x = load volatile double, ptr %field, !alias.scope !0
  store atomic i64 %i, ptr %p syncscope("agent") release, align 8, !noalias !0
  %old = atomicrmw xor ptr %p, i64 3 acq_rel
  %pair = cmpxchg weak ptr %p, i64 %old, i64 0 seq_cst monotonic
  fence acquire
  %won = extractvalue { i64, i1 } %pair, 1
  %all = getelementptr i8, ptr %p, <2 x i16> %v
  %w = select i1 %won, <2 x i16> %v, <2 x i16> <i16 1, i16 2>
  %r = shufflevector <2 x i16> %v, <2 x i16> %w, <3 x i32> <i32 3, i32 poison, i32 0>
  ret <3 x i16> %r
}

!0 = !{!1}
!1 = distinct !{!1, !2, !"scope"}
!2 = distinct !{!2}
//> #alias_scope_domain = #llvm.alias_scope_domain<id = distinct[0]<>>
//> #alias_scope = #llvm.alias_scope<id = distinct[1]<>, domain = #alias_scope_domain, description = "scope">
//> module attributes {dlti.dl_spec = #dlti.dl_spec<!llvm.ptr = dense<64> : vector<4xi64>, i1 = dense<8> : vector<2xi64>, i8 = dense<8> : vector<2xi64>, i16 = dense<16> : vector<2xi64>, i32 = dense<32> : vector<2xi64>, i64 = dense<[32, 64]> : vector<2xi64>, f16 = dense<16> : vector<2xi64>, f64 = dense<64> : vector<2xi64>, f128 = dense<128> : vector<2xi64>, "dlti.endianness" = "little">, llvm.module_asm = [], llvm.target_triple = ""} {
//>   llvm.func @memory(%arg0: !llvm.ptr, %arg1: vector<2xi16>, %arg2: i64) -> vector<3xi16> {
//>     %0 = llvm.mlir.constant(0 : i64) : i64
//>     %1 = llvm.mlir.constant(1 : i32) : i32
//>     %2 = llvm.mlir.constant(3 : i64) : i64
//>     %3 = llvm.mlir.constant(dense<[1, 2]> : vector<2xi16>) : vector<2xi16>
//>     %4 = llvm.alloca %arg2 x !llvm.struct<(i8, array<4 x f64>)> {alignment = 8 : i64} : (i64) -> !llvm.ptr
//>     %5 = llvm.getelementptr inbounds|nuw %4[%0, 1, %arg2] : (!llvm.ptr, i64, i64) -> !llvm.ptr, !llvm.struct<(i8, array<4 x f64>)>
//>     %6 = llvm.load volatile %5 {alias_scopes = [#alias_scope], alignment = 8 : i64} : !llvm.ptr -> f64
//>     llvm.store %arg2, %arg0 atomic syncscope("agent") release {alignment = 8 : i64, noalias_scopes = [#alias_scope]} : i64, !llvm.ptr
//>     %7 = llvm.atomicrmw _xor %arg0, %2 acq_rel {alignment = 8 : i64} : !llvm.ptr, i64
//>     %8 = llvm.cmpxchg weak %arg0, %7, %0 seq_cst monotonic {alignment = 8 : i64} : !llvm.ptr, i64
//>     llvm.fence acquire
//>     %9 = llvm.extractvalue %8[1] : !llvm.struct<(i64, i1)>
//>     %10 = llvm.getelementptr %arg0[%arg1] : (!llvm.ptr, vector<2xi16>) -> vector<2x!llvm.ptr>, i8
//>     %11 = llvm.select %9, %arg1, %3 : i1, vector<2xi16>
//>     %12 = llvm.shufflevector %arg1, %11 [3, -1, 0] : vector<2xi16>
//>     llvm.return %12 : vector<3xi16>
//>   }
//> }

// -----

; The result of an invoke reaches a phi through a block of its own.
declare i32 @risky()
declare i32 @personality(...)

define i32 @guarded() personality ptr @personality {
entry:
  %result = invoke i32 @risky() to label %end unwind label %caught
caught:
  %info = landingpad { ptr, i32 } cleanup catch ptr null
  indirectbr ptr blockaddress(@guarded, %end), [label %end]
end:
  %either = phi i32 [ %result, %entry ], [ -1, %caught ]
  ret i32 %either
}
//> module attributes {dlti.dl_spec = #dlti.dl_spec<!llvm.ptr = dense<64> : vector<4xi64>, i1 = dense<8> : vector<2xi64>, i8 = dense<8> : vector<2xi64>, i16 = dense<16> : vector<2xi64>, i32 = dense<32> : vector<2xi64>, i64 = dense<[32, 64]> : vector<2xi64>, f16 = dense<16> : vector<2xi64>, f64 = dense<64> : vector<2xi64>, f128 = dense<128> : vector<2xi64>, "dlti.endianness" = "little">, llvm.module_asm = [], llvm.target_triple = ""} {
//>   llvm.func @risky() -> i32
//>   llvm.func @personality(...) -> i32
//>   llvm.func @guarded() -> i32 attributes {personality = @personality} {
//>     %0 = llvm.mlir.zero : !llvm.ptr
//>     %1 = llvm.blockaddress <function = @guarded, tag = <id = 1>> : !llvm.ptr
//>     %2 = llvm.mlir.constant(-1 : i32) : i32
//>     %3 = llvm.invoke @risky() to ^bb2 unwind ^bb1 : () -> i32
//>   ^bb1:  // pred: ^bb0
//>     %4 = llvm.landingpad cleanup (catch %0 : !llvm.ptr) : !llvm.struct<(ptr, i32)>
//>     llvm.indirectbr %1 : !llvm.ptr, [
//>     ^bb3(%2 : i32)
//>     ]
//>   ^bb2:  // pred: ^bb0
//>     llvm.br ^bb3(%3 : i32)
//>   ^bb3(%5: i32):  // 2 preds: ^bb1, ^bb2
//>     llvm.blocktag <id = 1>
//>     llvm.return %5 : i32
//>   }
//> }

// -----
// TEST: translate --import-llvm --mlir-print-debuginfo

; Debug information gives locations. The struct points to itself. An op with none is located in this file.
define ptr @next(ptr %node) !dbg !2 {
  #dbg_value(ptr %node, !7, !DIExpression(DW_OP_plus_uconst, 8, DW_OP_stack_value), !8)
  %1 = load ptr, ptr %node, align 8, !dbg !9
  ret ptr %1
}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "list.c", directory: "src")
!2 = distinct !DISubprogram(name: "next", file: !1, line: 3, type: !3, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!3 = !DISubroutineType(types: !{null, !4})
!4 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !5, size: 64)
!5 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "Node", size: 64, elements: !{!6})
!6 = !DIDerivedType(tag: DW_TAG_member, name: "next", scope: !5, baseType: !4, size: 64)
!7 = !DILocalVariable(name: "node", arg: 1, scope: !2, type: !4, flags: DIFlagArtificial)
!8 = !DILocation(line: 3, column: 9, scope: !2)
!9 = !DILocation(line: 12, column: 5, scope: !2, inlinedAt: !8)
//> #di_composite_type = #llvm.di_composite_type<recId = distinct[0]<>, isRecSelf = true>
//> #di_file = #llvm.di_file<"list.c" in "src">
//> #di_null_type = #llvm.di_null_type
//> #loc1 = loc("list.c":3:0)
//> #di_compile_unit = #llvm.di_compile_unit<id = distinct[1]<>, sourceLanguage = DW_LANG_C11, file = #di_file, isOptimized = false, emissionKind = Full>
//> #di_derived_type = #llvm.di_derived_type<tag = DW_TAG_pointer_type, baseType = #di_composite_type, sizeInBits = 64>
//> #di_derived_type1 = #llvm.di_derived_type<tag = DW_TAG_member, name = "next", baseType = #di_derived_type, sizeInBits = 64>
//> #di_composite_type1 = #llvm.di_composite_type<recId = distinct[0]<>, tag = DW_TAG_structure_type, name = "Node", sizeInBits = 64, elements = #di_derived_type1>
//> #di_derived_type2 = #llvm.di_derived_type<tag = DW_TAG_pointer_type, baseType = #di_composite_type1, sizeInBits = 64>
//> #di_subroutine_type = #llvm.di_subroutine_type<types = #di_null_type, #di_derived_type2>
//> #di_subprogram = #llvm.di_subprogram<id = distinct[2]<>, compileUnit = #di_compile_unit, name = "next", file = #di_file, line = 3, subprogramFlags = "Definition|Optimized", type = #di_subroutine_type>
//> #di_local_variable = #llvm.di_local_variable<scope = #di_subprogram, name = "node", arg = 1, type = #di_derived_type2, flags = Artificial>
//> #loc5 = loc(fused<#di_subprogram>[#loc1])
//> module attributes {dlti.dl_spec = #dlti.dl_spec<!llvm.ptr = dense<64> : vector<4xi64>, i1 = dense<8> : vector<2xi64>, i8 = dense<8> : vector<2xi64>, i16 = dense<16> : vector<2xi64>, i32 = dense<32> : vector<2xi64>, i64 = dense<[32, 64]> : vector<2xi64>, f16 = dense<16> : vector<2xi64>, f64 = dense<64> : vector<2xi64>, f128 = dense<128> : vector<2xi64>, "dlti.endianness" = "little">, llvm.module_asm = [], llvm.target_triple = ""} {
//>   llvm.func @next(%arg0: !llvm.ptr loc(fused<#di_subprogram>[#loc1])) -> !llvm.ptr {
//>     llvm.intr.dbg.value #di_local_variable #llvm.di_expression<[DW_OP_plus_uconst(8), DW_OP_stack_value]> = %arg0 : !llvm.ptr loc(#loc6)
//>     %0 = llvm.load %arg0 {alignment = 8 : i64} : !llvm.ptr -> !llvm.ptr loc(#loc8)
//>     llvm.return %0 : !llvm.ptr loc(#loc4)
//>   } loc(#loc5)
//> } loc(#loc)
//> #loc = loc("<stdin>":1:1)
//> #loc2 = loc("list.c":3:9)
//> #loc3 = loc("list.c":12:5)
//> #loc4 = loc("<stdin>":7:3)
//> #loc6 = loc(fused<#di_subprogram>[#loc2])
//> #loc7 = loc(fused<#di_subprogram>[#loc3])
//> #loc8 = loc(callsite(#loc7 at #loc6))

// -----

; A name of DWARF's that could not be printed as one word is passed over.
define void @f() !dbg !0 {
  ret void
}
!0 = distinct !DISubprogram(name: "f", file: !1, type: !2)
!1 = !DIFile(filename: "f.c", directory: "")
!2 = !DISubroutineType(cc: DW_CC_not-a-word, types: !{})
//> module attributes {dlti.dl_spec = #dlti.dl_spec<!llvm.ptr = dense<64> : vector<4xi64>, i1 = dense<8> : vector<2xi64>, i8 = dense<8> : vector<2xi64>, i16 = dense<16> : vector<2xi64>, i32 = dense<32> : vector<2xi64>, i64 = dense<[32, 64]> : vector<2xi64>, f16 = dense<16> : vector<2xi64>, f64 = dense<64> : vector<2xi64>, f128 = dense<128> : vector<2xi64>, "dlti.endianness" = "little">, llvm.module_asm = [], llvm.target_triple = ""} {
//>   llvm.func @f() {
//>     llvm.return loc(#loc2)
//>   } loc(#loc3)
//> } loc(#loc)
//> #di_file = #llvm.di_file<"f.c" in "">
//> #di_subroutine_type = #llvm.di_subroutine_type<>
//> #loc = loc("<stdin>":1:1)
//> #loc1 = loc("f.c":0:0)
//> #loc2 = loc("<stdin>":4:3)
//> #di_subprogram = #llvm.di_subprogram<id = distinct[0]<>, name = "f", file = #di_file, type = #di_subroutine_type>
//> #loc3 = loc(fused<#di_subprogram>[#loc1])

// -----

; A call with no result has nowhere to print the attributes of one.
define void @f(ptr %callee) {
  call nofree void %callee()
  ret void
}
//> #loc1 = loc("<stdin>":3:1)
//> module attributes {dlti.dl_spec = #dlti.dl_spec<!llvm.ptr = dense<64> : vector<4xi64>, i1 = dense<8> : vector<2xi64>, i8 = dense<8> : vector<2xi64>, i16 = dense<16> : vector<2xi64>, i32 = dense<32> : vector<2xi64>, i64 = dense<[32, 64]> : vector<2xi64>, f16 = dense<16> : vector<2xi64>, f64 = dense<64> : vector<2xi64>, f128 = dense<128> : vector<2xi64>, "dlti.endianness" = "little">, llvm.module_asm = [], llvm.target_triple = ""} {
//>   llvm.func @f(%arg0: !llvm.ptr loc("<stdin>":3:1)) {
//>     llvm.call %arg0() : !llvm.ptr, () -> () loc(#loc2)
//>     llvm.return loc(#loc3)
//>   } loc(#loc1)
//> } loc(#loc)
//> #loc = loc("<stdin>":1:1)
//> #loc2 = loc("<stdin>":4:3)
//> #loc3 = loc("<stdin>":5:3)

// -----

; An expression with a malformed operation or argument is passed over.
@a = global i8 0, !dbg !0
@b = global i8 0, !dbg !1
!0 = !DIGlobalVariableExpression(var: !2, expr: !DIExpression(DW_OP_plus_uconst, DW_TAG_member))
!1 = !DIGlobalVariableExpression(var: !2, expr: !DIExpression(DW_OP_not-a-word))
!2 = distinct !DIGlobalVariable(name: "a", file: !3, type: !4)
!3 = !DIFile(filename: "a.c", directory: "")
!4 = !DIBasicType(name: "char")
//> #di_basic_type = #llvm.di_basic_type<tag = DW_TAG_base_type, name = "char">
//> #di_file = #llvm.di_file<"a.c" in "">
//> #di_global_variable = #llvm.di_global_variable<name = "a", file = #di_file, line = 0, type = #di_basic_type>
//> #di_global_variable_expression = #llvm.di_global_variable_expression<var = #di_global_variable>
//> module attributes {dlti.dl_spec = #dlti.dl_spec<!llvm.ptr = dense<64> : vector<4xi64>, i1 = dense<8> : vector<2xi64>, i8 = dense<8> : vector<2xi64>, i16 = dense<16> : vector<2xi64>, i32 = dense<32> : vector<2xi64>, i64 = dense<[32, 64]> : vector<2xi64>, f16 = dense<16> : vector<2xi64>, f64 = dense<64> : vector<2xi64>, f128 = dense<128> : vector<2xi64>, "dlti.endianness" = "little">, llvm.module_asm = [], llvm.target_triple = ""} {
//>   llvm.mlir.global external @a(0 : i8) {addr_space = 0 : i32, dbg_exprs = [#di_global_variable_expression]} : i8 loc(#loc1)
//>   llvm.mlir.global external @b(0 : i8) {addr_space = 0 : i32, dbg_exprs = [#di_global_variable_expression]} : i8 loc(#loc2)
//> } loc(#loc)
//> #loc = loc("<stdin>":1:1)
//> #loc1 = loc("<stdin>":3:1)
//> #loc2 = loc("<stdin>":4:1)
