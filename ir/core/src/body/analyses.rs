//! Facts about a body that are kept until it changes.

use std::any::Any;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::Body;
use crate::Context;

/// Something worked out from a body and the bodies inside it, and from nothing else. See [`Body::analysis`].
pub trait Analysis: Any + Send + Sync {
    /// Works it out afresh.
    fn compute(ctx: &Context, body: &Body) -> Self;
}

/// The analyses of one revision.
#[derive(Default)]
pub(super) struct Cache(Mutex<(u64, Vec<Arc<dyn Any + Send + Sync>>)>);

impl Body {
    /// A number that grows with every edit, of this body or of one inside it.
    pub fn revision(&self) -> u64 {
        self.ops.edits + self.values.edits + self.blocks.edits + self.regions.edits
    }

    /// Computes an analysis, unless that was done since the last edit. A pass may hold the result while it edits the
    /// body, for as long as it knows that its edits leave it true.
    pub fn analysis<A: Analysis>(&self, ctx: &Context) -> Arc<A> {
        // While inner bodies are away, what is computed is not about the whole.
        if self.lent > 0 {
            return Arc::new(A::compute(ctx, self));
        }
        let known = self.current_analyses().1.iter().find_map(|known| Arc::clone(known).downcast().ok());
        known.unwrap_or_else(|| {
            let analysis = Arc::new(A::compute(ctx, self));
            self.current_analyses().1.push(analysis.clone());
            analysis
        })
    }

    fn current_analyses(&self) -> MutexGuard<'_, (u64, Vec<Arc<dyn Any + Send + Sync>>)> {
        let mut cache = self.analyses.0.lock().unwrap_or_else(PoisonError::into_inner);
        if cache.0 != self.revision() {
            *cache = (self.revision(), Vec::new());
        }
        cache
    }
}
