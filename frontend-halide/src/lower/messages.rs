//! The messages of failed assertions.

use crate::tree::{Expr, ExprKind};

/// The end of the name of each of Halide's error functions, and its message. `$0` is the call's first argument.
const MESSAGES: [(&str, &str); 23] = [
    ("access_out_of_bounds", "$0 is too small in dimension $1: the pipeline would access it out of bounds"),
    ("bad_dimensions", "$0 must have $2 dimensions"),
    ("bad_type", "$0 has the wrong element type"),
    ("buffer_argument_is_null", "the buffer $0 is null"),
    ("host_is_null", "$0 has no data"),
    ("device_dirty_with_no_device_support", "$0 has its newest data on a device"),
    ("buffer_extents_negative", "$0 has a negative extent in dimension $1"),
    ("buffer_extents_too_large", "the buffer $0 has more than $2 elements"),
    ("buffer_allocation_too_large", "the buffer $0 spans more than $2 elements"),
    ("constraint_violated", "$0 must be $2"),
    ("constraints_make_required_region_smaller", "the constraints on $0 leave too little of its dimension $1"),
    ("explicit_bounds_too_small", "the bounds that the schedule gives $1 in $0 do not cover what is needed of it"),
    ("unaligned_host_ptr", "the data of $0 must be aligned to $1 bytes"),
    ("param_too_small", "the parameter $0 is below its least value, $2"),
    ("param_too_large", "the parameter $0 is above its greatest value, $2"),
    ("bad_fold", "the folded storage of $0 is not accessed in order of $1 by the loop $2"),
    ("fold_factor_too_small", "the storage of $0 is folded too tightly in $1 for the loop $3"),
    ("storage_bound_too_small", "the bound on the storage of $0 in $1 is too small"),
    ("split_factor_not_positive", "the factor that splits $1 of $0 must be positive"),
    ("specialize_fail", "no specialisation applies: $0"),
    ("requirement_failed", "a requirement of the pipeline does not hold"),
    ("unsafe_promise_clamped", "a value is outside the range that was promised"),
    ("out_of_memory", "there is not enough memory"),
];

/// The argument as far as it is known before the pipeline runs.
fn text_of(expr: &Expr) -> String {
    match &expr.kind {
        ExprKind::String(text) => text.clone(),
        ExprKind::Int(_, value) => value.to_string(),
        ExprKind::Float(_, value) => value.to_string(),
        ExprKind::Variable { name, .. } => name.clone(),
        ExprKind::Cast(_, value) | ExprKind::Broadcast { value, .. } => text_of(value),
        _ => "a computed value".to_owned(),
    }
}

/// The message for the call that Halide would make.
pub(super) fn of(error: &Expr) -> String {
    if let ExprKind::Broadcast { value, .. } = &error.kind {
        return of(value);
    }
    let Some((name, arguments)) = error.as_call() else { return "an assertion of the pipeline failed".to_owned() };
    let kind = name.trim_start_matches("halide_error_");
    let Some((_, template)) = MESSAGES.iter().find(|(known, _)| kind.starts_with(known)) else {
        return format!("an assertion of the pipeline failed: {}", kind.replace('_', " "));
    };
    let mut pieces = template.split('$');
    let mut message = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (position, rest) = piece.split_at(1);
        message.extend(position.parse().ok().and_then(|position: usize| arguments.get(position)).map(text_of));
        message.push_str(rest);
    }
    if let ("requirement_failed", Some((_, words))) = (kind, arguments.last().and_then(Expr::as_call)) {
        let texts = words.iter().filter(|word| matches!(word.kind, ExprKind::String(_))).map(text_of);
        match String::from_iter(texts).trim_end_matches("\\n").trim() {
            "" => {}
            text => message = format!("{message}: {text}"),
        }
    }
    message
}
