//! `loc(...)`.

use super::Parser;
use crate::{Attr, AttrKind, Context, Loc, Location, Name, Result};

/// Flattens nested fusions, and drops unknown and repeated parts.
fn fuse(ctx: &Context, parts: &[Attr], metadata: Option<Attr>) -> Attr {
    let flattened = parts.iter().flat_map(|part| match part.kind(ctx) {
        AttrKind::Location(Location::Fused { parts, metadata: inner }) if *inner == metadata => &parts[..],
        _ => std::slice::from_ref(part),
    });
    let mut seen = rustc_hash::FxHashSet::from_iter([Attr::UNKNOWN_LOC]);
    let parts: Box<[Attr]> = flattened.copied().filter(|&part| seen.insert(part)).collect();
    match (&*parts, metadata) {
        ([], None) => Attr::UNKNOWN_LOC,
        (&[only], None) => only,
        ([], Some(_)) => ctx.location(Location::Fused { parts: [Attr::UNKNOWN_LOC].into(), metadata }),
        _ => ctx.location(Location::Fused { parts, metadata }),
    }
}

impl Parser<'_> {
    /// Reads the `loc(...)` after an op or an argument, if there is one.
    #[inline]
    pub fn optional_loc(&mut self) -> Result<Option<Loc>> {
        self.after("loc", |p| p.between("(", ")", Self::trailing_location))
    }

    fn trailing_location(&mut self) -> Result<Loc> {
        if self.peek() == b'#' {
            let (start, name) = (self.position, self.prefixed_name()?);
            if !name.contains('.') && !self.attr_aliases.contains_key(name) {
                self.deferred_locs.push((name, start));
                return Ok(Loc::deferred(self.deferred_locs.len() - 1));
            }
            self.seek(start);
        }
        self.location().map(Loc::from_attr)
    }

    pub(super) fn resolve_deferred_locs(&mut self) -> Result<()> {
        let resolve = |&(name, at): &(&str, usize)| match self.attr_aliases.get(name) {
            Some(&attr) => self.require_location(attr, at).map(Loc::from_attr),
            None => Err(self.error_at(at, format!("the location alias '#{name}' is never defined"))),
        };
        let locs = self.deferred_locs.iter().map(resolve).collect::<Result<Vec<_>>>()?;
        if !locs.is_empty() {
            self.body.map_locs(&mut |loc| loc.as_deferred().map_or(loc, |index| locs[index]));
        }
        Ok(())
    }

    fn require_location(&self, attr: Attr, at: usize) -> Result<Attr> {
        match attr.kind(self.ctx) {
            AttrKind::Location(_) => Ok(attr),
            _ => Err(self.error_at(at, format!("expected a location, found '{}'", attr.display(self.ctx)))),
        }
    }

    /// Reads what is between the parentheses of `loc(...)`.
    pub(super) fn location(&mut self) -> Result<Attr> {
        self.nested(|p| {
            let (ctx, start) = (p.ctx, p.position);
            if p.at("#") {
                p.attr().and_then(|attr| p.require_location(attr, start))
            } else if p.at("\"") {
                p.string().and_then(|name| p.file_or_name(name)).map(|location| ctx.location(location))
            } else if p.eat("unknown") {
                Ok(Attr::UNKNOWN_LOC)
            } else if p.eat("callsite") {
                p.between("(", ")", |p| {
                    let (callee, ()) = (p.location()?, p.expect("at")?);
                    Ok(ctx.location(Location::CallSite { callee, caller: p.location()? }))
                })
            } else if p.eat("fused") {
                let metadata = p.at("<").then(|| p.between("<", ">", Self::attr)).transpose()?;
                Ok(fuse(ctx, &p.list("[", "]", Self::location)?, metadata))
            } else {
                Err(p.expected("a location"))
            }
        })
    }

    fn file_or_name(&mut self, name: Name) -> Result<Location> {
        let number = |p: &mut Self| p.integer_as::<u32>("32 unsigned bits");
        let Some(line) = self.after(":", number)? else {
            let child = if self.at("(") { self.between("(", ")", Self::location)? } else { Attr::UNKNOWN_LOC };
            return Ok(Location::Named { name, child });
        };
        let start = (line, self.after(":", number)?.unwrap_or(0));
        let end = self.after("to", |p| {
            let end_line = if p.at(":") { line } else { number(p)? };
            p.expect(":")?;
            Ok((end_line, number(p)?))
        })?;
        Ok(Location::File { file: name, start, end: end.unwrap_or(start) })
    }
}
