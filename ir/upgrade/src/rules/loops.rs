//! `scf.parallel` used to have one `scf.reduce` for each result, anywhere in its body, and end with `scf.yield`.

use super::{Input, attempt_on, join};
use crate::editor::Editor;
use crate::outline::Op;

pub(super) fn respell<'t>(input: &Input<'_, 't>, editor: &mut Editor<'_, 't>) {
    for op in input.outline.ops.iter().filter(|op| op.name == "scf.parallel") {
        attempt_on(editor, op, |editor| merge_reductions(input, editor, op));
    }
}

fn merge_reductions<'t>(input: &Input<'_, 't>, editor: &mut Editor<'_, 't>, parallel: &Op<'t>) -> Option<()> {
    let (text, last, mut reductions) = (input.text, input.outline.children(parallel).last()?, Vec::new());
    for op in input.outline.children(parallel) {
        let type_last = || text.read(op.rest, "( % ) {} : T").map(|[value, region, ty]| [value, ty, region]);
        match (op.name, text.read(op.rest, "( % ) : T {}").or_else(type_last)) {
            ("scf.reduce", Some(parts)) => reductions.push(parts),
            ("scf.yield", _) if op.rest.is_empty() || text.read::<0>(op.rest, "( ) : ( ) -> ( )").is_some() => {}
            _ => continue,
        }
        editor.remove(op.first, op.rest.end);
    }
    if !reductions.is_empty() {
        let [values, types] = [0, 1].map(|part| join(reductions.iter().map(|parts| parts[part])));
        let regions = join(reductions.iter().map(|[.., region]| text.group(region.first - 1)));
        let line_break = editor.line_break(last.first);
        let end = if text.token(last.rest.end) == "loc" { text.after(last.rest.end + 1) } else { last.rest.end };
        editor.insert(end, format_args!("{line_break}scf.reduce({values} : {types}) {regions}"));
    }
    Some(())
}
