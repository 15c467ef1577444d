//! Metadata: a graph of nodes, which become attributes when something that the dialect keeps refers to them.
//!
//! Metadata never changes what a program does. So what the dialect has no attribute for, or what does not have the
//! usual form, is passed over.

mod accesses;
mod debug;
mod loops;
mod module;

use std::rc::Rc;

use rustc_hash::FxHashMap;
use terrace_dialect_llvm as llvm;
use terrace_ir::decl::prelude::*;

use super::Importer;
use super::function::Operand;
use super::lexer::{Id, Kind};
use super::properties::set_declared;

/// The number of a node.
pub(super) type NodeId = usize;

/// What a node holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Field<'c> {
    Null,
    Text(Name),
    Node(NodeId),
    Value(Operand),
    /// A number, a keyword, or keywords with `|` between them.
    Literal(&'c str),
}

/// `!{...}`, or a special kind of node such as `!DIFile(...)`.
#[derive(Default)]
pub(super) struct Node<'c> {
    /// Empty for a tuple.
    kind: &'c str,
    is_distinct: bool,
    fields: Vec<Field<'c>>,
    /// The name of each field, if they have names.
    names: Vec<&'c str>,
}

/// What a node is made into. One node can have several of these roles.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Role {
    TbaaTag,
    TbaaType,
    AliasDomain,
    AliasScope,
    AccessGroup,
    Loop,
    Location,
}

#[derive(Default)]
pub(super) struct Metadata<'c> {
    /// Those of the outline, and then those that are written where they are used.
    nodes: Vec<Rc<Node<'c>>>,
    /// None while a node is being converted, and for one that cannot be.
    converted: FxHashMap<(NodeId, Role), Option<Attr>>,
    debug: debug::DebugInfo,
}

/// `!kind !node` after an instruction, a function or a global.
pub(super) type Attachment<'c> = (&'c str, Field<'c>);

impl<'c> Importer<'c> {
    pub(super) fn read_nodes(&mut self) -> Result<()> {
        self.metadata.nodes = vec![Rc::default(); self.outline.nodes.items.len()];
        for id in 0..self.metadata.nodes.len() {
            self.metadata.nodes[id] = Rc::new(self.read_item(self.outline.nodes.items[id], Self::node_definition)?);
        }
        Ok(())
    }

    fn node_definition(&mut self) -> Result<Node<'c>> {
        let is_distinct = self.eat("distinct");
        if self.eat("!") {
            return Ok(Node { is_distinct, fields: self.list("{", "}", Self::field)?, ..Node::default() });
        }
        let (kind, mut names) = (self.expect_kind(Kind::Metadata, "a node, such as !{}")?.bare(), Vec::new());
        let fields = self.list("(", ")", |this| {
            if this.token.kind == Kind::Label {
                names.push(this.advance().bare());
            }
            this.special_field()
        })?;
        Ok(Node { kind, is_distinct, fields, names })
    }

    /// Reads what a tuple can hold.
    pub(super) fn field(&mut self) -> Result<Field<'c>> {
        Ok(match (self.token.kind, self.token.text) {
            (Kind::Metadata, _) if matches!(self.token.id(), Id::Number(_)) => {
                let name = self.advance();
                Field::Node(self.look_up(&self.outline.nodes, name)?)
            }
            (_, "!") if self.peek().kind == Kind::String => Field::Text(self.expect("!").and_then(|()| self.string())?),
            (Kind::Metadata, _) | (_, "!" | "distinct") => {
                let node = self.nested(Self::node_definition)?;
                self.metadata.nodes.push(Rc::new(node));
                Field::Node(self.metadata.nodes.len() - 1)
            }
            (_, "null") => self.expect("null").map(|()| Field::Null)?,
            _ => Field::Value(self.typed_operand()?),
        })
    }

    fn special_field(&mut self) -> Result<Field<'c>> {
        let is_literal = match self.token.kind {
            Kind::String => return self.string().map(Field::Text),
            // Any other word is a type.
            Kind::Word => !self.at("null") && matches!(self.peek().text, "," | ")" | "|"),
            kind => kind == Kind::Number,
        };
        if !is_literal {
            return self.field();
        }
        let (start, mut last) = (self.token.start, self.advance());
        while self.eat("|") {
            last = self.advance();
        }
        Ok(Field::Literal(&self.text[start..last.start + last.text.len()]))
    }

    pub(super) fn attachment(&mut self) -> Result<Attachment<'c>> {
        Ok((self.expect_kind(Kind::Metadata, "metadata, such as !dbg !0")?.bare(), self.field()?))
    }

    /// Reads the attachments at the end of an instruction.
    pub(super) fn attachments(&mut self) -> Result<smallvec::SmallVec<[Attachment<'c>; 4]>> {
        std::iter::from_fn(|| self.after(",", Self::attachment).transpose()).collect()
    }

    /// Gives an op the attributes that stand for its attachments.
    pub(super) fn attach(&mut self, state: &mut OpState, attachments: &[Attachment<'c>]) {
        let (ctx, mut variables) = (self.ctx, Vec::new());
        for &(kind, node) in attachments {
            match kind {
                "dbg" if state.def == llvm::Global::def() => variables.extend(self.debug_node(node)),
                "dbg" => state.loc = self.location(node).map_or(state.loc, Loc::from_attr),
                "mmra" => self.relaxations(node).into_iter().for_each(|tags| state.set_attr(ctx, "llvm.mmra", tags)),
                _ => _ = self.attached_attribute(kind, node).map(|(name, value)| set_declared(ctx, state, name, value)),
            }
        }
        if !variables.is_empty() {
            state.set_attr(ctx, "dbg_exprs", ctx.array(&variables));
        }
    }

    fn attached_attribute(&mut self, kind: &'c str, node: Field<'c>) -> Option<(&'c str, Attr)> {
        let ctx = self.ctx;
        Some(match kind {
            "tbaa" => ("tbaa", ctx.array(&[self.tbaa_tag(node)?])),
            "alias.scope" => ("alias_scopes", self.alias_scopes(node)?),
            "noalias" => ("noalias_scopes", self.alias_scopes(node)?),
            "llvm.access.group" => ("access_groups", self.access_groups(node)?),
            "llvm.loop" => ("loop_annotation", self.loop_annotation(node)?),
            "nontemporal" => ("nontemporal", Attr::UNIT),
            "invariant.load" => ("invariant", Attr::UNIT),
            "invariant.group" => ("invariantGroup", Attr::UNIT),
            "dereferenceable" | "dereferenceable_or_null" => {
                let bytes = self.unsigned(*self.tuple(node)?.fields.first()?)?;
                ("dereferenceable", llvm::Dereferenceable::get(ctx, bytes, kind != "dereferenceable"))
            }
            "prof" => {
                let node = self.tuple(node)?;
                let numbers = node.fields.iter().filter_map(|&field| self.signed(field)).collect::<Vec<_>>();
                match self.text_of(*node.fields.first()?)? {
                    // A single weight is a count of calls.
                    "branch_weights" if numbers.len() > 1 => ("branch_weights", I32Array::encode(ctx, &numbers)),
                    "function_entry_count" => ("function_entry_count", ctx.int(Type::I64, *numbers.first()?)),
                    _ => return None,
                }
            }
            "vec_type_hint" => {
                let [Field::Value(Operand::Constant(hint)), is_signed] = self.tuple(node)?.fields[..] else {
                    return None;
                };
                (kind, llvm::VecTypeHint::get(ctx, self.constants[hint].ty, self.unsigned(is_signed)? != 0))
            }
            "work_group_size_hint" | "reqd_work_group_size" => {
                let sizes: Option<Vec<_>> = self.tuple(node)?.fields.iter().map(|&size| self.signed(size)).collect();
                (kind, I32Array::encode(ctx, &sizes?))
            }
            "intel_reqd_sub_group_size" => (kind, ctx.int(Type::I32, self.signed(*self.tuple(node)?.fields.first()?)?)),
            _ => return None,
        })
    }

    fn node(&self, field: Field<'c>) -> Option<Rc<Node<'c>>> {
        if let Field::Node(id) = field { Some(self.metadata.nodes[id].clone()) } else { None }
    }

    fn tuple(&self, field: Field<'c>) -> Option<Rc<Node<'c>>> {
        self.node(field).filter(|node| node.kind.is_empty())
    }

    fn text_of(&self, field: Field<'c>) -> Option<&'c str> {
        field.name().map(|name| name.as_str(self.ctx))
    }

    fn integer(&self, field: Field<'c>) -> Option<terrace_ir::ApInt> {
        let Field::Value(Operand::Constant(constant)) = field else { return None };
        self.constants[constant].to_int(self.ctx)
    }

    fn signed(&self, field: Field<'c>) -> Option<i64> {
        self.integer(field)?.to_i64()
    }

    fn unsigned(&self, field: Field<'c>) -> Option<u64> {
        self.integer(field)?.to_u64()
    }

    /// Converts a node once for each role. One that leads back to itself, or too deep, cannot be converted.
    fn convert(
        &mut self,
        field: Field<'c>,
        role: Role,
        convert: impl FnOnce(&mut Self, &Node<'c>) -> Option<Attr>,
    ) -> Option<Attr> {
        let (Field::Node(id), node) = (field, self.node(field)?) else { return None };
        if node.kind.is_empty() == (role == Role::Location) {
            return None;
        }
        if let Some(&known) = self.metadata.converted.get(&(id, role)) {
            return known;
        }
        self.metadata.converted.insert((id, role), None);
        let attr = self.nested(|this| Ok(convert(this, &node))).ok().flatten();
        self.metadata.converted.insert((id, role), attr);
        attr
    }

    /// What a node has been converted to so far.
    fn converted(&self, field: Field<'c>, role: Role) -> Option<Attr> {
        if let Field::Node(id) = field { *self.metadata.converted.get(&(id, role))? } else { None }
    }
}

impl Field<'_> {
    fn name(self) -> Option<Name> {
        if let Self::Text(name) = self { Some(name) } else { None }
    }
}
