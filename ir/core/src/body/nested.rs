//! Bodies inside bodies. An isolated op appears twice, in the outer body and as the inner one's root; this file keeps
//! the two alike.

use super::Body;
use crate::{Op, OpState};

impl Body {
    /// The body of a nested isolated op. None for any other op, and while it is [taken](Self::take_inner).
    #[inline]
    pub fn inner(&self, op: Op) -> Option<&Self> {
        self.extra(op)?.inner.as_deref()
    }

    /// The body and handle under which the op has its regions: its inner body and that one's root, if it has one.
    pub fn open(&self, op: Op) -> (&Self, Op) {
        self.inner(op).map_or((self, op), |inner| (inner, inner.root()))
    }

    /// The nested isolated ops that are not inside another one, in the order of the text.
    pub fn isolated_ops(&self) -> Vec<Op> {
        let mut found = Vec::new();
        if self.has_inner_bodies() {
            self.walk(self.root(), &mut |op| found.extend(self.inner(op).map(|_| op)));
        }
        found
    }

    /// Whether any op in it, such as a function in a module, owns a body.
    pub fn has_inner_bodies(&self) -> bool {
        self.extras.iter().any(|extra| extra.inner.is_some())
    }

    /// Calls `visit` on every op inside the root, in the order of the text, entering inner bodies.
    pub fn walk_deep<'a>(&'a self, visit: &mut impl FnMut(&'a Self, Op)) {
        self.walk(self.root(), &mut |op| {
            visit(self, op);
            if let Some(inner) = self.inner(op) {
                inner.walk_deep(visit);
            }
        });
    }

    /// About how many ops this body and its inner ones hold, for deciding whether work is worth threads.
    pub fn weight(&self) -> usize {
        self.op_capacity()
            + self.extras.iter().filter_map(|extra| extra.inner.as_deref()).map(Self::weight).sum::<usize>()
    }

    /// Makes `inner`'s root an op of this body, in no block yet.
    pub fn adopt(&mut self, inner: Self) -> Op {
        let root = inner.root();
        let op = self.create(&OpState::new(inner.def(root), inner.loc(root)));
        self.attach(op, Box::new(inner));
        op
    }

    /// Takes a nested op's body, to edit it while this one is read. Return it with [`Self::put_inner`].
    pub fn take_inner(&mut self, op: Op) -> Option<Box<Self>> {
        let mut inner = self.extras.get_mut(self.ops[op].extra as usize)?.inner.take()?;
        inner.taken_at = Some((op, inner.revision()));
        self.lent += 1;
        Some(inner)
    }

    /// Returns a body to its op, which takes on the name, attributes and location of the body's root.
    pub fn put_inner(&mut self, op: Op, mut inner: Box<Self>) {
        self.lent = self.lent.saturating_sub(1);
        let header = |body: &Self, op| (body.def(op), body.loc(op), body.discardable(op));
        let is_unchanged = inner.taken_at.take() == Some((op, inner.revision()))
            && header(self, op) == header(&inner, inner.root())
            && self.properties(op) == inner.properties(inner.root());
        match self.extras.get_mut(self.ops[op].extra as usize).filter(|_| is_unchanged) {
            // This keeps the revision, and so the analyses.
            Some(extra) => extra.inner = Some(inner),
            None => self.attach(op, inner),
        }
    }

    fn attach(&mut self, op: Op, inner: Box<Self>) {
        self.copy_header(op, &inner, inner.root());
        self.extra_mut(op).inner = Some(inner);
    }

    /// Edits the body of a nested isolated op.
    ///
    /// # Panics
    /// If the op has none.
    pub fn edit_inner<R>(&mut self, op: impl Into<Op>, edit: impl FnOnce(&mut Self) -> R) -> R {
        let op = op.into();
        let mut inner = self.take_inner(op).expect("this op has no body of its own");
        let result = edit(&mut inner);
        self.put_inner(op, inner);
        result
    }

    fn copy_header(&mut self, op: Op, from: &Self, source: Op) {
        self.set_def(op, from.def(source), from.properties(source));
        let data = &mut self.ops[op];
        (data.loc, data.discardable) = (from.loc(source), from.discardable(source));
    }

    #[inline]
    pub(super) fn header_changed(&mut self, op: Op) {
        self.touch(op);
        self.ops.edits += 1;
        if let Some(mut inner) = self.extras.get_mut(self.ops[op].extra as usize).and_then(|extra| extra.inner.take()) {
            inner.copy_header(inner.root(), self, op);
            self.extra_mut(op).inner = Some(inner);
        }
    }
}
