//! Building, running and surviving programs inside a Rust process.

use terrace::dialects::{arith, func};
use terrace::ir::builtin::Module;
use terrace::ir::{Body, Builder, Context, Loc, Result, Type};
use terrace::passes::Registry;
use terrace::{Backend, Program, Returned, RunOptions};

pub const BACKENDS: [Backend; 2] = [Backend::Cranelift, Backend::Llvm];

#[allow(unsafe_code)]
pub fn run(ctx: &Context, registry: &Registry, module: Body, backend: Backend) -> Result<Returned> {
    let mut options = RunOptions::default();
    options.backend = backend;
    let program =
        Program::compile(ctx, registry, module, options).unwrap_or_else(|error| panic!("{}", error.render(ctx)));
    // SAFETY: the programs of these tests write only to memory that they allocate.
    unsafe { program.run(ctx) }
}

#[test]
fn a_built_module_runs() {
    let (ctx, mut module) = (terrace::context(), Module::new_body(Loc::UNKNOWN));
    let mut b = Builder::at_root(&ctx, &mut module);
    func::Func::define(&mut b, "square", ctx.function_type(&[Type::I64], &[Type::I64]), |b, arguments| {
        let square = arith::MulI::emit(b, arguments[0], arguments[0]);
        func::Return::build(b, &[square]);
    });
    func::Func::define(&mut b, "main", ctx.function_type(&[], &[Type::I64]), |b, _| {
        let twelve = arith::Constant::emit(b, ctx.int(Type::I64, 12));
        let results: Vec<_> = func::Call::build(b, &[Type::I64], &[twelve], ctx.name("square")).results(b).collect();
        func::Return::build(b, &results);
    });
    terrace::ir::verify(&ctx, &module).unwrap();
    for backend in BACKENDS {
        assert_eq!(run(&ctx, &Registry::new(), module.clone(), backend), Ok(Returned::I64(144)));
    }
}

#[test]
fn a_fault_on_any_thread_is_an_error_and_the_process_lives_on() {
    let program = |statement: &str| {
        format!(
            "func.func @main() -> i64 {{
               %zero = arith.constant 0 : index
               %one = arith.constant 1 : index
               %count = arith.constant 200000 : index
               %unlucky = arith.constant 150001 : index
               %cells = memref.alloc() : memref<200000xindex>
               scf.parallel (%i) = (%zero) to (%count) step (%one) {{
                 %distance = arith.subi %i, %unlucky : index
                 %fine = arith.cmpi ne, %distance, %zero : index
                 {statement}
                 memref.store %value, %cells[%i] : memref<200000xindex>
               }}
               %cell = memref.load %cells[%unlucky] : memref<200000xindex>
               %result = arith.index_cast %cell : index to i64
               memref.dealloc %cells : memref<200000xindex>
               return %result : i64
             }}"
        )
    };
    let (ctx, registry) = (terrace::context(), Registry::new());
    for backend in BACKENDS {
        let outcome =
            |statement| run(&ctx, &registry, terrace::parse(&ctx, "loop.mlir", program(statement)).unwrap(), backend);
        for (statement, message) in [
            ("%value = arith.divsi %count, %distance : index", "division by zero"),
            ("cf.assert %fine, \"an unlucky number\" %value = arith.addi %i, %i : index", "an unlucky number"),
        ] {
            let text = outcome(statement).unwrap_err().render(&ctx);
            assert!(text.starts_with("loop.mlir:10:") && text.contains(message) && text.contains("10 |"), "{text}");
        }
        assert_eq!(outcome("%value = arith.addi %i, %i : index"), Ok(Returned::I64(300_002)));
    }
}
