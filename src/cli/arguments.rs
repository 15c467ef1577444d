//! Turns MLIR's style of command line into one that clap reads: long flags with one dash, passes as flags, and links
//! named after MLIR's tools.

use std::ffi::OsString;
use std::fmt::Write;
use std::path::Path;

use clap::error::{ContextKind, ErrorKind};
use clap::{CommandFactory, FromArgMatches};
use terrace::ir::closest_match;
use terrace::passes::Registry;

use super::{Cli, Failure, Outcome};

/// `--name` or `--name=options`, where `name` is a pass.
pub struct PassFlag {
    pub name: String,
    pub options: String,
}

const TOOLS: [(&str, &str); 3] = [("mlir-opt", "opt"), ("mlir-translate", "translate"), ("mlir-runner", "run")];

/// The flag without its dashes, if the argument is one.
fn flag_of(argument: &OsString) -> Option<&str> {
    let flag = argument.to_str()?.strip_prefix('-')?;
    Some(flag.strip_prefix('-').unwrap_or(flag))
        .filter(|flag| flag.starts_with(|first: char| first.is_ascii_alphabetic()))
}

pub fn parse(registry: &Registry) -> Outcome<(Cli, Vec<PassFlag>)> {
    let mut given = std::env::args_os();
    let program = given.next().unwrap_or_default();
    let tool = Path::new(&program).file_name().unwrap_or_default().to_string_lossy();
    let implied = TOOLS.iter().find(|(name, _)| tool.starts_with(name)).map(|(_, command)| OsString::from(command));
    let (mut arguments, mut passes) = (Vec::from_iter(std::iter::once(program.clone()).chain(implied)), Vec::new());
    for argument in given {
        let Some(flag) = flag_of(&argument).filter(|_| !arguments.iter().any(|earlier| earlier == "--")) else {
            arguments.push(argument);
            continue;
        };
        let (name, options) = flag.split_once('=').unwrap_or((flag, ""));
        if arguments.get(1).is_some_and(|command| command == "opt") && registry.pass(name).is_some() {
            passes.push(PassFlag { name: name.to_owned(), options: options.to_owned() });
        } else {
            let is_short = matches!(name.as_bytes(), [_] | [b'O', b'0'..=b'9']);
            arguments.push(format!("{}{flag}", if is_short { "-" } else { "--" }).into());
        }
    }
    let mut command = Cli::command();
    if arguments.iter().any(|argument| argument == "--help" || argument == "help") {
        command = command.mut_subcommand("opt", |opt| opt.after_long_help(pass_list(registry)));
    }
    match command.try_get_matches_from(&arguments).and_then(|matches| Cli::from_arg_matches(&matches)) {
        Ok(cli) => Ok((cli, passes)),
        Err(error) => {
            Err(unknown_pass(&error, registry).filter(|_| arguments[1] == "opt").unwrap_or_else(|| error.exit()))
        }
    }
}

/// An unknown flag that resembles none of clap's is most likely meant as a pass.
fn unknown_pass(error: &clap::Error, registry: &Registry) -> Option<Failure> {
    let flag = error.get(ContextKind::InvalidArg).filter(|_| error.kind() == ErrorKind::UnknownArgument)?.to_string();
    let hint = match closest_match(flag.strip_prefix("--")?, registry.passes().map(|pass| pass.name)) {
        Some(pass) => format!("did you mean '--{pass}'?"),
        None if error.get(ContextKind::SuggestedArg).is_some() => return None,
        None => "'terrace opt --help' lists them".to_owned(),
    };
    Some(Failure::Usage(format!("Terrace has no pass or flag '{flag}'; {hint}")))
}

fn pass_list(registry: &Registry) -> String {
    let mut passes: Vec<_> = registry.passes().collect();
    passes.sort_by_key(|pass| pass.name);
    let mut text =
        String::from("Passes, which run in the order given, as --name or --name='option=value other=value':\n");
    for pass in passes {
        let _ = writeln!(text, "  --{}\n          {}", pass.name, pass.doc);
        for option in pass.options {
            let _ = writeln!(text, "            {}={}  {}", option.name, option.default_text(), option.doc);
        }
    }
    text
}
