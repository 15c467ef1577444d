//! Has clang compile a module ahead of time, to an object file.

use std::fmt::Write;

use terrace_dialect_llvm as llvm;
use terrace_dialect_llvm::linking::{
    Architecture, BIND, BIND_SECTION, Object, Origin, PROGRAM, Plan, export_of, undefined_symbol,
};
use terrace_ir::{Body, Context, Diagnostic, Name, Result, symbol_name};

use super::link::{HELPERS, reachable};
use super::{Clang, EXACT_BF16, constructors_and_destructors};
use crate::export::{Destination, ExportOptions, InProcess, export_for, is_import, push_symbol, quoted, top_level_ops};

/// Compiles a verified module of the LLVM dialect.
pub fn compile_object(ctx: &Context, module: &Body, plan: &Plan<'_>, clang: &Clang) -> Result<Object> {
    let (text, needs_runtime) = write(ctx, module, plan, clang.version())?;
    let cpu_flag = if plan.architecture == Architecture::Aarch64 { "-mcpu" } else { "-march" };
    let mut flags = vec!["-c".to_owned(), format!("--target={}", plan.architecture.triple())];
    flags.extend(plan.cpu.map(|cpu| format!("{cpu_flag}={cpu}")));
    if plan.architecture == Architecture::X86_64 {
        flags.extend(EXACT_BF16.map(str::to_owned));
    }
    let bytes = clang
        .compile(&text, plan.opt_level, &flags, |object| std::fs::read(object).map_err(|error| error.to_string()))
        .map_err(|why| Diagnostic::error(module.loc(module.root()), format!("cannot write an object file: {why}")))?;
    Ok(Object { bytes, needs_runtime, places: Vec::new() })
}

/// The LLVM IR that [`compile_object`] would give clang 22.
pub fn object_text(ctx: &Context, module: &Body, plan: &Plan<'_>) -> Result<String> {
    write(ctx, module, plan, ExportOptions::default().llvm_version).map(|(text, _)| text)
}

/// The text, and whether it has stubs.
fn write(ctx: &Context, module: &Body, plan: &Plan<'_>, llvm_version: u32) -> Result<(String, bool)> {
    let (ops, mut process) = (top_level_ops(module), InProcess::default());
    let [constructors, destructors] = constructors_and_destructors(ctx, module, &ops);
    let mut roots: Vec<Name> = constructors.iter().chain(&destructors).copied().collect();
    roots.extend(plan.entry.map(|entry| ctx.name(entry)));
    if plan.entry.is_none() {
        for &op in ops.iter().filter(|&&op| !is_import(ctx, module, op) && !module.is::<llvm::Comdat>(op)) {
            if let Some((name, export)) = symbol_name(ctx, module, op).zip(export_of(ctx, module, op)) {
                roots.push(name);
                process.exports.insert(name, export);
            }
        }
    }

    let (needed, mut stubs) = (reachable(ctx, module, &roots), Vec::new());
    for op in ops {
        let Some(symbol) = symbol_name(ctx, module, op) else {
            let is_list = module.is::<llvm::GlobalCtors>(op) || module.is::<llvm::GlobalDtors>(op);
            process.ops.extend((is_list && plan.entry.is_none()).then_some(op));
            continue;
        };
        let (name, Some(&used_at)) = (symbol.as_str(ctx), needed.get(&symbol)) else { continue };
        if is_import(ctx, module, op) && !name.starts_with("llvm.") {
            match (plan.origin)(name) {
                Origin::Nowhere if llvm::linkage_of(ctx, module, op) != Some(llvm::Linkage::ExternWeak) => {
                    return Err(undefined_symbol(name, used_at).or_at(module.loc(op)));
                }
                origin => stubs.push((name, origin)),
            }
        }
        process.ops.push(op);
    }

    let mut text = format!("target triple = \"{}\"\n", plan.architecture.triple());
    let options = ExportOptions { llvm_version, ..ExportOptions::default() };
    export_for(ctx, module, &options, Destination::Host(&process), &mut text)?;
    // A library that has no `bfloat` must not need the runtime for the sake of its conversions.
    let has_bfloat = text.contains("bfloat");
    let may_be_called = |name: &&str| (has_bfloat || !name.contains("bf")) && !needed.contains_key(&ctx.name(name));
    stubs.extend(HELPERS.split(' ').filter(may_be_called).map(|name| (name, (plan.origin)(name))));
    stubs.retain(|(_, origin)| matches!(origin, Origin::Runtime | Origin::RuntimeUnlessDefined));
    if !stubs.is_empty() {
        let _ = writeln!(text, "module asm {}", quoted(stub_assembly(plan.architecture, &stubs).as_bytes()));
    }
    if let Some(entry) = plan.entry {
        let mut slots = vec![Some(ctx.name(entry))];
        for functions in [constructors, destructors] {
            slots.extend(functions.into_iter().map(Some).chain([None]));
        }
        let _ = write!(text, "@{PROGRAM} = hidden constant [{} x ptr] [ptr null", slots.len() + 1);
        for slot in slots {
            text.push_str(", ptr ");
            match slot {
                Some(name) => push_symbol(&mut text, '@', name.as_bytes(ctx)),
                None => text.push_str("null"),
            }
        }
        text.push_str("]\n");
    }
    Ok((text, !stubs.is_empty()))
}

/// The stubs, their table and its initialiser. The runtime's names are all C identifiers.
fn stub_assembly(architecture: Architecture, stubs: &[(&str, Origin)]) -> String {
    const TABLE: &str = ".Lterrace.slots";
    let (mut code, mut slots, mut names) = (String::new(), String::new(), String::new());
    for (index, &(name, origin)) in stubs.iter().enumerate() {
        if origin == Origin::RuntimeUnlessDefined {
            let _ = writeln!(code, ".weak {name}\n.hidden {name}");
        }
        let slot = format!("{TABLE}+{}", 8 * index);
        let _ = match architecture {
            Architecture::X86_64 => writeln!(code, "{name}: jmp *{slot}(%rip)"),
            Architecture::Aarch64 => writeln!(code, "{name}: adrp x16, {slot}\nldr x16, [x16, :lo12:{slot}]\nbr x16"),
        };
        let _ = writeln!(slots, ".quad .Lterrace.name{index}");
        let _ = writeln!(names, ".Lterrace.name{index}: .asciz \"{name}\"");
    }
    let bind = match architecture {
        Architecture::X86_64 => format!("lea {TABLE}(%rip), %rdi\njmp {BIND}@PLT"),
        Architecture::Aarch64 => format!("adrp x0, {TABLE}\nadd x0, x0, :lo12:{TABLE}\nb {BIND}"),
    };
    format!(
        ".section .rodata\n{names}.data\n.p2align 3\n{TABLE}:\n{slots}.quad 0\n\
         .section {BIND_SECTION},\"aw\",%init_array\n.p2align 3\n.quad .Lterrace.bind\n\
         .text\n.p2align 4\n{code}.Lterrace.bind: {bind}"
    )
}
