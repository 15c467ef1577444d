//! What comes before a function's body.

use terrace_dialect_llvm as llvm;
use terrace_ir::decl::prelude::*;

use super::super::Importer;
use super::super::attributes::Memory;
use super::super::lexer::{Kind, Token};
use super::super::outline::Item;
use super::super::properties::{memory, parameter_dictionary, passthrough, set_function_attributes, set_signature};
use super::{Scope, intrinsics};

pub(in super::super) struct Header<'c> {
    symbol: usize,
    state: OpState,
    /// The type of each parameter, and its name or else the token after it.
    params: Vec<(Type, Token<'c>)>,
    is_definition: bool,
    /// The offset of what follows.
    end: usize,
}

impl<'c> Importer<'c> {
    pub(in super::super) fn header(&mut self, symbol: usize) -> Result<Header<'c>> {
        let (ctx, keyword) = (self.ctx, self.advance());
        let mut state = OpState::new(llvm::Func::def(), self.loc(keyword.start));
        let (is_definition, mut attachments) = (keyword.text == "define", Vec::new());
        while !is_definition && self.token.kind == Kind::Metadata {
            attachments.push(self.attachment()?);
        }
        self.linking().set(ctx, &mut state);
        state.set_attr(ctx, "CConv", llvm::CConvAttr::get(ctx, self.calling_convention()?));
        let result_attrs = parameter_dictionary(ctx, &self.attributes()?);
        let (start, result) = (self.token.start, self.ty()?);
        self.check_result_type(start, result)?;
        let name = self.expect_kind(Kind::Global, "the function's name")?;
        let mut arg_attrs = Vec::new();
        let (params, is_variadic) = self.parameters(|this| {
            let ty = this.value_type()?;
            arg_attrs.push(parameter_dictionary(ctx, &this.attributes()?));
            Ok((ty, if this.token.kind == Kind::Local { this.advance() } else { this.token }))
        })?;
        let types: Vec<_> = params.iter().map(|param| param.0).collect();
        let ty = llvm::FuncType::get(ctx, result, &types, is_variadic);
        state.set_attr(ctx, "sym_name", self.names[symbol].into());
        state.set_attr(ctx, "function_type", ctx.type_attr(ty));
        state.set_attr(ctx, "unnamed_addr", self.unnamed_addr());
        set_signature(ctx, &mut state, &arg_attrs, result_attrs);
        self.address_space()?;
        self.callable[symbol] = Some((llvm::FuncType(ty), self.function_options(name, &mut state)?));
        while is_definition && self.token.kind == Kind::Metadata {
            attachments.push(self.attachment()?);
        }
        self.attach(&mut state, &attachments);
        Ok(Header { symbol, state, params, is_definition, end: self.token.start })
    }

    /// Reads what follows the parameters, and returns what the function may do to memory.
    fn function_options(&mut self, name: Token<'c>, state: &mut OpState) -> Result<Memory> {
        let (ctx, mut attributes) = (self.ctx, self.attributes()?);
        while self.placement(name, state)? {}
        // The alignment comes here, and is read like an attribute.
        attributes.extend(self.attributes()?);
        let memory = memory(&attributes);
        if let Some(others) = passthrough(ctx, set_function_attributes(ctx, state, attributes)) {
            state.set_attr(ctx, "passthrough", others);
        }
        if let Some(collector) = self.after("gc", Self::string)? {
            state.set_attr(ctx, "garbageCollector", collector.into());
        }
        let Token { text: keyword, start, .. } = self.token;
        if matches!(keyword, "prefix" | "prologue") {
            return Err(self.error_at(start, format!("the LLVM dialect has no place for {keyword} data")));
        }
        if let Some(personality) = self.after("personality", Self::typed_constant)? {
            let wrong = || self.error_at(start, "a personality must be the name of a function");
            state.set_attr(ctx, "personality", ctx.symbol_ref(self.symbol_of(personality).ok_or_else(wrong)?));
        }
        Ok(memory)
    }

    /// Reads the rest of a function. None for the declaration of an intrinsic whose calls are ops of their own.
    pub(in super::super) fn function(&mut self, header: Header<'c>) -> Result<Option<Body>> {
        let Header { symbol, state, params, is_definition, end } = header;
        let mut item: Item<'c> = self.outline.symbols.items[symbol];
        item.start = end;
        self.read_item(item, |this| {
            let mut body = Body::new(state);
            if !is_definition {
                return Ok(Some(body).filter(|_| !intrinsics::is_known(this.names[symbol].as_str(this.ctx))));
            }
            this.scope = Scope::default();
            params.iter().try_for_each(|&(ty, name)| this.define_local(name, ty).map(drop))?;
            this.read_body()?;
            this.emit_body(symbol, params.len(), &mut body)?;
            body.shrink_to_fit();
            Ok(Some(body))
        })
    }
}
