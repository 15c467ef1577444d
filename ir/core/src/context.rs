//! What all bodies share: registered dialects, interned types and attributes, resources and source text.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{PoisonError, RwLock};

use rustc_hash::FxHashMap;

use crate::attrs::ResourceData;
use crate::decl::{Dialect, OpDef, ParamDef};
use crate::intern::Interner;
use crate::source::Source;
use crate::{Attr, AttrKind, Type, TypeKind, builtin};

/// Owns every type and attribute. Shared by reference between threads; nothing in it is freed before it is dropped.
///
/// ```
/// use terrace_ir::{Context, Type};
///
/// let ctx = Context::new();
/// assert_eq!(ctx.int(Type::I32, 7), ctx.int(Type::I32, 7));
/// assert_ne!(ctx.int(Type::I32, 7), ctx.int(Type::I64, 7));
/// ```
pub struct Context {
    pub(crate) types: Interner<TypeKind>,
    pub(crate) attrs: Interner<AttrKind>,
    pub(crate) sources: boxcar::Vec<Source>,
    pub(crate) resources: boxcar::Vec<ResourceData>,
    pub(crate) distinct_count: AtomicU32,
    type_bodies: RwLock<FxHashMap<Type, Attr>>,
    dialects: Vec<&'static Dialect>,
    ops: FxHashMap<&'static str, &'static OpDef>,
    unsupported: Vec<&'static str>,
    threading: bool,
}

impl Default for Context {
    fn default() -> Self {
        Self::new()
    }
}

impl Context {
    /// A context that knows only the builtin dialect.
    pub fn new() -> Self {
        let mut ctx = Self {
            types: Interner::new(),
            attrs: Interner::new(),
            sources: boxcar::Vec::new(),
            resources: boxcar::Vec::new(),
            distinct_count: AtomicU32::new(0),
            type_bodies: RwLock::default(),
            dialects: Vec::new(),
            ops: FxHashMap::default(),
            unsupported: Vec::new(),
            threading: true,
        };
        ctx.intern_constant_types();
        ctx.intern_constant_attrs();
        ctx.register(&builtin::DIALECT);
        ctx
    }

    /// Makes a dialect's ops, types and attributes known to the parser. Registering twice is harmless.
    pub fn register(&mut self, dialect: &'static Dialect) {
        if self.dialects.iter().all(|&known| !std::ptr::eq(known, dialect)) {
            self.dialects.push(dialect);
            self.ops.extend(dialect.all_ops().map(|def| (def.name, def)));
        }
    }

    /// Lists dialects and ops that MLIR has, so that the parser calls them unsupported and not misspelt. The names have
    /// white space between them, and `gpu.spgemm_*` stands for all that start so.
    #[doc(hidden)]
    pub fn list_unsupported(&mut self, names: &'static str) {
        self.unsupported.push(names);
    }

    pub(crate) fn is_listed_unsupported(&self, name: &str) -> bool {
        let mut listed = self.unsupported.iter().flat_map(|names| names.split_whitespace());
        listed.any(|known| known.strip_suffix('*').map_or(known == name, |start| name.starts_with(start)))
    }

    /// The registered dialects, in order of registration.
    pub fn dialects(&self) -> &[&'static Dialect] {
        &self.dialects
    }

    /// The registered dialect of this name, if there is one.
    pub fn dialect(&self, name: &str) -> Option<&'static Dialect> {
        self.dialects.iter().copied().find(|dialect| dialect.name == name)
    }

    /// The declaration of the op with this full name, such as `arith.addi`.
    pub fn op_def(&self, name: &str) -> Option<&'static OpDef> {
        self.ops.get(name).copied()
    }

    /// The declaration of a dialect's type, by its full name.
    pub fn type_def(&self, dialect: &str, mnemonic: &str) -> Option<&'static ParamDef> {
        self.dialects_named(dialect).flat_map(Dialect::all_types).find(|def| def.mnemonic() == mnemonic)
    }

    /// The declaration of a dialect's attribute, by its full name.
    pub fn attr_def(&self, dialect: &str, mnemonic: &str) -> Option<&'static ParamDef> {
        self.dialects_named(dialect).flat_map(Dialect::all_attrs).find(|def| def.mnemonic() == mnemonic)
    }

    fn dialects_named(&self, name: &str) -> impl Iterator<Item = &'static Dialect> {
        self.dialects.iter().copied().filter(move |dialect| dialect.name == name)
    }

    /// Whether large modules are verified, printed and transformed on several threads. The output is the same.
    pub fn threading(&self) -> bool {
        self.threading
    }

    /// Allows or forbids [threads](Self::threading). A new context allows them.
    pub fn set_threading(&mut self, enabled: bool) {
        self.threading = enabled;
    }

    pub(crate) fn has_distinct_attrs(&self) -> bool {
        self.distinct_count.load(Ordering::Relaxed) > 0
    }

    /// Gives a named type its contents after it has been made, which lets it refer to itself.
    /// Returns false if the type already has other contents.
    pub fn set_type_body(&self, ty: Type, body: Attr) -> bool {
        *self.type_bodies.write().unwrap_or_else(PoisonError::into_inner).entry(ty).or_insert(body) == body
    }

    /// The contents given with [`Self::set_type_body`].
    pub fn type_body(&self, ty: Type) -> Option<Attr> {
        self.type_bodies.read().unwrap_or_else(PoisonError::into_inner).get(&ty).copied()
    }
}
