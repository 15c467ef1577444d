//! Constant attributes as the bytes that they are in memory.

use terrace_dialect_llvm::{ArrayType, PoisonAttr, StructType, UndefAttr, ZeroAttr};
use terrace_ir::{ApInt, Attr, AttrKind, DenseElements, Type, TypeKind};

use super::Module;
use super::types::Refusal;
use crate::data::Data;
use crate::legalize::Shape;

/// The numbers of a constant, in row-major order.
#[derive(Clone, Copy)]
struct Numbers<'a> {
    bytes: &'a [u8],
    /// The size of one.
    size: usize,
    /// Whether `bytes` repeats for ever.
    is_splat: bool,
}

impl<'a> Numbers<'a> {
    /// The bytes of the next `count` numbers, which for a splat must be within one repetition.
    fn take(&mut self, count: usize) -> Result<&'a [u8], Refusal> {
        let (taken, rest) = self.bytes.split_at_checked(count * self.size).ok_or("has fewer elements than its type")?;
        self.bytes = rest;
        Ok(taken)
    }
}

/// Sets bits in a run of bytes that are zero so far.
pub(super) fn pack_bits(bytes: &mut [u8], position: usize, bits: usize, number: &[u8]) {
    for bit in (0..bits.min(8 * number.len())).filter(|bit| number[bit / 8] >> (bit % 8) & 1 != 0) {
        bytes[(position + bit) / 8] |= 1 << ((position + bit) % 8);
    }
}

/// The bits of each lane of a value in memory, in as many words as a lane takes. Missing bytes are zero.
pub(super) fn lane_words(bytes: &[u8], offset: usize, shape: Shape) -> Vec<u64> {
    let word_at = |position: usize| {
        let window = std::array::from_fn(|i| bytes.get(offset + position / 8 + i).copied().unwrap_or(0));
        (u128::from_le_bytes(window) >> (position % 8)) as u64
    };
    let bits = shape.bits() as usize;
    let lane = |lane| {
        (0..bits).step_by(64).map(move |start| word_at(lane * bits + start) & u64::MAX >> (64 - (bits - start).min(64)))
    };
    (0..shape.lanes as usize).flat_map(lane).collect()
}

impl Module<'_> {
    /// Zeroed room for a value of the type.
    pub(super) fn room_for(&self, ty: Type) -> Result<Data, Refusal> {
        match self.types.size(ty) {
            size @ ..=0xffff_ffff => Ok(Data::zeros(size as usize)),
            size => Err(format!("needs {size} bytes, and the Cranelift back end allows 4 GiB for one global")),
        }
    }

    pub(super) fn constant(&self, value: Attr, ty: Type) -> Result<Data, Refusal> {
        let mut data = self.room_for(ty)?;
        self.write_constant(value, ty, &mut data, 0)?;
        if data.bytes.len() > data.size {
            return Err("has a value that is larger than its type".into());
        }
        Ok(data)
    }

    /// The bits of an integer or a float attribute, as a lane of `ty`.
    pub(super) fn scalar_bits(&self, value: Attr, ty: Type) -> Option<ApInt> {
        let (ctx, element) = (self.ctx, ty.element_or_self(self.ctx));
        let width = self.types.shape(element).ok()?.bits();
        match value.kind(ctx) {
            AttrKind::Int(own, number) => Some(number.resize(width, number.width() > 1 && !own.is_unsigned_int(ctx))),
            AttrKind::Float(_, number) => Some(ApInt::from_u128(
                width,
                element.float_kind(ctx).map_or(*number, |kind| number.convert(kind).0).bits(),
            )),
            _ => None,
        }
    }

    fn write_constant(&self, value: Attr, ty: Type, data: &mut Data, offset: usize) -> Result<(), Refusal> {
        let ctx = self.ctx;
        let numbers_of = |own: Type, bytes, is_splat| {
            let element = own.element_or_self(ctx);
            let number = if let &TypeKind::Complex(part) = element.kind(ctx) { part } else { element };
            let size = DenseElements::element_size_of(ctx, number).unwrap_or(1);
            Numbers { bytes, size, is_splat }
        };
        match value.kind(ctx) {
            AttrKind::Int(..) | AttrKind::Float(..) => {
                let number = self.scalar_bits(value, ty).ok_or("gives one number for an aggregate")?;
                let mut bytes = Vec::new();
                number.write_le_bytes(number.width().div_ceil(8) as usize, &mut bytes);
                self.write_numbers(Numbers { bytes: &bytes, size: bytes.len(), is_splat: true }, ty, data, offset)?;
            }
            AttrKind::String(text) => data.write(offset, text.as_bytes()),
            AttrKind::Dense(dense) => {
                self.write_numbers(numbers_of(dense.ty(), dense.data(), dense.is_splat()), ty, data, offset)?
            }
            &AttrKind::DenseResource(own, resource) => {
                let blob = resource
                    .blob(ctx)
                    .ok_or_else(|| format!("needs the data of the resource '{}'", resource.name(ctx).as_str(ctx)))?;
                self.write_numbers(numbers_of(own, &blob.data, false), ty, data, offset)?;
            }
            &AttrKind::Sparse { ty: own, indices, values } => {
                let bytes =
                    self.scatter(own, indices, values).ok_or("has a sparse value that does not fit its type")?;
                self.write_numbers(numbers_of(own, &bytes, false), ty, data, offset)?;
            }
            AttrKind::Array(items) => {
                for (&item, index) in items.iter().zip(0..) {
                    let (at, member) = self.types.member(ty, index)?;
                    self.write_constant(item, member, data, offset + at as usize)?;
                }
            }
            _ if let Some(name) = value.as_symbol(ctx) => {
                _ = data.pointers.insert(offset, self.address_of(name.as_str(ctx)))
            }
            _ if ZeroAttr::cast(ctx, value).is_some()
                || UndefAttr::cast(ctx, value).is_some()
                || PoisonAttr::cast(ctx, value).is_some() => {}
            _ => {
                return Err(format!(
                    "has the value '{}', which is not a constant of the LLVM dialect",
                    value.display(ctx)
                ));
            }
        }
        Ok(())
    }

    /// The bytes of all elements of a sparse constant.
    fn scatter(&self, ty: Type, indices: Attr, values: Attr) -> Option<Vec<u8>> {
        let ctx = self.ctx;
        let (shape, indices, values) = (ty.shape(ctx)?, indices.as_dense(ctx)?, values.as_dense(ctx)?);
        let size = DenseElements::element_size_of(ctx, ty.element(ctx)?)?;
        let mut bytes = vec![0; ty.element_count(ctx).filter(|&count| count >> 32 == 0)? as usize * size];
        // Of two entries for one element, the first counts.
        for entry in (0..values.ty().element_count(ctx)? as usize).rev() {
            let index = |axis| indices.get(ctx, entry * shape.len() + axis).as_i64(ctx);
            let position = shape
                .iter()
                .enumerate()
                .try_fold(0, |position, (axis, extent)| Some(position * extent + index(axis)?))?;
            bytes.get_mut(position as usize * size..)?.get_mut(..size)?.copy_from_slice(values.bytes_at(entry));
        }
        Some(bytes)
    }

    fn write_numbers(&self, numbers: Numbers<'_>, ty: Type, data: &mut Data, offset: usize) -> Result<(), Refusal> {
        if numbers.is_splat && numbers.bytes.iter().all(|&byte| byte == 0) {
            return Ok(());
        }
        let mut left = numbers;
        let mut next = |count| {
            if left.is_splat && left.bytes.is_empty() {
                left = numbers;
            }
            left.take(count)
        };
        // A run of members of one type: where it starts, their type, and how many there are.
        let mut pending = vec![(offset, ty, 1)];
        while let Some((offset, ty, count)) = pending.pop() {
            let stride = self.types.size(ty) as usize;
            if let Some(array) = ArrayType::cast(self.ctx, ty) {
                pending.push((offset, array.element(self.ctx), count * array.count(self.ctx) as usize));
            } else if let Some(record) = StructType::cast(self.ctx, ty) {
                if count > 0 && stride > 0 {
                    pending.push((offset + stride, ty, count - 1));
                    for index in (0..record.fields(self.ctx).len()).rev() {
                        let (at, field) = self.types.member(ty, index as i64)?;
                        pending.push((offset + at as usize, field, 1));
                    }
                }
            } else {
                let shape = self.types.shape(ty)?;
                let (bits, lanes) = (shape.bits() as usize, shape.lanes as usize);
                if bits == 8 * numbers.size && stride == lanes * numbers.size && !numbers.is_splat {
                    data.write(offset, next(count * lanes)?);
                    continue;
                }
                if bits == 8 * numbers.size && stride == lanes * numbers.size && numbers.bytes.len() == numbers.size {
                    data.write(offset, &numbers.bytes.repeat(count * lanes));
                    continue;
                }
                let mut bytes = vec![0; shape.bytes() as usize];
                for index in 0..count {
                    bytes.fill(0);
                    for lane in 0..lanes {
                        match next(1)? {
                            number if bits == 8 * number.len() => {
                                bytes[lane * bits / 8..][..number.len()].copy_from_slice(number)
                            }
                            number => pack_bits(&mut bytes, lane * bits, bits, number),
                        }
                    }
                    data.write(offset + index * stride, &bytes);
                }
            }
        }
        Ok(())
    }
}
