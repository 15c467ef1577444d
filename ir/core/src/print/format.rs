//! Printing ops, types and attributes by their declared formats.

use smallvec::SmallVec;

use super::{Printer, RegionStyle};
use crate::decl::{Arity, AttrDef, Element, Field, Parametric};
use crate::{Attr, Body, Op, Region, Type};

fn is_present(body: &Body, op: Op, field: Field) -> bool {
    match field {
        Field::Attr(_) => body.property(op, field.index()).is_some(),
        Field::Operand(_) => !body.operand_range(op, field.index()).is_empty(),
        Field::Result(_) => !body.result_group(op, field.index()).is_empty(),
        Field::Region(_) => {
            body.regions(op).get(field.index()).is_some_and(|&region| body.entry_block(region).is_some())
        }
        Field::Successor(_) => field.index() < body.successors(op).len(),
    }
}

/// The regions or successors of one declared field. Only the last may be variadic.
fn part<T>(all: &[T], index: usize, arity: Arity) -> &[T] {
    if arity == Arity::One { &all[index..=index] } else { &all[index..] }
}

impl Printer<'_> {
    pub(super) fn op_elements(&mut self, body: &Body, op: Op, elements: &[Element]) {
        let def = body.def(op);
        for element in elements {
            match *element {
                Element::Text { printed, .. } => self.write(printed),
                Element::Field(field @ Field::Operand(_)) => self.values(body.operand_group(op, field.index())),
                Element::Field(field @ Field::Region(_)) => {
                    let regions = part(body.regions(op), field.index(), def.regions[field.index()].arity);
                    self.comma_separated(regions, |p, &region| p.terminated_region(body, region, RegionStyle::FULL));
                }
                Element::Field(field @ Field::Successor(_)) => {
                    let blocks = part(body.successors(op), field.index(), def.successors[field.index()].arity);
                    self.comma_separated(blocks.iter().copied(), Self::successor);
                }
                Element::Types(field @ Field::Operand(_)) => self.types_of(body, body.operand_group(op, field.index())),
                Element::Types(field) => {
                    self.types(body.result_group(op, field.index()).map(|result| body.type_of(result)))
                }
                Element::FunctionType { inputs, results } => {
                    let types = |fields: &[Field]| -> SmallVec<[Type; 8]> {
                        fields
                            .iter()
                            .flat_map(|&field| body.field_values(op, field))
                            .map(|value| body.type_of(value))
                            .collect()
                    };
                    self.signature(&types(inputs), &types(results));
                }
                Element::Attrs(keyword) => {
                    let is_shown = |index: usize| def.attrs_in_format >> index & 1 == 0;
                    let mut slots = body.properties(op).iter().enumerate();
                    if body.discardable(op).is_some() || slots.any(|(index, slot)| slot.is_some() && is_shown(index)) {
                        let open = if keyword { " attributes {" } else { " {" };
                        self.dictionary_of(body, op, open, |index, _| index.is_none_or(is_shown));
                    }
                }
                Element::Group { anchor, then, otherwise } => {
                    self.op_elements(body, op, if is_present(body, op, anchor) { then } else { otherwise });
                }
                Element::AnyOrder(groups) => self.op_elements(body, op, groups),
                Element::Custom(directive, fields) => (directive.print)(self, body, op, fields),
                Element::Field(_) | Element::Qualified(_) | Element::Struct(_) => {
                    self.attr_element(element, def.attrs, body.properties(op));
                }
            }
        }
    }

    /// As [`Self::region`], without the op's implicit terminator if that has nothing to say.
    pub fn terminated_region(&mut self, body: &Body, region: Region, style: RegionStyle) {
        let implicit = body.region_op(region).and_then(|op| body.def(op).implicit_terminator);
        let last = body.entry_block(region).and_then(|block| body.last_op(block));
        let is_implied = implicit.zip(last).is_some_and(|(implicit, last)| {
            let is_bare =
                body.operands(last).is_empty() && body.discardable(last).is_none() && body.regions(last).is_empty();
            is_bare && body.def(last) == implicit()
        });
        self.region(body, region, style.with_terminator(!is_implied));
    }

    /// The elements that ops, types and attributes have in common.
    fn attr_element(&mut self, element: &Element, defs: &[AttrDef], slots: &[Option<Attr>]) {
        let ctx = self.ctx;
        let value = |index: usize| slots[index].or_else(|| Some(defs[index].default?(ctx)));
        match *element {
            Element::Field(field) => {
                value(field.index()).into_iter().for_each(|attr| (defs[field.index()].spec.print)(self, attr))
            }
            Element::Qualified(index) => value(index.into()).into_iter().for_each(|attr| self.attr(attr)),
            Element::Struct(fields) => {
                let present = fields.iter().filter_map(|field| Some((&defs[field.index()], slots[field.index()]?)));
                self.comma_separated(present, |p, (def, attr)| {
                    write!(p, "{} = ", def.name);
                    (def.spec.print)(p, attr);
                });
            }
            Element::Text { printed, .. } => self.write(printed),
            Element::Group { anchor, then, otherwise } => {
                let taken = if slots[anchor.index()].is_some() { then } else { otherwise };
                taken.iter().for_each(|element| self.attr_element(element, defs, slots));
            }
            Element::AnyOrder(groups) => groups.iter().for_each(|group| self.attr_element(group, defs, slots)),
            _ => unreachable!("the declaration macros allow this element only in an op's format"),
        }
    }

    /// What follows the name of a dialect's type or attribute.
    pub(super) fn parameters(&mut self, parametric: &Parametric) {
        let Parametric { def, params } = parametric;
        match def.print {
            Some(print) => print(self, parametric),
            None => def.format.iter().for_each(|element| self.attr_element(element, def.params, params)),
        }
    }
}
