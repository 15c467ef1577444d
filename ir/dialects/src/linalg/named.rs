//! The named ops, each defined by its indices and its formula: see `definition.rs`.
//!
//! In convolutions and poolings the loops are n: batch, c: channel, f: filter, g: group, m: channel multiplier,
//! d, h, w: the place in the result, and z, y, x: the place in the window.

use terrace_ir::decl::prelude::*;
use terrace_ir::interfaces::DestinationStyle;
use terrace_ir::interfaces::Speculation;

use super::contraction::{CONTRACTION, verify_contract, verify_matmul_maps};
use super::definition::{DEFINED, define, each, parse_named, print_named, verify_named};
use super::nest::{ARRAY, verify_structured};
use super::scalar::Formula::*;
use super::{CastAttr, DIALECT, Function, FunctionAttr};

ops! {
    template Base {
        operands: { inputs*: ANY, outputs*: ARRAY },
        results: { results*: TENSOR },
        regions: { body },
        traits: [SINGLE_BLOCK, RECURSIVE_EFFECTS, EFFECTS_ON_BUFFERS],
        effects: [Read(inputs), Read(outputs), Write(outputs)],
        interfaces: [Speculation::SAFE, DestinationStyle::SECOND_GROUP],
        parse: parse_named,
        print: print_named,
        verify: verify_named,
        verify_regions: verify_structured,
    }

    template Named: Base { interfaces: [DEFINED] }

    template Casting { attrs: { cast?: CastAttr } }

    template Remappable { attrs: { indexing_maps?: ArrayOf<AffineMapAttr> }, verify: verify_matmul_maps }

    template Window { attrs: { strides?: ElementsAttr, dilations?: ElementsAttr } }

    /// Copies an array, converting its elements to the type of the init.
    Copy = "linalg.copy": Named + Casting { interfaces: [define("", Convert)] }

    /// Sets every element to one value.
    Fill = "linalg.fill": Named { interfaces: [define("", Convert)], verify: verify_fill }

    /// Fills a matrix with numbers between a minimum and a maximum, which depend only on a seed and their place.
    FillRng2D = "linalg.fill_rng_2d": Named { interfaces: [define("mn: , , , mn", Random)] }

    /// Applies the function that its `kind` names to each element. Its maps may transpose and broadcast the inputs.
    Elementwise = "linalg.elementwise": Named {
        attrs: { kind: FunctionAttr, indexing_maps?: ArrayOf<AffineMapAttr> },
        interfaces: [define("", ApplyKind)],
    }

    /// The magnitude of each float.
    Abs = "linalg.abs": Named { interfaces: [each(Function::Abs)] }

    /// Rounds each float up.
    Ceil = "linalg.ceil": Named { interfaces: [each(Function::Ceil)] }

    /// Rounds each float down.
    Floor = "linalg.floor": Named { interfaces: [each(Function::Floor)] }

    /// Rounds each float to the nearest integer, with ties away from zero.
    Round = "linalg.round": Named { interfaces: [each(Function::Round)] }

    /// Flips the sign of each float.
    NegF = "linalg.negf": Named { interfaces: [each(Function::NegF)] }

    /// One over each float.
    Reciprocal = "linalg.reciprocal": Named { interfaces: [each(Function::Reciprocal)] }

    /// The square of each float.
    Square = "linalg.square": Named { interfaces: [each(Function::Square)] }

    /// The square root of each float.
    Sqrt = "linalg.sqrt": Named { interfaces: [each(Function::Sqrt)] }

    /// One over the square root of each float.
    Rsqrt = "linalg.rsqrt": Named { interfaces: [each(Function::Rsqrt)] }

    /// e to the power of each float.
    Exp = "linalg.exp": Named { interfaces: [each(Function::Exp)] }

    /// The natural logarithm of each float.
    Log = "linalg.log": Named { interfaces: [each(Function::Log)] }

    /// The hyperbolic tangent of each float.
    Tanh = "linalg.tanh": Named { interfaces: [each(Function::Tanh)] }

    /// The error function of each float.
    Erf = "linalg.erf": Named { interfaces: [each(Function::Erf)] }

    /// The sum of each pair of elements.
    Add = "linalg.add": Named { interfaces: [each(Function::Add)] }

    /// The difference of each pair of elements.
    Sub = "linalg.sub": Named { interfaces: [each(Function::Sub)] }

    /// The product of each pair of elements.
    Mul = "linalg.mul": Named { interfaces: [each(Function::Mul)] }

    /// The quotient of each pair of floats or signed integers.
    Div = "linalg.div": Named { interfaces: [each(Function::Div)] }

    /// The quotient of each pair of unsigned integers.
    DivUnsigned = "linalg.div_unsigned": Named { interfaces: [each(Function::DivUnsigned)] }

    /// The greater of each pair of floats or signed integers.
    Max = "linalg.max": Named { interfaces: [each(Function::Max)] }

    /// The lesser of each pair of floats or signed integers.
    Min = "linalg.min": Named { interfaces: [each(Function::Min)] }

    /// Each float of the first input to the power of that of the second.
    PowF = "linalg.powf": Named { interfaces: [each(Function::PowF)] }

    /// The element of the second input where the first is true, and of the third elsewhere.
    Select = "linalg.select": Named { interfaces: [each(Function::Select)] }

    /// Adds the dot product of two vectors to a scalar.
    Dot = "linalg.dot": Named { interfaces: [define("k: k, k, ", MultiplyAdd)] }

    /// Adds the product of a matrix and a vector.
    Matvec = "linalg.matvec": Named { interfaces: [define("mk: mk, k, m", MultiplyAdd)] }

    /// Adds the product of a vector and a matrix.
    Vecmat = "linalg.vecmat": Named { interfaces: [define("nk: k, kn, n", MultiplyAdd)] }

    /// Adds the product of each matrix of a batch and its vector.
    BatchMatvec = "linalg.batch_matvec": Named { interfaces: [define("bmk: bmk, bk, bm", MultiplyAdd)] }

    /// Adds the product of each vector of a batch and its matrix.
    BatchVecmat = "linalg.batch_vecmat": Named { interfaces: [define("bnk: bk, bkn, bn", MultiplyAdd)] }

    /// Adds the product of two tiled matrices, of which the second is transposed.
    Mmt4D = "linalg.mmt4d": Named { interfaces: [define("mnkijl: mkil, nkjl, mnij", MultiplyAdd)] }

    /// `linalg.mmt4d` for each of a batch.
    BatchMmt4D = "linalg.batch_mmt4d": Named { interfaces: [define("bmnkijl: bmkil, bnkjl, bmnij", MultiplyAdd)] }

    /// `linalg.matmul` after subtracting a zero point from each input.
    QuantizedMatmul = "linalg.quantized_matmul": Named {
        interfaces: [define("mnk: mk, kn, , , mn", QuantizedMultiplyAdd)],
    }

    /// `linalg.batch_matmul` after subtracting a zero point from each input.
    QuantizedBatchMatmul = "linalg.quantized_batch_matmul": Named {
        interfaces: [define("bmnk: bmk, bkn, , , bmn", QuantizedMultiplyAdd)],
    }

    /// Adds the product of two matrices. Its maps may transpose and broadcast the inputs.
    Matmul = "linalg.matmul": Named + Casting + Remappable { interfaces: [define("mnk: mk, kn, mn", MultiplyAdd)] }

    /// Adds the product of each pair of matrices of a batch. Its maps may transpose and broadcast the inputs.
    BatchMatmul = "linalg.batch_matmul": Named + Casting + Remappable {
        interfaces: [define("bmnk: bmk, bkn, bmn", MultiplyAdd)],
    }

    /// Adds the products of all pairs of matrices of a batch to one matrix. Its maps may transpose and broadcast the
    /// inputs.
    BatchReduceMatmul = "linalg.batch_reduce_matmul": Named + Casting + Remappable {
        interfaces: [define("bmnk: bmk, bkn, mn", MultiplyAdd)],
    }

    /// Adds the products of two inputs over the loops that its maps leave out of the init.
    Contract = "linalg.contract": Base + Casting {
        attrs: { indexing_maps: ArrayOf<AffineMapAttr> },
        interfaces: [define("", MultiplyAdd), CONTRACTION],
        verify: verify_contract,
    }

    /// A convolution in 1 dimension, with no batch or channels.
    Conv1D = "linalg.conv_1d": Named { interfaces: [define("wx: w+x, x, w", MultiplyAdd)] }

    /// A convolution in 2 dimensions, with no batch or channels.
    Conv2D = "linalg.conv_2d": Named { interfaces: [define("hwyx: h+y w+x, yx, hw", MultiplyAdd)] }

    /// A convolution in 3 dimensions, with no batch or channels.
    Conv3D = "linalg.conv_3d": Named { interfaces: [define("dhwzyx: d+z h+y w+x, zyx, dhw", MultiplyAdd)] }

    /// A convolution, with input NCW, filter FCW and result NFW.
    Conv1DNcwFcw = "linalg.conv_1d_ncw_fcw": Named + Window {
        interfaces: [define("nfwcx: n c w+x, fcx, nfw", MultiplyAdd)],
    }

    /// A convolution, with input NWC, filter WCF and result NWF.
    Conv1DNwcWcf = "linalg.conv_1d_nwc_wcf": Named + Window {
        interfaces: [define("nwfxc: n w+x c, xcf, nwf", MultiplyAdd)],
    }

    /// A convolution, with input NCHW, filter FCHW and result NFHW.
    Conv2DNchwFchw = "linalg.conv_2d_nchw_fchw": Named + Window {
        interfaces: [define("nfhwcyx: n c h+y w+x, fcyx, nfhw", MultiplyAdd)],
    }

    /// `linalg.conv_2d_nchw_fchw` after subtracting a zero point from each input.
    Conv2DNchwFchwQ = "linalg.conv_2d_nchw_fchw_q": Named + Window {
        interfaces: [define("nfhwcyx: n c h+y w+x, fcyx, , , nfhw", QuantizedMultiplyAdd)],
    }

    /// A grouped convolution, with input NGCHW, filter FGCHW and result NGFHW.
    Conv2DNgchwFgchw = "linalg.conv_2d_ngchw_fgchw": Named + Window {
        interfaces: [define("ngfhwcyx: n g c h+y w+x, fgcyx, ngfhw", MultiplyAdd)],
    }

    /// A grouped convolution, with input NGCHW, filter GFCHW and result NGFHW.
    Conv2DNgchwGfchw = "linalg.conv_2d_ngchw_gfchw": Named + Window {
        interfaces: [define("ngfhwcyx: n g c h+y w+x, gfcyx, ngfhw", MultiplyAdd)],
    }

    /// `linalg.conv_2d_ngchw_gfchw` after subtracting a zero point from each input.
    Conv2DNgchwGfchwQ = "linalg.conv_2d_ngchw_gfchw_q": Named + Window {
        interfaces: [define("ngfhwcyx: n g c h+y w+x, gfcyx, , , ngfhw", QuantizedMultiplyAdd)],
    }

    /// A convolution, with input NHWC, filter FHWC and result NHWF.
    Conv2DNhwcFhwc = "linalg.conv_2d_nhwc_fhwc": Named + Window {
        interfaces: [define("nhwfyxc: n h+y w+x c, fyxc, nhwf", MultiplyAdd)],
    }

    /// `linalg.conv_2d_nhwc_fhwc` after subtracting a zero point from each input.
    Conv2DNhwcFhwcQ = "linalg.conv_2d_nhwc_fhwc_q": Named + Window {
        interfaces: [define("nhwfyxc: n h+y w+x c, fyxc, , , nhwf", QuantizedMultiplyAdd)],
    }

    /// A convolution, with input NHWC, filter HWCF and result NHWF.
    Conv2DNhwcHwcf = "linalg.conv_2d_nhwc_hwcf": Named + Window {
        interfaces: [define("nhwfyxc: n h+y w+x c, yxcf, nhwf", MultiplyAdd)],
    }

    /// `linalg.conv_2d_nhwc_hwcf` after subtracting a zero point from each input.
    Conv2DNhwcHwcfQ = "linalg.conv_2d_nhwc_hwcf_q": Named + Window {
        interfaces: [define("nhwfyxc: n h+y w+x c, yxcf, , , nhwf", QuantizedMultiplyAdd)],
    }

    /// A grouped convolution, with input NHWGC, filter GFHWC and result NHWGF.
    Conv2DNhwgcGfhwc = "linalg.conv_2d_nhwgc_gfhwc": Named + Window {
        interfaces: [define("nhwgfyxc: n h+y w+x g c, gfyxc, nhwgf", MultiplyAdd)],
    }

    /// `linalg.conv_2d_nhwgc_gfhwc` after subtracting a zero point from each input.
    Conv2DNhwgcGfhwcQ = "linalg.conv_2d_nhwgc_gfhwc_q": Named + Window {
        interfaces: [define("nhwgfyxc: n h+y w+x g c, gfyxc, , , nhwgf", QuantizedMultiplyAdd)],
    }

    /// A convolution, with input NCDHW, filter FCDHW and result NFDHW.
    Conv3DNcdhwFcdhw = "linalg.conv_3d_ncdhw_fcdhw": Named + Window {
        interfaces: [define("nfdhwczyx: n c d+z h+y w+x, fczyx, nfdhw", MultiplyAdd)],
    }

    /// A convolution, with input NDHWC, filter DHWCF and result NDHWF.
    Conv3DNdhwcDhwcf = "linalg.conv_3d_ndhwc_dhwcf": Named + Window {
        interfaces: [define("ndhwfzyxc: n d+z h+y w+x c, zyxcf, ndhwf", MultiplyAdd)],
    }

    /// `linalg.conv_3d_ndhwc_dhwcf` after subtracting a zero point from each input.
    Conv3DNdhwcDhwcfQ = "linalg.conv_3d_ndhwc_dhwcf_q": Named + Window {
        interfaces: [define("ndhwfzyxc: n d+z h+y w+x c, zyxcf, , , ndhwf", QuantizedMultiplyAdd)],
    }

    /// A convolution of each channel alone, with input NCW, filter CW and result NCW.
    DepthwiseConv1DNcwCw = "linalg.depthwise_conv_1d_ncw_cw": Named + Window {
        interfaces: [define("nwcx: n c w+x, cx, ncw", MultiplyAdd)],
    }

    /// A convolution of each channel alone, with input NWC, filter WC and result NWC.
    DepthwiseConv1DNwcWc = "linalg.depthwise_conv_1d_nwc_wc": Named + Window {
        interfaces: [define("nwcx: n w+x c, xc, nwc", MultiplyAdd)],
    }

    /// A convolution of each channel alone, with input NWC, filter WCM and result NWCM.
    DepthwiseConv1DNwcWcm = "linalg.depthwise_conv_1d_nwc_wcm": Named + Window {
        interfaces: [define("nwcmx: n w+x c, xcm, nwcm", MultiplyAdd)],
    }

    /// A convolution of each channel alone, with input NCHW, filter CHW and result NCHW.
    DepthwiseConv2DNchwChw = "linalg.depthwise_conv_2d_nchw_chw": Named + Window {
        interfaces: [define("nhwcyx: n c h+y w+x, cyx, nchw", MultiplyAdd)],
    }

    /// A convolution of each channel alone, with input NHWC, filter HWC and result NHWC.
    DepthwiseConv2DNhwcHwc = "linalg.depthwise_conv_2d_nhwc_hwc": Named + Window {
        interfaces: [define("nhwcyx: n h+y w+x c, yxc, nhwc", MultiplyAdd)],
    }

    /// `linalg.depthwise_conv_2d_nhwc_hwc` after subtracting a zero point from each input.
    DepthwiseConv2DNhwcHwcQ = "linalg.depthwise_conv_2d_nhwc_hwc_q": Named + Window {
        interfaces: [define("nhwcyx: n h+y w+x c, yxc, , , nhwc", QuantizedMultiplyAdd)],
    }

    /// A convolution of each channel alone, with input NHWC, filter HWCM and result NHWCM.
    DepthwiseConv2DNhwcHwcm = "linalg.depthwise_conv_2d_nhwc_hwcm": Named + Window {
        interfaces: [define("nhwcmyx: n h+y w+x c, yxcm, nhwcm", MultiplyAdd)],
    }

    /// `linalg.depthwise_conv_2d_nhwc_hwcm` after subtracting a zero point from each input.
    DepthwiseConv2DNhwcHwcmQ = "linalg.depthwise_conv_2d_nhwc_hwcm_q": Named + Window {
        interfaces: [define("nhwcmyx: n h+y w+x c, yxcm, , , nhwcm", QuantizedMultiplyAdd)],
    }

    /// A convolution of each channel alone, with input NCDHW, filter CDHW and result NCDHW.
    DepthwiseConv3DNcdhwCdhw = "linalg.depthwise_conv_3d_ncdhw_cdhw": Named + Window {
        interfaces: [define("ndhwzyxc: n c d+z h+y w+x, czyx, ncdhw", MultiplyAdd)],
    }

    /// A convolution of each channel alone, with input NDHWC, filter DHWC and result NDHWC.
    DepthwiseConv3DNdhwcDhwc = "linalg.depthwise_conv_3d_ndhwc_dhwc": Named + Window {
        interfaces: [define("ndhwzyxc: n d+z h+y w+x c, zyxc, ndhwc", MultiplyAdd)],
    }

    /// A convolution of each channel alone, with input NDHWC, filter DHWCM and result NDHWCM.
    DepthwiseConv3DNdhwcDhwcm = "linalg.depthwise_conv_3d_ndhwc_dhwcm": Named + Window {
        interfaces: [define("ndhwmzyxc: n d+z h+y w+x c, zyxcm, ndhwcm", MultiplyAdd)],
    }

    /// The sum of each window of an NCW input.
    PoolingNcwSum = "linalg.pooling_ncw_sum": Named + Window {
        interfaces: [define("ncwx: n c w+x, x, ncw", Pool(Function::Add))],
    }

    /// The greatest element of each window of an NCW input.
    PoolingNcwMax = "linalg.pooling_ncw_max": Named + Window {
        interfaces: [define("ncwx: n c w+x, x, ncw", Pool(Function::Max))],
    }

    /// The sum of each window of an NWC input.
    PoolingNwcSum = "linalg.pooling_nwc_sum": Named + Window {
        interfaces: [define("nwcx: n w+x c, x, nwc", Pool(Function::Add))],
    }

    /// The greatest element of each window of an NWC input.
    PoolingNwcMax = "linalg.pooling_nwc_max": Named + Window {
        interfaces: [define("nwcx: n w+x c, x, nwc", Pool(Function::Max))],
    }

    /// The least element of each window of an NWC input.
    PoolingNwcMin = "linalg.pooling_nwc_min": Named + Window {
        interfaces: [define("nwcx: n w+x c, x, nwc", Pool(Function::Min))],
    }

    /// The greatest unsigned integer of each window of an NWC input.
    PoolingNwcMaxUnsigned = "linalg.pooling_nwc_max_unsigned": Named + Window {
        interfaces: [define("nwcx: n w+x c, x, nwc", Pool(Function::MaxUnsigned))],
    }

    /// The least unsigned integer of each window of an NWC input.
    PoolingNwcMinUnsigned = "linalg.pooling_nwc_min_unsigned": Named + Window {
        interfaces: [define("nwcx: n w+x c, x, nwc", Pool(Function::MinUnsigned))],
    }

    /// The sum of each window of an NCHW input.
    PoolingNchwSum = "linalg.pooling_nchw_sum": Named + Window {
        interfaces: [define("nchwyx: n c h+y w+x, yx, nchw", Pool(Function::Add))],
    }

    /// The greatest element of each window of an NCHW input.
    PoolingNchwMax = "linalg.pooling_nchw_max": Named + Window {
        interfaces: [define("nchwyx: n c h+y w+x, yx, nchw", Pool(Function::Max))],
    }

    /// The sum of each window of an NHWC input.
    PoolingNhwcSum = "linalg.pooling_nhwc_sum": Named + Window {
        interfaces: [define("nhwcyx: n h+y w+x c, yx, nhwc", Pool(Function::Add))],
    }

    /// The greatest element of each window of an NHWC input.
    PoolingNhwcMax = "linalg.pooling_nhwc_max": Named + Window {
        interfaces: [define("nhwcyx: n h+y w+x c, yx, nhwc", Pool(Function::Max))],
    }

    /// The least element of each window of an NHWC input.
    PoolingNhwcMin = "linalg.pooling_nhwc_min": Named + Window {
        interfaces: [define("nhwcyx: n h+y w+x c, yx, nhwc", Pool(Function::Min))],
    }

    /// The greatest unsigned integer of each window of an NHWC input.
    PoolingNhwcMaxUnsigned = "linalg.pooling_nhwc_max_unsigned": Named + Window {
        interfaces: [define("nhwcyx: n h+y w+x c, yx, nhwc", Pool(Function::MaxUnsigned))],
    }

    /// The least unsigned integer of each window of an NHWC input.
    PoolingNhwcMinUnsigned = "linalg.pooling_nhwc_min_unsigned": Named + Window {
        interfaces: [define("nhwcyx: n h+y w+x c, yx, nhwc", Pool(Function::MinUnsigned))],
    }

    /// The sum of each window of an NDHWC input.
    PoolingNdhwcSum = "linalg.pooling_ndhwc_sum": Named + Window {
        interfaces: [define("ndhwczyx: n d+z h+y w+x c, zyx, ndhwc", Pool(Function::Add))],
    }

    /// The greatest element of each window of an NDHWC input.
    PoolingNdhwcMax = "linalg.pooling_ndhwc_max": Named + Window {
        interfaces: [define("ndhwczyx: n d+z h+y w+x c, zyx, ndhwc", Pool(Function::Max))],
    }

    /// The least element of each window of an NDHWC input.
    PoolingNdhwcMin = "linalg.pooling_ndhwc_min": Named + Window {
        interfaces: [define("ndhwczyx: n d+z h+y w+x c, zyx, ndhwc", Pool(Function::Min))],
    }
}

fn verify_fill(ctx: &Context, body: &Body, op: Fill) -> Result<()> {
    let (value, element) = (body.type_of(op.inputs(body)[0]), body.type_of(op.outputs(body)[0]).element_or_self(ctx));
    let names = || (element.display(ctx), value.display(ctx));
    ensure!(value == element, body, op, "needs a value of the element type '{}', not '{}'", names().0, names().1);
    Ok(())
}
