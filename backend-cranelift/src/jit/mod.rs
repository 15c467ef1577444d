//! Compiles a module for this machine, into this process.

pub(crate) mod image;

use rustc_hash::FxHashMap;
use terrace_dialect_llvm::linking::undefined_symbol;
use terrace_ir::{Body, Context, Diagnostic, Loc, Result};

use crate::Options;
use crate::machine::{Code, Places, host_isa, target};
use crate::program::{Definition, Program};
use image::{Image, Piece};

/// A module's code and data in memory. Its addresses are good until it is dropped.
pub struct Jit {
    image: Image,
    aliases: FxHashMap<String, usize>,
    constructors: Vec<String>,
    destructors: Vec<String>,
    /// For each function, its address and its places.
    places: Vec<(usize, Places)>,
}

impl Jit {
    /// Compiles a verified module of the LLVM dialect. `resolve` supplies the address of each symbol that the module
    /// uses and does not define, and of the runtime's helpers.
    pub fn compile(
        ctx: &Context,
        module: &Body,
        options: &Options,
        resolve: &dyn Fn(&str) -> Option<*const u8>,
    ) -> Result<Self> {
        let failed = |why: String| {
            Diagnostic::error(module.loc(module.root()), format!("cannot compile for this machine: {why}"))
        };
        let isa = host_isa().map_err(failed)?;
        let program = Program::build(ctx, module, options, target(&*isa), |routine| Code::of_routine(routine, &*isa))?;

        let mut resolved = FxHashMap::default();
        for import in &program.imports {
            let Some(address) = resolve(&import.name).or(import.weak.then(std::ptr::null)) else {
                return Err(undefined_symbol(&import.name, import.first_use));
            };
            resolved.insert(&import.name[..], address);
        }

        let (names, mut definitions): (Vec<String>, Vec<_>) = program.definitions.into_iter().unzip();
        let pieces = names.iter().zip(&mut definitions).map(|(name, definition)| match definition {
            Definition::Function((code, _)) => (&name[..], Piece::Code(code)),
            Definition::Data(data) => (&name[..], Piece::Data(std::mem::take(data))),
        });
        let lookup = |name: &str| resolved.get(name).copied().or_else(|| resolve(name));
        let image = Image::link(isa, pieces.collect(), &lookup).map_err(failed)?;

        let aliases = program.aliases.into_iter().filter_map(|(name, to)| {
            Some((name, image.address(&to.symbol)?.wrapping_offset(to.offset as isize) as usize))
        });
        let places = names.iter().zip(definitions).filter_map(|(name, definition)| match definition {
            Definition::Function((_, places)) => Some((image.address(name)? as usize, places)),
            Definition::Data(_) => None,
        });
        let (aliases, places) = (aliases.collect(), places.collect());
        Ok(Self { image, aliases, constructors: program.constructors, destructors: program.destructors, places })
    }

    /// The address of a function or a global that the module defines, if it is among the options' entry points.
    pub fn address(&self, name: &str) -> Option<*const u8> {
        self.image.address(name).or_else(|| self.aliases.get(name).map(|&address| address as *const u8))
    }

    /// The global constructors, in order. The caller runs them before any other function; they take and return nothing.
    pub fn constructors(&self) -> impl Iterator<Item = *const u8> {
        self.constructors.iter().filter_map(|name| self.address(name))
    }

    /// The global destructors, in order. The caller runs them last.
    pub fn destructors(&self) -> impl Iterator<Item = *const u8> {
        self.destructors.iter().filter_map(|name| self.address(name))
    }

    /// The op that an instruction came from, such as one that faulted. For an inlined op, that is the call.
    pub fn location_of(&self, instruction: usize) -> Option<Loc> {
        self.places.iter().find_map(|(start, places)| {
            let offset = instruction.checked_sub(*start)?;
            places.iter().find(|&&(end, _)| offset < end as usize).map(|&(_, place)| place)
        })
    }
}
