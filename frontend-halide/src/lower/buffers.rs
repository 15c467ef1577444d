//! What a pipeline asks of its buffers, answered from memrefs.

use std::cell::RefCell;

use terrace_dialects::memref;
use terrace_dialects::mixed::Extent;
use terrace_dialects::slice::Slice;
use terrace_ir::{Builder, DYNAMIC, Result, Strided, Value};

use super::memory::Storage;
use super::{Linear, Lowering, Meaning, Number};
use crate::Type;
use crate::tree::BinaryOp;

/// A `halide_buffer_t`.
pub(crate) struct Buffer {
    pub element: Type,
    pub rank: usize,
    pub fields: Fields,
}

pub(crate) enum Fields {
    /// Its dimensions, and its data.
    Known(Vec<Dimension>, Storage),
    /// A bounds query, which replaces the dimensions by those that the pipeline needs.
    Query(RefCell<Vec<Dimension>>),
    /// A C caller's pointer to it.
    Pointer(Value),
}

#[derive(Clone)]
pub(crate) struct Dimension {
    pub min: Linear,
    pub extent: Linear,
    pub stride: Linear,
}

/// How far below the first element the lowest is, and how many elements there are from that to the highest.
pub(super) fn span(dimensions: &[Dimension], b: &mut Builder<'_>) -> (Linear, Linear) {
    let (zero, mut below, mut count) = (Linear::default(), Linear::default(), Linear::from(1));
    for Dimension { extent, stride, .. } in dimensions {
        let reach = extent.plus(&(-1).into()).binary(BinaryOp::Max, &zero, b).binary(BinaryOp::Mul, stride, b);
        let is_upward = stride.known().is_some_and(|stride| stride >= 0);
        let down = if is_upward { zero.clone() } else { reach.binary(BinaryOp::Min, &zero, b) };
        (below, count) = (below.plus_times(&down, -1), count.plus(&reach).plus_times(&down, -2));
    }
    (below, count)
}

impl Buffer {
    /// A memref argument. Its mins are zero.
    pub fn of_memref(source: Value, element: Type, b: &mut Builder<'_>) -> Self {
        let (ctx, metadata) = (b.ctx, memref::ExtractStridedMetadata::of(b, source));
        let layout = metadata.layout(ctx, b);
        let linear = |extent: Extent| match extent {
            Extent::Constant(constant) => Linear::from(constant),
            Extent::Value(value) => value.into(),
        };
        let dimension = |(&size, &stride)| Dimension { min: 0.into(), extent: linear(size), stride: linear(stride) };
        let dimensions = Vec::from_iter(layout.sizes.iter().zip(&layout.strides).rev().map(dimension));
        let (origin, count) = span(&dimensions, b);
        let offset = linear(layout.offsets[0]).plus_times(&origin, -1).value(b);
        let flat = Slice {
            offsets: [offset.into()].into_iter().collect(),
            sizes: [count.value(b).into()].into_iter().collect(),
            strides: [1.into()].into_iter().collect(),
        };
        let strided = ctx.strided(Strided { offset: DYNAMIC, strides: [1].into_iter().collect() });
        let ty = ctx.memref_type(&[DYNAMIC], element.in_ir(ctx), Some(strided), None);
        let memref = memref::ReinterpretCast::emit_with(b, ty, metadata.base_buffer(b), &flat);
        Self::known(dimensions, memref, origin, element)
    }

    /// `memref` has one dimension, and the first element at `origin`.
    pub fn known(dimensions: Vec<Dimension>, memref: Value, origin: Linear, element: Type) -> Self {
        let storage = Storage { memref, element, origin, pointer: None, tasks: 1 };
        Self { element, rank: dimensions.len(), fields: Fields::Known(dimensions, storage) }
    }

    pub(super) fn pointer(&self) -> Option<Value> {
        if let Fields::Pointer(pointer) = self.fields { Some(pointer) } else { None }
    }
}

impl Lowering<'_, '_, '_> {
    /// A pointer as Halide's checks see it. A memref is never null, and the code relies on no alignment.
    pub(super) fn address(&mut self, pointer: Option<Value>) -> Number {
        match pointer {
            Some(pointer) => super::c_buffers::address(pointer, self.b),
            None => Number::int(Type::HANDLE, 1 << 32, self.b),
        }
    }

    /// A call of `_halide_buffer_ACCESSOR`.
    pub(super) fn access_buffer(&mut self, buffer: &Buffer, accessor: &str, arguments: &[Meaning]) -> Result<Meaning> {
        if let ("init", [_, _, _, _, _, _, _, Meaning::Struct(shape), _]) = (accessor, arguments) {
            let fields = shape.iter().map(|field| self.as_index(field.clone())).collect::<Result<Vec<_>>>()?;
            let dimension = |[min, extent, stride, _]: [Linear; 4]| Dimension { min, extent, stride };
            let needed = Vec::from_iter(fields.as_chunks().0.iter().cloned().map(dimension));
            match &buffer.fields {
                Fields::Query(dimensions) if needed.len() == buffer.rank => _ = dimensions.replace(needed),
                Fields::Pointer(_) if needed.len() == buffer.rank => buffer.answer_query(&needed, self.b),
                _ => return Err(self.error("this is not the answer to a bounds query")),
            }
            return Ok(Meaning::Opaque);
        }
        let b = &mut *self.b;
        if let [Meaning::Index(dim)] = arguments
            && let Some(dim) = dim.known().and_then(|dim| usize::try_from(dim).ok()).filter(|&dim| dim < buffer.rank)
        {
            let Dimension { min, extent, stride } = match &buffer.fields {
                Fields::Known(dimensions, _) => dimensions[dim].clone(),
                Fields::Query(dimensions) => dimensions.borrow()[dim].clone(),
                &Fields::Pointer(pointer) => super::c_buffers::dimension(pointer, dim, b),
            };
            match accessor {
                "get_min" => return Ok(Meaning::Index(min)),
                "get_max" => return Ok(Meaning::Index(min.plus(&extent).plus(&(-1).into()))),
                "get_extent" => return Ok(Meaning::Index(extent)),
                "get_stride" => return Ok(Meaning::Index(stride)),
                _ => {}
            }
        }
        let answer = match (accessor, &buffer.fields) {
            (_, Fields::Pointer(_)) => buffer.read_field(accessor, b),
            ("get_host", Fields::Known(_, storage)) => Some(Meaning::Storage(storage.clone())),
            ("get_host", _) => Some(Meaning::Opaque),
            ("get_type", _) => Some(Meaning::Number(Number::int(Type::U32, buffer.element.code().into(), b))),
            ("get_dimensions", _) => Some(Meaning::Index((buffer.rank as i64).into())),
            ("get_device_dirty", _) => Some(Meaning::Number(Number::bool(false, b))),
            ("is_bounds_query", fields) => Some(Meaning::Number(Number::bool(matches!(fields, Fields::Query(_)), b))),
            _ => None,
        };
        answer.ok_or_else(|| self.error(format!("Terrace cannot do this '_halide_buffer_{accessor}'")))
    }
}
