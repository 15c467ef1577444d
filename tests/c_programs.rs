//! Compiles each C program in `c/` to LLVM IR, imports it and runs it under Cranelift. It must do what its native build
//! does.

mod webassembly;

use std::path::Path;
use std::process::{Command, Output};

use terrace::llvm_text::Clang;

fn output_of(command: &mut Command) -> Output {
    let output = command.output().unwrap();
    assert!(output.stderr.is_empty(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    output
}

fn check(name: &str) {
    let (clang, folder) = (Clang::find().unwrap(), tempfile::tempdir().unwrap());
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/c/{name}.c"));
    let [native, ir, imported] = ["native", "program.ll", "program.mlir"].map(|file| folder.path().join(file));
    let compile =
        |flags: &[&str], to: &Path| output_of(Command::new(clang.path()).arg(&source).args(flags).arg("-o").arg(to));
    let terrace = || Command::new(env!("CARGO_BIN_EXE_terrace"));
    let behaviour = |output: Output| (String::from_utf8(output.stdout).unwrap(), output.status.code());

    compile(&["-O2", "-lm"], &native);
    let expected = behaviour(output_of(&mut Command::new(&native)));
    assert!(!expected.0.is_empty() && expected.1.is_some(), "the native program fails: {expected:?}");
    for flags in [&["-O0"][..], &["-O2"], &["-O2", "-g"]] {
        compile(&[flags, &["-S", "-emit-llvm"]].concat(), &ir);
        output_of(terrace().args(["translate", "--import-llvm"]).arg(&ir).arg("-o").arg(&imported));
        let run = output_of(terrace().args(["run", "--backend=cranelift", "-entry-point-result=exit"]).arg(&imported));
        assert_eq!(behaviour(run), expected, "{name}.c with {flags:?}");
        if webassembly::is_built() {
            let run = webassembly::run(|build| {
                output_of(terrace().args(build).arg("-entry-point-result=exit").arg(&imported))
            });
            assert_eq!(String::from_utf8_lossy(&run.stderr), "", "{name}.c with {flags:?} as WebAssembly");
            assert_eq!(behaviour(run), expected, "{name}.c with {flags:?} as WebAssembly");
        }
    }
}

macro_rules! programs {
    ($($name:ident)*) => {$(
        #[test]
        fn $name() {
            check(stringify!($name));
        }
    )*};
}

programs!(control library loops numbers structs text variadic);
