//! The texts of the files that describe a run.

use std::fmt::Write;

use tactus_sdk::ManifestEntry;
use tactus_sdk::settings::Declaration;

/// `scorep.cfg`: every setting's value, in shell syntax.
pub(super) fn configuration(declarations: &[Declaration]) -> String {
    declarations.iter().map(|setting| format!("{}={}\n", setting.name, setting.read())).collect()
}

/// `MANIFEST.md`: what the directory holds, for people.
pub(super) fn manifest(
    declarations: &[Declaration],
    results: &[(String, Vec<ManifestEntry>)],
) -> String {
    let mut text = format!(
        "# Experiment directory\n\n\
         Made by Tactus {}. `tactus report` on this directory says where the time went.\n\n\
         ## From the start of the run\n\n\
         - `MANIFEST.md`: This file.\n\
         - `scorep.cfg`: The value of every setting.\n",
        env!("CARGO_PKG_VERSION")
    );
    for (substrate, files) in results {
        let _ = write!(text, "\n## From the {substrate} substrate, at the end\n\n");
        text.extend(files.iter().map(|it| format!("- `{}`: {}\n", it.file, it.description)));
    }
    text.push_str("\n## Variables that were set\n\n");
    let set = declarations.iter().filter(|setting| std::env::var_os(setting.name).is_some());
    let list: String = set.map(|setting| format!("    {}\n", setting.name)).collect();
    text + if list.is_empty() { "None.\n" } else { &list }
}
