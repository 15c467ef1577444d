//! A `.stmt` file as a tree of statements and expressions. [`parse`](crate::parse()) makes one.

use terrace_ir::Loc;

use crate::Type;

/// A whole file.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Module {
    /// The names of the embedded buffers, whose contents the file lacks, and where each is declared.
    pub buffers: Vec<(String, Loc)>,
    /// The pipelines and the bodies of their parallel loops.
    pub functions: Vec<Function>,
}

/// A pipeline, or the body of one of its parallel loops.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Function {
    /// Its name.
    pub name: String,
    /// Where that stands.
    pub loc: Loc,
    /// False for the body of a parallel loop.
    pub is_pipeline: bool,
    /// The names of its arguments, and where each stands. The file does not give their types.
    pub arguments: Vec<(String, Loc)>,
    /// What it does.
    pub body: Vec<Stmt>,
}

/// A statement and its place in the file.
#[derive(Clone, Debug)]
pub struct Stmt {
    /// Where it starts.
    pub loc: Loc,
    /// What it is.
    pub kind: StmtKind,
}

/// The kinds of statement. A name that one defines is known to the end of its list.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant shows its fields in Halide's syntax")]
pub enum StmtKind {
    /// `let name = value`.
    Let { name: String, value: Expr },
    /// `assert(condition, error)`.
    Assert { condition: Expr, error: Expr },
    /// `for (name, min, extent) { body }`. `style` is that first word, which may also be `parallel` or a GPU's.
    For { style: String, name: String, min: Expr, extent: Expr, body: Vec<Stmt> },
    /// `if (condition) { then } else { otherwise }`.
    If { condition: Expr, then: Vec<Stmt>, otherwise: Vec<Stmt> },
    /// `buffer[index] = value`, in the lanes where the predicate holds.
    Store { buffer: String, index: Expr, value: Expr, predicate: Option<Expr> },
    /// `allocate name[element * size] if condition`. `custom` is the call that allocates, if the file names one.
    Allocate { name: String, element: Type, size: Option<Expr>, condition: Option<Expr>, custom: Option<Expr> },
    /// `free name`.
    Free { name: String },
    /// `produce name { body }`.
    Produce { name: String, body: Vec<Stmt> },
    /// `consume name { body }`.
    Consume { name: String, body: Vec<Stmt> },
    /// `atomic (name) { body }`.
    Atomic { name: String, body: Vec<Stmt> },
    /// An expression that is evaluated for its effect.
    Evaluate(Expr),
}

/// An expression and its place in the file.
#[derive(Clone, Debug)]
pub struct Expr {
    /// Where it starts, or where its operator stands.
    pub loc: Loc,
    /// What it is.
    pub kind: ExprKind,
}

/// The kinds of expression.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant shows its fields in Halide's syntax")]
pub enum ExprKind {
    /// `7`, or `(uint8)7`.
    Int(Type, i128),
    /// `0.500000f`. The file writes a `bfloat16` as it does a `float16`.
    Float(Type, f64),
    /// `"text"`.
    String(String),
    /// `name` or `(ty)name`. An argument without a type is an `int32`.
    Variable { name: String, ty: Option<Type> },
    /// `type(value)`.
    Cast(Type, Box<Expr>),
    /// `reinterpret<type>(value)`.
    Reinterpret(Type, Box<Expr>),
    /// An operator between two values, or `min` or `max`.
    Binary(BinaryOp, Box<[Expr; 2]>),
    /// `!value`.
    Not(Box<Expr>),
    /// `select(condition, then, otherwise)`.
    Select(Box<[Expr; 3]>),
    /// `buffer[index] if predicate`.
    Load { buffer: String, index: Box<Expr>, predicate: Option<Box<Expr>> },
    /// `ramp(base, stride, lanes)`.
    Ramp { base: Box<Expr>, stride: Box<Expr>, lanes: u32 },
    /// `x8(value)`.
    Broadcast { value: Box<Expr>, lanes: u32 },
    /// `let name = value in body`.
    Let { name: String, value: Box<Expr>, body: Box<Expr> },
    /// `(ty)name(arguments)`: an intrinsic, a shuffle, a vector reduction, or a function of the runtime.
    Call { name: String, ty: Type, arguments: Vec<Expr> },
}

/// An operator with two operands of one type.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[allow(missing_docs, reason = "the names say it")]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    /// On integers it is Euclidean, and gives zero for a zero divisor.
    Div,
    /// On integers it is never negative, and gives zero for a zero divisor.
    Mod,
    Min,
    Max,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    And,
    Or,
}

/// What [`walk`] comes to.
#[derive(Clone, Copy, Debug)]
pub enum Node<'a> {
    /// A statement.
    Stmt(&'a Stmt),
    /// An expression.
    Expr(&'a Expr),
}

/// Visits each statement and expression in order, before its parts.
pub fn walk<'a>(stmts: &'a [Stmt], visit: &mut dyn FnMut(Node<'a>)) {
    for stmt in stmts {
        visit(Node::Stmt(stmt));
        let (exprs, bodies): ([Option<&Expr>; 3], [&[Stmt]; 2]) = match &stmt.kind {
            StmtKind::Let { value, .. } | StmtKind::Evaluate(value) => ([Some(value), None, None], [&[], &[]]),
            StmtKind::Assert { condition, error } => ([Some(condition), Some(error), None], [&[], &[]]),
            StmtKind::For { min, extent, body, .. } => ([Some(min), Some(extent), None], [body, &[]]),
            StmtKind::If { condition, then, otherwise } => ([Some(condition), None, None], [then, otherwise]),
            StmtKind::Store { index, value, predicate, .. } => {
                ([predicate.as_ref(), Some(index), Some(value)], [&[], &[]])
            }
            StmtKind::Allocate { size, condition, custom, .. } => {
                ([size, condition, custom].map(Option::as_ref), [&[], &[]])
            }
            StmtKind::Produce { body, .. } | StmtKind::Consume { body, .. } | StmtKind::Atomic { body, .. } => {
                ([None; 3], [body, &[]])
            }
            StmtKind::Free { .. } => continue,
        };
        exprs.into_iter().flatten().for_each(|expr| expr.walk(visit));
        bodies.into_iter().for_each(|body| walk(body, visit));
    }
}

impl Expr {
    /// Visits this expression, and then its parts.
    pub fn walk<'a>(&'a self, visit: &mut dyn FnMut(Node<'a>)) {
        visit(Node::Expr(self));
        let walk = |part: &'a Self| part.walk(visit);
        match &self.kind {
            ExprKind::Int(..) | ExprKind::Float(..) | ExprKind::String(_) | ExprKind::Variable { .. } => {}
            ExprKind::Cast(_, value)
            | ExprKind::Reinterpret(_, value)
            | ExprKind::Not(value)
            | ExprKind::Broadcast { value, .. } => value.walk(visit),
            ExprKind::Binary(_, parts) => parts.iter().for_each(walk),
            ExprKind::Select(parts) => parts.iter().for_each(walk),
            ExprKind::Call { arguments, .. } => arguments.iter().for_each(walk),
            ExprKind::Load { index, predicate, .. } => {
                [&**index].into_iter().chain(predicate.as_deref()).for_each(walk)
            }
            ExprKind::Ramp { base: first, stride: second, .. } | ExprKind::Let { value: first, body: second, .. } => {
                [&**first, second].into_iter().for_each(walk);
            }
        }
    }

    pub(crate) fn as_int(&self) -> Option<i128> {
        if let ExprKind::Int(_, value) = self.kind { Some(value) } else { None }
    }

    pub(crate) fn as_variable(&self) -> Option<&str> {
        if let ExprKind::Variable { name, .. } = &self.kind { Some(name) } else { None }
    }

    /// The name and the arguments of a call, under any `let`s.
    pub(crate) fn as_call(&self) -> Option<(&str, &[Self])> {
        match &self.kind {
            ExprKind::Call { name, arguments, .. } => Some((name, arguments)),
            ExprKind::Let { body, .. } => body.as_call(),
            _ => None,
        }
    }
}
