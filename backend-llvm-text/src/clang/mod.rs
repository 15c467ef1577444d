//! Has clang compile a module for this machine, and loads the result; or for an object file.

mod find;
mod link;
mod object;
mod ptx;

pub use find::Clang;
pub use object::{compile_object, object_text};
pub use ptx::{PtxOptions, compile_ptx};
use rustc_hash::FxHashMap;
use terrace_dialect_llvm as llvm;
use terrace_ir::{Body, Context, Diagnostic, Name, Op, Result, symbol_name};

use crate::export::{Destination, ExportOptions, export_for, is_import, push_symbol, structors, top_level_ops};

/// The library's one visible symbol: an array of the addresses that the caller may ask for.
const TABLE: &str = "terrace.addresses";

/// How a module is compiled.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CompileOptions {
    /// From 0 to 3.
    pub opt_level: u8,
    /// The symbols that will be asked for. Only what they need is compiled. With `None`, everything is.
    pub entry_points: Option<Vec<String>>,
    /// None uses [`Clang::find`].
    pub clang: Option<Clang>,
}

impl Default for CompileOptions {
    fn default() -> Self {
        Self { opt_level: 2, entry_points: None, clang: None }
    }
}

/// A module's code and data in memory. Its addresses are good until it is dropped.
pub struct Library {
    addresses: FxHashMap<String, usize>,
    constructors: Vec<String>,
    destructors: Vec<String>,
    _loaded: libloading::Library,
}

impl Library {
    /// Compiles a verified module of the LLVM dialect. `resolve` supplies the address of each symbol that the module
    /// uses and does not define, and of the runtime's helpers.
    pub fn compile(
        ctx: &Context,
        module: &Body,
        options: &CompileOptions,
        resolve: &dyn Fn(&str) -> Option<*const u8>,
    ) -> Result<Self> {
        let (clang, ops) = (options.clang.clone().map_or_else(Clang::find, Ok)?, top_level_ops(module));
        let [constructors, destructors] = constructors_and_destructors(ctx, module, &ops);
        let defined = ops.iter().filter(|&&op| !is_import(ctx, module, op) && !module.is::<llvm::Comdat>(op));
        let is_entry = |name: &str| match &options.entry_points {
            Some(entries) => entries.iter().any(|entry| entry == name),
            None => !name.starts_with("llvm."),
        };
        let entries = defined.filter_map(|&op| symbol_name(ctx, module, op)).filter(|name| is_entry(name.as_str(ctx)));
        let roots: Vec<_> = entries.chain(constructors.iter().chain(&destructors).copied()).collect();

        let link::Linked { in_process, stubs } = link::link(ctx, module, &roots, resolve)?;
        let (mut text, settings) =
            (String::new(), ExportOptions { llvm_version: clang.version(), ..ExportOptions::default() });
        export_for(ctx, module, &settings, Destination::Host(&in_process), &mut text)?;
        text.push_str(&stubs);
        text.push_str(&format!("@{TABLE} = constant [{} x ptr] [ptr null", roots.len() + 1));
        for root in &roots {
            match in_process.addresses.get(root) {
                Some(address) => text.push_str(&format!(", ptr inttoptr (i64 {address} to ptr)")),
                None => {
                    text.push_str(", ptr ");
                    push_symbol(&mut text, '@', root.as_bytes(ctx));
                }
            }
        }
        text.push_str("]\n");

        let failed =
            |why| Diagnostic::error(module.loc(module.root()), format!("cannot compile for this machine: {why}"));
        let (loaded, addresses) = build_and_load(&clang, &text, options.opt_level, roots.len()).map_err(failed)?;
        let owned = |name: &Name| name.as_str(ctx).to_owned();
        Ok(Self {
            addresses: roots.iter().map(owned).zip(addresses).collect(),
            constructors: constructors.iter().map(owned).collect(),
            destructors: destructors.iter().map(owned).collect(),
            _loaded: loaded,
        })
    }

    /// The address of a function or a global that the module defines, if it is among the options' entry points.
    pub fn address(&self, name: &str) -> Option<*const u8> {
        self.addresses.get(name).map(|&address| address as *const u8)
    }

    /// The global constructors, in order. The caller runs them before any other function; they take and return nothing.
    pub fn constructors(&self) -> impl Iterator<Item = *const u8> {
        self.constructors.iter().filter_map(|name| self.address(name))
    }

    /// The global destructors, in order. The caller runs them last.
    pub fn destructors(&self) -> impl Iterator<Item = *const u8> {
        self.destructors.iter().filter_map(|name| self.address(name))
    }
}

/// The functions that run first and last, each in their order.
fn constructors_and_destructors(ctx: &Context, module: &Body, ops: &[Op]) -> [Vec<Name>; 2] {
    let lists = [structors::<llvm::GlobalCtors>(ctx, module, ops), structors::<llvm::GlobalDtors>(ctx, module, ops)];
    let [constructors, mut destructors] = lists.map(|mut entries| {
        entries.sort_by_key(|entry| entry.0);
        Vec::from_iter(entries.into_iter().map(|entry| entry.1))
    });
    destructors.reverse();
    [constructors, destructors]
}

/// x86's instructions for `bf16` flush subnormal numbers to zero, and LLVM uses them even to copy one.
const EXACT_BF16: [&str; 2] = ["-mno-avx512bf16", "-mno-avxneconvert"];

/// Returns the library, and the `count` addresses that follow the null at the start of its table.
#[allow(unsafe_code)]
fn build_and_load(
    clang: &Clang,
    text: &str,
    level: u8,
    count: usize,
) -> Result<(libloading::Library, Vec<usize>), String> {
    let mut flags =
        vec!["-shared", "-lm", if cfg!(target_arch = "aarch64") { "-mcpu=native" } else { "-march=native" }];
    flags.extend(EXACT_BF16.into_iter().filter(|_| cfg!(target_arch = "x86_64")));
    // A helper that nothing defines must fail here, and not end the process when it is first called.
    flags.extend((!cfg!(target_vendor = "apple")).then_some("-Wl,--no-undefined"));
    // SAFETY: the library has no initialisers, since the caller runs the program's constructors. Its table is an array
    // of `count + 1` pointers, which is copied while the library is loaded.
    clang.compile(text, level, &flags, |library| unsafe {
        let loaded = libloading::Library::new(library).map_err(|error| error.to_string())?;
        let table = *loaded.get::<*const usize>(TABLE.as_bytes()).map_err(|error| error.to_string())?;
        let addresses = std::slice::from_raw_parts(table.add(1), count).to_vec();
        Ok((loaded, addresses))
    })
}
