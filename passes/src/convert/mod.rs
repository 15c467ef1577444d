//! The conversion driver: replaces ops by others whose values have other types, one value by any number.
//!
//! There is no rollback. An op that is replaced by values of new types stays in place until the end, so patterns still
//! see the original types on their operands and ask for the converted values. Where converted and unconverted code
//! meet, a `builtin.unrealized_conversion_cast` is left.

mod conversion;

pub use conversion::Conversion;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use terrace_ir::decl::{OpDef, OpType};
use terrace_ir::{Body, Context, Diagnostic, Op, Result, Type, Value, bail};

use crate::PassContext;
use crate::rewrite::rewrite_budget;

/// What one type becomes: none, one or several.
pub type Types = SmallVec<[Type; 4]>;
/// What one value becomes: one for each of its type's [`Types`].
pub type Values = SmallVec<[Value; 4]>;

/// Says which types stand for a type after conversion.
pub trait TypeConverter: Sync {
    /// None if the type cannot be converted. A type that is already converted gives itself.
    fn convert(&self, ctx: &Context, ty: Type) -> Option<Types>;
}

/// The converter for which every type is fine as it is.
pub struct KeepTypes;

impl TypeConverter for KeepTypes {
    fn convert(&self, _: &Context, ty: Type) -> Option<Types> {
        Some(Types::from_slice(&[ty]))
    }
}

/// Why a pattern did not convert its op.
#[derive(Debug)]
pub enum Failure {
    /// The pattern does not apply, and has built nothing. The next is tried; if none applies, the op is left.
    NoMatch,
    /// The conversion stops.
    Error(Diagnostic),
}

impl From<Diagnostic> for Failure {
    fn from(error: Diagnostic) -> Self {
        Self::Error(error)
    }
}

/// How a pattern of a conversion ends.
pub type Converted<T = ()> = Result<T, Failure>;

type Pattern<C> = Box<dyn Fn(&mut Conversion<'_, '_, C>, Op) -> Converted + Send + Sync>;

/// Conversion patterns, by op. A pattern starts with the builder just before its op, and ends by replacing or erasing
/// it through the [`Conversion`]. The ops that it builds are converted in turn.
pub struct Conversions<C> {
    by_op: FxHashMap<&'static OpDef, SmallVec<[Pattern<C>; 1]>>,
}

impl<C> Default for Conversions<C> {
    fn default() -> Self {
        Self { by_op: FxHashMap::default() }
    }
}

impl<C: TypeConverter + 'static> Conversions<C> {
    /// Adds a pattern. Those of one op are tried in the order they were added.
    pub fn add<T: OpType>(
        &mut self,
        pattern: impl Fn(&mut Conversion<'_, '_, C>, T) -> Converted + Send + Sync + 'static,
    ) {
        self.add_for(T::def(), move |cv, op| pattern(cv, T::from_op(op)));
    }

    /// Adds a pattern for an op that is chosen at run time, as from a table.
    pub fn add_for(
        &mut self,
        def: &'static OpDef,
        pattern: impl Fn(&mut Conversion<'_, '_, C>, Op) -> Converted + Send + Sync + 'static,
    ) {
        self.by_op.entry(def).or_default().push(Box::new(pattern));
    }

    /// Whether any pattern starts from this op.
    pub fn handles(&self, def: &OpDef) -> bool {
        self.by_op.contains_key(def)
    }

    /// Converts the body's root and its ops, in the order of the text, but not the bodies inside it.
    pub fn apply(&self, cx: &mut PassContext<'_>, body: &mut Body, types: &C) -> Result<()> {
        let is_candidate = |body: &Body, op| self.handles(body.def(op)) && body.inner(op).is_none();
        let mut stack = Vec::from_iter(Some(body.root()).filter(|&root| is_candidate(body, root)));
        body.walk(body.root(), &mut |op| stack.extend(is_candidate(body, op).then_some(op)));
        if stack.is_empty() {
            return Ok(());
        }
        stack.reverse();
        let (mut budget, mut cv) = (rewrite_budget(stack.len()), Conversion::new(cx, body, types));
        while let Some(op) = stack.pop() {
            if !cv.is_live(op) || cv.is_replaced(op) {
                continue;
            }
            let (def, loc, first_new, pending) = (cv.def(op), cv.loc(op), cv.op_capacity(), stack.len());
            self.convert(&mut cv, op)?;
            // What the pattern has built, or has turned its op into, may need converting too.
            let morphed = Some(op).filter(|&op| cv.is_live(op) && cv.def(op) != def);
            stack.extend(cv.ops_created_from(first_new).chain(morphed).filter(|&new| is_candidate(&cv, new)));
            stack[pending..].reverse();
            let Some(left) = budget.checked_sub(1) else {
                bail!(loc, "converting '{}' does not come to an end", def.name)
            };
            budget = left;
        }
        cv.finish();
        Ok(())
    }

    fn convert(&self, cv: &mut Conversion<'_, '_, C>, op: Op) -> Result<()> {
        let loc = cv.loc(op);
        for pattern in self.by_op.get(cv.def(op)).into_iter().flatten() {
            cv.move_before(op);
            match pattern(cv, op) {
                Ok(()) => break,
                Err(Failure::NoMatch) => {}
                Err(Failure::Error(error)) => return Err(error.or_at(loc)),
            }
        }
        Ok(())
    }
}
