//! What the back ends agree on when they write a module as an object file, so that one linker command serves both.
//!
//! The runtime finds its functions by name, and has no symbols for them. So an object defines a stub for each one that
//! it uses, which jumps through a slot in a table. The table starts as the functions' names and ends with null, and an
//! initialiser passes it to [`BIND`], which replaces the names with addresses.

use terrace_ir::{Body, Context, Diagnostic, Loc, Op};

use crate::{Linkage, Visibility, linkage_of};

/// The runtime's function that fills in the table of an object's stubs.
pub const BIND: &str = "terrace_bind";

/// The section of the initialiser that calls [`BIND`], which runs before any other.
pub const BIND_SECTION: &str = ".init_array.0";

/// The one symbol that the object of a whole program exports. It is an array of pointers: the start of the code that
/// [`Object::places`] describes, the entry point, the constructors, null, the destructors and null.
pub const PROGRAM: &str = "terrace.program";

/// A processor that objects can be made for. They are position-independent ELF files for Linux.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Architecture {
    /// 64-bit x86, with the System V ABI.
    X86_64,
    /// 64-bit Arm.
    Aarch64,
}

impl Architecture {
    /// The target's name, as clang and Cranelift take it.
    pub fn triple(self) -> &'static str {
        match self {
            Self::X86_64 => "x86_64-unknown-linux-gnu",
            Self::Aarch64 => "aarch64-unknown-linux-gnu",
        }
    }
}

/// Where a symbol comes from that a module uses and does not define.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// The runtime, through a stub that only this object sees.
    Runtime,
    /// The runtime, through a weak stub: another object's definition wins.
    RuntimeUnlessDefined,
    /// Whatever else is linked, such as the C library.
    Linker,
    /// Using it is an error, unless it is weak.
    Nowhere,
}

/// What object to make of a module.
#[derive(Clone, Copy)]
pub struct Plan<'a> {
    /// The processor that is to run it.
    pub architecture: Architecture,
    /// A processor's name, or `native`. None is the architecture's baseline.
    pub cpu: Option<&'a str>,
    /// From 0 to 3.
    pub opt_level: u8,
    /// The entry point of a whole program, which exports [`PROGRAM`]. None makes a library, which exports what
    /// [`export_of`] says, and whose constructors the system runs.
    pub entry: Option<&'a str>,
    /// Says who defines a symbol that the module only declares.
    pub origin: &'a dyn Fn(&str) -> Origin,
}

/// An object file.
pub struct Object {
    /// Its content.
    pub bytes: Vec<u8>,
    /// Whether it calls [`BIND`].
    pub needs_runtime: bool,
    /// Where each run of instructions ends, in order, and what it came from. A back end may not know.
    pub places: Vec<(u64, Loc)>,
}

/// How other objects see a definition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Export {
    /// Another definition may replace it.
    pub weak: bool,
    /// A shared library does not export it.
    pub hidden: bool,
}

/// How a library exports the symbol that this op defines, in any dialect; None if it is the module's own.
pub fn export_of(ctx: &Context, module: &Body, definition: Op) -> Option<Export> {
    let weak = match linkage_of(ctx, module, definition).unwrap_or(Linkage::External) {
        Linkage::External => false,
        Linkage::Weak | Linkage::WeakOdr | Linkage::Linkonce | Linkage::LinkonceOdr | Linkage::Common => true,
        _ => return None,
    };
    let attr = |name| module.attr(ctx, definition, name);
    let hidden = attr("visibility_").and_then(|number| number.as_i64(ctx)) == Some(Visibility::Hidden as i64);
    let is_public = attr("sym_visibility").and_then(|name| name.as_name(ctx)).is_none_or(|n| n.as_str(ctx) == "public");
    is_public.then_some(Export { weak, hidden })
}

/// The error for a use of a symbol that nothing defines.
pub fn undefined_symbol(name: &str, used_at: Loc) -> Diagnostic {
    Diagnostic::error(used_at, format!("'{name}' is used here, but neither the program nor a library defines it"))
        .with_help("name its library with '-shared-libs'")
}
