//! What LLVM's attributes and keywords become on ops.

use terrace_dialect_llvm::{self as llvm, Access, CConv, Linkage, UnnamedAddr, Visibility};
use terrace_ir::decl::prelude::*;

use super::Importer;
use super::attributes::{ANY_MEMORY, Attribute, Memory};

/// The attributes of a parameter or a result that the dialect keeps, as a dictionary.
pub(super) fn parameter_dictionary(ctx: &Context, attributes: &[Attribute<'_>]) -> Option<Attr> {
    let entries = attributes.iter().filter_map(|attribute| {
        let &Attribute::Keyword(keyword, value) = attribute else { return None };
        macro_rules! kept {
            ($($keyword:literal)*) => { match keyword { $($keyword => concat!("llvm.", $keyword),)* _ => return None } };
        }
        let name = kept!("align" "alignstack" "allocalign" "allocptr" "byref" "byval" "dereferenceable"
            "dereferenceable_or_null" "elementtype" "immarg" "inalloca" "inreg" "nest" "noalias" "nocapture" "nofree"
            "nonnull" "noundef" "preallocated" "range" "readnone" "readonly" "returned" "signext" "sret" "writeonly"
            "zeroext");
        Some((ctx.name(name), value.unwrap_or(Attr::UNIT)))
    });
    entries.fold(None, |dictionary, (name, value)| ctx.with_entry(dictionary, name.as_str(ctx), Some(value)))
}

/// Sets `arg_attrs` and `res_attrs`, where the op has them and there is anything to say.
pub(super) fn set_signature(ctx: &Context, state: &mut OpState, arguments: &[Option<Attr>], result: Option<Attr>) {
    for (name, dictionaries) in [("arg_attrs", arguments), ("res_attrs", &[result])] {
        if dictionaries.iter().any(Option::is_some) {
            let all: Vec<_> =
                dictionaries.iter().map(|entries| entries.unwrap_or_else(|| ctx.dictionary([]))).collect();
            set_declared(ctx, state, name, ctx.array(&all));
        }
    }
}

/// Sets an attribute if the op declares it, and returns whether it does.
pub(super) fn set_declared(ctx: &Context, state: &mut OpState, name: &str, value: Attr) -> bool {
    state.def.attr_index(name).inspect(|&index| state.set_property(ctx, index, value)).is_some()
}

/// The memory effects that an attribute allows. Older versions of LLVM have keywords for some.
fn allowed_memory(attribute: &Attribute<'_>) -> Option<Memory> {
    let only = |places: &[usize]| {
        std::array::from_fn(|place| if places.contains(&place) { Access::ReadWrite } else { Access::None })
    };
    Some(match *attribute {
        Attribute::Memory(memory) => memory,
        Attribute::Keyword("readnone", _) => [Access::None; 6],
        Attribute::Keyword("readonly", _) => [Access::Read; 6],
        Attribute::Keyword("writeonly", _) => [Access::Write; 6],
        Attribute::Keyword("argmemonly", _) => only(&[1]),
        Attribute::Keyword("inaccessiblememonly", _) => only(&[2]),
        Attribute::Keyword("inaccessiblemem_or_argmemonly", _) => only(&[1, 2]),
        _ => return None,
    })
}

/// The memory effects that all of the attributes allow.
pub(super) fn memory(attributes: &[Attribute<'_>]) -> Memory {
    let both = |a: Access, b: Access| Access::from_number(a as i64 & b as i64).unwrap_or(Access::None);
    attributes.iter().filter_map(allowed_memory).fold(ANY_MEMORY, |a, b| std::array::from_fn(|i| both(a[i], b[i])))
}

/// The op's attribute that stands for one of LLVM's, if there is one.
fn declared_form(ctx: &Context, attribute: &Attribute<'_>) -> Option<(&'static str, Attr)> {
    let (key, value) = match *attribute {
        Attribute::Keyword(keyword, value) => {
            let name = match keyword {
                "align" => "alignment",
                "alwaysinline" => "always_inline",
                "convergent" => "convergent",
                "inlinehint" => "inline_hint",
                "noinline" => "no_inline",
                "nounwind" => "no_unwind",
                "optnone" => "optimize_none",
                "uwtable" => "uwtable_kind",
                "vscale_range" => "vscale_range",
                "willreturn" => "will_return",
                _ => return None,
            };
            return Some((name, value.unwrap_or(Attr::UNIT)));
        }
        Attribute::Memory(_) => return None,
        Attribute::Text(key, value) => (key.as_str(ctx), value.unwrap_or_else(|| ctx.name(""))),
    };
    let (text, is_true) = (value.as_str(ctx), Attr::from(value.as_str(ctx) == "true"));
    Some(match key {
        "aarch64_pstate_sm_enabled" => ("arm_streaming", Attr::UNIT),
        "aarch64_pstate_sm_body" => ("arm_locally_streaming", Attr::UNIT),
        "aarch64_pstate_sm_compatible" => ("arm_streaming_compatible", Attr::UNIT),
        "aarch64_new_za" => ("arm_new_za", Attr::UNIT),
        "aarch64_in_za" => ("arm_in_za", Attr::UNIT),
        "aarch64_out_za" => ("arm_out_za", Attr::UNIT),
        "aarch64_inout_za" => ("arm_inout_za", Attr::UNIT),
        "aarch64_preserves_za" => ("arm_preserves_za", Attr::UNIT),
        "no-infs-fp-math" => ("no_infs_fp_math", is_true),
        "no-nans-fp-math" => ("no_nans_fp_math", is_true),
        "no-signed-zeros-fp-math" => ("no_signed_zeros_fp_math", is_true),
        "denormal-fp-math" => ("denormal_fp_math", value.into()),
        "denormal-fp-math-f32" => ("denormal_fp_math_f32", value.into()),
        "fp-contract" => ("fp_contract", value.into()),
        "instrument-function-entry" => ("instrument_function_entry", value.into()),
        "instrument-function-exit" => ("instrument_function_exit", value.into()),
        "prefer-vector-width" => ("prefer_vector_width", value.into()),
        "reciprocal-estimates" => ("reciprocal_estimates", value.into()),
        "target-cpu" => ("target_cpu", value.into()),
        "tune-cpu" => ("tune_cpu", value.into()),
        "frame-pointer" => ("frame_pointer", llvm::FramePointerAttr::get(ctx, llvm::FramePointer::from_keyword(text)?)),
        "target-features" => {
            let features = text.split(',').filter(|feature| !feature.is_empty());
            let features = features.map(|feature| feature.starts_with(['+', '-']).then(|| ctx.string(feature)));
            ("target_features", llvm::TargetFeatures::get(ctx, &features.collect::<Option<Vec<_>>>()?))
        }
        _ => return None,
    })
}

/// Gives a function or a call the attributes that it declares, and returns the others.
pub(super) fn set_function_attributes<'c>(
    ctx: &Context,
    state: &mut OpState,
    mut attributes: Vec<Attribute<'c>>,
) -> Vec<Attribute<'c>> {
    if let Some([other, argument, inaccessible, errno, target0, target1]) =
        Some(memory(&attributes)).filter(|&memory| memory != ANY_MEMORY)
    {
        let effects = llvm::MemoryEffects::get(ctx, other, argument, inaccessible, errno, target0, target1);
        set_declared(ctx, state, "memory_effects", effects);
    }
    attributes.retain(|attribute| match declared_form(ctx, attribute) {
        // MLIR passes three of them through as well.
        Some((name, value)) => {
            !set_declared(ctx, state, name, value)
                || matches!(name, "target_cpu" | "prefer_vector_width" | "reciprocal_estimates")
        }
        None => allowed_memory(attribute).is_none(),
    });
    attributes
}

/// Attributes as strings and pairs of strings, in LLVM's order. None if there are none.
pub(super) fn passthrough<'c>(ctx: &'c Context, mut attributes: Vec<Attribute<'c>>) -> Option<Attr> {
    // Of two with one name the last counts.
    attributes.reverse();
    attributes.sort_by_key(|attribute| attribute.key(ctx));
    attributes.dedup_by_key(|attribute| attribute.key(ctx));
    let entries = attributes.iter().filter_map(|attribute| match *attribute {
        Attribute::Keyword(keyword, None) => Some(ctx.string(keyword)),
        Attribute::Keyword(keyword, Some(value)) => {
            Some(ctx.array(&[ctx.string(keyword), ctx.string(&value.as_int(ctx)?.to_u64()?.to_string())]))
        }
        Attribute::Text(key, None) => Some(key.into()),
        Attribute::Text(key, Some(value)) => Some(ctx.array(&[key.into(), value.into()])),
        Attribute::Memory(_) => None,
    });
    Some(entries.collect::<Vec<_>>()).filter(|entries| !entries.is_empty()).map(|entries| ctx.array(&entries))
}

/// What stands before the type of any symbol.
#[derive(Clone, Copy)]
pub(super) struct Linking {
    /// None if it is not written.
    pub linkage: Option<Linkage>,
    is_dso_local: bool,
    visibility: Visibility,
}

impl Linking {
    pub fn set(self, ctx: &Context, state: &mut OpState) {
        let linkage = self.linkage.unwrap_or(Linkage::External);
        state.set_attr(ctx, "linkage", llvm::LinkageAttr::get(ctx, linkage));
        state.set_attr(ctx, "visibility_", Visibility::encode(ctx, self.visibility));
        let is_hidden = self.visibility != Visibility::Default && linkage != Linkage::ExternWeak;
        if self.is_dso_local || linkage.is_local() || is_hidden {
            state.set_attr(ctx, "dso_local", Attr::UNIT);
        }
    }
}

impl Importer<'_> {
    pub(super) fn linking(&mut self) -> Linking {
        let linkage = self.eat_with(Linkage::from_keyword);
        let is_dso_local = !self.eat("dso_preemptable") && self.eat("dso_local");
        let visibility = self.eat_with(Visibility::from_keyword).unwrap_or(Visibility::Default);
        // The dialect has no storage classes; they only matter to a linker for Windows.
        _ = self.eat("dllimport") || self.eat("dllexport");
        Linking { linkage, is_dso_local, visibility }
    }

    pub(super) fn unnamed_addr(&mut self) -> Attr {
        let written = self.eat_with(|text| UnnamedAddr::from_keyword(text).filter(|&kind| kind != UnnamedAddr::None));
        UnnamedAddr::encode(self.ctx, written.unwrap_or(UnnamedAddr::None))
    }

    pub(super) fn calling_convention(&mut self) -> Result<CConv> {
        if self.eat("cc") {
            return self
                .expect_with("a calling convention that the dialect has", |n| CConv::from_number(n.parse().ok()?));
        }
        let named = self.eat_with(|text| match text {
            "ghccc" => Some(CConv::Ghc),
            "aarch64_vector_pcs" => Some(CConv::AArch64VectorCall),
            "aarch64_sve_vector_pcs" => Some(CConv::AArch64SveVectorCall),
            _ if text.ends_with("cc") => CConv::from_keyword(text),
            // The dialect ends these with `cc`, where LLVM does not.
            _ if ["ptx_", "spir_", "amdgpu_"].iter().any(|target| text.starts_with(target)) => {
                CConv::from_keyword(&format!("{text}cc"))
            }
            _ => None,
        });
        Ok(named.unwrap_or(CConv::C))
    }
}
