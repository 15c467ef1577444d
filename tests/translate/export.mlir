// TEST: translate --mlir-to-llvmir
// One block is reached twice with different arguments.
llvm.func @pick(%condition: i1, %a: i32, %b: i32) -> i32 {
  llvm.cond_br %condition, ^done(%a : i32), ^done(%b : i32)
^done(%result: i32):
  llvm.return %result : i32
}
//> source_filename = "LLVMDialectModule"
//>
//> define i32 @pick(i1 %0, i32 %1, i32 %2) {
//>   br i1 %0, label %4, label %6
//>
//> 4:
//>   %5 = phi i32 [ %2, %6 ], [ %1, %3 ]
//>   ret i32 %5
//>
//> 6:
//>   br label %4
//> }
//>
//> !llvm.module.flags = !{!0}
//> !0 = !{i32 2, !"Debug Info Version", i32 3}

// -----
// Any text is escaped.
llvm.mlir.global internal constant @"1 \22odd\22\0A"("a\\\FF\00") {section = "my \22section"}
llvm.func @"caf\C3\A9"(!llvm.struct<"%a b", packed (i8, ptr<f32, 2>)>) attributes {passthrough = ["cold", ["k\22", "v\0A"]]}
//> source_filename = "LLVMDialectModule"
//> %"%a b" = type <{ i8, ptr addrspace(2) }>
//> @"1 \22odd\22\0A" = internal constant [4 x i8] c"a\5C\FF\00", section "my \22section"
//>
//> declare void @"caf\C3\A9"(%"%a b") cold "k\22"="v\0A"
//>
//> !llvm.module.flags = !{!0}
//> !0 = !{i32 2, !"Debug Info Version", i32 3}

// -----
// A global's region becomes one constant.
llvm.mlir.global @table(dense<[[1.5, -0.0], [0x7FC00001, 2.0]]> : tensor<2x2xf32>) : !llvm.array<2 x vector<2xf32>>
llvm.mlir.global @entry() : !llvm.struct<(ptr, i64)> {
  %table = llvm.mlir.addressof @table : !llvm.ptr
  %row = llvm.getelementptr inbounds %table[1] : (!llvm.ptr) -> !llvm.ptr, vector<2xf32>
  %six = llvm.mlir.constant(6 : index) : i64
  %square = llvm.mul %six, %six : i64
  %0 = llvm.mlir.poison : !llvm.struct<(ptr, i64)>
  %1 = llvm.insertvalue %row, %0[0] : !llvm.struct<(ptr, i64)>
  %2 = llvm.insertvalue %square, %1[1] : !llvm.struct<(ptr, i64)>
  llvm.return %2 : !llvm.struct<(ptr, i64)>
}
//> source_filename = "LLVMDialectModule"
//> @table = global [2 x <2 x float>] [<2 x float> <float 0x3FF8000000000000, float 0x8000000000000000>, <2 x float> <float 0x7FF8000020000000, float 0x4000000000000000>]
//> @entry = global { ptr, i64 } { ptr getelementptr inbounds (<2 x float>, ptr @table, i32 1), i64 36 }
//>
//> !llvm.module.flags = !{!0}
//> !0 = !{i32 2, !"Debug Info Version", i32 3}

// -----
#domain = #llvm.alias_scope_domain<id = distinct[0]<>>
#scope = #llvm.alias_scope<id = distinct[1]<>, domain = #domain, description = "input">
module attributes {dlti.dl_spec = #dlti.dl_spec<!llvm.ptr<1> = dense<32> : vector<3xi64>, "dlti.endianness" = "little">} {
  llvm.func @metadata(%pointer: !llvm.ptr {llvm.noalias}, %mask: vector<4xi1>) {
    llvm.br ^loop
  ^loop:
    %0 = llvm.intr.masked.load %pointer, %mask {alignment = 4 : i32} : (!llvm.ptr, vector<4xi1>) -> vector<4xf32>
    %1 = llvm.intr.sqrt(%0) {fastmathFlags = #llvm.fastmath<fast>} : (vector<4xf32>) -> vector<4xf32>
    llvm.store %1, %pointer {alias_scopes = [#scope]} : vector<4xf32>, !llvm.ptr
    llvm.br ^loop {loop_annotation = #llvm.loop_annotation<unroll = <disable = false, count = 2>>}
  }
}
//> source_filename = "LLVMDialectModule"
//> target datalayout = "e-p1:32:32:32:32"
//>
//> define void @metadata(ptr noalias %0, <4 x i1> %1) {
//>   br label %3
//>
//> 3:
//>   %4 = call <4 x float> @llvm.masked.load.v4f32.p0(ptr align 4 %0, <4 x i1> %1, <4 x float> poison)
//>   %5 = call fast <4 x float> @llvm.sqrt.v4f32(<4 x float> %4)
//>   store <4 x float> %5, ptr %0, !alias.scope !2
//>   br label %3, !llvm.loop !5
//> }
//>
//> declare <4 x float> @llvm.masked.load.v4f32.p0(ptr, <4 x i1>, <4 x float>)
//>
//> declare <4 x float> @llvm.sqrt.v4f32(<4 x float>)
//>
//> !llvm.module.flags = !{!6}
//> !0 = distinct !{!0}
//> !1 = distinct !{!1, !0, !"input"}
//> !2 = !{!1}
//> !3 = !{!"llvm.loop.unroll.enable"}
//> !4 = !{!"llvm.loop.unroll.count", i32 2}
//> !5 = distinct !{!5, !3, !4}
//> !6 = !{i32 2, !"Debug Info Version", i32 3}

// -----
// Debug information with a type that contains itself.
#file = #llvm.di_file<"list.c" in "/src">
#unit = #llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_C, file = #file, isOptimized = false, emissionKind = Full>
#self = #llvm.di_composite_type<recId = distinct[1]<>, isRecSelf = true>
#link = #llvm.di_derived_type<tag = DW_TAG_pointer_type, baseType = #self, sizeInBits = 64>
#next = #llvm.di_derived_type<tag = DW_TAG_member, name = "next", baseType = #link, sizeInBits = 64>
#node = #llvm.di_composite_type<recId = distinct[1]<>, tag = DW_TAG_structure_type, name = "node", sizeInBits = 64, elements = #next>
#visit = #llvm.di_subprogram<id = distinct[2]<>, compileUnit = #unit, scope = #file, name = "visit", file = #file, line = 4, subprogramFlags = Definition, type = <types = #llvm.di_null_type, #node>>
#head = #llvm.di_local_variable<scope = #visit, name = "head", file = #file, line = 4, arg = 1, type = #node>
llvm.func @visit(%head: !llvm.ptr) {
  llvm.intr.dbg.value #head #llvm.di_expression<[DW_OP_plus_uconst(8), DW_OP_deref]> = %head : !llvm.ptr loc("list.c":4:9)
  llvm.return loc("list.c":5:3)
} loc(fused<#visit>["list.c":4:1])
//> source_filename = "LLVMDialectModule"
//>
//> define void @visit(ptr %0) !dbg !0 {
//>   #dbg_value(ptr %0, !9, !DIExpression(DW_OP_plus_uconst, 8, DW_OP_deref), !10)
//>   ret void, !dbg !11
//> }
//>
//> !llvm.module.flags = !{!12}
//> !llvm.dbg.cu = !{!1}
//> !0 = distinct !DISubprogram(unit: !1, scope: !2, name: "visit", file: !2, line: 4, spFlags: 8, type: !3)
//> !1 = distinct !DICompileUnit(language: DW_LANG_C, file: !2, isOptimized: false, emissionKind: 1)
//> !2 = !DIFile(filename: "list.c", directory: "/src")
//> !3 = !DISubroutineType(types: !8)
//> !4 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "node", size: 64, elements: !7)
//> !5 = !DIDerivedType(tag: DW_TAG_member, name: "next", baseType: !6, size: 64)
//> !6 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !4, size: 64)
//> !7 = !{!5}
//> !8 = !{null, !4}
//> !9 = !DILocalVariable(scope: !0, name: "head", file: !2, line: 4, arg: 1, type: !4)
//> !10 = !DILocation(line: 4, column: 9, scope: !0)
//> !11 = !DILocation(line: 5, column: 3, scope: !0)
//> !12 = !{i32 2, !"Debug Info Version", i32 3}

// -----
llvm.func @unlowered(%a: i32) -> i32 {
  %0 = arith.addi %a, %a : i32  // error: 'arith.addi' is not lowered to the LLVM dialect
  llvm.return %0 : i32
}

// -----
// TEST: translate --mlir-to-llvmir

llvm.func @far(%callee: !llvm.ptr<42>) {
  llvm.call %callee() : !llvm.ptr<42>, () -> ()
  llvm.return
}
//> source_filename = "LLVMDialectModule"
//>
//> define void @far(ptr addrspace(42) %0) {
//>   call addrspace(42) void %0()
//>   ret void
//> }
//>
//> !llvm.module.flags = !{!0}
//> !0 = !{i32 2, !"Debug Info Version", i32 3}
