// TEST: roundtrip
func.func @constants() {
  %true = arith.constant true
  %c-5_i8 = arith.constant -5 : i8
  %c7 = arith.constant {note} 7 : index
  %c170141183460469231731687303715884105727_i128 = arith.constant 170141183460469231731687303715884105727 : i128
  %cst = arith.constant 1.500000e+00 : bf16
  %cst_0 = arith.constant dense<[1, 2]> : vector<2xi32>
  %cst_1 = arith.constant dense<0.000000e+00> : vector<[4]xf32>
  return
}

// -----
func.func @integers(%arg0: i32, %arg1: vector<2x3xindex>, %arg2: tensor<?xi7>) {
  %0 = arith.addi %arg0, %arg0 : i32
  %1 = arith.subi %arg0, %arg0 : i32
  %2 = arith.muli %arg0, %arg0 : i32
  %3 = arith.divsi %arg0, %arg0 : i32
  %4 = arith.divui %arg0, %arg0 : i32
  %5 = arith.ceildivsi %arg0, %arg0 : i32
  %6 = arith.ceildivui %arg0, %arg0 : i32
  %7 = arith.floordivsi %arg0, %arg0 : i32
  %8 = arith.remsi %arg0, %arg0 : i32
  %9 = arith.remui %arg0, %arg0 : i32
  %10 = arith.andi %arg0, %arg0 : i32
  %11 = arith.ori %arg0, %arg0 : i32
  %12 = arith.xori %arg0, %arg0 : i32
  %13 = arith.shli %arg0, %arg0 : i32
  %14 = arith.shrsi %arg0, %arg0 : i32
  %15 = arith.shrui %arg0, %arg0 : i32
  %16 = arith.maxsi %arg0, %arg0 : i32
  %17 = arith.maxui %arg0, %arg0 : i32
  %18 = arith.minsi %arg0, %arg0 : i32
  %19 = arith.minui %arg0, %arg0 : i32
  %low, %high = arith.mulsi_extended %arg0, %arg0 : i32
  %low_0, %high_1 = arith.mului_extended %arg0, %arg0 : i32
  %20 = arith.addi %arg1, %arg1 overflow<nsw, nuw> {note} : vector<2x3xindex>
  %21 = arith.shli %arg0, %arg0 overflow<nuw> : i32
  %22 = arith.divsi %arg2, %arg2 exact : tensor<?xi7>
  %sum, %overflow = arith.addui_extended %arg2, %arg2 : tensor<?xi7>, tensor<?xi1>
  %23 = arith.cmpi uge, %arg2, %arg2 : tensor<?xi7>
  %24 = arith.select %23, %arg2, %arg2 : tensor<?xi1>, tensor<?xi7>
  %25 = arith.cmpi eq, %arg0, %arg0 : i32
  %26 = arith.select %25, %arg1, %arg1 : vector<2x3xindex>
  return
}

// -----
func.func @floats(%arg0: f32) {
  %0 = arith.addf %arg0, %arg0 : f32
  %1 = arith.subf %arg0, %arg0 : f32
  %2 = arith.mulf %arg0, %arg0 : f32
  %3 = arith.divf %arg0, %arg0 : f32
  %4 = arith.remf %arg0, %arg0 : f32
  %5 = arith.maximumf %arg0, %arg0 : f32
  %6 = arith.minimumf %arg0, %arg0 : f32
  %7 = arith.maxnumf %arg0, %arg0 : f32
  %8 = arith.minnumf %arg0, %arg0 : f32
  %9 = arith.negf %arg0 fastmath<fast> : f32
  %10 = arith.cmpf uno, %arg0, %arg0 fastmath<reassoc,nnan> : f32
  return
}

// -----
func.func @casts(%arg0: i32, %arg1: f32, %arg2: f8E8M0FNU, %arg3: f4E2M1FN, %arg4: memref<2xi32>) {
  %0 = arith.extsi %arg0 : i32 to i64
  %1 = arith.extui %arg0 : i32 to i33
  %2 = arith.trunci %arg0 overflow<nsw> : i32 to i1
  %3 = arith.extf %arg1 fastmath<none> : f32 to f64
  %4 = arith.truncf %arg1 toward_zero fastmath<contract> : f32 to f16
  %5 = arith.scaling_extf %arg3, %arg2 : f4E2M1FN, f8E8M0FNU to f32
  %6 = arith.scaling_truncf %arg1, %arg2 upward : f32, f8E8M0FNU to f4E2M1FN
  %7 = arith.sitofp %arg0 : i32 to f16
  %8 = arith.uitofp %arg0 : i32 to f64
  %9 = arith.fptosi %arg1 : f32 to i8
  %10 = arith.fptoui %arg1 : f32 to i8
  %11 = arith.index_cast %arg4 : memref<2xi32> to memref<2xindex>
  %12 = arith.index_castui %arg0 : i32 to index
  %13 = arith.bitcast %arg1 : f32 to i32
  return
}
