//! Lays code and data out in an ELF object, with the stubs through which it reaches the runtime.

use cranelift_codegen::FinalizedRelocTarget;
use cranelift_codegen::binemit::Reloc;
use object::write::{self, Relocation, SectionId, StandardSection, Symbol, SymbolId, SymbolSection};
use object::{
    BinaryFormat, Endianness, RelocationFlags, SectionFlags, SectionKind, SymbolFlags, SymbolKind, SymbolScope, elf,
};
use rustc_hash::{FxHashMap, FxHashSet};
use terrace_dialect_llvm::linking::{Architecture, BIND, BIND_SECTION, Export, Object, Origin, Plan};

use crate::data::{Address, Data};
use crate::machine::{CODE_ALIGNMENT, Code, Places, target_name};
use crate::program::{Definition, Program};

/// A section, and an offset in it.
type Place = (SectionId, u64);

/// Instructions, and for each operand that the linker fills in its offset, its kind of relocation and its addend.
type Template = (&'static [u32], &'static [(u64, u32, i64)]);

/// What differs between the architectures.
struct Machine {
    architecture: object::Architecture,
    /// The relocations of an address, and of a distance of four and of eight bytes.
    absolute: u32,
    relative: [u32; 2],
    /// Jumps to the address in a slot.
    stub: Template,
    /// Puts an address in the first argument's register.
    pass_address: Template,
    jump: Template,
}

const X86_64: Machine = Machine {
    architecture: object::Architecture::X86_64,
    absolute: elf::R_X86_64_64,
    relative: [elf::R_X86_64_PC32, elf::R_X86_64_PC64],
    // jmp [rip + slot]
    stub: (&[0x0000_25FF, 0xCCCC_0000], &[(2, elf::R_X86_64_PC32, -4)]),
    // lea rdi, [rip + address]; nop
    pass_address: (&[0x003D_8D48, 0x9000_0000], &[(3, elf::R_X86_64_PC32, -4)]),
    jump: (&[0x0000_00E9, 0xCCCC_CC00], &[(1, elf::R_X86_64_PLT32, -4)]),
};

const AARCH64: Machine = Machine {
    architecture: object::Architecture::Aarch64,
    absolute: elf::R_AARCH64_ABS64,
    relative: [elf::R_AARCH64_PREL32, elf::R_AARCH64_PREL64],
    // adrp x16, slot; ldr x16, [x16, slot]; br x16
    stub: (
        &[0x9000_0010, 0xF940_0210, 0xD61F_0200],
        &[(0, elf::R_AARCH64_ADR_PREL_PG_HI21, 0), (4, elf::R_AARCH64_LDST64_ABS_LO12_NC, 0)],
    ),
    // adrp x0, address; add x0, x0, address
    pass_address: (
        &[0x9000_0000, 0x9100_0000],
        &[(0, elf::R_AARCH64_ADR_PREL_PG_HI21, 0), (4, elf::R_AARCH64_ADD_ABS_LO12_NC, 0)],
    ),
    jump: (&[0x1400_0000], &[(0, elf::R_AARCH64_JUMP26, 0)]),
};

/// The runtime's function of this name, which is all that a call of `printf` would need the runtime for:
/// `movhlps xmm8, xmm7; movq r11, xmm8; mov eax, 8; jmp r11`.
const CALL_VARIADIC: (&str, &[u8]) =
    ("terrace_call_variadic", b"\x44\x0F\x12\xC7\x66\x4D\x0F\x7E\xC3\xB8\x08\x00\x00\x00\x41\xFF\xE3");

fn relocation_type(kind: Reloc, machine: &Machine) -> Result<u32, String> {
    Ok(match kind {
        Reloc::Abs8 => machine.absolute,
        Reloc::X86PCRel4 => elf::R_X86_64_PC32,
        Reloc::X86CallPCRel4 | Reloc::X86CallPLTRel4 => elf::R_X86_64_PLT32,
        Reloc::X86GOTPCRel4 => elf::R_X86_64_GOTPCREL,
        Reloc::Arm64Call => elf::R_AARCH64_CALL26,
        Reloc::Aarch64AdrGotPage21 => elf::R_AARCH64_ADR_GOT_PAGE,
        Reloc::Aarch64Ld64GotLo12Nc => elf::R_AARCH64_LD64_GOT_LO12_NC,
        Reloc::Aarch64AdrPrelPgHi21 => elf::R_AARCH64_ADR_PREL_PG_HI21,
        Reloc::Aarch64AddAbsLo12Nc => elf::R_AARCH64_ADD_ABS_LO12_NC,
        _ => return Err(format!("the code has a relocation of the kind {kind}")),
    })
}

pub(super) struct Elf<'a> {
    file: write::Object<'static>,
    plan: &'a Plan<'a>,
    machine: &'static Machine,
    text: SectionId,
    symbols: FxHashMap<String, SymbolId>,
    weak_imports: FxHashSet<&'a str>,
    /// The table that the stubs jump through, with its length, once there is a stub.
    slots: Option<(SectionId, u64)>,
}

impl<'a> Elf<'a> {
    pub fn write(
        plan: &'a Plan<'a>,
        program: &'a Program<(Code, Places)>,
        exports: &FxHashMap<String, Export>,
    ) -> Result<Object, String> {
        let machine = if plan.architecture == Architecture::X86_64 { &X86_64 } else { &AARCH64 };
        let mut file = write::Object::new(BinaryFormat::Elf, machine.architecture, Endianness::Little);
        let text = file.section_id(StandardSection::Text);
        // Without this section, the linker makes the stack executable.
        file.add_section(Vec::new(), b".note.GNU-stack".into(), SectionKind::Other);
        let weak_imports = program.imports.iter().filter(|import| import.weak).map(|import| &import.name[..]).collect();
        let mut elf = Self { file, plan, machine, text, symbols: FxHashMap::default(), weak_imports, slots: None };

        let (mut starts, mut places) = (Vec::new(), Vec::new());
        for (name, definition) in &program.definitions {
            let (start, size) = match definition {
                Definition::Function((code, own)) => {
                    let start = elf.file.append_section_data(text, code.0.code_buffer(), CODE_ALIGNMENT);
                    places.extend(own.iter().map(|&(end, loc)| (start + u64::from(end), loc)));
                    ((text, start), code.0.code_buffer().len())
                }
                Definition::Data(data) => (elf.place(data), data.size),
            };
            elf.define(name, start, size as u64, exports.get(name).copied())?;
            starts.push(start);
        }
        for (name, Address { symbol, offset, .. }) in &program.aliases {
            let (section, start) =
                elf.place_of(symbol).ok_or(format!("the alias '{name}' names a library's symbol"))?;
            elf.define(name, (section, start.wrapping_add_signed(*offset)), 0, exports.get(name).copied())?;
        }
        for ((name, definition), (section, start)) in program.definitions.iter().zip(starts) {
            match definition {
                Definition::Function((code, _)) => elf.link_code(name, code, start)?,
                Definition::Data(data) => {
                    for (&position, address) in &data.pointers {
                        elf.link_address((section, start + position as u64), address)
                            .map_err(|why| format!("'{name}' {why}"))?;
                    }
                }
            }
        }
        elf.call_list(".init_array", elf::SHT_INIT_ARRAY, program.constructors.iter().map(String::as_str))?;
        // The system runs these backwards.
        elf.call_list(".fini_array", elf::SHT_FINI_ARRAY, program.destructors.iter().rev().map(String::as_str))?;
        elf.bind_stubs()?;
        let bytes = elf.file.write().map_err(|error| error.to_string())?;
        Ok(Object { bytes, needs_runtime: elf.slots.is_some(), places })
    }

    fn place(&mut self, data: &Data) -> Place {
        let size = data.size.max(1);
        let kind = match (data.writable, data.pointers.is_empty()) {
            (true, true) if data.bytes.is_empty() => StandardSection::UninitializedData,
            (true, _) => StandardSection::Data,
            // One section for all constants lets a table hold the distance between any two.
            (false, _) => StandardSection::ReadOnlyDataWithRel,
        };
        let id = self.file.section_id(kind);
        let section = self.file.section_mut(id);
        if section.is_bss() {
            return (id, section.append_bss(size as u64, data.alignment));
        }
        let start = section.append_data(&data.bytes, data.alignment);
        section.append_data(&vec![0; size.saturating_sub(data.bytes.len())], 1);
        (id, start)
    }

    fn place_of(&self, name: &str) -> Option<Place> {
        let symbol = self.file.symbol(*self.symbols.get(name)?);
        Some((symbol.section.id()?, symbol.value))
    }

    fn add_symbol(&mut self, name: &str, mut symbol: Symbol) -> Result<SymbolId, String> {
        if !symbol.is_local() && (name.is_empty() || name.contains('\0')) {
            return Err(format!("the name {name:?} is empty or has a zero byte"));
        }
        symbol.name = name.replace('\0', "").into();
        let id = self.file.add_symbol(symbol);
        self.symbols.insert(name.into(), id);
        Ok(id)
    }

    fn define(&mut self, name: &str, place: Place, size: u64, export: Option<Export>) -> Result<SymbolId, String> {
        let symbol = Symbol {
            name: Vec::new(),
            value: place.1,
            size,
            kind: if place.0 == self.text { SymbolKind::Text } else { SymbolKind::Data },
            scope: match export {
                None => SymbolScope::Compilation,
                Some(Export { hidden: true, .. }) => SymbolScope::Linkage,
                Some(_) => SymbolScope::Dynamic,
            },
            weak: export.is_some_and(|export| export.weak),
            section: SymbolSection::Section(place.0),
            flags: SymbolFlags::None,
        };
        self.add_symbol(name, symbol)
    }

    /// The symbol of this name. One that is not defined gets a stub, or is left to the linker.
    fn symbol(&mut self, name: &str) -> Result<SymbolId, String> {
        if let Some(&id) = self.symbols.get(name) {
            return Ok(id);
        }
        if name == CALL_VARIADIC.0 && self.plan.architecture == Architecture::X86_64 {
            let start = self.file.append_section_data(self.text, CALL_VARIADIC.1, 4);
            return self.define(name, (self.text, start), CALL_VARIADIC.1.len() as u64, None);
        }
        match (self.plan.origin)(name) {
            Origin::Runtime => self.stub(name, None),
            Origin::RuntimeUnlessDefined => self.stub(name, Some(Export { weak: true, hidden: true })),
            Origin::Linker | Origin::Nowhere => {
                let symbol = Symbol {
                    name: Vec::new(),
                    value: 0,
                    size: 0,
                    kind: SymbolKind::Unknown,
                    scope: SymbolScope::Dynamic,
                    weak: self.weak_imports.contains(name),
                    section: SymbolSection::Undefined,
                    flags: SymbolFlags::None,
                };
                self.add_symbol(name, symbol)
            }
        }
    }

    fn relocate(&mut self, place: Place, r_type: u32, symbol: SymbolId, addend: i64) -> Result<(), String> {
        let relocation = Relocation { offset: place.1, symbol, addend, flags: RelocationFlags::Elf { r_type } };
        self.file.add_relocation(place.0, relocation).map_err(|error| error.to_string())
    }

    fn link_code(&mut self, name: &str, code: &Code, start: u64) -> Result<(), String> {
        for reloc in code.0.buffer.relocs() {
            let inside = if let FinalizedRelocTarget::Func(offset) = reloc.target { offset.into() } else { 0i64 };
            let symbol = self.symbol(target_name(&reloc.target).as_deref().unwrap_or(name))?;
            let place = (self.text, start + u64::from(reloc.offset));
            self.relocate(place, relocation_type(reloc.kind, self.machine)?, symbol, reloc.addend + inside)?;
        }
        Ok(())
    }

    fn link_address(&mut self, place: Place, address: &Address) -> Result<(), String> {
        let symbol = self.symbol(&address.symbol)?;
        if address.is_plain() {
            return self.relocate(place, self.machine.absolute, symbol, address.offset);
        }
        let origin = address.origin.as_deref().and_then(|origin| self.place_of(origin));
        match (self.place_of(&address.symbol), origin, address.bytes) {
            (Some(target), Some(origin), bytes) if target.0 == origin.0 => {
                let distance = target.1.wrapping_sub(origin.1).wrapping_add_signed(address.offset);
                let data = &mut self.file.section_mut(place.0).data_mut()[place.1 as usize..];
                data[..bytes].copy_from_slice(&distance.to_le_bytes()[..bytes]);
                Ok(())
            }
            (_, Some(origin), bytes @ (4 | 8)) if origin.0 == place.0 => {
                let addend = address.offset.wrapping_add(place.1.wrapping_sub(origin.1) as i64);
                self.relocate(place, self.machine.relative[bytes / 8], symbol, addend)
            }
            _ => Err(format!(
                "holds a part of the address of '{}', or a distance to it, that a linker cannot work out",
                address.symbol
            )),
        }
    }

    fn append_pointer(&mut self, section: SectionId, symbol: SymbolId, addend: i64) -> Result<(), String> {
        let offset = self.file.append_section_data(section, &[0; 8], 8);
        self.relocate((section, offset), self.machine.absolute, symbol, addend)
    }

    /// Adds a section of functions that the system calls.
    fn call_list<'n>(
        &mut self,
        section: &str,
        kind: u32,
        mut functions: impl ExactSizeIterator<Item = &'n str>,
    ) -> Result<(), String> {
        if functions.len() == 0 {
            return Ok(());
        }
        let section = self.file.add_section(Vec::new(), section.into(), SectionKind::Elf(kind));
        self.file.section_mut(section).flags = SectionFlags::Elf { sh_flags: (elf::SHF_ALLOC | elf::SHF_WRITE).into() };
        functions.try_for_each(|name| self.symbol(name).and_then(|symbol| self.append_pointer(section, symbol, 0)))
    }

    /// Appends instructions whose operand is `symbol` plus `offset`.
    fn append_code(&mut self, (words, operands): Template, symbol: SymbolId, offset: i64) -> Result<Place, String> {
        let bytes: Vec<u8> = words.iter().copied().flat_map(u32::to_le_bytes).collect();
        let start = self.file.append_section_data(self.text, &bytes, 4);
        for &(position, r_type, addend) in operands {
            self.relocate((self.text, start + position), r_type, symbol, offset + addend)?;
        }
        Ok((self.text, start))
    }

    fn stub(&mut self, name: &str, export: Option<Export>) -> Result<SymbolId, String> {
        let new_table = || (self.file.add_section(Vec::new(), b".data.terrace".into(), SectionKind::Data), 0);
        let (slots, count) = self.slots.unwrap_or_else(new_table);
        self.slots = Some((slots, count + 1));
        let names = self.file.section_id(StandardSection::ReadOnlyData);
        let text = self.file.append_section_data(names, format!("{name}\0").as_bytes(), 1);
        let [names, table] = [names, slots].map(|section| self.file.section_symbol(section));
        self.append_pointer(slots, names, text as i64)?;
        let start = self.append_code(self.machine.stub, table, 8 * count as i64)?;
        self.define(name, start, 4 * self.machine.stub.0.len() as u64, export)
    }

    /// Ends the stubs' table, and adds the initialiser that has the runtime fill it in.
    fn bind_stubs(&mut self) -> Result<(), String> {
        const INITIALISER: &str = "terrace.bind_stubs";
        let Some((slots, _)) = self.slots else { return Ok(()) };
        self.file.append_section_data(slots, &[0; 8], 8);
        let (table, bind) = (self.file.section_symbol(slots), self.symbol(BIND)?);
        let start = self.append_code(self.machine.pass_address, table, 0)?;
        self.append_code(self.machine.jump, bind, 0)?;
        self.define(INITIALISER, start, 0, None)?;
        self.call_list(BIND_SECTION, elf::SHT_INIT_ARRAY, [INITIALISER].into_iter())
    }
}
