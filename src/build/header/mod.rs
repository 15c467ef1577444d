//! Writes the C declarations of a library's functions.

mod types;

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use terrace_dialect_llvm::linking::{Origin, export_of};
use terrace_dialect_llvm::{DataLayout, Func};
use terrace_dialects::func;
use terrace_ir::function::{dictionary_at, is_declaration};
use terrace_ir::interfaces::Signature;
use terrace_ir::{Body, Context, Result, Type};
use terrace_passes::Registry;

use self::types::{Types, declare};
use super::Options;
use super::library::{C_INTERFACE_PREFIX, lower_with_interfaces, origin, top_level};

/// The keywords of C and C++, and the other words that compilers and the included headers take.
const RESERVED: &str = "alignas alignof and and_eq asm auto bitand bitor bool break case catch char class co_await \
    co_return co_yield compl concept const const_cast consteval constexpr constinit continue decltype default delete do \
    double dynamic_cast else enum explicit export extern false float for friend goto if inline int linux long main \
    mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public register \
    reinterpret_cast requires restrict return short signed sizeof static static_assert static_cast std struct switch \
    template this thread_local throw true try typedef typeid typename typeof typeof_unqual union unix unsigned using \
    virtual void volatile while xor xor_eq NULL";

/// The prefixes of the types and macros that `stdint.h` and this header define.
const RESERVED_PREFIXES: &str = "__ terrace_ TERRACE_ INT UINT PTRDIFF_ SIG_ATOMIC_ SIZE_ WCHAR_ WINT_";

pub(super) fn write(ctx: &Context, registry: &Registry, mut module: Body, options: &Options) -> Result<String> {
    let written = top_level(&module).into_iter().filter_map(|op| module.cast::<func::Func>(op));
    let written = written.map(|op| (op.sym_name(ctx, &module).as_str(ctx), op.signature(ctx, &module))).collect();
    lower_with_interfaces(ctx, registry, &mut module, options.program.settings)?;

    let functions: Vec<Func> = top_level(&module).into_iter().filter_map(|op| module.cast(op)).collect();
    let taken = functions.iter().map(|function| function.sym_name(ctx, &module).as_str(ctx).to_owned()).collect();
    let mut header =
        Header { ctx, module: &module, written, taken, types: Types::new(ctx, DataLayout::of(ctx, &module)) };
    let (mut exports, mut imports) = (String::new(), String::new());
    for function in functions {
        let name = function.sym_name(ctx, &module).as_str(ctx);
        if !is_declaration(&module, function.0) {
            exports.extend(export_of(ctx, &module, function.0).map(|_| header.declaration(function)));
        } else if name.starts_with(C_INTERFACE_PREFIX) && origin(&options.program.symbols, name) == Origin::Linker {
            imports.push_str(&header.declaration(function));
        }
    }
    if !imports.is_empty() {
        imports.insert_str(0, "\n/* The module calls these, and you define them. */\n");
    }
    Ok(format!(
        "/* Written by 'terrace build --emit header'. */\n\n#include <stdbool.h>\n#include <stdint.h>\n\n{}\
         #ifdef __cplusplus\nextern \"C\" {{\n#endif\n\n{exports}{imports}\n#ifdef __cplusplus\n}}\n#endif\n",
        header.types.definitions
    ))
}

struct Header<'a> {
    ctx: &'a Context,
    module: &'a Body,
    /// The functions' types before lowering, which say what a pointer points to.
    written: HashMap<&'a str, Signature<'a>>,
    /// The functions' names, in the module and in C.
    taken: HashSet<String>,
    types: Types<'a>,
}

/// The C types of a function's result and parameters.
type Prototype = (String, Vec<String>);

impl Header<'_> {
    fn declaration(&mut self, function: Func) -> String {
        let name = function.sym_name(self.ctx, self.module).as_str(self.ctx);
        // Escaped as in MLIR, so that it cannot end the comment or the line.
        let shown = name.bytes().fold(String::new(), |mut shown, byte| {
            let is_plain = (byte == b' ' || byte.is_ascii_graphic()) && !b"*?\\\"".contains(&byte);
            let _ = if is_plain { shown.write_char(byte.into()) } else { write!(shown, "\\{byte:02X}") };
            shown
        });
        // Compilers hand a label to the assembler as it is, and quote it in different ways.
        let is_label = name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.$".contains(&byte));
        if !is_label {
            return format!("/* C cannot spell \"{shown}\"; dlsym finds it. */\n");
        }
        let Some((result, parameters)) = self.as_written(function, name).or_else(|| self.as_lowered(function)) else {
            return format!("/* \"{shown}\" takes or returns a type that C cannot pass. */\n");
        };
        let parameters = if parameters.is_empty() { "void".into() } else { parameters.join(", ") };
        let mut identifier = name.replace(['.', '$'], "_");
        if identifier == name && !is_reserved(name) {
            return format!("{}({parameters});\n", declare(&result, name));
        }
        while is_reserved(&identifier) || !self.taken.insert(identifier.clone()) {
            identifier.insert_str(0, "mlir_");
        }
        format!("{}({parameters}) __asm__(\"{name}\");\n", declare(&result, &identifier))
    }

    /// The prototype from the types before lowering, if the function has kept their form.
    fn as_written(&mut self, function: Func, name: &str) -> Option<Prototype> {
        let ctx = self.ctx;
        let wrapped = name.strip_prefix(C_INTERFACE_PREFIX).filter(|_| !self.written.contains_key(name));
        let (inputs, results) = *self.written.get(wrapped.unwrap_or(name))?;
        let (new_inputs, new_results) = function.signature(ctx, self.module);
        let (mut result, mut parameters) = (self.types.of_results(results)?.spelling, Vec::new());
        if wrapped.is_some() && new_results.is_empty() && !results.is_empty() {
            parameters.push(declare(&std::mem::replace(&mut result, "void".into()), "*"));
        }
        for (index, &input) in inputs.iter().enumerate() {
            let is_array = input.is_memref(ctx) || input.is_tensor(ctx);
            // Without a wrapper, a descriptor's fields are parameters of their own.
            if is_array && wrapped.is_none() || self.pointee(function, index, "llvm.byval").is_some() {
                return None;
            }
            let spelling = self.types.of(input)?.spelling;
            parameters.push(if is_array { declare(&spelling, "*") } else { spelling });
        }
        (parameters.len() == new_inputs.len() && !function.function_type(ctx, self.module).is_variadic(ctx))
            .then_some((result, parameters))
    }

    fn as_lowered(&mut self, function: Func) -> Option<Prototype> {
        let (inputs, results) = function.signature(self.ctx, self.module);
        let returned = self.pointee(function, 0, "llvm.sret");
        let result = self.types.of_results(if returned.is_some() { returned.as_slice() } else { results })?;
        let mut parameters = Vec::new();
        for (index, &input) in inputs.iter().enumerate().skip(returned.is_some().into()) {
            parameters.push(self.types.of(self.pointee(function, index, "llvm.byval").unwrap_or(input))?.spelling);
        }
        parameters.extend(function.function_type(self.ctx, self.module).is_variadic(self.ctx).then(|| "...".into()));
        Some((result.spelling, parameters))
    }

    /// The type that an attribute of a parameter holds.
    fn pointee(&self, function: Func, index: usize, attribute: &str) -> Option<Type> {
        let attrs = dictionary_at(self.ctx, self.module, function.0, "arg_attrs", index)?;
        attrs.entry(self.ctx, attribute)?.as_type(self.ctx)
    }
}

fn is_reserved(name: &str) -> bool {
    RESERVED.split(' ').any(|word| word == name)
        || RESERVED_PREFIXES.split(' ').any(|prefix| name.starts_with(prefix))
        || matches!(name.as_bytes(), [b'_', b'A'..=b'Z', ..])
        || name.ends_with("_t") && ["int", "uint", "char", "wchar"].iter().any(|stem| name.starts_with(stem))
}
