//! Builtin attributes, other than dense ones, affine ones and locations.

use rustc_hash::FxHashSet;

use super::Parser;
use crate::{Attr, AttrKind, Name, OpState, Result, Strided, Type};

const KEYWORDS: [&str; 12] = [
    "true",
    "false",
    "unit",
    "dense",
    "dense_resource",
    "sparse",
    "array",
    "affine_map",
    "affine_set",
    "strided",
    "distinct",
    "loc",
];

impl Parser<'_> {
    /// Whether an attribute is next. A `loc(...)` does not count, since one may follow any op.
    pub fn at_attr(&self) -> bool {
        matches!(self.peek(), b'"' | b'@' | b'#' | b'[')
            || self.at("{")
            || self.at_integer()
            || self.at_type()
            || self.peek_keyword().is_some_and(|word| word != "loc" && KEYWORDS.contains(&word))
    }

    /// Reads any attribute, or an alias of one.
    pub fn attr(&mut self) -> Result<Attr> {
        self.nested(|p| p.attr_with(None))
    }

    /// Reads an attribute whose type is known, and so is not written after it.
    pub fn attr_of_type(&mut self, ty: Type) -> Result<Attr> {
        self.nested(|p| p.attr_with(Some(ty)))
    }

    /// The known type, or else the one after a colon, if there is one.
    pub(super) fn type_suffix(&mut self, known: Option<Type>) -> Result<Option<Type>> {
        if known.is_some() { Ok(known) } else { self.after(":", Self::ty) }
    }

    fn attr_with(&mut self, known: Option<Type>) -> Result<Attr> {
        let ctx = self.ctx;
        match self.peek() {
            b'0'..=b'9' | b'-' => {
                let number = self.number()?;
                let ty = self.type_suffix(known)?.unwrap_or(number.default_type());
                self.number_attr(number, ty)
            }
            b'"' => {
                let text = self.string()?;
                let ty = self.type_suffix(known)?.filter(|&ty| ty != Type::NONE);
                Ok(ty.map_or(text.into(), |ty| ctx.intern_attr(AttrKind::TypedString(text, ty))))
            }
            b'@' => self.symbol_ref(),
            b'#' => self.dialect_attr(known),
            b'[' => self.list("[", "]", Self::attr).map(|items| ctx.array(&items)),
            b'{' => self.dictionary_entries().map(|entries| ctx.dictionary(entries)),
            _ => match self.peek_keyword().filter(|word| KEYWORDS.contains(word)) {
                Some(_) => self.keyword_attr(known),
                None if self.at_type() => self.ty().map(|ty| ctx.type_attr(ty)),
                None => Err(self.expected("an attribute").with_suggestion(self.peek_keyword().unwrap_or(""), KEYWORDS)),
            },
        }
    }

    fn keyword_attr(&mut self, known: Option<Type>) -> Result<Attr> {
        let (ctx, start) = (self.ctx, self.position);
        match self.keyword()? {
            "true" => Ok(Attr::TRUE),
            "false" => Ok(Attr::FALSE),
            "unit" => Ok(Attr::UNIT),
            "dense" => self.dense(start, known),
            "dense_resource" => self.dense_resource(known),
            "sparse" => self.sparse(start, known),
            "array" => self.between("<", ">", Self::dense_array),
            "affine_map" => self.between("<", ">", Self::affine_map).map(|map| ctx.affine_map(map)),
            "affine_set" => {
                self.between("<", ">", Self::integer_set).map(|set| ctx.intern_attr(AttrKind::IntegerSet(set)))
            }
            "strided" => self.between("<", ">", Self::strided),
            "distinct" => self.distinct(start),
            _ => self.between("(", ")", Self::location),
        }
    }

    fn symbol_ref(&mut self) -> Result<Attr> {
        let (root, mut nested) = (self.symbol_name()?, Vec::new());
        while self.eat("::") {
            nested.push(self.symbol_name()?);
        }
        Ok(self.ctx.intern_attr(AttrKind::SymbolRef(root, nested.into())))
    }

    fn strided(&mut self) -> Result<Attr> {
        let strides = self.list("[", "]", Self::integer_or_dynamic)?;
        let offset = self.after(",", |p| {
            p.expect("offset")?;
            p.expect(":")?;
            p.integer_or_dynamic()
        })?;
        Ok(self.ctx.strided(Strided { offset: offset.unwrap_or(0), strides }))
    }

    fn distinct(&mut self, start: usize) -> Result<Attr> {
        let id: u64 = self.between("[", "]", |p| p.integer_as("64 unsigned bits"))?;
        let referenced = self.between("<", ">", |p| if p.at(">") { Ok(Attr::UNIT) } else { p.attr() })?;
        let attr = *self.distinct.entry(id).or_insert_with(|| self.ctx.distinct(referenced));
        match *attr.kind(self.ctx) {
            AttrKind::Distinct { referenced: first, .. } if first != referenced => {
                Err(self.error_at(start, format!("distinct[{id}] already refers to '{}'", first.display(self.ctx))))
            }
            _ => Ok(attr),
        }
    }

    /// Reads `{name = value, flag, ...}`.
    pub fn dictionary_entries(&mut self) -> Result<Vec<(Name, Attr)>> {
        let mut seen = FxHashSet::default();
        let entries = self.list("{", "}", |p| {
            let (start, name) = (p.position, p.keyword_or_string("an attribute's name")?);
            if name.as_bytes(p.ctx).is_empty() {
                return Err(p.error_at(start, "an attribute's name cannot be empty"));
            }
            if !seen.insert(name) {
                return Err(p.error_at(start, format!("'{}' is in this dictionary twice", name.as_str(p.ctx))));
            }
            Ok((name, p.after("=", Self::attr)?.unwrap_or(Attr::UNIT)))
        })?;
        Ok(entries.into_vec())
    }

    /// Reads a dictionary, if one is next. None for an empty one too.
    pub fn optional_dictionary(&mut self) -> Result<Option<Attr>> {
        let entries = if self.at("{") { self.dictionary_entries()? } else { Vec::new() };
        Ok((!entries.is_empty()).then(|| self.ctx.dictionary(entries)))
    }

    /// Reads an op's attribute dictionary into `state`, if one is next.
    #[inline]
    pub fn attr_dict(&mut self, state: &mut OpState) -> Result<()> {
        if self.at("{") { self.required_attr_dict(state) } else { Ok(()) }
    }

    /// Reads `attributes {...}` into `state`, if it is next.
    pub fn keyword_attr_dict(&mut self, state: &mut OpState) -> Result<()> {
        if self.eat("attributes") { self.required_attr_dict(state) } else { Ok(()) }
    }

    fn required_attr_dict(&mut self, state: &mut OpState) -> Result<()> {
        let (ctx, start) = (self.ctx, self.position);
        let mut others = state.discardable.and_then(|old| old.as_dictionary(ctx)).unwrap_or_default().to_vec();
        for (name, value) in self.dictionary_entries()? {
            let text = name.as_str(ctx);
            if state.def.attr_index(text).is_some_and(|index| state.properties[index].is_some_and(|old| old != value)) {
                return Err(self.error_at(start, format!("'{text}' is given twice: in this dictionary and before it")));
            }
            if !self.set_declared(state, text, value, start)? {
                others.push((name, value));
            }
        }
        state.discardable = (!others.is_empty()).then(|| ctx.dictionary(others));
        Ok(())
    }

    /// Puts an attribute in its slot, if the op declares it.
    pub(super) fn set_declared(&self, state: &mut OpState, name: &str, value: Attr, position: usize) -> Result<bool> {
        if let Some(index) = state.def.attr_index(name) {
            state.set_property(self.ctx, index, value);
        } else if state.def.has_segments && matches!(name, "operandSegmentSizes" | "operand_segment_sizes") {
            let sizes = value.as_dense_array(self.ctx, Type::I32);
            let sizes = sizes.and_then(|sizes| sizes.iter().map(|&size| u32::try_from(size).ok()).collect());
            state.segments = sizes
                .ok_or_else(|| self.error_at(position, format!("'{name}' must be an array<i32: ...> of counts")))?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }
}
