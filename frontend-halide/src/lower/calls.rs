//! Calls: of Halide's runtime, of shuffles, and of the intrinsics that do more than compute.

use terrace_dialects::cf;
use terrace_ir::Result;

use super::{Lowering, Meaning, Number, intrinsics, messages, vectors};
use crate::Type;
use crate::tree::{BinaryOp, Expr};
use crate::types::MAX_LANES;

impl<'m> Lowering<'m, '_, '_> {
    pub(super) fn call(&mut self, name: &str, ty: Type, arguments: &'m [Expr]) -> Result<Meaning> {
        Ok(match (name, arguments) {
            ("stringify" | "get_user_context" | "_halide_buffer_get_shape", _) => Meaning::Opaque,
            // A loop that would take these locks stays on one thread, and a prefetch is only a hint.
            ("halide_mutex_array_lock" | "halide_mutex_array_unlock" | "prefetch", _) => Meaning::Index(0.into()),
            ("likely" | "likely_if_innermost" | "promise_clamped" | "unsafe_promise_clamped", [value, ..]) => {
                self.expr(value)?
            }
            ("return_second", [first, second]) => self.expr(first).and_then(|_| self.expr(second))?,
            ("undef", []) => Meaning::Number(Number::int(ty, 0, self.b)),
            ("make_struct", _) => Meaning::Struct(self.exprs(arguments)?.into()),
            ("load_typed_struct_member", [closure, _, position]) => match (&self.expr(closure)?, position.as_int()) {
                (Meaning::Struct(members), Some(at)) if let Some(member) = members.get(at as usize) => member.clone(),
                _ => return Err(self.error("the closure has no such member")),
            },
            ("halide_do_par_for", [body, min, extent, closure]) => {
                self.parallel_call(body, min, extent, closure)?;
                Meaning::Index(0.into())
            }
            ("if_then_else", [condition, then] | [condition, then, _]) => {
                self.if_then_else(condition, then, arguments.get(2))?
            }
            ("require", [condition, value, error]) => {
                self.assert(condition, error)?;
                self.expr(value)?
            }
            ("concat_vectors" | "interleave_vectors", _) => self.shuffle(name, arguments, 0)?,
            ("extract_element" | "broadcast", [_, ..]) => self.shuffle(name, arguments, 1)?,
            ("slice_vectors", [_, _, _, ..]) => self.shuffle(name, arguments, 3)?,
            ("shuffle", _) => {
                let constants = arguments.iter().rev().take_while(|argument| argument.as_int().is_some()).count();
                self.shuffle(name, arguments, constants)?
            }
            (_, [vector]) if let Some(operation) = name.strip_prefix("vector_reduce_") => {
                Meaning::Number(self.number(vector)?.reduce(operation, ty.lanes, self.b)?)
            }
            (_, [buffer, rest @ ..])
                if let Some(accessor) = name.strip_prefix("_halide_buffer_")
                    && let Meaning::Buffer(buffer) = self.expr(buffer)? =>
            {
                let rest = self.exprs(rest)?;
                self.access_buffer(&buffer, accessor, &rest)?
            }
            _ => {
                let meanings = self.exprs(arguments)?;
                let typed = |meaning: &Meaning| if let Meaning::Number(x) = meaning { Some(x.ty) } else { None };
                let beside = meanings.iter().find_map(typed).unwrap_or(ty);
                if meanings.iter().any(|meaning| matches!(meaning, Meaning::Opaque | Meaning::Struct(_))) {
                    return Err(self.error(format!("Terrace knows no function '{name}'")));
                }
                let numbers = meanings.into_iter().map(|meaning| self.as_number_beside(meaning, beside));
                Meaning::Number(intrinsics::call(name, ty, &numbers.collect::<Result<Vec<_>>>()?, self.b)?)
            }
        })
    }

    fn exprs(&mut self, exprs: &'m [Expr]) -> Result<Vec<Meaning>> {
        exprs.iter().map(|expr| self.expr(expr)).collect()
    }

    /// The last `constants` of the arguments pick lanes from the others.
    fn shuffle(&mut self, name: &str, arguments: &'m [Expr], constants: usize) -> Result<Meaning> {
        let (parts, constants) = arguments.split_at(arguments.len() - constants);
        let constants: Option<Vec<_>> =
            constants.iter().map(|constant| Some(constant.as_int()? as i32 as i128)).collect();
        let constants = constants.ok_or_else(|| self.error(format!("'{name}' needs constant lanes")))?;
        let parts = self.exprs(parts)?;
        let ramps = parts.iter().map(|part| if let Meaning::Ramps(ramps) = part { Some(&ramps[..]) } else { None });
        if name == "concat_vectors"
            && let Some(ramps) = ramps.collect::<Option<Vec<_>>>().map(|ramps| ramps.concat())
            && (1..=u64::from(MAX_LANES)).contains(&ramps.iter().map(|ramp| u64::from(ramp.lanes)).sum())
        {
            return Ok(Meaning::Ramps(ramps));
        }
        let parts = parts.into_iter().map(|part| self.as_number(part)).collect::<Result<Vec<_>>>()?;
        vectors::shuffle(name, &parts, &constants, self.b).map(Meaning::Number)
    }

    /// The error's arguments are not evaluated, since a message is constant.
    pub(super) fn assert(&mut self, condition: &'m Expr, error: &Expr) -> Result<()> {
        let mut holds = self.condition(condition, self.active.map(|active| active.ty.lanes))?;
        if let Some(active) = self.active {
            let lanes = holds.broadcast(active.ty.lanes / holds.ty.lanes, self.b);
            holds = lanes.binary(BinaryOp::Or, active.not(self.b), self.b);
        }
        if holds.known(self.b) != Some(1) {
            let everywhere = holds.reduce("and", 1, self.b)?;
            cf::Assert::build(self.b, everywhere.value, self.b.ctx.name(&messages::of(error)));
        }
        Ok(())
    }
}
