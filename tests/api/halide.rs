//! The Halide front end. `cargo xtask halide keep` has written the files in `tests/halide` with Halide itself.

use std::path::{Path, PathBuf};

use terrace::halide::{self, Options};
use terrace::passes::Registry;

use crate::{Finished, binary, finish, terrace};

fn kept() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/halide")
}

fn read(name: &str) -> String {
    std::fs::read_to_string(kept().join(name)).unwrap()
}

fn import(flags: &[&str], text: &str) -> Finished {
    finish(binary().current_dir(kept()).args(["translate", "--import-halide"]).args(flags), text)
}

/// A pipeline with the one buffer `out`, of `float32`, and these further arguments. Its body starts on line 6.
fn pipeline(arguments: &str, body: &str) -> String {
    format!(
        "external_plus_metadata func f ({arguments}out) {{
let out = (void *)_halide_buffer_get_host((struct halide_buffer_t *)out.buffer)
let out.type = (uint32)_halide_buffer_get_type((struct halide_buffer_t *)out.buffer)
let out.dimensions = 1 assert(out.dimensions == 1, halide_error_bad_dimensions(\"out\", out.dimensions, 1))
assert(out.type == (uint32)73730, halide_error_bad_type(\"out\", out.type, (uint32)73730))
{body}
}}"
    )
}

/// The name and the number of each line that gives a checksum.
fn checksums(text: &str) -> Vec<(&str, &str)> {
    text.lines().filter_map(|line| line.strip_prefix("checksum of ")?.split_once(": ")).collect()
}

#[test]
fn kept_pipelines_give_halides_checksums() {
    let names = kept().read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let names = Vec::from_iter(names.filter_map(|name| Some(name.strip_suffix(".stmt")?.to_owned())));
    assert!(names.len() >= 10);
    for name in names {
        let notes = read(&format!("{name}.txt"));
        let flags = Vec::from_iter(notes.lines().filter(|line| line.starts_with("--")));
        let (module, expected) = (import(&flags, &read(&format!("{name}.stmt"))).output(), checksums(&notes));
        for backend in ["--backend=cranelift", "--backend=llvm"] {
            let printed = terrace(&["run", backend], &module).output();
            let found = checksums(&printed);
            // A float's is printed with six digits.
            let agrees = |((_, found), (_, expected)): (&(&str, &str), &(&str, &str))| match expected.contains('.') {
                true => (found.parse::<f64>().unwrap() / expected.parse::<f64>().unwrap() - 1.0).abs() < 1e-5,
                false => found == expected,
            };
            assert!(
                !found.is_empty() && found.len() == expected.len() && found.iter().zip(&expected).all(agrees),
                "{name} under {backend} gives {found:?}, and Halide {expected:?}"
            );
            assert!(printed.lines().last().unwrap().starts_with("milliseconds: "));
        }
    }
}

#[test]
fn the_schedule_shows_in_the_ir() {
    let module = import(&[], &read("blur_scheduled.stmt")).output();
    let buffer = "memref<?x?xi16, strided<[?, 1], offset: ?>>";
    let signature = format!("func.func @out(%arg0: {buffer}, %arg1: {buffer})");
    for part in [&signature, "scf.parallel", "affine.for", "vector<16xi16>", "memref.alloc(", "memref.dealloc"] {
        assert!(module.contains(part), "no '{part}' in {module}");
    }
    assert_eq!(import(&[], &format!("\u{feff}{}", read("blur_scheduled.stmt").replace('\n', "\r\n"))).output(), module);

    let module = import(&[], &read("equalise.stmt")).output();
    for part in ["memref.alloca() {alignment = 64 : i64} : memref<256xi32>", "affine.load", "affine.store"] {
        assert!(module.contains(part), "no '{part}' in {module}");
    }
    assert!(import(&[], &read("atomics.stmt")).output().contains("memref.atomic_rmw addf"));
}

#[test]
fn inputs_grow_to_what_is_needed_and_a_small_one_is_an_error() {
    let run = |flags: &[&str]| terrace(&["run"], import(flags, &read("reductions.stmt")).output());
    assert_eq!(checksums(&run(&["--with-main=8x8"]).output()).len(), 4);
    run(&["--with-main=8x8", "--main-size=input=32x8"]).fails(1, "Input buffer input is too small in dimension 0");
}

#[test]
fn what_the_file_lacks_is_asked_for() {
    let lookup = read("lookup_scheduled.stmt");
    import(&[], &lookup).fails(1, "<stdin>:2:8: error: the file does not hold the contents of the buffer 'curve'");
    import(&["--halide-buffer=curves=curve.npy"], &lookup).fails(1, "did you mean 'curve'?");
    import(&["--halide-buffer=curve=caller.c"], &lookup).fails(1, "not a .npy file");
    import(
        &["--halide-buffer=curve=curve.npy"],
        &lookup.replacen("curve.type == (uint32)69633", "curve.type == (uint32)67585", 1),
    )
    .fails(1, "the buffer 'curve' is 'uint8[1]', but its contents are 'uint16[1]'");
    import(&["--halide-buffer=curve=curve.npy"], &lookup.replace("curve.extent.0 == 256", "curve.extent.0 == 300"))
        .fails(1, "has the extent 300 in dimension 0, but its contents have 256");

    let text = pipeline("unused, gain, n, ", "out[n] = (float32)gain");
    import(&[], &text).fails(1, "<stdin>:1:32: error: nothing in the file shows the type of 'unused'");
    assert!(import(&["--halide-param=unused:u8"], &text).output().contains("@f(%arg0: i8, %arg1: f32, %arg2: i32, "));
    assert!(import(&["--halide-param=unused:int16[2]"], &text).output().contains("@f(%arg0: memref<?x?xi16, "));
    import(&["--halide-param=unused:u8", "--halide-param=n:f32"], &text).fails(1, "uses it as 'int32'");
    import(&["--halide-param=unused:float"], &text).fails(2, "expected a type");
}

#[test]
fn a_literal_that_may_have_been_rounded_gets_a_warning() {
    let warns = |value: &str| {
        let finished = import(&[], &pipeline("", &format!("out[0] = {value}")));
        assert_eq!(finished.status, Some(0), "{}", finished.stderr);
        finished.stderr.starts_with("<stdin>:6:") && finished.stderr.contains("may have been rounded")
    };
    assert!(["0.003922f", "float32(1000.333333)", "out[1] + 0.000000f"].into_iter().all(warns));
    assert!(!["0.299000f", "0.015625f", "1000.333313f", "0.000000f - out[1]", "-inff"].into_iter().any(warns));
}

#[test]
fn what_cannot_be_done_is_reported_at_its_line() {
    let cases = [
        ("halide_cuda_initialize_kernels(0)", "6:1: error: this belongs to a GPU schedule"),
        ("gpu_block<CUDA> (x, 0, 4) {\n}", "6:1: error: this belongs to a GPU schedule"),
        ("let r = stage((struct halide_buffer_t *)out.buffer)", "6:9: error: this belongs to an extern stage"),
        ("halide_semaphore_init(s, 0)", "6:1: error: this belongs to an asynchronous stage"),
        ("out[0] = (float32)mine(1.000000f)", "6:10: error: Terrace knows no function 'mine(float32)'"),
        ("out[0] = 1", "6:1: error: expected a value of the type 'float32', but found 'int32'"),
        ("out[x] = 1.000000f", "6:5: error: 'x' is not defined"),
        ("out[0] = float32((uint8)256)", "6:18: error: 256 is not a value of the type 'uint8'"),
        ("out[0] = extract_element(x4(1.000000f), 4)", "6:10: error: 'extract_element' needs"),
        ("halide_do_par_for((halide_task_t)::gone, 0, 1, 0)", "6:1: error: the file has no function 'gone'"),
        ("produce out {", "7:2: error: expected a statement or '}', but the file ends"),
    ];
    for (body, message) in cases {
        import(&[], &pipeline("", body)).fails(1, &format!("<stdin>:{message}"));
    }
    import(&[], "buffer cuda_gpu_source_kernels = {\n.version 7.0\n\0}").fails(1, ":1:8: error: this belongs to a GPU");
    import(&[], "").fails(1, "holds no pipeline");
    import(&[], "<html>").fails(1, "not HTML");
    import(&[], &pipeline("", &"(".repeat(5000))).fails(1, "nested more than");
}

#[test]
fn an_update_that_no_atomic_op_can_do_keeps_its_loop_on_one_thread() {
    let body = "parallel (i, 0, 1000) {\natomic (out) {\nout[0] = (out[0] + 2.000000f)*1.000000f\n}\n}";
    let imported = import(&["--with-main=1"], &pipeline("", body));
    assert!(imported.stderr.contains("<stdin>:8:11: warning: this update"), "{}", imported.stderr);
    assert!(!imported.stdout.contains("scf.parallel"));
    assert_eq!(checksums(&terrace(&["run"], imported.output()).output()), [("out", "2000")]);
}

#[test]
fn a_damaged_file_never_panics() {
    let (ctx, registry, mut random) = (terrace::context(), Registry::new(), fastrand::Rng::with_seed(1));
    let mut refused = 0;
    for name in ["reductions.stmt", "interleaved.stmt", "fixed_point.stmt", "atomics.stmt"] {
        let text = read(name);
        let words = Vec::from_iter(text.split_inclusive([' ', '(', '[', '\n']));
        for _ in 0..25 {
            // A word in place of another that ends alike often leaves the syntax whole.
            let (mut damaged, at) = (words.clone(), random.usize(words.len() / 2..words.len()));
            let alike = Vec::from_iter(words.iter().filter(|word| word.chars().last() == words[at].chars().last()));
            damaged[at] = alike[random.usize(..alike.len())];
            let source = ctx.add_source(name, damaged.concat());
            if let Err(error) = halide::import(&ctx, &registry, source, &Options::default()) {
                assert!(error.render(&ctx).starts_with(name), "{error} has no place");
                refused += 1;
            }
        }
    }
    assert!(refused > 20);
}

#[cfg(feature = "build")]
#[test]
fn a_c_caller_gets_its_mins_strides_and_bounds_queries_honoured() {
    use std::process::Command;

    let folder = tempfile::tempdir().unwrap();
    let (object, program) = (folder.path().join("out.o"), folder.path().join("caller"));
    let module = import(&["--halide-c-abi"], &read("tail_predicatestores.stmt")).output();
    assert!(module.contains("!llvm.struct<\"halide_buffer_t\""));
    for backend in ["--backend=cranelift", "--backend=llvm"] {
        finish(binary().args(["build", "--emit=obj", backend, "-o"]).arg(&object), &module).output();
        finish(Command::new("cc").arg(kept().join("caller.c")).arg(&object).arg("-o").arg(&program), "").output();
        let printed = finish(&mut Command::new(&program), "").output();
        assert_eq!(printed, "status 0, 0 wrong\nneeds 27 from -2 by 2 from 11\n");
        finish(Command::new(&program).arg("as bytes"), "").fails(1, "Output buffer out has the wrong element type");
    }
}

#[test]
fn exp_log_and_pow_on_vectors_agree_with_the_c_library() {
    let special =
        [0.0, 1.0, -1.0, -2.0, 1e-42, f32::MAX, f32::INFINITY, f32::NEG_INFINITY, f32::NAN, 88.5, -100.0, -200.0];
    let inputs = Vec::from_iter(special.into_iter().chain((0..500).map(|n| 1.03f32.powi(n - 350))));
    let (ctx, registry, lanes) = (terrace::context(), Registry::new(), "out[ramp(4*i, 1, 4)]");
    let functions = [
        ("exp_f32(X)", f32::exp as fn(f32) -> f32),
        ("log_f32(X)", f32::ln),
        ("pow_f32(X, x4(3.000000f))", |x| x.powi(3)),
        ("pow_f32(x4(0.500000f), X)", |x| 0.5f32.powf(x)),
    ];
    for (call, exact) in functions {
        let body = format!("for (i, 0, 128) {{\n{lanes} = (float32x4){}\n}}", call.replace('X', lanes));
        let source = ctx.add_source("f.stmt", pipeline("", &body));
        let module = halide::import(&ctx, &registry, source, &Options::default()).unwrap().module;
        let module = terrace::jit::Module::compile(&ctx, &registry, module, Default::default()).unwrap();
        let mut results = inputs.clone();
        // SAFETY: the loop covers the 512 elements.
        #[allow(unsafe_code)]
        let () = unsafe { module.function("f").unwrap().call((&mut results,)) }.unwrap();
        for (&x, found) in inputs.iter().zip(results) {
            let (wanted, tolerance) = (exact(x), if call.starts_with("pow") { 1e-5 } else { 4e-7 });
            let is_close = wanted.is_finite() && (found - wanted).abs() <= wanted.abs() * tolerance + 1e-44;
            assert!(is_close || found == wanted || found.is_nan() && wanted.is_nan(), "{call} of {x} is {found}");
        }
    }
}
