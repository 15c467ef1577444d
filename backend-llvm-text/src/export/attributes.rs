//! LLVM's attributes of parameters, results, functions and calls.

use terrace_dialect_llvm::{self as llvm, MemoryEffects};
use terrace_ir::decl::values::decode_verified;
use terrace_ir::{Attr, Op};

use super::Writer;

/// The attributes of functions that are keywords of LLVM, with the first version since 16 that has each.
fn keyword_since(name: &str) -> Option<u32> {
    Some(match name {
        "alwaysinline"
        | "builtin"
        | "cold"
        | "convergent"
        | "disable_sanitizer_instrumentation"
        | "fn_ret_thunk_extern"
        | "hot"
        | "inlinehint"
        | "jumptable"
        | "minsize"
        | "mustprogress"
        | "naked"
        | "nobuiltin"
        | "nocallback"
        | "nocf_check"
        | "noduplicate"
        | "nofree"
        | "noimplicitfloat"
        | "noinline"
        | "nomerge"
        | "nonlazybind"
        | "noprofile"
        | "norecurse"
        | "noredzone"
        | "noreturn"
        | "nosanitize_bounds"
        | "nosanitize_coverage"
        | "nosync"
        | "nounwind"
        | "null_pointer_is_valid"
        | "optforfuzzing"
        | "optnone"
        | "optsize"
        | "presplitcoroutine"
        | "readnone"
        | "readonly"
        | "writeonly"
        | "returns_twice"
        | "safestack"
        | "sanitize_address"
        | "sanitize_hwaddress"
        | "sanitize_memory"
        | "sanitize_memtag"
        | "sanitize_thread"
        | "shadowcallstack"
        | "skipprofile"
        | "speculatable"
        | "speculative_load_hardening"
        | "ssp"
        | "sspreq"
        | "sspstrong"
        | "strictfp"
        | "uwtable"
        | "willreturn" => 16,
        "optdebug" | "coro_only_destroy_when_complete" => 18,
        "nodivergencesource" | "sanitize_realtime" | "sanitize_type" | "coro_elide_safe" => 20,
        "nocreateundeforpoison" => 22,
        _ => return None,
    })
}

/// What LLVM calls an attribute of `llvm.func` or `llvm.call`, if it is a keyword or a pair of strings there.
fn llvm_name(name: &str) -> Option<String> {
    Some(match name {
        "convergent" | "no_inline" | "always_inline" | "inline_hint" | "no_unwind" | "will_return" => {
            name.replace('_', "")
        }
        "optimize_none" => "optnone".into(),
        "arm_streaming" => "aarch64_pstate_sm_enabled".into(),
        "arm_locally_streaming" => "aarch64_pstate_sm_body".into(),
        "arm_streaming_compatible" => "aarch64_pstate_sm_compatible".into(),
        "arm_new_za" | "arm_in_za" | "arm_out_za" | "arm_inout_za" | "arm_preserves_za" => {
            name.replace("arm", "aarch64")
        }
        "target_cpu"
        | "tune_cpu"
        | "target_features"
        | "frame_pointer"
        | "reciprocal_estimates"
        | "prefer_vector_width"
        | "no_infs_fp_math"
        | "no_nans_fp_math"
        | "no_signed_zeros_fp_math"
        | "denormal_fp_math"
        | "denormal_fp_math_f32"
        | "fp_contract"
        | "instrument_function_entry"
        | "instrument_function_exit" => name.replace('_', "-"),
        _ => return None,
    })
}

impl Writer<'_> {
    /// Those in the dictionary of one parameter or result, each after a space.
    pub(super) fn parameter_attributes(&mut self, dictionary: Option<Attr>) {
        let ctx = self.ctx;
        for &(name, value) in dictionary.and_then(|dictionary| dictionary.as_dictionary(ctx)).unwrap_or_default() {
            let name = name.as_str(ctx);
            self.put_if(name == "nvvm.grid_constant", " \"nvvm.grid_constant\"");
            let Some(name) = name.strip_prefix("llvm.").or((name == "elementtype").then_some(name)) else { continue };
            match (name, value.as_type(ctx), value.as_i64(ctx)) {
                ("nocapture", ..) if self.version >= 21 => self.put(" captures(none)"),
                ("writable" | "dead_on_unwind", ..) if self.version < 18 => {}

                ("align", _, bytes) => self.align("", bytes),
                ("range", ..) if self.version >= 19 => {
                    let Some(range) = llvm::ConstantRange::cast(ctx, value) else { continue };
                    let bounds = [range.lower(ctx), range.upper(ctx)];
                    self.list(" range(", bounds[0].ty(ctx), " ", Self::ty);
                    let bounds = bounds.iter().filter_map(|bound| bound.as_int(ctx));
                    self.list("", bounds, ")", |w, bound| bound.write_decimal(true, &mut w.out));
                }
                ("range", ..) => {}
                _ if llvm::ParameterAttr::named(name).is_none() => {}
                (_, Some(ty), _) => self.list(&format!(" {name}("), [ty], ")", Self::ty),
                (_, _, Some(number)) => write!(self, " {name}({number})"),
                _ => write!(self, " {name}"),
            }
        }
    }

    /// A keyword if LLVM has one of this name, and otherwise a pair of strings.
    fn named_attribute(&mut self, name: &str, value: Option<&[u8]>) {
        let number = value.and_then(|value| str::from_utf8(value).ok()?.parse::<u64>().ok());
        match (name, keyword_since(name), number) {
            ("alignstack", _, Some(bytes)) => write!(self, " alignstack({bytes})"),
            ("alignstack", ..) => self.refuse("needs a number for the attribute 'alignstack'"),
            ("uwtable", _, Some(kind)) => self.put(if kind == 1 { " uwtable(sync)" } else { " uwtable" }),
            ("allocsize", _, Some(packed)) => {
                let arguments = [packed >> 32, packed & 0xFFFF_FFFF].into_iter().filter(|&index| index != 0xFFFF_FFFF);
                self.list(" allocsize(", arguments, ")", Self::number);
            }
            ("memory", _, Some(bits)) => {
                let access = |place: u32| {
                    llvm::Access::from_number((bits >> (2 * place) & 3) as i64).unwrap_or(llvm::Access::ReadWrite)
                };
                let [argument, inaccessible, errno, other, first, second] = [0, 1, 2, 3, 4, 5].map(access);
                self.memory_effects(MemoryEffects(MemoryEffects::get(
                    self.ctx,
                    other,
                    argument,
                    inaccessible,
                    errno,
                    first,
                    second,
                )));
            }
            ("allockind", _, Some(bits)) => {
                let kinds = ["alloc", "realloc", "free", "uninitialized", "zeroed", "aligned"].into_iter().enumerate();
                let kinds: Vec<_> = kinds.filter(|kind| bits >> kind.0 & 1 == 1).map(|kind| kind.1).collect();
                write!(self, " allockind(\"{}\")", kinds.join(","));
            }
            (_, Some(_), _) if value.is_some() => {
                self.refuse(format!("gives a value to the attribute '{name}', which takes none"))
            }
            (_, Some(since), _) if since > self.version => {}
            (_, Some(_), _) => write!(self, " {name}"),
            _ => {
                self.list(" ", [name.as_bytes()], "", Self::string);
                value.into_iter().for_each(|value| self.list("=", [value], "", Self::string));
            }
        }
    }

    /// A list whose items are a name, or a name and a value.
    pub(super) fn passthrough(&mut self, items: &[Attr]) {
        let ctx = self.ctx;
        for item in items {
            let parts = item.as_array(ctx).filter(|pair| pair.len() == 2).unwrap_or(std::slice::from_ref(item));
            match parts.iter().map(|part| part.as_name(ctx)).collect::<Option<Vec<_>>>() {
                Some(parts) => {
                    self.named_attribute(parts[0].as_str(ctx), parts.get(1).map(|value| value.as_bytes(ctx)))
                }
                None => self.refuse(format!(
                    "needs each attribute for LLVM to be a string or two, not '{}'",
                    item.display(ctx)
                )),
            }
        }
    }

    fn memory_effects(&mut self, effects: MemoryEffects) {
        let (ctx, version) = (self.ctx, self.version);
        let mut other = effects.other(ctx);
        let places = [
            ("argmem", 16, effects.arg_mem(ctx)),
            ("inaccessiblemem", 16, effects.inaccessible_mem(ctx)),
            ("errnomem", 21, effects.errno_mem(ctx)),
            ("target_mem0", 22, effects.target_mem0(ctx)),
            ("target_mem1", 22, effects.target_mem1(ctx)),
        ];
        // A kind of memory that the version cannot name is part of the rest.
        for &(_, _, access) in places.iter().filter(|place| place.1 > version) {
            other = llvm::Access::from_number(other as i64 | access as i64).unwrap_or(other);
        }
        write!(self, " memory({}", other.keyword());
        for (name, _, access) in places.into_iter().filter(|place| place.1 <= version && place.2 != other) {
            write!(self, ", {name}: {}", access.keyword());
        }
        self.put(")");
    }

    /// Those of a function or a call, each after a space.
    pub(super) fn function_attributes(&mut self, op: Op) {
        let ctx = self.ctx;
        for (name, value) in Self::present(self.body, op) {
            match name {
                "passthrough" => self.passthrough(value.as_array(ctx).unwrap_or_default()),
                "memory_effects" => self.memory_effects(MemoryEffects(value)),
                "vscale_range" => {
                    let bounds = [llvm::VScaleRange(value).min_range(ctx), llvm::VScaleRange(value).max_range(ctx)];
                    self.list(" vscale_range(", bounds.iter().filter_map(|bound| bound.as_i64(ctx)), ")", Self::number);
                }
                "uwtable_kind" => match decode_verified::<llvm::UnwindTableAttr>(ctx, Some(value)) {
                    llvm::UnwindTable::None => {}
                    kind => write!(self, " uwtable({})", kind.keyword()),
                },
                _ => {
                    if let Some(name) = llvm_name(name) {
                        self.named_attribute(&name, self.attribute_text(value).as_deref());
                    }
                }
            }
        }
    }

    /// The string that stands for an attribute's value. None for a flag.
    fn attribute_text(&self, value: Attr) -> Option<Vec<u8>> {
        let ctx = self.ctx;
        if let Some(features) = llvm::TargetFeatures::cast(ctx, value) {
            let features: Vec<_> = features.features(ctx).iter().filter_map(|feature| feature.as_str(ctx)).collect();
            Some(features.join(",").into())
        } else if let Some(kind) = llvm::FramePointerAttr::cast(ctx, value) {
            Some(kind.value(ctx).keyword().into())
        } else {
            value
                .as_bool()
                .map(|value| value.to_string().into())
                .or_else(|| Some(value.as_name(ctx)?.as_bytes(ctx).into()))
        }
    }
}
