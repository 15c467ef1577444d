//! `dense<...>` and `array<...>`: packed lists of numbers.

use std::sync::Arc;

use crate::{ApInt, Attr, AttrKind, Context, Float, Type, TypeKind};

/// The numbers of a vector or tensor constant, row-major and little-endian, each in a whole number of bytes.
/// When they are all equal only one is stored, so a splat is never expanded.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct DenseElements {
    ty: Type,
    element_size: u32,
    /// Shared with the source that it was read from.
    data: Arc<Vec<u8>>,
}

/// The numbers of an `array<i32: ...>`. Floats are held as their bits.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct DenseArray {
    /// The integer or float type of each number.
    pub element: Type,
    /// The numbers, in order.
    pub values: Box<[i64]>,
}

impl DenseElements {
    /// The bytes that one element of this type takes; None if it is not a number or a complex number.
    pub fn element_size_of(ctx: &Context, element: Type) -> Option<usize> {
        match *element.kind(ctx) {
            TypeKind::Complex(part) => Some(2 * Self::element_size_of(ctx, part)?),
            _ => Some(element.scalar_width(ctx)?.div_ceil(8).max(1) as usize),
        }
    }

    /// The shaped type that the elements fill.
    pub fn ty(&self) -> Type {
        self.ty
    }

    /// Whether one stored element stands for all.
    pub fn is_splat(&self) -> bool {
        self.data.len() == self.element_size as usize
    }

    /// The stored bytes: those of one element for a splat.
    pub fn data(&self) -> &[u8] {
        &self.data
    }

    /// How many elements are stored: one for a splat.
    pub fn stored_len(&self) -> usize {
        self.data.len() / self.element_size as usize
    }

    /// The bytes of the element at a row-major position.
    pub fn bytes_at(&self, index: usize) -> &[u8] {
        let size = self.element_size as usize;
        if self.is_splat() { &self.data } else { &self.data[index * size..][..size] }
    }

    /// The element at a row-major position: an integer, a float, or an array of two for a complex number.
    pub fn get(&self, ctx: &Context, index: usize) -> Attr {
        let (element, bytes) = (self.ty.element_or_self(ctx), self.bytes_at(index));
        match *element.kind(ctx) {
            TypeKind::Complex(part) => {
                let (real, imaginary) = bytes.split_at(bytes.len() / 2);
                ctx.array(&[ctx.scalar_from_bytes(part, real), ctx.scalar_from_bytes(part, imaginary)])
            }
            _ => ctx.scalar_from_bytes(element, bytes),
        }
    }
}

impl Float {
    pub(crate) fn from_le_bytes(kind: crate::FloatKind, bytes: &[u8]) -> Self {
        Self::from_bits(kind, bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte)))
    }
}

impl Context {
    /// The integer or float constant of type `ty` with these little-endian bytes.
    pub fn scalar_from_bytes(&self, ty: Type, bytes: &[u8]) -> Attr {
        match ty.float_kind(self) {
            Some(kind) => self.ap_float(Float::from_le_bytes(kind, bytes)),
            None => self.ap_int(ty, ApInt::from_le_bytes(ty.scalar_width(self).unwrap_or(0), bytes)),
        }
    }

    /// A dense constant from the bytes of all its elements, or of one for a splat.
    /// None if `ty` has no static shape of numbers, or the length fits neither.
    pub fn dense_from_bytes(&self, ty: Type, mut data: Vec<u8>) -> Option<Attr> {
        data.shrink_to_fit();
        self.dense_from_shared(ty, Arc::new(data))
    }

    pub(crate) fn dense_from_shared(&self, ty: Type, mut data: Arc<Vec<u8>>) -> Option<Attr> {
        let size = DenseElements::element_size_of(self, ty.element(self)?)?;
        let count = ty.element_count(self)?;
        if data.len() != size && Some(data.len() as u64) != count.checked_mul(size as u64) {
            return None;
        }
        if data.len() > size && data[size..] == data[..data.len() - size] {
            data = Arc::new(data[..size].to_vec());
        }
        Some(self.intern_attr(AttrKind::Dense(DenseElements { ty, element_size: size as u32, data })))
    }

    /// A dense constant from all its integer or float elements, or from one for a splat.
    ///
    /// # Panics
    /// If the elements do not fit `ty` in type or number.
    pub fn dense(&self, ty: Type, elements: &[Attr]) -> Attr {
        let element_type = ty.element_or_self(self);
        let size = DenseElements::element_size_of(self, element_type).unwrap_or(0);
        let mut data = Vec::with_capacity(elements.len() * size);
        for element in elements {
            match element.kind(self) {
                AttrKind::Int(ty, value) if *ty == element_type => value.write_le_bytes(size, &mut data),
                AttrKind::Float(ty, value) if *ty == element_type => data.extend(&value.bits().to_le_bytes()[..size]),
                _ => panic!("an element of a dense constant does not have its element type"),
            }
        }
        self.dense_from_bytes(ty, data).expect("a dense constant needs one element, or as many as its shape holds")
    }

    /// `scalar` itself if `ty` is its type, and otherwise the vector or tensor `ty` filled with it.
    pub fn splat(&self, ty: Type, scalar: Attr) -> Attr {
        if ty.shape(self).is_some() { self.dense(ty, &[scalar]) } else { scalar }
    }

    /// `array<element: values>`.
    pub fn dense_array(&self, element: Type, values: &[i64]) -> Attr {
        self.intern_attr(AttrKind::DenseArray(DenseArray { element, values: values.into() }))
    }
}

impl Attr {
    /// The elements of a `dense<...>` attribute.
    pub fn as_dense(self, ctx: &Context) -> Option<&DenseElements> {
        if let AttrKind::Dense(dense) = self.kind(ctx) { Some(dense) } else { None }
    }

    /// The numbers of an `array<element: ...>`.
    pub fn as_dense_array(self, ctx: &Context, element: Type) -> Option<&[i64]> {
        match self.kind(ctx) {
            AttrKind::DenseArray(array) if array.element == element => Some(&array.values),
            _ => None,
        }
    }

    /// A number as an integer of another type, or dense elements as others of the same width.
    pub(crate) fn retyped(self, ctx: &Context, ty: Type) -> Option<Self> {
        let width = ty.element_or_self(ctx).scalar_width(ctx)?;
        let bits = match self.kind(ctx) {
            AttrKind::Int(own, value) => value.resize(width, value.width() > 1 && !own.is_unsigned_int(ctx)),
            AttrKind::Float(_, value) if value.kind().width() == width => ApInt::from_u128(width, value.bits()),
            AttrKind::Dense(dense) if dense.ty.element(ctx)?.scalar_width(ctx) == Some(width) => {
                return ctx.dense_from_bytes(ty, dense.data.to_vec());
            }
            _ => return None,
        };
        ty.is_int_or_index(ctx).then(|| ctx.ap_int(ty, bits))
    }

    /// An integer or float constant itself, or the one element of a splat.
    pub fn as_splat(self, ctx: &Context) -> Option<Self> {
        match self.kind(ctx) {
            AttrKind::Int(..) | AttrKind::Float(..) => Some(self),
            AttrKind::Dense(dense) if dense.is_splat() => Some(dense.get(ctx, 0)),
            _ => None,
        }
    }
}
