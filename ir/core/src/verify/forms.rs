//! Skips the checks of an op's declaration when one just like it has passed them. Most ops of a body are alike.

use crate::decl::OpDef;
use crate::intern::hash_of;
use crate::{Attr, Body, Op, Result, Type};

/// All that the declaration of a small op of fixed form has a say in.
#[derive(Clone, Copy, PartialEq, Hash)]
struct Form {
    def: &'static OpDef,
    /// Of the operands, then of the result.
    types: [Option<Type>; 4],
    properties: [Option<Attr>; 2],
}

impl Form {
    #[inline]
    fn of(body: &Body, op: Op) -> Option<Self> {
        let (def, operands, mut results) = (body.def(op), body.operands(op), body.results(op));
        let is_small = def.is_fixed && operands.len() <= 3 && results.len() <= 1 && def.attrs.len() <= 2;
        if !is_small || !body.regions(op).is_empty() || !body.successors(op).is_empty() {
            return None;
        }
        let type_of = |value: Option<_>| value.map(|value| body.type_of(value));
        let (operand, properties) = (|index: usize| type_of(operands.get(index).copied()), body.properties(op));
        let property = |index: usize| properties.get(index).copied().flatten();
        Some(Self {
            def,
            types: [operand(0), operand(1), operand(2), type_of(results.next())],
            properties: [property(0), property(1)],
        })
    }
}

const SLOTS: usize = 64;

/// Recent valid forms. A new one takes the place of any with a like hash.
pub(super) struct ValidForms([Option<Form>; SLOTS]);

impl ValidForms {
    pub fn new() -> Box<Self> {
        Box::new(Self([None; SLOTS]))
    }

    /// Runs `check`, which may look only at what a [`Form`] holds, unless it has passed for this op's form.
    #[inline]
    pub fn check(&mut self, body: &Body, op: Op, check: impl FnOnce() -> Result<()>) -> Result<()> {
        let Some(form) = Form::of(body, op) else { return check() };
        let slot = &mut self.0[hash_of(form) as usize % SLOTS];
        if *slot != Some(form) {
            check()?;
            *slot = Some(form);
        }
        Ok(())
    }
}
