//! Reading an op by its declared format.

use smallvec::SmallVec;

use super::{OperandRef, Parser};
use crate::decl::{Arity, AttrDef, Element, Field, TypeRule, ValueSlot};
use crate::{Context, Diagnostic, OpState, Result, Type, plural};

/// What has been read of an op so far. Operands wait here until their types are known.
pub struct ParsedFields<'s> {
    /// Attributes, regions and successors go straight here.
    pub state: &'s mut OpState,
    operands: SmallVec<[(Field, OperandRef); 6]>,
    types: SmallVec<[(Field, Type); 6]>,
}

impl ParsedFields<'_> {
    /// Gives the field's next value.
    pub fn add_operand(&mut self, field: Field, operand: OperandRef) {
        self.operands.push((field, operand));
    }

    /// Gives the type of the field's next value.
    pub fn add_type(&mut self, field: Field, ty: Type) {
        self.types.push((field, ty));
    }

    /// How many operands have been read for the field.
    pub fn operand_count(&self, field: Field) -> usize {
        self.operands.iter().filter(|(other, _)| *other == field).count()
    }

    /// The types that have been read for the field.
    pub fn types_of(&self, field: Field) -> impl Iterator<Item = Type> {
        self.types.iter().filter(move |(other, _)| *other == field).map(|&(_, ty)| ty)
    }

    fn slot(&self, field: Field) -> Option<&'static ValueSlot> {
        match field {
            Field::Operand(_) => self.state.def.operands.get(field.index()),
            Field::Result(_) => self.state.def.results.get(field.index()),
            _ => None,
        }
    }

    /// The type of the field's first value, as written or as its rule gives it.
    #[inline]
    fn first_type(&self, ctx: &Context, field: Field) -> Result<Type> {
        self.types_of(field).next().map_or_else(|| self.inferred_type(ctx, field), Ok)
    }

    fn inferred_type(&self, ctx: &Context, field: Field) -> Result<Type> {
        let of_attr = matches!(field, Field::Attr(_)).then(|| self.state.properties[field.index()]?.ty(ctx)).flatten();
        match (of_attr, self.slot(field).and_then(|slot| slot.rule)) {
            (Some(ty), _) | (None, Some(TypeRule::Fixed(ty))) => Ok(ty),
            (None, Some(TypeRule::Made(make))) => Ok(make(ctx)),
            (None, Some(TypeRule::From(source, derive))) => {
                let ty = self.first_type(ctx, source)?;
                derive(ctx, ty).ok_or_else(|| {
                    let constraint = self.slot(source).and_then(|slot| slot.constraint);
                    let wanted = constraint.map_or("of another type", |constraint| constraint.description);
                    self.error(format!(
                        "needs '{}' to be {wanted}, not '{}'",
                        self.state.def.field_name(source),
                        ty.display(ctx)
                    ))
                })
            }
            (None, None) => Err(self.error(format!("needs a type for '{}'", self.state.def.field_name(field)))),
        }
    }

    #[cold]
    fn error(&self, message: String) -> Diagnostic {
        Diagnostic::error(self.state.loc, format!("'{}' {message}", self.state.def.name))
    }

    /// Shares a list of types among fields. Operands take one each; a result of variable length takes what is left.
    fn distribute(&mut self, fields: &[Field], types: &[Type]) -> Result<()> {
        let fixed = |field: Field| match field {
            Field::Operand(_) => Some(self.operand_count(field)),
            _ => self.slot(field).is_some_and(|slot| slot.arity == Arity::One).then_some(1),
        };
        let needed: usize = fields.iter().filter_map(|&field| fixed(field)).sum();
        let left = types.len().saturating_sub(needed);
        let counts: SmallVec<[usize; 4]> = fields.iter().map(|&field| fixed(field).unwrap_or(left)).collect();
        if counts.iter().sum::<usize>() != types.len() {
            let side = if matches!(fields.first(), Some(Field::Operand(_))) { "operand" } else { "result" };
            return Err(self.error(format!(
                "has {}, but is given {}",
                plural(needed, side),
                plural(types.len(), "type")
            )));
        }
        let owners = fields.iter().zip(counts).flat_map(|(&field, count)| std::iter::repeat_n(field, count));
        self.types.extend(owners.zip(types.iter().copied()));
        Ok(())
    }
}

impl Parser<'_> {
    pub(super) fn op_format(&mut self, format: &[Element], state: &mut OpState) -> Result<()> {
        let def = state.def;
        let mut fields = ParsedFields { state, operands: SmallVec::new(), types: SmallVec::new() };
        self.op_elements(format, &mut fields)?;
        fields.state.segments.clear();
        let in_order = |(&(field, _), group): (&(Field, _), u8)| field == Field::Operand(group);
        if def.is_fixed && fields.operands.len() == def.operands.len() && fields.operands.iter().zip(0..).all(in_order)
        {
            for &(field, operand) in &fields.operands {
                let ty = fields.first_type(self.ctx, field)?;
                fields.state.operands.push(self.resolve(operand, ty)?);
            }
        } else {
            for (group, slot) in (0..).zip(def.operands) {
                self.resolve_group(Field::Operand(group), slot, &mut fields)?;
            }
        }
        for (group, slot) in (0..).zip(def.results) {
            let field = Field::Result(group);
            if slot.arity == Arity::One {
                let ty = fields.first_type(self.ctx, field)?;
                fields.state.result_types.push(ty);
            } else {
                fields
                    .state
                    .result_types
                    .extend(fields.types.iter().filter(|(other, _)| *other == field).map(|&(_, ty)| ty));
            }
        }
        if !def.regions.is_empty() {
            fields.state.add_missing_regions(&mut self.body);
        }
        Ok(())
    }

    #[inline]
    fn resolve_group(&mut self, field: Field, slot: &ValueSlot, fields: &mut ParsedFields<'_>) -> Result<()> {
        let before = fields.state.operands.len();
        let written = if slot.arity == Arity::One { 0 } else { fields.types_of(field).count() };
        if written > 0 && written != fields.operand_count(field) || (slot.arity != Arity::One && slot.rule.is_none()) {
            let operands: SmallVec<[_; 4]> =
                fields.operands.iter().filter(|(other, _)| *other == field).map(|pair| pair.1).collect();
            let types: SmallVec<[_; 4]> = fields.types_of(field).collect();
            fields.state.operands.extend(self.resolve_all(&operands, &types)?);
        } else {
            let mut types = fields.types.iter().filter(|(other, _)| *other == field).map(|&(_, ty)| ty);
            for &(_, operand) in fields.operands.iter().filter(|(other, _)| *other == field) {
                let ty = types.next().map_or_else(|| fields.first_type(self.ctx, field), Ok)?;
                fields.state.operands.push(self.resolve(operand, ty)?);
            }
        }
        if fields.state.def.has_segments {
            fields.state.segments.push((fields.state.operands.len() - before) as u32);
        }
        Ok(())
    }

    fn op_elements(&mut self, elements: &[Element], fields: &mut ParsedFields<'_>) -> Result<()> {
        let (ctx, attrs) = (self.ctx, fields.state.def.attrs);
        for element in elements {
            match *element {
                Element::Text { tokens, .. } => tokens.iter().try_for_each(|token| self.expect(token))?,
                Element::Field(field) => self.op_field(field, fields)?,
                Element::Qualified(index) => fields.state.set_property(ctx, index.into(), self.attr()?),
                Element::Types(field) => match fields.slot(field).map(|slot| slot.arity) {
                    Some(Arity::One) => fields.add_type(field, self.ty()?),
                    Some(Arity::Optional) if self.at_type() => fields.add_type(field, self.ty()?),
                    _ => fields.types.extend(self.optional_types()?.into_iter().map(|ty| (field, ty))),
                },
                Element::FunctionType { inputs, results } => {
                    let (input_types, result_types) = self.signature_or_alias()?;
                    fields.distribute(inputs, &input_types)?;
                    fields.distribute(results, &result_types)?;
                }
                Element::Attrs(false) => self.attr_dict(fields.state)?,
                Element::Attrs(true) => self.keyword_attr_dict(fields.state)?,
                Element::Struct(members) => {
                    let slots = &mut fields.state.properties;
                    self.struct_fields(attrs, members, slots)?;
                    slots
                        .iter_mut()
                        .zip(attrs)
                        .for_each(|(slot, def)| *slot = slot.and_then(|value| def.stored(ctx, value)));
                }
                Element::Group { then, otherwise, .. } => {
                    let taken = if self.at_elements(attrs, then) { then } else { otherwise };
                    if !taken.is_empty() {
                        self.op_elements(taken, fields)?;
                    }
                }
                Element::AnyOrder(groups) => self.any_order(attrs, groups, |p, group| p.op_elements(group, fields))?,
                Element::Custom(directive, members) => (directive.parse)(self, fields, members)?,
            }
        }
        Ok(())
    }

    #[inline]
    fn op_field(&mut self, field: Field, fields: &mut ParsedFields<'_>) -> Result<()> {
        let (def, index) = (fields.state.def, field.index());
        match field {
            Field::Operand(_) => match def.operands[index].arity {
                Arity::Optional if !self.at_operand() => {}
                Arity::One | Arity::Optional => fields.add_operand(field, self.operand()?),
                Arity::Variadic => fields.operands.extend(self.operands()?.into_iter().map(|operand| (field, operand))),
            },
            Field::Attr(_) => fields.state.set_property(self.ctx, index, (def.attrs[index].spec.parse)(self)?),
            Field::Successor(_) if def.successors[index].arity == Arity::One => {
                fields.state.successors.push(self.successor()?)
            }
            Field::Successor(_) if self.at("^") => {
                fields.state.successors.extend(self.comma_separated(Self::successor)?)
            }
            Field::Region(_) if def.regions[index].arity == Arity::One || self.at("{") => {
                while fields.state.regions.len() < index {
                    fields.state.regions.push(self.body.new_region());
                }
                self.terminated_region(fields.state, &[])?;
                while def.regions[index].arity == Arity::Variadic && self.eat(",") {
                    self.terminated_region(fields.state, &[])?;
                }
            }
            Field::Result(_) | Field::Successor(_) | Field::Region(_) => {}
        }
        Ok(())
    }

    /// Whether the text ahead starts these elements.
    pub(super) fn at_elements(&self, attrs: &[AttrDef], elements: &[Element]) -> bool {
        let decides = |element: &Element| match *element {
            Element::Text { tokens, .. } => tokens.first().map(|token| self.at(token)),
            Element::Field(field) | Element::Custom(_, &[field, ..]) => Some(match field {
                Field::Attr(_) => (attrs[field.index()].spec.starts)(self),
                Field::Region(_) => self.at("{"),
                Field::Successor(_) => self.at("^"),
                Field::Operand(_) | Field::Result(_) => self.at_operand(),
            }),
            Element::Qualified(_) => Some(self.at_attr()),
            Element::Types(_) | Element::FunctionType { .. } => Some(self.at_type()),
            Element::Struct(_) => Some(self.peek_keyword().is_some()),
            Element::Group { then, .. } => self.at_elements(attrs, then).then_some(true),
            Element::Attrs(_) | Element::AnyOrder(_) | Element::Custom(..) => None,
        };
        elements.iter().find_map(decides).unwrap_or(false)
    }

    /// Reads each group at most once, in the order that the text has them.
    pub(super) fn any_order(
        &mut self,
        attrs: &[AttrDef],
        groups: &[Element],
        mut read: impl FnMut(&mut Self, &[Element]) -> Result<()>,
    ) -> Result<()> {
        let mut left: SmallVec<[_; 8]> = groups.iter().map(std::slice::from_ref).collect();
        while let Some(next) = left.iter().position(|group| self.at_elements(attrs, group)) {
            read(self, left.remove(next))?;
        }
        Ok(())
    }
}
