//! Numbers a program's types, functions and imports, and places its data.

use cranelift_codegen::ir::{self as clif, GlobalValueData, InstructionData, Opcode, Signature, types};
use rustc_hash::FxHashMap;
use terrace_ir::{Diagnostic, Loc, Result};
use wasm_encoder::{FuncType, ValType};

use crate::names;
use crate::program::{Definition, Program};
use crate::translate::Routine;

/// The imported globals that say where the loader has put the program's data, and its functions in the table.
pub(super) const MEMORY_BASE: u32 = 0;
pub(super) const TABLE_BASE: u32 = 1;
/// The imported addresses follow those two.
const FIRST_ADDRESS: u32 = 2;

/// The runtime's allocator gives no more at once.
const MOST_DATA: u64 = 2000 << 20;

pub(super) fn value_type(ty: clif::Type) -> ValType {
    match ty {
        types::I64 => ValType::I64,
        types::F32 => ValType::F32,
        types::F64 => ValType::F64,
        _ if ty.is_vector() => ValType::V128,
        _ => ValType::I32,
    }
}

pub(super) fn function_type(signature: &Signature) -> FuncType {
    let [inputs, results] =
        [&signature.params, &signature.returns].map(|all| all.iter().map(|one| value_type(one.value_type)));
    FuncType::new(inputs, results)
}

/// The function that stands in for the fused multiply-add that WebAssembly lacks.
pub(super) fn fma_helper(lane: clif::Type) -> (&'static str, FuncType) {
    (if lane == types::F32 { "fmaf" } else { "fma" }, FuncType::new([value_type(lane); 3], [value_type(lane)]))
}

/// An address: the value of a global, plus a constant.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub global: u32,
    pub offset: u32,
}

/// A function that the loader supplies, or the address of a function or a variable.
pub(super) struct External<'a> {
    pub name: &'a str,
    /// None for a variable.
    pub ty: Option<FuncType>,
    pub first_use: Loc,
}

#[derive(Default)]
pub(super) struct Symbols<'a> {
    pub types: Vec<FuncType>,
    pub called: Vec<External<'a>>,
    pub addressed: Vec<External<'a>>,
    /// The program's functions whose addresses are taken, in the order of their slots.
    pub table: Vec<&'a str>,
    pub data_bytes: u32,
    type_indices: FxHashMap<FuncType, u32>,
    /// The position among the program's functions, and the type.
    defined: FxHashMap<&'a str, (u32, u32)>,
    /// C lets a program call one function with several signatures, and each needs an import.
    called_indices: FxHashMap<(&'a str, u32), u32>,
    places: FxHashMap<&'a str, Place>,
}

impl<'a> Symbols<'a> {
    pub fn of(program: &'a Program<Routine>, module: Loc) -> Result<Self> {
        let mut this = Self::default();
        this.add_type(&FuncType::new([], []));
        for (name, definition) in &program.definitions {
            match definition {
                Definition::Function(routine) => {
                    let ty = this.add_type(&function_type(&routine.function.signature));
                    this.defined.insert(name, (this.defined.len() as u32, ty));
                }
                Definition::Data(data) => {
                    let start = u64::from(this.data_bytes).next_multiple_of(data.alignment.max(1));
                    let end = start + data.size.max(1) as u64;
                    if end > MOST_DATA {
                        let message = format!(
                            "with '{name}' the globals take {end} bytes, and WebAssembly has room for {MOST_DATA}"
                        );
                        return Err(Diagnostic::error(module, message));
                    }
                    this.places.insert(name, Place { global: MEMORY_BASE, offset: start as u32 });
                    this.data_bytes = end as u32;
                }
            }
        }
        let imports: FxHashMap<_, _> = program.imports.iter().map(|import| (&import.name[..], import)).collect();
        let mut addressed = Vec::new();
        for (_, definition) in &program.definitions {
            match definition {
                Definition::Function(routine) => this.add_uses(routine, &mut addressed)?,
                Definition::Data(data) => addressed.extend(data.symbols()),
            }
        }
        for name in addressed {
            this.places.entry(name).or_insert_with(|| match imports.get(name) {
                Some(import) => {
                    let ty = import.signature.as_ref().map(function_type);
                    this.addressed.push(External { name, ty, first_use: import.first_use });
                    Place { global: FIRST_ADDRESS + this.addressed.len() as u32 - 1, offset: 0 }
                }
                None => {
                    this.table.push(name);
                    Place { global: TABLE_BASE, offset: this.table.len() as u32 - 1 }
                }
            });
        }
        Ok(this)
    }

    fn add_type(&mut self, ty: &FuncType) -> u32 {
        *self.type_indices.entry(ty.clone()).or_insert_with(|| {
            self.types.push(ty.clone());
            self.types.len() as u32 - 1
        })
    }

    fn add_uses(&mut self, routine: &'a Routine, addressed: &mut Vec<&'a str>) -> Result<()> {
        let (function, dfg) = (&routine.function, &routine.function.dfg);
        for inst in function.layout.blocks().flat_map(|block| function.layout.block_insts(block)) {
            let (name, ty) = match dfg.insts[inst] {
                InstructionData::Call { func_ref, .. } => callee(function, func_ref),
                InstructionData::Ternary { opcode: Opcode::Fma, .. } => fma_helper(dfg.ctrl_typevar(inst).lane_type()),
                InstructionData::CallIndirect { sig_ref, .. } => {
                    self.add_type(&function_type(&dfg.signatures[sig_ref]));
                    continue;
                }
                InstructionData::UnaryGlobalValue { global_value, .. } => {
                    addressed.push(symbol(function, global_value));
                    continue;
                }
                _ => continue,
            };
            let (index, first_use) = (self.add_type(&ty), routine.place(function.srcloc(inst)));
            match self.defined.get(name) {
                Some(&(_, own)) if own == index => {}
                Some(_) => {
                    let message =
                        format!("this calls '{name}' with other types than it has, which WebAssembly forbids");
                    return Err(Diagnostic::error(first_use, message));
                }
                None => {
                    self.called_indices.entry((name, index)).or_insert_with(|| {
                        self.called.push(External { name, ty: Some(ty), first_use });
                        self.called.len() as u32 - 1
                    });
                }
            }
        }
        Ok(())
    }

    pub fn type_index(&self, ty: &FuncType) -> u32 {
        self.type_indices[ty]
    }

    /// The index of a function that the program defines.
    pub fn defined(&self, name: &str) -> Option<u32> {
        self.defined.get(name).map(|&(position, _)| self.called.len() as u32 + position)
    }

    pub fn callee(&self, (name, ty): (&str, FuncType)) -> u32 {
        self.defined(name).unwrap_or_else(|| self.called_indices[&(name, self.type_index(&ty))])
    }

    pub fn place(&self, name: &str) -> Place {
        self.places[name]
    }

    /// The global that holds the lowest address of the stack that is in use.
    pub fn stack_pointer(&self) -> u32 {
        FIRST_ADDRESS + self.addressed.len() as u32
    }

    /// The global that tells the loader why the program trapped.
    pub fn trap_cause(&self) -> u32 {
        self.stack_pointer() + 1
    }

    /// The stack lies after the data, and grows down to this offset.
    pub fn stack_limit(&self) -> u32 {
        self.data_bytes.next_multiple_of(16)
    }
}

pub(super) fn callee(function: &clif::Function, callee: clif::FuncRef) -> (&str, FuncType) {
    let callee = &function.dfg.ext_funcs[callee];
    (
        names::symbol(&callee.name).expect("callees have names"),
        function_type(&function.dfg.signatures[callee.signature]),
    )
}

pub(super) fn symbol(function: &clif::Function, value: clif::GlobalValue) -> &str {
    match &function.global_values[value] {
        GlobalValueData::Symbol { name, .. } => names::symbol(name).expect("symbols have names"),
        _ => unreachable!("the translation makes no other global value"),
    }
}
