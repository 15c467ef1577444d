//! Globals as bytes. LLVM's back end for GPUs leaves out the padding after odd integers and vectors as it prints an
//! initial value, and does not pack narrow lanes, so that kernels would read other values.

use terrace_dialect_llvm::{DataLayout, StructType};
use terrace_ir::{ApInt, Context, Type};

use super::constants::{Constant, member_count, member_type};
use super::types::any_part;
use super::{Destination, Writer};

const MAX_BYTES: u64 = 1 << 30;

fn is_printed_wrongly(ctx: &Context, ty: Type) -> bool {
    any_part(ctx, ty, &|part| {
        let is_odd = part.element_or_self(ctx).int_width(ctx).is_some_and(|bits| !matches!(bits, 8 | 16 | 32 | 64));
        is_odd || part.element_count(ctx).is_some_and(|lanes| !lanes.is_power_of_two())
    })
}

/// Sets the constant's bits, from bit `at` of `bytes`. None if it holds an address.
fn draw(
    ctx: &Context,
    layout: &DataLayout,
    constant: &Constant<'_>,
    ty: Type,
    at: u64,
    bytes: &mut [u8],
) -> Option<()> {
    let number = match constant {
        Constant::Zero | Constant::Undef | Constant::Poison => return Some(()),
        Constant::Symbol(_) | Constant::Expression(_) => return None,
        Constant::Int(value) => value.clone(),
        Constant::Float(value) => ApInt::from_u128(value.kind().width(), value.bits()),
        Constant::Data { .. } | Constant::Members(_) => {
            let (count, fields) = (member_count(ctx, ty)?, StructType::cast(ctx, ty));
            let (offsets, first) = (fields.map(|record| layout.field_offsets(ctx, record)), member_type(ctx, ty, 0));
            let stride =
                if ty.as_vector(ctx).is_some() { layout.bits(ctx, first) } else { 8 * layout.size(ctx, first) };
            return (0..count).try_for_each(|index| {
                let offset = offsets.as_ref().map_or(index as u64 * stride, |offsets| 8 * offsets[index]);
                let member = constant.member(ctx, ty, index, count)?;
                draw(ctx, layout, &member, member_type(ctx, ty, index), at + offset, bytes)
            });
        }
    };
    for bit in (0..number.width()).filter(|&bit| number.bit(bit)).map(|bit| at + u64::from(bit)) {
        bytes[(bit / 8) as usize] |= 1 << (bit % 8);
    }
    Some(())
}

impl<'a> Writer<'a> {
    /// Writes a kernel's global as an array of bytes if it needs that, and then gives the alignment of its real type.
    pub(super) fn image(&mut self, value: &Constant<'a>, ty: Type) -> Option<u64> {
        let (ctx, is_blank) = (self.ctx, matches!(value, Constant::Zero | Constant::Undef | Constant::Poison));
        if !matches!(self.shared.destination, Destination::Gpu) || is_blank || !is_printed_wrongly(ctx, ty) {
            return None;
        }
        let layout = DataLayout::of(ctx, self.shared.symbols.body());
        let size = layout.size(ctx, ty);
        if size > MAX_BYTES {
            self.refuse(format!("has a value above the limit of {MAX_BYTES} bytes for a GPU"));
        } else {
            let mut bytes = vec![0; size as usize];
            match draw(ctx, &layout, value, ty, 0, &mut bytes) {
                Some(()) => self.list(&format!("[{size} x i8] c"), [&bytes[..]], "", Self::string),
                None => self.refuse("cannot hold both addresses and odd integers or vectors on a GPU"),
            }
        }
        Some(layout.preferred_alignment(ctx, ty))
    }
}
