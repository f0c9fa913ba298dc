//! Adds up a profile. It holds one metric's values at a time, and a few rows.

use tactus_formats::cube::{Profile, Region};

use super::{Caveat, Counts, Error, PathSummary, RegionSummary, Share, Summary};
use crate::class::paradigm;
use crate::ranks::Ranks;
use crate::rows::{add, sum, sum_of_rows};
use crate::thread_time::ThreadTime;
use crate::times::Times;
use crate::{Class, Spread, metrics};

impl Summary {
    /// Summarises a profile.
    pub fn of(profile: &Profile) -> Result<Self, Error> {
        let (definitions, path) = (profile.definitions(), profile.path());
        let time = time_metric(profile).ok_or_else(|| Error::NoTime {
            path: path.into(),
            metrics: definitions.metrics.len(),
        })?;
        let counts = Counts::by_node(profile)?;
        let times = Times::read(profile, time)?;
        let busy = times.within(|_| true);
        let ranks = Ranks::measured(definitions, &busy);
        let thread_time = ThreadTime::of(&times, &ranks, &busy)?;

        let mut sums = Sums::new(&times, &ranks, counts);
        let regions = sums.regions();
        let idle: Vec<_> = thread_time.ranks.iter().map(|rank| rank.idle_time()).collect();
        sums.add_to_class(Class::Idle, sum(&idle), &idle);
        let shares = sums.shares();
        let total_time = shares.iter().fold(0.0, |sum, share| sum + share.time);
        if !total_time.is_finite() || sums.paths.iter().any(|it| !it.inclusive_time.is_finite()) {
            return Err(Error::NotFinite(path.into()));
        }

        let threads = || thread_time.ranks.iter().map(|rank| rank.threads());
        let is_stream = |kind: &str| matches!(kind, "gpu" | "accelerator stream");
        Ok(Self {
            programs: programs(&times),
            ranks: ranks.count(),
            threads: threads().fold(0, u64::saturating_add),
            threads_per_rank: threads().min().unwrap_or(0)..=threads().max().unwrap_or(0),
            device_streams: definitions.locations.iter().filter(|it| is_stream(&it.kind)).count(),
            wall_time: thread_time.ranks.iter().map(|rank| rank.wall_time).fold(0.0, f64::max),
            total_time,
            shares,
            caveats: caveats(&times, &ranks, &thread_time, &regions),
            regions,
            call_paths: sums.paths,
            metrics: metrics::summarise(&times)?,
        })
    }
}

/// Scalasca's remapping adds idle threads to `time`, and keeps what was measured in `execution`.
fn time_metric(profile: &Profile) -> Option<usize> {
    profile.metric("omp_idle_threads").and(profile.metric("execution")).or(profile.metric("time"))
}

struct Sums<'a> {
    times: &'a Times<'a>,
    ranks: &'a Ranks,
    paths: Vec<PathSummary>,
    /// For each class, its time and its time by rank.
    classes: [(f64, Vec<f64>); Class::ALL.len()],
}

impl<'a> Sums<'a> {
    fn new(times: &'a Times, ranks: &'a Ranks, counts: Vec<Counts>) -> Self {
        let mut paths: Vec<_> =
            counts.into_iter().map(|counts| PathSummary { counts, ..<_>::default() }).collect();
        times.for_each_inclusive(|node, row| {
            paths[node].inclusive_time = sum(row);
            paths[node].spread = ranks.spread(&ranks.add_up(row));
        });
        Self { times, ranks, paths, classes: Class::ALL.map(|_| (0.0, vec![0.0; ranks.count()])) }
    }

    fn regions(&mut self) -> Vec<RegionSummary> {
        let definitions = &self.times.profile.definitions().call_nodes;
        let mut nodes: Vec<usize> = (0..definitions.len()).collect();
        nodes.sort_by_key(|&node| definitions[node].region);
        let groups = nodes.chunk_by(|&a, &b| definitions[a].region == definitions[b].region);
        let mut regions: Vec<_> = groups.map(|nodes| self.region(nodes)).collect();
        regions.sort_by(|a, b| b.exclusive_time.total_cmp(&a.exclusive_time));
        regions
    }

    /// Adds up all the nodes of one region, which come in pre-order.
    fn region(&mut self, nodes: &[usize]) -> RegionSummary {
        let (times, profile) = (self.times, self.times.profile);
        let mut region = RegionSummary {
            region: profile.definitions().call_nodes[nodes[0]].region,
            class: Class::of(times.region(nodes[0])),
            counts: Counts::default(),
            exclusive_time: 0.0,
            inclusive_time: 0.0,
            spread: Spread::default(),
        };
        let mut by_location: Option<Vec<f64>> = None;
        let mut outer_visit = 0..0;
        for &node in nodes {
            let (path, row) = (&mut self.paths[node], times.exclusive(node));
            path.exclusive_time = row.as_deref().map_or(0.0, sum);
            if times.is_task_marker(node) {
                continue;
            }
            region.counts.add(path.counts);
            region.exclusive_time += path.exclusive_time;
            if !outer_visit.contains(&node) {
                outer_visit = profile.tree().subtree(node);
                region.inclusive_time += path.inclusive_time;
            }
            by_location = sum_of_rows(by_location, row);
        }
        if let Some(row) = by_location {
            let by_rank = self.ranks.add_up(&row);
            region.spread = self.ranks.spread(&by_rank);
            self.add_to_class(region.class, region.exclusive_time, &by_rank);
        }
        region
    }

    fn add_to_class(&mut self, class: Class, time: f64, by_rank: &[f64]) {
        let (sum, sums) = &mut self.classes[class as usize];
        *sum += time;
        add(sums, by_rank);
    }

    fn shares(&self) -> Vec<Share> {
        let share = |class| {
            let (time, by_rank) = &self.classes[class as usize];
            Share { class, time: *time, spread: self.ranks.spread(by_rank) }
        };
        Class::ALL.map(share).into()
    }
}

fn programs(times: &Times) -> Vec<String> {
    let roots = times.profile.tree().roots().map(|root| times.region(root));
    let mut names: Vec<_> = roots
        .filter(|root| root.paradigm == "measurement" && root.role == "artificial")
        .map(|root| root.name.clone())
        .filter(|name| !["PER PROCESS METRICS", "THREADS", "TASKS"].contains(&name.as_str()))
        .collect();
    names.sort();
    names.dedup();
    names
}

fn caveats(
    times: &Times,
    ranks: &Ranks,
    thread_time: &ThreadTime,
    regions: &[RegionSummary],
) -> Vec<Caveat> {
    let definitions = times.profile.definitions();
    let visited = || regions.iter().map(|summary| &definitions.regions[summary.region]);
    let processes = definitions.location_groups.iter().filter(|group| group.kind == "process");
    let unmeasured = processes.count() - ranks.count();
    let is_collapse = |it: &Region| it.name == "COLLAPSE" && paradigm(it) == "user";
    let candidates = [
        (Caveat::UnmeasuredRanks(unmeasured), unmeasured > 0),
        (Caveat::ClockTicks, times.is_in_ticks()),
        (Caveat::Sampled, visited().any(|region| paradigm(region) == "sampling")),
        (Caveat::AggregatedThreads, thread_time.is_aggregated),
        (Caveat::EstimatedWallTime, thread_time.is_estimated),
        (Caveat::Collapsed, visited().any(is_collapse)),
        (Caveat::RepeatedTasks, times.has_task_root),
    ];
    candidates.into_iter().filter_map(|(caveat, holds)| holds.then_some(caveat)).collect()
}
