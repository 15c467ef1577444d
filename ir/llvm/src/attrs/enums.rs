//! Keywords and flags. Their numbers are those of the generic form.

use terrace_ir::decl::prelude::*;

use super::kinds::Bare;

attrs! {
    /// How a symbol is seen by the linker.
    LinkageAttr = "llvm.linkage" { params: { value: Linkage }, format: "<$value>", transparent: true }
    /// How a function takes its arguments.
    CConvAttr = "llvm.cconv" { params: { value: CConv }, format: "<$value>", transparent: true }
    /// Whether a call may, must or must not reuse its caller's frame.
    TailCallAttr = "llvm.tailcallkind" { params: { value: TailCall }, format: "<$value>", transparent: true }
    /// What a float operation may assume.
    FastMathAttr = "llvm.fastmath" { params: { value: FastMath }, format: "<$value>", transparent: true }
    /// The kinds of overflow that make a result poison.
    OverflowAttr = "llvm.overflow" { params: { value: Overflow }, format: "<$value>", transparent: true }
    /// Which functions keep a frame pointer.
    FramePointerAttr = "llvm.framePointerKind" {
        params: { value: FramePointer },
        format: "<$value>",
        transparent: true,
    }
    /// Which unwind tables a function gets.
    UnwindTableAttr = "llvm.uwtableKind" { params: { value: UnwindTable }, format: "<$value>", transparent: true }
}

pub(crate) type BareLinkage = Bare<LinkageAttr, Linkage>;
pub(crate) type BareCConv = Bare<CConvAttr, CConv>;
pub(crate) type BareTailCall = Bare<TailCallAttr, TailCall>;

flag_set! {
    /// What a float operation may assume about its values, and how it may be rewritten.
    pub struct FastMath: I32, separator ", " {
        NONE = 0 => "none", FAST = 127 => "fast", NNAN = 1 => "nnan", NINF = 2 => "ninf", NSZ = 4 => "nsz",
        ARCP = 8 => "arcp", CONTRACT = 16 => "contract", AFN = 32 => "afn", REASSOC = 64 => "reassoc",
    }
}

flag_set! {
    /// The kinds of overflow that make a result poison.
    pub struct Overflow: I32, separator ", " { NONE = 0 => "none", NSW = 1 => "nsw", NUW = 2 => "nuw" }
}

flag_set! {
    /// What an address computation promises about its offsets. Being in bounds includes `NUSW`.
    pub struct GepFlags: I32, separator "|" {
        NONE = 0 => "none", INBOUNDS = 3 => "inbounds", INBOUNDS_ALONE = 1 => "inbounds_flag", NUSW = 2 => "nusw",
        NUW = 4 => "nuw",
    }
}

keyword_enum! {
    /// How `llvm.icmp` compares. `s` is signed, and `u` unsigned.
    pub enum IntPredicate: I64 {
        Eq = 0 => "eq", Ne = 1 => "ne", Slt = 2 => "slt", Sle = 3 => "sle", Sgt = 4 => "sgt", Sge = 5 => "sge",
        Ult = 6 => "ult", Ule = 7 => "ule", Ugt = 8 => "ugt", Uge = 9 => "uge",
    }
}

keyword_enum! {
    /// The ordered predicates are false for NaN, and the unordered ones true.
    pub enum FloatPredicate: I64 {
        False = 0 => "_false", Oeq = 1 => "oeq", Ogt = 2 => "ogt", Oge = 3 => "oge", Olt = 4 => "olt", Ole = 5 => "ole",
        One = 6 => "one", Ord = 7 => "ord", Ueq = 8 => "ueq", Ugt = 9 => "ugt", Uge = 10 => "uge", Ult = 11 => "ult",
        Ule = 12 => "ule", Une = 13 => "une", Uno = 14 => "uno", True = 15 => "_true",
    }
}

keyword_enum! {
    /// How an atomic access is ordered against those of other threads.
    pub enum AtomicOrdering: I64 {
        NotAtomic = 0 => "not_atomic", Unordered = 1 => "unordered", Monotonic = 2 => "monotonic",
        Acquire = 4 => "acquire", Release = 5 => "release", AcqRel = 6 => "acq_rel", SeqCst = 7 => "seq_cst",
    }
}

keyword_enum! {
    /// What `llvm.atomicrmw` does with the old value and its operand.
    pub enum AtomicBinOp: I64 {
        Xchg = 0 => "xchg", Add = 1 => "add", Sub = 2 => "sub", And = 3 => "_and", Nand = 4 => "nand", Or = 5 => "_or",
        Xor = 6 => "_xor", Max = 7 => "max", Min = 8 => "min", UMax = 9 => "umax", UMin = 10 => "umin",
        FAdd = 11 => "fadd", FSub = 12 => "fsub", FMax = 13 => "fmax", FMin = 14 => "fmin",
        UIncWrap = 15 => "uinc_wrap", UDecWrap = 16 => "udec_wrap", USubCond = 17 => "usub_cond",
        USubSat = 18 => "usub_sat", FMaximum = 19 => "fmaximum", FMinimum = 20 => "fminimum",
    }
}

keyword_enum! {
    /// Whether other objects see a symbol, and what the linker does with several of one name.
    pub enum Linkage: I64 {
        External = 0 => "external", AvailableExternally = 1 => "available_externally", Linkonce = 2 => "linkonce",
        LinkonceOdr = 3 => "linkonce_odr", Weak = 4 => "weak", WeakOdr = 5 => "weak_odr", Appending = 6 => "appending",
        Internal = 7 => "internal", Private = 8 => "private", ExternWeak = 9 => "extern_weak", Common = 10 => "common",
    }
}

impl Linkage {
    /// Whether other modules cannot see the symbol.
    pub fn is_local(self) -> bool {
        matches!(self, Self::Internal | Self::Private)
    }
}

keyword_enum! {
    /// Whether a symbol is seen, and can be replaced, from outside its shared library.
    pub enum Visibility: I64 { Default = 0 => "default", Hidden = 1 => "hidden", Protected = 2 => "protected" }
}

keyword_enum! {
    /// Where a symbol's address does not matter, so that it may be merged with an equal one.
    pub enum UnnamedAddr: I64 { None = 0 => "none", Local = 1 => "local_unnamed_addr", Global = 2 => "unnamed_addr" }
}

keyword_enum! {
    /// A calling convention. The numbers are LLVM's.
    pub enum CConv: I64 {
        C = 0 => "ccc", Fast = 8 => "fastcc", Cold = 9 => "coldcc", Ghc = 10 => "cc_10", HiPe = 11 => "cc_11",
        AnyReg = 13 => "anyregcc", PreserveMost = 14 => "preserve_mostcc", PreserveAll = 15 => "preserve_allcc",
        Swift = 16 => "swiftcc", CxxFastTls = 17 => "cxx_fast_tlscc", Tail = 18 => "tailcc",
        CfGuardCheck = 19 => "cfguard_checkcc", SwiftTail = 20 => "swifttailcc", X86StdCall = 64 => "x86_stdcallcc",
        X86FastCall = 65 => "x86_fastcallcc", ArmApcs = 66 => "arm_apcscc", ArmAapcs = 67 => "arm_aapcscc",
        ArmAapcsVfp = 68 => "arm_aapcs_vfpcc", Msp430Interrupt = 69 => "msp430_intrcc",
        X86ThisCall = 70 => "x86_thiscallcc", PtxKernel = 71 => "ptx_kernelcc", PtxDevice = 72 => "ptx_devicecc",
        SpirFunc = 75 => "spir_funccc", SpirKernel = 76 => "spir_kernelcc", IntelOclBi = 77 => "intel_ocl_bicc",
        X86_64SysV = 78 => "x86_64_sysvcc", Win64 = 79 => "win64cc", X86VectorCall = 80 => "x86_vectorcallcc",
        Hhvm = 81 => "hhvmcc", HhvmC = 82 => "hhvm_ccc", X86Interrupt = 83 => "x86_intrcc",
        AvrInterrupt = 84 => "avr_intrcc", AvrBuiltin = 86 => "avr_builtincc", AmdGpuVs = 87 => "amdgpu_vscc",
        AmdGpuGs = 88 => "amdgpu_gscc", AmdGpuCs = 90 => "amdgpu_cscc", AmdGpuKernel = 91 => "amdgpu_kernelcc",
        X86RegCall = 92 => "x86_regcallcc", AmdGpuHs = 93 => "amdgpu_hscc", Msp430Builtin = 94 => "msp430_builtincc",
        AmdGpuLs = 95 => "amdgpu_lscc", AmdGpuEs = 96 => "amdgpu_escc",
        AArch64VectorCall = 97 => "aarch64_vectorcallcc", AArch64SveVectorCall = 98 => "aarch64_sve_vectorcallcc",
        WasmEmscriptenInvoke = 99 => "wasm_emscripten_invokecc", AmdGpuGfx = 100 => "amdgpu_gfxcc",
        M68kInterrupt = 101 => "m68k_intrcc",
    }
}

keyword_enum! {
    /// Whether a call may, must or must not reuse its caller's frame.
    pub enum TailCall: I64 {
        None = 0 => "none",
        Tail = 1 => "tail",
        MustTail = 2 => "musttail",
        NoTail = 3 => "notail",
    }
}

keyword_enum! {
    /// Which of several definitions of one comdat the linker keeps.
    pub enum ComdatKind: I64 {
        Any = 0 => "any", ExactMatch = 1 => "exactmatch", Largest = 2 => "largest",
        NoDeduplicate = 3 => "nodeduplicate", SameSize = 4 => "samesize",
    }
}

keyword_enum! {
    /// The syntax of inline x86 assembly.
    pub enum AsmDialect: I64 { Att = 0 => "att", Intel = 1 => "intel" }
}

keyword_enum! {
    /// Which functions keep a frame pointer.
    pub enum FramePointer: I64 {
        None = 0 => "none", NonLeaf = 1 => "non-leaf", All = 2 => "all", Reserved = 3 => "reserved",
        NonLeafNoReserve = 4 => "non-leaf-no-reserve",
    }
}

keyword_enum! {
    /// Where a function can be unwound: nowhere, at its calls, or at any instruction.
    pub enum UnwindTable: I64 { None = 0 => "none", Sync = 1 => "sync", Async = 2 => "async" }
}

keyword_enum! {
    /// What may be done to some memory.
    pub enum Access: I64 { None = 0 => "none", Read = 1 => "read", Write = 2 => "write", ReadWrite = 3 => "readwrite" }
}

keyword_enum! {
    /// How a constrained float operation rounds.
    pub enum RoundingMode: I64 {
        TowardZero = 0 => "towardzero", ToNearest = 1 => "tonearest", Upward = 2 => "upward",
        Downward = 3 => "downward", ToNearestAway = 4 => "tonearestaway", Dynamic = 7 => "dynamic",
    }
}

keyword_enum! {
    /// Whether float exceptions must be kept as the program has them.
    pub enum FloatExceptions: I64 { Ignore = 0 => "ignore", MayTrap = 1 => "maytrap", Strict = 2 => "strict" }
}

keyword_enum! {
    /// What linking does with two module flags of one key.
    pub enum FlagBehavior: I64 {
        Error = 1 => "error", Warning = 2 => "warning", Require = 3 => "require", Override = 4 => "override",
        Append = 5 => "append", AppendUnique = 6 => "append_unique", Max = 7 => "max", Min = 8 => "min",
    }
}

keyword_enum! {
    /// How the counts in a module's profile summary were gathered.
    pub enum ProfileFormat: I64 {
        Sample = 0 => "SampleProfile",
        Instr = 1 => "InstrProf",
        CsInstr = 2 => "CSInstrProf",
    }
}
