//! Names, files and lines from a library of 200 MB, in a new process each time.
//!
//! The library is one unit of ordinary C++ with full debug information, linked in many times.

use std::ffi::CString;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use criterion::{Criterion, SamplingMode};
use tactus_symbols::Function;

const LIBRARY_BYTES: u64 = 200_000_000;
/// Set for the processes that do the work: how many functions they visit.
const VISITS: &str = "BIG_BINARY_VISITS";

const SOURCE: &str = r#"
#include <algorithm>
#include <map>
#include <string>
#include <vector>
template <int N> struct Cell { double mass[N]; std::string label; };
template <int N> __attribute__((noinline)) double kernel(const std::vector<Cell<N>> &cells) {
    std::map<std::string, double> sums;
    for (auto &cell : cells) sums[cell.label] += *std::max_element(cell.mass, cell.mass + N);
    if constexpr (N > 1) return sums.size() + kernel(std::vector<Cell<N - 1>>(cells.size()));
    return sums.size();
}
double solve(int n) { return kernel(std::vector<Cell<24>>(n)); }
"#;

fn main() {
    if let Ok(visits) = std::env::var(VISITS) {
        return println!("{}", look_up(visits.parse().unwrap()).as_nanos());
    }
    let mut criterion = Criterion::default().configure_from_args();
    for compiler in ["g++", "clang++"] {
        let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        build(compiler, folder.path());
        let mut group = criterion.benchmark_group(format!("symbols of 200 MB from {compiler}"));
        group.sample_size(10).sampling_mode(SamplingMode::Flat);
        group.warm_up_time(Duration::from_millis(500)).measurement_time(Duration::from_secs(4));
        for (name, visits) in [("10 functions", 10), ("every function", usize::MAX)] {
            group.bench_function(name, |bencher| {
                bencher.iter_custom(|runs| (0..runs).map(|_| child(folder.path(), visits)).sum());
            });
        }
        group.finish();
    }
    criterion.final_summary();
}

fn build(compiler: &str, folder: &Path) {
    std::fs::write(folder.join("unit.cpp"), SOURCE).unwrap();
    // The copies' symbols are made local, so that the linker keeps them all. It merges their
    // strings, so a copy's size is what a second one adds.
    let script = format!(
        "set -e
         {compiler} -std=c++17 -O2 -g -fPIC -fno-exceptions -c unit.cpp
         ld -r --force-group-allocation unit.o -o copy.o
         objcopy --wildcard --localize-symbol='*' copy.o
         link() {{ {compiler} -shared -fuse-ld=lld $(yes copy.o | head -$1) -o big.so; stat -c%s big.so; }}
         link $(({LIBRARY_BYTES} / ($(link 2) - $(link 1)) + 1))
         nm -n big.so | awk '$2 == \"t\" && $3 ~ /^_Z/ {{ print $1 }}' > functions"
    );
    let built = Command::new("sh").args(["-c", &script]).current_dir(folder).output().unwrap();
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
    assert!(folder.join("big.so").metadata().unwrap().len() >= LIBRARY_BYTES);
}

fn child(folder: &Path, visits: usize) -> Duration {
    let mut child = Command::new(std::env::current_exe().unwrap());
    let output = child.env(VISITS, visits.to_string()).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Duration::from_nanos(String::from_utf8_lossy(&output.stdout).trim().parse().unwrap())
}

/// Visits functions that are spread evenly over the library, then describes them.
fn look_up(visits: usize) -> Duration {
    let name = CString::new("./big.so").unwrap();
    // SAFETY: the library runs no code of its own when it is loaded.
    let handle = unsafe { libc::dlopen(name.as_ptr(), libc::RTLD_LAZY) };
    assert!(!handle.is_null());
    // SAFETY: a handle points to a `link_map`, whose first field is the bias.
    let bias: usize = unsafe { *handle.cast() };
    let listing = std::fs::read_to_string("functions").unwrap();
    let all: Vec<_> = listing.lines().map(|hex| usize::from_str_radix(hex, 16).unwrap()).collect();
    let start = Instant::now();
    let visited = all.iter().step_by(all.len().div_ceil(visits));
    let functions: Vec<_> =
        visited.map(|offset| Function::containing(bias + offset).unwrap()).collect();
    for description in functions.iter().map(Function::describe) {
        assert!(
            description.begin_line.is_some() && description.name.contains('('),
            "{description:?}"
        );
    }
    start.elapsed()
}
