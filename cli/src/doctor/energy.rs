//! The energy counters of the kernel's powercap interface.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Finding::{self, Lacking, Works};

pub fn probe() -> Result<Vec<Finding>> {
    Ok(zones_in("/sys/class/powercap".as_ref()))
}

fn zones_in(root: &Path) -> Vec<Finding> {
    let entries = fs::read_dir(root).into_iter().flatten().flatten();
    let mut zones: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
    zones.retain(|zone| zone.join("energy_uj").exists());
    zones.sort();
    if zones.is_empty() {
        return vec![Lacking(format!(
            "{} has no energy counter; on a physical machine, load the module intel_rapl_msr",
            root.display()
        ))];
    }
    zones.iter().map(|zone| read_zone(zone)).collect()
}

fn read_zone(zone: &Path) -> Finding {
    let name = fs::read_to_string(zone.join("name")).unwrap_or("a zone".into());
    let (name, counter) = (name.trim(), zone.join("energy_uj"));
    match fs::read_to_string(&counter) {
        Ok(_) => Works(format!("the energy of {name} can be read from {}", counter.display())),
        Err(error) => Lacking(format!(
            "the energy of {name} cannot be read from {}: {}; root can grant read access",
            counter.display(),
            error.kind()
        )),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_zone_with_a_counter_is_read() {
        let root = tempfile::tempdir().unwrap();
        assert!(matches!(&zones_in(root.path())[..], [Lacking(why)] if why.contains("intel_rapl")));
        // A folder in the counter's place cannot be read, even by root.
        for folder in ["intel-rapl", "intel-rapl:0", "intel-rapl:1/energy_uj"] {
            fs::create_dir_all(root.path().join(folder)).unwrap();
        }
        fs::write(root.path().join("intel-rapl:0/name"), "package-0\n").unwrap();
        fs::write(root.path().join("intel-rapl:0/energy_uj"), "17\n").unwrap();
        let [Works(first), Lacking(second)] = &zones_in(root.path())[..] else { panic!() };
        assert!(first.contains("of package-0 can") && second.contains("intel-rapl:1/energy_uj"));
    }
}
