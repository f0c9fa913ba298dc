//! The report as CSV: one row for each region of each run.

use std::io::{self, Write};

use super::names::printable;
use super::run::{Run, caveat_names, class_names};

/// Scripts rely on these. New columns go at the end.
const COLUMNS: [&str; 22] = [
    "run",
    "program",
    "ranks",
    "threads",
    "time_unit",
    "wall_time",
    "total_time",
    "region",
    "mangled_name",
    "file",
    "line",
    "class",
    "visits",
    "exclusive_time",
    "inclusive_time",
    "bytes_sent",
    "bytes_received",
    "rank_min",
    "rank_mean",
    "rank_max",
    "max_rank",
    "caveats",
];

pub fn write(out: &mut dyn Write, runs: impl Iterator<Item = Run>) -> io::Result<()> {
    let mut table = csv::Writer::from_writer(out);
    table.write_record(COLUMNS)?;
    for run in runs {
        let whole = &run.summary;
        let (path, program) = (text(&run.path.to_string_lossy()), text(&whole.programs.join(" ")));
        let caveats: Vec<_> = whole.caveats.iter().map(|&caveat| caveat_names(caveat).0).collect();
        for (region, summary) in run.regions() {
            let (counts, spread) = (summary.counts, summary.spread);
            table.serialize((
                (&path, &program, whole.ranks, whole.threads),
                (run.time_unit(), whole.wall_time, whole.total_time),
                (text(&region.name), text(&region.mangled_name), text(&region.file)),
                (region.begin_line, class_names(summary.class).0, counts.visits),
                (summary.exclusive_time, summary.inclusive_time),
                (counts.bytes_sent, counts.bytes_received),
                (spread.minimum, spread.mean, spread.maximum, spread.maximum_rank),
                caveats.join(" "),
            ))?;
        }
        table.flush()?;
    }
    Ok(())
}

/// An apostrophe keeps a spreadsheet from reading text as a formula, a number or a date.
fn text(name: &str) -> String {
    let is_at_risk = name
        .trim_start()
        .starts_with(|first: char| "=+-@'".contains(first) || first.is_ascii_digit());
    format!("{}{}", if is_at_risk { "'" } else { "" }, printable(name))
}
