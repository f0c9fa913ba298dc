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

const C: &str = "#pragma omp critical (Sum) hint(0)
x++;
  #  pragma omp for \\
     schedule(dynamic)
for (;;) {}
// #pragma omp for

#pragma omp for
";

fn as_saved(source: &str) -> [String; 2] {
    [source.to_owned(), format!("\u{feff}{}", source.replace('\n', "\r\n"))]
}

#[test]
fn fortrans_lines_are_found_whatever_the_case_and_the_line_ends() {
    for source in as_saved(FIXED_FORM) {
        let directives = Directives::parse(&source, true);
        let start = |line| directives.at(line).map(|it| it.first_line);
        assert_eq!([3, 2, 1].map(start), [Some(2), Some(2), None]);
        assert_eq!([3, 5, 12].map(|it| directives.end_of_parallel(it)), [Some(9), Some(9), None]);
        assert_eq!(
            [4, 5, 7, 11].map(|it| directives.end_of_worksharing(it)),
            [Some(7), Some(7), Some(7), None]
        );
        assert_eq!([7, 8].map(|it| directives.is_barrier(it)), [false, true]);
    }
}

#[test]
fn pragmas_are_joined_and_the_nearest_is_found() {
    for source in as_saved(C) {
        let directives = Directives::parse(&source, false);
        assert_eq!(directives.at(1).unwrap().name_of_critical(), Some("Sum"));
        assert_eq!(directives.at(4).unwrap().text, "forschedule(dynamic)");
        let near = |line| directives.near(line, |it| it.starts_with("for")).map(|it| it.first_line);
        assert_eq!([1, 5, 6, 20, 21].map(near), [Some(3), Some(3), Some(8), Some(8), None]);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn answers_lie_on_the_right_side(
        source in "(!|c|\\$omp|#pragma omp|&|\\\\|é| |parallel|end|do|\n){0,60}",
        is_fortran: bool,
        line in 0..9u32,
    ) {
        let directives = Directives::parse(&source, is_fortran);
        prop_assert!(directives.at(line).is_none_or(|it| it.first_line <= line));
        prop_assert!(directives.end_of_parallel(line).is_none_or(|end| end >= line));
        prop_assert!(directives.end_of_worksharing(line).is_none_or(|end| end >= line));
        let near = directives.near(line, |_| true);
        prop_assert!(near.is_none_or(|it| it.first_line <= line + MAX_DISTANCE));
    }
}
