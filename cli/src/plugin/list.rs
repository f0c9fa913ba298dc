//! `tactus plugin list`: the metrics and plugins that a run could use here.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use tactus_sdk::Failure;
use tactus_sdk::metric::{BuiltIn, Offer};

use super::check::library::{self, Entry, Kind};
use crate::text::printable;

#[derive(clap::Args)]
pub struct Arguments {
    /// Also show the metrics that are not available here, and why
    #[arg(long)]
    all: bool,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let out = &mut io::stdout().lock();
    for source in [tactus_rusage::SOURCE, tactus_perf::SOURCE, tactus_papi::SOURCE] {
        write_source(out, &source, arguments.all)?;
    }
    write_plugins(out)?;
    Ok(ExitCode::SUCCESS)
}

/// What a built-in source says that it could measure, or why it cannot start.
pub fn offers(source: &BuiltIn) -> Result<Vec<Offer>, Failure> {
    extern "C" fn clock() -> u64 {
        tactus_core::clock::now()
    }
    let plugin = (source.start)(clock)?;
    let offers = plugin.offers();
    plugin.finish();
    Ok(offers)
}

fn write_source(out: &mut impl Write, source: &BuiltIn, all: bool) -> io::Result<()> {
    let variables = [&source.per_thread, &source.per_process].map(|it| it.declaration.name);
    writeln!(out, "{} (or {})", variables[0], variables[1])?;
    let offers = match offers(source) {
        Ok(offers) => offers,
        Err(why) => return writeln!(out, "  None: {}\n", printable(&why.to_string())),
    };
    let (available, others): (Vec<_>, Vec<_>) = offers.iter().partition(|it| it.obstacle.is_none());
    write_offers(out, "  ", &available)?;
    if all {
        let mut by_obstacle: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for offer in others {
            by_obstacle.entry(offer.obstacle.as_deref().unwrap_or("")).or_default().push(offer);
        }
        for (obstacle, offers) in by_obstacle {
            writeln!(out, "  Not available: {}", printable(obstacle))?;
            write_offers(out, "    ", &offers)?;
        }
    } else if !others.is_empty() {
        writeln!(out, "  ({} not available here; --all says why)", others.len())?;
    } else if available.is_empty() {
        writeln!(out, "  None")?;
    }
    writeln!(out)
}

fn write_offers(out: &mut impl Write, indent: &str, offers: &[&Offer]) -> io::Result<()> {
    let width = offers.iter().map(|offer| offer.token.len()).max().unwrap_or(0).min(32);
    offers.iter().try_for_each(|Offer { token, description, .. }| {
        writeln!(out, "{indent}{}", printable(format!("{token:width$}  {description}").trim_end()))
    })
}

/// The first library of each name, as the loader would take it. None is loaded.
fn installed_plugins() -> BTreeMap<Entry, PathBuf> {
    let mut plugins = BTreeMap::new();
    let files = library::folders().into_iter().flat_map(std::fs::read_dir).flatten().flatten();
    for path in files.map(|file| file.path()).filter(|it| it.extension() == Some("so".as_ref())) {
        for entry in library::entries(&path).unwrap_or_default() {
            if path.ends_with(entry.file_name()) {
                plugins.entry(entry).or_insert_with(|| path.clone());
            }
        }
    }
    plugins
}

fn write_plugins(out: &mut impl Write) -> io::Result<()> {
    let plugins = installed_plugins();
    let width = plugins.keys().map(|entry| entry.name.len()).max().unwrap_or(0);
    for (kind, gap) in [(Kind::Metric, ""), (Kind::Substrate, "\n")] {
        writeln!(out, "{gap}{}", kind.variable())?;
        let of_kind: Vec<_> = plugins.iter().filter(|(entry, _)| entry.kind == kind).collect();
        if of_kind.is_empty() {
            writeln!(out, "  None on LD_LIBRARY_PATH or in the installation")?;
        }
        for (entry, path) in of_kind {
            let mut line = format!("{:width$}  {}", entry.name, path.display());
            if kind == Kind::Metric {
                line += &format!(" (its metrics go in {})", entry.tokens_variable());
            }
            writeln!(out, "  {}", printable(&line))?;
        }
    }
    Ok(())
}
