//! From a module to the optimised functions and the data that its entry points need.

use cranelift_codegen::ir::Function;
use rustc_hash::{FxHashMap, FxHashSet};
use terrace_ir::{Body, Context, Diagnostic, Loc, Result, parallel};

use crate::abi::Target;
use crate::data::{Address, Data};
use crate::translate::{Module, Routine};
use crate::{coroutines, optimize};

/// Compiling an op costs more than a pass spends on it, so threads pay off sooner. Starting them takes a millisecond.
const COST_PER_OP: usize = 2;

/// How a module is compiled.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// 0 does not optimise; 1 does; 2 and above also inline and unroll.
    pub opt_level: u8,
    /// The symbols that will be asked for. Only what they need is compiled. With `None`, everything is.
    pub entry_points: Option<Vec<String>>,
}

impl Default for Options {
    fn default() -> Self {
        Self { opt_level: 2, entry_points: None }
    }
}

pub(crate) enum Definition<F> {
    Function(F),
    Data(Data),
}

/// A symbol that the program uses and does not define.
pub(crate) struct Import {
    pub name: String,
    pub first_use: Loc,
    /// Whether it is null when nothing defines it.
    pub weak: bool,
    /// A function's, as the module declares it.
    #[cfg(feature = "wasm")]
    pub signature: Option<cranelift_codegen::ir::Signature>,
}

/// A module's definitions, in its own order. `F` is what the output has made of a function.
pub(crate) struct Program<F> {
    pub definitions: Vec<(String, Definition<F>)>,
    pub imports: Vec<Import>,
    pub aliases: Vec<(String, Address)>,
    /// In the order in which they are to run.
    pub constructors: Vec<String>,
    pub destructors: Vec<String>,
}

#[cfg(any(feature = "object", feature = "wasm"))]
impl Program<String> {
    /// The functions' texts, with a comment for each piece of data.
    pub fn text(self) -> String {
        let text = |(name, definition)| match definition {
            Definition::Function(function) => function + "\n",
            Definition::Data(data) => format!("; data {name:?}: {} bytes\n\n", data.size),
        };
        self.definitions.into_iter().map(text).collect()
    }
}

type Definitions = Vec<(String, Definition<Routine>)>;

impl<F: Send> Program<F> {
    /// `finish` takes each optimised function on the thread that optimised it.
    pub fn build(
        ctx: &Context,
        body: &Body,
        options: &Options,
        target: Target,
        finish: impl Fn(Routine) -> Result<F> + Sync,
    ) -> Result<Self> {
        let split = coroutines::split_all(ctx, body)?;
        let body = split.as_ref().unwrap_or(body);
        let module = Module::new(ctx, body, target)?;
        let (constructors, destructors) = module.constructors_and_destructors();
        let cost = COST_PER_OP * body.weight();
        let translated =
            parallel::map(ctx, cost, module.definitions().collect(), |(name, op)| (name, module.translate(op)));

        let entry_points =
            options.entry_points.as_ref().map(|names| FxHashSet::from_iter(names.iter().map(String::as_str)));
        let wanted = |name: &str| entry_points.as_ref().is_none_or(|names| names.contains(name));
        let aliases: Vec<(String, Address)> =
            module.aliases().filter(|(name, _)| wanted(name)).map(|(name, to)| (name.into(), to.clone())).collect();
        let mut roots: Vec<String> =
            translated.iter().map(|(name, _)| *name).filter(|name| wanted(name)).map(String::from).collect();
        roots.extend(
            aliases.iter().map(|(_, address)| &address.symbol).chain(&constructors).chain(&destructors).cloned(),
        );

        // What nothing uses may be untranslatable, or use what nothing defines.
        let bodies = translated.iter().map(|(name, result)| (*name, result.as_ref().ok())).collect();
        let (used, undefined) = reach(&roots, &bodies, &|name| module.location(name));
        let imports = undefined
            .into_iter()
            .map(|(name, first_use)| Import {
                #[cfg(feature = "wasm")]
                signature: module.signature_of(&name),
                weak: module.is_weak(&name),
                name,
                first_use,
            })
            .collect();
        let kept = translated.into_iter().filter(|(name, _)| used.contains(*name));
        let mut definitions = kept.map(|(name, result)| Ok((name.into(), result?))).collect::<Result<Definitions>>()?;

        if options.opt_level >= 2 {
            definitions = inline(ctx, cost, inline(ctx, cost, definitions)?)?;
            let bodies = definitions.iter().map(|(name, definition)| (&name[..], Some(definition))).collect();
            let (used, _) = reach(&roots, &bodies, &|_| Loc::UNKNOWN);
            definitions.retain(|(name, _)| used.contains(name));
        }
        let definitions = map_functions(ctx, cost, definitions, |mut routine| {
            if options.opt_level > 0 {
                routine = routine.transform(|function| optimize::optimize(function, options.opt_level >= 2))?;
            }
            finish(routine)
        })?;
        Ok(Self { definitions, imports, aliases, constructors, destructors })
    }
}

fn map_functions<F: Send>(
    ctx: &Context,
    cost: usize,
    definitions: Definitions,
    each: impl Fn(Routine) -> Result<F> + Sync,
) -> Result<Vec<(String, Definition<F>)>> {
    let mapped = parallel::map(ctx, cost, definitions, |(name, definition)| match definition {
        Definition::Function(routine) => Ok((name, Definition::Function(each(routine)?))),
        Definition::Data(data) => Ok((name, Definition::Data(data))),
    });
    mapped.into_iter().collect::<Result<_, Diagnostic>>()
}

/// Inlines one level of calls.
fn inline(ctx: &Context, cost: usize, definitions: Definitions) -> Result<Definitions> {
    let small = definitions.iter().filter_map(|(name, definition)| match definition {
        Definition::Function(routine) if routine.may_inline && optimize::is_worth_inlining(&routine.function) => {
            Some((name.clone(), routine.function.clone()))
        }
        _ => None,
    });
    let small: FxHashMap<String, Function> = small.collect();
    map_functions(ctx, cost, definitions, |routine| {
        routine.transform(|function| optimize::inline_calls(function, &|name| small.get(name)))
    })
}

/// The symbols that `roots` use, directly or not; and of those the undefined ones, each with a place that uses it.
fn reach(
    roots: &[String],
    definitions: &FxHashMap<&str, Option<&Definition<Routine>>>,
    location: &dyn Fn(&str) -> Loc,
) -> (FxHashSet<String>, Vec<(String, Loc)>) {
    let (mut used, mut undefined) = (FxHashSet::default(), Vec::new());
    let mut pending: std::collections::VecDeque<(&str, Loc)> =
        roots.iter().map(|name| (&name[..], location(name))).collect();
    while let Some((name, place)) = pending.pop_front() {
        if used.contains(name) {
            continue;
        }
        used.insert(name.to_owned());
        match definitions.get(name) {
            Some(Some(Definition::Function(routine))) => pending.extend(routine.symbols()),
            Some(Some(Definition::Data(data))) => pending.extend(data.symbols().map(|symbol| (symbol, location(name)))),
            Some(None) => {}
            None => undefined.push((name.into(), place)),
        }
    }
    (used, undefined)
}
