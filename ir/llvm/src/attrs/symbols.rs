//! The attributes of functions, globals and modules, and the constants that builtin attributes cannot express.

use terrace_ir::decl::Parametric;
use terrace_ir::decl::prelude::*;

use super::enums::{Access, FlagBehavior, ProfileFormat};
use super::kinds::{IntAttr, ListOf, Unsigned};

attrs! {
    /// A constant with every bit clear.
    ZeroAttr = "llvm.zero";
    /// A constant whose bits are not specified.
    UndefAttr = "llvm.undef";
    /// A constant that must not decide anything.
    PoisonAttr = "llvm.poison";

    /// What a function may do to each kind of memory.
    MemoryEffects = "llvm.memory_effects" {
        params: {
            other: Access, argMem: Access, inaccessibleMem: Access, errnoMem: Access, targetMem0: Access,
            targetMem1: Access,
        },
        format: "<%struct()>",
    }

    /// The bounds of `vscale` in a function. A maximum of 0 is no bound.
    VScaleRange = "llvm.vscale_range" { params: { minRange: IntAttr, maxRange: IntAttr }, format: "<%struct()>" }

    /// The processor features that a function may use (`+`) or must not (`-`).
    TargetFeatures = "llvm.target_features" {
        params: { features: ArrayOf<StrAttr> },
        format: "<$features>",
        verify: verify_features,
    }

    /// The machine that a module is for.
    Target = "llvm.target" {
        params: { triple: StrAttr, chip: StrAttr, features?: TargetFeatures },
        format: "<%struct()>",
    }

    /// The type that an OpenCL kernel mostly computes with.
    VecTypeHint = "llvm.vec_type_hint" {
        params: { hint: TypeAttr, is_signed: BoolAttr = false },
        format: "<%struct()>",
    }

    /// The values that an integer can have: from `lower` up to but not including `upper`, wrapping round.
    ConstantRange = "llvm.constant_range" {
        params: { lower: IntAttr, upper: IntAttr },
        parse: parse_range,
        print: print_range,
    }

    /// Tells a block from the others of its function.
    BlockTagAttr = "llvm.blocktag" { params: { id: Unsigned }, format: "<%struct()>" }

    /// A tagged block of a function.
    BlockAddressAttr = "llvm.blockaddress" {
        params: { function: FlatSymbolRef, tag: BlockTagAttr },
        format: "<%struct()>",
    }

    /// A setting of the whole module.
    ModuleFlag = "llvm.mlir.module_flag" {
        params: { behavior: FlagBehavior, key: StrAttr, value: AnyAttr },
        format: "<$behavior, $key, $value>",
        verify: verify_flag,
    }

    /// How often one function called another.
    CallCount = "llvm.cgprofile_entry" {
        params: { from?: FlatSymbolRef, to?: FlatSymbolRef, count: Unsigned },
        format: "<%struct()>",
    }

    /// How many counters, and how large, make up a share of a profile.
    ProfileCutoff = "llvm.profile_summary_detailed" {
        params: { cut_off: Unsigned, min_count: Unsigned, num_counts: Unsigned },
        format: "<%struct()>",
    }

    /// The totals of a profile.
    ProfileSummary = "llvm.profile_summary" {
        params: {
            format: ProfileFormat, total_count: Unsigned, max_count: Unsigned, max_internal_count: Unsigned,
            max_function_count: Unsigned, num_counts: Unsigned, num_functions: Unsigned, is_partial_profile?: Unsigned,
            partial_profile_ratio?: TypedAttr, detailed_summary: ListOf<ProfileCutoff>,
        },
        format: "<%struct()>",
    }
}

fn verify_features(ctx: &Context, attr: &Parametric) -> Result<(), String> {
    let features = decode_verified::<ArrayAttr>(ctx, attr.params[0]).iter().filter_map(|feature| feature.as_str(ctx));
    match features.into_iter().find(|feature| !feature.starts_with(['+', '-']) || feature.contains(',')) {
        Some(feature) => {
            Err(format!("needs each feature to start with '+' or '-' and have no comma, unlike {feature:?}"))
        }
        None => Ok(()),
    }
}

fn verify_flag(ctx: &Context, attr: &Parametric) -> Result<(), String> {
    let key = decode_verified::<StrAttr>(ctx, attr.params[1]).as_str(ctx);
    let value = decode_verified::<AnyAttr>(ctx, attr.params[2]);
    let (fits, wanted) = match key {
        "CG Profile" => (ArrayOf::<CallCount>::decode(ctx, value).is_some(), "an array of #llvm.cgprofile_entry"),
        "ProfileSummary" => (ProfileSummary::cast(ctx, value).is_some(), "a #llvm.profile_summary"),
        _ => (value.as_int(ctx).is_some() || value.as_name(ctx).is_some(), "an integer or a string"),
    };
    if fits { Ok(()) } else { Err(format!("needs the value of {key:?} to be {wanted}")) }
}

fn parse_range(p: &mut Parser<'_>, params: &mut [Option<Attr>]) -> Result<()> {
    p.expect("<")?;
    let (start, ty) = (p.position(), p.ty()?);
    if ty.int_width(p.ctx).is_none() {
        return Err(p.error_at(start, "a range needs an integer type"));
    }
    for bound in params {
        p.expect(",")?;
        *bound = Some(p.attr_of_type(ty)?);
    }
    p.expect(">")
}

fn print_range(p: &mut Printer<'_>, range: &Parametric) {
    let ctx = p.ctx;
    let bounds = || range.params.iter().flatten().filter_map(|bound| bound.as_int(ctx));
    let mut text = format!("<i{}", bounds().next().map_or(0, |bound| bound.width()));
    for bound in bounds() {
        text.push_str(", ");
        bound.write_decimal(true, &mut text);
    }
    write!(p, "{text}>");
}
