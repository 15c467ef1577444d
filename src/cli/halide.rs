//! The flags of `terrace translate --import-halide`.

use std::path::PathBuf;

use clap::Args;

use super::arrays::npy;
use super::{Failure, Outcome, system};
use crate::halide::{ArgumentType, Contents, Entry, Kind, Main, Options, Type};
use crate::jit::Element;

#[derive(Args)]
#[command(next_help_heading = "Halide")]
#[group(id = "halide", requires = "import_halide", conflicts_with_all = ["import_llvm", "mlir_to_llvmir"])]
pub struct HalideFlags {
    /// The contents of an embedded buffer
    #[arg(long, value_name = "NAME=FILE.npy", value_parser = buffer)]
    halide_buffer: Vec<(String, PathBuf)>,

    /// The type of an argument that the pipeline never uses: `float32`, say, or `uint8[2]` for a buffer
    #[arg(long, value_name = "NAME:TYPE", value_parser = parameter)]
    halide_param: Vec<(String, ArgumentType)>,

    /// Take pointers to halide_buffer_t instead of memrefs, as Halide's own code does
    #[arg(long, conflicts_with = "with_main")]
    halide_c_abi: bool,

    /// Add a main that runs the pipeline on images of this size, and prints a checksum and the time
    #[arg(long, value_name = "WIDTHxHEIGHT", num_args = 0..=1, default_missing_value = "1024x1024", value_parser = size)]
    with_main: Option<Size>,

    /// For that main: the value of a scalar, which is otherwise 1
    #[arg(long, value_name = "NAME=NUMBER", requires = "with_main", value_parser = named_value)]
    main_value: Vec<(String, f64)>,

    /// For that main: another size for one buffer
    #[arg(long, value_name = "NAME=SIZE", requires = "with_main", value_parser = named_size)]
    main_size: Vec<(String, Size)>,
}

/// Under this name clap takes it for one value.
type Size = Vec<u32>;

fn named<T>(text: &str, separator: char, value: impl FnOnce(&str) -> Result<T, String>) -> Result<(String, T), String> {
    let (name, rest) = text.split_once(separator).ok_or_else(|| format!("expected a name and then '{separator}'"))?;
    Ok((name.to_owned(), value(rest)?))
}

fn buffer(text: &str) -> Result<(String, PathBuf), String> {
    named(text, '=', |path| Ok(path.into()))
}

fn parameter(text: &str) -> Result<(String, ArgumentType), String> {
    let wanted = "expected a type such as bool, uint8, int32 or float32; for a buffer, add its rank in brackets";
    named(text, ':', |name| ArgumentType::from_name(name).ok_or(wanted.into()))
}

fn size(text: &str) -> Result<Size, String> {
    let extents = text.split(['x', ',']).map(|extent| extent.parse().ok().filter(|&extent| extent <= i32::MAX as u32));
    extents.collect::<Option<_>>().ok_or("expected extents such as 640x480 or 640x480x3".into())
}

fn named_size(text: &str) -> Result<(String, Size), String> {
    named(text, '=', size)
}

fn named_value(text: &str) -> Result<(String, f64), String> {
    named(text, '=', |value| {
        value.parse::<bool>().map(f64::from).or_else(|_| value.parse()).map_err(|_| "expected a number".into())
    })
}

fn contents(file: &[u8]) -> Result<Contents, String> {
    let (array, _) = npy::read(file)?;
    let element = match array.element() {
        Element::Bool => Type::scalar(Kind::UInt, 1),
        Element::Int(bits) => Type::scalar(Kind::Int, bits),
        Element::UInt(bits) => Type::scalar(Kind::UInt, bits),
        Element::Float(bits) => Type::scalar(Kind::Float, bits),
        Element::BFloat => Type::scalar(Kind::BFloat, 16),
        other => return Err(format!("Halide has no elements of the type {other}")),
    };
    Ok(Contents { element, shape: array.shape().to_vec(), bytes: array.bytes().to_vec() })
}

impl HalideFlags {
    /// Reads the files that the flags name.
    pub fn options(&self) -> Outcome<Options> {
        let mut options = Options::default();
        for (name, path) in &self.halide_buffer {
            let read = system::read(Some(path)).map_err(|error| error.to_string()).and_then(|file| contents(&file));
            let failure = |problem| Failure::Error(format!("cannot read '{}': {problem}", path.display()));
            options.buffers.push((name.clone(), read.map_err(failure)?));
        }
        options.parameters.clone_from(&self.halide_param);
        if let Some(size) = &self.with_main {
            let mut main = Main::default();
            (main.size, main.sizes, main.values) = (size.clone(), self.main_size.clone(), self.main_value.clone());
            options.entry = Entry::Main(main);
        } else if self.halide_c_abi {
            options.entry = Entry::C;
        }
        Ok(options)
    }
}
