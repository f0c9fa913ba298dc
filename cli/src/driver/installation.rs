//! The files that go into measured programs.

use std::path::PathBuf;

use anyhow::{Result, ensure};

/// The `lib` folder beside the `bin` that holds this command.
pub struct Installation {
    pub lib: PathBuf,
}

impl Installation {
    pub fn of_this_command() -> Result<Self> {
        Ok(Self { lib: crate::config::prefix()?.join("lib") })
    }

    pub fn file(&self, name: &str) -> Result<PathBuf> {
        let path = self.lib.join(name);
        ensure!(
            path.is_file(),
            "{path:?} is missing; run `make install` and use the command that it installs"
        );
        Ok(path)
    }
}
