//! Machine code for one function, which the JIT and the object output then place.

use std::sync::Arc;

use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::ir::{ExternalName, Function, SourceLoc};
use cranelift_codegen::isa::{self, CallConv, TargetIsa};
use cranelift_codegen::settings::{self, Configurable, Flags};
use cranelift_codegen::{CompiledCode, Context, FinalizedRelocTarget};
use terrace_ir::{Loc, Result};

use crate::abi::{Family, Target};
use crate::names;
use crate::translate::Routine;

/// Functions start on a cache line, so that how their loops fall does not depend on their neighbours.
pub(crate) const CODE_ALIGNMENT: u64 = 64;

/// The machine that this process runs on, with all its features.
pub(crate) fn host_isa() -> Result<Arc<dyn TargetIsa>, String> {
    configure(cranelift_native::builder()?, false)
}

/// The result does not run Cranelift's mid-end.
pub(crate) fn configure(isa: isa::Builder, position_independent: bool) -> Result<Arc<dyn TargetIsa>, String> {
    let mut flags = settings::builder();
    let choices = [
        ("enable_verifier", if cfg!(debug_assertions) { "true" } else { "false" }),
        ("is_pic", if position_independent { "true" } else { "false" }),
        // A large frame must not step over the guard page.
        ("enable_probestack", "true"),
        ("probestack_strategy", "inline"),
        // A variadic function finds its stack arguments through the frame pointer.
        ("preserve_frame_pointers", "true"),
        ("unwind_info", "false"),
    ];
    for (name, value) in choices {
        flags.set(name, value).map_err(|error| error.to_string())?;
    }
    isa.finish(Flags::new(flags)).map_err(|error| error.to_string())
}

pub(crate) fn target(isa: &dyn TargetIsa) -> Target {
    let call_conv = isa.default_call_conv();
    let family = match (isa.name(), call_conv) {
        ("x64", CallConv::SystemV) => Family::X86_64,
        ("aarch64", CallConv::SystemV) => Family::Uniform,
        _ => Family::Other,
    };
    Target { call_conv, family, has_fma: isa.has_native_fma() }
}

/// Where each run of a function's instructions ends, in order, and what it came from.
pub(crate) type Places = Vec<(u32, Loc)>;

/// One compiled function.
pub(crate) struct Code(pub CompiledCode);

impl Code {
    pub fn compile(function: Function, isa: &dyn TargetIsa) -> Result<Self, String> {
        let mut context = Context::for_function(function);
        context.compile(isa, &mut ControlPlane::default()).map_err(|error| format!("{:?}", error.inner))?;
        Ok(Self(context.take_compiled_code().expect("the function was just compiled")))
    }

    pub fn of_routine(mut routine: Routine, isa: &dyn TargetIsa) -> Result<(Self, Places)> {
        let code = Self::compile(routine.take_function(), isa).map_err(|why| routine.failure(why))?;
        let places = code.locations().map(|(end, place)| (end, routine.place(place))).collect();
        Ok((code, places))
    }

    /// The end of each run of instructions from one place in the source, in order, with that place.
    pub fn locations(&self) -> impl Iterator<Item = (u32, SourceLoc)> {
        self.0.buffer.get_srclocs_sorted().iter().map(|range| (range.end, range.loc))
    }
}

/// The symbol that a relocation names; None for a place in the same function.
pub(crate) fn target_name(target: &FinalizedRelocTarget) -> Option<String> {
    match target {
        FinalizedRelocTarget::ExternalName(ExternalName::LibCall(libcall)) => {
            Some(cranelift_module::default_libcall_names()(*libcall))
        }
        FinalizedRelocTarget::ExternalName(name) => names::symbol(name).map(String::from),
        FinalizedRelocTarget::Func(_) => None,
    }
}
