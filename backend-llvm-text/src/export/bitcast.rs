//! LLVM 22 folds a cast of a constant vector wrongly when neither width of lane divides the other. In code that Terrace
//! has compiled, such a vector goes through volatile memory, which hides that it is constant.

use terrace_dialect_llvm as llvm;
use terrace_ir::{Op, Type};

use super::Writer;

impl Writer<'_> {
    #[inline]
    pub(super) fn must_hide_cast(&self, op: Op) -> bool {
        let (ctx, body) = (self.ctx, self.body);
        let lane = |ty: Type| ty.as_vector(ctx).filter(|it| !it.is_scalable())?.element.scalar_width(ctx);
        self.shared.in_process.is_some()
            && body.is::<llvm::Bitcast>(op)
            && lane(body.type_of(body.operand(op, 0)))
                .zip(lane(body.type_of(body.result(op, 0))))
                .is_some_and(|(from, to)| !from.max(to).is_multiple_of(from.min(to)))
    }

    /// Writes the op as a call of a function that hides its operand, if it is a cast that needs that.
    #[inline]
    pub(super) fn hidden_cast(&mut self, op: Op) -> bool {
        if !self.must_hide_cast(op) {
            return false;
        }
        let (value, mut name) = (self.body.operand(op, 0), "terrace.bitcast".to_owned());
        let [from, to] = [value, self.body.result(op, 0)].map(|value| {
            let ty = self.body.type_of(value);
            name.push('.');
            self.mangle(ty, &mut name);
            self.type_text(ty)
        });
        if self.declared.insert(name.clone()) {
            let definition = format!(
                "
define internal {to} @{name}({from} %given) alwaysinline {{
  %cell = alloca {from}
  store volatile {from} %given, ptr %cell
  %hidden = load volatile {from}, ptr %cell
  %result = bitcast {from} %hidden to {to}
  ret {to} %result
}}
"
            );
            self.piece.declarations.push((name.clone(), definition));
        }
        self.list(&format!("call {to} @{name}("), [value], ")", Self::typed_value);
        true
    }
}
