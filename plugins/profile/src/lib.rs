//! The substrate that writes call-path profiles.

mod settings;

use tactus_sdk::{ManifestEntry, Substrate};

pub use settings::SETTINGS;
use settings::{Format, Options};

/// Writes the whole job's call-path profile when the program has ended.
#[derive(Clone, Debug)]
pub struct Profile {
    options: Options,
}

impl Profile {
    /// Reads the [`SETTINGS`]. Every rank needs one, even where they switch profiling off.
    pub fn from_environment() -> Self {
        Self { options: Options::from_environment() }
    }
}

impl Substrate for Profile {
    fn name(&self) -> &str {
        "Profiling"
    }

    fn manifest(&self) -> Vec<ManifestEntry> {
        let (file, description) = match self.options.format {
            Format::None => return Vec::new(),
            Format::TauSnapshot => ("tau/".into(), "A TAU snapshot of each process's profile."),
            _ => (self.options.file_name(), "The call-path profile, in the CUBE4 format."),
        };
        vec![ManifestEntry { file, description: description.into() }]
    }
}
