//! What starts with `!` or `#`: aliases, and the types and attributes of dialects.

use super::Parser;
use crate::decl::{Element, Field, ParamDef, Parametric};
use crate::{Attr, AttrKind, Diagnostic, Result, Type, TypeKind};

/// What was found after `!` or `#`.
enum Symbol<'a> {
    Alias(&'a str),
    Declared(Parametric),
    Opaque { dialect: &'a str, text: &'a str },
}

impl<'a> Parser<'a> {
    pub(super) fn dialect_type(&mut self) -> Result<Type> {
        let (ctx, start) = (self.ctx, self.position);
        Ok(ctx.intern_type(match self.dialect_symbol()? {
            Symbol::Alias(name) => {
                let undefined = || self.undefined_alias(start, name, self.type_aliases.keys());
                return self.type_aliases.get(name).copied().ok_or_else(undefined);
            }
            Symbol::Declared(parametric) => TypeKind::Dialect(parametric),
            Symbol::Opaque { dialect, text } => TypeKind::Opaque { dialect: ctx.name(dialect), text: text.into() },
        }))
    }

    pub(super) fn dialect_attr(&mut self, known: Option<Type>) -> Result<Attr> {
        let (ctx, start) = (self.ctx, self.position);
        Ok(ctx.intern_attr(match self.dialect_symbol()? {
            Symbol::Alias(name) => {
                let undefined = || self.undefined_alias(start, name, self.attr_aliases.keys());
                let attr = self.attr_aliases.get(name).copied().ok_or_else(undefined)?;
                return self.count_expansion(start, attr.into()).map(|()| attr);
            }
            Symbol::Declared(parametric) => AttrKind::Dialect(parametric),
            Symbol::Opaque { dialect, text } => {
                let ty = self.type_suffix(known)?.unwrap_or(Type::NONE);
                AttrKind::Opaque { dialect: ctx.name(dialect), text: text.into(), ty }
            }
        }))
    }

    fn undefined_alias<'k>(&self, at: usize, name: &str, known: impl Iterator<Item = &'k &'k str>) -> Diagnostic {
        let message = format!("the alias '{}{name}' is not defined above this use", char::from(self.byte_at(at)));
        self.error_at(at, message).with_suggestion(name, known.copied())
    }

    /// Reads `!alias`, `!dialect.name<...>` or `!dialect<name...>`, or the same with `#`.
    fn dialect_symbol(&mut self) -> Result<Symbol<'a>> {
        let (ctx, start, is_type) = (self.ctx, self.position, self.peek() == b'!');
        let name = self.prefixed_name()?;
        let name_end = self.previous_end;
        let has_brackets = self.byte_at(name_end) == b'<';
        let (dialect, mnemonic) = match name.split_once('.') {
            Some((dialect, mnemonic)) => (dialect, Some(mnemonic)),
            None if has_brackets => (name, None),
            None => return Ok(Symbol::Alias(name)),
        };
        let Some(registered) = ctx.dialect(dialect) else {
            self.require_unregistered_allowed(start, dialect)?;
            let end = if has_brackets { self.end_of_brackets(name_end)? } else { name_end };
            self.seek(end);
            let range = mnemonic.map_or(name_end + 1..end - 1, |mnemonic| name_end - mnemonic.len()..end);
            return Ok(Symbol::Opaque { dialect, text: &self.text[range] });
        };
        let read = |p: &mut Self, mnemonic: &str| {
            let def = if is_type { ctx.type_def(dialect, mnemonic) } else { ctx.attr_def(dialect, mnemonic) };
            let unknown = || {
                let defs: Vec<_> =
                    if is_type { registered.all_types().collect() } else { registered.all_attrs().collect() };
                let noun = if is_type { "type" } else { "attribute" };
                p.error_at(start, format!("Terrace has no {noun} '{mnemonic}' in the '{dialect}' dialect"))
                    .with_suggestion(mnemonic, defs.iter().map(|def| def.mnemonic()))
            };
            p.parametric(def.ok_or_else(unknown)?, start)
        };
        let parametric = match mnemonic {
            Some(mnemonic) => read(self, mnemonic),
            None => self.between("<", ">", |p| p.keyword().and_then(|mnemonic| read(p, mnemonic))),
        };
        parametric.map(Symbol::Declared)
    }

    pub(super) fn require_unregistered_allowed(&self, at: usize, dialect: &str) -> Result<()> {
        if self.options.allow_unregistered {
            return Ok(());
        }
        let help = "pass --allow-unregistered-dialect to carry its ops, types and attributes through unchecked";
        if self.ctx.is_listed_unsupported(dialect) {
            return Err(self
                .error_at(at, format!("Terrace does not support MLIR's dialect '{dialect}'"))
                .with_help(help));
        }
        Err(self
            .error_at(at, format!("Terrace has no dialect '{dialect}'"))
            .with_help(help)
            .with_suggestion(dialect, self.ctx.dialects().iter().map(|dialect| dialect.name)))
    }

    /// The offset after the `>` that closes the `<` at `open`, with all brackets between them balanced.
    fn end_of_brackets(&self, open: usize) -> Result<usize> {
        let (mut closers, mut at) = (Vec::new(), open);
        loop {
            match self.byte_at(at) {
                _ if at >= self.text.len() => return Err(self.error_at(open, "this '<' is never closed")),
                b'<' => closers.push(b'>'),
                b'[' => closers.push(b']'),
                b'(' => closers.push(b')'),
                b'{' => closers.push(b'}'),
                b'-' if self.byte_at(at + 1) == b'>' => at += 1,
                b'"' => at = self.closing_quote(at)?,
                closer @ (b'>' | b']' | b')' | b'}') if closers.pop() != Some(closer) => {
                    return Err(self.error_at(
                        open,
                        format!("the brackets from here are unbalanced at a '{}'", char::from(closer)),
                    ));
                }
                _ => {}
            }
            at += 1;
            if closers.is_empty() {
                return Ok(at);
            }
        }
    }

    /// Reads and checks the parameters that follow the name of a declared type or attribute.
    fn parametric(&mut self, def: &'static ParamDef, start: usize) -> Result<Parametric> {
        let mut params = smallvec::SmallVec::<[_; 8]>::from_elem(None, def.params.len());
        match def.parse {
            Some(parse) => parse(self, &mut params)?,
            None => self.param_elements(def, def.format, &mut params)?,
        }
        let fail = |p: &Self, problem: String| p.error_at(start, format!("'{}' {problem}", def.name));
        for (param, value) in def.params.iter().zip(&params) {
            param.check(self.ctx, *value, "parameter").map_err(|problem| fail(self, problem))?;
        }
        let parametric = Parametric::new(self.ctx, def, &params);
        def.verify.map_or(Ok(()), |verify| verify(self.ctx, &parametric)).map_err(|problem| fail(self, problem))?;
        Ok(parametric)
    }

    fn param_elements(&mut self, def: &ParamDef, elements: &[Element], params: &mut [Option<Attr>]) -> Result<()> {
        for element in elements {
            match *element {
                Element::Text { tokens, .. } => tokens.iter().try_for_each(|token| self.expect(token))?,
                Element::Field(field) => params[field.index()] = Some((def.params[field.index()].spec.parse)(self)?),
                Element::Qualified(index) => params[usize::from(index)] = Some(self.attr()?),
                Element::Struct(fields) => self.struct_fields(def.params, fields, params)?,
                Element::Group { then, otherwise, .. } => {
                    let taken = if self.at_elements(def.params, then) { then } else { otherwise };
                    self.param_elements(def, taken, params)?;
                }
                Element::AnyOrder(groups) => {
                    self.any_order(def.params, groups, |p, group| p.param_elements(def, group, params))?;
                }
                _ => unreachable!("the declaration macros allow this element only in an op's format"),
            }
        }
        Ok(())
    }

    /// Reads `name = value, ...` for some of the fields, in any order.
    pub(super) fn struct_fields(
        &mut self,
        defs: &[crate::decl::AttrDef],
        fields: &[Field],
        slots: &mut [Option<Attr>],
    ) -> Result<()> {
        if self.peek_keyword().is_none() {
            return Ok(());
        }
        let names: Vec<_> = fields.iter().map(|field| defs[field.index()].name).collect();
        let entry = |p: &mut Self| {
            let (start, index) = (p.position, fields[p.one_of(&names)?].index());
            p.expect("=")?;
            match slots[index].replace((defs[index].spec.parse)(p)?) {
                Some(_) => Err(p.error_at(start, format!("'{}' is given twice", defs[index].name))),
                None => Ok(()),
            }
        };
        self.comma_separated(entry).map(drop)
    }

    /// Whether [`Self::stripped_attr`] has something to read.
    pub fn at_stripped_attr(&self, def: &ParamDef) -> bool {
        self.at("#") || if def.parse.is_some() { self.at("<") } else { self.at_elements(def.params, def.format) }
    }

    /// Reads an attribute of this declaration, in full or without its `#dialect.name`.
    pub fn stripped_attr(&mut self, def: &'static ParamDef) -> Result<Attr> {
        if self.at("#") {
            return self.attr();
        }
        let parametric = self.nested(|p| p.parametric(def, p.position))?;
        Ok(self.ctx.intern_attr(AttrKind::Dialect(parametric)))
    }

    /// Reads any type; one of `dialect` may lack its `!dialect.`.
    pub fn type_in_dialect(&mut self, dialect: &str) -> Result<Type> {
        let Some(def) = self.peek_keyword().and_then(|word| self.ctx.type_def(dialect, word)) else { return self.ty() };
        let (start, _) = (self.position, self.keyword()?);
        let parametric = self.nested(|p| p.parametric(def, start))?;
        Ok(self.ctx.intern_type(TypeKind::Dialect(parametric)))
    }

    /// The named types whose contents are being read, outermost first. A recursive type refers back to one of them.
    pub fn enclosing_types(&self) -> &[Type] {
        &self.enclosing_types
    }

    /// Runs `read` with `ty` among the [enclosing types](Self::enclosing_types).
    pub fn inside_type<T>(&mut self, ty: Type, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.enclosing_types.push(ty);
        let result = read(self);
        self.enclosing_types.pop();
        result
    }
}
