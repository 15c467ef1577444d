//! The flags that say how IR is printed.

use clap::Args;

use crate::ir::{self, Context, PrintOptions};

#[derive(Args)]
#[command(next_help_heading = "Printing")]
pub struct Printing {
    /// Print every op in the generic form
    #[arg(long)]
    mlir_print_op_generic: bool,

    /// Print locations
    #[arg(long)]
    mlir_print_debuginfo: bool,

    /// Print attributes and types in place, with no aliases
    #[arg(long)]
    mlir_print_local_scope: bool,

    /// Give no two values of a file the same number
    #[arg(long)]
    mlir_print_unique_ssa_ids: bool,

    /// Name a value whose location is loc("name") after it
    #[arg(long)]
    mlir_use_nameloc_as_prefix: bool,

    /// Leave out the data of constants with more elements than this
    #[arg(long, value_name = "COUNT")]
    mlir_elide_elementsattrs_if_larger: Option<u64>,

    /// Leave out the resources whose text is longer than this
    #[arg(long, value_name = "COUNT")]
    mlir_elide_resource_strings_if_larger: Option<u64>,

    /// Print constants with more elements than this in hexadecimal; -1 for none [default: 100]
    #[arg(long, value_name = "COUNT", allow_negative_numbers = true)]
    mlir_print_elementsattrs_with_hex_if_larger: Option<i64>,
}

impl Printing {
    pub fn options(&self) -> PrintOptions {
        let mut options = PrintOptions::default().generic(self.mlir_print_op_generic);
        options.debug_info = self.mlir_print_debuginfo;
        options.local_scope = self.mlir_print_local_scope;
        options.unique_numbers = self.mlir_print_unique_ssa_ids;
        options.names_from_locations = self.mlir_use_nameloc_as_prefix;
        options.elide_elements_above = self.mlir_elide_elementsattrs_if_larger;
        options.elide_resources_above = self.mlir_elide_resource_strings_if_larger;
        options.hex_elements_above =
            self.mlir_print_elementsattrs_with_hex_if_larger.map(|count| u64::try_from(count).unwrap_or(u64::MAX));
        options
    }

    /// The sink keeps any error in writing.
    pub fn print(&self, ctx: &Context, module: ir::Body, sink: &mut dyn std::fmt::Write) {
        let _ = ir::print_to(ctx, &module, self.options(), sink).and_then(|()| sink.write_char('\n'));
        // The process is about to end, which frees memory faster than dropping does.
        std::mem::forget(module);
    }
}
