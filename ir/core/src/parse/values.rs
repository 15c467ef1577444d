//! The names of values: using them, defining them, and uses that come before definitions.

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Parser;
use super::regions::Label;
use crate::intern::{hash_of, spread};
use crate::{Diagnostic, Loc, Result, Type, Value, ValueDef, plural};

/// `%name` or `%name#1` in the text, before its type is known.
#[derive(Clone, Copy, Debug)]
pub struct OperandRef {
    /// The offsets of the `%` and of the end of the name.
    start: u32,
    end: u32,
    number: u32,
}

impl OperandRef {
    /// For [`Parser::error_at`].
    pub fn position(self) -> usize {
        self.start as usize
    }
}

/// A name in use. It keeps its hash, so that a growing table does not go back to the text.
#[derive(Clone, Copy)]
struct Definition {
    hash: u32,
    /// The offsets of the name where it is defined.
    start: u32,
    end: u32,
    /// The first of the `count` consecutive results that the name stands for.
    first: Value,
    count: u32,
}

impl Definition {
    #[inline]
    fn is_named(&self, text: &str, hash: u32, name: &[u8]) -> bool {
        // Names are too short for a call of `memcmp` to pay.
        self.hash == hash && text.as_bytes()[self.start as usize..self.end as usize].iter().eq(name)
    }
}

/// The names inside one isolated op.
#[derive(Default)]
pub(super) struct Scope<'a> {
    values: HashTable<Definition>,
    /// Placeholders for values used above their definitions, each with its first use.
    forward: FxHashMap<&'a str, SmallVec<[(OperandRef, Value); 1]>>,
    /// The names defined in nested regions, to forget when those end.
    local_names: Vec<Definition>,
    /// The block labels of each open region.
    pub labels: Vec<FxHashMap<&'a str, Label>>,
}

impl Scope<'_> {
    pub fn local_name_count(&self) -> usize {
        self.local_names.len()
    }

    /// Forgets the names defined since there were `count`; all of them if no region is open.
    pub fn forget_names(&mut self, count: usize) {
        if self.labels.is_empty() {
            // Clearing costs as much as the capacity, so one huge function must not slow all the others.
            self.values.clear();
            self.values.shrink_to(1024, |known| spread(known.hash));
        }
        for name in self.local_names.drain(count..) {
            if let Ok(entry) = self.values.find_entry(spread(name.hash), |known| known.start == name.start) {
                entry.remove();
            }
        }
    }
}

impl<'a> Parser<'a> {
    /// Whether a value's name is next.
    #[inline]
    pub fn at_operand(&self) -> bool {
        self.peek() == b'%'
    }

    /// Reads `%name`, as where a value is defined.
    #[inline]
    pub fn value_name(&mut self) -> Result<OperandRef> {
        let start = self.position as u32;
        if !self.at_operand() {
            return Err(self.expected("a value, such as %name"));
        }
        self.prefixed_name()?;
        Ok(OperandRef { start, end: self.previous_end as u32, number: 0 })
    }

    /// Reads `%name` or `%name#1`.
    #[inline]
    pub fn operand(&mut self) -> Result<OperandRef> {
        let mut operand = self.value_name()?;
        if self.peek() == b'#' && self.byte_at(self.position + 1).is_ascii_digit() {
            self.position += 1;
            operand.number = self.integer_as("32 bits")?;
        }
        Ok(operand)
    }

    /// Reads any number of operands with commas between them. A comma that no operand follows is left.
    pub fn operands(&mut self) -> Result<SmallVec<[OperandRef; 4]>> {
        let mut operands = SmallVec::new();
        while self.at_operand() {
            operands.push(self.operand()?);
            let end = self.previous_end;
            if !(self.eat(",") && self.at_operand()) {
                self.seek(end);
                break;
            }
        }
        Ok(operands)
    }

    /// Reads any number of operands between `open` and `close`.
    pub fn operand_list(&mut self, open: &str, close: &str) -> Result<SmallVec<[OperandRef; 4]>> {
        self.list(open, close, Self::operand)
    }

    /// Reads `%a, %b : type, type`, or nothing.
    pub fn typed_operands(&mut self) -> Result<SmallVec<[Value; 4]>> {
        let operands = self.operands()?;
        if operands.is_empty() {
            return Ok(SmallVec::new());
        }
        self.expect(":")?;
        let types = self.types()?;
        self.resolve_all(&operands, &types)
    }

    /// The name as written, with its `%` and without its `#1`.
    #[inline]
    pub fn name_of(&self, operand: OperandRef) -> &'a str {
        &self.text[operand.start as usize..operand.end as usize]
    }

    #[inline]
    fn hashed_name(&self, operand: OperandRef) -> (&'a [u8], u32) {
        let name = &self.text.as_bytes()[operand.start as usize..operand.end as usize];
        (name, hash_of(name))
    }

    /// The value that the name stands for, which must have this type. It may be defined further down.
    #[inline]
    pub fn resolve(&mut self, operand: OperandRef, ty: Type) -> Result<Value> {
        let (name, hash) = self.hashed_name(operand);
        let value = match self.scope.values.find(spread(hash), |known| known.is_named(self.text, hash, name)) {
            Some(known) if operand.number == 0 => known.first,
            Some(&Definition { first, count, .. }) => self.numbered(operand, first, count)?,
            None => self.forward_reference(operand, ty),
        };
        if self.body.type_of(value) == ty { Ok(value) } else { Err(self.type_mismatch(operand, ty, value)) }
    }

    /// Resolves each operand with the type in the same position.
    pub fn resolve_all(&mut self, operands: &[OperandRef], types: &[Type]) -> Result<SmallVec<[Value; 4]>> {
        if operands.len() != types.len() {
            let at = operands.first().map_or(self.previous_end, |first| first.position());
            let message = format!("{} given for {}", plural(types.len(), "type"), plural(operands.len(), "operand"));
            return Err(self.error_at(at, message));
        }
        operands.iter().zip(types).map(|(&operand, &ty)| self.resolve(operand, ty)).collect()
    }

    /// Resolves all operands with one type.
    pub fn resolve_each(&mut self, operands: &[OperandRef], ty: Type) -> Result<SmallVec<[Value; 4]>> {
        operands.iter().map(|&operand| self.resolve(operand, ty)).collect()
    }

    fn numbered(&self, operand: OperandRef, first: Value, count: u32) -> Result<Value> {
        match self.body.value_def(first) {
            _ if operand.number == 0 => Ok(first),
            ValueDef::Result(op, index) if operand.number < count => {
                Ok(self.body.result(op, index + operand.number as usize))
            }
            _ => {
                let (name, values) = (self.name_of(operand), plural(count as usize, "value"));
                Err(self.error_at(
                    operand.position(),
                    format!("'{name}' stands for {values}, so it has no #{}", operand.number),
                ))
            }
        }
    }

    fn forward_reference(&mut self, operand: OperandRef, ty: Type) -> Value {
        let placeholders = self.scope.forward.entry(self.name_of(operand)).or_default();
        let known = placeholders.iter().find(|(other, _)| other.number == operand.number).map(|&(_, value)| value);
        known.unwrap_or_else(|| {
            let value = self.body.placeholder(ty);
            placeholders.push((operand, value));
            value
        })
    }

    #[cold]
    fn type_mismatch(&self, operand: OperandRef, wanted: Type, value: Value) -> Diagnostic {
        let (name, actual) = (self.name_of(operand), self.body.type_of(value).display(self.ctx));
        let message = format!("'{name}' is used as '{}' here, but has the type '{actual}'", wanted.display(self.ctx));
        let error = self.error_at(operand.position(), message);
        match self.body.value_def(value) {
            ValueDef::Detached => error,
            _ => error.with_note(self.body.value_loc(value), "it is defined here"),
        }
    }

    /// Gives a name to `count` consecutive results from `first`, or to one argument.
    #[inline]
    pub(super) fn define(&mut self, at: OperandRef, first: Value, count: u32) -> Result<()> {
        let (name, hash) = self.hashed_name(at);
        let definition = Definition { hash, start: at.start, end: at.end, first, count };
        match self.scope.values.entry(
            spread(hash),
            |known| known.is_named(self.text, hash, name),
            |known| spread(known.hash),
        ) {
            Entry::Vacant(entry) => entry.insert(definition),
            Entry::Occupied(entry) => {
                let earlier = self.body.value_loc(entry.get().first);
                let error = self.error_at(at.position(), format!("'{}' is defined twice", self.name_of(at)));
                return Err(error.with_note(earlier, "the first definition is here"));
            }
        };
        if self.options.keep_names {
            self.keep_name(at, first);
        }
        if self.scope.labels.len() > 1 {
            self.scope.local_names.push(definition);
        }
        if self.scope.forward.is_empty() { Ok(()) } else { self.settle_forward_references(at, first, count) }
    }

    /// `%3` and `%arg3` say nothing, and would be misleading once values are numbered anew.
    fn keep_name(&mut self, at: OperandRef, value: Value) {
        let name = &self.name_of(at)[1..];
        if name.strip_prefix("arg").unwrap_or(name).parse::<u64>().is_err() {
            self.body.set_value_name(value, self.ctx.name(name));
        }
    }

    fn settle_forward_references(&mut self, at: OperandRef, first: Value, count: u32) -> Result<()> {
        let name = self.name_of(at);
        for (used, placeholder) in self.scope.forward.remove(name).unwrap_or_default() {
            let value = self.numbered(used, first, count)?;
            let (actual, wanted) = (self.body.type_of(value), self.body.type_of(placeholder));
            if actual != wanted {
                let error =
                    self.error_at(at.position(), format!("'{name}' is defined as '{}'", actual.display(self.ctx)));
                let note = format!("but it is used as '{}' here", wanted.display(self.ctx));
                return Err(error.with_note(Loc::at(self.source, used.position()), note));
            }
            self.body.replace_all_uses(placeholder, value);
        }
        Ok(())
    }

    pub(super) fn check_all_values_defined(&self) -> Result<()> {
        let uses = self.scope.forward.values().flatten().map(|&(operand, _)| operand);
        uses.min_by_key(|operand| operand.start).map_or(Ok(()), |operand| {
            let message = format!("'{}' is not defined, or not visible from here", self.name_of(operand));
            Err(self.error_at(operand.position(), message))
        })
    }
}
