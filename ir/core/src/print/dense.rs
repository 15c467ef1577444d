//! `dense`, `sparse`, `dense_resource` and `array` attributes.

use std::sync::PoisonError;

use super::Printer;
use crate::{ApInt, Attr, AttrKind, DenseArray, Float, Type, TypeKind};

/// By default, more elements than this are printed as one hexadecimal string.
const MAX_LISTED: u64 = 100;

impl Printer<'_> {
    /// An elements attribute, without its type.
    pub(super) fn elements(&mut self, attr: Attr) {
        let ctx = self.ctx;
        let count = attr.ty(ctx).and_then(|ty| ty.element_count(ctx)).unwrap_or(0);
        let too_long = self.shared.options.elide_elements_above.is_some_and(|limit| count > limit);
        match *attr.kind(ctx) {
            AttrKind::DenseResource(_, resource) => {
                let (ordered, seen) = &mut *self.shared.resources.lock().unwrap_or_else(PoisonError::into_inner);
                ordered.extend(seen.insert(resource).then_some(resource));
                self.list("dense_resource<", [resource.name(ctx)], ">", Self::name);
            }
            _ if too_long && attr.as_splat(ctx).is_none() => self.write("dense_resource<__elided__>"),
            AttrKind::Sparse { indices, values, .. } => {
                self.write("sparse<");
                if indices.ty(ctx).and_then(|ty| ty.shape(ctx)).is_some_and(|shape| shape[0] != 0) {
                    self.literal(indices, false);
                    self.write(", ");
                    self.literal(values, true);
                }
                self.write(">");
            }
            _ => self.list("dense<", [attr], ">", |p, attr| p.literal(attr, true)),
        }
    }

    fn literal(&mut self, attr: Attr, may_be_hex: bool) {
        let (ctx, max_listed) = (self.ctx, self.shared.options.hex_elements_above.unwrap_or(MAX_LISTED).max(1));
        match attr.kind(ctx) {
            AttrKind::DenseStrings(ty, strings) => {
                self.nested_lists(*ty, strings.len(), |p, index| p.string(strings[index].as_bytes(ctx)));
            }
            AttrKind::Dense(dense) if may_be_hex && dense.stored_len() as u64 > max_listed => {
                if dense.ty().element_or_self(ctx).int_width(ctx) == Some(1) {
                    let pack = |bits: &[u8]| bits.iter().rev().fold(0, |byte, bit| byte << 1 | bit);
                    self.hex_string(&[&dense.data().chunks(8).map(pack).collect::<Vec<u8>>()]);
                } else {
                    self.hex_string(&[dense.data()]);
                }
            }
            AttrKind::Dense(dense) => {
                let element = dense.ty().element_or_self(ctx);
                self.nested_lists(dense.ty(), dense.stored_len(), |p, index| p.number(element, dense.bytes_at(index)));
            }
            _ => self.attr(attr),
        }
    }

    /// `count` items in brackets nested like the type's shape; a single one stands alone.
    fn nested_lists(&mut self, ty: Type, count: usize, mut item: impl FnMut(&mut Self, usize)) {
        let shape = if count == 1 { &[] } else { ty.shape(self.ctx).unwrap_or_default() };
        // How many lists start at a position: one for each dimension whose extent divides it.
        let boundaries = |position: usize| {
            let extents = shape.iter().rev().scan(1, |extent, &size| {
                *extent *= size as usize;
                Some(*extent)
            });
            extents.take_while(|&extent| position.is_multiple_of(extent)).count()
        };
        self.comma_separated(0..count, |p, index| {
            p.out.extend(std::iter::repeat_n('[', boundaries(index)));
            item(p, index);
            p.out.extend(std::iter::repeat_n(']', boundaries(index + 1)));
        });
    }

    fn number(&mut self, ty: Type, bytes: &[u8]) {
        match *ty.kind(self.ctx) {
            TypeKind::Complex(part) => {
                self.write("(");
                self.separated(bytes.chunks(bytes.len() / 2), ",", |p, bytes| p.number(part, bytes));
                self.write(")");
            }
            TypeKind::Float(kind) => drop(Float::from_le_bytes(kind, bytes).write_literal(&mut self.out)),
            TypeKind::Int(1, _) => self.write(if bytes[0] & 1 == 0 { "false" } else { "true" }),
            _ => self.int_literal(ty, &ApInt::from_le_bytes(ty.scalar_width(self.ctx).unwrap_or(0), bytes)),
        }
    }

    /// `"0x..."` of the parts, one after another.
    pub(super) fn hex_string(&mut self, parts: &[&[u8]]) {
        const CHUNK: usize = 1 << 14;
        let digit = |nibble: u8| nibble + if nibble < 10 { b'0' } else { b'A' - 10 };
        let mut digits = Vec::new();
        self.write("\"0x");
        for chunk in parts.iter().flat_map(|part| part.chunks(CHUNK)) {
            digits.clear();
            digits.extend(chunk.iter().map(|byte| [digit(byte >> 4), digit(byte & 15)]));
            self.write(std::str::from_utf8(digits.as_flattened()).unwrap_or_default());
            self.flush_if_full();
        }
        self.write("\"");
    }

    pub(super) fn dense_array(&mut self, array: &DenseArray) {
        self.write("array<");
        self.ty(array.element);
        self.dense_array_items(if array.values.is_empty() { "" } else { ": " }, array, ">");
    }

    /// An `array<i64: 1, 2>` as `[1, 2]`.
    pub fn dense_array_in_brackets(&mut self, attr: Attr) {
        match attr.kind(self.ctx) {
            AttrKind::DenseArray(array) => self.dense_array_items("[", array, "]"),
            _ => self.attr(attr),
        }
    }

    fn dense_array_items(&mut self, open: &str, array: &DenseArray, close: &str) {
        self.list(open, &array.values, close, |p, &value| match array.element {
            Type::I32 | Type::I64 => p.integer(value),
            element => p.number(element, &value.to_le_bytes()),
        });
    }
}
