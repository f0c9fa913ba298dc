//! The substrate that writes call-path profiles.
//!
//! It subscribes to no events. At the end it takes one snapshot (`recording`, `places`),
//! arranges the threads as the format asks (`layout`), and gives their values (`metrics`,
//! `plugin_metrics`) to the merge.

#![forbid(unsafe_code)]

mod amount;
mod counters;
mod cube;
mod key_threads;
mod layout;
mod metrics;
mod places;
mod plugin_metrics;
mod recording;
mod regions;
mod settings;
mod tau;
#[cfg(test)]
mod tests;
mod topologies;

use std::io;
use std::path::Path;

use tactus_sdk::{Failure, Host, ManifestEntry, Substrate};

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

    /// Writes a profile whatever `SCOREP_ENABLE_PROFILING` says. It is for the copy that is loaded
    /// as a plugin, since that variable switches off the one that is linked in.
    pub fn always_on() -> Self {
        Self { options: Options::enabled() }
    }

    /// Ranks may see different environments, and must still take the same steps: rank 0 decides.
    fn agree_on_options(&self, host: &dyn Host) -> Result<Options, Failure> {
        let mut own = self.options.clone();
        if host.experiment_directory().is_none() {
            own.format = Format::None;
        }
        let agreed = host.ipc().broadcast(postcard::to_allocvec(&own)?)?;
        Ok(postcard::from_bytes(&agreed)?)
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

    fn write(&self, host: &dyn Host) -> Result<(), Failure> {
        let options = self.agree_on_options(host)?;
        match options.format {
            Format::None => Ok(()),
            Format::TauSnapshot => tau::write(host),
            _ => cube::write(host, &options),
        }
    }
}

fn unwritten(path: &Path, error: io::Error) -> Failure {
    let advice = "SCOREP_EXPERIMENT_DIRECTORY chooses another place";
    format!("cannot write {}: {error} ({advice})", path.display()).into()
}
