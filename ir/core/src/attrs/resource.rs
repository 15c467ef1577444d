//! Named blobs, which `dense_resource` attributes refer to and a file holds at its end.

use std::sync::OnceLock;

use crate::{Context, Name};

/// A handle to a named blob of a [`Context`]. Its data may come later than its first use, or never.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Resource(u32);

/// The data of a [`Resource`].
#[derive(Debug)]
pub struct Blob {
    /// What the address of the data must be a multiple of, in bytes.
    pub alignment: u32,
    /// The elements' bytes, little-endian.
    pub data: Box<[u8]>,
}

pub(crate) struct ResourceData {
    name: Name,
    blob: OnceLock<Blob>,
}

impl Context {
    /// A new resource that has no data yet.
    pub fn resource(&self, name: Name) -> Resource {
        Resource(self.resources.push(ResourceData { name, blob: OnceLock::new() }) as u32)
    }
}

impl Resource {
    /// What `dense_resource<...>` calls it.
    pub fn name(self, ctx: &Context) -> Name {
        ctx.resources[self.0 as usize].name
    }

    /// None if the file left the data out.
    pub fn blob(self, ctx: &Context) -> Option<&Blob> {
        ctx.resources[self.0 as usize].blob.get()
    }

    /// Returns false if the resource has its data already.
    pub fn set_blob(self, ctx: &Context, blob: Blob) -> bool {
        ctx.resources[self.0 as usize].blob.set(blob).is_ok()
    }
}
