//! A program's faults end in a message and status 1, also where other threads meet them.

use crate::{binary, finish};

/// Each has `%i`, and leaves a number in `%found`.
const FAULTS: [(&str, &str); 4] = [
    ("%none = arith.subi %last, %i : index\n%found = arith.divui %n, %none : index", "error: division by zero"),
    ("%found = func.call @endless(%i) : (index) -> index", "error: the program overflowed its stack"),
    (
        "%count = arith.constant 0x800000000000 : index
         %huge = memref.alloc(%count) : memref<?xindex>
         %found = memref.load %huge[%i] : memref<?xindex>",
        "error: the program ran out of memory for this buffer",
    ),
    (
        "%far = arith.constant 0x100000000000000 : index\n%found = memref.load %out[%far] : memref<?xindex>",
        "error: the program accessed memory that it may not",
    ),
];

#[test]
fn faults_in_parallel_loops_and_tasks_are_reported() {
    for (fault, message) in FAULTS {
        let work = format!("{fault}\nmemref.store %found, %out[%i] : memref<?xindex>");
        let in_loop = format!(
            "scf.forall (%i) in (%n) {{\n%is_last = arith.cmpi eq, %i, %last : index\nscf.if %is_last {{\n{work}\n}}\n}}"
        );
        let in_task = format!(
            "%task = async.execute {{\n%i = arith.maxui %last, %last : index\n{work}\nasync.yield\n}}
             async.await %task : !async.token"
        );
        for place in [in_loop, in_task] {
            let program = format!(
                "func.func @endless(%x: index) -> index {{
                   %frame = memref.alloca() : memref<100000xindex>
                   memref.store %x, %frame[%x] : memref<100000xindex>
                   %deeper = call @endless(%x) : (index) -> index
                   %kept = memref.load %frame[%deeper] : memref<100000xindex>
                   return %kept : index
                 }}
                 func.func @main() {{
                   %n = arith.constant 100000 : index
                   %last = arith.constant 99999 : index
                   %out = memref.alloc(%n) : memref<?xindex>
                   {place}
                   %result = memref.load %out[%last] : memref<?xindex>
                   vector.print %result : index
                   return
                 }}"
            );
            finish(binary().args(["run", "-O0"]).env("TERRACE_THREADS", "3"), program).fails(1, message);
        }
    }
}
