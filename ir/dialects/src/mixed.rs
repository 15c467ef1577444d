//! Lists of indices that are each a constant or a value, such as `[0, %i, 4]`.
//!
//! An op stores one as an array of constants, with [`DYNAMIC`] in the place of each value, and a variadic operand.

use smallvec::SmallVec;
use terrace_ir::decl::prelude::*;
use terrace_ir::{DYNAMIC, Dims, OperandRef};

/// An offset, a size, a stride or a bound: an `index` that is known now or at run time.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Extent {
    /// A number that an attribute holds.
    Constant(i64),
    /// An operand.
    Value(Value),
}

/// One extent for each dimension.
pub type Extents = SmallVec<[Extent; 4]>;

impl From<i64> for Extent {
    fn from(constant: i64) -> Self {
        Self::Constant(constant)
    }
}

impl From<Value> for Extent {
    fn from(value: Value) -> Self {
        Self::Value(value)
    }
}

impl Extent {
    /// The number, if it is written as one. A value that a constant op defines does not count.
    pub fn as_constant(self) -> Option<i64> {
        if let Self::Constant(constant) = self { Some(constant) } else { None }
    }

    /// The operand, if it is one.
    pub fn as_value(self) -> Option<Value> {
        if let Self::Value(value) = self { Some(value) } else { None }
    }

    /// The constant, or [`DYNAMIC`]: what a type or an op's array holds for it.
    pub fn as_static(self) -> i64 {
        self.as_constant().unwrap_or(DYNAMIC)
    }

    /// A constant in the place of a value that a constant op defines, unless it would be taken for [`DYNAMIC`].
    #[must_use]
    pub fn folded(self, ctx: &Context, body: &Body) -> Self {
        let constant = self.as_value().and_then(|value| body.constant_int(ctx, value));
        constant.filter(|&constant| constant != DYNAMIC).map_or(self, Self::Constant)
    }

    /// The value, or a new constant op.
    pub fn into_value(self, b: &mut Builder<'_>) -> Value {
        match self {
            Self::Constant(constant) => crate::arith::Constant::index(b, constant),
            Self::Value(value) => value,
        }
    }

    /// What an op with an `index` result folds to.
    pub fn into_folded(self, ctx: &Context) -> Folded {
        match self {
            Self::Constant(constant) => ctx.int(Type::INDEX, constant).into(),
            Self::Value(value) => value.into(),
        }
    }
}

/// The list that an array and its operands stand for. The op must have passed [`verify`].
pub fn merge(statics: &[i64], values: &[Value]) -> Extents {
    let mut values = values.iter().copied();
    let mut next = || values.next().expect("each dynamic entry has an operand; verify the IR first");
    statics.iter().map(|&entry| if entry == DYNAMIC { next().into() } else { entry.into() }).collect()
}

/// The array and the operands that store a list.
pub fn split(list: &[Extent]) -> (Dims, SmallVec<[Value; 4]>) {
    (statics(list), list.iter().filter_map(|extent| extent.as_value()).collect())
}

/// The constants of a list, with [`DYNAMIC`] for each value.
pub fn statics(list: &[Extent]) -> Dims {
    list.iter().map(|extent| extent.as_static()).collect()
}

/// How many entries are [`DYNAMIC`], and so how many operands the list needs.
pub fn count_dynamic(statics: &[i64]) -> usize {
    statics.iter().filter(|&&entry| entry == DYNAMIC).count()
}

/// Turns the values that are constants, where `allowed`, into constant entries. Returns whether there were any.
pub fn fold_constants(ctx: &Context, body: &Body, list: &mut [Extent], allowed: impl Fn(i64) -> bool) -> bool {
    let mut changed = false;
    for extent in list {
        let folded = extent.folded(ctx, body);
        if folded != *extent && allowed(folded.as_static()) {
            (*extent, changed) = (folded, true);
        }
    }
    changed
}

/// Checks that there is one operand for each dynamic entry. `noun` names an entry, such as "offset".
pub fn verify(body: &Body, op: impl Into<Op>, noun: &str, statics: &[i64], values: &[Value]) -> Result<()> {
    let (op, wanted) = (op.into(), count_dynamic(statics));
    let entries = || plural(wanted, &format!("dynamic {noun}"));
    ensure!(wanted == values.len(), body, op, "has {}, but {} for them", entries(), plural(values.len(), "operand"));
    Ok(())
}

/// Reads a list between two brackets.
pub fn parse(p: &mut Parser<'_>, open: &str, close: &str) -> Result<(Dims, SmallVec<[OperandRef; 4]>)> {
    let mut operands = SmallVec::new();
    let statics = p.list(open, close, |p| {
        if p.at_operand() {
            operands.push(p.operand()?);
            Ok(DYNAMIC)
        } else if p.at_integer() {
            p.integer()
        } else {
            Err(p.expected("an integer or a value"))
        }
    })?;
    Ok((statics, operands))
}

/// Writes the list between `open` and `close`, with the next value in the place of each dynamic entry.
pub fn print(p: &mut Printer<'_>, open: &str, close: &str, statics: &[i64], values: &[Value]) {
    p.list(open, merge(statics, values), close, |p, extent| match extent {
        Extent::Constant(constant) => p.integer(constant),
        Extent::Value(value) => p.value(value),
    });
}

/// `%MIXED_LIST(operands, array)` in a format: the list in square brackets.
pub const MIXED_LIST: Directive = Directive {
    parse: |p, fields, members| parse_fields(p, fields, members, "[", "]"),
    print: |p, body, op, members| print_fields(p, body, op, members, "[", "]"),
};

/// Reads a list into a directive's two members: the operands and the array.
pub(crate) fn parse_fields(
    p: &mut Parser<'_>,
    fields: &mut ParsedFields<'_>,
    members: &[Field],
    open: &str,
    close: &str,
) -> Result<()> {
    let (statics, operands) = parse(p, open, close)?;
    operands.into_iter().for_each(|operand| fields.add_operand(members[0], operand));
    fields.state.set_property(p.ctx, members[1].index(), I64Array::encode(p.ctx, &statics));
    Ok(())
}

pub(crate) fn print_fields(p: &mut Printer<'_>, body: &Body, op: Op, members: &[Field], open: &str, close: &str) {
    let statics = body.property(op, members[1].index()).and_then(|array| I64Array::decode(p.ctx, array));
    print(p, open, close, statics.unwrap_or_default(), body.operand_group(op, members[0].index()));
}
