//! The declaration of an op, as a table that the parser, printer, verifier and passes read.

use std::any::Any;
use std::ops::Range;

use smallvec::SmallVec;

use super::constraints::TypeConstraint;
use super::values::{AnyAttr, AttrSpec};
use super::{Dialect, Element, Field};
use crate::{Attr, Body, Context, Op, OpState, Parser, Printer, Result, Symbols, Type, Value};

/// Facts about an op that generic code relies on.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Traits(u32);

impl Traits {
    /// The empty set.
    pub const NONE: Self = Self(0);
    /// Ends its block.
    pub const TERMINATOR: Self = Self(1);
    /// Its blocks need no terminator.
    pub const NO_TERMINATOR: Self = Self(1 << 1);
    /// None of its regions has more than one block.
    pub const SINGLE_BLOCK: Self = Self(1 << 2);
    /// Its regions use no value from outside. Without operands, results or successors it is the root of its own body.
    pub const ISOLATED: Self = Self(1 << 3);
    /// The symbols directly inside it have different names, and references inside it resolve to them.
    pub const SYMBOL_TABLE: Self = Self(1 << 4);
    /// Defines a symbol, if it has a `sym_name`.
    pub const SYMBOL: Self = Self(1 << 5);
    /// Its two operands can be swapped.
    pub const COMMUTATIVE: Self = Self(1 << 6);
    /// Has no operands, and its result is its first declared attribute; or, if it declares none, follows from its type.
    pub const CONSTANT: Self = Self(1 << 7);
    /// Touches no memory, so it can be erased when unused and merged with its twin. It may still trap.
    pub const NO_EFFECTS: Self = Self(1 << 8);
    /// Has no effects and cannot trap, so it can also run where it would not have.
    pub const PURE: Self = Self(1 << 8 | 1 << 9);
    /// Has the effects of the ops inside it, beside those it declares.
    pub const RECURSIVE_EFFECTS: Self = Self(1 << 10);
    /// In its regions a value may be used above its definition.
    pub const GRAPH_REGIONS: Self = Self(1 << 11);
    /// A terminator that hands its operands to its parent.
    pub const RETURN_LIKE: Self = Self(1 | 1 << 12);
    /// Stack allocations inside it are freed when it ends.
    pub const ALLOCATION_SCOPE: Self = Self(1 << 13);
    /// Values defined directly inside it are affine symbols.
    pub const AFFINE_SCOPE: Self = Self(1 << 14);
    /// On vectors and tensors it works on each element alone, and all of them have one shape.
    pub const ELEMENTWISE: Self = Self(1 << 15);
    /// Its variadic operands all have the same length, so their lengths are not stored.
    pub const SAME_VARIADIC_SIZE: Self = Self(1 << 16);
    /// The entry blocks of its regions have no arguments.
    pub const NO_REGION_ARGUMENTS: Self = Self(1 << 17);
    /// It takes memrefs or tensors, and has its declared effects only if an operand is a memref.
    pub const EFFECTS_ON_BUFFERS: Self = Self(1 << 18);
    /// It changes what the ops directly inside it mean, so none is merged with another, and none moves in or out.
    pub const SEALED: Self = Self(1 << 19);

    /// The union of both sets.
    #[must_use]
    pub const fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// How many values, regions or successors a declared field stands for.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Arity {
    /// Exactly one: `name`.
    One,
    /// One or none: `name?`.
    Optional,
    /// Any number: `name*`.
    Variadic,
}

/// How a value's type follows from the rest of its op. The parser and the builder infer it; the verifier checks it.
#[derive(Clone, Copy)]
pub enum TypeRule {
    /// Always this type.
    Fixed(Type),
    /// Always the type that this function interns.
    Made(fn(&Context) -> Type),
    /// From the type of another field. The function returns None if that type is of the wrong kind.
    From(Field, fn(&Context, Type) -> Option<Type>),
}

/// A declared operand or result.
pub struct ValueSlot {
    /// What accessors, formats and errors call it.
    pub name: &'static str,
    /// How many values it is.
    pub arity: Arity,
    /// What the type of each must be.
    pub constraint: Option<TypeConstraint>,
    /// How that type is inferred, if it can be.
    pub rule: Option<TypeRule>,
}

/// A declared region or successor.
pub struct PartDef {
    /// What accessors, formats and errors call it.
    pub name: &'static str,
    /// How many regions or blocks it is.
    pub arity: Arity,
}

/// A declared attribute of an op, or a parameter of a type or an attribute.
pub struct AttrDef {
    /// Its key in the generic form.
    pub name: &'static str,
    /// The kind of attribute that it must be.
    pub spec: AttrSpec,
    /// Whether it may be left out. One with a default always may.
    pub optional: bool,
    /// Makes the value that it has when it is left out.
    pub default: Option<fn(&Context) -> Attr>,
}

impl AttrDef {
    /// What a slot holds for `value`: nothing for the default, so that equal ops have equal slots.
    #[inline]
    pub fn stored(&self, ctx: &Context, value: Attr) -> Option<Attr> {
        self.default.is_none_or(|default| default(ctx) != value).then_some(value)
    }

    /// Says what is wrong with a slot, if anything. `noun` is "attribute" or "parameter".
    #[inline]
    pub(crate) fn check(&self, ctx: &Context, slot: Option<Attr>, noun: &str) -> Result<(), String> {
        let Self { name, spec: AttrSpec { description, accepts, .. }, .. } = self;
        match slot {
            Some(value) if !accepts(ctx, value) => {
                Err(format!("needs the {noun} '{name}' to be {description}, not '{}'", value.display(ctx)))
            }
            None if !self.optional => Err(format!("needs the {noun} '{name}': {description}")),
            _ => Ok(()),
        }
    }
}

/// What an op does to memory: to that of an operand or result, or with None to any.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Effect {
    /// It may read.
    Read(Option<Field>),
    /// It may write.
    Write(Option<Field>),
    /// It makes memory that nothing else refers to yet.
    Allocate(Option<Field>),
    /// It ends the memory's life.
    Free(Option<Field>),
}

/// What an op's results are known to be.
#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Folded {
    /// The one result is this constant.
    Constant(Attr),
    /// The one result is this value, which exists already.
    Value(Value),
    /// One entry for each result.
    Results(Vec<Folded>),
}

impl From<Attr> for Folded {
    fn from(constant: Attr) -> Self {
        Self::Constant(constant)
    }
}

impl From<Value> for Folded {
    fn from(value: Value) -> Self {
        Self::Value(value)
    }
}

/// A check of one op, which says what is wrong with it.
pub type VerifyFn = fn(&Context, &Body, Op) -> Result<()>;

/// Gets the constant, if any, that each operand is.
pub type FoldFn = fn(&Context, &Body, Op, &[Option<Attr>]) -> Option<Folded>;

/// The hooks of an isolated op get its own body and that body's root.
#[allow(clippy::type_complexity, reason = "a hook's signature is its documentation")]
pub struct OpDef {
    /// With the dialect's prefix, as in `arith.addi`.
    pub name: &'static str,
    /// The name in the custom form. If it is another op's, that op's parser hands over with [`Parser::parse_as`].
    pub custom_name: &'static str,
    /// The declaration's doc comment, which the reference shows.
    pub doc: &'static str,
    /// The dialect that declares it.
    pub dialect: &'static Dialect,
    /// Its declared operands, in order.
    pub operands: &'static [ValueSlot],
    /// Its declared results, in order.
    pub results: &'static [ValueSlot],
    /// Its declared attributes, which the generic form shows between `<` and `>`.
    pub attrs: &'static [AttrDef],
    /// Its declared regions, in order.
    pub regions: &'static [PartDef],
    /// Its declared successors, in order.
    pub successors: &'static [PartDef],
    /// Whether each declared operand and result is exactly one value, as in most ops.
    #[doc(hidden)]
    pub is_fixed: bool,
    /// Whether several operands vary in length, so that each op stores `operandSegmentSizes`.
    #[doc(hidden)]
    pub has_segments: bool,
    /// What generic code may assume of it.
    pub traits: Traits,
    /// Empty for an op whose effects are unknown, unless a trait says that it has none.
    pub effects: &'static [Effect],
    /// The ops that it may stand directly in; empty for any.
    pub parents: &'static [fn() -> &'static OpDef],
    /// The op that ends each of its blocks. The custom form leaves it out when it has no operands.
    pub implicit_terminator: Option<fn() -> &'static OpDef>,
    /// The dialect whose prefix is left out directly inside it.
    pub default_dialect: &'static str,
    /// The structs of functions that [`Self::interface`] finds by their types.
    pub interfaces: &'static [&'static (dyn Any + Sync)],
    /// Its custom form, compiled from the format string.
    #[doc(hidden)]
    pub format: Option<&'static [Element]>,
    /// One bit for each declared attribute that the format shows outside the dictionary.
    #[doc(hidden)]
    pub attrs_in_format: u128,
    /// Reads what follows the name, in place of a format.
    pub parse: Option<fn(&mut Parser<'_>, &mut OpState) -> Result<()>>,
    /// Writes what follows the name, in place of a format.
    pub print: Option<fn(&mut Printer<'_>, &Body, Op)>,
    /// Run once the op is known to match its declaration, before the ops inside it are checked.
    pub verify: &'static [VerifyFn],
    /// Run after the ops inside it are checked.
    pub verify_regions: Option<VerifyFn>,
    /// Run once everything in the enclosing symbol table is checked.
    pub verify_symbols: Option<fn(&Context, &Body, Op, &Symbols<'_>) -> Result<()>>,
    /// Works out the results without creating or changing anything.
    pub fold: Option<FoldFn>,
    /// Appends the name for the result with this number; nothing for a plain number.
    pub result_name: Option<fn(&Context, &Body, Op, usize, &mut String)>,
    /// The name for the argument with this number in the entry blocks of its regions.
    pub argument_name: Option<fn(&Body, Op, usize) -> &'static str>,
}

/// What stands for every op that no dialect declares.
pub(crate) static UNREGISTERED: OpDef = OpDef {
    attrs: &[
        AttrDef { name: "", spec: AttrSpec::of::<AnyAttr>(), optional: false, default: None },
        AttrDef { name: "", spec: AttrSpec::of::<AnyAttr>(), optional: true, default: None },
    ],
    ..OpDef::new("", &NO_DIALECT)
};

static NO_DIALECT: Dialect = Dialect::new("");

impl OpDef {
    /// An op with no fields and no hooks.
    pub const fn new(name: &'static str, dialect: &'static Dialect) -> Self {
        Self {
            name,
            custom_name: name,
            doc: "",
            dialect,
            operands: &[],
            results: &[],
            attrs: &[],
            regions: &[],
            successors: &[],
            is_fixed: false,
            has_segments: false,
            traits: Traits::NONE,
            effects: &[],
            parents: &[],
            implicit_terminator: None,
            default_dialect: "",
            interfaces: &[],
            format: None,
            attrs_in_format: 0,
            parse: None,
            print: None,
            verify: &[],
            verify_regions: None,
            verify_symbols: None,
            fold: None,
            result_name: None,
            argument_name: None,
        }
    }

    /// False for the one declaration that all unregistered ops share.
    #[inline]
    pub fn is_registered(&self) -> bool {
        !self.name.is_empty()
    }

    /// Whether it has all of these traits.
    #[inline]
    pub fn has(&self, traits: Traits) -> bool {
        self.traits.0 & traits.0 == traits.0
    }

    /// Whether such an op is the root of a body of its own.
    #[inline]
    pub fn owns_body(&self) -> bool {
        self.has(Traits::ISOLATED) && self.operands.is_empty() && self.results.is_empty() && self.successors.is_empty()
    }

    /// The op's implementation of an interface, which is any struct of functions.
    pub fn interface<I: Any>(&self) -> Option<&'static I> {
        self.interfaces.iter().find_map(|&interface| (interface as &dyn Any).downcast_ref())
    }

    /// The position of a declared attribute in [`Self::attrs`].
    pub fn attr_index(&self, name: &str) -> Option<usize> {
        self.attrs.iter().position(|attr| attr.name == name && !name.is_empty())
    }

    /// The name that a field is declared with.
    pub fn field_name(&self, field: Field) -> &'static str {
        match field {
            Field::Operand(index) => self.operands[index as usize].name,
            Field::Result(index) => self.results[index as usize].name,
            Field::Attr(index) => self.attrs[index as usize].name,
            Field::Region(index) => self.regions[index as usize].name,
            Field::Successor(index) => self.successors[index as usize].name,
        }
    }
}

/// Which of `total` values belong to one slot, when those of variable length share what is left equally.
#[inline]
pub(crate) fn group_range(slots: &[ValueSlot], total: usize, group: usize) -> Range<usize> {
    let variable = |slots: &[ValueSlot]| slots.iter().filter(|slot| slot.arity != Arity::One).count();
    let (all, before) = (variable(slots), variable(&slots[..group]));
    let each = (total + all).saturating_sub(slots.len()).checked_div(all).unwrap_or(0);
    let start = group - before + before * each;
    start..start + if slots[group].arity == Arity::One { 1 } else { each }
}

impl Body {
    /// The values of a declared operand or result.
    pub fn field_values(&self, op: Op, field: Field) -> SmallVec<[Value; 4]> {
        match field {
            Field::Operand(group) => self.operand_group(op, group.into()).into(),
            Field::Result(group) => self.result_group(op, group.into()).collect(),
            _ => SmallVec::new(),
        }
    }
}

/// A typed view of an op, which [`ops!`](crate::ops!) defines for each declaration.
pub trait OpType: Copy + Into<Op> + 'static {
    /// The table that declares the op.
    fn def() -> &'static OpDef;

    /// Wraps the op without checking it; [`Body::cast`] checks.
    fn from_op(op: Op) -> Self;
}
