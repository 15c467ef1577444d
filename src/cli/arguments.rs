//! Turns MLIR's style of command line into one that clap reads: long flags with one dash, passes as flags, and links
//! named after MLIR's tools.

use std::ffi::OsString;
use std::path::Path;

use clap::error::{ContextKind, ErrorKind};
use clap::{ArgAction, Command, CommandFactory, FromArgMatches};

use super::opt::pass_list;
use super::{Cli, Failure, Outcome};
use crate::ir::closest_match;
use crate::passes::Registry;

/// `--name` or `--name=options`, where `name` is a pass.
pub struct PassFlag {
    pub name: String,
    pub options: String,
}

const TOOLS: [(&str, &str); 3] = [("mlir-opt", "opt"), ("mlir-translate", "translate"), ("mlir-runner", "run")];

/// MLIR's flags that have nothing to do here: Terrace always or never does what they ask for.
const WITHOUT_EFFECT: [&str; 5] = [
    "mlir-print-assume-verified",
    "mlir-print-op-on-diagnostic",
    "mlir-print-stacktrace-on-diagnostic",
    "mlir-pass-pipeline-local-reproducer",
    "verify-region-info",
];

/// MLIR's flags that Terrace lacks, other than those that start with `mlir-`.
const UNSUPPORTED: [&str; 12] = [
    "dump-object-file",
    "elide-resource-data-from-bytecode",
    "emit-bytecode",
    "emit-bytecode-version",
    "irdl-file",
    "load-dialect-plugin",
    "load-pass-plugin",
    "log-actions-to",
    "no-implicit-module",
    "object-filename",
    "remarks-filter",
    "run-reproducer",
];

/// The flag without its dashes, if the argument is one.
fn flag_of(argument: &OsString) -> Option<&str> {
    let flag = argument.to_str()?.strip_prefix('-')?;
    Some(flag.strip_prefix('-').unwrap_or(flag))
        .filter(|flag| flag.starts_with(|first: char| first.is_ascii_alphabetic()))
}

pub fn parse(registry: &Registry, words: Vec<OsString>) -> Outcome<(Cli, Vec<PassFlag>)> {
    let mut given = words.into_iter();
    let program = given.next().unwrap_or_default();
    let tool = Path::new(&program).file_name().unwrap_or_default().to_string_lossy();
    let implied = TOOLS.iter().find(|(name, _)| tool.starts_with(name)).map(|&(_, command)| command);
    let implied = implied.or(tool.ends_with("-opt").then_some("opt")).map(OsString::from);
    let (mut arguments, mut passes) = (Vec::from_iter(std::iter::once(program.clone()).chain(implied)), Vec::new());
    let mut command = Cli::command();
    for argument in given {
        if let Some(text) = argument.to_str().filter(|text| text.starts_with(['\u{2013}', '\u{2014}', '\u{2212}']))
            && !arguments.iter().any(|earlier| earlier == "--")
            && !Path::new(text).exists()
        {
            return Err(Failure::Usage(format!("'{text}' starts with a typographic dash; a flag starts with '-'")));
        }
        let Some(flag) = flag_of(&argument).filter(|_| !arguments.iter().any(|earlier| earlier == "--")) else {
            arguments.push(argument);
            continue;
        };
        let (name, value) = flag.split_once('=').unwrap_or((flag, ""));
        let subcommand = arguments.get(1).and_then(|name| command.find_subcommand(name));
        let own = subcommand.and_then(|command| command.get_arguments().find(|own| own.get_long() == Some(name)));
        let is_switch = own.is_some_and(|own| matches!(own.get_action(), ArgAction::SetTrue));
        let long = OsString::from(format!("--{name}"));
        match value.to_ascii_lowercase().as_str() {
            "true" | "1" if is_switch => arguments.push(long),
            "false" | "0" if is_switch => arguments.retain(|earlier| *earlier != long),
            _ if WITHOUT_EFFECT.contains(&name) => {}
            _ if own.is_none() && subcommand.is_some_and(is_opt) && registry.is_pass_name(name) => {
                passes.push(PassFlag { name: name.to_owned(), options: value.to_owned() });
            }
            _ => {
                let is_short = matches!(name.as_bytes(), [_] | [b'O', b'0'..=b'9']);
                arguments.push(format!("{}{flag}", if is_short { "-" } else { "--" }).into());
            }
        }
    }
    if arguments.iter().any(|argument| argument == "--help" || argument == "help") {
        command = command.mut_subcommand("opt", |opt| opt.after_long_help(pass_list(registry)));
    }
    match command.try_get_matches_from_mut(&arguments).and_then(|matches| Cli::from_arg_matches(&matches)) {
        Ok(cli) => Ok((cli, passes)),
        Err(error) => {
            let subcommand = arguments.get(1).and_then(|name| command.find_subcommand(name));
            let known = native_only(&error).or_else(|| unknown_flag(&error, subcommand?, registry));
            Err(known.unwrap_or(Failure::Arguments(error)))
        }
    }
}

/// Explains the commands and flags that WebAssembly lacks.
fn native_only(error: &clap::Error) -> Option<Failure> {
    let word = error.get(ContextKind::InvalidSubcommand).or(error.get(ContextKind::InvalidArg))?.to_string();
    let is_native = matches!(&word[..], "build" | "completions" | "--verify-passes");
    (cfg!(target_family = "wasm") && is_native).then(|| Failure::needs_native(&word))
}

fn is_opt(command: &Command) -> bool {
    command.get_name() == "opt"
}

/// Says more than clap can about a flag that it does not know: that it is MLIR's, or close to the name of a pass.
fn unknown_flag(error: &clap::Error, command: &Command, registry: &Registry) -> Option<Failure> {
    let flag = error.get(ContextKind::InvalidArg).filter(|_| error.kind() == ErrorKind::UnknownArgument)?.to_string();
    let name = flag.strip_prefix("--")?;
    let passes = registry.passes().map(|pass| pass.name).filter(|_| is_opt(command));
    let closest = closest_match(name, command.get_arguments().filter_map(clap::Arg::get_long).chain(passes));
    let (tool, is_mlirs) = (command.get_name(), UNSUPPORTED.contains(&name) || name.starts_with("mlir-"));
    Some(Failure::Usage(match closest {
        Some(right) if !UNSUPPORTED.contains(&name) => {
            format!("'terrace {tool}' has no flag '{flag}'; did you mean '--{right}'?")
        }
        _ if is_mlirs => format!("'terrace {tool}' does not support MLIR's flag '{flag}'"),
        _ if registry.pass(name).is_some() => {
            format!("'terrace {tool}' has no flag '{flag}'; it is a pass of 'terrace opt'")
        }
        _ if error.get(ContextKind::SuggestedArg).is_some() => return None,
        _ => format!("'terrace {tool}' has no flag '{flag}'; 'terrace {tool} --help' lists them"),
    }))
}
