//! Operations: their results' names, the generic form, and the choice of custom form.

use std::mem::replace;

use smallvec::SmallVec;

use super::values::Scope;
use super::{OperandRef, Parser};
use crate::decl::OpDef;
use crate::{Block, Body, Diagnostic, InsertPoint, Op, OpState, Result, plural};

impl<'a> Parser<'a> {
    /// Reads one op, with the names of its results, into the end of `block`.
    pub(super) fn operation(&mut self, block: Block) -> Result<()> {
        let (start, mut names) = (self.position, SmallVec::<[(OperandRef, u32); 2]>::new());
        while self.at_operand() || !names.is_empty() {
            names.push(self.result_name()?);
            if !self.eat(",") {
                self.expect("=")?;
                break;
            }
        }
        let op = if self.peek() == b'"' { self.generic_op()? } else { self.custom_op()? };
        self.body.insert(op, InsertPoint::End(block));
        let (results, named) = (self.body.results(op).len(), names.iter().map(|&(_, count)| count as usize).sum());
        if !names.is_empty() && results != named {
            let (results, named) = (plural(results, "result"), plural(named, "name"));
            return Err(self.error_at(
                start,
                format!("'{}' has {results} here, but is given {named}", self.body.name(self.ctx, op)),
            ));
        }
        let mut index = 0;
        for &(name, count) in &names {
            self.define(name, self.body.result(op, index), count)?;
            index += count as usize;
        }
        Ok(())
    }

    /// Reads `%name` or `%name:count`.
    #[inline]
    fn result_name(&mut self) -> Result<(OperandRef, u32)> {
        let name = self.value_name()?;
        match self.after(":", |p| p.integer_as("32 unsigned bits"))? {
            Some(0) => Err(self.error_at(name.position(), "a name stands for at least one result")),
            count => Ok((name, count.unwrap_or(1))),
        }
    }

    /// Creates the op that `read` describes, in a body and a scope of its own if it is isolated.
    #[inline]
    fn build_op(
        &mut self,
        state: &mut OpState,
        read: impl FnOnce(&mut Self, &mut OpState) -> Result<()>,
    ) -> Result<Op> {
        let outer = state.def.owns_body().then(|| self.enter_isolated());
        read(self, state)?;
        if let Some(loc) = self.optional_loc()? {
            state.loc = loc;
        }
        match outer {
            Some(outer) => self.leave_isolated(*outer, state),
            None => Ok(self.body.create(state)),
        }
    }

    fn custom_op(&mut self) -> Result<Op> {
        let (start, loc) = (self.position, self.loc());
        let Some(name) = self.optional_keyword() else { return Err(self.expected("an op")) };
        let def = self.ctx.op_def(name).or_else(|| {
            let in_default_dialect = !name.contains('.') && !self.default_dialect.is_empty();
            in_default_dialect.then(|| self.ctx.op_def(&[self.default_dialect, name].join("."))).flatten()
        });
        let def = def.ok_or_else(|| self.unknown_op(start, name))?;
        // The regions of an op in the generic form keep the default dialect around them.
        let outer_dialect = replace(&mut self.default_dialect, def.default_dialect);
        let op = self.build_op(&mut OpState::new(def, loc), |p, state| match (def.parse, def.format) {
            (Some(parse), _) => parse(p, state),
            (None, Some(format)) => p.op_format(format, state),
            (None, None) => {
                Err(p.error_at(start, format!("'{name}' has only the generic form, \"{}\"(...)", def.name)))
            }
        });
        self.default_dialect = outer_dialect;
        op
    }

    /// Reads the rest of the op as a `def` instead, by its format. Nothing after the name may have been read yet.
    pub fn parse_as(&mut self, def: &'static OpDef, state: &mut OpState) -> Result<()> {
        *state = OpState::new(def, state.loc);
        self.op_format(def.format.unwrap_or_default(), state)
    }

    #[cold]
    fn unknown_op(&self, at: usize, name: &str) -> Diagnostic {
        let ops = || self.ctx.dialects().iter().flat_map(|dialect| dialect.all_ops()).map(|def: &OpDef| def.name);
        let error = match name.split_once('.') {
            Some((dialect, _)) if self.ctx.dialect(dialect).is_none() => {
                if self.ctx.is_listed_unsupported(dialect) {
                    let message =
                        format!("Terrace does not support MLIR's dialect '{dialect}', so it cannot read '{name}'");
                    return self.error_at(at, message).with_help(
                        "lower it with mlir-opt first, or print it with --mlir-print-op-generic and pass \
                         --allow-unregistered-dialect to carry it through unchecked",
                    );
                }
                self.error_at(at, format!("Terrace has no dialect '{dialect}', so it cannot read '{name}'"))
            }
            _ if self.ctx.is_listed_unsupported(name) => {
                return self.error_at(at, format!("Terrace does not support MLIR's op '{name}'"));
            }
            _ => self.error_at(at, format!("Terrace has no op '{name}'")),
        };
        let prefixed: Vec<_> =
            ops().filter(|full| full.split_once('.').is_some_and(|(_, short)| short == name)).collect();
        match prefixed[..] {
            [] => error.with_suggestion(name, ops()),
            _ => error.with_help(format!("it needs its dialect's prefix here: '{}'", prefixed.join("' or '"))),
        }
    }

    fn generic_op(&mut self) -> Result<Op> {
        let (start, loc) = (self.position, self.loc());
        let name = self.string_bytes()?;
        let name = String::from_utf8_lossy(&name);
        let mut state = match self.ctx.op_def(&name) {
            Some(def) => OpState::new(def, loc),
            None => {
                let dialect = name.split('.').next().unwrap_or("");
                if name.is_empty() || name.contains('\0') {
                    return Err(self.error_at(start, "an op's name cannot be empty or hold a NUL"));
                }
                if self.ctx.dialect(dialect).is_some() {
                    return Err(self.unknown_op(start, &name));
                }
                self.require_unregistered_allowed(start, dialect)?;
                OpState::unregistered(self.ctx, &name, None, loc)
            }
        };
        self.build_op(&mut state, Self::generic_form)
    }

    /// Reads `(operands)[successors] <properties> (regions) {attributes} : type`.
    fn generic_form(&mut self, state: &mut OpState) -> Result<()> {
        let operands = self.operand_list("(", ")")?;
        if self.at("[") {
            state.successors.extend(self.between("[", "]", |p| p.comma_separated(Self::successor))?);
        }
        if self.at("<") {
            self.properties(state)?;
        }
        if self.at("(") {
            self.between("(", ")", |p| p.comma_separated(|p| p.region(state, &[])))?;
        }
        self.attr_dict(state)?;
        self.expect(":")?;
        let start = self.position;
        let (inputs, results) = self.signature_or_alias()?;
        if inputs.len() != operands.len() {
            let message = format!("{} given for {}", plural(inputs.len(), "type"), plural(operands.len(), "operand"));
            return Err(self.error_at(start, message));
        }
        (state.operands, state.result_types) = (self.resolve_all(&operands, &inputs)?, results);
        Ok(())
    }

    fn properties(&mut self, state: &mut OpState) -> Result<()> {
        let (start, properties) = (self.position, self.between("<", ">", Self::attr)?);
        if !state.def.is_registered() {
            state.properties[1] = Some(properties);
            return Ok(());
        }
        let entries = properties.as_dictionary(self.ctx);
        let entries = entries.ok_or_else(|| self.error_at(start, "an op's properties must be a dictionary"))?;
        // MLIR passes over properties that the op does not declare, such as those of a newer version.
        entries
            .iter()
            .try_for_each(|&(name, value)| self.set_declared(state, name.as_str(self.ctx), value, start).map(drop))
    }

    /// Starts a new body and scope, and returns the outer ones.
    #[inline(never)]
    fn enter_isolated(&mut self) -> Box<(Body, Scope<'a>)> {
        let scope = self.spare_scopes.pop().unwrap_or_default();
        Box::new((replace(&mut self.body, Body::rootless()), replace(&mut self.scope, scope)))
    }

    #[inline(never)]
    fn leave_isolated(&mut self, (body, scope): (Body, Scope<'a>), root: &OpState) -> Result<Op> {
        self.check_all_values_defined()?;
        let mut inner = replace(&mut self.body, body);
        inner.create_root(root);
        inner.shrink_to_fit();
        self.spare_scopes.push(replace(&mut self.scope, scope));
        Ok(self.body.adopt(inner))
    }
}
