//! Each buffer that Terrace allocates is freed once, and not before its last use. The programs run on a heap that counts.

use std::fmt::Write;

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::terrace;

const BUFFERIZE: &str = "one-shot-bufferize{bufferize-function-boundaries}";

#[derive(PartialEq, Eq, Debug)]
struct Counts {
    allocations: i64,
    leaks: i64,
    peak: i64,
    checksum: i64,
}

/// Runs the program's `@test`. `!t` is a `tensor<2xi64>`, and `!m` its memref.
fn count(program: &str, flags: &[&str]) -> Counts {
    let text = format!("!t = tensor<2xi64>\n!m = memref<2xi64>\n{program}\n{}", include_str!("counting_heap.mlir.in"));
    let finished = terrace(&[&["run"], flags].concat(), text);
    assert_eq!(finished.status, Some(0), "{flags:?}\n{}\n{program}", finished.stderr);
    let numbers: Vec<i64> = finished.stdout.lines().map(|line| line.parse().unwrap()).collect();
    Counts { allocations: numbers[0], leaks: numbers[0] - numbers[1], peak: numbers[2], checksum: numbers[3] }
}

/// Counts for a `@test` with this body, in which `%t` is a new tensor of two ones.
fn count_body(functions: &str, body: &str, flag: &str) -> Counts {
    let start = "%c0 = arith.constant 0 : index  %c1 = arith.constant 1 : index  %c9 = arith.constant 9 : index
                 %one = arith.constant 1 : i64  %t = tensor.splat %one : !t";
    count(&format!("{functions} func.func @test() {{ {start}\n{body}\nreturn }}"), &[flag])
}

#[test]
fn a_chain_of_temporaries_needs_two_at_once() {
    let mut body = "%v0 = tensor.cast %t : !t to !t".to_owned();
    for step in 0..20 {
        let next = step + 1;
        let _ = write!(
            body,
            "
            %c{step}_ = func.call @coin() : () -> i1
            %w{step} = scf.if %c{step}_ -> !t {{ scf.yield %v{step} : !t }} else {{
              %x = tensor.extract %v{step}[%c0] : !t
              %new = tensor.splat %x : !t
              scf.yield %new : !t
            }}
            %v{next} = scf.for %i = %c0 to %c9 step %c1 iter_args(%old = %w{step}) -> !t {{
              %x = tensor.extract %old[%c0] : !t
              %new = tensor.splat %x : !t
              scf.yield %new : !t
            }}"
        );
    }
    let counts = count_body("", &format!("{body} func.call @read(%v20) : (!t) -> ()"), "-O0");
    assert!(counts.allocations > 180 && (counts.leaks, counts.peak, counts.checksum) == (0, 2, 2), "{counts:?}");
}

#[test]
fn the_program_s_own_buffers_are_left_to_it() {
    let body = "%kept = memref.alloc() : !m
                %freed = memref.alloc() : !m
                bufferization.materialize_in_destination %t in writable %kept : (!t, !m) -> ()
                bufferization.materialize_in_destination %t in writable %freed : (!t, !m) -> ()
                %coin = func.call @coin() : () -> i1
                %either = arith.select %coin, %freed, %freed : !m
                %view = bufferization.to_tensor %either restrict : !m to !t
                func.call @read(%view) : (!t) -> ()
                memref.dealloc %freed : !m";
    assert_eq!(count_body("", body, "-O0"), Counts { allocations: 3, leaks: 1, peak: 3, checksum: 2 });
}

#[test]
fn what_the_program_frees_is_not_freed_again() {
    let functions = "func.func private @release(%m: !m) { memref.dealloc %m : !m  return }
                     func.func @consume(%t: !t) { bufferization.dealloc_tensor %t : !t  return }";
    for body in [
        "%m = bufferization.to_buffer %t : !t to !m  memref.dealloc %m : !m",
        "%m = bufferization.to_buffer %t : !t to !m  func.call @release(%m) : (!m) -> ()",
        "bufferization.dealloc_tensor %t : !t",
        "%f = func.constant @consume : (!t) -> ()  func.call_indirect %f(%t) : (!t) -> ()",
    ] {
        for level in ["-O0", "-O2"] {
            let counts = count_body(functions, &format!("func.call @read(%t) : (!t) -> ()  {body}"), level);
            assert_eq!(counts, Counts { allocations: 1, leaks: 0, peak: 1, checksum: 2 }, "{body}");
        }
    }
}

#[test]
fn a_buffer_that_escapes_stays() {
    let read = "%c4 = arith.constant 4 : index  %old = func.call @count(%c4, %x) : (index, i64) -> i64";
    for escape in [
        "%cell = memref.alloca() : memref<!m>
         memref.store %m, %cell[] : memref<!m>
         %back = memref.load %cell[] : memref<!m>
         %x = memref.load %back[%c0] : !m",
        "%index = memref.extract_aligned_pointer_as_index %m : !m -> index
         %address = arith.index_cast %index : index to i64
         %pointer = llvm.inttoptr %address : i64 to !llvm.ptr
         %x = llvm.load %pointer : !llvm.ptr -> i64",
    ] {
        let body = format!("%m = bufferization.to_buffer %t : !t to !m\n{escape}\n{read}");
        assert_eq!(count_body("", &body, "-O2"), Counts { allocations: 1, leaks: 1, peak: 1, checksum: 1 });
    }
}

#[test]
fn a_call_that_works_in_place_copies_nothing() {
    let functions = "func.func @set(%t: !t, %x: i64) -> !t {
                       %c0 = arith.constant 0 : index
                       %new = tensor.insert %x into %t[%c0] : !t
                       return %new : !t
                     }";
    let body = "%last = scf.for %i = %c0 to %c9 step %c1 iter_args(%old = %t) -> !t {
                  %x = arith.index_cast %i : index to i64
                  %new = func.call @set(%old, %x) : (!t, i64) -> !t
                  scf.yield %new : !t
                }
                func.call @read(%last) : (!t) -> ()";
    assert_eq!(count_body(functions, body, "-O0"), Counts { allocations: 1, leaks: 0, peak: 1, checksum: 9 });
}

#[test]
fn small_temporaries_leave_loops_and_the_heap() {
    let body = "scf.for %i = %c0 to %c9 step %c1 { %new = tensor.splat %one : !t  func.call @read(%new) : (!t) -> () }";
    assert_eq!(count_body("", body, "-O0"), Counts { allocations: 10, leaks: 0, peak: 1, checksum: 18 });
    assert_eq!(count_body("", body, "-O1"), Counts { allocations: 0, leaks: 0, peak: 0, checksum: 18 });
}

#[test]
fn a_dealloc_frees_each_buffer_once_unless_it_is_retained() {
    let program = "func.func private @free_some(%a: !m, %b: !m, %c: !m, %d: !m, %no: i1) -> (i1, i1) {
          %yes = arith.constant true
          %r:2 = bufferization.dealloc (%a, %b, %c, %d : !m, !m, !m, !m) if (%no, %yes, %yes, %yes) retain (%d, %d : !m, !m)
          return %r#0, %r#1 : i1, i1
        }
        func.func @test() {
          %a = memref.alloc() : !m
          %d = memref.alloc() : !m
          %no = arith.constant false
          %r:2 = call @free_some(%a, %a, %a, %d, %no) : (!m, !m, !m, !m, i1) -> (i1, i1)
          bufferization.dealloc (%d : !m) if (%r#1)
          return
        }";
    for passes in ["bufferization-lower-deallocations", "buffer-deallocation-simplification"] {
        assert_eq!(count(program, &["-O0", "--pass-pipeline", passes]).leaks, 0);
    }
}

/// Writes random functions, each from two tensors to two tensors.
struct Generator {
    random: TestRng,
    text: String,
    names: usize,
    /// How many functions have been begun.
    functions: usize,
}

impl Generator {
    fn below(&mut self, limit: usize) -> usize {
        self.random.next_u32() as usize % limit
    }

    fn line(&mut self, line: impl AsRef<str>) {
        let _ = writeln!(self.text, "{}", line.as_ref());
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("%v{}", self.names)
    }

    /// Mostly one of the latest values.
    fn pick(&mut self, values: &[String]) -> String {
        let reach = if self.below(4) == 0 { values.len() } else { values.len().min(3) };
        values[values.len() - 1 - self.below(reach)].clone()
    }

    fn pair(&mut self, values: &[String]) -> String {
        format!("{}, {}", self.pick(values), self.pick(values))
    }

    fn coin(&mut self) -> String {
        let coin = self.name();
        self.line(format!("{coin} = func.call @coin() : () -> i1"));
        coin
    }

    /// Writes some ops, and returns the values that can be used after them.
    fn ops(&mut self, outer: &[String], arguments: &[String], depth: usize) -> Vec<String> {
        let mut values = [outer, arguments].concat();
        (0..self.below(4)).for_each(|_| self.op(&mut values, depth));
        values
    }

    fn yielding(&mut self, outer: &[String], arguments: &[String], depth: usize) {
        let values = self.ops(outer, arguments, depth);
        let pair = self.pair(&values);
        self.line(format!("scf.yield {pair} : !t, !t }}"));
    }

    fn op(&mut self, values: &mut Vec<String>, depth: usize) {
        let ([a, b, x, y], one, pair) = ([(); 4].map(|()| self.name()), self.pick(values), self.pair(values));
        let (kind, number, inner) = (self.below(if depth == 0 { 6 } else { 12 }), self.names, depth.saturating_sub(1));
        match kind {
            0 | 1 => self.line(format!("{x} = arith.constant {number} : i64  {a} = tensor.splat {x} : !t")),
            2 => {
                self.line(format!("{x} = arith.constant {number} : i64  {a} = tensor.insert {x} into {one}[%c0] : !t"))
            }
            3 => {
                let coin = self.coin();
                self.line(format!("{a} = arith.select {coin}, {pair} : !t"));
            }
            4 => self.line(format!("{a} = arith.constant dense<{number}> : !t")),
            5 => return self.line(format!("func.call @read({one}) : (!t) -> ()")),
            6 => {
                let coin = self.coin();
                self.line(format!("{a}, {b} = scf.if {coin} -> (!t, !t) {{"));
                self.yielding(values, &[], inner);
                self.line("else {");
                self.yielding(values, &[], inner);
            }
            7 => {
                let (index, count, other) = (self.name(), self.below(4), self.pick(values));
                self.line(format!("{a}, {b} = scf.for {index} = %c0 to %c{count} step %c1"));
                self.line(format!("iter_args({x} = {one}, {y} = {other}) -> (!t, !t) {{"));
                self.yielding(values, &[x, y], inner);
            }
            8 => {
                let other = self.pick(values);
                self.line(format!("{a}, {b} = scf.while ({x} = {one}, {y} = {other}) : (!t, !t) -> (!t, !t) {{"));
                let before = self.ops(values, &[x.clone(), y.clone()], inner);
                let (coin, pair) = (self.coin(), self.pair(&before));
                self.line(format!("scf.condition({coin}) {pair} : !t, !t }} do {{ ^after({x}: !t, {y}: !t):"));
                self.yielding(values, &[x, y], inner);
            }
            9 => {
                self.line(format!("{a}, {b} = scf.execute_region -> (!t, !t) {{"));
                self.blocks(values, inner, "scf.yield");
            }
            10 if self.functions > 1 => {
                let callee = self.below(self.functions - 1);
                self.line(format!("{a}, {b} = func.call @f{callee}({pair}) : (!t, !t) -> (!t, !t)"));
            }
            _ => {
                self.line(format!("scf.parallel ({x}) = (%c0) to (%c3) step (%c1) {{ {y} = arith.constant 7 : i64"));
                return self.line(format!(
                    "{a} = tensor.insert {y} into {one}[%c1] : !t  func.call @read({a}) : (!t) -> () }}"
                ));
            }
        }
        values.extend([a, b].into_iter().take(if kind < 6 { 1 } else { 2 }));
    }

    /// Writes a region's blocks. Each goes on to a later one, or to any but the first, so cycles can have two entries.
    fn blocks(&mut self, outer: &[String], depth: usize, exit: &str) {
        let count = 1 + self.below(5);
        let successors: Vec<_> =
            (1..count).map(|next| [next + self.below(count - next), 1 + self.below(count - 1)]).collect();
        let reaches_without = |target: usize, avoided: usize| {
            let (mut seen, mut pending) = (vec![false; count], vec![0]);
            while let Some(block) = pending.pop() {
                if block != avoided && !std::mem::replace(&mut seen[block], true) {
                    pending.extend(successors.get(block).into_iter().flatten());
                }
            }
            seen[target]
        };
        let mut defined: Vec<Vec<String>> = Vec::new();
        for block in 0..count {
            let is_dominator = |&other: &usize| reaches_without(block, count) && !reaches_without(block, other);
            let inherited = (0..block).filter(is_dominator).flat_map(|other| &defined[other]);
            let visible: Vec<_> = outer.iter().chain(inherited).cloned().collect();
            let arguments: Vec<_> = (0..2 * block.min(1)).map(|_| self.name()).collect();
            if let [x, y] = &arguments[..] {
                self.line(format!("^b{block}({x}: !t, {y}: !t):"));
            }
            let values = self.ops(&visible, &arguments, depth);
            let (first, second) = (self.pair(&values), self.pair(&values));
            match successors.get(block) {
                Some([later, any]) if later == any => self.line(format!("cf.br ^b{later}({first} : !t, !t)")),
                Some([later, any]) => {
                    let coin = self.coin();
                    self.line(format!("cf.cond_br {coin}, ^b{later}({first} : !t, !t), ^b{any}({second} : !t, !t)"));
                }
                None => self.line(format!("{exit} {first} : !t, !t }}")),
            }
            defined.push(values[visible.len()..].to_vec());
        }
    }

    fn program(seed: u32) -> String {
        let random = TestRng::from_seed(RngAlgorithm::ChaCha, &seed.to_le_bytes().repeat(8));
        let mut this = Self { random, text: String::new(), names: 0, functions: 0 };
        for index in 0..3 {
            this.functions += 1;
            let visibility = ["", "private"][this.below(2)];
            this.line(format!("func.func {visibility} @f{index}(%a: !t, %b: !t) -> (!t, !t) {{"));
            (0..4).for_each(|value| this.line(format!("%c{value} = arith.constant {value} : index")));
            this.blocks(&["%a".to_owned(), "%b".to_owned()], 2, "return");
        }
        this.line("func.func @test() { %c0 = arith.constant 0 : index  %c1 = arith.constant 1 : index");
        this.line("%c4 = arith.constant 4 : index  scf.for %i = %c0 to %c4 step %c1 { %x = arith.constant 3 : i64");
        this.line("%a0 = tensor.splat %x : !t  %b0 = tensor.splat %x : !t");
        for (index, next) in (0..3).zip(1..) {
            this.line(format!("%a{next}, %b{next} = func.call @f{index}(%a{index}, %b{index}) : (!t, !t) -> (!t, !t)"));
            this.line(format!("func.call @read(%a{next}) : (!t) -> ()  func.call @read(%b{next}) : (!t) -> ()"));
        }
        this.line("} return }");
        this.text
    }
}

#[test]
fn random_control_flow_frees_everything_once() {
    let explicit = format!("{BUFFERIZE},buffer-deallocation-pipeline");
    let hoisting = format!("{BUFFERIZE},buffer-hoisting,buffer-loop-hoisting,buffer-deallocation-pipeline");
    let ways: [&[&str]; 4] =
        [&["-O0"], &["-O1"], &["-O0", "--pass-pipeline", &explicit], &["-O0", "--pass-pipeline", &hoisting]];
    for seed in 0..12 {
        let program = Generator::program(seed);
        // Buffers that exist before the default pipeline starts are not freed.
        let wanted = count(&program, &["-O0", "--pass-pipeline", BUFFERIZE]);
        assert_eq!(wanted.leaks, wanted.allocations);
        let flags = ways[seed as usize % ways.len()];
        let found = count(&program, flags);
        assert_eq!((found.leaks, found.checksum), (0, wanted.checksum), "seed {seed}, {flags:?}\n{program}");
    }
}

#[test]
fn a_second_free_ends_the_run_with_a_message() {
    // The runtime keeps the large block, and C's allocator gets the small one.
    for ty in ["memref<1000000xf32>", "memref<4xf32>"] {
        let free = format!("memref.dealloc %buffer : {ty}");
        let program = format!("func.func @main() {{ %buffer = memref.alloc() : {ty} {free} {free} return }}");
        crate::terrace(&["run", "-O0"], program).fails(1, "the program corrupted the heap");
    }
}
