//! Intrinsics for traps, hints, variadic arguments and coroutines.

use super::Intrinsic;
use super::Overload::Argument;
use crate::ops::calls::{BUNDLES, verify_bundles};
use crate::ops::prelude::*;

ops! {
    template Plain { interfaces: [Intrinsic::PLAIN] }

    /// Stops the program abnormally.
    Trap = "llvm.intr.trap": Plain { format: "%attrs" }
    /// Stops in a debugger.
    DebugTrap = "llvm.intr.debugtrap": Plain { format: "%attrs" }
    /// A trap that says which check failed.
    UbsanTrap = "llvm.intr.ubsantrap" {
        attrs: { failureKind: I8Attr },
        interfaces: [Intrinsic::PLAIN.with(&["failureKind"])],
        format: " <\\{failureKind = %qualified(failureKind)\\}>%attrs",
    }

    /// Promises that a condition holds, and what its bundles say.
    Assume = "llvm.intr.assume": Plain {
        operands: { cond = Type::I1, op_bundle_operands*: LLVM },
        attrs: { op_bundle_sizes: I32Array = &[], op_bundle_tags?: ArrayAttr },
        format: " $cond%BUNDLES(op_bundle_operands, op_bundle_sizes, op_bundle_tags) : %type(cond)%attrs",
        verify: verify_bundles,
    }

    template Expecting {
        operands: { val: SIGNLESS_INT, expected = same(val) },
        results: { res = same(val) },
        traits: [PURE],
    }

    /// Its first operand, which is likely to equal the second.
    Expect = "llvm.intr.expect": Expecting {
        interfaces: [Intrinsic::ON_FIRST],
        format: " $val, $expected%attrs : %type(val)",
    }
    /// Its first operand, which equals the second with some probability.
    ExpectWithProbability = "llvm.intr.expect.with.probability": Expecting {
        attrs: { prob: F64Attr },
        interfaces: [Intrinsic::ON_FIRST.with(&["prob"])],
        format: " $val, $expected, $prob%attrs : %type(val)",
    }
    /// Whether the optimiser knows the value.
    IsConstant = "llvm.intr.is.constant" {
        operands: { val: LLVM },
        results: { res = Type::I1 },
        traits: [PURE],
        interfaces: [Intrinsic::ON_FIRST],
    }
    /// Its operand, under another name.
    SsaCopy = "llvm.intr.ssa.copy" {
        operands: { operand: LLVM },
        results: { res = same(operand) },
        traits: [PURE],
        interfaces: [Intrinsic::ON_FIRST],
        format: " $operand%attrs : %type(operand)",
    }

    template Source { operands: { annotation: POINTER, fileName = same(annotation), line = Type::I32 } }
    template OnInteger { operands: { integer: SIGNLESS_INT }, results: { res = same(integer) } }
    template OnPointer { operands: { ptr: POINTER } }
    template Annotating: Source { interfaces: [Intrinsic::on(&[Argument(0), Argument(1)])] }

    /// An integer, with a note for tools.
    Annotation = "llvm.intr.annotation": OnInteger + Annotating;
    /// A pointer, with a note for tools.
    PtrAnnotation = "llvm.intr.ptr.annotation": OnPointer + Annotating {
        operands: { attr = same(annotation) },
        results: { res = same(ptr) },
    }
    /// Gives a variable a note for tools.
    VarAnnotation = "llvm.intr.var.annotation": OnPointer + Annotating { operands: { attr = same(annotation) } }

    template OnList { operands: { arg_list: POINTER }, format: " $arg_list%attrs : %type(arg_list)" }

    /// Points a list at the function's first variadic argument.
    VaStart = "llvm.intr.vastart": OnList { interfaces: [Intrinsic::ON_FIRST.named("va_start")] }
    /// Finishes with a list of variadic arguments.
    VaEnd = "llvm.intr.vaend": OnList { interfaces: [Intrinsic::ON_FIRST.named("va_end")] }
    /// Copies a position among variadic arguments.
    VaCopy = "llvm.intr.vacopy" {
        operands: { dest_list: POINTER, src_list: POINTER },
        interfaces: [Intrinsic::ON_FIRST.named("va_copy")],
        format: " $src_list to $dest_list%attrs : %type(dest_list), %type(src_list)",
    }
    /// The number by which a landing pad knows a type of exception.
    EhTypeIdFor = "llvm.intr.eh.typeid.for" {
        operands: { type_info: POINTER },
        results: { res: LLVM },
        interfaces: [Intrinsic::ON_FIRST],
        format: " $type_info%attrs : %fn_type(type_info -> res)",
    }

    template Coroutine: Plain { results: { res: LLVM } }
    template FrameLayout { results: { res: LLVM }, interfaces: [Intrinsic::ON_RESULT], format: "%attrs : %type(res)" }

    /// The token that identifies a coroutine.
    CoroId = "llvm.intr.coro.id": Coroutine {
        operands: { align = Type::I32, promise: POINTER, coroaddr: POINTER, fnaddrs: POINTER },
        format: " $align, $promise, $coroaddr, $fnaddrs%attrs : %fn_type(align, promise, coroaddr, fnaddrs -> res)",
    }
    /// Makes a coroutine's frame in some memory, and returns its handle.
    CoroBegin = "llvm.intr.coro.begin": Coroutine {
        operands: { token: TOKEN, mem: POINTER },
        format: " $token, $mem%attrs : %fn_type(token, mem -> res)",
    }
    /// The size of the coroutine's frame.
    CoroSize = "llvm.intr.coro.size": FrameLayout;
    /// The alignment of the coroutine's frame.
    CoroAlign = "llvm.intr.coro.align": FrameLayout;
    /// From here the coroutine may be resumed, even before it suspends.
    CoroSave = "llvm.intr.coro.save": Coroutine {
        operands: { handle: POINTER },
        format: " $handle%attrs : %fn_type(handle -> res)",
    }
    /// Suspends the coroutine. Gives -1 on suspending, 0 when resumed and 1 when destroyed.
    CoroSuspend = "llvm.intr.coro.suspend": Coroutine {
        operands: { save = TokenType::get(), is_final = Type::I1 },
        format: " $save, $is_final%attrs : %type(res)",
    }
    /// From here the coroutine's frame is not used.
    CoroEnd = "llvm.intr.coro.end": Coroutine {
        operands: { handle: POINTER, unwind = Type::I1, retvals: TOKEN },
        format: " $handle, $unwind, $retvals%attrs : %fn_type(handle, unwind, retvals -> res)",
    }
    /// The memory of the coroutine's frame, or null if there is none to free.
    CoroFree = "llvm.intr.coro.free": Coroutine {
        operands: { id: TOKEN, handle: POINTER },
        format: " $id, $handle%attrs : %fn_type(id, handle -> res)",
    }
    /// Resumes a suspended coroutine.
    CoroResume = "llvm.intr.coro.resume": Plain {
        operands: { handle: POINTER },
        format: " $handle%attrs : %type(handle)",
    }
    /// A coroutine's promise from its handle or, if `from` is true, the other way round.
    CoroPromise = "llvm.intr.coro.promise": Coroutine {
        operands: { handle: POINTER, align = Type::I32, from = Type::I1 },
        format: " $handle, $align, $from%attrs : %fn_type(handle, align, from -> res)",
    }
}
