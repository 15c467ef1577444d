//! The flags that choose how the default pipeline lowers and optimises.

use clap::Args;

use crate::Settings;

#[derive(Args)]
pub struct SettingsFlags {
    /// The optimisation level of the default pipeline
    #[arg(short = 'O', value_name = "LEVEL", default_value_t = 2, value_parser = clap::value_parser!(u8).range(0..=3))]
    level: u8,

    /// Never reorder or fuse float operations, even in a linalg reduction or under fast-math flags
    #[arg(long)]
    strict_fp: bool,

    /// Stop at the first access out of bounds, mismatched shape, use after free, double free or leak, and say where
    #[arg(long)]
    checked: bool,
}

impl SettingsFlags {
    pub fn get(&self) -> Settings {
        let mut settings = Settings::from(self.level);
        (settings.strict_fp, settings.checked) = (self.strict_fp, self.checked);
        settings
    }
}
