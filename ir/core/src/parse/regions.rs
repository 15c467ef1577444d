//! Regions, blocks and their arguments.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{OperandRef, Parser};
use crate::decl::Traits;
use crate::{Attr, Block, InsertPoint, Loc, OpState, Region, Result, Type, Value};

/// An argument of a region's entry block that is written outside the region.
#[derive(Clone, Copy, Debug)]
pub struct Argument {
    /// Its `%name`.
    pub name: OperandRef,
    /// Its type.
    pub ty: Type,
    /// The dictionary after the type of a function's argument.
    pub attrs: Option<Attr>,
    /// The `loc(...)` after it, if one is written.
    pub loc: Option<Loc>,
}

impl Argument {
    /// An argument with no attributes and no location of its own.
    pub fn new(name: OperandRef, ty: Type) -> Self {
        Self { name, ty, attrs: None, loc: None }
    }
}

pub(super) struct Label {
    block: Block,
    /// Where it is first branched to, until it is defined.
    pending_use: Option<usize>,
}

impl<'a> Parser<'a> {
    /// Reads `%name: type`, then a dictionary if `with_attrs`, and a location, where they are given.
    pub fn argument(&mut self, with_attrs: bool) -> Result<Argument> {
        let (name, ty) = (self.value_name()?, self.colon_type()?);
        let attrs = if with_attrs { self.optional_dictionary()? } else { None };
        Ok(Argument { name, ty, attrs, loc: self.optional_loc()? })
    }

    fn add_argument(&mut self, block: Block, argument: &Argument) -> Result<()> {
        let loc = argument.loc.unwrap_or(Loc::at(self.source, argument.name.position()));
        let value = self.body.add_argument(block, argument.ty, loc);
        self.define(argument.name, value, 1)
    }

    /// Opens a scope for names. Give the result to [`Self::leave_region`].
    pub(super) fn enter_region(&mut self) -> usize {
        self.scope.labels.push(FxHashMap::default());
        self.scope.local_name_count()
    }

    pub(super) fn leave_region(&mut self, names_before: usize) -> Result<()> {
        let labels = self.scope.labels.pop().unwrap_or_default();
        self.scope.forget_names(names_before);
        let undefined = labels.iter().filter_map(|(name, label)| Some((label.pending_use?, name))).min();
        undefined.map_or(Ok(()), |(at, name)| Err(self.error_at(at, format!("this region has no block '^{name}'"))))
    }

    /// Reads `{ ... }` as the op's next region. `arguments` are those of its entry block, if the op's syntax has given
    /// them already.
    pub fn region(&mut self, state: &mut OpState, arguments: &[Argument]) -> Result<Region> {
        self.expect("{")?;
        let region = self.body.new_region();
        state.regions.push(region);
        let names_before = self.enter_region();
        if !(arguments.is_empty() && self.at("}")) {
            self.nested(|p| p.blocks(region, arguments))?;
        }
        self.leave_region(names_before)?;
        self.expect("}").map(|()| region)
    }

    /// As [`Self::region`], and then adds the op's one block and its implicit terminator if the text left them out.
    pub fn terminated_region(&mut self, state: &mut OpState, arguments: &[Argument]) -> Result<Region> {
        let region = self.region(state, arguments)?;
        if state.def.implicit_terminator.is_none() && !state.def.has(Traits::SINGLE_BLOCK.with(Traits::NO_TERMINATOR)) {
            return Ok(region);
        }
        let body = &mut self.body;
        let block = body.last_block(region).unwrap_or_else(|| body.append_block(region, &[], state.loc));
        if let Some(terminator) = state.def.implicit_terminator
            && !body.last_op(block).is_some_and(|last| body.has_trait(last, Traits::TERMINATOR))
        {
            let mut terminator = OpState::new(terminator(), state.loc);
            terminator.add_missing_regions(body);
            for &inner in &terminator.regions {
                body.append_block(inner, &[], state.loc);
            }
            let terminator = body.create(&terminator);
            body.insert(terminator, InsertPoint::End(block));
        }
        Ok(region)
    }

    fn blocks(&mut self, region: Region, arguments: &[Argument]) -> Result<()> {
        let mut block = match (self.peek() == b'^', arguments) {
            (true, []) => self.block_header(region)?,
            (true, _) => {
                return Err(self.error("the entry block cannot have a label, since its arguments are named above"));
            }
            (false, _) => self.body.append_block(region, &[], Loc::UNKNOWN),
        };
        arguments.iter().try_for_each(|argument| self.add_argument(block, argument))?;
        loop {
            match self.peek() {
                b'}' => return Ok(()),
                b'^' => block = self.block_header(region)?,
                _ => self.operation(block)?,
            }
        }
    }

    /// Reads `^name`, and returns the label, which is new if this is its first mention.
    fn label(&mut self) -> Result<&mut Label> {
        let start = self.position;
        if self.peek() != b'^' {
            return Err(self.expected("a block, such as ^name"));
        }
        let name = self.prefixed_name()?;
        if self.scope.labels.is_empty() {
            return Err(self.error_at(start, "an isolated op cannot branch"));
        }
        let innermost = self.scope.labels.len() - 1;
        let new = || Label { block: self.body.new_block(), pending_use: Some(start) };
        Ok(self.scope.labels[innermost].entry(name).or_insert_with(new))
    }

    fn block_header(&mut self, region: Region) -> Result<Block> {
        let start = self.position;
        let label = self.label()?;
        let block = label.block;
        if label.pending_use.take().is_none() {
            return Err(
                self.error_at(start, format!("the block '{}' is defined twice", &self.text[start..self.previous_end]))
            );
        }
        self.body.insert_block(block, region, None);
        if self.at("(") {
            self.list("(", ")", |p| p.argument(false).and_then(|argument| p.add_argument(block, &argument)))?;
        }
        self.expect(":").map(|()| block)
    }

    /// Reads `^name`.
    pub fn successor(&mut self) -> Result<Block> {
        self.label().map(|label| label.block)
    }

    /// Reads `^name` or `^name(%a, %b : type, type)`.
    pub fn successor_with_operands(&mut self) -> Result<(Block, SmallVec<[Value; 4]>)> {
        let block = self.successor()?;
        Ok((block, if self.at("(") { self.between("(", ")", Self::typed_operands)? } else { SmallVec::new() }))
    }
}
