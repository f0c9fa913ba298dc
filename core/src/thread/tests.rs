use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tactus_sdk::{CallPath, CounterId, EventSet, RegionId, Statistics};

use super::{Rules, State, Thread};
use crate::clock;
use crate::location::{Location, Role};
use crate::tree::{Moment, Node, call_paths};

const PROGRAM: RegionId = RegionId(1000);

fn thread(max_depth: u64) -> Thread<'static> {
    clock::start(true);
    let root = Node::root(PROGRAM);
    let state = State::new(Rules::new(PROGRAM, max_depth, EventSet::NONE), root, None);
    let location = Location::create(Role::Main, root, state);
    // SAFETY: nobody else has this location.
    Thread { location, state: unsafe { &mut *location.state.get() } }
}

fn snapshot(location: &Location) -> Vec<CallPath> {
    call_paths(location.root, Moment { now: clock::now(), seconds_per_tick: 1.0 })
}

#[derive(Clone, Copy, Debug)]
enum Step {
    Call(u32),
    Return,
    /// Leaves so many frames without telling anyone.
    Throw(usize),
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let step = prop_oneof![
        4 => (2000..2003u32).prop_map(Step::Call),
        2 => Just(Step::Return),
        1 => (1..4usize).prop_map(Step::Throw),
    ];
    prop::collection::vec(step, 0..200)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn the_tree_counts_what_a_stack_would(steps in steps(), max_depth in 1..12usize) {
        let mut thread = thread(max_depth as u64);
        let collapse = thread.state.rules.collapse;
        let stack_pointer = |depth: usize| 1_000_000 - 16 * depth;
        let mut stack = vec![PROGRAM];
        let mut expected = BTreeMap::new();
        for step in steps {
            match step {
                Step::Call(region) => {
                    let _ = thread.enter(RegionId(region), stack_pointer(stack.len()));
                    let shown = if stack.len() == max_depth { collapse } else { RegionId(region) };
                    if stack.len() <= max_depth {
                        *expected.entry([&stack[..], &[shown]].concat()).or_insert(0) += 1;
                    }
                    stack.push(RegionId(region));
                    prop_assert_eq!(thread.depth() as usize, stack.len());
                }
                Step::Return if stack.len() > 1 => {
                    stack.pop();
                    thread.unwind(stack_pointer(stack.len()));
                    prop_assert_eq!(thread.innermost_region(), stack[stack.len() - 1]);
                }
                Step::Return => {}
                Step::Throw(frames) => stack.truncate(stack.len().saturating_sub(frames).max(1)),
            }
        }
        thread.exit_all();
        let paths = snapshot(thread.location);
        let mut recorded = BTreeMap::new();
        for path in &paths[1..] {
            let callers = std::iter::successors(Some(path), |it| Some(&paths[it.parent? as usize]));
            let mut regions: Vec<_> = callers.map(|it| it.region).collect();
            regions.reverse();
            recorded.insert(regions, path.visits);
            prop_assert!(!path.open && path.min_time <= path.max_time && path.max_time <= path.time);
        }
        prop_assert_eq!(recorded, expected);
    }
}

#[test]
fn counters_keep_their_statistics_apart() {
    let mut thread = thread(100);
    for (counter, value) in [(0, 3), (1, 1 << 40), (0, 4)] {
        thread.count(CounterId(counter), value);
    }
    let small = Statistics { count: 2, min: 3, max: 4, sum: 7, sum_of_squares: 25.0 };
    let large = 1 << 40;
    let large =
        Statistics { count: 1, min: large, max: large, sum: large, sum_of_squares: 2f64.powi(80) };
    assert_eq!(
        snapshot(thread.location)[0].counters,
        [(CounterId(0), small), (CounterId(1), large)]
    );
}

#[test]
fn a_snapshot_of_a_running_thread_never_counts_time_twice() {
    let mut thread = thread(100);
    let location = thread.location;
    let began = clock::now();
    let done = AtomicBool::new(false);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            let mut visits_before = 0;
            while !done.load(Relaxed) {
                let paths = snapshot(location);
                let elapsed = (clock::now() - began) as f64;
                assert!(paths.iter().all(|path| path.time <= elapsed && path.max_time <= elapsed));
                let visits = paths.iter().map(|path| path.visits).sum();
                assert!(visits >= std::mem::replace(&mut visits_before, visits));
            }
        });
        for step in 0..100_000 {
            let outer = thread.enter(RegionId(2000), 1000);
            let _ = thread.enter(RegionId(2001 + step / 2000), 900);
            thread.exit(outer);
        }
        done.store(true, Relaxed);
    });
    let _ = thread.enter(RegionId(2000), 1000);
    let paths = snapshot(location);
    assert_eq!(
        (paths.len(), paths[1].visits, paths[1].open, paths[2].open),
        (52, 100_001, true, false)
    );
}
