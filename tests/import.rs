//! The LLVM IR importer on text that is damaged, extreme or saved in another way.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use terrace::ir::{self, PrintOptions};

/// The printed module, or the diagnostic.
fn import(text: &str) -> Result<String, String> {
    let ctx = terrace::context();
    let module = terrace::llvm_text::import(&ctx, ctx.add_source("input.ll", text));
    module.map(|module| ir::print(&ctx, &module, PrintOptions::default())).map_err(|error| error.render(&ctx))
}

fn samples() -> Vec<String> {
    let files = [include_str!("translate/import-functions.ll"), include_str!("translate/import-globals.ll")];
    let code = |case: &str| case.lines().filter(|line| !line.starts_with("//")).flat_map(|line| [line, "\n"]).collect();
    files.iter().flat_map(|file| file.split("// -----")).map(code).collect()
}

#[test]
fn line_ends_and_a_byte_order_mark_change_nothing() {
    for sample in samples() {
        let clean = import(&sample).unwrap();
        for saved in [sample.replace('\n', "\r\n"), sample.replace('\n', "\r"), format!("\u{feff}{sample}")] {
            assert_eq!(import(&saved).unwrap(), clean);
        }
    }
}

/// Runs with the stack that the command line has.
fn import_deep(text: String) -> Result<String, String> {
    let thread = std::thread::Builder::new().stack_size(ir::parallel::STACK_SIZE);
    thread.spawn(move || import(&text)).unwrap().join().unwrap()
}

#[test]
fn nesting_is_limited() {
    let nest = |open: &str, inside: &str, close: &str| [&open.repeat(20_000), inside, &close.repeat(20_000)].concat();
    let chain: String = (1..2000).map(|n| format!("%t{n} = type {{ %t{} }}\n", n - 1)).collect();
    for text in [
        format!("@g = external global {}", nest("[1 x ", "i8", "]")),
        format!("@g = global i8 {}", nest("add (i8 1, i8 ", "1", ")")),
        format!("!0 = {}", nest("!{", "", "}")),
        format!("%t0 = type {{}}\n{chain}"),
    ] {
        assert!(import_deep(text).unwrap_err().contains("levels deep"));
    }
    let doubling: String = (1..64).map(|n| format!("%t{n} = type {{ %t{0}, %t{0} }}\n", n - 1)).collect();
    assert!(import(&format!("%t0 = type {{}}\n{doubling}")).unwrap_err().contains("parts"));
}

#[test]
fn types_that_all_refer_to_each_other_do_not_take_exponential_time() {
    let all: Vec<_> = (2..32).map(|n| format!("!{n}")).collect();
    let record =
        |id| format!("{id} = distinct !DICompositeType(tag: DW_TAG_structure_type, name: \"{id}\", elements: !1)\n");
    let text = format!(
        "declare !dbg !0 void @f()\n!0 = !DISubprogram(name: \"f\", scope: !2)\n!1 = !{{{}}}\n{}",
        all.join(", "),
        all.iter().map(record).collect::<String>()
    );
    assert!(import_deep(text).unwrap().contains("llvm.func @f()"));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Default::default() })]

    /// One word is replaced by another from any sample, dropped, or has the text cut off after it.
    #[test]
    fn damage_gives_a_located_error_or_ir_that_reads_back(sample: Index, place: Index, other: Index, kind in 0..8) {
        let samples = samples();
        let is_gap = |c| " \n,()[]<>{}".contains(c);
        let all: Vec<_> = samples.iter().flat_map(|text| text.split(is_gap)).filter(|word| !word.is_empty()).collect();
        let mut words: Vec<_> = sample.get(&samples).split_inclusive(is_gap).collect();
        let at = place.index(words.len());
        let replaced = [other.get(&all), words[at].trim_start_matches(|c| !is_gap(c))].concat();
        match kind {
            0 => words.truncate(at),
            1 => words[at] = "",
            _ => words[at] = &replaced,
        }
        match import(&words.concat()) {
            Ok(printed) => prop_assert!(terrace::parse(&terrace::context(), "printed", &printed).is_ok(), "{printed}"),
            Err(error) => prop_assert!(error.starts_with("input.ll:") || error.starts_with("list.c:"), "{error}"),
        }
    }
}
