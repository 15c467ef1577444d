//! `dense`, `sparse`, `dense_resource` and `array` attributes.
//!
//! The type comes after the elements. It is read first, so that each element goes straight to its bytes.

use std::sync::Arc;

use super::Parser;
use crate::{Attr, AttrKind, DenseArray, DenseElements, Dims, Float, Loc, Name, Result, Type, TypeKind, plural};

/// A digit stands for a whole element, so a short list of integers wider than this could fill the memory.
const WIDE_BYTES: usize = 128;
const MAX_WIDE_DATA: usize = 64 << 20;

/// Elements as they were written.
#[derive(Default)]
struct Literal {
    /// None for a single element without brackets, and for hexadecimal data.
    shape: Option<Dims>,
    data: Vec<u8>,
    strings: Vec<Name>,
    is_hex: bool,
    /// Takes the place of `data`, if the digits were decoded while the source was read.
    extract: Option<Arc<Vec<u8>>>,
}

fn show_shape(shape: &[i64]) -> String {
    format!("[{}]", shape.iter().map(i64::to_string).collect::<Vec<_>>().join(", "))
}

impl Parser<'_> {
    /// Skips `<...>` and reads the type after it; then runs `read` on the contents, and goes on after the type.
    fn with_type_first(
        &mut self,
        start: usize,
        known: Option<Type>,
        read: impl FnOnce(&mut Self, Type) -> Result<Attr>,
    ) -> Result<Attr> {
        self.expect("<")?;
        let (contents, mut at) = (self.previous_end, self.position);
        loop {
            let found = memchr::memchr3(b'>', b'"', b'/', &self.text.as_bytes()[at..]);
            at += found.ok_or_else(|| self.error_at(start, "these elements are not closed by '>'"))?;
            at = match self.byte_at(at) {
                b'"' => self.closing_quote(at)? + 1,
                b'/' => self.end_of_line(at),
                _ => break,
            };
        }
        self.seek(at + 1);
        let ty = known.map_or_else(|| self.colon_type(), Ok)?;
        if ty.element_count(self.ctx).is_none() {
            let message =
                format!("elements need a vector or tensor type of static shape, not '{}'", ty.display(self.ctx));
            return Err(self.error_at(start, message));
        }
        let end = self.previous_end;
        self.seek(contents);
        let attr = read(self, ty)?;
        self.expect(">")?;
        self.seek(end);
        Ok(attr)
    }

    pub(super) fn dense(&mut self, start: usize, known: Option<Type>) -> Result<Attr> {
        self.with_type_first(start, known, |p, ty| {
            let literal = if p.at(">") { Literal::default() } else { p.literal(ty.element_or_self(p.ctx))? };
            p.elements_attr(start, ty, literal)
        })
    }

    fn literal(&mut self, element: Type) -> Result<Literal> {
        let mut literal = Literal::default();
        let size = DenseElements::element_size_of(self.ctx, element);
        let digits = Loc::at(self.source, self.position + "\"0x".len());
        if let Some(data) = self.at("\"0x.").then(|| digits.extract(self.ctx)).flatten() {
            if size.is_none() {
                return Err(self.error_at(self.position, "hexadecimal data needs elements that are numbers"));
            }
            self.string_bytes()?;
            match element.scalar_width(self.ctx).is_none_or(|width| width % 8 == 0) {
                true => literal.extract = Some(Arc::clone(data)),
                false => literal.data = data.to_vec(),
            }
            literal.is_hex = true;
        } else if self.at("\"") && size.is_some() {
            literal.data = self.hex_string()?;
            literal.is_hex = true;
        } else if self.at("[") {
            literal.shape = Some(self.nested_elements(element, size, &mut literal)?);
        } else {
            self.element(element, size, &mut literal)?;
        }
        Ok(literal)
    }

    /// Reads a bracketed list and returns its shape.
    fn nested_elements(&mut self, element: Type, size: Option<usize>, literal: &mut Literal) -> Result<Dims> {
        let (mut count, mut inner) = (0, Dims::new());
        self.list("[", "]", |p| {
            let start = p.position;
            let shape = if p.at("[") {
                p.nested(|p| p.nested_elements(element, size, literal))?
            } else {
                p.element(element, size, literal).map(|()| Dims::new())?
            };
            if count == 0 {
                inner = shape;
            } else if inner != shape {
                return Err(p.error_at(start, "this item's shape differs from that of the first in its list"));
            }
            count += 1;
            Ok(())
        })?;
        inner.insert(0, count);
        Ok(inner)
    }

    #[inline]
    fn element(&mut self, element: Type, size: Option<usize>, literal: &mut Literal) -> Result<()> {
        match (size, element.kind(self.ctx)) {
            (None, _) => self.string().map(|text| literal.strings.push(text)),
            (Some(size), &TypeKind::Complex(part)) => self.between("(", ")", |p| {
                p.scalar_bytes(part, size / 2, &mut literal.data)?;
                p.expect(",")?;
                p.scalar_bytes(part, size / 2, &mut literal.data)
            }),
            (Some(size), _) => self.scalar_bytes(element, size, &mut literal.data),
        }
    }

    #[inline]
    fn scalar_bytes(&mut self, ty: Type, size: usize, data: &mut Vec<u8>) -> Result<()> {
        if size > WIDE_BYTES && data.len() > MAX_WIDE_DATA.max(self.text.len()) {
            let limit = MAX_WIDE_DATA >> 20;
            return Err(self.error(format!("these very wide integers take more than the limit of {limit} MiB")));
        }
        if self.at_integer() {
            let number = self.number()?;
            match ty.float_kind(self.ctx) {
                Some(kind) => data.extend_from_slice(&self.float_value(number, kind)?.bits().to_le_bytes()[..size]),
                None => self.int_value(number, ty)?.write_le_bytes(size, data),
            }
        } else if ty.int_width(self.ctx) == Some(1) {
            data.push(self.one_of(&["false", "true"])? as u8);
        } else {
            return Err(self.unexpected(&format!("a number of type '{}'", ty.display(self.ctx))));
        }
        Ok(())
    }

    fn elements_attr(&self, start: usize, ty: Type, literal: Literal) -> Result<Attr> {
        let ctx = self.ctx;
        let Literal { shape, mut data, mut strings, is_hex, extract } = literal;
        let (element, wanted) = (ty.element_or_self(ctx), ty.shape(ctx).unwrap_or_default());
        let count = ty.element_count(ctx).unwrap_or(0);
        let mismatch =
            |given: String| self.error_at(start, format!("{given}, which does not fit '{}'", ty.display(ctx)));
        if let Some(shape) = shape.filter(|shape| **shape != *wanted) {
            return Err(mismatch(format!("these elements have the shape {}", show_shape(&shape))));
        }
        if DenseElements::element_size_of(ctx, element).is_none() && (count == 0 || !strings.is_empty()) {
            if strings.iter().all(|text| *text == strings[0]) {
                strings.truncate(1);
            }
            return Ok(ctx.intern_attr(AttrKind::DenseStrings(ty, strings.into())));
        }
        let length = extract.as_ref().map_or(data.len(), |data| data.len());
        if is_hex && element.int_width(ctx) == Some(1) {
            data = unpack_bits(&data, count).unwrap_or_default();
        } else if is_hex && let Some(width) = element.scalar_width(ctx).filter(|width| width % 8 != 0) {
            // Bits beyond the width would make equal constants differ.
            data.chunks_exact_mut(width.div_ceil(8) as usize)
                .flat_map(|bytes| bytes.last_mut())
                .for_each(|top| *top &= (1 << (width % 8)) - 1);
        }
        extract
            .map_or_else(|| ctx.dense_from_bytes(ty, data), |data| ctx.dense_from_shared(ty, data))
            .ok_or_else(|| mismatch(format!("the data is {} long", plural(length, "byte"))))
    }

    pub(super) fn sparse(&mut self, start: usize, known: Option<Type>) -> Result<Attr> {
        self.with_type_first(start, known, |p, ty| {
            let (ctx, element, shape) = (p.ctx, ty.element_or_self(p.ctx), ty.shape(p.ctx).unwrap_or_default());
            let rank = shape.len() as i64;
            let (indices, values) = if p.at(">") {
                (Literal::default(), Literal::default())
            } else {
                (p.literal(Type::I64)?, p.expect(",").and_then(|()| p.literal(element))?)
            };
            let index_shape =
                indices.shape.clone().unwrap_or_else(|| [i64::from(!indices.data.is_empty()), rank][..].into());
            let count = index_shape[0];
            let fits = index_shape[..] == [count, rank] || (rank == 1 && index_shape.len() == 1);
            if !fits || values.shape.as_ref().is_some_and(|shape| shape[..] != [count]) {
                return Err(p.error_at(
                    start,
                    format!("sparse elements need one value and {} each", plural(shape.len(), "index")),
                ));
            }
            let indices = p.elements_attr(start, ctx.tensor_type(&index_shape, Type::I64), indices)?;
            let values = p.elements_attr(start, ctx.tensor_type(&[count], element), values)?;
            let index_at = |at| indices.as_dense(ctx).and_then(|dense| dense.get(ctx, at).as_i64(ctx));
            let mut bounds = shape.iter().cycle().take((count * rank) as usize).enumerate();
            if bounds.any(|(at, &size)| !index_at(at).is_some_and(|index| (0..size).contains(&index))) {
                return Err(
                    p.error_at(start, format!("an index of these sparse elements is outside '{}'", ty.display(ctx)))
                );
            }
            Ok(ctx.intern_attr(AttrKind::Sparse { ty, indices, values }))
        })
    }

    pub(super) fn dense_resource(&mut self, known: Option<Type>) -> Result<Attr> {
        let resource = self.between("<", ">", Self::resource)?;
        let (start, ty) = (self.position, known.map_or_else(|| self.colon_type(), Ok)?);
        if ty.element(self.ctx).is_none() {
            return Err(self.error_at(start, format!("a resource needs a shaped type, not '{}'", ty.display(self.ctx))));
        }
        Ok(self.ctx.intern_attr(AttrKind::DenseResource(ty, resource)))
    }

    /// Reads what is between the angle brackets of `array<i32: 1, 2>`.
    pub(super) fn dense_array(&mut self) -> Result<Attr> {
        let (start, element) = (self.position, self.ty()?);
        let width = element.scalar_width(self.ctx).filter(|_| element != Type::INDEX);
        if !matches!(width, Some(1 | 8 | 16 | 24 | 32 | 40 | 48 | 56 | 64)) {
            let message =
                format!("an array holds i1, or numbers of up to 8 whole bytes, not '{}'", element.display(self.ctx));
            return Err(self.error_at(start, message));
        }
        let values = self.after(":", |p| p.comma_separated(|p| p.dense_array_item(element)))?.unwrap_or_default();
        Ok(self.ctx.intern_attr(AttrKind::DenseArray(DenseArray { element, values: values[..].into() })))
    }

    /// Reads `[1, 2]` as an `array<element: 1, 2>`.
    pub fn dense_array_in_brackets(&mut self, element: Type) -> Result<Attr> {
        self.list("[", "]", |p| p.dense_array_item(element)).map(|values| self.ctx.dense_array(element, &values))
    }

    fn dense_array_item(&mut self, element: Type) -> Result<i64> {
        if element.int_width(self.ctx) == Some(1) {
            return self.one_of(&["false", "true"]).map(|value| value as i64);
        }
        let number = self.number()?;
        Ok(match element.float_kind(self.ctx) {
            Some(kind) => Float::bits(self.float_value(number, kind)?) as i64,
            None => self.int_value(number, element)?.to_i64().unwrap_or_default(),
        })
    }
}

/// Hexadecimal `i1` data has eight elements in each byte, or one byte of all zeros or all ones for a splat.
fn unpack_bits(packed: &[u8], count: u64) -> Option<Vec<u8>> {
    if let [only @ (0 | 0xFF)] = packed {
        return Some(vec![only & 1]);
    }
    (packed.len() as u64 == count.div_ceil(8))
        .then(|| (0..count as usize).map(|at| packed[at / 8] >> (at % 8) & 1).collect())
}
