//! What belongs to the whole module: its target, its assembly, and its constructors and destructors.

use terrace_dialect_llvm as llvm;
use terrace_ir::decl::OpType;
use terrace_ir::{Attr, Body, Context, Name, Op, Result};

use super::Writer;

/// The priority, the function and the associated global of each constructor (`T` is `GlobalCtors`) or destructor.
pub(crate) fn structors<T: OpType>(ctx: &Context, module: &Body, ops: &[Op]) -> Vec<(i64, Name, Option<Name>)> {
    let entries = |&op: &Op| {
        let list = |index| module.property(op, index).and_then(|list: Attr| list.as_array(ctx)).unwrap_or_default();
        let entries = list(0).iter().zip(list(1)).zip(list(2));
        entries.filter_map(|((name, priority), data)| {
            Some((priority.as_i64(ctx)?, name.as_symbol(ctx)?, data.as_symbol(ctx)))
        })
    };
    ops.iter().filter(|&&op| module.is::<T>(op)).flat_map(entries).collect()
}

impl Writer<'_> {
    pub(super) fn header(&mut self) -> Result<()> {
        let (ctx, module) = (self.ctx, self.body);
        let attr = |name| module.attr(ctx, module.root(), name);
        self.put("source_filename = \"LLVMDialectModule\"\n");
        if self.shared.in_process().is_none() {
            if let Some(layout) = llvm::DataLayout::text_of(ctx, module) {
                self.list("target datalayout = ", [layout.as_bytes()], "\n", Self::string);
            }
            if let Some(triple) = attr("llvm.target_triple").and_then(|triple| triple.as_name(ctx)) {
                self.list("target triple = ", [triple.as_bytes(ctx)], "\n", Self::string);
            }
        }
        for line in attr("llvm.module_asm").and_then(|lines| lines.as_array(ctx)).unwrap_or_default() {
            match line.as_name(ctx) {
                Some(line) => self.list("module asm ", [line.as_bytes(ctx)], "\n", Self::string),
                None => self.refuse("needs 'llvm.module_asm' to be an array of strings"),
            }
        }
        self.check(module.root())
    }

    pub(super) fn structor_tables(&mut self, ops: &[Op]) -> Result<()> {
        self.structor_table::<llvm::GlobalCtors>("llvm.global_ctors", ops);
        self.structor_table::<llvm::GlobalDtors>("llvm.global_dtors", ops);
        Ok(())
    }

    fn structor_table<T: OpType>(&mut self, name: &str, ops: &[Op]) {
        if !ops.iter().any(|&op| self.body.is::<T>(op)) {
            return;
        }
        let entries = structors::<T>(self.ctx, self.body, ops);
        write!(self, "\n@{name} = appending global [{} x {{ i32, ptr, ptr }}] ", entries.len());
        if entries.is_empty() {
            return self.put("zeroinitializer\n");
        }
        self.list("[", entries, "]\n", |w, (priority, function, data)| {
            w.list(&format!("{{ i32, ptr, ptr }} {{ i32 {priority}, ptr "), [function], ", ptr ", Self::symbol);
            if let Some(data) = data {
                w.symbol(data)
            } else {
                w.put("null")
            }
            w.put(" }");
        });
    }
}
