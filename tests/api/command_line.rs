//! Flags, exit statuses, and files as people save them.

use std::process::{Command, Stdio};

use crate::{binary, finish, terrace};

const ANSWER: &str = "func.func @main() -> i32 {
  %a = arith.constant 40 : i32
  %b = arith.constant 2 : i32
  %sum = arith.addi %a, %b : i32
  return %sum : i32
}
";

#[test]
fn flags_take_one_dash_or_two_and_passes_run_in_order() {
    let folded = terrace(&["opt", "--canonicalize"], ANSWER).output();
    assert!(folded.contains("%c42_i32 = arith.constant 42 : i32"), "{folded}");
    for flags in
        ["-canonicalize=max-iterations=3", "-pass-pipeline=builtin.module(func.func(canonicalize{top-down=false}))"]
    {
        assert_eq!(terrace(&["opt", "-", flags], ANSWER).output(), folded);
    }
    let listed = terrace(&["opt", "-cse", "--canonicalize=top-down=0", "-cse", "--dump-pass-pipeline"], ANSWER);
    assert_eq!(listed.stderr, "builtin.module(cse,canonicalize{top-down=false},cse)\n");
}

#[test]
fn wrong_usage_exits_with_2_and_suggests_the_fix() {
    terrace(&["opt", "--canonicalise"], "").fails(2, "did you mean '--canonicalize'?");
    terrace(&["opt", "--canonicalize=topdown"], "").fails(2, "did you mean 'top-down'?");
    terrace(&["opt", "--canonicalize=max-iterations=many"], "").fails(2, "must be an integer");
    terrace(&["opt", "--pass-pipeline=builtin.module(cse"], "").fails(2, "lacks a closing )");
    terrace(&["opt", "--cse", "--pass-pipeline=cse"], "").fails(2, "cannot be combined");
    terrace(&["run", "-O7"], "").fails(2, "0..=3");
    terrace(&[], "").fails(2, "Usage");
}

#[test]
fn a_diagnostic_shows_its_place_its_line_and_the_fix() {
    let failed = terrace(&["opt"], ANSWER.replace("arith.addi", "arith.adddi"));
    let expected = "<stdin>:4:10: error: Terrace has no op 'arith.adddi'
  |
4 |   %sum = arith.adddi %a, %b : i32
  |          ^^^^^^^^^^^
help: did you mean 'arith.addi'?
";
    assert_eq!((failed.status, failed.stdout.as_str(), failed.stderr.as_str()), (Some(1), "", expected));
    terrace(&["opt", "no such file.mlir"], "").fails(1, "cannot read 'no such file.mlir'");
    terrace(&["opt"], b"ML\xefR\x0d").fails(1, "bytecode");
}

#[test]
fn files_read_alike_however_they_are_saved() {
    let encodings = |text: &str| {
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        [
            windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            windows.into_bytes(),
            [text.trim_end().replace("  ", "\t").as_bytes(), b" // caf\xe9"].concat(),
        ]
    };
    let clean = terrace(&["opt"], ANSWER).output();
    encodings(ANSWER).into_iter().for_each(|bytes| assert_eq!(terrace(&["opt"], bytes).output(), clean));
    encodings(&ANSWER.replace("%b :", "%c :"))
        .into_iter()
        .for_each(|bytes| terrace(&["opt"], bytes).fails(1, "<stdin>:4:"));
    assert!(
        terrace(&["opt"], b"module attributes {my.text = \"\xe9\xc3\xa9\"} {}").output().contains(r#""\E9\C3\A9""#)
    );
    terrace(&["opt"], b"module\xa0{}").fails(1, "a byte that is not UTF-8 (0xA0)");
}

#[test]
fn pasted_characters_are_named() {
    terrace(&["opt"], "module\u{a0}{}").fails(1, "<stdin>:1:7: error: expected '{', found a non-breaking space");
    terrace(&["opt"], "module attributes {my.a = \"a\u{201d}} {}").fails(1, "a curly quote (U+201D) does not close it");
    terrace(&["translate", "--import-llvm"], "source_filename = \u{201c}a\u{201d}").fails(1, "found a curly quote");
    terrace(&["opt", "-p", "\u{2018}cse\u{2019}"], "").fails(2, "which holds a curly quote");
    terrace(&["opt", "\u{2013}cse"], "").fails(2, "starts with a typographic dash");
}

#[test]
#[cfg(target_os = "linux")]
fn what_a_program_prints_meets_a_full_disk_or_a_closed_pipe() {
    let folder = tempfile::tempdir().unwrap();
    let run = |next: &str, stdout: Stdio| {
        let path = folder.path().join("a program.mlir");
        let text = format!("func.func @main() {{\ncf.br ^again\n^again:\nvector.print str \"y\"\n{next}\n}}");
        std::fs::write(&path, text).unwrap();
        let output = binary().arg("run").arg(path).stdout(stdout).output().unwrap();
        (output.status.code(), String::from_utf8(output.stderr).unwrap())
    };
    let (status, errors) = run("return", std::fs::File::create("/dev/full").unwrap().into());
    assert!(status == Some(1) && errors.contains("cannot write the output: No space"), "{errors}");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert_eq!(run("cf.br ^again", writer.into()), (Some(0), String::new()));
}

#[test]
fn the_output_file_is_replaced_only_on_success() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out put.mlir");
    let arguments = ["opt", "-o", path.to_str().unwrap()];
    assert_eq!(terrace(&arguments, ANSWER).output(), "");
    terrace(&arguments, "nonsense").fails(1, "error");
    assert_eq!(std::fs::read_to_string(&path).unwrap(), terrace(&["opt"], ANSWER).output());
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error_and_a_closed_pipe_is_not() {
    terrace(&["opt", "-o", "/dev/full"], ANSWER).fails(1, "cannot write '/dev/full'");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = binary().arg("opt").stdin(Stdio::null()).stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
}

#[test]
fn parts_of_a_split_file_fail_alone() {
    let failed = terrace(&["opt", "--split-input-file"], "module @a {}\n// -----\nnonsense\n// -----\nmodule @a {}");
    failed.fails(1, "<stdin>:3:1: error");
    assert_eq!(failed.stdout, "module @a {\n}\n\n// -----\n// -----\nmodule @a {\n}\n\n");
}

#[test]
#[cfg(unix)]
fn links_act_as_mlirs_tools() {
    let folder = tempfile::tempdir().unwrap();
    let tool = |name: &str, arguments: &[&str], input: &str| {
        std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_terrace"), folder.path().join(name)).unwrap();
        finish(Command::new(folder.path().join(name)).args(arguments), input).output()
    };
    let lowered = tool("mlir-opt", &["-convert-to-llvm"], ANSWER);
    assert!(tool("mlir-translate", &["-mlir-to-llvmir"], &lowered).contains("define i32 @main()"));
    let flags = ["-e", "main", "-entry-point-result=i32", "-O3", "-shared-libs=/nowhere/libmlir_c_runner_utils.so"];
    assert_eq!(tool("mlir-runner", &flags, &lowered), "42\n");
}

#[test]
fn the_entry_point_is_checked() {
    assert_eq!(terrace(&["run"], ANSWER).output(), "42\n");
    assert_eq!(terrace(&["run", "-entry-point-result=exit"], ANSWER).status, Some(42));
    terrace(&["run", "-entry-point-result=f32"], ANSWER).fails(1, "<stdin>:1:1: error: '@main' returns (i32)");
    terrace(&["run", "-e", "mian"], ANSWER).fails(1, "did you mean 'main'?");
    terrace(&["run"], ANSWER.replace("@main()", "@main(%x: f32)")).fails(1, "cannot take arguments");
}

#[test]
fn what_is_not_lowered_is_named_with_the_pass_that_lowers_it() {
    let failed = terrace(
        &["translate", "--mlir-to-llvmir"],
        "llvm.func @f() {\n  scf.execute_region { scf.yield }\n  llvm.return\n}",
    );
    failed.fails(1, "<stdin>:2:3: error: 'scf.execute_region' is not lowered");
    failed.fails(1, "convert-scf-to-cf");
}

#[test]
fn a_missing_clang_is_explained() {
    let without_clang = || {
        let mut command = binary();
        command.env_remove("TERRACE_CLANG").env("PATH", "");
        command
    };
    finish(without_clang().args(["run", "--backend", "llvm"]), ANSWER).fails(1, "TERRACE_CLANG");
    assert_eq!(finish(without_clang().arg("run"), ANSWER).output(), "42\n");
}

#[test]
fn the_examples_print_what_they_say() {
    let examples = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("examples").read_dir().unwrap();
    let programs: Vec<_> =
        examples.map(|entry| entry.unwrap().path()).filter(|path| path.extension() == Some("mlir".as_ref())).collect();
    assert!(!programs.is_empty());
    for text in programs.iter().map(|path| std::fs::read_to_string(path).unwrap()) {
        let expected: String =
            text.lines().filter_map(|line| Some(format!("{}\n", line.strip_prefix("//> ")?))).collect();
        assert_eq!(terrace(&["run"], &text).output(), expected);
    }
}

#[test]
fn symbols_come_from_shared_libraries() {
    let folder = tempfile::tempdir().unwrap();
    let library = folder.path().join("libtriple.so");
    let mut compiler = Command::new(terrace::llvm_text::Clang::find().unwrap().path());
    finish(compiler.args(["-shared", "-fPIC", "-xc", "-", "-o"]).arg(&library), "int triple(int x) { return 3 * x; }")
        .output();
    let program = "func.func private @triple(i32) -> i32
func.func private @never_used()
func.func @main() -> i32 {
  %five = arith.constant 5 : i32
  %result = call @triple(%five) : (i32) -> i32
  return %result : i32
}";
    for backend in ["--backend=cranelift", "--backend=llvm"] {
        assert_eq!(
            terrace(&["run", backend, &format!("-shared-libs={}", library.display())], program).output(),
            "15\n"
        );
        let unresolved = terrace(&["run", backend], program);
        unresolved.fails(1, "<stdin>:5:13: error");
        unresolved.fails(1, "triple");
    }
    terrace(&["run", "-shared-libs=/nowhere/libother.so"], program).fails(1, "libother.so");
}

/// Such constants are decoded while the file is read, unless unknown dialects are allowed.
#[test]
fn large_hexadecimal_constants_read_as_small_ones_do() {
    let digits: String = (0..300_000u32).map(|byte| format!("{:02x}", byte * 7 % 251)).collect();
    let constant = |digits: &str, ty: &str| format!("arith.constant dense<\"0x{digits}\"> : tensor<{ty}>");
    let whole = constant(&digits, "75000xi32");
    for (source, is_valid) in [
        (format!("\u{feff}// {whole}\r\n%a = {whole} %b = {} %c = {whole}", constant(&digits, "300000xi7")), true),
        (format!("%a = {}\n%b = {}", constant(&digits, "2400000xi1"), constant(&"01".repeat(5000), "5000xi8")), true),
        (format!("%a = {whole} %b = arith.addi %a, %nothing : i32"), false),
        (format!("%a = {}", constant(&digits[1..], "75000xi32")), false),
        (format!("%a = {}", constant(&format!("{digits}zz"), "75000xi32")), false),
        (format!("%a = {}", constant(&digits, "7xi32")), false),
        (format!("%a = arith.constant dense<\"0x{digits}"), false),
    ] {
        let [streamed, plain] = [&[][..], &["--allow-unregistered-dialect"]]
            .map(|flags| terrace(&[&["opt", "--mlir-print-debuginfo"], flags].concat(), &source));
        assert_eq!(streamed.status, Some((!is_valid).into()));
        assert!(streamed.stdout == plain.stdout);
        assert_eq!(streamed.stderr.lines().next(), plain.stderr.lines().next());
    }
}
