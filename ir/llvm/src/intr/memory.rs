//! Intrinsics that read, write or describe memory.

use super::Intrinsic;
use super::Overload::{self, Argument};
use crate::ops::prelude::*;

ops! {
    template Signed { attrs: { arg_attrs?: ArrayOf<DictAttr>, res_attrs?: ArrayOf<DictAttr> } }
    template Bulk: Signed {
        attrs: {
            isVolatile: BoolAttr, access_groups?: ArrayOf<AccessGroup>, alias_scopes?: ArrayOf<AliasScope>,
            noalias_scopes?: ArrayOf<AliasScope>, tbaa?: ArrayOf<TbaaTag>,
        },
    }
    template Copying {
        operands: { dst: POINTER, src: POINTER },
        effects: [Write(dst), Read(src)],
        interfaces: [optimize::slots::COPY],
    }
    template Filling {
        operands: { dst: POINTER, val = Type::I8 },
        effects: [Write(dst)],
        interfaces: [optimize::slots::FILL],
    }
    template Length { operands: { len: SIGNLESS_INT } }
    template FixedLength { attrs: { len: IntAttr } }

    /// Copies bytes between places that do not overlap.
    Memcpy = "llvm.intr.memcpy": Copying + Length + Bulk { interfaces: [COPY.with(&["isVolatile"])] }
    /// Copies bytes between places that may overlap.
    Memmove = "llvm.intr.memmove": Copying + Length + Bulk { interfaces: [COPY.with(&["isVolatile"])] }
    /// `memcpy` that never calls a function.
    MemcpyInline = "llvm.intr.memcpy.inline": Copying + FixedLength + Bulk {
        interfaces: [COPY.with(&["len", "isVolatile"])],
    }
    /// Fills memory with a byte.
    Memset = "llvm.intr.memset": Filling + Length + Bulk { interfaces: [FILL.with(&["isVolatile"])] }
    /// `memset` that never calls a function.
    MemsetInline = "llvm.intr.memset.inline": Filling + FixedLength + Bulk {
        interfaces: [FILL.with(&["len", "isVolatile"])],
    }
    /// Hints that memory will soon be used.
    Prefetch = "llvm.intr.prefetch" {
        operands: { addr: POINTER },
        attrs: { rw: I32Attr, hint: I32Attr, cache: I32Attr },
        interfaces: [Intrinsic::ON_FIRST.with(&["rw", "hint", "cache"])],
    }

    template Aligned { attrs: { alignment: I32Attr }, verify: verify::intrinsics::same_length }

    /// Reads the elements whose bits in the mask are set. The others are those of `pass_thru`, or poison.
    MaskedLoad = "llvm.intr.masked.load": Aligned {
        operands: { data: POINTER, mask: MASK, pass_thru?: LANES },
        results: { res: LANES },
        attrs: { nontemporal: Flag },
        effects: [Read(data)],
        interfaces: [Intrinsic::ON_BOTH.with(&["alignment"]).at(1)],
        format: " $data, $mask{, $pass_thru}%attrs : %fn_type(data, mask, pass_thru -> res)",
    }
    /// Writes the elements whose bits in the mask are set.
    MaskedStore = "llvm.intr.masked.store": Aligned {
        operands: { value: LANES, data: POINTER, mask: MASK },
        effects: [Write(data)],
        interfaces: [SCATTER],
        format: " $value, $data, $mask%attrs : %type(value), %type(mask) into %type(data)",
    }
    /// A masked load with an address for each element.
    MaskedGather = "llvm.intr.masked.gather": Aligned {
        operands: { ptrs: POINTER_LANES, mask: MASK, pass_thru?: LANES },
        results: { res: LANES },
        effects: [Read],
        interfaces: [Intrinsic::ON_BOTH.with(&["alignment"]).at(1)],
        format: " $ptrs, $mask{, $pass_thru}%attrs : %fn_type(ptrs, mask, pass_thru -> res)",
    }
    /// A masked store with an address for each element.
    MaskedScatter = "llvm.intr.masked.scatter": Aligned {
        operands: { value: LANES, ptrs: POINTER_LANES, mask: MASK },
        effects: [Write],
        interfaces: [SCATTER],
        format: " $value, $ptrs, $mask%attrs : %type(value), %type(mask) into %type(ptrs)",
    }
    /// Reads adjacent elements into the lanes whose bits in the mask are set.
    MaskedExpandLoad = "llvm.intr.masked.expandload": Signed {
        operands: { ptr: POINTER, mask: MASK, passthru: LANES },
        results: { res = same(passthru) },
        effects: [Read(ptr)],
        interfaces: [Intrinsic::ON_RESULT],
    }
    /// Writes the lanes whose bits in the mask are set, next to each other.
    MaskedCompressStore = "llvm.intr.masked.compressstore": Signed {
        operands: { value: LANES, ptr: POINTER, mask: MASK },
        effects: [Write(ptr)],
        interfaces: [Intrinsic::ON_FIRST],
    }

    template Matrix { attrs: { isVolatile: BoolAttr, rows: I32Attr, columns: I32Attr } }

    /// Reads a matrix whose columns are `stride` elements apart.
    MatrixLoad = "llvm.intr.matrix.column.major.load": Matrix {
        operands: { data: POINTER, stride: SIGNLESS_INT },
        results: { res: LANES },
        interfaces: [Intrinsic::on(&[Overload::Result, Argument(1)]).with(&["isVolatile", "rows", "columns"])],
        format: " $data, <stride = $stride>%attrs : %type(res) from %type(data) stride %type(stride)",
    }
    /// Writes a matrix whose columns are `stride` elements apart.
    MatrixStore = "llvm.intr.matrix.column.major.store": Matrix {
        operands: { matrix: LANES, data: POINTER, stride: SIGNLESS_INT },
        interfaces: [FILL.with(&["isVolatile", "rows", "columns"])],
        format: " $matrix, $data, <stride = $stride>%attrs : %type(matrix) to %type(data) stride %type(stride)",
    }

    template OnPointer {
        operands: { ptr: POINTER },
        interfaces: [Intrinsic::ON_FIRST],
        format: " $ptr%attrs : %type(ptr)",
    }
    template Marker { interfaces: [interfaces::SlotAccess::MENTION] }
    template Lifetime: OnPointer + Marker { attrs: { size?: I64Attr }, format: "{ $size,} $ptr%attrs : %type(ptr)" }

    /// A stack slot is in use from here. MLIR 16 gives its size.
    LifetimeStart = "llvm.intr.lifetime.start": Lifetime;
    /// A stack slot is no longer in use. MLIR 16 gives its size.
    LifetimeEnd = "llvm.intr.lifetime.end": Lifetime;
    /// Some memory does not change from here.
    InvariantStart = "llvm.intr.invariant.start": Marker {
        operands: { ptr: POINTER },
        results: { res = PointerType::opaque() },
        attrs: { size: I64Attr },
        interfaces: [Intrinsic::on(&[Argument(1)]).with(&["size"]).at(0)],
        format: " $size, $ptr%attrs : %type(ptr)",
    }
    /// Some memory may change again.
    InvariantEnd = "llvm.intr.invariant.end": Marker {
        operands: { start = PointerType::opaque(), ptr: POINTER },
        attrs: { size: I64Attr },
        interfaces: [Intrinsic::on(&[Argument(2)]).with(&["size"]).at(1)],
        format: " $start, $size, $ptr%attrs : %type(ptr)",
    }
    /// The same pointer, in a new invariant group.
    LaunderInvariantGroup = "llvm.intr.launder.invariant.group": OnPointer + Marker { results: { res = same(ptr) } }
    /// The same pointer, in no invariant group.
    StripInvariantGroup = "llvm.intr.strip.invariant.group": OnPointer + Marker { results: { res = same(ptr) } }
    /// Marks where an alias scope begins.
    NoAliasScopeDecl = "llvm.intr.experimental.noalias.scope.decl" {
        attrs: { scope: AliasScope },
        interfaces: [Intrinsic::PLAIN.with(&["scope"])],
        format: " $scope%attrs",
    }
    /// A pointer with some bits of its address cleared.
    PtrMask = "llvm.intr.ptrmask" {
        operands: { ptr: POINTERS, mask: INTS },
        results: { res = same(ptr) },
        traits: [PURE],
        interfaces: [Intrinsic::on(&[Argument(0), Argument(1)])],
        format: " $ptr, $mask%attrs : %fn_type(ptr, mask -> res)",
        verify: verify::intrinsics::same_length,
    }
    /// The current thread's copy of a thread-local global.
    ThreadLocalAddress = "llvm.intr.threadlocal.address" {
        operands: { global: POINTER },
        results: { res: POINTER },
        traits: [PURE],
        interfaces: [Intrinsic::ON_RESULT],
    }
    /// The top of the stack.
    StackSave = "llvm.intr.stacksave" {
        results: { res: POINTER },
        interfaces: [Intrinsic::ON_RESULT],
        format: "%attrs : %type(res)",
    }
    /// Frees the stack slots allocated since the top of the stack was saved.
    StackRestore = "llvm.intr.stackrestore": OnPointer;
}

const COPY: Intrinsic = Intrinsic::on(&[Argument(0), Argument(1), Argument(2)]);
const FILL: Intrinsic = Intrinsic::on(&[Argument(0), Argument(2)]);
const SCATTER: Intrinsic = Intrinsic::on(&[Argument(0), Argument(1)]).with(&["alignment"]).at(2);
