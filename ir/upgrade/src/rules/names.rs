//! Ops that have another name today.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::Input;
use super::functions::{self, Functions};
use crate::editor::Editor;
use crate::outline::Op;
use crate::tokens::Kind;

/// Each line has a dialect of today and its ops, as `name` or `old=name`. An `old` without a dialect was in `std`.
const RENAMED: &str = "
    arith addi subi muli addf subf mulf divf remf negf cmpi cmpf select constant index_cast bitcast
    arith sitofp uitofp fptosi fptoui trunci maxsi maxui minsi minui and=andi or=ori xor=xori
    arith divi_signed=divsi divi_unsigned=divui remi_signed=remsi remi_unsigned=remui
    arith divis=divsi diviu=divui remis=remsi remiu=remui ceildivi_signed=ceildivsi floordivi_signed=floordivsi
    arith shift_left=shli shlis=shli shift_right_signed=shrsi shift_right_unsigned=shrui
    arith sexti=extsi zexti=extui fpext=extf fptrunc=truncf
    arith maxf=maximumf minf=minimumf arith.maxf=maximumf arith.minf=minimumf arith.addui_carry=addui_extended
    math absf copysign exp exp2 expm1 log log2 log10 log1p sqrt rsqrt sin cos tanh atan atan2 powf
    math ceilf=ceil floorf=floor fmaf=fma math.abs=absf
    cf br cond_br switch assert
    func func call call_indirect return builtin.func=func
    builtin module llvm.mlir.cast=unrealized_conversion_cast
    memref alloc alloca dealloc load store dim rank view subview transpose prefetch dma_start dma_wait
    memref assume_alignment atomic_rmw generic_atomic_rmw atomic_yield memref_cast=cast memref_reshape=reshape
    memref memref_reinterpret_cast=reinterpret_cast global_memref=global get_global_memref=get_global
    memref linalg.expand_shape=expand_shape linalg.collapse_shape=collapse_shape tensor_store
    tensor extract_element=extract tensor_cast=cast tensor_from_elements=from_elements yield
    tensor dynamic_tensor_from_elements=generate subtensor=extract_slice subtensor_insert=insert_slice
    tensor linalg.pad_tensor=pad linalg.tensor_expand_shape=expand_shape linalg.tensor_collapse_shape=collapse_shape
    bufferization tensor_load=to_tensor memref.tensor_load=to_tensor memref.clone=clone
    bufferization tensor_to_memref=to_buffer memref.buffer_cast=to_buffer bufferization.to_memref=to_buffer
    scf loop.for=for loop.if=if loop.parallel=parallel loop.reduce=reduce loop.reduce.return=reduce.return
    scf loop.yield=yield loop.terminator=yield scf.foreach_thread=forall
    scf scf.foreach_thread.perform_concurrently=forall.in_parallel
    affine affine.terminator=yield
    vector splat vector.strided_slice=extract_strided_slice
    linalg tensor.pack=pack tensor.unpack=unpack linalg.conv_2d_nchw=conv_2d_nchw_fchw
    linalg linalg.conv_1d_input_nwc_filter_wcf=conv_1d_nwc_wcf linalg.conv_2d_input_nhwc_filter_hwcf=conv_2d_nhwc_hwcf
    linalg linalg.conv_3d_input_ndhwc_filter_dhwcf=conv_3d_ndhwc_dhwcf
    linalg linalg.depthwise_conv_2d_input_nhwc_filter_hwc=depthwise_conv_2d_nhwc_hwc
    linalg linalg.depthwise_conv_2d_input_nhwc_filter_hwc_poly=depthwise_conv_2d_nhwc_hwc
    linalg linalg.depthwise_conv_2d_input_nhwc_filter_hwcf=depthwise_conv_2d_nhwc_hwcm
    linalg linalg.pooling_nhwc_sum_poly=pooling_nhwc_sum linalg.pooling_nhwc_max_poly=pooling_nhwc_max
    linalg linalg.pooling_nhwc_min_poly=pooling_nhwc_min
    llvm llvm.constant=mlir.constant llvm.undef=mlir.undef llvm.global=mlir.global llvm.addressof=mlir.addressof
    llvm llvm.fmuladd=intr.fmuladd llvm.intr.experimental.stepvector=intr.stepvector
    llvm vector.matrix_multiply=intr.matrix.multiply
";

static TABLE: LazyLock<FxHashMap<&str, (&str, &str)>> = LazyLock::new(|| {
    let lines = RENAMED.lines().filter_map(|line| line.trim().split_once(' '));
    let ops = lines.flat_map(|(dialect, ops)| ops.split(' ').map(move |op| (dialect, op)));
    ops.map(|(dialect, op)| op.split_once('=').map_or((op, (dialect, op)), |(old, new)| (old, (dialect, new))))
        .collect()
});

pub(super) fn respell<'t>(input: &Input<'_, 't>, editor: &mut Editor<'_, 't>) {
    let functions = Functions::new(input);
    for op in &input.outline.ops {
        editor.attempt(op.name_token(), || format!("'{}'", op.name), |editor| rename(input, editor, &functions, op));
    }
    functions::rename_utilities(input, editor);
}

fn rename<'t>(
    input: &Input<'_, 't>,
    editor: &mut Editor<'_, 't>,
    functions: &Functions<'t>,
    op: &Op<'t>,
) -> Option<()> {
    let (text, old) = (input.text, op.name.strip_prefix("std.").unwrap_or(op.name));
    if old == "module_terminator" && op.is_generic {
        editor.remove(op.first, op.rest.end);
        return Some(());
    }
    let new = functions.name_for(input, op).map(str::to_owned).or_else(|| todays_name(input, op, old))?;
    if is_implied(input, functions, op, &new) {
        return None;
    }
    editor.rename(op, &new);
    if functions::is_old_function(op) {
        functions::respell_header(text, editor, op, new == "llvm.func");
    } else if let Some([predicate, _]) = text.read(op.rest, "S , *").filter(|_| old.starts_with("cmp")) {
        editor.replace(predicate, predicate.trim_matches('"'));
    }
    Some(())
}

fn todays_name<'t>(input: &Input<'_, 't>, op: &Op<'t>, old: &str) -> Option<String> {
    let text = input.text;
    if old == "constant" && (op.rest.first..op.rest.end).any(|at| text.is(at, Kind::Symbol)) {
        return Some("func.constant".into());
    }
    if matches!(old, "splat" | "vector.splat") && op.is_generic {
        return Some("vector.broadcast".into());
    }
    if old == "linalg.yield" && input.outline.parent(op)?.name == "linalg.pad_tensor" {
        return Some("tensor.yield".into());
    }
    if let Some(reduction) = old.strip_prefix("llvm.intr.experimental.vector.") {
        return Some(format!("llvm.intr.vector.{}", reduction.replace(".v2.", ".")));
    }
    let mut for_integers = ["_i8_i8_i32", "_i16_i16_i32", "_i32_i32_i32"].iter().filter(|_| old.starts_with("linalg."));
    match for_integers.find_map(|types| old.strip_suffix(types)) {
        Some(product) => Some(product.into()),
        None => TABLE.get(old).map(|(dialect, name)| format!("{dialect}.{name}")),
    }
}

/// Whether the name is today's as it stands, since the op around it lets its dialect be left out.
fn is_implied<'t>(input: &Input<'_, 't>, functions: &Functions<'t>, op: &Op<'t>, new: &str) -> bool {
    let mut around = std::iter::successors(input.outline.parent(op), |op| input.outline.parent(op));
    let dialect = around.find(|parent| !parent.is_generic).map_or("builtin", |parent| {
        let function = || functions.name_for(input, parent).unwrap_or("func.func");
        let name = if functions::is_old_function(parent) { function() } else { parent.name };
        let def = input.ctx.op_def(name).or_else(|| input.ctx.op_def(&format!("builtin.{name}")));
        def.map_or("", |def| def.default_dialect)
    });
    let implied = format!("{dialect}.{}", op.name);
    // In a function, `constant` is `func.constant` today, and `call` is `func.call` whatever it calls.
    !op.is_generic && if dialect == "func" { implied == new } else { input.ctx.op_def(&implied).is_some() }
}
