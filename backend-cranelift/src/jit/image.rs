//! Machine code for the host, placed in memory and linked.

use std::sync::Arc;

use cranelift_codegen::FinalizedRelocTarget;
use cranelift_codegen::isa::TargetIsa;
use cranelift_jit::{ArenaMemoryProvider, JITBuilder, JITModule};
use cranelift_module::{
    DataDescription, FuncOrDataId, Linkage, Module, ModuleReloc, ModuleRelocTarget, default_libcall_names,
};
use rustc_hash::FxHashMap;

use crate::data::Data;
use crate::machine::{CODE_ALIGNMENT, Code, target_name};

/// Room for rounding up to pages of any size, once for each kind of memory.
const ARENA_SLACK: usize = 1 << 20;

pub(crate) enum Piece<'a> {
    Code(&'a Code),
    Data(Data),
}

/// Code and data in memory. Dropping it frees them.
pub(crate) struct Image {
    module: Option<JITModule>,
    addresses: FxHashMap<String, usize>,
}

impl Image {
    /// Places the pieces in memory. `resolve` supplies the symbols that they use and do not define.
    pub fn link(
        isa: Arc<dyn TargetIsa>,
        mut pieces: Vec<(&str, Piece<'_>)>,
        resolve: &dyn Fn(&str) -> Option<*const u8>,
    ) -> Result<Self, String> {
        let room = |piece: &Piece<'_>| match piece {
            Piece::Code(code) => {
                code.0.code_buffer().len() + 32 * code.0.buffer.relocs().len() + CODE_ALIGNMENT as usize
            }
            Piece::Data(data) => data.size + 2 * data.alignment as usize,
        };
        // Cranelift's linker writes only whole addresses. The others are patched in afterwards.
        let mut patches = Vec::new();
        for (name, piece) in &mut pieces {
            if let Piece::Data(data) = piece {
                let irregular = data.pointers.iter().filter(|(_, address)| !address.is_plain());
                patches.extend(irregular.map(|(&position, address)| (*name, position, address.clone())));
                data.writable |= patches.last().is_some_and(|(owner, ..)| owner == name);
            }
        }
        // Calls reach only so far, so everything lies in one reservation. A change of kind may start a new page.
        pieces.sort_by_key(|(_, piece)| if let Piece::Data(data) = piece { 1 + u8::from(data.writable) } else { 0 });
        let total = pieces.iter().map(|(_, piece)| room(piece)).fold(ARENA_SLACK, usize::saturating_add);
        let arena = ArenaMemoryProvider::new_with_size(total)
            .map_err(|_| format!("{total} bytes of memory are not available"))?;

        let mut builder = JITBuilder::with_isa(isa, default_libcall_names());
        builder.memory_provider(Box::new(arena));
        let mut is_defined: FxHashMap<String, bool> = pieces.iter().map(|(name, _)| (name.to_string(), true)).collect();
        let mut imports = Vec::new();
        for (_, piece) in &pieces {
            let used: Vec<String> = match piece {
                Piece::Code(code) => {
                    code.0.buffer.relocs().iter().filter_map(|reloc| target_name(&reloc.target)).collect()
                }
                Piece::Data(data) => data.symbols().map(String::from).collect(),
            };
            for name in used {
                if !is_defined.contains_key(&name) {
                    builder
                        .symbol(&name, resolve(&name).ok_or_else(|| format!("nothing defines the symbol '{name}'"))?);
                    is_defined.insert(name.clone(), false);
                    imports.push(name);
                }
            }
        }

        let mut image = Self { module: None, addresses: FxHashMap::default() };
        let module = image.module.insert(JITModule::new(builder));
        let text = |error: cranelift_module::ModuleError| error.to_string();
        let mut ids = FxHashMap::default();
        for name in &imports {
            ids.insert(
                &name[..],
                FuncOrDataId::Data(module.declare_data(name, Linkage::Import, false, false).map_err(text)?),
            );
        }
        for (name, piece) in &pieces {
            let id = match piece {
                Piece::Code(_) => module.declare_anonymous_function(&module.make_signature()).map(FuncOrDataId::Func),
                Piece::Data(data) => module.declare_anonymous_data(data.writable, false).map(FuncOrDataId::Data),
            };
            ids.insert(name, id.map_err(text)?);
        }
        let names: Vec<&str> = pieces.iter().map(|(name, _)| *name).collect();
        for (name, piece) in pieces {
            match (piece, ids[name]) {
                (Piece::Code(Code(code)), FuncOrDataId::Func(id)) => {
                    let relocations = code.buffer.relocs().iter().map(|reloc| {
                        let name = match reloc.target {
                            FinalizedRelocTarget::Func(offset) => ModuleRelocTarget::FunctionOffset(id, offset),
                            _ => ids[&target_name(&reloc.target).unwrap_or_default()[..]].into(),
                        };
                        ModuleReloc { offset: reloc.offset, kind: reloc.kind, name, addend: reloc.addend }
                    });
                    module.define_function_bytes(
                        id,
                        CODE_ALIGNMENT,
                        code.code_buffer(),
                        &relocations.collect::<Vec<_>>(),
                    )
                }
                (Piece::Data(data), FuncOrDataId::Data(id)) => module.define_data(id, &describe(data, &ids)),
                _ => unreachable!("a piece was declared as what it is"),
            }
            .map_err(text)?;
        }
        module.finalize_definitions().map_err(text)?;
        let address_of = |name: &str| module.get_address(&ids[name].into()) as usize;
        for (owner, position, address) in patches {
            let distance = address_of(&address.symbol).wrapping_sub(address.origin.as_deref().map_or(0, address_of));
            let number = (distance as i64).wrapping_add(address.offset).to_le_bytes();
            #[allow(unsafe_code)]
            // SAFETY: the owner was made writable, the place lies within it, and no code has run yet.
            unsafe {
                ((address_of(owner) + position) as *mut u8).copy_from(number.as_ptr(), address.bytes);
            }
        }
        image.addresses = names.into_iter().map(|name| (name.into(), address_of(name))).collect();
        Ok(image)
    }

    pub fn address(&self, name: &str) -> Option<*const u8> {
        self.addresses.get(name).map(|&address| address as *const u8)
    }
}

fn describe(mut data: Data, ids: &FxHashMap<&str, FuncOrDataId>) -> DataDescription {
    let mut description = DataDescription::new();
    description.set_align(data.alignment);
    if data.bytes.is_empty() {
        description.define_zeroinit(data.size);
    } else {
        data.bytes.resize(data.size, 0);
        description.define(data.bytes.into());
    }
    for (position, address) in data.pointers.into_iter().filter(|(_, address)| address.is_plain()) {
        let symbol = description.import_global_value(ids[&address.symbol[..]].into());
        description.write_data_addr(position as u32, symbol, address.offset);
    }
    description
}

impl Drop for Image {
    #[allow(unsafe_code)]
    fn drop(&mut self) {
        if let Some(module) = self.module.take() {
            // SAFETY: using one of the image's addresses is itself unsafe, and whoever does keeps the image alive.
            unsafe { module.free_memory() };
        }
    }
}
