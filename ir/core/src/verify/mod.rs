//! The verifier. One walk checks each op against its declaration, the shape of its regions, and dominance.

mod declared;
mod forms;
mod symbols;
mod traits;

use crate::decl::Traits;
use crate::{
    Block, Body, Context, Diagnostic, DominatorTree, Op, Region, Result, Value, ValueDef, bail, ensure, parallel,
};

/// Checks a body and all inside it, and returns the first error; of several functions, each one's first, [joined](Diagnostic::join).
///
/// References to symbols are checked only inside a symbol table, so not in a function that is verified alone.
pub fn verify(ctx: &Context, body: &Body) -> Result<()> {
    verify_body(ctx, body).map(drop)
}

/// Ops that refer to symbols, waiting for their symbol table to be complete.
type SymbolUsers<'a> = Vec<(&'a Body, Op)>;

fn verify_body<'a>(ctx: &'a Context, body: &'a Body) -> Result<SymbolUsers<'a>> {
    let mut verifier = Verifier {
        ctx,
        body,
        defined: vec![false; body.value_capacity()],
        regions: (0..body.region_capacity()).map(|_| RegionState::default()).collect(),
        inner_bodies: Vec::new(),
        symbol_users: Vec::new(),
        dominance_error: None,
        valid_forms: forms::ValidForms::new(),
    };
    verifier.op(body.root())?;
    verifier.dominance_error.map_or(Ok(verifier.symbol_users), Err)
}

#[derive(Default)]
struct RegionState {
    /// The block that the walk is in, while it is inside the region.
    current: Option<Block>,
    /// Whether order does not matter in the current block: it is in a graph region, or cannot be reached.
    unordered: bool,
    /// Only for a region of several blocks.
    tree: Option<Box<DominatorTree>>,
}

struct Verifier<'a> {
    ctx: &'a Context,
    body: &'a Body,
    /// For each result, whether the walk has passed its op.
    defined: Vec<bool>,
    regions: Vec<RegionState>,
    inner_bodies: Vec<&'a Body>,
    symbol_users: SymbolUsers<'a>,
    /// Kept for last, since it is often the consequence of another error.
    dominance_error: Option<Diagnostic>,
    valid_forms: Box<forms::ValidForms>,
}

impl Verifier<'_> {
    fn op(&mut self, op: Op) -> Result<()> {
        let (ctx, body, def) = (self.ctx, self.body, self.body.def(op));
        if def.is_registered() {
            self.valid_forms.check(body, op, || {
                declared::verify(ctx, body, op).and_then(|()| traits::verify_shapes(ctx, body, op))
            })?;
            traits::verify(ctx, body, op)?;
            def.verify.iter().try_for_each(|verify| verify(ctx, body, op))?;
        }
        if !def.successors.is_empty() {
            traits::verify_branch(ctx, body, op)?;
        }
        if body.discardable(op).is_some() {
            self.dialect_attrs(op)?;
        }
        if def.verify_symbols.is_some() {
            self.symbol_users.push((body, op));
        }
        if !body.regions(op).is_empty() {
            self.inside(op)?;
        }
        def.verify_regions.map_or(Ok(()), |verify| verify(ctx, body, op))
    }

    fn dialect_attrs(&self, op: Op) -> Result<()> {
        self.body.discardable_entries(self.ctx, op).iter().try_for_each(|&(name, value)| {
            let dialect = name.as_str(self.ctx).split_once('.').and_then(|(dialect, _)| self.ctx.dialect(dialect));
            dialect
                .and_then(|dialect| dialect.verify_attr)
                .map_or(Ok(()), |verify| verify(self.ctx, self.body, op, name, value))
        })
    }

    fn inside(&mut self, op: Op) -> Result<()> {
        let (ctx, body) = (self.ctx, self.body);
        let (bodies_before, users_before) = (self.inner_bodies.len(), self.symbol_users.len());
        body.regions(op).iter().try_for_each(|&region| self.region(op, region))?;
        if self.inner_bodies.len() > bodies_before {
            let bodies = self.inner_bodies.split_off(bodies_before);
            let weight = bodies.iter().map(|inner| inner.weight()).sum();
            let outcomes = parallel::map(ctx, weight, bodies, |inner| verify_body(ctx, inner)).into_iter();
            Diagnostic::join(outcomes.filter_map(|users| users.map(|users| self.symbol_users.extend(users)).err()))?;
        }
        traits::verify_after_regions(body, op)?;
        if body.has_trait(op, Traits::SYMBOL_TABLE) {
            symbols::verify_table(ctx, body, op, self.symbol_users.split_off(users_before))?;
        }
        Ok(())
    }

    fn region(&mut self, owner: Op, region: Region) -> Result<()> {
        let (body, def) = (self.body, self.body.def(owner));
        let Some(entry) = body.entry_block(region) else { return Ok(()) };
        let is_single = body.next_block(entry).is_none();
        ensure!(body.predecessors(entry).len() == 0, body, owner, "has a branch to the entry block of its region");
        ensure!(is_single || !def.has(Traits::GRAPH_REGIONS), body, owner, "has a graph region of more than one block");
        let is_graph = is_single && (def.has(Traits::GRAPH_REGIONS) || !def.is_registered());
        let needs_terminator = !is_single || (def.is_registered() && !def.has(Traits::NO_TERMINATOR));
        self.regions[region.index()].tree = (!is_single).then(|| Box::new(DominatorTree::new(body, region)));
        for block in body.blocks(region) {
            let state = &mut self.regions[region.index()];
            let unordered = is_graph || state.tree.as_ref().is_some_and(|tree| !tree.is_reachable(block));
            (state.current, state.unordered) = (Some(block), unordered);
            self.block(block)?;
            self.block_end(owner, block, needs_terminator)?;
        }
        self.regions[region.index()] = RegionState::default();
        Ok(())
    }

    fn block(&mut self, block: Block) -> Result<()> {
        let body = self.body;
        for op in body.ops(block) {
            for (index, &operand) in body.operands(op).iter().enumerate() {
                if !self.is_available(operand, block) && self.dominance_error.is_none() {
                    self.dominance_error = Some(self.not_dominated(op, index));
                }
            }
            if !body.successors(op).is_empty() && body.next_op(op).is_some() {
                bail!(body.loc(op), "'{}' branches, so it must be the last op of its block", body.name(self.ctx, op));
            }
            match body.inner(op) {
                Some(inner) => {
                    traits::verify_placement(self.ctx, body, op)?;
                    self.inner_bodies.push(inner);
                }
                None => self.op(op)?,
            }
            body.results(op).for_each(|result| self.defined[result.index()] = true);
        }
        Ok(())
    }

    fn block_end(&self, owner: Op, block: Block, needs_terminator: bool) -> Result<()> {
        let body = self.body;
        let Some(last) = body.last_op(block) else {
            ensure!(!needs_terminator, body, owner, "has an empty block; a block needs at least a terminator");
            return Ok(());
        };
        let stays =
            body.successors(last).iter().all(|&successor| body.block_region(successor) == body.block_region(block));
        ensure!(stays, body, last, "branches to a block of another region");
        let may_end = body.has_trait(last, Traits::TERMINATOR) || !body.def(last).is_registered();
        ensure!(may_end || !needs_terminator, body, last, "is the last op of its block, but is not a terminator");
        Ok(())
    }

    #[inline]
    fn is_available(&self, value: Value, user_block: Block) -> bool {
        let body = self.body;
        let Some(block) = body.defining_block(value) else { return false };
        let is_passed = self.defined[value.index()] || body.defining_op(value).is_none();
        if block == user_block && is_passed {
            return true;
        }
        let Some(state) = body.block_region(block).map(|region| &self.regions[region.index()]) else { return false };
        match state.current {
            Some(current) if current == block => is_passed || state.unordered,
            Some(current) => state.tree.as_ref().is_some_and(|tree| tree.dominates(block, current)),
            None => false,
        }
    }

    #[cold]
    fn not_dominated(&self, op: Op, index: usize) -> Diagnostic {
        let (body, value) = (self.body, self.body.operand(op, index));
        let message = format!("operand #{index} of '{}' is not defined on every path to it", body.name(self.ctx, op));
        let error = Diagnostic::error(body.loc(op), message);
        match body.value_def(value) {
            ValueDef::Detached => error,
            _ => error.with_note(body.value_loc(value), "it is defined here"),
        }
    }
}
