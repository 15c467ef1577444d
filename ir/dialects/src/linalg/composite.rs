//! Ops that stand for several loop nests: softmax, and the three steps of Winograd's convolution.

use terrace_ir::DYNAMIC;
use terrace_ir::decl::prelude::*;
use terrace_ir::interfaces::DestinationStyle;

use super::nest::{ARRAY, shape_of, shape_text, verify_destinations};
use super::{DIALECT, WinogradSize};
use crate::memref::layout::all_compatible;

ops! {
    /// The exponential of each element, divided by the sum of those along one dimension.
    Softmax = "linalg.softmax" {
        operands: { input: ARRAY, output: ARRAY },
        results: { results*: TENSOR },
        attrs: { dimension: I64Attr },
        traits: [EFFECTS_ON_BUFFERS],
        effects: [Read(input), Read(output), Write(output)],
        interfaces: [DestinationStyle::SECOND_GROUP],
        format: "%attrs dimension($dimension) ins($input : %type(input)) outs($output : %type(output))\
                 { -> %type(results)}",
        verify: [verify_softmax, verify_destinations],
    }

    template Winograd {
        operands: { input: TENSOR, output: TENSOR },
        results: { result: TENSOR },
        attrs: { fmr: WinogradSize },
        traits: [NO_EFFECTS],
        interfaces: [DestinationStyle::SECOND_GROUP],
        format: "%attrs fmr($fmr) ins($input : %type(input)) outs($output : %type(output)) -> %type(result)",
        verify: verify_destinations,
    }

    /// Transforms a filter, FxHxWxC, to one of HxWxCxF whose height and width are those of a transformed tile.
    WinogradFilterTransform = "linalg.winograd_filter_transform": Winograd { verify: verify_filter }

    /// Cuts an input, NxHxWxC, into overlapping tiles and transforms them: HxW, the tile's row and column, NxC.
    WinogradInputTransform = "linalg.winograd_input_transform": Winograd { verify: verify_input }

    /// Transforms tiles (HxW, the tile's row and column, NxF) back, and adds them to a result of NxHxWxF.
    WinogradOutputTransform = "linalg.winograd_output_transform": Winograd { verify: verify_output }
}

/// The shapes of the input and the output.
fn shapes<'c>(ctx: &'c Context, body: &Body, op: Op) -> Result<[&'c [i64]; 2]> {
    let types = [0, 1].map(|operand| body.type_of(body.operand(op, operand)));
    ensure!(types[0].element(ctx) == types[1].element(ctx), body, op, "needs one element type in 'ins' and 'outs'");
    Ok(types.map(|ty| shape_of(ctx, ty)))
}

fn verify_shape(body: &Body, op: Op, wanted: &[i64], found: &[i64]) -> Result<()> {
    let fits = all_compatible(wanted, found);
    ensure!(fits, body, op, "needs 'outs' of shape {}, not {}", shape_text(wanted), shape_text(found));
    Ok(())
}

fn verify_softmax(ctx: &Context, body: &Body, op: Softmax) -> Result<()> {
    let [input, output] = [op.input(body), op.output(body)].map(|value| shape_of(ctx, body.type_of(value)));
    let (dim, rank) = (op.dimension(ctx, body), input.len() as i64);
    ensure!((0..rank).contains(&dim), body, op, "needs a dimension below the rank, {rank}, not {dim}");
    verify_shape(body, op.0, input, output)
}

fn verify_filter(ctx: &Context, body: &Body, op: WinogradFilterTransform) -> Result<()> {
    let [&[f, h, w, c], output] = shapes(ctx, body, op.0)? else {
        return Err(body.error(op, "needs a filter of rank 4"));
    };
    let [_, size, tile] = op.fmr(ctx, body).sizes();
    let fits = [[size, size], [size, 1], [1, size]].contains(&[h, w]);
    ensure!(fits, body, op, "needs a filter of {size}x{size}, {size}x1 or 1x{size}, not {}", shape_text(&[h, w]));
    let [h, w] = [h, w].map(|size| if size == 1 { 1 } else { tile });
    verify_shape(body, op.0, &[h, w, c, f], output)
}

fn verify_input(ctx: &Context, body: &Body, op: WinogradInputTransform) -> Result<()> {
    let [&[n, h, w, c], output @ &[tile_h, tile_w, _, _, _, _]] = shapes(ctx, body, op.0)? else {
        return Err(body.error(op, "needs 'ins' of rank 4 and 'outs' of rank 6"));
    };
    let [results, filter, tile] = op.fmr(ctx, body).sizes();
    let [h, w] = [(h, tile_h), (w, tile_w)].map(|sizes| match sizes {
        (DYNAMIC, _) => (tile, DYNAMIC),
        (size, 1) => (1, size),
        (size, _) => (tile, (size - (filter - 1)) / results),
    });
    verify_shape(body, op.0, &[h.0, w.0, h.1, w.1, n, c], output)
}

fn verify_output(ctx: &Context, body: &Body, op: WinogradOutputTransform) -> Result<()> {
    let [&[tile_h, tile_w, rows, columns, n, f], output] = shapes(ctx, body, op.0)? else {
        return Err(body.error(op, "needs 'ins' of rank 6"));
    };
    let [results, _, tile] = op.fmr(ctx, body).sizes();
    let size = |found: i64, count: i64| match found {
        _ if found == DYNAMIC || count == DYNAMIC => Ok(DYNAMIC),
        1 => Ok(count),
        _ if found == tile => Ok(count.saturating_mul(results)),
        _ => Err(body.error(op, format!("needs the sides of its tiles to be {tile} or 1, not {found}"))),
    };
    verify_shape(body, op.0, &[n, size(tile_h, rows)?, size(tile_w, columns)?, f], output)
}
