//! Random transfers, contractions, reductions and reshapes must print what scalar loops compute, however they are
//! lowered.

use fastrand::Rng;
use terrace::dialects::vector::positions;

use crate::terrace;

const PADDING: i64 = -7;

/// Integers in a shape, in row-major order.
#[derive(Clone)]
struct Array {
    shape: Vec<i64>,
    data: Vec<i64>,
}

impl Array {
    fn new(shape: &[i64], mut element: impl FnMut(&[i64]) -> i64) -> Self {
        Self { shape: shape.to_vec(), data: positions(shape).map(|at| element(&at)).collect() }
    }

    fn number(&self, at: &[i64]) -> usize {
        self.shape.iter().zip(at).fold(0, |number, (size, index)| number * size + index) as usize
    }

    fn get(&self, at: &[i64]) -> i64 {
        self.data[self.number(at)]
    }

    fn set(&mut self, at: &[i64], value: i64) {
        let number = self.number(at);
        self.data[number] = value;
    }

    /// The elements between these brackets, with something after each.
    fn text(&self, open: &str, close: &str, suffix: &str) -> String {
        let mut items: Vec<_> = self.data.iter().map(|element| format!("{element}{suffix}")).collect();
        for &size in self.shape.iter().rev() {
            items = items.chunks(size as usize).map(|row| format!("{open}{}{close}", row.join(", "))).collect();
        }
        items.concat()
    }
}

fn list<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

fn shaped(kind: &str, shape: &[i64], element: &str) -> String {
    format!("{kind}<{}{element}>", shape.iter().map(|size| format!("{size}x")).collect::<String>())
}

fn vector(shape: &[i64], element: &str) -> String {
    shaped("vector", shape, element)
}

fn pick(all: &[i64], dims: &[usize]) -> Vec<i64> {
    dims.iter().map(|&dim| all[dim]).collect()
}

fn map(rank: usize, results: impl Iterator<Item = Option<usize>>) -> String {
    let results = list(results.map(|dim| dim.map_or("0".to_owned(), |dim| format!("d{dim}"))));
    format!("affine_map<({}) -> ({results})>", list((0..rank).map(|dim| format!("d{dim}"))))
}

/// Each case is a function, whose arguments keep its inputs from being folded.
struct Program {
    rng: Rng,
    /// Whether a transfer may start before its memref, which only the default pipeline checks.
    starts_early: bool,
    functions: String,
    calls: String,
    parameters: Vec<(String, String)>,
    expected: Vec<(String, String)>,
}

impl Program {
    fn shape(&mut self, rank: usize) -> Vec<i64> {
        (0..rank).map(|_| self.rng.i64(1..5)).collect()
    }

    fn order(&mut self, rank: usize) -> Vec<usize> {
        let mut dims: Vec<_> = (0..rank).collect();
        self.rng.shuffle(&mut dims);
        dims
    }

    fn parameter(&mut self, name: &str, literal: &str, ty: &str) {
        self.calls += &format!("%{name}_{} = arith.constant {literal} : {ty}\n", self.expected.len());
        self.parameters.push((name.to_owned(), ty.to_owned()));
    }

    /// A parameter of random elements: a vector, or with no dimension a scalar.
    fn input(&mut self, name: &str, shape: &[i64], element: &str) -> Array {
        let array =
            Array::new(shape, |_| if element == "i1" { (self.rng.u8(..4) > 0).into() } else { self.rng.i64(1..10) });
        let literal = array.text("[", "]", if element == "f32" { ".0" } else { "" });
        match shape {
            [] => self.parameter(name, &literal, element),
            _ => self.parameter(name, &format!("dense<{literal}>"), &vector(shape, element)),
        }
        array
    }

    /// Ends a case, whose body leaves its result in `%r`.
    fn finish(&mut self, body: &str, ty: &str, result: &Array) {
        let (case, parameters) = (self.expected.len(), std::mem::take(&mut self.parameters));
        let declared = list(parameters.iter().map(|(name, ty)| format!("%{name}: {ty}")));
        let function = format!("func.func @case{case}({declared}) {{\n{body}\nvector.print %r : {ty}\nreturn\n}}\n");
        let arguments = list(parameters.iter().map(|(name, _)| format!("%{name}_{case}")));
        self.calls +=
            &format!("call @case{case}({arguments}) : ({}) -> ()\n", list(parameters.iter().map(|(_, ty)| ty)));
        self.functions += &function;
        let text = result.text("( ", " )", "");
        let is_wrapped = result.shape.is_empty() && ty.starts_with("vector");
        self.expected.push((if is_wrapped { format!("( {text} )") } else { text }, function));
    }

    /// The memref is a view in the middle of a larger one, so a lane that strays changes the result.
    fn transfer(&mut self, writes: bool) {
        let rank = self.rng.usize(1..4);
        let (sizes, step) = (self.shape(rank), if self.rng.u8(..4) == 0 { 2 } else { 1 });
        let whole: Vec<_> = sizes.iter().map(|size| size * step + 1).collect();
        let mut memory = self.input("all", &whole, "i32");
        let mut along: Vec<_> = self.order(rank).into_iter().take(self.rng.usize(1..=rank)).map(Some).collect();
        if !writes && self.rng.bool() {
            along.insert(self.rng.usize(..=along.len()), None);
        }
        let (shape, least) = (self.shape(along.len()), if self.starts_early { -2 } else { 0 });
        let start = |dim| {
            if along.contains(&Some(dim)) { self.rng.i64(least..=sizes[dim]) } else { self.rng.i64(0..sizes[dim]) }
        };
        let starts: Vec<_> = (0..rank).map(start).collect();
        starts
            .iter()
            .enumerate()
            .for_each(|(dim, start)| self.parameter(&format!("i{dim}"), &start.to_string(), "index"));
        let fits = |(dim, size): (&Option<usize>, &i64)| {
            dim.is_none_or(|dim| starts[dim] >= 0 && starts[dim] + size <= sizes[dim])
        };
        let in_bounds = list(along.iter().zip(&shape).map(|walk| fits(walk) && self.rng.bool()));
        let mask_dims: Vec<_> = (0..rank).filter_map(|dim| along.iter().position(|&own| own == Some(dim))).collect();
        let mask = self.rng.bool().then(|| self.input("mask", &pick(&shape, &mask_dims), "i1"));
        let place = |at: &[i64]| {
            let mut place = starts.clone();
            along
                .iter()
                .zip(at)
                .filter_map(|(dim, index)| dim.zip(Some(index)))
                .for_each(|(dim, index)| place[dim] += index);
            let is_on = mask.as_ref().is_none_or(|mask| mask.get(&pick(at, &mask_dims)) == 1);
            let is_inside = place.iter().zip(&sizes).all(|(index, &size)| (0..size).contains(index));
            (is_on && is_inside).then(|| place.iter().map(|index| 1 + index * step).collect::<Vec<_>>())
        };
        let strides: Vec<i64> = (0..rank).map(|dim| whole[dim + 1..].iter().product()).collect();
        let layout = format!(
            "i32, strided<[{}], offset: {}>",
            list(strides.iter().map(|s| s * step)),
            strides.iter().sum::<i64>()
        );
        let (buffer, view, all) =
            (shaped("memref", &whole, "i32"), shaped("memref", &sizes, &layout), vector(&whole, "i32"));
        let (zeros, ty) = (list(vec!["%c0"; rank]), vector(&shape, "i32"));
        let setup = format!(
            "%c0 = arith.constant 0 : index\n%pad = arith.constant {PADDING} : i32\n%m = memref.alloca() : {buffer}
             vector.store %all, %m[{zeros}] : {buffer}, {all}
             %view = memref.subview %m[{}] [{}] [{}] : {buffer} to {view}",
            list(vec![1; rank]),
            list(&sizes),
            list(vec![step; rank])
        );
        let (indices, wraps) = (list((0..rank).map(|dim| format!("%i{dim}"))), mask.is_some() && self.rng.bool());
        let operand = if mask.is_some() && !wraps { ", %mask" } else { "" };
        let rest =
            format!("{operand} {{in_bounds = [{in_bounds}], permutation_map = {}}}", map(rank, along.iter().copied()));
        let under = mask.as_ref().filter(|_| wraps);
        if writes {
            let written = self.input("v", &shape, "i32");
            for (at, place) in positions(&shape).filter_map(|at| Some((at.clone(), place(&at)?))) {
                memory.set(&place, written.get(&at));
            }
            let write =
                masked(under, &format!("vector.transfer_write %v, %view[{indices}]{rest} : {ty}, {view}"), "()");
            self.finish(&format!("{setup}\n{write}\n%r = vector.load %m[{zeros}] : {buffer}, {all}"), &all, &memory);
        } else {
            let result = Array::new(&shape, |at| place(at).map_or(PADDING, |place| memory.get(&place)));
            let read = masked(under, &format!("vector.transfer_read %view[{indices}], %pad{rest} : {view}, {ty}"), &ty);
            self.finish(&format!("{setup}\n%r = {read}"), &ty, &result);
        }
    }

    /// A contraction, or with one factor a reduction.
    fn nest(&mut self, factors: usize) {
        let rank = self.rng.usize(1..5);
        let (sizes, element) = (self.shape(rank), if self.rng.bool() { "f32" } else { "i32" });
        // The operands that each loop runs along, as bits. The first loop is reduced.
        let roles: Vec<u8> =
            (0..rank).map(|dim| if dim == 0 { 3 } else { [3, 7, 5, 6][self.rng.usize(..2 * factors)] }).collect();
        let first = self.order(rank);
        let loops = [0, 1, 2].map(|operand| {
            let order = if factors == 1 { first.clone() } else { self.order(rank) };
            order.into_iter().filter(|&dim| roles[dim] >> operand & 1 == 1).collect::<Vec<_>>()
        });
        let shapes = loops.each_ref().map(|loops| pick(&sizes, loops));
        let inputs: Vec<_> =
            (0..factors).map(|factor| self.input(&format!("x{factor}"), &shapes[factor], element)).collect();
        let (mut acc, adds) = (self.input("acc", &shapes[2], element), self.rng.bool());
        let mask_loops = if factors == 1 { first } else { (0..rank).collect() };
        let mask = self.rng.bool().then(|| self.input("mask", &pick(&sizes, &mask_loops), "i1"));
        for at in positions(&sizes).filter(|at| mask.as_ref().is_none_or(|mask| mask.get(&pick(at, &mask_loops)) == 1))
        {
            let product: i64 = inputs.iter().zip(&loops).map(|(input, loops)| input.get(&pick(&at, loops))).product();
            let place = pick(&at, &loops[2]);
            acc.set(&place, if adds { acc.get(&place) + product } else { acc.get(&place).min(product) });
        }
        let kind = if adds {
            "add"
        } else if element == "f32" {
            "minimumf"
        } else {
            "minsi"
        };
        let [x, y, ty] =
            shapes.map(|shape| if shape.is_empty() { element.to_owned() } else { vector(&shape, element) });
        let op = if factors == 1 {
            let reduced = list((0..rank).filter(|&dim| roles[loops[0][dim]] == 3));
            format!("vector.multi_reduction <{kind}>, %x0, %acc [{reduced}] : {x} to {ty}")
        } else {
            let maps = list(loops.iter().map(|loops| map(rank, loops.iter().copied().map(Some))));
            let iterators = list(roles.iter().map(|&role| if role == 3 { "\"reduction\"" } else { "\"parallel\"" }));
            let traits =
                format!("indexing_maps = [{maps}], iterator_types = [{iterators}], kind = #vector.kind<{kind}>");
            format!("vector.contract {{{traits}}} %x0, %x1, %acc : {x}, {y} into {ty}")
        };
        self.finish(&format!("%r = {}", masked(mask.as_ref(), &op, &ty)), &ty, &acc);
    }

    /// A chain of ops that move elements, for canonicalisation to shorten.
    fn moves(&mut self) {
        let rank = self.rng.usize(1..4);
        let shape = self.shape(rank);
        let (mut now, mut body) = (self.input("v0", &shape, "i32"), String::new());
        for step in 0..4 {
            let (rank, from) = (now.shape.len(), vector(&now.shape, "i32"));
            let offsets: Vec<_> = now.shape.iter().map(|&size| self.rng.i64(0..size)).collect();
            let sizes: Vec<_> =
                now.shape.iter().zip(&offsets).map(|(size, offset)| self.rng.i64(1..=size - offset)).collect();
            let shifted =
                |at: &[i64]| at.iter().zip(&offsets).map(|(index, offset)| index + offset).collect::<Vec<_>>();
            let (order, strides) = (self.order(rank), list(vec![1; rank]));
            let (op, next) = match self.rng.u8(..6) {
                0 => {
                    let mut next = Array::new(&pick(&now.shape, &order), |_| 0);
                    positions(&now.shape).for_each(|at| next.set(&pick(&at, &order), now.get(&at)));
                    (format!("transpose %v{step}, [{}] : {from} to TO", list(order)), next)
                }
                1 => {
                    let (shuffled, joined) = (pick(&now.shape, &order), self.rng.usize(..=rank));
                    let shape = [&shuffled[joined..], &[shuffled[..joined].iter().product()]].concat();
                    (format!("shape_cast %v{step} : {from} to TO"), Array { shape, data: now.data.clone() })
                }
                2 if now.data.len() < 32 => {
                    let shape: Vec<_> = [1]
                        .iter()
                        .chain(&now.shape)
                        .map(|&size| if size == 1 { self.rng.i64(1..3) } else { size })
                        .collect();
                    let origin = |at: &[i64]| {
                        at[1..].iter().zip(&now.shape).map(|(index, size)| index % size).collect::<Vec<_>>()
                    };
                    (format!("broadcast %v{step} : {from} to TO"), Array::new(&shape, |at| now.get(&origin(at))))
                }
                3 if rank > 1 => {
                    let next = Array::new(&now.shape[1..], |at| now.get(&[&offsets[..1], at].concat()));
                    (format!("extract %v{step}[{}] : TO from {from}", offsets[0]), next)
                }
                4 => {
                    let (new, mut next) = (self.input(&format!("new{step}"), &sizes, "i32"), now.clone());
                    positions(&sizes).for_each(|at| next.set(&shifted(&at), new.get(&at)));
                    let (place, own) =
                        (format!("offsets = [{}], strides = [{strides}]", list(&offsets)), vector(&sizes, "i32"));
                    (format!("insert_strided_slice %new{step}, %v{step} {{{place}}} : {own} into TO"), next)
                }
                _ => {
                    let place =
                        format!("offsets = [{}], sizes = [{}], strides = [{strides}]", list(&offsets), list(&sizes));
                    (
                        format!("extract_strided_slice %v{step} {{{place}}} : {from} to TO"),
                        Array::new(&sizes, |at| now.get(&shifted(at))),
                    )
                }
            };
            let name = if step == 3 { "r".to_owned() } else { format!("v{}", step + 1) };
            body += &format!("%{name} = vector.{}\n", op.replace("TO", &vector(&next.shape, "i32")));
            now = next;
        }
        self.finish(&body, &vector(&now.shape, "i32"), &now);
    }
}

fn masked(mask: Option<&Array>, op: &str, ty: &str) -> String {
    mask.map_or(op.to_owned(), |mask| format!("vector.mask %mask {{ {op} }} : {} -> {ty}", vector(&mask.shape, "i1")))
}

#[track_caller]
fn check(seed: u64, starts_early: bool, flags: &[&str]) {
    let (functions, calls) = (String::new(), String::new());
    let mut program =
        Program { rng: Rng::with_seed(seed), starts_early, functions, calls, parameters: vec![], expected: vec![] };
    for _ in 0..ROUNDS {
        program.transfer(false);
        program.transfer(true);
        program.nest(1);
        program.nest(2);
        program.moves();
    }
    let text = format!("{}func.func @main() {{\n{}return\n}}\n", program.functions, program.calls);
    let printed = terrace(&[&["run", "-"], flags].concat(), text).output();
    assert_eq!(printed.lines().count(), program.expected.len());
    for (line, (expected, function)) in printed.lines().zip(&program.expected) {
        assert_eq!(line, expected, "with {flags:?}, of\n{function}");
    }
}

const ROUNDS: usize = 8;

#[test]
fn the_default_pipeline_agrees_with_scalar_loops() {
    check(1, true, &["-O0"]);
    check(2, true, &["-O2"]);
    check(3, true, &["-O1", "--backend", "llvm"]);
}

#[test]
fn canonical_forms_agree_with_scalar_loops() {
    check(4, true, &["-O0", "--pass-pipeline", "builtin.module(canonicalize,cse)"]);
}

#[test]
fn the_passes_with_mlirs_names_agree_with_scalar_loops() {
    let pipelines = [
        "lower-vector-mask,lower-vector-multi-reduction,convert-vector-to-scf,convert-vector-to-llvm",
        "lower-vector-mask,lower-vector-multi-reduction{lowering-strategy=inner-reduction},\
         convert-vector-to-scf{full-unroll},\
         convert-vector-to-llvm{vector-contract-lowering=outerproduct vector-transpose-lowering=shuffle1d}",
    ];
    for (seed, passes) in (5..).zip(pipelines) {
        check(seed, false, &["-O0", "--pass-pipeline", &format!("builtin.module({passes})")]);
    }
}

/// Each division by a constant is compared with that by the same number from an argument, which goes lane by lane.
#[test]
fn division_by_constants_is_exact() {
    let (mut source, mut calls, mut count) = (String::new(), String::new(), 0);
    for (bits, divisors) in
        [(8, &[3, 7, 127][..]), (16, &[3, 7, 9, 15, 255, 32767]), (32, &[3, 5, 7, 1000, 641, 0x7fff_ffff])]
    {
        let ty = format!("vector<8xi{bits}>");
        for (divisor, op) in
            divisors.iter().flat_map(|divisor| ["divsi", "divui", "remsi", "remui"].map(|op| (divisor, op)))
        {
            source += &format!(
                "func.func @f{count}(%given: i{bits}) {{
                  %by = arith.constant dense<{divisor}> : {ty}
                  %unknown = vector.broadcast %given : i{bits} to {ty}
                  %edges = arith.constant dense<[0, -1, {}, {}, {divisor}, -{divisor}, 1, {}]> : {ty}
                  %stride = arith.constant dense<{}> : {ty}
                  %none = arith.constant dense<0> : {ty}
                  %last:2 = affine.for %i = 0 to 65536 iter_args(%x = %edges, %wrong = %none) -> ({ty}, {ty}) {{
                    %fast = arith.{op} %x, %by : {ty}
                    %slow = arith.{op} %x, %unknown : {ty}
                    %difference = arith.xori %fast, %slow : {ty}
                    %all = arith.ori %wrong, %difference : {ty}
                    %next = arith.addi %x, %stride : {ty}
                    affine.yield %next, %all : {ty}, {ty}
                  }}
                  %any = vector.reduction <or>, %last#1 : {ty} into i{bits}
                  vector.print %any : i{bits}
                  return
                }}\n",
                (1i64 << (bits - 1)) - 1,
                -(1i64 << (bits - 1)),
                divisor - 1,
                if bits == 32 { 65521 } else { 1 },
            );
            calls += &format!(
                "%{count} = arith.constant {divisor} : i{bits}\nfunc.call @f{count}(%{count}) : (i{bits}) -> ()\n"
            );
            count += 1;
        }
    }
    let source = format!("{source}func.func @main() {{\n{calls}return\n}}");
    assert_eq!(crate::terrace(&["run", "-O1"], source).output(), "0\n".repeat(count));
}
