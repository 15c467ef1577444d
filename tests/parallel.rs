//! Parallel loops visit each of their points exactly once, whatever their shape.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use terrace::passes::{Pipeline, Registry};
use terrace::{Program, Returned, RunOptions};

const MIX: i64 = 0x5851_f42d_4c95_7f2d;
const INITIAL: i64 = 12_345;

#[derive(Clone, Copy, Debug)]
enum Kind {
    Parallel,
    Forall,
    Reduction,
}

#[derive(Clone, Copy, Debug)]
struct Axis {
    bounds: [i64; 3],
    /// For the lower bound, the upper one and the step, whether the compiler cannot see it.
    hidden: [bool; 3],
}

/// Mostly a few points, sometimes none or a range that runs backwards, and now and then bounds far apart.
fn axis() -> impl Strategy<Value = Axis> {
    let near = (-20..20_i64, -2..40_i64, 1..5_i64).prop_map(|(lower, length, step)| [lower, lower + length, step]);
    let far = (1..4_i64).prop_map(|shift| [i64::MIN / 2 - 9, i64::MAX / 2 + 9, 1 << (62 - shift)]);
    (prop_oneof![9 => near, 1 => far], any::<[bool; 3]>()).prop_map(|(bounds, hidden)| Axis { bounds, hidden })
}

fn mix(hash: i64, index: i64) -> i64 {
    let product = hash.wrapping_add(index).wrapping_mul(MIX);
    product ^ (product >> 29)
}

/// The sum of a hash of each point, which one point more or less changes.
fn checksum(axes: &[Axis], hash: i64) -> i64 {
    let Some((&Axis { bounds: [lower, upper, step], .. }, inner)) = axes.split_first() else { return hash };
    (lower..upper).step_by(step as usize).fold(0, |sum, index| sum.wrapping_add(checksum(inner, mix(hash, index))))
}

/// A program that returns `INITIAL` plus the checksum. A call in its body hides that a small loop is not worth threads.
fn program(axes: &[Axis], kind: Kind, calls: bool) -> String {
    let (mut setup, mut work) = (String::new(), String::new());
    for (d, axis) in axes.iter().enumerate() {
        for (part, (value, hidden)) in axis.bounds.into_iter().zip(axis.hidden).enumerate() {
            setup += &if hidden {
                format!(
                    "%k{part}_{d} = arith.constant {value} : index\n%b{part}_{d} = call @hide(%k{part}_{d}) : (index) -> index\n"
                )
            } else {
                format!("%b{part}_{d} = arith.constant {value} : index\n")
            };
        }
        work += &format!(
            "%s{d} = arith.addi %h{d}, %i{d} : index\n%p{d} = arith.muli %s{d}, %mix : index
             %t{d} = arith.shrsi %p{d}, %shift : index\n%h{} = arith.xori %p{d}, %t{d} : index\n",
            d + 1
        );
    }
    let rank = axes.len();
    if calls {
        work += &format!("%unused = func.call @hide(%h{rank}) : (index) -> index\n");
    }
    work += &format!("%hash = arith.index_cast %h{rank} : index to i64\n");
    let list = |stem: &str| (0..rank).map(|d| format!("%{stem}{d}")).collect::<Vec<_>>().join(", ");
    let grid = format!("({}) = ({}) to ({}) step ({})", list("i"), list("b0_"), list("b1_"), list("b2_"));
    let tally =
        "memref.atomic_rmw addi %hash, %cell[] : (i64, memref<i64>) -> i64 }\n%sum = memref.load %cell[] : memref<i64>";
    let nest = match kind {
        Kind::Parallel => format!("scf.parallel {grid} {{ {work} {tally}"),
        Kind::Forall => format!("scf.forall {grid} {{ {work} {tally}"),
        Kind::Reduction => format!(
            "%sum = scf.parallel {grid} init (%initial) -> i64 {{ {work}
               scf.reduce(%hash : i64) {{
               ^bb0(%x: i64, %y: i64):
                 %z = arith.addi %x, %y : i64
                 scf.reduce.return %z : i64
               }}
             }}"
        ),
    };
    format!(
        "func.func @hide(%x: index) -> index {{ return %x : index }}
         func.func @main() -> i64 {{
           %h0 = arith.constant 1 : index
           %mix = arith.constant {MIX} : index
           %shift = arith.constant 29 : index
           %initial = arith.constant {INITIAL} : i64
           %cell = memref.alloca() : memref<i64>
           memref.store %initial, %cell[] : memref<i64>
           {setup} {nest}
           return %sum : i64
         }}"
    )
}

proptest! {
    #![proptest_config(Config { cases: 96, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn each_point_is_visited_once(
        axes in prop::collection::vec(axis(), 1..=4),
        kind in prop::sample::select(&[Kind::Parallel, Kind::Forall, Kind::Reduction][..]),
        calls: bool,
        level in prop::sample::select(&[0, 2][..]),
    ) {
        prop_assert_eq!(run(&program(&axes, kind, calls), None, level), Ok(expected(&axes)));
    }
}

proptest! {
    #![proptest_config(Config { cases: 32, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn async_tasks_visit_each_point_once(
        axes in prop::collection::vec(axis(), 1..=3),
        by_halves: bool,
        workers in prop_oneof![-1..10, 10..100],
        smallest in prop::sample::select(&[0, 1, 7, 1000][..]),
    ) {
        let pass = format!("async-parallel-for{{async-dispatch={by_halves} num-workers={workers} min-task-size={smallest}}}");
        prop_assert_eq!(run(&program(&axes, Kind::Parallel, false), Some(&pass), 0), Ok(expected(&axes)));
    }
}

#[test]
fn async_tasks_visit_blocks_of_whole_rows_once() {
    let axes = [48, 64].map(|size| Axis { bounds: [0, size, 1], hidden: [false; 3] });
    assert_eq!(run(&program(&axes, Kind::Parallel, false), Some("async-parallel-for"), 2), Ok(expected(&axes)));
}

fn expected(axes: &[Axis]) -> Returned {
    Returned::I64(INITIAL.wrapping_add(checksum(axes, 1)))
}

#[allow(unsafe_code)]
fn run(program: &str, first_pass: Option<&str>, level: u8) -> Result<Returned, String> {
    let (ctx, registry, mut options) = (terrace::context(), Registry::new(), RunOptions::default());
    options.settings.level = level;
    let outcome = terrace::parse(&ctx, "grid.mlir", program).and_then(|mut module| {
        first_pass.into_iter().try_for_each(|pass| Pipeline::parse(&registry, pass).unwrap().run(&ctx, &mut module))?;
        // SAFETY: the program writes only to its own cell.
        unsafe { Program::compile(&ctx, &registry, module, options)?.run(&ctx) }
    });
    outcome.map_err(|error| error.render(&ctx))
}
