//! What a pass can reach beyond its own body, and running work on nested bodies in parallel.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use terrace_ir::decl::Traits;
use terrace_ir::{Body, Builder, Context, Diagnostic, Name, Op, Result, Symbols, parallel};

use super::Message;
use super::symbol_edits::{Placement, SymbolEdits};

type Work<'w> = &'w (dyn Fn(&mut PassContext<'_>, &mut Body) -> Result<()> + Sync);

/// A pass's view of the module around its body. It reads other symbols from a snapshot and queues new ones, which are
/// merged in source order; so functions need no lock, and the output does not depend on the number of threads.
pub struct PassContext<'a> {
    /// Where types and attributes are interned.
    pub ctx: &'a Context,
    symbols: Option<&'a Symbols<'a>>,
    edits: SymbolEdits,
    /// Shared by one run, and not by the process, so that compiling again and again interns no new names.
    provisional_names: Arc<AtomicU64>,
    pub(super) messages: Vec<Message>,
    pub(super) counts: Vec<(&'static str, usize)>,
}

fn is_symbol_table(body: &Body) -> bool {
    body.has_trait(body.root(), Traits::SYMBOL_TABLE)
}

impl<'a> PassContext<'a> {
    /// A context for working on a top-level module.
    pub fn new(ctx: &'a Context) -> Self {
        Self::inside(ctx, None, Arc::default())
    }

    fn inside(ctx: &'a Context, symbols: Option<&'a Symbols<'a>>, provisional_names: Arc<AtomicU64>) -> Self {
        Self {
            ctx,
            symbols,
            edits: SymbolEdits::default(),
            provisional_names,
            messages: Vec::new(),
            counts: Vec::new(),
        }
    }

    /// Tells the user something, through the pipeline's [observer](super::Observer).
    pub fn say(&mut self, message: Message) {
        self.messages.push(message);
    }

    /// Adds to one of the pass's statistics, which `--mlir-pass-statistics` shows.
    pub fn count(&mut self, what: &'static str, count: usize) {
        match self.counts.iter_mut().find(|(known, _)| *known == what) {
            Some((_, total)) => *total += count,
            None => self.counts.push((what, count)),
        }
    }

    /// The symbols of the module around this body, as they were when the work began: their attributes, but not the
    /// bodies of those being worked on. None if this body is itself a module.
    pub fn symbols(&self) -> Option<&'a Symbols<'a>> {
        self.symbols
    }

    /// Makes sure that the module has a symbol of this name. If it has none, `build` is called to make it, and it is
    /// put at the module's start.
    pub fn declare(&mut self, name: Name, build: impl FnOnce(&mut Builder<'_>)) {
        self.declare_at(name, Placement::Start, build);
    }

    /// As [`Self::declare`], but the symbol is put right after this body's op.
    pub fn declare_next(&mut self, name: Name, build: impl FnOnce(&mut Builder<'_>)) {
        self.declare_at(name, Placement::AfterRequester, build);
    }

    fn declare_at(&mut self, name: Name, placement: Placement, build: impl FnOnce(&mut Builder<'_>)) {
        if self.symbols.is_none_or(|symbols| symbols.get(name).is_none()) {
            self.edits.add(self.ctx, name, None, placement, build);
        }
    }

    /// Adds a symbol at the module's start, under a name of its own: `stem`, or `stem_0` and so on. `build` gets a
    /// provisional name, which is also returned; `@name` attributes of it are corrected when the symbol is merged.
    pub fn define_unique(&mut self, stem: &str, build: impl FnOnce(&mut Builder<'_>, Name)) -> Name {
        // The number depends on timing, but never reaches the output.
        let name = self.ctx.name(&format!("{stem}\0{}", self.provisional_names.fetch_add(1, Ordering::Relaxed)));
        self.edits.add(self.ctx, name, Some(stem), Placement::Start, |b| build(b, name));
        name
    }

    /// Does `work` on every body inside this one, in parallel, and then on this one.
    pub fn for_each_body(&mut self, body: &mut Body, work: Work<'_>) -> Result<()> {
        self.for_each_inner(body, &body.isolated_ops(), &|cx, inner| cx.for_each_body(inner, work))?;
        work(self, body)?;
        self.merge_own_edits(body);
        Ok(())
    }

    /// Does `work` on the bodies of these isolated ops, in parallel. Their errors are joined in their order.
    pub fn for_each_inner(&mut self, body: &mut Body, ops: &[Op], work: Work<'_>) -> Result<()> {
        if ops.is_empty() {
            return Ok(());
        }
        let (ctx, provisional_names) = (self.ctx, &self.provisional_names);
        let taken: Vec<_> = ops.iter().filter_map(|&op| Some((op, body.take_inner(op)?))).collect();
        let weight = taken.iter().map(|(_, inner)| inner.weight()).sum();
        let own_symbols = is_symbol_table(body).then(|| Symbols::new(ctx, body, body.root()));
        let symbols = own_symbols.as_ref().or(self.symbols);
        let done = parallel::map(ctx, weight, taken, |(op, mut inner)| {
            let symbols = symbols.filter(|_| !is_symbol_table(&inner));
            let mut cx = PassContext::inside(ctx, symbols, Arc::clone(provisional_names));
            let result = work(&mut cx, &mut inner);
            cx.merge_own_edits(&mut inner);
            (op, inner, cx.edits, cx.messages, cx.counts, result)
        });
        let (mut errors, mut queued) = (Vec::new(), Vec::new());
        for (op, inner, edits, messages, counts, result) in done {
            body.put_inner(op, inner);
            errors.extend(result.err());
            self.messages.extend(messages);
            counts.into_iter().for_each(|(what, count)| self.count(what, count));
            queued.extend((!edits.is_empty()).then_some((Some(op), edits)));
        }
        if is_symbol_table(body) {
            SymbolEdits::merge(ctx, body, queued);
        } else {
            queued.into_iter().for_each(|(_, edits)| self.edits.append(ctx, edits));
        }
        Diagnostic::join(errors)
    }

    /// A module takes in the symbols that work on its own ops has asked for.
    pub(super) fn merge_own_edits(&mut self, body: &mut Body) {
        if !self.edits.is_empty() && is_symbol_table(body) {
            SymbolEdits::merge(self.ctx, body, vec![(None, std::mem::take(&mut self.edits))]);
        }
    }
}
