//! The file of `SCOREP_SELECTIVE_CONFIG_FILE`: the visits of user regions that are recorded.
//!
//! A line has a region's name and any intervals of visit numbers: `step 0, 10:12`.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::ops::RangeInclusive;
use std::path::Path;

const LARGEST_FILE: u64 = 16 << 20;

/// What a file selects.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Selection {
    /// By their names.
    pub regions: BTreeMap<String, Visits>,
    /// What was ignored, and why. Each begins with its line's number.
    pub problems: Vec<String>,
}

/// Some visits of a region, counted from 0.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Visits(Vec<RangeInclusive<u64>>);

impl Selection {
    /// Reads a file of text in UTF-8.
    pub fn read(path: &Path) -> io::Result<Self> {
        let mut bytes = Vec::new();
        File::open(path)?.take(LARGEST_FILE + 1).read_to_end(&mut bytes)?;
        if bytes.contains(&0) {
            Err(io::Error::other("it is not plain text; save it as UTF-8"))
        } else if bytes.len() as u64 > LARGEST_FILE {
            Err(io::Error::other(format!("it is larger than {} MiB", LARGEST_FILE >> 20)))
        } else {
            Ok(Self::parse(&String::from_utf8_lossy(&bytes)))
        }
    }

    /// Reads a file's text. A word that begins with `#` begins a comment.
    pub fn parse(text: &str) -> Self {
        let mut selection = Self::default();
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        for (number, line) in (1..).zip(text.split(['\n', '\r'])) {
            let mut words = line.split_whitespace().take_while(|word| !word.starts_with('#'));
            let Some(name) = words.next() else { continue };
            let visits = selection.regions.entry(name.to_owned()).or_default();
            let mut words = words.flat_map(|it| it.split(',')).filter(|it| !it.is_empty());
            for word in [words.next().unwrap_or(":")].into_iter().chain(words) {
                match interval(word) {
                    Ok(interval) => visits.0.push(interval),
                    Err(why) => selection.problems.push(format!("line {number}: {word:?} {why}")),
                }
            }
        }
        selection.regions.values_mut().for_each(Visits::normalize);
        selection
    }
}

fn interval(word: &str) -> Result<RangeInclusive<u64>, &'static str> {
    let bound = |digits: &str, open| match digits {
        "" => Ok(open),
        _ if digits.bytes().all(|it| it.is_ascii_digit()) => {
            digits.parse().map_err(|_| "is too large for a visit's number")
        }
        _ => Err("is no interval such as 3, 3:7 or 3:, and a region's name cannot have blanks"),
    };
    let (first, last) = word.split_once(':').unwrap_or((word, word));
    let interval = bound(first, 0)?..=bound(last, u64::MAX)?;
    if interval.is_empty() { Err("ends before it begins") } else { Ok(interval) }
}

impl Visits {
    /// Whether the visit with this number is one of them.
    pub fn contains(&self, visit: u64) -> bool {
        let next = self.0.partition_point(|interval| *interval.end() < visit);
        self.0.get(next).is_some_and(|interval| interval.contains(&visit))
    }

    /// Sorts the intervals, and joins those that overlap.
    fn normalize(&mut self) {
        self.0.sort_unstable_by_key(|interval| *interval.start());
        self.0.dedup_by(|later, earlier| {
            let overlap = later.start() <= earlier.end();
            if overlap {
                *earlier = *earlier.start()..=*earlier.end().max(later.end());
            }
            overlap
        });
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn first_visits(text: &str) -> Vec<u64> {
        let selection = Selection::parse(text);
        (0..14).filter(|&visit| selection.regions["step"].contains(visit)).collect()
    }

    #[test]
    fn intervals_include_both_ends_and_may_be_open() {
        assert_eq!(first_visits("step 0, 10:12"), [0, 10, 11, 12]);
        assert_eq!(first_visits("step :1 12:\nother 5\nstep 7"), [0, 1, 7, 12, 13]);
        assert_eq!(first_visits("step").len(), 14);
        assert_eq!(first_visits("step :").len(), 14);
    }

    #[test]
    fn a_file_as_users_save_it_means_the_same() {
        let clean = Selection::parse("step 1,3\nio\n");
        for text in [
            "\u{feff}step 1,3\r\n\r\nio",
            "\tstep\t1 , 3, \rio\r",
            "# which steps\nstep 1\u{a0}3 # early ones\nio #all",
        ] {
            assert_eq!(Selection::parse(text), clean, "{text:?}");
        }
    }

    #[test]
    fn a_bad_interval_is_named_and_the_others_count() {
        for bad in ["x", "-1", "+1", "1-3", "1:2:3", "5:4", "99999999999999999999"] {
            let text = format!("\r\nstep {bad} 2");
            assert_eq!(first_visits(&text), [2]);
            let problems = Selection::parse(&text).problems;
            assert_eq!(problems.len(), 1);
            assert!(problems[0].starts_with(&format!("line 2: {bad:?} ")), "{problems:?}");
        }
        assert_eq!(first_visits("step x"), [0; 0]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_visit_is_selected_if_any_interval_has_it(
            intervals in prop::collection::vec((0..14u64, 0..5u64), 1..6),
        ) {
            let line = |&(first, more): &(u64, u64)| format!("step {first}:{}\n", first + more);
            let has = |visit: &u64| intervals.iter().any(|it| (it.0..=it.0 + it.1).contains(visit));
            let expected: Vec<u64> = (0..14).filter(has).collect();
            prop_assert_eq!(first_visits(&intervals.iter().map(line).collect::<String>()), expected);
        }
    }
}
