//! Finds the profile in an experiment directory, or says why there is none.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};

pub fn profile(path: &Path) -> anyhow::Result<PathBuf> {
    let shown = path.display();
    match path.metadata() {
        Ok(found) if found.is_dir() => {}
        // The shell passes a pattern on when nothing matches it.
        Err(error) if error.kind() == ErrorKind::NotFound && shown.to_string().contains('*') => {
            bail!("{shown}: nothing matches; a measured program makes its directory where it runs")
        }
        Err(error) if error.kind() == ErrorKind::NotFound => {
            bail!("{shown}: no such file or directory; give an experiment directory or a profile")
        }
        _ => return Ok(path.to_owned()),
    }
    let usual = path.join("profile.cubex");
    if usual.exists() {
        return Ok(usual);
    }
    let entries = path.read_dir().with_context(|| shown.to_string())?;
    let mut entries: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    entries.sort();
    let is_profile = |entry: &&PathBuf| entry.extension().is_some_and(|it| it == "cubex");
    match entries.iter().filter(is_profile).collect::<Vec<_>>()[..] {
        [only] => Ok(only.clone()),
        [] => bail!("{shown}: there is no profile here; {}", why_none(path, &entries)),
        [first, ref others @ ..] => bail!(
            "{shown}: there are {} profiles here; name one, such as {}",
            others.len() + 1,
            first.display()
        ),
    }
}

fn why_none(directory: &Path, entries: &[PathBuf]) -> String {
    let Ok(settings) = std::fs::read_to_string(directory.join("scorep.cfg")) else {
        return match entries.iter().find(|entry| entry.join("scorep.cfg").exists()) {
            Some(experiment) => format!("try {}", experiment.display()),
            None => "give the directory that a measured run made, such as scorep-*/".into(),
        };
    };
    let unquoted = settings.replace(['\'', '"'], "");
    let causes = [
        "SCOREP_ENABLE_PROFILING=false",
        "SCOREP_PROFILING_FORMAT=none",
        "SCOREP_PROFILING_FORMAT=tau_snapshot",
    ];
    match unquoted.lines().find(|line| causes.contains(line)) {
        Some(setting) => format!("the run had {setting}, so measure again without that"),
        None => "it is written when the run ends, so the run is still going or it died".into(),
    }
}
