//! Writes a module as WebAssembly that imports the runtime's memory, table and functions.
//!
//! The custom section `terrace.link` tells the loader the rest, in JSON; `www/src/runtime/format.ts` lists its fields.

mod control;
mod function;
mod memory;
mod scalar;
mod structure;
mod symbols;
mod vector;
mod wide;

use cranelift_codegen::isa::CallConv;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Value as Json, json};
use terrace_ir::{Body, Context, Loc, Result, parallel};
use wasm_encoder::Instruction::*;
use wasm_encoder::{self as wasm, ConstExpr, EntityType, ExportKind, GlobalType, Section, ValType};

use self::function::Code;
use self::symbols::{External, MEMORY_BASE, Symbols, TABLE_BASE, function_type};
use crate::Options;
use crate::abi::{Family, Target};
use crate::data::Data;
use crate::program::{Definition, Program};
use crate::translate::Routine;

/// It changes whenever a loader of the last version would misread a module.
const FORMAT_VERSION: u32 = 1;
const STACK_BYTES: u32 = 16 << 20;
const TARGET: Target = Target { call_conv: CallConv::SystemV, family: Family::Wasm, has_fma: false };

/// The text of the optimised functions that [`compile_wasm`] would translate.
pub fn wasm_clif_text(ctx: &Context, module: &Body, options: &Options) -> Result<String> {
    Ok(Program::build(ctx, module, options, TARGET, |routine| Ok(routine.function.to_string()))?.text())
}

/// Compiles a verified module of the LLVM dialect to WebAssembly, which exports the options' entry points. The
/// `interface` is for the loader, and goes in a custom section as it is.
pub fn compile_wasm(ctx: &Context, module: &Body, options: &Options, interface: &str) -> Result<Vec<u8>> {
    let program = Program::build(ctx, module, options, TARGET, |mut routine| {
        routine.function.dfg.resolve_all_aliases();
        wide::split_comparisons(&mut routine.function);
        Ok(routine)
    })?;
    let symbols = Symbols::of(&program, module.loc(module.root()))?;
    let (mut routines, mut data) = (Vec::new(), Vec::new());
    for (name, definition) in &program.definitions {
        match definition {
            Definition::Function(routine) => routines.push((&name[..], routine)),
            Definition::Data(contents) => data.push((symbols.place(name).offset, contents)),
        }
    }
    let codes =
        parallel::map(ctx, module.weight(), routines.clone(), |(_, routine)| function::encode(routine, &symbols));
    let codes = codes.into_iter().collect::<Result<Vec<Code>>>()?;

    let mut bytes = wasm::Module::new().finish();
    declare(&symbols, &routines, &mut bytes);
    exports(&program, &symbols, options).append_to(&mut bytes);
    let start = (symbols.called.len() + routines.len()) as u32;
    wasm::StartSection { function_index: start }.append_to(&mut bytes);
    let slots = Vec::from_iter(symbols.table.iter().filter_map(|name| symbols.defined(name)));
    let mut elements = wasm::ElementSection::new();
    elements.active(None, &ConstExpr::global_get(TABLE_BASE), wasm::Elements::Functions(slots.into()));
    elements.append_to(&mut bytes);

    let (initializer, segments) = initializer(&symbols, &data);
    wasm::DataCountSection { count: segments.len() }.append_to(&mut bytes);
    let (mut section, mut places) = (wasm::CodeSection::new(), Vec::new());
    for code in &codes {
        let start = section.raw(&code.bytes).byte_len() - code.bytes.len();
        places.extend(code.places.iter().map(|&(offset, place)| (start + offset, place)));
    }
    section.function(&initializer).append_to(&mut bytes);
    places.iter_mut().for_each(|(offset, _)| *offset += bytes.len() - section.byte_len());
    segments.append_to(&mut bytes);

    let (mut names, mut functions) = (wasm::NameSection::new(), wasm::NameMap::new());
    routines.iter().zip(symbols.called.len() as u32..).for_each(|((name, _), index)| functions.append(index, name));
    // The loader finds the program's frames in a stack trace by this name.
    names.module("terrace_program");
    names.functions(&functions);
    names.append_to(&mut bytes);
    let link = describe(ctx, &program, &symbols, &places).to_string();
    for (name, text) in [("terrace.link", &link[..]), ("terrace.interface", interface)] {
        wasm::CustomSection { name: name.into(), data: text.as_bytes().into() }.append_to(&mut bytes);
    }
    Ok(bytes)
}

/// The sections of types, imports, functions and globals.
fn declare(symbols: &Symbols<'_>, routines: &[(&str, &Routine)], bytes: &mut Vec<u8>) {
    let mut types = wasm::TypeSection::new();
    symbols.types.iter().for_each(|ty| types.ty().func_type(ty));
    types.append_to(bytes);

    let global = |val_type, mutable| GlobalType { val_type, mutable, shared: false };
    let memory = wasm::MemoryType { minimum: 17, maximum: None, memory64: false, shared: false, page_size_log2: None };
    let table = wasm::TableType {
        element_type: wasm::RefType::FUNCREF,
        table64: false,
        minimum: 0,
        maximum: None,
        shared: false,
    };
    let mut imports = wasm::ImportSection::new();
    imports.import("terrace", "memory", memory).import("terrace", "table", table);
    for name in ["memory_base", "table_base"] {
        imports.import("terrace", name, global(ValType::I32, false));
    }
    for (index, external) in symbols.addressed.iter().enumerate() {
        imports.import("addresses", &format!("{index}:{}", external.name), global(ValType::I32, false));
    }
    for (index, external) in symbols.called.iter().enumerate() {
        let ty = symbols.type_index(external.ty.as_ref().expect("what is called has a type"));
        imports.import("functions", &format!("{index}:{}", external.name), EntityType::Function(ty));
    }
    imports.append_to(bytes);

    let mut functions = wasm::FunctionSection::new();
    for (_, routine) in routines {
        functions.function(symbols.type_index(&function_type(&routine.function.signature)));
    }
    functions.function(symbols.type_index(&wasm::FuncType::new([], []))).append_to(bytes);

    let mut globals = wasm::GlobalSection::new();
    globals.global(global(ValType::I32, true), &ConstExpr::i32_const(0));
    globals.global(global(ValType::I64, true), &ConstExpr::i64_const(memory::PLAIN_TRAP)).append_to(bytes);
}

fn exports(program: &Program<Routine>, symbols: &Symbols<'_>, options: &Options) -> wasm::ExportSection {
    let all = Vec::from_iter(program.definitions.iter().map(|(name, _)| name.clone()));
    let named =
        options.entry_points.as_ref().unwrap_or(&all).iter().chain(&program.constructors).chain(&program.destructors);
    let aliases = program.aliases.iter().filter(|(_, to)| to.offset == 0).map(|(name, to)| (name, &to.symbol));
    let (mut exports, mut seen) = (wasm::ExportSection::new(), FxHashSet::default());
    for (name, function) in named.map(|name| (name, name)).chain(aliases) {
        if let Some(index) = symbols.defined(function).filter(|_| seen.insert(name)) {
            // As in the IR, and so that no function's name is that of the global below.
            exports.export(&format!("@{name}"), ExportKind::Func, index);
        }
    }
    exports.export("trap_cause", ExportKind::Global, symbols.trap_cause());
    exports
}

/// The start function, which sets the stack pointer and fills in the data; and the segments that it copies. The loader
/// supplies zeroed memory.
fn initializer(symbols: &Symbols<'_>, data: &[(u32, &Data)]) -> (wasm::Function, wasm::DataSection) {
    let (mut function, mut segments) = (wasm::Function::new([]), wasm::DataSection::new());
    let mut emit = |ops: &[function::Op]| ops.iter().for_each(|op| _ = function.instruction(op));
    let address = |offset: u32| [GlobalGet(MEMORY_BASE), I32Const(offset as i32), I32Add];
    emit(&address(symbols.stack_limit() + STACK_BYTES));
    emit(&[GlobalSet(symbols.stack_pointer())]);

    // Engines limit the number of segments, so neighbours share one.
    let filled = Vec::from_iter(data.iter().filter(|(_, data)| !data.bytes.is_empty()));
    for run in filled.chunk_by(|(start, data), (next, _)| (next - start) as usize <= data.bytes.len() + 64) {
        let mut bytes = Vec::new();
        for (start, data) in run {
            bytes.resize((start - run[0].0) as usize, 0);
            bytes.extend(&data.bytes);
        }
        let data_index = segments.len();
        emit(&address(run[0].0));
        emit(&[I32Const(0), I32Const(bytes.len() as i32), MemoryInit { mem: 0, data_index }, DataDrop(data_index)]);
        segments.passive(bytes);
    }

    let number = |name: &str| {
        let place = symbols.place(name);
        [GlobalGet(place.global), I64ExtendI32U, I64Const(place.offset.into()), I64Add]
    };
    for (start, data) in data {
        for (&position, pointer) in &data.pointers {
            // An address that is cut short is stored byte by byte.
            let (pieces, store): (_, fn(_) -> _) =
                if pointer.bytes == 8 { (1, I64Store) } else { (pointer.bytes, I64Store8) };
            for piece in 0..pieces {
                emit(&[GlobalGet(MEMORY_BASE)]);
                emit(&number(&pointer.symbol));
                if let Some(origin) = &pointer.origin {
                    emit(&number(origin));
                    emit(&[I64Sub]);
                }
                let at = memory::at(i64::from(*start) + (position + piece) as i64);
                emit(&[I64Const(pointer.offset), I64Add, I64Const(8 * piece as i64), I64ShrU, store(at)]);
            }
        }
    }
    emit(&[End]);
    (function, segments)
}

fn describe(ctx: &Context, program: &Program<Routine>, symbols: &Symbols<'_>, places: &[(usize, Loc)]) -> Json {
    let (mut files, mut file_indices) = (Vec::new(), FxHashMap::default());
    let mut place = |loc: Loc| {
        loc.position(ctx).map(|at| {
            let file = *file_indices.entry(at.file).or_insert_with(|| {
                files.push(at.file);
                files.len() - 1
            });
            [file, at.line as usize, at.column as usize]
        })
    };
    let weak: FxHashSet<&str> =
        program.imports.iter().filter(|import| import.weak).map(|import| &import.name[..]).collect();
    let codes = |types: &[ValType]| {
        let mut bytes = Vec::new();
        types.iter().for_each(|ty| wasm::Encode::encode(ty, &mut bytes));
        bytes
    };
    let [functions, addresses] = [&symbols.called, &symbols.addressed].map(|externals| {
        Vec::from_iter(externals.iter().map(|External { name, ty, first_use }| {
            let ty = ty.as_ref().map(|ty| json!({ "inputs": codes(ty.params()), "results": codes(ty.results()) }));
            json!({ "name": name, "type": ty, "weak": weak.contains(name), "place": place(*first_use) })
        }))
    });
    let places = Vec::from_iter(places.iter().map(|&(offset, loc)| (offset, place(loc))));
    json!({
        "version": FORMAT_VERSION,
        "memoryBytes": symbols.stack_limit() + STACK_BYTES,
        "tableSlots": symbols.table.len(),
        "functions": functions,
        "addresses": addresses,
        "constructors": program.constructors,
        "destructors": program.destructors,
        "files": files,
        "places": places,
    })
}
