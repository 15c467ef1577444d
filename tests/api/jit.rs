//! Calling compiled functions from Rust, and Rust functions from them.
// SAFETY, for every call here: the functions stay within their buffers.
#![allow(unsafe_code, clippy::undocumented_unsafe_blocks)]

use std::sync::Mutex;

use ndarray::{Array2, ArrayD, array, s};
use terrace::Backend;
use terrace::ir::{Context, Result};
use terrace::jit::{Argument, Array, Element, Module, Options};
use terrace::passes::Registry;

use crate::embedding::BACKENDS;

fn compile<'a>(ctx: &'a Context, text: &str, backend: Backend, mut options: Options<'a>) -> Result<Module<'a>> {
    options.backend = backend;
    Module::compile(ctx, &Registry::new(), terrace::parse(ctx, "module.mlir", text)?, options)
}

#[track_caller]
fn assert_error<T>(outcome: Result<T>, message: &str) {
    assert_eq!(outcome.err().map(|error| error.to_string()).as_deref(), Some(message));
}

const FUNCTIONS: &str = "
func.func @mix(%flag: i1, %small: i8, %count: index, %half: f16, %real: f64) -> (i1, i8, index, f16, f64) {
  %true = arith.constant true
  %not = arith.xori %flag, %true : i1
  %twice = arith.addi %small, %small : i8
  %square = arith.muli %count, %count : index
  %sum = arith.addf %half, %half : f16
  %negated = arith.negf %real : f64
  return %not, %twice, %square, %sum, %negated : i1, i8, index, f16, f64
}
func.func @fill(%cells: memref<?x?xi32, strided<[?, ?], offset: ?>>, %value: i32) {
  linalg.fill ins(%value : i32) outs(%cells : memref<?x?xi32, strided<[?, ?], offset: ?>>)
  return
}
func.func @accumulate(%a: tensor<2x?xf32>, %b: tensor<?x2xf32>, %c: tensor<2x2xf32>) -> (tensor<2x2xf32>, tensor<2x?xf32>) {
  %sum = linalg.matmul ins(%a, %b : tensor<2x?xf32>, tensor<?x2xf32>) outs(%c : tensor<2x2xf32>) -> tensor<2x2xf32>
  return %sum, %a : tensor<2x2xf32>, tensor<2x?xf32>
}
memref.global \"private\" constant @table : memref<3xi16> = dense<[7, 8, 9]>
func.func @views(%all: memref<4xi16>) -> (memref<2xi16, strided<[2], offset: 1>>, memref<3xi16>, memref<*xi16>, memref<1xi16>) {
  %odd = memref.subview %all[1] [2] [2] : memref<4xi16> to memref<2xi16, strided<[2], offset: 1>>
  %table = memref.get_global @table : memref<3xi16>
  %five = arith.constant 5 : i16
  %new = memref.alloc() : memref<1xi16>
  affine.store %five, %new[0] : memref<1xi16>
  %unranked = memref.cast %new : memref<1xi16> to memref<*xi16>
  return %odd, %table, %unranked, %new : memref<2xi16, strided<[2], offset: 1>>, memref<3xi16>, memref<*xi16>, memref<1xi16>
}
func.func @rank(%any: memref<*xf64>) -> index {
  %rank = memref.rank %any : memref<*xf64>
  return %rank : index
}
func.func @divide(%a: i32, %b: i32) -> i32 {
  %quotient = arith.divsi %a, %b : i32
  return %quotient : i32
}
func.func @lanes(%lanes: vector<4xf32>) { return }
func.func private @hidden() { return }";

#[test]
fn scalars_slices_and_views_go_in_and_owned_results_come_out() -> Result<()> {
    for backend in BACKENDS {
        let ctx = terrace::context();
        let module = compile(&ctx, FUNCTIONS, backend, Options::default())?;
        let half = half::f16::from_f32;
        let mixed: (bool, u8, usize, half::f16, f64) =
            unsafe { module.function("mix")?.call((false, -3i8, 9usize, half(1.5), 0.25)) }?;
        assert_eq!(mixed, (true, 250, 81, half(3.0), -0.25));

        let mut grid = Array2::<i32>::zeros((2, 3));
        let (fill, mut flat) = (module.function("fill")?, [0u32; 2]);
        unsafe { fill.call::<()>((grid.slice_mut(s![..;-1, ..;2]), 4)) }?;
        unsafe { fill.call::<()>((grid.slice_mut(s![.., ..0]), 5)) }?;
        unsafe { fill.call::<()>((Argument::from(&mut flat).with_shape(&[1, 2]).unwrap(), 6)) }?;
        assert_eq!((grid, flat), (array![[4, 0, 4], [4, 0, 4]], [6, 6]));

        let (a, b, c) = (array![[1f32], [2.0]], array![[3f32, 4.0]], vec![10f32; 4]);
        let (sum, same): (Array2<f32>, ArrayD<f32>) =
            unsafe { module.function("accumulate")?.call((a.view(), b.view(), &c)) }?;
        assert_eq!((sum, same, c), (array![[13.0, 14.0], [16.0, 18.0]], a.into_dyn(), vec![10.0; 4]));

        let (odd, table, unranked, new): (Vec<i16>, Vec<i16>, Array, Vec<u16>) =
            unsafe { module.function("views")?.call((&[1i16, 2, 3, 4],)) }?;
        assert_eq!((odd, table, unranked.to_vec(), new), (vec![2, 4], vec![7, 8, 9], Some(vec![5i16]), vec![5]));
        let cube = Array::zeros(Element::Float(64), &[2, 0, 2]).unwrap();
        assert_eq!(unsafe { module.function("rank")?.call((&cube,)) }, Ok(3usize));

        let divide = module.function("divide")?;
        std::thread::scope(|scope| {
            let failing = scope.spawn(|| unsafe { divide.call::<i32>((1, 0)) }.unwrap_err().render(&ctx));
            assert_eq!(unsafe { divide.call((-9, 2)) }, Ok(-4));
            assert!(failing.join().unwrap().starts_with("module.mlir:34:15: error: division by zero"));
        });
    }
    Ok(())
}

#[test]
fn a_call_that_does_not_fit_the_signature_is_an_error() -> Result<()> {
    let ctx = terrace::context();
    let module = compile(&ctx, FUNCTIONS, Backend::Cranelift, Options::default())?;
    let (divide, fill, accumulate) =
        (module.function("divide")?, module.function("fill")?, module.function("accumulate")?);
    assert_error(unsafe { divide.call::<i32>((1,)) }, "'@divide' takes 2 arguments, (i32, i32), but is given 1");
    assert_error(
        unsafe { divide.call::<i32>((1, 2i64)) },
        "argument 2 of '@divide' is 'i32', but is given a single i64",
    );
    assert_error(unsafe { divide.call::<f32>((1, 2)) }, "'@divide' returns (i32), which is not the Rust type 'f32'");
    let (square, wide) = (Array2::<f32>::zeros((2, 2)), Array2::<f32>::zeros((3, 2)));
    let problem = |first| unsafe { accumulate.call::<Vec<Array>>((first, square.view(), square.view())) };
    assert_error(
        problem(wide.view()),
        "argument 1 of '@accumulate' is 'tensor<2x?xf32>', but is given a 3x2 array of f32",
    );
    let strided =
        "argument 1 of '@accumulate' is 'tensor<2x?xf32>', but is given a 2x3 array of f32 whose strides are [1, 2]";
    assert_error(problem(wide.t()), strided);
    let shared = unsafe { fill.call::<()>((Array2::<i32>::zeros((1, 1)).view(), 1)) };
    assert!(shared.unwrap_err().message().ends_with("the function writes to it, and it is given by shared reference"));
    assert_error(module.function("lanes"), "'func.func' has the type 'vector<4xf32>', which Rust cannot pass");
    assert_error(module.function("hidden"), "the module exports no function '@hidden'");
    assert_eq!(module.function("devide").err().unwrap().help(), Some("did you mean 'divide'?"));
    Ok(())
}

const CALLBACKS: &str = "
func.func private @record(memref<?xi64>, i1)
func.func private @halve(memref<2x2xf32>) attributes {llvm.emit_c_interface}
func.func private @check(i64) -> f32
func.func @run(%numbers: memref<?xi64>, %cells: memref<2x2xf32>, %key: i64) -> f32 {
  %true = arith.constant true
  call @record(%numbers, %true) : (memref<?xi64>, i1) -> ()
  call @halve(%cells) : (memref<2x2xf32>) -> ()
  %checked = call @check(%key) : (i64) -> f32
  return %checked : f32
}";

#[test]
fn compiled_code_calls_rust_closures_which_may_fail() -> Result<()> {
    for backend in BACKENDS {
        let (ctx, seen) = (terrace::context(), Mutex::new(Vec::new()));
        let mut options = Options::default();
        options.define("record", |numbers: &[i64], flag: bool| seen.lock().unwrap().push((numbers.to_vec(), flag)));
        options.define("halve", |cells: &mut [f32]| cells.iter_mut().for_each(|cell| *cell /= 2.0));
        options.define("check", |key: i64| match key {
            0 => Err("no key"),
            1 => std::panic::resume_unwind(Box::new("a bad key")),
            _ => Ok(key as f32),
        });
        options.define("unused", || ());
        let (module, mut cells) = (compile(&ctx, CALLBACKS, backend, options)?, [8f32; 4]);
        let mut run =
            |numbers: &[i64], key: i64| unsafe { module.function("run")?.call::<f32>((numbers, &mut cells, key)) };
        assert_error(run(&[], 0), "'@check' failed: no key");
        assert_error(run(&[1], 1), "'@check' panicked: a bad key");
        assert_eq!(run(&[2, 3], 7), Ok(7.0));
        assert_eq!(
            (cells, &seen.lock().unwrap()[..]),
            ([1.0; 4], &[(vec![], true), (vec![1], true), (vec![2, 3], true)][..])
        );
    }
    let ctx = terrace::context();
    for (name, message) in [
        ("check", "'@check' is declared as (i64) -> (f32), but in Rust it is 'fn(i32) -> f32'"),
        ("run", "'@run' is defined in Rust, so here it must be a function without a body"),
    ] {
        let mut options = Options::default();
        options.define(name, |key: i32| key as f32);
        assert_error(compile(&ctx, CALLBACKS, Backend::Cranelift, options), message);
    }
    Ok(())
}

/// Seeded chains of splits and joins, which must give what they gave before they were canonicalised.
#[test]
fn canonical_index_splits_and_joins_keep_their_values() -> Result<()> {
    use proptest::prelude::Rng;
    use proptest::test_runner::{RngAlgorithm, TestRng};
    let mut rng = TestRng::from_seed(RngAlgorithm::XorShift, &[7; 16]);
    let mut pick = |count: usize| rng.next_u32() as usize % count;
    let mut text = String::new();
    for number in 0..80 {
        let mut basis = |count: usize| Vec::from_iter((0..count).map(|_| ["1", "2", "2", "4", "%n", "%two"][pick(6)]));
        let (sizes, others) = (basis(4), basis(4));
        let (from, to, outer) = (pick(3), 3 + pick(2), pick(2));
        let digits = Vec::from_iter((from..to).map(|digit| format!("%d#{digit}"))).join(", ");
        // Only the first digit of a split can be out of its bounds.
        let promise = if from > 0 && pick(3) > 0 { "disjoint" } else { "" };
        let (first, joined, again) =
            (sizes[pick(2)..].join(", "), sizes[from + outer..to].join(", "), others[pick(2)..3].join(", "));
        text += &format!(
            "func.func @f{number}(%x: index, %n: index) -> (index, index, index, index, index, index) {{
               %two = arith.constant 2 : index
               %d:4 = affine.delinearize_index %x into ({first}) : index, index, index, index
               %j = affine.linearize_index {promise} [{digits}] by ({joined}) : index
               %e:3 = affine.delinearize_index %j into ({again}) : index, index, index
               %s = affine.apply affine_map<()[a, b, c] -> (a * 4 + b * 2 + c)>()[%e#0, %e#1, %e#2]
               return %j, %s, %e#0, %e#1, %e#2, %d#{} : index, index, index, index, index, index
             }}\n",
            pick(4)
        );
    }
    let (ctx, canonical) =
        (terrace::context(), crate::terrace(&["opt", "--canonicalize=test-convergence"], &text).output());
    assert!(canonical.matches("linearize_index").count() < text.matches("linearize_index").count());
    let unoptimised = |text: &str| {
        let mut options = Options::default();
        options.settings.level = 0;
        compile(&ctx, text, Backend::Cranelift, options)
    };
    let modules = [unoptimised(&text)?, unoptimised(&canonical)?];
    for (number, x) in (0..80).flat_map(|number| (-70i64..150).step_by(13).map(move |x| (number, x))) {
        let [before, after] = modules
            .each_ref()
            .map(|module| unsafe { module.function(&format!("f{number}"))?.call::<Vec<Array>>((x, 3i64)) });
        assert_eq!(before?, after?, "@f{number} of {x}");
    }
    Ok(())
}
