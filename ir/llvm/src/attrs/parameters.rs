//! The `llvm.` attributes of a function's parameters and result.

use terrace_ir::decl::prelude::*;

use crate::{ConstantRange, is_compatible, is_pointer};

/// What the attribute's value is.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
enum Payload {
    Nothing,
    Type,
    Integer,
    Range,
}

/// The values that the attribute can describe.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
enum Subject {
    Any,
    Pointer,
    Integer,
}

/// One of LLVM's attributes of parameters.
#[derive(Clone, Copy, Debug)]
pub struct ParameterAttr {
    payload: Payload,
    subject: Subject,
    fits_results: bool,
}

impl ParameterAttr {
    /// The one with this name, which is LLVM's: the dialect puts `llvm.` before it.
    pub fn named(name: &str) -> Option<Self> {
        let (payload, subject) = match name {
            "noundef" | "inreg" | "returned" => (Payload::Nothing, Subject::Any),
            "signext" | "zeroext" | "allocalign" => (Payload::Nothing, Subject::Integer),
            "noalias" | "readonly" | "readnone" | "writeonly" | "nest" | "nocapture" | "nofree" | "nonnull"
            | "allocptr" | "writable" | "dead_on_unwind" => (Payload::Nothing, Subject::Pointer),
            "sret" | "byval" | "byref" | "inalloca" | "preallocated" | "elementtype" => {
                (Payload::Type, Subject::Pointer)
            }
            "align" | "dereferenceable" | "dereferenceable_or_null" => (Payload::Integer, Subject::Pointer),
            "alignstack" => (Payload::Integer, Subject::Any),
            "range" => (Payload::Range, Subject::Integer),
            _ => return None,
        };
        let fits_results =
            matches!(name, "noundef" | "inreg" | "signext" | "zeroext" | "noalias" | "nonnull" | "range")
                || (payload, subject) == (Payload::Integer, Subject::Pointer);
        Some(Self { payload, subject, fits_results })
    }

    /// Says what is wrong with giving it this value, on a parameter or a result of the type.
    pub(crate) fn check(self, ctx: &Context, value: Attr, ty: Type, is_result: bool) -> Result<(), String> {
        let (has_payload, payload) = match self.payload {
            Payload::Nothing => (value == Attr::UNIT, "no value"),
            Payload::Type => (value.as_type(ctx).is_some(), "a type"),
            Payload::Integer => (value.as_int(ctx).is_some(), "an integer"),
            Payload::Range => (ConstantRange::cast(ctx, value).is_some(), "a #llvm.constant_range"),
        };
        let scalar = if self.payload == Payload::Range { ty.element_or_self(ctx) } else { ty };
        let range = ConstantRange::cast(ctx, value).and_then(|range| range.lower(ctx).ty(ctx));
        let has_subject = match self.subject {
            Subject::Any => true,
            Subject::Pointer => is_pointer(ctx, ty),
            Subject::Integer => scalar.int_width(ctx).is_some() && range.is_none_or(|range| range == scalar),
        };
        if is_result && !self.fits_results {
            Err("cannot describe a result".into())
        } else if !has_payload {
            Err(format!("takes {payload}, not '{}'", value.display(ctx)))
        } else if !has_subject && is_compatible(ctx, ty) {
            Err(format!("cannot describe a value of '{}'", ty.display(ctx)))
        } else {
            Ok(())
        }
    }
}
