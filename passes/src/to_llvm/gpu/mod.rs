//! The `gpu` dialect to the LLVM dialect: kernels to `nvvm`, and the host's ops to calls of the runtime.

mod device;
mod host;

use terrace_dialects::gpu;
use terrace_ir::{Body, Context, Name, Result};

use super::{INDEX_BITWIDTH, faults, pass_of};
use crate::OptionKind::{Bool, Text};
use crate::lower::arithmetic::EXPAND_ELEMENTARY;
use crate::lower::gpu::members;
use crate::{OptionDef, Options, Pass, PassContext, PassDef, Registry};

pub(crate) const TO_NVVM: PassDef = PassDef {
    name: "convert-gpu-to-nvvm",
    doc: "Converts what is in each gpu.module to the LLVM and nvvm dialects",
    options: &[
        INDEX_BITWIDTH,
        OptionDef::new("use-bare-ptr-memref-call-conv", Bool(false), "Pass static memrefs as plain pointers"),
        OptionDef::new("allowed-dialects", Text(""), "Convert only these dialects, beside gpu and func"),
        OptionDef::new("has-redux", Bool(false), "Has no effect: no op is converted to a redux"),
        OptionDef::new("allow-pattern-rollback", Bool(true), "Has no effect: nothing is ever rolled back"),
    ],
    create: create_to_nvvm,
};

pub(crate) const HOST: PassDef = PassDef {
    name: "gpu-to-llvm",
    doc: "Converts the host's code to the LLVM dialect, with calls of Terrace's runtime for the gpu dialect",
    options: &[
        OptionDef::new("use-bare-pointers-for-host", Bool(false), "Pass static memrefs to functions as plain pointers"),
        OptionDef::new("use-bare-pointers-for-kernels", Bool(false), "The same for kernels that are not converted yet"),
    ],
    create: |options, registry| {
        let (options, registry) = (options.clone(), registry.clone());
        Box::new(move |cx, body| convert_host(cx, body, &options, &registry))
    },
};

/// The global that lowered launches expect to hold a `gpu.module`'s PTX, as a C string. They only declare it.
pub fn ptx_symbol(ctx: &Context, module: Name) -> Name {
    ctx.name_from_bytes(&[b"terrace_ptx_", module.as_bytes(ctx)].concat())
}

fn create_to_nvvm(options: &Options, registry: &Registry) -> Pass {
    let allowed: Vec<_> = options.list("allowed-dialects").collect();
    let mut conversions =
        registry.llvm_conversions(|name| allowed.is_empty() || name == "func" || allowed.contains(&name));
    device::add_conversions(&mut conversions);
    let [expand, asserts] = [EXPAND_ELEMENTARY, faults::ASSERT_PASS].map(|def| (def.create)(options, registry));
    let steps = [expand, asserts, pass_of(options, registry, conversions)];
    Box::new(move |cx, body| on_devices(cx, body, &steps))
}

fn on_devices(cx: &mut PassContext<'_>, body: &mut Body, steps: &[Pass]) -> Result<()> {
    if body.is::<gpu::Module>(body.root()) {
        return steps.iter().try_for_each(|step| step(cx, body));
    }
    cx.for_each_inner(body, &body.isolated_ops(), &|cx, inner| on_devices(cx, inner, steps))
}

fn convert_host(cx: &mut PassContext<'_>, body: &mut Body, options: &Options, registry: &Registry) -> Result<()> {
    // The devices' code is set aside, so that only the host's is converted.
    let devices = members(body).into_iter().filter(|&op| body.is::<gpu::Module>(op)).collect::<Vec<_>>();
    let devices: Vec<_> = devices.into_iter().filter_map(|op| Some((op, body.take_inner(op)?))).collect();
    let kernels = host::Kernels::of(
        cx.ctx,
        devices.iter().map(|(_, device)| &**device),
        options.bool("use-bare-pointers-for-kernels"),
    );
    let mut conversions = registry.llvm_conversions(|_| true);
    host::add_conversions(&mut conversions, kernels);
    let outcome = pass_of(options, registry, conversions)(cx, body);
    devices.into_iter().for_each(|(op, device)| body.put_inner(op, device));
    outcome
}
