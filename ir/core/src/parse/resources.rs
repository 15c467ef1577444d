//! The `{-# ... #-}` section of a file.

use super::Parser;
use crate::body::ExternalResources;
use crate::{Attr, Blob, Name, Resource, Result};

impl Parser<'_> {
    /// Reads the name of a resource.
    pub(super) fn resource(&mut self) -> Result<Resource> {
        let name = self.keyword_or_string("a resource's name")?;
        Ok(*self.resources.entry(name).or_insert_with(|| self.ctx.resource(name)))
    }

    /// Reads what follows `{-#`.
    pub(super) fn file_metadata(&mut self, external: &mut ExternalResources) -> Result<()> {
        let section = |p: &mut Self| {
            let is_external = p.one_of(&["dialect_resources", "external_resources"])? == 1;
            p.expect(":")?;
            p.list("{", "}", |p| {
                let (start, group) = (p.position, p.keyword()?);
                p.expect(":")?;
                if is_external {
                    external.push((group.to_owned(), p.list("{", "}", Self::external_entry)?.into_vec()));
                } else if group == "builtin" {
                    p.list("{", "}", Self::blob_entry)?;
                } else if p.ctx.dialect(group).is_some() {
                    return Err(p.error_at(start, format!("the '{group}' dialect has no resources")));
                } else {
                    // As in MLIR, those of an unregistered dialect are checked for form and not kept.
                    p.require_unregistered_allowed(start, group)?;
                    p.list("{", "}", Self::external_entry)?;
                }
                Ok(())
            })
        };
        if !self.at("#-}") {
            self.comma_separated(section)?;
        }
        self.expect("#-}")
    }

    fn external_entry(&mut self) -> Result<(Name, Attr)> {
        let key = self.keyword_or_string("a resource's name")?;
        self.expect(":")?;
        Ok((key, if self.at("\"") { self.string()?.into() } else { (self.one_of(&["false", "true"])? == 1).into() }))
    }

    fn blob_entry(&mut self) -> Result<()> {
        let resource = self.resource()?;
        self.expect(":")?;
        let (start, mut data) = (self.position, self.hex_string()?);
        let alignment = data.first_chunk().map(|&bytes| u32::from_le_bytes(bytes));
        let Some(alignment) = alignment.filter(|&alignment| alignment == 0 || alignment.is_power_of_two()) else {
            return Err(self.error_at(start, "a resource starts with its alignment: a power of two, in 4 bytes"));
        };
        data.drain(..4);
        if !resource.set_blob(self.ctx, Blob { alignment, data: data.into() }) {
            return Err(self.error_at(start, "this resource is defined twice"));
        }
        Ok(())
    }
}
