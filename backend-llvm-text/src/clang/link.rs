//! Works out which symbols a program needs, and binds those that it does not define to addresses in this process.
//!
//! The runtime is part of the running executable, where the system's loader cannot find it. So the library gets a local
//! stub for each function, which jumps to its address. LLVM still sees a call by name, and knows `malloc` or `sqrt`.

use std::fmt::Write;

use rustc_hash::{FxHashMap, FxHashSet};
use terrace_dialect_llvm as llvm;
use terrace_ir::{Attr, Body, Context, Loc, Name, Result, SubElement, SymbolTable, symbol_name};

use crate::export::{InProcess, is_import, top_level_ops};

/// What LLVM's own code may call. Those that the resolver lacks come from the C compiler's library.
pub(super) const HELPERS: &str = "__divti3 __modti3 __udivti3 __umodti3 __multi3 __floattisf __floattidf __floatuntisf \
                       __floatuntidf __fixsfti __fixdfti __fixunssfti __fixunsdfti __extendhfsf2 __extendhfdf2 \
                       __extendbfsf2 __truncsfhf2 __truncdfhf2 __truncsfbf2 __truncdfbf2 __powisf2 __powidf2";

pub(super) struct Linked {
    pub in_process: InProcess,
    /// Lines of LLVM IR that define the stubs.
    pub stubs: String,
}

fn find_symbols(ctx: &Context, attr: Attr, found: &mut dyn FnMut(Name)) {
    match (attr.as_symbol(ctx), attr.as_array(ctx).is_some() || llvm::BlockAddressAttr::cast(ctx, attr).is_some()) {
        (Some(name), _) => found(name),
        (_, true) => SubElement::Attr(attr).for_each_child(ctx, &mut |child| {
            if let SubElement::Attr(child) = child {
                find_symbols(ctx, child, found);
            }
        }),
        _ => {}
    }
}

/// The symbols that `roots` need, each with the place of a use.
pub(super) fn reachable(ctx: &Context, module: &Body, roots: &[Name]) -> FxHashMap<Name, Loc> {
    let table = SymbolTable::new(ctx, module, module.root());
    let mut needed: FxHashMap<_, _> = roots.iter().map(|&root| (root, Loc::UNKNOWN)).collect();
    let mut pending = roots.to_vec();
    while let Some(name) = pending.pop() {
        let Some((body, root)) = table.get(name).map(|op| module.open(op)) else { continue };
        for op in body.nested_ops(root).into_iter().chain([root]) {
            for &attr in body.properties(op).iter().flatten() {
                find_symbols(ctx, attr, &mut |name| {
                    needed.entry(name).or_insert_with(|| {
                        pending.push(name);
                        body.loc(op)
                    });
                });
            }
        }
    }
    needed
}

fn push_stub(stubs: &mut String, name: &str, address: usize) {
    let prefix = if cfg!(target_vendor = "apple") { "_" } else { "" };
    let jump = if cfg!(target_arch = "aarch64") {
        format!("ldr x16, .+8\\0Abr x16\\0A.quad {address}")
    } else {
        format!("jmp *0(%rip)\\0A.quad {address}")
    };
    let _ = writeln!(stubs, "module asm \".text\\0A.p2align 4\\0A{prefix}{name}:\\0A{jump}\"");
}

fn is_c_name(name: &str) -> bool {
    !name.starts_with(|first: char| first.is_ascii_digit())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

pub(super) fn link(
    ctx: &Context,
    module: &Body,
    roots: &[Name],
    resolve: &dyn Fn(&str) -> Option<*const u8>,
) -> Result<Linked> {
    let needed = reachable(ctx, module, roots);
    let resolve = |name: &str| resolve(name).map(|address| address as usize);
    let mut in_process = InProcess { fault: resolve("terrace_fault"), ..InProcess::default() };
    let (mut stubs, mut taken) = (String::new(), FxHashSet::default());
    for op in top_level_ops(module) {
        let Some((symbol, &used_at)) = symbol_name(ctx, module, op).and_then(|name| Some((name, needed.get(&name)?)))
        else {
            continue;
        };
        let name = symbol.as_str(ctx);
        taken.insert(name);
        if is_import(ctx, module, op) && !name.starts_with("llvm.") {
            let missing = || llvm::linking::undefined_symbol(name, used_at).or_at(module.loc(op));
            let is_weak = llvm::linkage_of(ctx, module, op) == Some(llvm::Linkage::ExternWeak);
            let address = resolve(name).or(is_weak.then_some(0)).ok_or_else(missing)?;
            if address == 0 || !module.is::<llvm::Func>(op) || !is_c_name(name) {
                in_process.addresses.insert(symbol, address);
                continue;
            }
            push_stub(&mut stubs, name, address);
        }
        in_process.ops.push(op);
    }
    for name in HELPERS.split(' ').filter(|name| !taken.contains(name)) {
        resolve(name).into_iter().for_each(|address| push_stub(&mut stubs, name, address));
    }
    Ok(Linked { in_process, stubs })
}
