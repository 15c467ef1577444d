//! Async programs at any number of threads, and what becomes of a process whose tasks fault.

use terrace::passes::Registry;
use terrace::{Program, Returned, RunOptions};

use crate::embedding::BACKENDS;
use crate::{Finished, binary, finish, terrace};

/// Checks the outcome on one thread, as in a browser, and on several.
fn on_threads(program: &str, check: impl Fn(Finished)) {
    for threads in ["1", "2", "5"] {
        check(finish(binary().arg("run").env("TERRACE_THREADS", threads), program));
    }
}

/// A `main` that has `%c0`, `%c1`, `%count` and a counter `%cell`, which it prints at the end with the live objects.
fn counting(count: u32, functions: &str, statements: &str) -> String {
    format!(
        "func.func private @terrace_async_live_objects() -> i64
         func.func @bump(%cell: memref<index>) {{
           %c1 = arith.constant 1 : index
           %old = memref.load %cell[] : memref<index>
           %new = arith.addi %old, %c1 : index
           memref.store %new, %cell[] : memref<index>
           return
         }}
         func.func @block_on(%token: !async.token) {{
           async.await %token : !async.token
           return
         }}
         {functions}
         func.func @main() {{
           %c0 = arith.constant 0 : index
           %c1 = arith.constant 1 : index
           %count = arith.constant {count} : index
           %cell = memref.alloca() : memref<index>
           memref.store %c0, %cell[] : memref<index>
           {statements}
           %total = memref.load %cell[] : memref<index>
           vector.print %total : index
           %live = call @terrace_async_live_objects() : () -> i64
           vector.print %live : i64
           return
         }}"
    )
}

/// Tasks of which each follows the one before, `%previous`. None starts until all are launched.
fn chain(task: &str) -> String {
    format!(
        "%gate = async.runtime.create : !async.token
         %last = scf.for %i = %c0 to %count step %c1 iter_args(%previous = %gate) -> !async.token {{
           %next = async.execute {task}
             func.call @bump(%cell) : (memref<index>) -> ()
             async.yield
           }}
           scf.yield %next : !async.token
         }}
         async.runtime.set_available %gate : !async.token
         async.await %last : !async.token"
    )
}

#[test]
fn a_million_dependent_tasks_take_no_stack() {
    let program = counting(1_000_000, "", &chain("[%previous] {"));
    assert_eq!(finish(binary().arg("run").env("TERRACE_THREADS", "2"), program).output(), "1000000\n0\n");
}

#[test]
fn tasks_that_block_on_each_other_finish() {
    let chain = chain("{ func.call @block_on(%previous) : (!async.token) -> ()");
    for statements in
        [chain.clone(), format!("%all = async.execute {{ {chain} async.yield }} async.await %all : !async.token")]
    {
        on_threads(&counting(300, "", &statements), |run| assert_eq!(run.output(), "300\n0\n"));
    }
}

#[test]
fn nested_waits_do_not_starve_the_pool() {
    // Every call blocks its thread on a task that does the same. The parallel loop has the same threads.
    let fibonacci = "
        func.func @fib(%n: index) -> index {
          %c1 = arith.constant 1 : index
          %is_small = arith.cmpi sle, %n, %c1 : index
          %result = scf.if %is_small -> index { scf.yield %n : index } else {
            %less = arith.subi %n, %c1 : index
            %least = arith.subi %less, %c1 : index
            %token, %value = async.execute -> !async.value<index> {
              %x = func.call @fib(%less) : (index) -> index
              async.yield %x : index
            }
            %y = func.call @fib(%least) : (index) -> index
            %x = async.await %value : !async.value<index>
            %sum = arith.addi %x, %y : index
            scf.yield %sum : index
          }
          return %result : index
        }";
    let statements = "
        %looped = scf.parallel (%i) = (%c0) to (%count) step (%c1) init (%c0) -> index {
          %x = func.call @fib(%i) : (index) -> index
          scf.reduce(%x : index) {
          ^bb0(%a: index, %b: index):
            %sum = arith.addi %a, %b : index
            scf.reduce.return %sum : index
          }
        }
        %direct = call @fib(%count) : (index) -> index
        %both = arith.addi %looped, %direct : index
        memref.store %both, %cell[] : memref<index>";
    on_threads(&counting(16, fibonacci, statements), |run| assert_eq!(run.output(), format!("{}\n0\n", 1596 + 987)));
}

#[test]
fn an_await_that_cannot_finish_is_a_deadlock() {
    let never = "%never = async.runtime.create : !async.token";
    let blocks = "func.call @block_on(%never) : (!async.token) -> ()";
    for statements in [
        format!("{never} %t = async.execute [%never] {{ async.yield }} async.await %t : !async.token"),
        format!("{never} %t = async.execute {{ {blocks} async.yield }}"),
        "%group = async.create_group %count : !async.group
         %t = async.execute { async.yield }
         %rank = async.add_to_group %t, %group : !async.token
         async.await_all %group"
            .to_owned(),
        "scf.parallel (%i) = (%c0) to (%count) step (%c1) { func.call @stuck() : () -> () }".to_owned(),
    ] {
        let stuck = format!("func.func @stuck() {{ {never} {blocks} return }}");
        on_threads(&counting(40, &stuck, &statements), |run| run.fails(1, "deadlock"));
    }
}

#[test]
#[allow(unsafe_code)]
fn a_fault_in_a_task_is_an_error_and_the_program_runs_again() {
    // Only in the first run does a task divide by zero, while many others are queued.
    let program = "memref.global @runs : memref<i64> = dense<0>
        func.func @main() -> i64 {
          %c0 = arith.constant 0 : index
          %c1 = arith.constant 1 : index
          %count = arith.constant 2000 : index
          %one = arith.constant 1 : i64
          %runs = memref.get_global @runs : memref<i64>
          %before = memref.atomic_rmw addi %one, %runs[] : (i64, memref<i64>) -> i64
          %token, %value = async.execute -> !async.value<i64> {
            %quotient = arith.divsi %one, %before : i64
            async.yield %quotient : i64
          }
          scf.for %i = %c0 to %count step %c1 { %other = async.execute { async.yield } }
          %result = async.await %value : !async.value<i64>
          return %result : i64
        }";
    let ctx = terrace::context();
    for backend in BACKENDS {
        let mut options = RunOptions::default();
        options.backend = backend;
        let module = terrace::parse(&ctx, "task.mlir", program).unwrap();
        let program = Program::compile(&ctx, &Registry::new(), module, options).unwrap();
        // SAFETY: the program writes only to its own global.
        let [first, second] = [(); 2].map(|()| unsafe { program.run(&ctx) });
        let text = first.unwrap_err().render(&ctx);
        assert!(text.starts_with("task.mlir:10:") && text.contains("division by zero"), "{text}");
        assert_eq!(second, Ok(Returned::I64(1)));
    }
}

#[test]
fn a_trap_in_a_task_that_nothing_awaits_is_reported() {
    let program = "func.func @main() { %t = async.execute { \"llvm.intr.trap\"() : () -> () async.yield } return }";
    on_threads(program, |run| run.fails(1, "reached a trap"));
}

#[test]
fn typed_and_opaque_pointers_give_the_same_answer() {
    let statements = "
        %token, %value = async.execute -> !async.value<memref<?xindex>> {
          %buffer = memref.alloc(%count) {alignment = 64} : memref<?xindex>
          memref.store %count, %buffer[%c1] : memref<?xindex>
          async.yield %buffer : memref<?xindex>
        }
        %done = async.execute (%value as %buffer: !async.value<memref<?xindex>>) {
          %x = memref.load %buffer[%c1] : memref<?xindex>
          memref.store %x, %cell[] : memref<index>
          memref.dealloc %buffer : memref<?xindex>
          async.yield
        }
        async.await %done : !async.token";
    for opaque in [0, 1] {
        let passes = format!(
            "builtin.module(async-to-async-runtime,async-runtime-ref-counting,convert-async-to-llvm{{use-opaque-pointers={opaque}}})"
        );
        for backend in ["cranelift", "llvm"] {
            let run = terrace(&["run", "--backend", backend, "--pass-pipeline", &passes], counting(7, "", statements));
            assert_eq!(run.output(), "7\n0\n");
        }
    }
}
