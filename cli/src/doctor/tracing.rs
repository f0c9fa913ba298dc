//! The library that writes traces.

use anyhow::Result;
use tactus_formats::otf2::Library;
use tactus_trace::LIBRARY;

use super::Finding::{self, Broken, Lacking, Works};

pub fn probe() -> Result<Vec<Finding>> {
    let (path, variable) = (LIBRARY.read(), LIBRARY.declaration.name);
    Ok(vec![match Library::load(&path) {
        Ok(Library { file, version: [major, minor, fix], .. }) => {
            Works(format!("libotf2 {major}.{minor}.{fix} ({file}) writes traces"))
        }
        Err(why) if path.as_os_str().is_empty() => Lacking(format!(
            "{why}, so traces stay raw until tactus convert; install libotf2 3 (Debian: \
             libopen-trace-format2-10, PyPI: otf2), or name its file in {variable}"
        )),
        Err(why) => Broken(format!("{variable}: {why}")),
    }])
}
