//! Global variables, aliases, ifuncs and comdats.

use terrace_dialect_llvm::{self as llvm, ComdatKind, Linkage};
use terrace_ir::decl::prelude::*;

use super::Importer;
use super::attributes::ANY_MEMORY;
use super::constants::{ConstantId, Form};
use super::lexer::{Kind, Token};
use super::materialize::Pool;
use super::properties::{Linking, passthrough};

/// The symbol that holds all the selectors.
const COMDATS: &str = "__llvm_global_comdat";

/// What variables, aliases and ifuncs all start with.
struct Start<'c> {
    symbol: usize,
    name: Token<'c>,
    linking: Linking,
    is_thread_local: bool,
    unnamed_addr: Attr,
}

impl<'c> Importer<'c> {
    /// Reads what follows `@name =`.
    pub(super) fn global(&mut self, symbol: usize) -> Result<Body> {
        let (linking, is_thread_local) = (self.linking(), self.eat("thread_local"));
        if is_thread_local && self.at("(") {
            // The model only says how fast the access may be.
            self.skip()?;
        }
        let name = self.outline.symbols.items[symbol].name;
        let start = Start { symbol, name, linking, is_thread_local, unnamed_addr: self.unnamed_addr() };
        match self.token.text {
            "alias" => self.alias(&start),
            "ifunc" => self.ifunc(&start),
            _ => self.variable(&start),
        }
    }

    fn symbol_state(&self, def: &'static OpDef, start: &Start<'c>) -> OpState {
        let (ctx, mut state) = (self.ctx, OpState::new(def, self.loc(start.name.start)));
        state.set_attr(ctx, "sym_name", self.names[start.symbol].into());
        state.set_attr(ctx, "unnamed_addr", start.unnamed_addr);
        start.linking.set(ctx, &mut state);
        if start.is_thread_local {
            state.set_attr(ctx, "thread_local_", Attr::UNIT);
        }
        state
    }

    fn variable(&mut self, start: &Start<'c>) -> Result<Body> {
        let (ctx, mut state) = (self.ctx, self.symbol_state(llvm::Global::def(), start));
        if let Some(space) = self.address_space()? {
            state.set_attr(ctx, "addr_space", ctx.int(Type::I32, space.into()));
        }
        for flag in ["externally_initialized", "constant"] {
            if self.eat(flag) {
                state.set_attr(ctx, flag, Attr::UNIT);
            }
        }
        if state.attr(ctx, "constant").is_none() && !self.eat("global") {
            return Err(self.expected("'global', 'constant', 'alias' or 'ifunc'"));
        }
        let ty = self.value_type()?;
        state.set_attr(ctx, "global_type", ctx.type_attr(ty));
        let is_declaration = matches!(start.linking.linkage, Some(Linkage::External | Linkage::ExternWeak));
        let initializer = if is_declaration { None } else { Some(self.constant(ty)?) };
        self.variable_options(start, &mut state)?;
        let lists = match start.name.bare() {
            "llvm.global_ctors" => Some(llvm::GlobalCtors::def()),
            "llvm.global_dtors" => Some(llvm::GlobalDtors::def()),
            _ => None,
        };
        let Some(initializer) = initializer else { return Ok(Body::new(state)) };
        if let Some(def) = lists {
            let wrong = "needs to list a priority, a function and a symbol or null for each entry";
            let listed = self.structors(OpState::new(def, state.loc), initializer);
            return listed.ok_or_else(|| self.error_at(start.name.start, format!("'{}' {wrong}", start.name.text)));
        }
        Ok(match self.constants[initializer].to_attr(ctx) {
            Some(value) => {
                state.set_attr(ctx, "value", value);
                Body::new(state)
            }
            None => self.returning(state, initializer),
        })
    }

    fn variable_options(&mut self, start: &Start<'c>, state: &mut OpState) -> Result<()> {
        let (ctx, mut attachments) = (self.ctx, Vec::new());
        while self.eat(",") {
            if self.token.kind == Kind::Metadata {
                attachments.push(self.attachment()?);
            } else if self.eat("align") {
                state.set_attr(ctx, "alignment", ctx.int(Type::I64, self.alignment()?));
            } else if self.eat("code_model") {
                self.string()?;
            } else if self.token.kind == Kind::Word && self.token.text.contains("sanitize_") {
                self.advance();
            } else if !self.placement(start.name, state)? {
                return Err(self.expected("'align', 'section', 'comdat' or metadata"));
            }
        }
        if let Some(attributes) = passthrough(ctx, self.attributes()?) {
            state.set_attr(ctx, "target_specific_attrs", attributes);
        }
        self.attach(state, &attachments);
        Ok(())
    }

    /// Reads a section, a partition or a comdat for the symbol `name`, and returns false if none is next.
    pub(super) fn placement(&mut self, name: Token<'c>, state: &mut OpState) -> Result<bool> {
        let ctx = self.ctx;
        if let Some(section) = self.after("section", Self::string)? {
            state.set_attr(ctx, "section", section.into());
        } else if self.eat("comdat") {
            let written = |this: &mut Self| this.expect_kind(Kind::Comdat, "a comdat, such as $name");
            let name = if self.at("(") { self.parenthesized(written)? } else { name };
            let index = self.look_up(&self.outline.comdats, name)?;
            self.used_comdats.push(index);
            let selector = Box::new([ctx.name_from_bytes(&name.bytes())]);
            state.set_attr(ctx, "comdat", ctx.intern_attr(AttrKind::SymbolRef(ctx.name(COMDATS), selector)));
        } else {
            return self.after("partition", Self::string).map(|partition| partition.is_some());
        }
        Ok(true)
    }

    /// The op with a region that returns the constant.
    fn returning(&mut self, state: OpState, constant: ConstantId) -> Body {
        let (loc, mut body) = (state.loc, Body::new(state));
        let block = body.append_block(body.regions(body.root())[0], &[], loc);
        let mut b = Builder::new(self.ctx, &mut body);
        (b.point, b.loc) = (terrace_ir::InsertPoint::End(block), loc);
        let value = self.materialize(&mut b, &mut Pool::new(block), constant);
        llvm::Return::build(&mut b, Some(value));
        body
    }

    /// The op that lists constructors or destructors.
    fn structors(&self, mut state: OpState, list: ConstantId) -> Option<Body> {
        let ctx = self.ctx;
        let members = |id| match &self.constants[id].form {
            Form::Aggregate(members) => Some(&members[..]),
            Form::Zero => Some(&[][..]),
            _ => None,
        };
        let mut columns = [const { Vec::new() }; 3];
        for &entry in members(list)? {
            let &[priority, function, data] = members(entry)? else { return None };
            let no_data = || self.constants[data].is_zero().then(|| llvm::ZeroAttr::get(ctx));
            columns[0].push(ctx.symbol_ref(self.symbol_of(function)?));
            columns[1].push(self.constants[priority].to_attr(ctx)?);
            columns[2].push(self.symbol_of(data).map(|name| ctx.symbol_ref(name)).or_else(no_data)?);
        }
        columns.iter().enumerate().for_each(|(index, column)| state.set_property(ctx, index, ctx.array(column)));
        Some(Body::new(state))
    }

    /// Reads the keyword, the type and the target of an alias or an ifunc.
    fn indirection(&mut self) -> Result<(Type, ConstantId)> {
        self.advance();
        let ty = self.ty()?;
        self.expect(",")?;
        let target = if matches!(self.token.text, "bitcast" | "getelementptr" | "addrspacecast" | "inttoptr") {
            // The type is left out before these, so find it first.
            let computed = self.read_at(self.token.start, |this| this.computation(true))?;
            self.constant(computed.map_or(self.pointer, |computed| computed.state.result_types[0]))?
        } else {
            self.typed_constant()?
        };
        self.after(",", |this| this.expect("partition").and_then(|()| this.string()))?;
        Ok((ty, target))
    }

    fn alias(&mut self, start: &Start<'c>) -> Result<Body> {
        let (ty, target) = self.indirection()?;
        let mut state = self.symbol_state(llvm::Alias::def(), start);
        state.set_attr(self.ctx, "alias_type", self.ctx.type_attr(ty));
        Ok(self.returning(state, target))
    }

    fn ifunc(&mut self, start: &Start<'c>) -> Result<Body> {
        let (ctx, (ty, target)) = (self.ctx, self.indirection()?);
        let wrong = || self.error_at(start.name.start, "the resolver of an ifunc must be a symbol");
        let mut state = self.symbol_state(llvm::IFunc::def(), start);
        state.set_attr(ctx, "resolver", ctx.symbol_ref(self.symbol_of(target).ok_or_else(wrong)?));
        state.set_attr(ctx, "resolver_type", ctx.type_attr(self.constants[target].ty));
        state.set_attr(ctx, "i_func_type", ctx.type_attr(ty));
        self.callable[start.symbol] = llvm::FuncType::cast(ctx, ty).map(|ty| (ty, ANY_MEMORY));
        Ok(Body::new(state))
    }

    /// Adds the comdats that are used, in the order of their first uses.
    pub(super) fn emit_comdats(&mut self, b: &mut Builder<'_>) -> Result<()> {
        let (ctx, mut kinds) = (self.ctx, Vec::new());
        for index in 0..self.outline.comdats.items.len() {
            kinds.push(Some(self.read_item(self.outline.comdats.items[index], |this| {
                this.expect("comdat")?;
                this.expect_with("a kind of comdat, such as 'any'", ComdatKind::from_keyword)
            })?));
        }
        if !self.used_comdats.is_empty() {
            let region = llvm::Comdat::build(b, ctx.name(COMDATS)).body(b);
            b.with_new_block(region, &[], |b, _| {
                for (index, kind) in self.used_comdats.iter().filter_map(|&index| Some((index, kinds[index].take()?))) {
                    let name = self.outline.comdats.items[index].name;
                    b.loc = self.loc(name.start);
                    llvm::ComdatSelector::build(b, ctx.name_from_bytes(&name.bytes()), kind);
                }
            });
        }
        Ok(())
    }
}
