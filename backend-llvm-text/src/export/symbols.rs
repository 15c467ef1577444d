//! Functions, globals, aliases and comdats.

use terrace_dialect_llvm::{self as llvm, Linkage, UnnamedAddr, Visibility};
use terrace_ir::decl::values::decode_verified;
use terrace_ir::function::{dictionary_at, is_declaration};
use terrace_ir::{Attr, AttrKind, Body, Context, Op, Result, symbol_name};

use super::Writer;
use super::constants::Constant;
use super::instructions::not_lowered;
use super::metadata::Node;
use super::text::push_symbol;

/// Whether a top-level op declares a function or a global that something else defines.
pub(crate) fn is_import(ctx: &Context, body: &Body, op: Op) -> bool {
    match body.cast::<llvm::Global>(op).map(|global| (global.linkage(ctx, body), global.value(ctx, body))) {
        Some((Linkage::External, None)) => is_declaration(body, op),
        Some((linkage, _)) => linkage == Linkage::ExternWeak,
        None => body.is::<llvm::Func>(op) && is_declaration(body, op),
    }
}

impl Writer<'_> {
    pub(super) fn top_level(&mut self, op: Op) -> Result<()> {
        let (body, op) = self.shared.symbols.body().open(op);
        let name = symbol_name(self.ctx, body, op);
        self.body = body;
        if name.is_some_and(|name| name.as_bytes(self.ctx).is_empty() || name.as_bytes(self.ctx).contains(&0)) {
            return Err(body.error(op, "needs a name that is not empty and has no zero byte"));
        }
        match body.def(op).name {
            "llvm.func" => self.function(llvm::Func(op))?,
            "llvm.mlir.global" => self.global(llvm::Global(op))?,
            "llvm.mlir.alias" => self.alias(llvm::Alias(op))?,
            "llvm.mlir.ifunc" => self.ifunc(llvm::IFunc(op)),
            "llvm.comdat" => self.comdats(llvm::Comdat(op)),
            // These are written at the end of the file.
            "llvm.mlir.global_ctors" | "llvm.mlir.global_dtors" | "llvm.linker_options" | "llvm.module_flags" => {}
            _ => return Err(not_lowered(body, op)),
        }
        self.check(op)
    }

    /// How a symbol is linked and seen, each word after a space.
    fn linkage(&mut self, op: Op, linkage: Linkage) {
        let (ctx, body) = (self.ctx, self.body);
        let visibility = decode_verified::<Visibility>(ctx, body.attr(ctx, op, "visibility_"));
        if let Some(process) = self.shared.in_process() {
            match symbol_name(ctx, body, op).and_then(|name| process.exports.get(&name)) {
                Some(export) => {
                    self.put_if(export.weak, " weak");
                    self.put_if(export.hidden, " hidden");
                }
                None if is_import(ctx, body, op) => self.put_if(linkage == Linkage::ExternWeak, " extern_weak"),
                None => self.put(" internal"),
            }
        } else {
            if linkage != Linkage::External {
                write!(self, " {}", linkage.keyword());
            }
            self.put_if(body.attr(ctx, op, "dso_local").is_some(), " dso_local");
            if visibility != Visibility::Default && !linkage.is_local() {
                write!(self, " {}", visibility.keyword());
            }
        }
        self.put_if(body.attr(ctx, op, "thread_local_").is_some(), " thread_local");
    }

    fn unnamed_addr(&mut self, unnamed: UnnamedAddr) {
        if unnamed != UnnamedAddr::None {
            write!(self, " {}", unnamed.keyword());
        }
    }

    /// The section, the comdat and the alignment, each after `separator` and a space. `natural` is the alignment to write
    /// if the op states none.
    fn placement(&mut self, op: Op, separator: &str, natural: Option<u64>) {
        let (ctx, body) = (self.ctx, self.body);
        if let Some(section) = body.attr(ctx, op, "section").and_then(|section| section.as_name(ctx)) {
            self.list(&format!("{separator} section "), [section.as_bytes(ctx)], "", Self::string);
        }
        let comdat = body.attr(ctx, op, "comdat").filter(|_| self.shared.in_process().is_none());
        if let Some(AttrKind::SymbolRef(root, nested)) = comdat.map(|comdat| comdat.kind(ctx)) {
            write!(self, "{separator} comdat(");
            push_symbol(&mut self.out, '$', nested.last().unwrap_or(root).as_bytes(ctx));
            self.put(")");
        }
        let stated = body.attr(ctx, op, "alignment").and_then(|bytes| bytes.as_i64(ctx)).filter(|&bytes| bytes != 0);
        self.align(separator, stated.or(natural.map(|bytes| bytes as i64)));
    }

    fn function(&mut self, op: llvm::Func) -> Result<()> {
        let (ctx, body) = (self.ctx, self.body);
        let (ty, entry) = (op.function_type(ctx, body), body.entry_block(op.body(body)));
        self.locals.scope = self.function_scope(op);
        if is_declaration(body, op.0) {
            self.put("\ndeclare");
            self.function_metadata(op);
        } else {
            self.plan_function(op.body(body))?;
            self.put("\ndefine");
        }
        self.linkage(op.0, op.linkage(ctx, body));
        self.function_convention(op);
        self.parameter_attributes(dictionary_at(ctx, body, op.0, "res_attrs", 0));
        self.list(" ", [ty.result(ctx)], " ", Self::ty);
        self.symbol(op.sym_name(ctx, body));
        self.parameters(ty, |w, index, ty| {
            w.ty(ty);
            w.parameter_attributes(dictionary_at(ctx, body, op.0, "arg_attrs", index));
            entry.into_iter().for_each(|entry| w.list(" ", [body.arguments(entry)[index]], "", Self::value));
        });
        self.unnamed_addr(op.unnamed_addr(ctx, body));
        self.function_attributes(op.0);
        self.launch_bounds(op.0);
        // A large frame must touch the stack's guard page for the overflow to be a fault and not a corruption.
        self.put_if(self.shared.in_process().is_some() && entry.is_some(), " \"probe-stack\"=\"inline-asm\"");
        self.placement(op.0, "", None);
        if let Some(collector) = op.garbage_collector(ctx, body) {
            self.list(" gc ", [collector.as_bytes(ctx)], "", Self::string);
        }
        if entry.is_some() {
            op.personality(ctx, body)
                .into_iter()
                .for_each(|name| self.list(" personality ptr ", [name], "", Self::symbol));
            self.function_metadata(op);
            self.put(" {\n");
            self.check(op.0)?;
            self.blocks()?;
            self.put("}");
        }
        self.put("\n");
        Ok(())
    }

    fn function_metadata(&mut self, op: llvm::Func) {
        let ctx = self.ctx;
        for (name, value) in Self::present(self.body, op.0) {
            let (kind, items) = match name {
                "function_entry_count" if !is_declaration(self.body, op.0) => {
                    ("prof", format!("!\"function_entry_count\", i64 {}", value.as_i64(ctx).unwrap_or(0)))
                }
                "vec_type_hint" => {
                    let hint = llvm::VecTypeHint(value);
                    (
                        name,
                        format!(
                            "{} undef, i32 {}",
                            self.capture(|w| w.ty(hint.hint(ctx))),
                            u8::from(hint.is_signed(ctx))
                        ),
                    )
                }
                "work_group_size_hint" | "reqd_work_group_size" | "intel_reqd_sub_group_size" => {
                    let sizes = value.as_dense_array(ctx, terrace_ir::Type::I32).unwrap_or_default().iter().copied();
                    (
                        name,
                        self.capture(|w| {
                            w.list("", sizes.chain(value.as_i64(ctx)), "", |w, size| write!(w, "i32 {size}"))
                        }),
                    )
                }
                _ => continue,
            };
            write!(self, " !{kind} ");
            self.node(Node::Text(format!("!{{{items}}}")));
        }
        if let Some(scope) = self.locals.scope {
            self.put(" !dbg ");
            self.node(Node::Scope(scope));
        }
    }

    fn global(&mut self, op: llvm::Global) -> Result<()> {
        let (ctx, body) = (self.ctx, self.body);
        let (ty, linkage) = (op.global_type(ctx, body), op.linkage(ctx, body));
        let value = match op.value(ctx, body) {
            Some(value) => Some(self.attr_constant(value, ty)),
            None => self.evaluate(op.initializer(body))?,
        };
        let value = match linkage {
            Linkage::ExternWeak => None,
            Linkage::External => value,
            Linkage::Common => value.or(Some(Constant::Zero)),
            _ => value.or(Some(Constant::Undef)),
        };
        self.list("", [op.sym_name(ctx, body)], " =", Self::symbol);
        self.put_if(linkage == Linkage::External && value.is_none(), " external");
        self.linkage(op.0, linkage);
        self.unnamed_addr(op.unnamed_addr(ctx, body));
        self.address_space(op.addr_space(ctx, body));
        self.put_if(op.externally_initialized(ctx, body), " externally_initialized");
        self.put(if op.constant(ctx, body) { " constant " } else { " global " });
        let natural = value.as_ref().and_then(|value| self.image(value, ty));
        match value {
            Some(_) if natural.is_some() => {}
            Some(value) => self.typed_constant(&value, ty),
            None => self.ty(ty),
        }
        self.placement(op.0, ",", natural);
        let variables: &[Attr] = op.dbg_exprs(ctx, body).unwrap_or_default();
        variables.iter().for_each(|&variable| self.list(", !dbg ", [Node::Attr(variable)], "", Self::node));
        self.passthrough(op.target_specific_attrs(ctx, body).unwrap_or_default());
        self.put("\n");
        Ok(())
    }

    fn alias(&mut self, op: llvm::Alias) -> Result<()> {
        let (ctx, body) = (self.ctx, self.body);
        let (region, target) = (op.initializer(body), self.evaluate(op.initializer(body))?);
        let returned = body.entry_block(region).and_then(|block| body.operands(body.last_op(block)?).first());
        let (Some(target), Some(&returned)) = (target, returned) else {
            return Err(body.error(op, "must return a pointer"));
        };
        self.list("", [op.sym_name(ctx, body)], " =", Self::symbol);
        self.linkage(op.0, op.linkage(ctx, body));
        self.unnamed_addr(op.unnamed_addr(ctx, body));
        self.list(" alias ", [op.alias_type(ctx, body)], ", ", Self::ty);
        match target {
            Constant::Expression(text) => self.put(&text),
            _ => self.typed_constant(&target, body.type_of(returned)),
        }
        self.put("\n");
        Ok(())
    }

    fn ifunc(&mut self, op: llvm::IFunc) {
        let (ctx, body) = (self.ctx, self.body);
        self.list("", [op.sym_name(ctx, body)], " =", Self::symbol);
        self.linkage(op.0, op.linkage(ctx, body));
        self.list(" ifunc ", [op.i_func_type(ctx, body), op.resolver_type(ctx, body)], " ", Self::ty);
        self.list("", [op.resolver(ctx, body)], "\n", Self::symbol);
    }

    fn comdats(&mut self, op: llvm::Comdat) {
        let (ctx, body) = (self.ctx, self.body);
        let ops = body.blocks(op.body(body)).flat_map(|block| body.ops(block));
        for selector in ops.filter_map(|op| body.cast::<llvm::ComdatSelector>(op)) {
            push_symbol(&mut self.out, '$', selector.sym_name(ctx, body).as_bytes(ctx));
            writeln!(self, " = comdat {}", selector.comdat(ctx, body).keyword());
        }
    }
}
