//! The dialect's keywords and attributes.

use terrace_ir::decl::Parametric;
use terrace_ir::decl::prelude::*;

attrs! {
    /// Whether a matrix is given row by row or column by column.
    LayoutAttr = "nvvm.mma_layout" { params: { value: Layout }, format: "<$value>", transparent: true }
    /// The type of a matrix's elements.
    ElementAttr = "nvvm.mma_type" { params: { value: Element }, format: "<$value>", transparent: true }
    /// Which matrix of `A * B + C` is meant.
    FragmentAttr = "nvvm.mma_frag" { params: { value: Fragment }, format: "<$value>", transparent: true }
    /// What stands for multiplication in a product of bit matrices.
    BitOpAttr = "nvvm.mma_b1op" { params: { value: BitOp }, format: "<$value>", transparent: true }
    /// What becomes of an integer sum that does not fit.
    IntOverflowAttr = "nvvm.mma_int_overflow" { params: { value: IntOverflow }, format: "<$value>", transparent: true }
    /// The sizes of a product of an `m` by `k` and a `k` by `n` matrix.
    Shape = "nvvm.shape" { params: { m: I32Attr, n: I32Attr, k: I32Attr }, format: "<%struct()>" }
    /// The size of the matrices that `ldmatrix` reads.
    TileShape = "nvvm.ld_st_matrix_shape" { params: { m: I32Attr, n: I32Attr }, format: "<%struct()>" }
    /// The elements that `ldmatrix` reads.
    TileElementAttr = "nvvm.ld_st_matrix_elt_type" {
        params: { value: TileElement },
        format: "<$value>",
        transparent: true,
    }
    /// Which lane a shuffle reads from.
    ShuffleKindAttr = "nvvm.shfl_kind" { params: { value: ShuffleKind }, format: " $value", transparent: true }
    /// What a vote asks.
    VoteKindAttr = "nvvm.vote_sync_kind" { params: { value: VoteKind }, format: " $value", transparent: true }
    /// Which caches keep what is loaded.
    CacheAttr = "nvvm.load_cache_modifier" { params: { value: Cache }, format: " $value", transparent: true }
    /// How a barrier combines its threads' predicates.
    ReductionAttr = "nvvm.reduction" { params: { value: Reduction }, format: "<$value>", transparent: true }
    /// An address space, by name.
    MemorySpaceAttr = "nvvm.memory_space" { params: { value: MemorySpace }, format: "<$value>", transparent: true }

    /// The GPU that a `gpu.module` is compiled for.
    Target = "nvvm.target" {
        params: {
            level as "O": I32Attr = 2,
            triple?: StrAttr, chip?: StrAttr, features?: StrAttr, flags?: DictAttr, link?: ArrayAttr,
            verifyTarget: BoolAttr = true,
        },
        parse: parse_target,
        print: print_target,
        verify: verify_target,
    }
}

keyword_enum! {
    /// Whether a matrix is stored by rows or by columns.
    pub enum Layout: I32 { Row = 0 => "row", Column = 1 => "col" }
}

keyword_enum! {
    /// The type of a matrix's elements on the tensor cores.
    pub enum Element: I32 {
        F16 = 0 => "f16", F32 = 1 => "f32", Tf32 = 2 => "tf32", U8 = 3 => "u8", S8 = 4 => "s8", S32 = 5 => "s32",
        B1 = 6 => "b1", U4 = 7 => "u4", S4 = 8 => "s4", Bf16 = 9 => "bf16", F64 = 10 => "f64",
    }
}

keyword_enum! {
    /// Which matrix of `a * b + c` a fragment belongs to.
    pub enum Fragment: I32 { A = 0 => "a", B = 1 => "b", C = 2 => "c" }
}

keyword_enum! {
    /// What takes the place of the product for matrices of single bits.
    pub enum BitOp: I32 { None = 0 => "none", Xor = 1 => "xor_popc", And = 2 => "and_popc" }
}

keyword_enum! {
    /// What an integer matrix product does with a sum that does not fit.
    pub enum IntOverflow: I32 { Wrapped = 0 => "wrapped", Saturated = 1 => "satfinite" }
}

keyword_enum! {
    /// The size and packing of the elements of a tile that a warp loads or stores.
    pub enum TileElement: I32 {
        B16 = 0 => "b16", B8 = 1 => "b8", PaddedB6 = 2 => "b8x16.b6x16_p32", PaddedB4 = 3 => "b8x16.b4x16_p64",
    }
}

keyword_enum! {
    /// How a shuffle picks the lane to read from.
    pub enum ShuffleKind: I32 { Butterfly = 0 => "bfly", Up = 1 => "up", Down = 2 => "down", Index = 3 => "idx" }
}

keyword_enum! {
    /// How a vote combines the lanes' predicates.
    pub enum VoteKind: I32 { Any = 0 => "any", All = 1 => "all", Ballot = 2 => "ballot", Uniform = 3 => "uni" }
}

keyword_enum! {
    /// How a load uses the caches.
    pub enum Cache: I32 {
        All = 0 => "ca", Global = 1 => "cg", Streaming = 2 => "cs", LastUse = 3 => "lu", Volatile = 4 => "cv",
    }
}

keyword_enum! {
    /// How a barrier combines the predicates of the threads that reach it.
    pub enum Reduction: I32 { Count = 0 => "popc", And = 1 => "and", Or = 2 => "or" }
}

keyword_enum! {
    /// The numbers are those of LLVM's address spaces.
    pub enum MemorySpace: I32 {
        Generic = 0 => "generic", Global = 1 => "global", Shared = 3 => "shared", Constant = 4 => "constant",
        Local = 5 => "local", Tensor = 6 => "tensor", SharedCluster = 7 => "shared_cluster",
    }
}

/// LLVM's name for NVIDIA's GPUs.
pub const TRIPLE: &str = "nvptx64-nvidia-cuda";

/// `<name = value, ...>`, or nothing. A string that is MLIR's default counts as none.
fn parse_target(p: &mut Parser<'_>, params: &mut [Option<Attr>]) -> Result<()> {
    if p.at("<") {
        let defs = Target::def().params;
        let names: Vec<_> = defs.iter().map(|def| def.name).collect();
        p.list("<", ">", |p| {
            let index = p.one_of(&names)?;
            p.expect("=")?;
            let value = (defs[index].spec.parse)(p)?;
            let is_unchosen = matches!(
                (names[index], value.as_str(p.ctx)),
                ("triple", Some(TRIPLE)) | ("chip", Some("sm_50")) | ("features", Some(""))
            );
            params[index] = (!is_unchosen).then_some(value);
            Ok(())
        })?;
    }
    Ok(())
}

fn print_target(p: &mut Printer<'_>, target: &Parametric) {
    let mut given =
        target.def.params.iter().zip(&target.params).filter_map(|(def, value)| Some((def, (*value)?))).peekable();
    if given.peek().is_some() {
        p.list("<", given, ">", |p, (def, value)| {
            write!(p, "{} = ", def.name);
            (def.spec.print)(p, value);
        });
    }
}

fn verify_target(ctx: &Context, target: &Parametric) -> Result<(), String> {
    let [level, triple, chip, _, _, link, _] = target.params[..] else { return Ok(()) };
    if let Some(level @ (..0 | 4..)) = level.and_then(|level| level.as_i64(ctx)) {
        Err(format!("needs an optimisation level from 0 to 3, not {level}"))
    } else if [triple, chip].iter().flatten().any(|text| text.as_str(ctx) == Some("")) {
        Err("cannot have an empty triple or chip".into())
    } else if link
        .and_then(|files| files.as_array(ctx))
        .unwrap_or_default()
        .iter()
        .any(|file| file.as_str(ctx).is_none())
    {
        Err("needs the files in 'link' to be strings".into())
    } else {
        Ok(())
    }
}
