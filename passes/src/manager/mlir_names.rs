//! The names of MLIR 22's passes and options, to tell one that Terrace lacks from a misspelling.

/// A line for each pass: its name, then, if it works on Terrace's dialects, the names of its options.
const PASSES: &str = include_str!("mlir_passes.txt");

fn options_of(pass: &str) -> Option<impl Iterator<Item = &'static str>> {
    PASSES.lines().map(str::split_whitespace).find_map(|mut words| (words.next() == Some(pass)).then_some(words))
}

pub(super) fn has_pass(name: &str) -> bool {
    name.starts_with("test-") || options_of(name).is_some()
}

pub(super) fn has_option(pass: &str, name: &str) -> bool {
    options_of(pass).is_some_and(|mut options| options.any(|option| option == name))
}
