//! `terrace run` with `--input`, `--inout` and `--output`: an entry point that takes and returns numbers and arrays.

#[cfg_attr(target_family = "wasm", path = "call_hosted.rs")]
mod call;
pub mod npy;

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, value_parser};

use self::npy::Storage;
use super::compile::Compile;
use super::{Failure, Outcome, output, system};
use crate::ir::{Context, Diagnostic, plural};
use crate::passes::Registry;
use crate::values::{Array, Element, Port, Signature, describe_array, word_of};

/// One `--input` or `--inout`.
struct Given {
    text: PathBuf,
    is_written_back: bool,
}

/// Not derived, since the order between `--input` and `--inout` matters.
pub struct Arrays {
    arguments: Vec<Given>,
    outputs: Vec<PathBuf>,
}

impl Args for Arrays {
    fn augment_args(command: Command) -> Command {
        let flag = |name: &'static str, value: &'static str, help: &'static str| {
            let flag = Arg::new(name).long(name).value_name(value).help(help).help_heading("Arguments and results");
            flag.action(ArgAction::Append).value_parser(value_parser!(PathBuf)).conflicts_with("entry_point_result")
        };
        command.args([
            flag("input", "X", "The entry point's next argument: a number, or a .npy file")
                .allow_negative_numbers(true),
            flag("inout", "FILE", "Its next argument, from a .npy file that is written back afterwards"),
            flag("output", "FILE", "A .npy file for its next result"),
        ])
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Arrays {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let values = |name| matches.get_many::<PathBuf>(name).into_iter().flatten().cloned();
        let placed = |name, is_written_back| {
            matches
                .indices_of(name)
                .into_iter()
                .flatten()
                .zip(values(name).map(move |text| Given { text, is_written_back }))
        };
        let mut arguments: Vec<_> = placed("input", false).chain(placed("inout", true)).collect();
        arguments.sort_by_key(|&(index, _)| index);
        Ok(Self {
            arguments: arguments.into_iter().map(|(_, given)| given).collect(),
            outputs: values("output").collect(),
        })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|new| *self = new)
    }
}

/// The bits of a number that is written as text, if it is one that the port takes.
fn parse_number(text: &str, port: &Port) -> Option<u64> {
    let within = |low: i128, high: i128| {
        text.parse().ok().filter(|number| (low..high).contains(number)).map(|number: i128| number as u64)
    };
    Some(match port.element() {
        Element::Bool => text.parse::<bool>().map(u64::from).ok().or_else(|| within(0, 2))?,
        Element::Int(bits) => within(-(1 << (bits - 1)), 1 << (bits - u32::from(!port.takes(Element::UInt(bits)))))?,
        Element::UInt(bits) => within(0, 1 << bits)?,
        Element::Float(16) => half::f16::from_f64(text.parse().ok()?).to_bits().into(),
        Element::Float(32) => text.parse::<f32>().ok()?.to_bits().into(),
        Element::Float(_) => text.parse::<f64>().ok()?.to_bits(),
        Element::BFloat => half::bf16::from_f64(text.parse().ok()?).to_bits().into(),
        _ => return None,
    })
}

impl Given {
    /// The array in row-major order, and how its file stores it.
    fn read(&self, port: &Port) -> Result<(Array, Storage), String> {
        let text = self.text.to_string_lossy();
        if !self.is_written_back && (text.parse::<f64>().is_ok() || text.parse::<bool>().is_ok()) {
            let bits = parse_number(&text, port).filter(|_| port.rank().is_none_or(|rank| rank == 0));
            let bits = bits.ok_or_else(|| format!("is given the number {text}"))?;
            let mut number = npy::zeros(port.element(), &[])?;
            number.bytes_mut().copy_from_slice(&bits.to_le_bytes()[..port.element().size()]);
            return Ok((number, Storage::default()));
        }
        if self.is_written_back && !port.is_array() {
            return Err(format!("is given '--inout {text}'; only a memref or a tensor can be written back"));
        }
        let read = system::read(Some(&self.text)).map_err(|error| error.to_string()).and_then(|file| npy::read(&file));
        let (array, storage) = read.map_err(|problem| format!("'{text}' cannot be read: {problem}"))?;
        if !port.takes(array.element()) || !port.takes_sizes(array.shape().iter().map(|&size| size as i64)) {
            return Err(format!("is given {}", describe_array(array.element(), array.shape())));
        }
        Ok((array, storage))
    }
}

/// How `terrace run` prints a scalar result.
fn printed(result: &Array) -> String {
    let word = word_of(result.bytes());
    match result.element() {
        Element::Int(bits) => ((word as i64) << (64 - bits) >> (64 - bits)).to_string(),
        Element::Float(16) => call::float_text(half::f16::from_bits(word as u16).into()),
        Element::Float(32) => call::float_text(f32::from_bits(word as u32).into()),
        Element::Float(_) => call::float_text(f64::from_bits(word)),
        Element::BFloat => call::float_text(half::bf16::from_bits(word as u16).into()),
        _ => word.to_string(),
    }
}

impl Arrays {
    pub fn is_empty(&self) -> bool {
        self.arguments.is_empty() && self.outputs.is_empty()
    }

    /// The flags for a run that writes only in this folder, and each file that it stands in for with its place there.
    #[cfg(not(target_family = "wasm"))]
    pub fn redirected(&self, folder: &Path) -> std::io::Result<(Vec<PathBuf>, Vec<[PathBuf; 2]>)> {
        let (mut flags, mut written) = (Vec::new(), Vec::new());
        let arguments =
            self.arguments.iter().map(|given| (if given.is_written_back { "--inout" } else { "--input" }, &given.text));
        for (flag, file) in arguments.chain(self.outputs.iter().map(|file| ("--output", file))) {
            let mut used = file.clone();
            if flag != "--input" {
                used = folder.join(format!("{}.npy", written.len()));
                std::fs::write(&used, if flag == "--inout" { std::fs::read(file)? } else { Vec::new() })?;
                written.push([file.clone(), used.clone()]);
            }
            flags.extend([flag.into(), used]);
        }
        Ok((flags, written))
    }

    /// No file is changed unless the call succeeds and every file can be written.
    pub fn run(&self, ctx: &mut Context, registry: &Registry, compile: Compile) -> Outcome {
        let name = compile.entry.clone().unwrap_or_else(|| "main".into());
        let (mut module, options) = compile.load(ctx, registry)?;
        let entry = crate::entry::find(ctx, &module, &name)?;
        let signature = Signature::export(ctx, &mut module, entry)?;
        self.check_counts(&name, &signature)?;

        let read = (1..).zip(self.arguments.iter().zip(&signature.parameters)).map(|(number, (given, port))| {
            let message = |problem| format!("argument {number} of '@{name}' is '{port}', but {problem}");
            given.read(port).map_err(|problem| Diagnostic::error(port.loc, message(problem)))
        });
        let (mut arrays, storages): (Vec<Array>, Vec<Storage>) = read.collect::<Result<_, _>>()?;
        let results = call::call(ctx, registry, (module, options), (&name, &signature), &mut arrays)?;

        let mut files: Vec<(&Path, Vec<u8>)> = Vec::new();
        for ((given, array), storage) in self.arguments.iter().zip(&arrays).zip(storages) {
            if given.is_written_back {
                files.push((&given.text, npy::write(array, storage).map_err(Failure::Error)?));
            }
        }
        for (path, result) in self.outputs.iter().zip(&results) {
            files.push((path, npy::write(result, Storage::default()).map_err(Failure::Error)?));
        }
        output::write_together(&files)?;
        let (mut lines, mut stream) = (results.iter().skip(self.outputs.len()).map(printed), system::stdout());
        let written = lines.try_for_each(|line| writeln!(stream, "{line}")).and_then(|()| stream.flush());
        written.map_err(|error| output::failure(error, "the output"))
    }

    /// Results without an `--output` are printed, if they are numbers.
    fn check_counts(&self, name: &str, signature: &Signature) -> Result<(), Diagnostic> {
        let Signature { loc, parameters, results } = signature;
        let unsaved = results.iter().enumerate().skip(self.outputs.len()).find(|(_, port)| port.is_array());
        let problem = if let Some(port) = parameters.get(self.arguments.len()) {
            let (number, wanted) = (self.arguments.len() + 1, plural(parameters.len(), "argument"));
            format!(
                "'@{name}' takes {wanted}, but is given {}; argument {number}, '{port}', needs an --input or an --inout",
                number - 1
            )
        } else if let Some(extra) = self.arguments.get(parameters.len()) {
            let (wanted, found) = (plural(parameters.len(), "argument"), self.arguments.len());
            format!("'@{name}' takes {wanted}, but is given {found}; there is none for '{}'", extra.text.display())
        } else if let Some(extra) = self.outputs.get(results.len()) {
            let (wanted, found) = (plural(results.len(), "result"), plural(self.outputs.len(), "output"));
            format!("'@{name}' has {wanted}, but is given {found}; there is none for '{}'", extra.display())
        } else if let Some((index, port)) = unsaved {
            format!("result {} of '@{name}' is '{port}', but has no --output", index + 1)
        } else {
            return Ok(());
        };
        Err(Diagnostic::error(*loc, problem))
    }
}
