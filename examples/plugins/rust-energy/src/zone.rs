//! The energy counters of Linux's powercap.

use std::fs;
use std::path::{Path, PathBuf};

use tactus_sdk::Failure;

/// A part of the machine that has a counter, such as a socket or its memory.
pub struct Zone {
    /// Such as `intel-rapl:0:package-0`. The kernel's own names repeat on each socket.
    pub name: String,
    folder: PathBuf,
}

impl Zone {
    /// In order of their names.
    pub fn all(sysfs: &Path) -> Result<Vec<Self>, Failure> {
        let class = sysfs.join("class/powercap");
        let entries = class.read_dir().map_err(|error| format!("{}: {error}", class.display()))?;
        let mut zones = Vec::new();
        for entry in entries.flatten().filter(|entry| entry.path().join("energy_uj").exists()) {
            let folder = entry.path();
            let name = format!("{}:{}", entry.file_name().display(), read(&folder.join("name"))?);
            zones.push(Self { name, folder });
        }
        zones.sort_by(|one, other| one.name.cmp(&other.name));
        Ok(zones)
    }
}

/// Adds up a zone's counter, which starts again from zero every few minutes.
pub struct Meter {
    counter: PathBuf,
    range: u64,
    last: u64,
    total: u64,
}

impl Meter {
    pub fn open(zone: &Zone) -> Result<Self, Failure> {
        let counter = zone.folder.join("energy_uj");
        let range = read(&zone.folder.join("max_energy_range_uj"))?.parse()?;
        Ok(Self { last: read(&counter)?.parse()?, counter, range, total: 0 })
    }

    /// Microjoules since it was opened. It must be read at least once in each round of the counter.
    pub fn read(&mut self) -> Result<u64, Failure> {
        let now: u64 = read(&self.counter)?.parse()?;
        let wrapped = self.range.saturating_sub(self.last) + now;
        self.total += now.checked_sub(self.last).unwrap_or(wrapped);
        self.last = now;
        Ok(self.total)
    }
}

fn read(file: &Path) -> Result<String, Failure> {
    let text = fs::read_to_string(file).map_err(|error| format!("{}: {error}", file.display()))?;
    Ok(text.trim().into())
}

#[test]
fn a_meter_counts_across_the_wrap_and_a_failed_read() -> Result<(), Failure> {
    let sysfs = tempfile::tempdir()?;
    let folder = sysfs.path().join("class/powercap/intel-rapl:0");
    fs::create_dir_all(&folder)?;
    fs::write(folder.join("name"), "package-0\n")?;
    fs::write(folder.join("max_energy_range_uj"), "1000\n")?;
    fs::write(folder.join("energy_uj"), "900\n")?;
    let mut meter = Meter::open(&Zone::all(sysfs.path())?[0])?;
    for (counter, total) in [("950", Some(50)), ("", None), ("20", Some(120)), ("20", Some(120))] {
        fs::write(folder.join("energy_uj"), counter)?;
        assert_eq!(meter.read().ok(), total);
    }
    Ok(())
}
