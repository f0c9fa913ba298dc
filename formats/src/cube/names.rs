//! Metrics' unique names.

use super::write::is_remapped;

/// What Score-P and Tactus call metrics of their own, besides those of a remapped profile.
const STANDARD: [&str; 18] = [
    super::marks::SWITCHED_OFF,
    "min_time",
    "max_time",
    "num_threads",
    "number_of_threads",
    "hits",
    "task_migration_loss",
    "task_migration_win",
    "bytes_put",
    "bytes_get",
    "io_bytes_read",
    "io_bytes_written",
    "allocation_size",
    "deallocation_size",
    "ALLOCATION_SIZE",
    "DEALLOCATION_SIZE",
    "bytes_leaked",
    "maximum_heap_memory_allocated",
];

/// A name as CubePL can spell it.
pub fn plain_name(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric() && !":_=".contains(c), "_")
}

/// Whether readers give this unique name a meaning, so that no plugin's metric may have it.
pub fn is_standard_metric(unique_name: &str) -> bool {
    STANDARD.contains(&unique_name) || is_remapped(unique_name)
}
