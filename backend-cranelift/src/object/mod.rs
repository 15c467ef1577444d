//! Compiles a module ahead of time, to an object file.

mod elf;
mod shuffle;

use std::sync::Arc;

use cranelift_codegen::isa::{self, TargetIsa};
use cranelift_codegen::settings::Configurable;
use rustc_hash::FxHashMap;
use terrace_dialect_llvm::Global;
use terrace_dialect_llvm::linking::{Export, Object, Origin, PROGRAM, Plan, export_of, undefined_symbol};
use terrace_ir::{Body, Context, Diagnostic, Loc, Result};

use crate::Options;
use crate::data::{Address, Data};
use crate::machine::{self, Code};
use crate::program::{Definition, Program};
use crate::translate::{Module, Routine};
use elf::Elf;

/// Compiles a verified module of the LLVM dialect.
pub fn compile_object(ctx: &Context, module: &Body, plan: &Plan<'_>) -> Result<Object> {
    let isa = isa_for(plan)?;
    let (mut program, mut exports) = build(ctx, module, plan, &*isa, |routine| Code::of_routine(routine, &*isa))?;
    let missing = program.imports.iter().find(|import| !import.weak && (plan.origin)(&import.name) == Origin::Nowhere);
    if let Some(import) = missing {
        return Err(undefined_symbol(&import.name, import.first_use));
    }
    if let Some(entry) = plan.entry {
        let table = program_table(&mut program, entry);
        program.definitions.push((PROGRAM.into(), Definition::Data(table)));
        exports = [(PROGRAM.into(), Export { weak: false, hidden: true })].into_iter().collect();
    }
    let failed = |why| Diagnostic::error(module.loc(module.root()), format!("cannot write an object file: {why}"));
    let is_used = |(_, definition): &(_, Definition<(Code, _)>)| match definition {
        Definition::Function((code, _)) => shuffle::is_called_by(code),
        Definition::Data(_) => false,
    };
    if program.definitions.iter().any(is_used) {
        let code = Code::compile(shuffle::function(isa.default_call_conv()), &*isa).map_err(failed)?;
        program.definitions.push((shuffle::name(), Definition::Function((code, Vec::new()))));
    }
    Elf::write(plan, &program, &exports).map_err(failed)
}

/// The text of the optimised functions that [`compile_object`] would give Cranelift's code generator.
pub fn clif_text(ctx: &Context, module: &Body, plan: &Plan<'_>) -> Result<String> {
    let (program, _) = build(ctx, module, plan, &*isa_for(plan)?, |routine| Ok(routine.function.to_string()))?;
    Ok(program.text())
}

fn isa_for(plan: &Plan<'_>) -> Result<Arc<dyn TargetIsa>> {
    let choose = || {
        if plan.cpu == Some("native") {
            return machine::configure(cranelift_native::builder()?, true);
        }
        let triple = plan.architecture.triple();
        let mut isa = isa::lookup_by_name(triple).map_err(|error| error.to_string())?;
        if let Some(cpu) = plan.cpu.filter(|&cpu| cpu != "x86-64") {
            isa.enable(cpu).map_err(|_| format!("Cranelift knows no processor '{cpu}' for {triple}"))?;
        }
        machine::configure(isa, true)
    };
    choose().map_err(|why| Diagnostic::error(Loc::UNKNOWN, why))
}

/// What the entry point needs or, for a library, what its exports need.
fn build<F: Send>(
    ctx: &Context,
    body: &Body,
    plan: &Plan<'_>,
    isa: &dyn TargetIsa,
    finish: impl Fn(Routine) -> Result<F> + Sync,
) -> Result<(Program<F>, FxHashMap<String, Export>)> {
    let (target, mut exports) = (machine::target(isa), FxHashMap::default());
    if plan.entry.is_none() {
        for (name, op) in Module::new(ctx, body, target)?.defined_symbols() {
            // A thread-local global is in the runtime's form, which C cannot read.
            let is_thread_local = body.cast::<Global>(op).is_some_and(|global| global.thread_local(ctx, body));
            exports.extend(export_of(ctx, body, op).filter(|_| !is_thread_local).map(|export| (name.into(), export)));
        }
    }
    let entry_points = Some(exports.keys().cloned().chain(plan.entry.map(String::from)).collect());
    let program = Program::build(ctx, body, &Options { opt_level: plan.opt_level, entry_points }, target, finish)?;
    Ok((program, exports))
}

/// The contents of [`PROGRAM`]. It takes the constructors and destructors, since the runtime is to call them.
fn program_table<F>(program: &mut Program<F>, entry: &str) -> Data {
    let first = program.definitions.iter().find(|(_, definition)| matches!(definition, Definition::Function(_)));
    let mut slots = vec![first.map(|(name, _)| name.clone()), Some(entry.into())];
    for functions in [&mut program.constructors, &mut program.destructors] {
        slots.extend(functions.drain(..).map(Some).chain([None]));
    }
    let pointers = slots.iter().enumerate().filter_map(|(index, name)| Some((8 * index, Address::of(name.as_ref()?))));
    Data { alignment: 8, pointers: pointers.collect(), ..Data::zeros(8 * slots.len()) }
}
