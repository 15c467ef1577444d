//! `--strip-debuginfo`.

use terrace_ir::Loc;

use crate::PassDef;

pub(crate) const PASS: PassDef = PassDef {
    name: "strip-debuginfo",
    doc: "Makes the location of every op and block argument unknown",
    options: &[],
    create: |_, _| {
        Box::new(|_, body| {
            body.map_locs(&mut |_| Loc::UNKNOWN);
            Ok(())
        })
    },
};
