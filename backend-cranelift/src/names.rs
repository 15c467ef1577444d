//! Cranelift IR refers to symbols by their own names, so it needs no module-wide table and reads well as text.

use cranelift_codegen::ir::ExternalName;

pub(crate) fn external(name: &str) -> ExternalName {
    ExternalName::testcase(name)
}

/// The symbol that [`external`] was given.
pub(crate) fn symbol(name: &ExternalName) -> Option<&str> {
    match name {
        ExternalName::TestCase(name) => str::from_utf8(name.raw()).ok(),
        _ => None,
    }
}
