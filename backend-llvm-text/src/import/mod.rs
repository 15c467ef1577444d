//! Reads LLVM IR text into the LLVM dialect.
//!
//! A first pass finds where each top-level item is. Then each is read where it stands and becomes ops, in the order and
//! the form that `mlir-translate --import-llvm` gives.

mod attributes;
mod constants;
mod cursor;
mod function;
mod globals;
mod lexer;
mod literals;
mod materialize;
mod metadata;
mod outline;
mod properties;
mod target;
mod types;

use terrace_dialect_llvm as llvm;
use terrace_ir::builtin::Module;
use terrace_ir::decl::OpType;
use terrace_ir::{Body, Builder, Context, Name, Result, SourceId, Type};

/// Reads a module of LLVM IR, and verifies it. The context needs the LLVM dialect.
///
/// Each op is located where its debug information says, or else in `source`.
pub fn import(ctx: &Context, source: SourceId) -> Result<Body> {
    let module = Importer::new(ctx, source).module()?;
    terrace_ir::verify(ctx, &module)?;
    Ok(module)
}

struct Importer<'c> {
    ctx: &'c Context,
    source: SourceId,
    text: &'c str,
    token: lexer::Token<'c>,
    /// How deeply the current token is nested.
    depth: u32,
    pointer: Type,
    void: Type,
    layout: llvm::DataLayout,
    alloca_space: u32,
    outline: outline::Outline<'c>,
    /// The name of each symbol in the outline.
    names: Vec<Name>,
    /// For each symbol that can be called by name, its type and what it may do to memory.
    callable: Vec<Option<(llvm::FuncType, attributes::Memory)>>,
    used_comdats: Vec<usize>,
    types: types::Types,
    groups: attributes::Groups<'c>,
    constants: constants::Constants,
    block_tags: constants::BlockTags<'c>,
    metadata: metadata::Metadata<'c>,
    /// The values and blocks of the function that is being read.
    scope: function::Scope<'c>,
}

impl<'c> Importer<'c> {
    fn new(ctx: &'c Context, source: SourceId) -> Self {
        let text = ctx.source_text(source);
        Self {
            ctx,
            source,
            text,
            token: lexer::token_at(text, 0),
            depth: 0,
            pointer: llvm::PointerType::opaque(ctx),
            void: llvm::VoidType::get(ctx),
            layout: llvm::DataLayout::default(),
            alloca_space: 0,
            outline: Default::default(),
            names: Vec::new(),
            callable: Vec::new(),
            used_comdats: Vec::new(),
            types: Default::default(),
            groups: Default::default(),
            constants: Default::default(),
            block_tags: Default::default(),
            metadata: Default::default(),
            scope: Default::default(),
        }
    }

    fn module(&mut self) -> Result<Body> {
        let mut module = Module::new_body(self.loc(0));
        self.read_outline()?;
        self.declare_types();
        self.names = self.symbol_names();
        self.callable = vec![None; self.names.len()];
        self.read_settings(&mut module)?;
        self.read_nodes()?;

        let (mut globals, mut headers) = (Vec::new(), Vec::new());
        let (functions, others): (Vec<_>, Vec<_>) = (0..self.names.len()).partition(|&symbol| self.is_function(symbol));
        for symbol in others {
            globals.push(self.read_item(self.outline.symbols.items[symbol], |this| this.global(symbol))?);
        }
        for symbol in functions {
            headers.push(self.read_at(self.outline.symbols.items[symbol].start, |this| this.header(symbol))?);
        }

        let b = &mut Builder::at_root(self.ctx, &mut module);
        self.emit_comdats(b)?;
        globals.sort_by_key(|global| {
            [llvm::Alias::def(), llvm::IFunc::def()].iter().position(|&def| def == global.def(global.root()))
        });
        globals.into_iter().for_each(|global| add_to_module(b, global));
        self.emit_named_metadata(b)?;
        for header in headers {
            self.function(header)?.into_iter().for_each(|function| add_to_module(b, function));
        }
        self.check_block_tags()?;
        self.check_unused_types()?;
        Ok(module)
    }

    /// A function's name comes after its first token.
    fn is_function(&self, symbol: usize) -> bool {
        let item = self.outline.symbols.items[symbol];
        item.start < item.name.start
    }
}

/// Adds the root of `body`, which need not be an isolated op if it has no regions.
fn add_to_module(b: &mut Builder<'_>, body: Body) {
    if body.def(body.root()).owns_body() {
        let (op, point) = (b.adopt(body), b.point);
        b.insert(op, point);
    } else {
        b.create(body.state_of(body.root()));
    }
}
