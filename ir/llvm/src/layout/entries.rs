//! Layouts from the entries of a `#dlti.dl_spec`, and those entries as one of LLVM's layout strings.

use terrace_ir::{Attr, Body, Context, Type};

use super::{Alignment, DataLayout, PointerLayout, set};
use crate::{PointerType, StructType, dlti};

/// Whether a layout can have an entry for the type.
pub(crate) fn is_alignable(ctx: &Context, ty: Type) -> bool {
    ty.scalar_width(ctx).is_some() || PointerType::cast(ctx, ty).is_some() || StructType::cast(ctx, ty).is_some()
}

/// The numbers in a `dense<...> : vector<Nxi64>`, or in MLIR 16's vector of `i32` for a typed pointer.
fn numbers(ctx: &Context, value: Attr, may_be_narrow: bool) -> Option<Vec<u64>> {
    let dense = value.as_dense(ctx)?;
    let element = dense.ty().element(ctx)?;
    let count = dense.ty().element_count(ctx).filter(|&count| count <= 4 && (element == Type::I64 || may_be_narrow))?;
    (0..count as usize).map(|index| dense.get(ctx, index).as_int(ctx)?.to_u64()).collect()
}

/// A named entry as a part of a layout string. An empty one has no part there.
fn setting(ctx: &Context, name: &str, value: Attr) -> Result<String, String> {
    let number = |letter: &str| {
        value.as_i64(ctx).filter(|&number| number >= 0).map(|number| match number {
            0 => String::new(),
            _ => format!("{letter}{number}"),
        })
    };
    let (text, wanted) = match name {
        "dlti.endianness" => {
            let order = [("big", "E"), ("little", "e")].into_iter().find(|order| value.as_str(ctx) == Some(order.0));
            (order.map(|order| order.1.into()), "\"big\" or \"little\"")
        }
        "dlti.mangling_mode" => (value.as_str(ctx).map(|mode| format!("m:{mode}")), "a string"),
        "dlti.stack_alignment" => (number("S"), "a number of bits"),
        "dlti.alloca_memory_space" => (number("A"), "a number"),
        "dlti.program_memory_space" => (number("P"), "a number"),
        "dlti.global_memory_space" => (number("G"), "a number"),
        "dlti.default_memory_space" => (Some(String::new()), ""),
        "dlti.legal_int_widths" => {
            let widths = value.as_dense_array(ctx, Type::I32).map(|widths| widths.iter().map(i64::to_string));
            (widths.map(|widths| format!("n{}", widths.collect::<Vec<_>>().join(":"))), "an array<i32: ...>")
        }
        "dlti.function_pointer_alignment" => {
            let text =
                |value: dlti::FunctionPointerAlignment| match (value.alignment(ctx), value.function_dependent(ctx)) {
                    (0, _) => String::new(),
                    (bits, dependent) => format!("F{}{bits}", if dependent { 'n' } else { 'i' }),
                };
            (dlti::FunctionPointerAlignment::cast(ctx, value).map(text), "a #dlti.function_pointer_alignment")
        }
        _ if name.starts_with("dlti.") => return Err("has a name that the 'dlti' dialect does not know".into()),
        _ => (Some(String::new()), ""),
    };
    text.ok_or_else(|| format!("must be {wanted}"))
}

impl DataLayout {
    /// Takes in one entry, and returns its part of a layout string. An error completes "the entry ...".
    pub(crate) fn apply_entry(&mut self, ctx: &Context, key: Attr, value: Attr) -> Result<String, String> {
        let Some(ty) = key.as_type(ctx) else {
            let text = setting(ctx, key.as_str(ctx).unwrap_or_default(), value)?;
            self.big_endian = text == "E" || (self.big_endian && text != "e");
            return Ok(text);
        };
        if ty == Type::INDEX {
            let width = value.as_i64(ctx).filter(|width| (1..=1 << 16).contains(width));
            self.index_width = width.ok_or("must be a number of bits")? as u32;
            return Ok(String::new());
        }
        let pointer = PointerType::cast(ctx, ty);
        let is_typed = pointer.is_some_and(|pointer| pointer.element(ctx).is_some());
        let numbers = numbers(ctx, value, is_typed).unwrap_or_default();
        let invalid = |problem| format!("is not valid: {problem}");
        if let Some(space) = pointer.map(|pointer| pointer.address_space(ctx)) {
            let &[bits @ 1..=0xFFFF, abi, preferred, ref rest @ ..] = &numbers[..] else {
                return Err(
                    "must be a vector of i64: the size, two alignments and, if it differs, the index width".into()
                );
            };
            let (alignment, index) =
                (Alignment::from_bits(abi, Some(preferred)).map_err(invalid)?, *rest.first().unwrap_or(&bits));
            set(&mut self.pointers, space, PointerLayout { bits: bits as u32, alignment, index_bits: index as u32 });
            return Ok(format!("p{space}:{bits}:{abi}:{preferred}:{index}"));
        }
        if !is_alignable(ctx, ty) || StructType::cast(ctx, ty).is_some_and(|record| !record.fields(ctx).is_empty()) {
            return Err("is for a type other than an integer, a float, a pointer or '!llvm.struct<()>'".into());
        }
        let (&[abi] | &[abi, _]) = &numbers[..] else {
            return Err("must be a vector of i64: the ABI alignment and, if it differs, the preferred one".into());
        };
        let preferred = numbers.get(1).copied().filter(|&preferred| preferred != abi);
        let (alignment, bits) = (Alignment::from_bits(abi.max(8), preferred).map_err(invalid)?, ty.scalar_width(ctx));
        let (head, tail) = (bits.unwrap_or(0), preferred.map(|bits| format!(":{bits}")).unwrap_or_default());
        match bits {
            Some(bits) => set(if ty.is_float(ctx) { &mut self.floats } else { &mut self.integers }, bits, alignment),
            None => self.structs = alignment,
        }
        Ok(match bits {
            Some(_) => format!("{}{head}:{abi}{tail}", if ty.is_float(ctx) { 'f' } else { 'i' }),
            None => format!("a:{abi}{tail}"),
        })
    }

    /// Takes in the module's `dlti.dl_spec`, and returns the parts of a layout string that stand for it.
    pub(super) fn apply_spec(&mut self, ctx: &Context, module: &Body) -> Vec<String> {
        let entries =
            module.attr(ctx, module.root(), "dlti.dl_spec").into_iter().flat_map(|spec| dlti::pairs(ctx, spec));
        let mut parts: Vec<_> = entries.filter_map(|(key, value)| self.apply_entry(ctx, key, value).ok()).collect();
        parts.retain(|part| !part.is_empty());
        parts.sort_by_key(|part| part.starts_with(['i', 'f', 'p', 'a']));
        parts
    }

    /// LLVM's layout string for a verified module, if the module says anything that such a string can.
    pub fn text_of(ctx: &Context, module: &Body) -> Option<String> {
        let stated = module.attr(ctx, module.root(), "llvm.data_layout").and_then(|text| text.as_str(ctx));
        let text = stated.map_or_else(|| Self::default().apply_spec(ctx, module).join("-"), String::from);
        Some(text).filter(|text| !text.is_empty())
    }
}
