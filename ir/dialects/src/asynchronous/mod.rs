//! The `async` dialect: tasks and their results (`tasks`), and the coroutines and runtime calls that they become.

pub mod coro;
pub mod runtime;
mod tasks;

pub use tasks::{AddToGroup, Await, AwaitAll, Call, CreateGroup, Execute, Func, Return, Yield};
use terrace_ir::decl::prelude::*;

/// The `async` dialect.
pub static DIALECT: Dialect =
    Dialect { ops: &[tasks::OPS, runtime::OPS, coro::OPS], types: &[TYPES, coro::TYPES], ..Dialect::new("async") };

types! {
    /// Becomes ready when a task has finished, or has failed.
    TokenType = "async.token";

    /// A token that carries a result.
    ValueType = "async.value" { params: { payload: TypeAttr }, format: "<$payload>" }

    /// Becomes ready when all the tokens in it are. It has failed if any of them has.
    GroupType = "async.group";
}

/// The type that an `!async.value` carries.
pub fn payload(ctx: &Context, ty: Type) -> Option<Type> {
    Some(ValueType::cast(ctx, ty)?.payload(ctx))
}

fn is_token_or_value(ctx: &Context, ty: Type) -> bool {
    TokenType::cast(ctx, ty).is_some() || ValueType::cast(ctx, ty).is_some()
}

/// Whether this is a token, a value or a group: an object of the runtime, whose references are counted.
pub fn is_awaitable(ctx: &Context, ty: Type) -> bool {
    is_token_or_value(ctx, ty) || GroupType::cast(ctx, ty).is_some()
}

const VALUE: TypeConstraint = TypeConstraint::new("an async value", |ctx, ty| payload(ctx, ty).is_some());
const TOKEN_OR_VALUE: TypeConstraint = TypeConstraint::new("an async token or value", is_token_or_value);
const AWAITABLE: TypeConstraint = TypeConstraint::new("an async token, value or group", is_awaitable);
