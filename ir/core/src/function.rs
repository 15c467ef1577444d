//! The syntax and checks that the function ops of all dialects share.
//!
//! Such an op declares the attributes `arg_attrs?` and `res_attrs?` as `ArrayOf<DictAttr>`.

use smallvec::SmallVec;

use crate::interfaces::Signature;
use crate::{Argument, Attr, Body, Context, Op, OpState, Parser, Printer, RegionStyle, Result, Type, ensure, plural};

/// The attributes that [`print_signature`] shows.
pub const SIGNATURE_ATTRS: [&str; 2] = ["arg_attrs", "res_attrs"];

/// `(%a: i32 {attrs}, ...) -> (f32 {attrs})` as it was read.
#[derive(Default)]
#[non_exhaustive]
pub struct ParsedSignature {
    /// Empty if only the types were written.
    pub arguments: Vec<Argument>,
    /// The type of each argument.
    pub inputs: SmallVec<[Type; 4]>,
    /// The type of each result.
    pub results: SmallVec<[Type; 4]>,
    /// Whether the arguments end with `...`.
    pub variadic: bool,
}

/// Stores one dictionary for each argument or result, unless all are empty.
fn set_dictionaries(ctx: &Context, state: &mut OpState, name: &str, dictionaries: &[Option<Attr>]) {
    if dictionaries.iter().any(Option::is_some) {
        let all: Vec<_> =
            dictionaries.iter().map(|dictionary| dictionary.unwrap_or_else(|| ctx.dictionary([]))).collect();
        state.set_attr(ctx, name, ctx.array(&all));
    }
}

/// Reads a function's or a call's signature, and puts the dictionaries in it into `state`.
pub fn parse_signature(p: &mut Parser<'_>, state: &mut OpState, allow_variadic: bool) -> Result<ParsedSignature> {
    let (mut signature, mut dictionaries) = (ParsedSignature::default(), SmallVec::<[_; 4]>::new());
    p.list("(", ")", |p| {
        if signature.variadic {
            return Err(p.error("nothing may follow '...'"));
        }
        if allow_variadic && p.eat("...") {
            signature.variadic = true;
            return Ok(());
        }
        if !signature.inputs.is_empty() && p.at_operand() == signature.arguments.is_empty() {
            return Err(p.error("either all arguments have names, or none has"));
        }
        let (ty, attrs) = if p.at_operand() {
            let argument = p.argument(true)?;
            signature.arguments.push(argument);
            (argument.ty, argument.attrs)
        } else {
            (p.ty()?, p.optional_dictionary().and_then(|attrs| p.optional_loc().map(|_| attrs))?)
        };
        signature.inputs.push(ty);
        dictionaries.push(attrs);
        Ok(())
    })?;
    set_dictionaries(p.ctx, state, "arg_attrs", &dictionaries);
    if p.eat("->") {
        if p.at("(") {
            (signature.results, dictionaries) =
                p.list("(", ")", |p| Ok((p.ty()?, p.optional_dictionary()?)))?.into_iter().unzip();
            set_dictionaries(p.ctx, state, "res_attrs", &dictionaries);
        } else {
            signature.results.push(p.ty()?);
        }
    }
    Ok(signature)
}

/// Reads a function's body, if it has one; otherwise gives it an empty region.
pub fn parse_body(p: &mut Parser<'_>, state: &mut OpState, signature: &ParsedSignature) -> Result<()> {
    let start = p.position();
    if p.at("{") {
        let region = p.region(state, &signature.arguments)?;
        if p.body.entry_block(region).is_none() {
            return Err(p
                .error_at(start, "a function's body cannot be empty")
                .with_help("leave the braces out to declare it"));
        }
    }
    state.add_missing_regions(&mut p.body);
    Ok(())
}

/// The dictionary of one argument (`name` is `arg_attrs`) or result (`res_attrs`), unless it is empty.
pub fn dictionary_at(ctx: &Context, body: &Body, op: Op, name: &str, index: usize) -> Option<Attr> {
    let dictionary = *body.attr(ctx, op, name)?.as_array(ctx)?.get(index)?;
    (!dictionary.as_dictionary(ctx)?.is_empty()).then_some(dictionary)
}

/// Prints a signature, with the names of the arguments if the op has a body. No arrow stands before no results.
pub fn print_signature(p: &mut Printer<'_>, body: &Body, op: Op, (inputs, results): Signature<'_>, variadic: bool) {
    let ctx = p.ctx;
    let entry = body.regions(op).first().and_then(|&region| body.entry_block(region));
    let with_attrs = |p: &mut Printer<'_>, name, (index, &ty): (usize, &Type)| {
        p.ty(ty);
        p.optional_dictionary(dictionary_at(ctx, body, op, name, index));
    };
    let close = if !variadic {
        ")"
    } else if inputs.is_empty() {
        "...)"
    } else {
        ", ...)"
    };
    p.list("(", inputs.iter().enumerate(), close, |p, input @ (index, _)| match entry {
        Some(entry) => p.argument(body, body.arguments(entry)[index], dictionary_at(ctx, body, op, "arg_attrs", index)),
        None => with_attrs(p, "arg_attrs", input),
    });
    if results.is_empty() || (results.len() == 1 && dictionary_at(ctx, body, op, "res_attrs", 0).is_none()) {
        p.optional_arrow_types(results);
    } else {
        p.list(" -> (", results.iter().enumerate(), ")", |p, result| with_attrs(p, "res_attrs", result));
    }
}

/// Prints ` { ... }`, unless the function is a declaration.
pub fn print_body(p: &mut Printer<'_>, body: &Body, op: Op) {
    if !is_declaration(body, op) {
        p.write(" ");
        p.region(body, body.regions(op)[0], RegionStyle::NO_ARGUMENTS);
    }
}

/// Whether a function has no body. It may be an op of the body around it, or its own body's root.
pub fn is_declaration(body: &Body, op: Op) -> bool {
    let (body, op) = body.open(op);
    body.regions(op).first().is_none_or(|&region| body.entry_block(region).is_none())
}

pub(crate) fn verify(ctx: &Context, body: &Body, op: Op, (inputs, results): Signature<'_>) -> Result<()> {
    for (name, noun, count) in [("arg_attrs", "argument", inputs.len()), ("res_attrs", "result", results.len())] {
        let Some(dictionaries) = body.attr(ctx, op, name).and_then(|attr| attr.as_array(ctx)) else { continue };
        ensure!(
            dictionaries.len() == count,
            body,
            op,
            "has {}, but {} in '{name}'",
            plural(count, noun),
            plural(dictionaries.len(), "item")
        );
        for &(entry, value) in dictionaries.iter().filter_map(|dictionary| dictionary.as_dictionary(ctx)).flatten() {
            let key = entry.as_str(ctx);
            ensure!(
                key.contains('.'),
                body,
                op,
                "takes only {noun} attributes with a dialect's prefix, and '{key}' has none"
            );
            let dialect = key.split_once('.').and_then(|(dialect, _)| ctx.dialect(dialect));
            if let Some(verify) =
                dialect.and_then(|dialect| dialect.verify_argument_attr).filter(|_| noun == "argument")
            {
                verify(ctx, body, op, entry, value)?;
            }
        }
    }
    if let Some(entry) = body.entry_block(body.regions(op)[0]) {
        let arguments = body.types_of(body.arguments(entry));
        let [found, wanted] = [&arguments[..], inputs].map(|types| move || Type::display_list(ctx, types));
        ensure!(*arguments == *inputs, body, op, "takes {}, but its entry block takes {}", wanted(), found());
    }
    Ok(())
}
