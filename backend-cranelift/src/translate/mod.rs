//! The LLVM dialect to Cranelift IR. It is the same for every output, and knows no ISA.

mod calls;
mod constants;
mod control;
mod function;
mod globals;
mod instructions;
mod intrinsics;
mod memory;
mod signatures;
mod types;
mod vectors;

use cranelift_codegen::CodegenResult;
use cranelift_codegen::ir::{Function, GlobalValueData, InstructionData, SourceLoc};
use rustc_hash::FxHashMap;
use terrace_dialect_llvm as llvm;
use terrace_ir::{Body, Context, Diagnostic, Loc, Op, Result, function::is_declaration, symbol_name};

use crate::abi::Target;
use crate::data::Address;
use crate::names;
use crate::program::Definition;
use types::Types;

/// A module's symbols, shared by the threads that translate them.
pub(crate) struct Module<'a> {
    ctx: &'a Context,
    body: &'a Body,
    types: Types<'a>,
    target: Target,
    /// The functions and globals, in the order of the text.
    symbols: Vec<(&'a str, Op)>,
    by_name: FxHashMap<&'a str, Op>,
    /// What each alias comes to, which is not another alias.
    aliases: FxHashMap<&'a str, Address>,
}

impl<'a> Module<'a> {
    pub fn new(ctx: &'a Context, body: &'a Body, target: Target) -> Result<Self> {
        let mut symbols = Vec::new();
        for op in top_level(body) {
            if !body.name(ctx, op).starts_with("llvm.") {
                return Err(body.error(op, types::NOT_LOWERED));
            }
            symbols.extend(symbol_name(ctx, body, op).map(|name| (name.as_str(ctx), op)));
        }
        let by_name = symbols.iter().copied().collect();
        let mut module =
            Self { ctx, body, types: Types::new(ctx), target, symbols, by_name, aliases: FxHashMap::default() };
        module.aliases = module.resolve_aliases()?;
        Ok(module)
    }

    /// The symbols that the module defines, aliases apart.
    pub fn definitions(&self) -> impl Iterator<Item = (&'a str, Op)> {
        self.symbols.iter().copied().filter(|&(_, op)| self.is_defined(op))
    }

    /// The same, with the aliases.
    #[cfg(feature = "object")]
    pub fn defined_symbols(&self) -> impl Iterator<Item = (&'a str, Op)> {
        self.symbols.iter().copied().filter(|&(name, op)| self.is_defined(op) || self.aliases.contains_key(name))
    }

    pub fn aliases(&self) -> impl Iterator<Item = (&'a str, &Address)> {
        self.symbols.iter().filter_map(|&(name, _)| Some((name, self.aliases.get(name)?)))
    }

    fn is_defined(&self, op: Op) -> bool {
        let (ctx, body) = (self.ctx, self.body);
        match body.cast::<llvm::Global>(op) {
            Some(global) => {
                let is_external =
                    matches!(global.linkage(ctx, body), llvm::Linkage::External | llvm::Linkage::ExternWeak);
                !is_external || global.value(ctx, body).is_some() || !is_declaration(body, op)
            }
            None => body.is::<llvm::IFunc>(op) || body.is::<llvm::Func>(op) && !is_declaration(body, op),
        }
    }

    pub fn location(&self, name: &str) -> Loc {
        self.by_name.get(name).map_or(Loc::UNKNOWN, |&op| self.body.loc(op))
    }

    pub fn is_weak(&self, name: &str) -> bool {
        let linkage = self.by_name.get(name).and_then(|&op| self.body.attr(self.ctx, op, "linkage"));
        linkage == Some(llvm::LinkageAttr::get(self.ctx, llvm::Linkage::ExternWeak))
    }

    pub fn translate(&self, op: Op) -> Result<Definition<Routine>> {
        let (body, root) = self.body.open(op);
        if let Some(func) = body.cast(root) {
            function::translate(self, body, func).map(Definition::Function)
        } else if let Some(global) = body.cast(root) {
            self.global(body, global).map(Definition::Data)
        } else {
            Err(body.error(root, types::UNSUPPORTED))
        }
    }
}

fn top_level(body: &Body) -> impl Iterator<Item = Op> {
    body.regions(body.root()).iter().flat_map(|&region| body.blocks(region)).flat_map(|block| body.ops(block))
}

/// A translated function.
pub(crate) struct Routine {
    pub function: Function,
    pub may_inline: bool,
    /// What each `SourceLoc` in the function stands for. The first is the function's own place.
    places: Vec<Loc>,
}

impl Routine {
    pub fn place(&self, place: SourceLoc) -> Loc {
        self.places.get(place.bits() as usize).copied().unwrap_or(self.places[0])
    }

    pub fn take_function(&mut self) -> Function {
        std::mem::replace(&mut self.function, Function::new())
    }

    pub fn transform(mut self, transform: impl FnOnce(Function) -> CodegenResult<Function>) -> Result<Self> {
        self.function = transform(self.take_function()).map_err(|error| self.failure(format!("{error:?}")))?;
        Ok(self)
    }

    pub fn failure(&self, why: String) -> Diagnostic {
        Diagnostic::error(self.places[0], format!("Cranelift cannot compile this function: {why}"))
    }

    /// Each use of a symbol, with its place.
    pub fn symbols(&self) -> impl Iterator<Item = (&str, Loc)> {
        let function = &self.function;
        let insts = function.layout.blocks().flat_map(|block| function.layout.block_insts(block));
        insts.filter_map(|inst| {
            let name = match function.dfg.insts[inst] {
                InstructionData::Call { func_ref, .. } => &function.dfg.ext_funcs[func_ref].name,
                InstructionData::UnaryGlobalValue { global_value, .. } => match &function.global_values[global_value] {
                    GlobalValueData::Symbol { name, .. } => name,
                    _ => return None,
                },
                _ => return None,
            };
            Some((names::symbol(name)?, self.place(function.srcloc(inst))))
        })
    }
}
