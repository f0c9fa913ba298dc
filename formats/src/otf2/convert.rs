//! Making an archive of a whole job's raw trace, in one process.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use super::{Library, Staging};
use crate::trace::tables::Tables;
use crate::trace::{Events, Part, Survey, definitions_path, events_path};

/// Reads the raw trace of one experiment directory, and writes the archive into that or another.
/// Errors name their file.
pub fn convert(library: &Library, from: &Path, to: &Path) -> io::Result<()> {
    let size = read_part(from, 0)?.process.job_size;
    let mut united = Tables::default();
    let mut mappings = Vec::new();
    for rank in 0..size {
        mappings.push(united.absorb(&read_part(from, rank)?.tables));
    }
    let (tables, to_archive) = united.settled();

    let staging = Staging::of(to);
    let unwritten = |error| about("write the archive in", to, error);
    let outcome = staging.prepare().map_err(unwritten).and_then(|()| {
        let mut written = Vec::new();
        for (rank, mapping) in (0..).zip(mappings) {
            let (part, (events, survey)) = (read_part(from, rank)?, read_events(from, rank)?);
            let added = staging.add(library, (&part, &events, &survey), &mapping.then(&to_archive));
            written.push(added.map_err(unwritten)?);
        }
        staging.publish(library, &tables, &written).map_err(unwritten)
    });
    staging.discard();
    outcome
}

fn read_part(directory: &Path, rank: u32) -> io::Result<Part> {
    let path = definitions_path(directory, rank);
    let part = fs::read(&path).and_then(|bytes| Part::decode(&bytes)).and_then(|part| {
        match part.process.rank {
            own if own == rank => Ok(part),
            other => Err(io::Error::other(format!("it is that of rank {other}"))),
        }
    });
    part.map_err(|error| about("read", &path, error))
}

fn read_events(directory: &Path, rank: u32) -> io::Result<(Events, Survey)> {
    let path = events_path(directory, rank);
    let events = File::open(&path).and_then(Events::index);
    let surveyed = events.and_then(|events| Survey::of(&events).map(|survey| (events, survey)));
    surveyed.map_err(|error| about("read", &path, error))
}

fn about(action: &str, path: &Path, error: io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("cannot {action} {}: {error}", path.display()))
}
