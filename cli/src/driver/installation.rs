//! The files that go into measured programs.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

/// The `lib` folder beside the `bin` that holds this command.
pub struct Installation {
    pub lib: PathBuf,
}

impl Installation {
    pub fn of_this_command() -> Result<Self> {
        // Links are resolved, so one in another `bin` works too.
        let command =
            std::env::current_exe().context("cannot find the tactus command's own file")?;
        let prefix = command.ancestors().nth(2).unwrap_or("/".as_ref());
        Ok(Self { lib: prefix.join("lib") })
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
