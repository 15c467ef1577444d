//! In code that runs in this process a division by zero is a fault, as on every back end. LLVM leaves it undefined.

use terrace_ir::{Op, Type};

use super::Writer;
use super::constants::Constant;
use super::text::{push_symbol, quoted};

impl Writer<'_> {
    /// Writes the op as a call of a function that checks the divisor, if it is a division that needs that.
    #[inline]
    pub(super) fn checked_division(&mut self, op: Op) -> bool {
        let (ctx, body) = (self.ctx, self.body);
        let Some(fault) = self.shared.in_process().and_then(|process| process.fault) else { return false };
        let instruction @ ("sdiv" | "udiv" | "srem" | "urem") = &body.def(op).name["llvm.".len()..] else {
            return false;
        };
        if matches!(self.locals.constant(body.operand(op, 1)), Some(Constant::Int(divisor)) if !divisor.is_zero()) {
            return false;
        }
        let (ty, mut name) = (body.type_of(body.result(op, 0)), format!("terrace.{instruction}."));
        if ty.is_scalable(ctx) {
            return false;
        }
        self.mangle(ty, &mut name);
        if self.declared.insert(name.clone()) {
            let definition = self.division(&name, instruction, ty, fault);
            self.piece.declarations.push((name.clone(), definition));
        }
        let at = body.loc(op).position(ctx);
        let file = at.map_or("null".into(), |at| self.c_string(at.file));
        let (line, column) = at.map_or((0, 0), |at| (at.line, at.column));
        self.list("call ", [ty], &format!(" @{name}("), Self::ty);
        self.list("", body.operands(op).iter().copied(), "", Self::typed_value);
        write!(self, ", ptr {file}, i64 {line}, i64 {column})");
        true
    }

    fn division(&mut self, name: &str, instruction: &str, ty: Type, fault: usize) -> String {
        let (ctx, message) = (self.ctx, self.c_string("division by zero"));
        let lanes = ty.element_count(ctx).unwrap_or(1);
        let flags = self.type_text(terrace_ir::decl::constraints::bool_like(ctx, ty).unwrap_or(Type::I1));
        let (divide, ty) = (self.binary_lines(instruction, ty), self.type_text(ty));
        format!(
            "
define internal {ty} @{name}({ty} %a, {ty} %b, ptr %file, i64 %line, i64 %column) alwaysinline {{
  %zeros = icmp eq {ty} %b, zeroinitializer
  %bits = bitcast {flags} %zeros to i{lanes}
  %fine = icmp eq i{lanes} %bits, 0
  br i1 %fine, label %divide, label %fail
fail:
  call void inttoptr (i64 {fault} to ptr)(ptr {message}, ptr %file, i64 %line, i64 %column) cold noreturn
  unreachable
divide:
  {divide}
  ret {ty} %result
}}
"
        )
    }

    /// The address of a constant that holds the text and a zero byte.
    fn c_string(&mut self, text: &str) -> String {
        let (name, mut symbol) = (format!("terrace.text:{}", text.escape_default()), String::new());
        push_symbol(&mut symbol, '@', name.as_bytes());
        if self.declared.insert(name.clone()) {
            let bytes = quoted(&[text.as_bytes(), &[0]].concat());
            self.piece
                .declarations
                .push((name, format!("\n{symbol} = private constant [{} x i8] c{bytes}\n", text.len() + 1)));
        }
        symbol
    }
}
