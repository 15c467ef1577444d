//! Names that values are printed with. They mean nothing else, and a value that replaces another takes over its name.

use super::Body;
use crate::{Name, Value};

impl Body {
    /// The name that the value is printed with, if it has been given one.
    #[inline]
    pub fn value_name(&self, value: Value) -> Option<Name> {
        *self.value_names.get(value.index())?
    }

    /// Has the value printed as `%name`, with a suffix if another value has that name too.
    pub fn set_value_name(&mut self, value: Value, name: Name) {
        self.value_names.resize(self.value_capacity(), None);
        self.value_names[value.index()] = Some(name);
    }

    /// Gives `new` the name of `old`, unless it has one of its own.
    #[inline]
    pub fn inherit_name(&mut self, old: Value, new: Value) {
        if let Some(name) = self.value_name(old).filter(|_| self.value_name(new).is_none()) {
            self.set_value_name(new, name);
        }
    }

    pub(crate) fn all_value_names(&self) -> impl Iterator<Item = Name> {
        self.value_names.iter().flatten().copied()
    }
}
