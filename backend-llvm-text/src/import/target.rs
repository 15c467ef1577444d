//! The target: its triple, its data layout, and assembly for it.

use rustc_hash::FxHashSet;
use terrace_dialect_llvm::{self as llvm, dlti};
use terrace_ir::{Attr, Body, Context, FloatKind, Result, Signedness, Type, TypeKind};

use super::Importer;

/// What LLVM assumes where a layout is silent.
const DEFAULT_LAYOUT: &str = "e-p:64:64:64-i1:8-i8:8-i16:16-i32:32-i64:32:64-f16:16-f64:64-f128:128";

impl Importer<'_> {
    pub(super) fn read_settings(&mut self, module: &mut Body) -> Result<()> {
        let (ctx, root) = (self.ctx, module.root());
        let (mut triple, mut layout, mut layout_at, mut assembly) = (ctx.name(""), "", 0, Vec::new());
        for item in std::mem::take(&mut self.outline.settings) {
            self.read_item(item, |this| {
                if this.eat("module") {
                    this.expect("asm")?;
                    let lines = this.string()?.as_bytes(ctx).split(|&byte| byte == b'\n');
                    let lines = lines.filter(|line| !line.is_empty());
                    assembly.extend(lines.map(|line| Attr::from(ctx.name_from_bytes(line))));
                } else if !this.eat("target") {
                    // The name of the source file, which the dialect has no place for.
                    this.string()?;
                } else if this.eat("triple") {
                    this.expect("=")?;
                    triple = this.string()?;
                } else {
                    this.expect("datalayout")?;
                    this.expect("=")?;
                    (layout_at, layout) = (this.token.start, this.string()?.as_str(ctx));
                }
                Ok(())
            })?;
        }
        let refuse = |problem| self.error_at(layout_at, format!("in this data layout, {problem}"));
        self.layout = llvm::DataLayout::parse(layout).map_err(refuse)?;
        self.alloca_space = layout.split('-').find_map(|entry| entry.strip_prefix('A')?.parse().ok()).unwrap_or(0);
        module.set_attr(ctx, root, "dlti.dl_spec", Some(layout_spec(ctx, layout)));
        module.set_attr(ctx, root, "llvm.module_asm", Some(ctx.array(&assembly)));
        module.set_attr(ctx, root, "llvm.target_triple", Some(triple.into()));
        Ok(())
    }
}

/// The entries about types, and then the others.
fn layout_spec(ctx: &Context, layout: &str) -> Attr {
    let mut keys = FxHashSet::default();
    let entries = layout.split('-').chain(DEFAULT_LAYOUT.split('-')).filter_map(|entry| layout_entry(ctx, entry));
    let mut entries: Vec<_> = entries.filter(|&(key, _)| keys.insert(key)).collect();
    entries.sort_by_key(|(key, _)| key.as_type(ctx).is_none());
    dlti::Spec::get(ctx, &entries.iter().map(|&(key, value)| dlti::Entry::get(ctx, key, value)).collect::<Vec<_>>())
}

/// The key and the value for one entry of a layout string. None if `dlti` has no entry for it.
fn layout_entry(ctx: &Context, entry: &str) -> Option<(Attr, Attr)> {
    let (letters, rest) = entry.split_at(entry.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(entry.len()));
    let named = |name: &str, value| Some((ctx.string(&format!("dlti.{name}")), value));
    if letters == "m" {
        return named("mangling_mode", ctx.string(rest.strip_prefix(':')?));
    }
    let number = |text: &str| if text.is_empty() { Some(0) } else { text.parse::<u32>().ok().map(i64::from) };
    let numbers: Vec<_> = rest.split(':').map(number).collect::<Option<_>>()?;
    let typed = |ty, values: &[i64]| {
        let values: Vec<_> = values.iter().map(|&value| ctx.int(Type::I64, value)).collect();
        Some((ctx.type_attr(ty), ctx.dense(ctx.vector_type(&[values.len() as i64], Type::I64), &values)))
    };
    let or = |index: usize, default| numbers.get(index).copied().unwrap_or(default);
    let space = |name, space| named(name, ctx.int(ctx.intern_type(TypeKind::Int(64, Signedness::Unsigned)), space));
    match (letters, &numbers[..]) {
        ("e", _) => named("endianness", ctx.string("little")),
        ("E", _) => named("endianness", ctx.string("big")),
        ("p", &[space, bits, abi, ..]) => {
            typed(llvm::PointerType::in_space(ctx, space as u32), &[bits, abi, or(3, abi), or(4, bits)])
        }
        ("i", &[bits, abi, ..]) if bits <= terrace_ir::MAX_INT_WIDTH.into() => {
            typed(ctx.int_type(bits as u32), &[abi, or(2, abi)])
        }
        ("f", &[bits, abi, ..]) => {
            typed(ctx.float_type(FloatKind::from_name(&format!("f{bits}"))?), &[abi, or(2, abi)])
        }
        ("n", widths) => named("legal_int_widths", ctx.dense_array(Type::I32, widths)),
        ("Fi" | "Fn", &[bits]) => {
            named("function_pointer_alignment", dlti::FunctionPointerAlignment::get(ctx, bits as u64, letters == "Fn"))
        }
        (_, [0]) => None,
        ("S", &[bits]) => named("stack_alignment", ctx.int(Type::I64, bits)),
        ("A", &[number]) => space("alloca_memory_space", number),
        ("G", &[number]) => space("global_memory_space", number),
        ("P", &[number]) => space("program_memory_space", number),
        _ => None,
    }
}
