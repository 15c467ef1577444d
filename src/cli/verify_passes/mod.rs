//! `terrace run --verify-passes`: runs the program after each pass, and names the first that changes what it does.

mod trial;

use std::ffi::OsString;
use std::io::{self, Write};

use self::trial::{Behaviour, Trials};
use super::arrays::Arrays;
use super::compile::Compile;
use super::output::{self, to_stderr};
use super::{Failure, Outcome, system};
use crate::dialects::func::Func;
use crate::ir::{self, Body, Context, Diagnostic, Loc, PrintOptions};
use crate::passes::{Pipeline, Registry};
use crate::{BadPass, Settings, find_bad_pass};

fn cannot_run(error: io::Error) -> Diagnostic {
    Diagnostic::error(Loc::UNKNOWN, format!("cannot run the program in a process of its own: {error}"))
}

/// Returns the program's exit status, if no pass changes what it does.
pub fn execute(
    ctx: &mut Context,
    registry: &Registry,
    compile: &Compile,
    arrays: &Arrays,
    arguments: &[OsString],
) -> Outcome<u8> {
    let (mut module, own_passes, mut settings) = compile.parts(ctx, registry)?;
    // Floats that are summed in another order would count as a change.
    settings.strict_fp = true;
    let (ctx, mut plain) = (&*ctx, settings);
    plain.level = 0;
    let flags = compile.flags_for_running().into_iter().chain(["--strict-fp".into()]).collect();
    let mut trials = Trials::new(flags, arrays, arguments).map_err(cannot_run)?;
    let mut run = |module: &Body, settings: Settings| {
        let mut printing = PrintOptions::default();
        printing.debug_info = true;
        trials.run(&ir::print(ctx, module, printing), settings.level).map_err(cannot_run)
    };
    let can_run = |module: &Body| crate::lower(ctx, registry, &mut module.clone(), plain);

    let entry = compile.entry.as_deref().unwrap_or("main");
    // A program in a dialect of the user's own may need some of their passes before it can run at all.
    let mut steps = own_passes.one_pass_per_step().step_texts().into_iter();
    while let Err(error) = can_run(&module) {
        let step = steps.next().ok_or(error)?;
        to_stderr(&format!("note: the program cannot run before '{step}', so that pass is not verified\n"));
        Pipeline::parse(registry, &step)?.run(ctx, &mut module)?;
    }
    crate::entry::find(ctx, &module, entry)?;
    let (expected, again) = (run(&module, plain)?, run(&module, plain)?);
    if again != expected {
        let difference = again.difference(&expected);
        return Err(Failure::Error(format!(
            "two runs of the same program differ, so no pass can be blamed: {difference}"
        )));
    }

    // Arrays are passed by the types of a `func.func`, which the last passes take away.
    let takes_arguments = |module: &Body| {
        arrays.is_empty() || crate::entry::find(ctx, module, entry).is_ok_and(|function| module.is::<Func>(function))
    };
    let mut verify = |module: &mut Body, pipeline| -> Outcome {
        let observe = |module: &Body| {
            (takes_arguments(module) && can_run(module).is_ok()).then(|| run(module, plain)).transpose()
        };
        let bad = find_bad_pass(ctx, registry, module, pipeline, &expected, observe)?;
        bad.map_or(Ok(()), |bad| Err(Failure::Error(report(&bad, &expected))))
    };
    verify(&mut module, Pipeline::parse(registry, &Vec::from_iter(steps).join(","))?)?;
    let (unlowered, lowering) = (module.clone(), Pipeline::lowering(ctx, registry, &module, settings)?);
    verify(&mut module, lowering)?;
    let optimised = run(&unlowered, settings)?;
    if optimised != expected {
        let (level, difference) = (settings.level, optimised.difference(&expected));
        return Err(Failure::Error(format!(
            "the back end, or a pass after which the program cannot be run, changes what it does at -O{level}: {difference}"
        )));
    }
    show(expected)
}

fn report(bad: &BadPass<Behaviour>, expected: &Behaviour) -> String {
    let culprit = match &bad.passes[..] {
        [only] => format!("the pass '{only}'"),
        several => format!("one of the passes '{}', between which the program cannot run,", several.join("', '")),
    };
    let diff =
        similar::TextDiff::configure().timeout(std::time::Duration::from_secs(2)).diff_lines(&bad.before, &bad.after);
    let diff = diff.unified_diff().header("before", "after").to_string();
    format!("{culprit} changes what the program does: {}\n{}", bad.found.difference(expected), diff.trim_end())
}

/// Does what one plain run would have done.
fn show(behaviour: Behaviour) -> Outcome<u8> {
    let Behaviour { printed, status, files, errors } = behaviour;
    let mut stdout = system::stdout();
    stdout.write_all(&printed).and_then(|()| stdout.flush()).map_err(|error| output::failure(error, "the output"))?;
    to_stderr(&format!("{errors}note: no pass changes what the program does\n"));
    if status == Some(0) {
        output::write_together(&Vec::from_iter(files.iter().map(|(name, bytes)| (name.as_path(), bytes.clone()))))?;
    }
    Ok(status.unwrap_or(1) as u8)
}
