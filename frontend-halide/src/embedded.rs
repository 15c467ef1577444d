//! Embedded buffers. The file only names them, so their contents come from the user.

use terrace_dialects::memref;
use terrace_ir::{self as ir, Builder, Diagnostic, Loc, Result, bail};

use crate::Type;
use crate::lower::{Buffer, Dimension};
use crate::signature::Facts;

/// The contents of an embedded buffer, as NumPy holds them: row-major, with Halide's first dimension last.
#[derive(Clone, Debug)]
pub struct Contents {
    /// The type of an element.
    pub element: Type,
    /// The sizes, the outermost first.
    pub shape: Vec<usize>,
    /// The elements, little-endian. A boolean takes a byte.
    pub bytes: Vec<u8>,
}

/// A global, laid out with the strides that Halide has built into the pipeline.
pub(crate) struct Embedded {
    symbol: String,
    ty: ir::Type,
    element: Type,
    /// The min, the extent and the stride of each.
    dimensions: Vec<[i64; 3]>,
    origin: i64,
}

impl Embedded {
    /// Adds the global to the module.
    pub fn define(
        (name, loc): (&str, Loc),
        symbol: String,
        contents: Option<&Contents>,
        facts: &Facts<'_>,
        b: &mut Builder<'_>,
    ) -> Result<Self> {
        let Some(Contents { element, shape, bytes }) = contents else {
            let error = Diagnostic::error(loc, format!("the file does not hold the contents of the buffer '{name}'"));
            return Err(error.with_help(format!("supply them with '--halide-buffer {name}=FILE.npy'")));
        };
        let given = crate::ArgumentType { element: *element, rank: Some(shape.len()) };
        if let Some(wanted) = facts.type_of(name).filter(|&wanted| wanted != given) {
            bail!(loc, "the buffer '{name}' is '{wanted}', but its contents are '{given}'");
        }
        if shape.iter().try_fold(element.bytes(), |total, &size| total.checked_mul(size)) != Some(bytes.len()) {
            bail!(loc, "the contents of '{name}' have {} bytes, which is not the shape {shape:?}", bytes.len());
        }

        let (mut dimensions, mut dense) = (Vec::new(), 1i64);
        for (dim, &size) in shape.iter().rev().enumerate() {
            let required = |field| facts.required(name, &format!("{field}.{dim}"));
            if let Some(extent) = required("extent").filter(|&extent| extent != size as i64) {
                bail!(
                    loc,
                    "the buffer '{name}' has the extent {extent} in dimension {dim}, but its contents have {size}"
                );
            }
            dimensions.push([required("min").unwrap_or(0), size as i64, required("stride").unwrap_or(dense)]);
            dense = dense.saturating_mul(size as i64);
        }
        let reaches =
            dimensions.iter().map(|&[_, extent, stride]| i128::from((extent - 1).max(0)) * i128::from(stride));
        let (origin, count) = reaches.fold((0, 1), |(below, count), reach| (below - reach.min(0), count + reach.abs()));
        if count > 1 << 28 {
            bail!(loc, "the buffer '{name}' spans {count} elements, which is too many to embed");
        }
        let size = element.bytes();
        let mut data = vec![0; count as usize * size];
        for (position, value) in (0..).zip(bytes.chunks_exact(size)) {
            let step =
                |(at, rest): (i64, i64), &[_, extent, stride]: &[i64; 3]| (at + rest % extent * stride, rest / extent);
            let (at, _) = dimensions.iter().fold((origin as i64, position), step);
            data[at as usize * size..][..size].copy_from_slice(value);
        }

        let (ctx, count) = (b.ctx, count as i64);
        let ty = ctx.memref_type(&[count], element.in_ir(ctx), None, None);
        let global = b.at(b.point, |b| {
            b.loc = loc;
            memref::Global::build(b, ctx.name(&symbol), ty)
        });
        global.set_sym_visibility(ctx, b, Some(ctx.name("private")));
        global.set_constant(ctx, b, true);
        global.set_initial_value(ctx, b, ctx.dense_from_bytes(ctx.tensor_type(&[count], element.in_ir(ctx)), data));
        Ok(Self { symbol, ty, element: *element, dimensions, origin: origin as i64 })
    }

    /// The buffer, inside a function.
    pub fn buffer(&self, b: &mut Builder<'_>) -> Buffer {
        let memref = memref::GetGlobal::emit(b, self.ty, b.ctx.name(&self.symbol));
        let dimension = |&[min, extent, stride]: &[i64; 3]| Dimension {
            min: min.into(),
            extent: extent.into(),
            stride: stride.into(),
        };
        Buffer::known(self.dimensions.iter().map(dimension).collect(), memref, self.origin.into(), self.element)
    }
}
