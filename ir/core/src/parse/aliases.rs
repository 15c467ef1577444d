//! Definitions of aliases: `#name = attribute` and `!name = type`.
//!
//! An alias may use others, so a short file could build something too deep to walk or too large to print.

use super::Parser;
use crate::{MAX_NESTING, Result, SubElement};

/// How many types and attributes an alias may stand for, unless the text is longer than this.
const MAX_EXPANSION: usize = 1 << 24;

/// All uses together may stand for four times that, and this many more for each byte of the text.
const EXPANSION_PER_BYTE: usize = 256;

#[derive(Clone, Copy)]
pub(super) struct Extent {
    depth: u32,
    /// How many types and attributes are printed for it. One that gets an alias of its own counts once.
    size: usize,
}

impl<'a> Parser<'a> {
    pub(super) fn attr_alias_definition(&mut self) -> Result<()> {
        let (name, attr) =
            self.alias_definition(self.position, |p, name| p.attr_aliases.contains_key(name), Self::attr)?;
        self.attr_aliases.insert(name, attr);
        Ok(())
    }

    pub(super) fn type_alias_definition(&mut self) -> Result<()> {
        let (name, ty) = self.alias_definition(self.position, |p, name| p.type_aliases.contains_key(name), Self::ty)?;
        self.type_aliases.insert(name, ty);
        Ok(())
    }

    fn alias_definition<T: Copy + Into<SubElement>>(
        &mut self,
        start: usize,
        is_taken: fn(&Self, &str) -> bool,
        read: fn(&mut Self) -> Result<T>,
    ) -> Result<(&'a str, T)> {
        let name = self.prefixed_name()?;
        let written = &self.text[start..self.previous_end];
        let refuse = |p: &Self, problem: &str| Err(p.error_at(start, format!("the alias '{written}' {problem}")));
        if is_taken(self, name) {
            return refuse(self, "is defined twice");
        }
        if name.contains('.') {
            return refuse(self, "has a '.', which only dialects' names may");
        }
        self.expect("=")?;
        let value = read(self)?;
        match self.extent(value.into()) {
            Extent { depth, .. } if depth > MAX_NESTING => {
                refuse(self, &format!("is nested more deeply than the limit of {MAX_NESTING} levels"))
            }
            Extent { size, .. } if size > MAX_EXPANSION.max(self.text.len()) => {
                refuse(self, &format!("expands to more than the limit of {MAX_EXPANSION} types and attributes"))
            }
            Extent { size, .. } => {
                self.expansion = self.expansion.or((size > EXPANSION_PER_BYTE).then_some(0));
                Ok((name, value))
            }
        }
    }

    /// Counts a use of what may be an alias, since many uses of a large one are as bad as one that is too large.
    #[inline]
    pub(super) fn count_expansion(&mut self, start: usize, used: SubElement) -> Result<()> {
        let Some(total) = &mut self.expansion else { return Ok(()) };
        *total += self.extents.get(&used).filter(|_| used.alias(self.ctx).is_none()).map_or(0, |extent| extent.size);
        let limit = self.text.len().saturating_mul(EXPANSION_PER_BYTE).saturating_add(4 * MAX_EXPANSION);
        if *total <= limit {
            return Ok(());
        }
        Err(self.error_at(
            start,
            format!("the aliases used so far expand to more than the limit of {limit} types and attributes"),
        ))
    }

    fn extent(&mut self, element: SubElement) -> Extent {
        if let Some(&known) = self.extents.get(&element) {
            return known;
        }
        let (ctx, mut extent) = (self.ctx, Extent { depth: 1, size: 1 });
        element.for_each_child(ctx, &mut |child| {
            let inner = self.extent(child);
            extent.depth = extent.depth.max(inner.depth + 1);
            extent.size = extent.size.saturating_add(if child.alias(ctx).is_some() { 1 } else { inner.size });
        });
        self.extents.insert(element, extent);
        extent
    }
}
