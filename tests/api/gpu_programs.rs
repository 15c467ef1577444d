//! Programs that are too regular to write by hand. `gpu.rs` compiles them, and `cargo xtask gpu` runs them on a GPU.

use std::fmt::Write;

use terrace::ir::Context;
use terrace::llvm::nvvm::{Element, Mma, Registers};

/// How many sets of data each instruction gets, with one warp for each.
const TRIALS: usize = 8;

/// A set is A, B, C and D, each in a slot of this many bytes.
const SLOT: usize = 2048;

/// A kernel's body, which works on the set at `%set`, and the instruction that it must become.
pub struct Kernel {
    pub instruction: String,
    body: String,
}

fn result_type(ctx: &Context, registers: Registers) -> String {
    let ty = registers.ty(ctx).display(ctx);
    if registers.count == 1 { ty } else { format!("!llvm.struct<({})>", vec![ty; registers.count].join(", ")) }
}

fn names(matrix: &str, registers: Registers) -> String {
    (0..registers.count).map(|index| format!("%{matrix}{index}")).collect::<Vec<_>>().join(", ")
}

/// Gives names to the registers in the result `%matrix`.
fn unpack(ctx: &Context, matrix: &str, registers: Registers) -> String {
    let ty = result_type(ctx, registers);
    if registers.count == 1 {
        return format!("%{matrix}0 = llvm.freeze %{matrix} : {ty}\n");
    }
    (0..registers.count)
        .map(|index| format!("%{matrix}{index} = llvm.extractvalue %{matrix}[{index}] : {ty}\n"))
        .collect()
}

/// A slot holds the lanes' first registers, then their second ones and so on, each in eight bytes.
fn mma(ctx: &Context, row: &Mma) -> Kernel {
    let (registers, mut body) = (row.registers(), String::new());
    let types = registers.map(|registers| registers.ty(ctx).display(ctx));
    let cell = |name: &str, slot: usize, index: usize| {
        format!(
            "%{name}_at = llvm.getelementptr %own[{}] : (!llvm.ptr) -> !llvm.ptr, i64\n",
            slot * SLOT / 8 + index * 32
        )
    };
    body += "%lane = nvvm.read.ptx.sreg.laneid : i32\n";
    body += "%own = llvm.getelementptr %set[%lane] : (!llvm.ptr, i32) -> !llvm.ptr, i64\n";
    for (slot, matrix) in ["a", "b", "c"].into_iter().enumerate() {
        for index in 0..registers[slot].count {
            let name = format!("{matrix}{index}");
            writeln!(body, "{}%{name} = llvm.load %{name}_at : !llvm.ptr -> {}", cell(&name, slot, index), types[slot])
                .unwrap();
        }
    }
    let ([m, n, k], [a, b, c, d]) = (row.shape, registers);
    let mut attrs = format!("shape = #nvvm.shape<m = {m}, n = {n}, k = {k}>");
    for (index, matrix) in ["A", "B"].into_iter().enumerate() {
        let (layout, element) = (row.layouts[index].keyword(), row.types[index].keyword());
        write!(
            attrs,
            ", layout{matrix} = #nvvm.mma_layout<{layout}>, multiplicand{matrix}PtxType = #nvvm.mma_type<{element}>"
        )
        .unwrap();
    }
    attrs.extend(row.bit_op.map(|op| format!(", b1Op = #nvvm.mma_b1op<{}>", op.keyword())));
    attrs
        .extend(row.overflow.map(|mode| format!(", intOverflowBehavior = #nvvm.mma_int_overflow<{}>", mode.keyword())));
    let (a, b, c, result) = (names("a", a), names("b", b), names("c", c), result_type(ctx, d));
    writeln!(body, "%d = nvvm.mma.sync A[{a}] B[{b}] C[{c}] {{{attrs}}} : ({}) -> {result}", types[..3].join(", "))
        .unwrap();
    body += &unpack(ctx, "d", d);
    for index in 0..d.count {
        let name = format!("d{index}");
        writeln!(body, "{}llvm.store %{name}, %{name}_at : {}, !llvm.ptr", cell(&name, 3, index), types[3]).unwrap();
    }
    Kernel { instruction: row.instruction(), body }
}

/// A slot holds a plain matrix. C and D have A's layout.
fn wmma(
    ctx: &Context,
    [m, n, k]: [usize; 3],
    [multiplicand, sum]: [Element; 2],
    [layout_a, layout_b]: [&str; 2],
) -> Kernel {
    let fragment = |elements: usize, element, is_sum: bool| {
        let count = match element {
            Element::F16 if !is_sum => 8,
            Element::F16 | Element::Bf16 => elements / 64,
            Element::S8 | Element::U8 => elements / 128,
            _ => elements / 32,
        };
        Registers { count, element }
    };
    let (shape, sums) = (format!("m = {m} : i32, n = {n} : i32, k = {k} : i32"), fragment(m * n, sum, true));
    let matrices = [
        ("a", [m, k], layout_a, fragment(m * k, multiplicand, false)),
        ("b", [k, n], layout_b, fragment(k * n, multiplicand, false)),
        ("c", [m, n], layout_a, sums),
        ("d", [m, n], layout_a, sums),
    ];
    let (mut body, mut operands, mut types) = (String::new(), Vec::new(), Vec::new());
    let [multiplicand, sum] = [multiplicand, sum].map(Element::keyword);
    for (slot, (name, [rows, columns], layout, registers)) in matrices.into_iter().enumerate() {
        let attrs = format!(
            "{shape}, layout = #nvvm.mma_layout<{layout}>, eltype = #nvvm.mma_type<{}>",
            registers.element.keyword()
        );
        let (result, each) =
            (result_type(ctx, registers), vec![registers.ty(ctx).display(ctx); registers.count].join(", "));
        // A stride must be a multiple of 16 bytes.
        let stride = (if layout == "row" { columns } else { rows }).max(if multiplicand.ends_with('8') && slot < 2 {
            16
        } else {
            1
        });
        writeln!(body, "%{name}_at = llvm.getelementptr %set[{}] : (!llvm.ptr) -> !llvm.ptr, i8", slot * SLOT).unwrap();
        writeln!(body, "%{name}_stride = arith.constant {stride} : i32").unwrap();
        if name != "d" {
            let attrs = format!("{attrs}, frag = #nvvm.mma_frag<{name}>");
            writeln!(body, "%{name} = nvvm.wmma.load %{name}_at, %{name}_stride {{{attrs}}} : (!llvm.ptr) -> {result}")
                .unwrap();
            body += &unpack(ctx, name, registers);
            operands.push(names(name, registers));
            types.push(each);
            continue;
        }
        let product = format!(
            "{shape}, layoutA = #nvvm.mma_layout<{layout_a}>, layoutB = #nvvm.mma_layout<{layout_b}>, \
             eltypeA = #nvvm.mma_type<{multiplicand}>, eltypeB = #nvvm.mma_type<{sum}>"
        );
        writeln!(body, "%d = nvvm.wmma.mma {} {{{product}}} : ({}) -> {result}", operands.join(", "), types.join(", "))
            .unwrap();
        body += &unpack(ctx, "d", sums);
        writeln!(body, "nvvm.wmma.store %d_at, %d_stride, {} {{{attrs}}} : !llvm.ptr, {each}", names("d", sums))
            .unwrap();
    }
    let types = if multiplicand == "f16" {
        format!("{sum}.{sum}")
    } else {
        format!("{sum}.{multiplicand}.{multiplicand}.{sum}")
    };
    Kernel { instruction: format!("wmma.mma.sync.aligned.{layout_a}.{layout_b}.m{m}n{n}k{k}.{types}"), body }
}

/// One for each row of the table of `mma.sync`, and for each product of `wmma`.
pub fn matrix_kernels(ctx: &Context) -> Vec<Kernel> {
    use Element::{Bf16, F16, F32, F64, S8, S32, Tf32, U8};
    let wide = [[F16, F16], [F16, F32], [Bf16, F32], [S8, S32], [U8, S32]];
    let wide = wide.into_iter().flat_map(|types| [[16, 16, 16], [32, 8, 16], [8, 32, 16]].map(|shape| (shape, types)));
    let products = wide.chain([([16, 16, 8], [Tf32, F32]), ([8, 8, 4], [F64, F64])]);
    let layouts = [["row", "row"], ["row", "col"], ["col", "row"], ["col", "col"]];
    let products = products.flat_map(|(shape, types)| layouts.map(|layouts| wmma(ctx, shape, types, layouts)));
    Mma::all().map(|row| mma(ctx, &row)).chain(products).collect()
}

/// Reads all the kernels' sets from standard input, runs each kernel on its own, and writes them to standard output.
pub fn matrix_program(kernels: &[Kernel]) -> String {
    let (set, buffer) = (4 * SLOT, format!("memref<{}xi8>", kernels.len() * TRIALS * 4 * SLOT));
    let (mut functions, mut launches) = (String::new(), String::new());
    for (index, Kernel { instruction, body }) in kernels.iter().enumerate() {
        let first = index * TRIALS;
        writeln!(
            functions,
            "// KERNEL: {instruction}
            gpu.func @kernel{index}(%sets: !llvm.ptr) kernel {{
              %trial = nvvm.read.ptx.sreg.ctaid.x : i32
              %set = llvm.getelementptr %sets[%trial] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.array<{set} x i8>
              {body}gpu.return
            }}"
        )
        .unwrap();
        writeln!(
            launches,
            "%sets{index} = llvm.getelementptr %on_device[{first}] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<{set} x i8>
            gpu.launch_func @kernels::@kernel{index} blocks in (%trials, %c1, %c1) threads in (%lanes, %c1, %c1)
                args(%sets{index} : !llvm.ptr)"
        )
        .unwrap();
    }
    let bytes = kernels.len() * TRIALS * set;
    format!(
        r#"module attributes {{gpu.container_module}} {{
          gpu.module @kernels {{
            {functions}
          }}
          llvm.mlir.global private constant @modes("r\00w\00")
          llvm.func @fdopen(i32, !llvm.ptr) -> !llvm.ptr
          llvm.func @fread(!llvm.ptr, i64, i64, !llvm.ptr) -> i64
          llvm.func @fwrite(!llvm.ptr, i64, i64, !llvm.ptr) -> i64
          llvm.func @fflush(!llvm.ptr) -> i32
          func.func private @start_of(%buffer: {buffer}) -> !llvm.ptr {{
            %index = memref.extract_aligned_pointer_as_index %buffer : {buffer} -> index
            %address = arith.index_cast %index : index to i64
            %pointer = llvm.inttoptr %address : i64 to !llvm.ptr
            return %pointer : !llvm.ptr
          }}
          func.func @main() {{
            %c1 = arith.constant 1 : index
            %lanes = arith.constant 32 : index
            %trials = arith.constant {TRIALS} : index
            %one = arith.constant 1 : i64
            %bytes = arith.constant {bytes} : i64
            %stdin = arith.constant 0 : i32
            %stdout = arith.constant 1 : i32
            %reading = llvm.mlir.addressof @modes : !llvm.ptr
            %writing = llvm.getelementptr %reading[2] : (!llvm.ptr) -> !llvm.ptr, i8
            %input = llvm.call @fdopen(%stdin, %reading) : (i32, !llvm.ptr) -> !llvm.ptr
            %output = llvm.call @fdopen(%stdout, %writing) : (i32, !llvm.ptr) -> !llvm.ptr
            %host = memref.alloc() : {buffer}
            %device = gpu.alloc() : {buffer}
            %on_host = func.call @start_of(%host) : ({buffer}) -> !llvm.ptr
            %on_device = func.call @start_of(%device) : ({buffer}) -> !llvm.ptr
            llvm.call @fread(%on_host, %one, %bytes, %input) : (!llvm.ptr, i64, i64, !llvm.ptr) -> i64
            gpu.memcpy %device, %host : {buffer}, {buffer}
            {launches}
            gpu.memcpy %host, %device : {buffer}, {buffer}
            llvm.call @fwrite(%on_host, %one, %bytes, %output) : (!llvm.ptr, i64, i64, !llvm.ptr) -> i64
            llvm.call @fflush(%output) : (!llvm.ptr) -> i32
            return
          }}
        }}"#
    )
}

/// Each op, and the C library's function for it.
#[rustfmt::skip]
const FUNCTIONS: [(&str, &str); 25] = [
    ("math.exp", "exp"), ("math.exp2", "exp2"), ("math.expm1", "expm1"), ("math.log", "log"), ("math.log2", "log2"),
    ("math.log10", "log10"), ("math.log1p", "log1p"), ("math.cbrt", "cbrt"), ("math.sin", "sin"), ("math.cos", "cos"),
    ("math.tan", "tan"), ("math.asin", "asin"), ("math.acos", "acos"), ("math.atan", "atan"), ("math.sinh", "sinh"),
    ("math.cosh", "cosh"), ("math.tanh", "tanh"), ("math.asinh", "asinh"), ("math.acosh", "acosh"),
    ("math.atanh", "atanh"), ("math.erf", "erf"), ("math.erfc", "erfc"), ("math.powf", "pow"), ("math.atan2", "atan2"),
    ("arith.remf", "fmod"),
];

/// Every pair of special values, and then pairs of random bits and of random numbers of several sizes.
fn math_inputs() -> Vec<[f64; 2]> {
    let special = [0.0, 0.5, 1.0, 2.0, 3.0, 709.5, 5e-324, 1e-310, 1e22, f64::MAX, f64::INFINITY, f64::NAN];
    let special: Vec<_> = special.into_iter().flat_map(|x: f64| [x, -x]).collect();
    let mut state = 1u64;
    let mut random = |kind: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        let spread = state as i64 as f64 / i64::MAX as f64;
        [1e-3, 1.0, 4.0, 30.0, 750.0, 1e7].get(kind).map_or(f64::from_bits(state), |scale| spread * scale)
    };
    let pairs = special.iter().flat_map(|&x| special.iter().map(move |&y| [x, y]));
    pairs.chain((0..7000).map(|index| [random(index % 7), random(index / 7 % 7)])).collect()
}

/// Works out each function in a loop or in a kernel, and asserts that the C library is within 8 units in the last place.
pub fn math_program(on_gpu: bool) -> String {
    let inputs = math_inputs();
    let (count, pairs) = (inputs.len(), format!("memref<{}x2xf64>", inputs.len()));
    let bytes: String =
        inputs.as_flattened().iter().flat_map(|x| x.to_le_bytes()).map(|byte| format!("{byte:02X}")).collect();
    let results = format!("memref<{count}x{}xf64>", FUNCTIONS.len());
    let [mut declarations, mut work, mut checks] = [const { String::new() }; 3];
    for (index, (op, name)) in FUNCTIONS.into_iter().enumerate() {
        let (operands, types) = if index < 22 { ("%x", "f64") } else { ("%x, %y", "f64, f64") };
        let column = format!("%column_{name} = arith.constant {index} : index");
        writeln!(declarations, "func.func private @{name}({types}) -> f64").unwrap();
        writeln!(
            work,
            "{column}\n%{name} = {op} {operands} : f64\nmemref.store %{name}, %results[%i, %column_{name}] : {results}"
        )
        .unwrap();
        writeln!(
            checks,
            "{column}
            %found_{name} = memref.load %results[%i, %column_{name}] : {results}
            %{name} = func.call @{name}({operands}) : ({types}) -> f64
            %{name}_is_close = func.call @is_close(%x, %y, %found_{name}, %{name}) : (f64, f64, f64, f64) -> i1
            cf.assert %{name}_is_close, \"{op} differs from the C library\""
        )
        .unwrap();
    }
    let load = format!("%x = memref.load %inputs[%i, %c0] : {pairs}\n%y = memref.load %inputs[%i, %c1] : {pairs}");
    let (allocate, start, end) = if on_gpu {
        let launch = "gpu.launch blocks(%i, %by, %bz) in (%gx = %n, %gy = %c1, %gz = %c1)
                      threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1)";
        ("gpu.alloc host_shared", launch, "gpu.terminator")
    } else {
        ("memref.alloc", "scf.for %i = %c0 to %n step %c1", "")
    };
    format!(
        r#"memref.global "private" constant @inputs : {pairs} = dense<"0x{bytes}">
        {declarations}
        func.func private @is_close(%x: f64, %y: f64, %found: f64, %wanted: f64) -> i1 {{
          %most = arith.constant 8 : i64
          %found_bits = arith.bitcast %found : f64 to i64
          %wanted_bits = arith.bitcast %wanted : f64 to i64
          %difference = arith.subi %found_bits, %wanted_bits : i64
          %distance = math.absi %difference : i64
          %is_near = arith.cmpi ule, %distance, %most : i64
          %found_nan = math.isnan %found : f64
          %wanted_nan = math.isnan %wanted : f64
          %is_close = arith.select %wanted_nan, %found_nan, %is_near : i1
          scf.if %is_close {{
          }} else {{
            %all = vector.from_elements %x, %y, %found, %wanted : vector<4xf64>
            vector.print %all : vector<4xf64>
            vector.print %distance : i64
          }}
          return %is_close : i1
        }}
        func.func @main() {{
          %c0 = arith.constant 0 : index
          %c1 = arith.constant 1 : index
          %n = arith.constant {count} : index
          %given = memref.get_global @inputs : {pairs}
          %inputs = {allocate}() : {pairs}
          %results = {allocate}() : {results}
          memref.copy %given, %inputs : {pairs} to {pairs}
          {start} {{
            {load}
            {work}{end}
          }}
          scf.for %i = %c0 to %n step %c1 {{
            {load}
            {checks}
          }}
          vector.print str "all are close\n"
          return
        }}
//> all are close
"#
    )
}

/// The matmul example with a `@main` that works out only 2x2 of its tiles, which a simulator has time for.
pub fn matmul_corner(example: &str) -> String {
    let functions = &example[..example.find("func.func @main").unwrap()];
    let main = r#"func.func @main() {
      %c1 = arith.constant 1 : index
      %c2 = arith.constant 2 : index
      %threads = arith.constant 128 : index
      %corner = arith.constant 256 : index
      %shared_bytes = arith.constant 98304 : i32
      %a_seed = arith.constant 1 : i64
      %b_seed = arith.constant 2 : i64
      %a, %host_a = func.call @random_matrix(%a_seed) : (i64) -> (!matrix, !wide_matrix)
      %b, %host_b = func.call @random_matrix(%b_seed) : (i64) -> (!matrix, !wide_matrix)
      %c = gpu.alloc() : !matrix
      gpu.launch_func @kernels::@matmul blocks in (%c2, %c2, %c1) threads in (%threads, %c1, %c1)
          dynamic_shared_memory_size %shared_bytes args(%a : !matrix, %b : !matrix, %c : !matrix)
      func.call @check(%corner, %host_a, %host_b, %c) : (index, !wide_matrix, !wide_matrix, !matrix) -> ()
      vector.print str "the corner is right\n"
      return
    }}"#;
    format!("{functions}{main}\n//> the corner is right\n")
}
