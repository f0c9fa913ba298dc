//! Which functions go, once the run is over budget.

use tactus_core::governor::Usage;
use tactus_sdk::RegionId;

use super::budget::Budget;

/// The mean of fewer visits says too little.
const FEWEST_VISITS: u64 = 16;
/// A function must have cost as much as so many bare visits, or it is not worth losing its count.
const LEAST_COST: u64 = 256;
/// Without its function's visit a parameter would land on the caller, and a region that an exception
/// leaves would never end. So a function stays if one in so many of its visits has either.
const VISITS_PER_ANNOTATION: u64 = 16;

/// A function that may be switched off.
#[derive(Clone, Copy, Debug)]
pub(super) struct Candidate {
    pub region: RegionId,
    pub usage: Usage,
    /// Its visits since the last choice.
    pub recent_visits: u64,
}

/// What all functions are judged by. All but the budget are ticks.
#[derive(Clone, Copy, Debug)]
pub(super) struct Terms {
    pub budget: Budget,
    /// A visit without metrics and plugins, and with them.
    pub bare_cost: u64,
    pub visit_cost: u64,
    /// The time since the last choice, for each thread that was busy.
    pub recent_time: u64,
}

impl Terms {
    pub fn is_too_short(&self, usage: Usage, cost: u64) -> bool {
        self.budget.of(usage.ticks) < usage.visits * cost
    }

    fn may_go(&self, usage: Usage) -> bool {
        usage.visits >= FEWEST_VISITS
            && usage.visits > usage.annotations * VISITS_PER_ANNOTATION
            && usage.visits * self.visit_cost >= LEAST_COST * self.bare_cost
            && self.is_too_short(usage, self.visit_cost)
    }

    /// The most visited, until the others cost no more than `allowed`.
    fn dearest(&self, mut candidates: Vec<Candidate>, allowed: u64) -> Vec<Candidate> {
        candidates.sort_by_key(|it| (std::cmp::Reverse(it.recent_visits), it.region));
        let mut left: u64 = candidates.iter().map(|it| it.recent_visits).sum();
        let must_go = |candidate: &Candidate| {
            let is_over = left * self.visit_cost > allowed;
            left -= candidate.recent_visits;
            is_over
        };
        candidates.into_iter().take_while(must_go).collect()
    }
}

/// It aims well below the budget, which long functions and the program's later phases also draw on.
pub(super) fn choose(mut candidates: Vec<Candidate>, terms: Terms) -> Vec<Candidate> {
    candidates.retain(|candidate| terms.may_go(candidate.usage));
    let (last, first) = candidates.into_iter().partition(|it| it.usage.leads_to_landmark);
    let allowed = terms.budget.of(terms.recent_time);
    let chosen = terms.dearest(first, allowed / 8);
    if chosen.is_empty() { terms.dearest(last, allowed / 4) } else { chosen }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const TERMS: Terms =
        Terms { budget: Budget::DEFAULT, bare_cost: 50, visit_cost: 50, recent_time: 100_000_000 };

    fn candidate(id: u32, visits: u64, mean: u64, leads_to_landmark: bool) -> Candidate {
        let usage = Usage { visits, ticks: visits * mean, leads_to_landmark, annotations: 0 };
        Candidate { region: RegionId(id), usage, recent_visits: visits }
    }

    fn chosen(candidates: &[Candidate]) -> Vec<u32> {
        choose(candidates.to_vec(), TERMS).iter().map(|it| it.region.0).collect()
    }

    #[test]
    fn the_hot_and_short_go_and_the_rare_stay() {
        let (hot, rare) = (candidate(0, 90_000, 100, false), candidate(1, 4_000, 100, false));
        let (at_limit, below) =
            (candidate(2, 90_000, 2500, false), candidate(3, 80_000, 2499, false));
        assert_eq!(chosen(&[rare, below, at_limit, hot]), [0, 3]);
    }

    #[test]
    fn those_on_a_path_to_a_landmark_go_last() {
        let (on_path, other) = (candidate(0, 90_000, 100, true), candidate(1, 20_000, 100, false));
        assert_eq!(chosen(&[on_path, other]), [1]);
        assert_eq!(chosen(&[on_path]), [0]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn no_long_function_goes_and_the_short_ones_left_fit_the_budget(
            drawn in prop::collection::vec((256..30_000u64, 1..5000u64, any::<bool>()), 0..60),
        ) {
            let mut left: Vec<_> =
                (0..).zip(drawn).map(|(id, it)| candidate(id, it.0, it.1, it.2)).collect();
            let is_short = |it: &Candidate| it.usage.ticks / it.usage.visits < 2500;
            for _ in 0..2 {
                let gone = choose(left.clone(), TERMS);
                prop_assert!(gone.iter().all(is_short));
                left.retain(|it| gone.iter().all(|other| other.region != it.region));
            }
            let cost: u64 = left.iter().filter(|it| is_short(it)).map(|it| it.usage.visits * 50).sum();
            prop_assert!(cost <= TERMS.budget.of(TERMS.recent_time));
        }
    }
}
