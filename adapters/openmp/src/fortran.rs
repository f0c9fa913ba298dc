//! Correcting a construct's lines from Fortran source, where that can still be read.
//!
//! gfortran gives a directive the last of its continuation lines, and gives the barrier that ends
//! a loop a line in the loop, as if a directive stood there.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

/// Larger files are left unread.
const MAX_SOURCE_BYTES: u64 = 64 << 20;

/// The OpenMP lines of a file: their numbers, and what follows `!$omp`, in lower case without blanks.
pub(crate) struct Directives(Vec<(u32, String)>);

impl Directives {
    /// Reads each file once. There are none if it is no Fortran, or cannot be read.
    pub fn of_file(file: &str) -> Option<Arc<Self>> {
        static READ: Mutex<Vec<(String, Option<Arc<Directives>>)>> = Mutex::new(Vec::new());
        let mut read = READ.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, directives)) = read.iter().find(|(name, _)| name == file) {
            return directives.clone();
        }
        let directives = Self::read(Path::new(file)).map(Arc::new);
        read.push((file.to_owned(), directives.clone()));
        directives
    }

    fn read(path: &Path) -> Option<Self> {
        path.extension()?.to_str()?.strip_prefix(['f', 'F'])?;
        path.metadata().ok().filter(|file| file.is_file() && file.len() <= MAX_SOURCE_BYTES)?;
        Some(Self::parse(&String::from_utf8_lossy(&std::fs::read(path).ok()?)))
    }

    fn parse(source: &str) -> Self {
        let directive = |(line, number): (&str, u32)| {
            let (sentinel, rest) =
                line.trim_start().strip_prefix(['!', 'c', 'C', '*'])?.split_at_checked(4)?;
            let words = sentinel.eq_ignore_ascii_case("$omp").then(|| rest.split_whitespace())?;
            Some((number, words.collect::<String>().to_ascii_lowercase()))
        };
        Self(source.lines().zip(1..).filter_map(directive).collect())
    }

    fn from(&self, line: u32) -> &[(u32, String)] {
        &self.0[self.0.partition_point(|(number, _)| *number < line)..]
    }

    fn at(&self, line: u32) -> Option<&str> {
        self.from(line).first().filter(|(number, _)| *number == line).map(|(_, text)| text.as_str())
    }

    /// The first line of the `parallel` directive that ends on this one.
    pub fn start_of_parallel(&self, line: u32) -> Option<u32> {
        let mut continued = (1..=line).rev().map_while(|number| Some((number, self.at(number)?)));
        continued.find(|(_, text)| text.starts_with("parallel")).map(|(number, _)| number)
    }

    /// The `end parallel` after the last statement of a region. A combined construct may have none.
    pub fn end_of_parallel(&self, last_line: u32) -> Option<u32> {
        let mut ends =
            self.from(last_line).iter().take_while(|(_, text)| !text.starts_with("parallel"));
        ends.find(|(_, text)| text.starts_with("endparallel")).map(|(number, _)| *number)
    }

    pub fn is_barrier(&self, line: u32) -> bool {
        self.at(line).is_some_and(|text| text.starts_with("barrier"))
    }

    /// The `end do` or the like of the construct that a line belongs to, if it is the next directive.
    pub fn end_of_worksharing(&self, line: u32) -> Option<u32> {
        const ENDS: [&str; 4] = ["enddo", "endsingle", "endsections", "endworkshare"];
        let is_end = |text: &str| ENDS.iter().any(|end| text.starts_with(end));
        let mut later =
            self.from(line).iter().filter(|(number, text)| *number > line || is_end(text));
        later.next().filter(|(_, text)| is_end(text)).map(|(number, _)| *number)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const FIXED_FORM: &str = "      x = 1
C$OMP PARALLEL DEFAULT(SHARED)
C$OMP&  PRIVATE(I)
!$omp do
      do i = 1, 9
      end do
!$OMP END DO
*$omp barrier
!$omp end  parallel
  !$omp parallel do
      do i = 1, 9
      end do
!$omp parallel
!$omp end parallel
";

    #[test]
    fn lines_are_found_whatever_the_case_and_the_line_ends() {
        for source in
            [FIXED_FORM.to_owned(), format!("\u{feff}{}", FIXED_FORM.replace('\n', "\r\n"))]
        {
            let directives = Directives::parse(&source);
            assert_eq!(
                [3, 2, 1].map(|it| directives.start_of_parallel(it)),
                [Some(2), Some(2), None]
            );
            assert_eq!([5, 12].map(|it| directives.end_of_parallel(it)), [Some(9), None]);
            assert_eq!(
                [4, 5, 7, 11].map(|it| directives.end_of_worksharing(it)),
                [Some(7), Some(7), Some(7), None]
            );
            assert_eq!([7, 8].map(|it| directives.is_barrier(it)), [false, true]);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn answers_lie_on_the_right_side(source in "(!|c|\\$omp|é| |parallel|end|do|\n){0,60}", line in 0..9u32) {
            let directives = Directives::parse(&source);
            prop_assert!(directives.start_of_parallel(line).is_none_or(|start| start <= line));
            prop_assert!(directives.end_of_parallel(line).is_none_or(|end| end >= line));
            prop_assert!(directives.end_of_worksharing(line).is_none_or(|end| end >= line));
        }
    }
}
