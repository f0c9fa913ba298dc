//! Adds up a profile, one region at a time.

use std::collections::BTreeMap;

use tactus_formats::cube::{MetricKind, Profile, ReadError, Values, marks};

use super::filtering::{is_filterable, removes};
use super::group::paradigm;
use super::processes::Processes;
use super::scorep_trace::ScorePTrace;
use super::{CostSource, Costs, Group, GroupScore, Plan, RegionScore, Score, TraceModel};
use crate::creator::{Creator, attribute};
use crate::instances::credited_regions;
use crate::{Error, governed};

/// What Score-P 8.4 takes to profile a visit, or to trace it.
const ASSUMED_VISIT_COST: f64 = 150e-9;

impl Score {
    /// Scores a profile.
    pub fn of(profile: &Profile, plan: Plan) -> Result<Self, Error> {
        let (definitions, creator) = (profile.definitions(), Creator::of(profile));
        let (visit_cost, cost_source) = visit_cost(profile, plan);
        let nodes = Nodes::read(profile, plan, visit_cost)?;
        let (groups, went) = (Group::by_region(definitions), governed::switched_off(profile)?);
        let mut order: Vec<usize> = (0..definitions.call_nodes.len()).collect();
        order.sort_by_key(|&node| nodes.credited[node]);

        let (mut whole, mut left) = (Table::default(), Table::default());
        let mut regions = Vec::new();
        for of_region in order.chunk_by(|&a, &b| nodes.credited[a] == nodes.credited[b]) {
            let region = nodes.credited[of_region[0]];
            let (definition, group) = (&definitions.regions[region], groups[region]);
            let is_filterable = is_filterable(definition, group, creator);
            let verdict = plan.filter.map(|it| is_filterable && removes(it, definition, creator));
            let (mut sum, mut is_filtered) = (Sum::default(), None);
            for &node in of_region {
                let Some(mut part) = nodes.sum(node) else { continue };
                part.costs.is_lower_bound = went[region];
                sum.add(&part);
                // Score-P leaves the instances of dynamic regions out of all that a filter touches.
                let own = definitions.call_nodes[node].region;
                if own != region && creator != Creator::Tactus {
                    whole.add(groups[own], &part);
                    continue;
                }
                whole.add(group, &part);
                is_filtered = verdict;
                left.add(if verdict == Some(true) { Group::Filtered } else { group }, &part);
            }
            if sum.costs.visits > 0 || sum.costs.hits > 0 {
                let costs = sum.finished();
                regions.push(RegionScore { region, group, is_filterable, is_filtered, costs });
            }
        }
        if !whole.all.costs.time.is_finite() {
            return Err(Error::NotFinite(profile.path().into()));
        }

        let kept = if plan.filter.is_some() { &left.all } else { &whole.all };
        Ok(Self {
            trace: nodes.model.size(&kept.finished()),
            groups: whole.finished(),
            filtered_groups: plan.filter.map(|_| left.finished()).unwrap_or_default(),
            regions,
            visit_cost,
            cost_source,
            has_hits: nodes.hits.is_some(),
        })
    }
}

fn visit_cost(profile: &Profile, plan: Plan) -> (f64, CostSource) {
    let measured = attribute(profile, marks::VISIT_COST).and_then(|it| it.parse::<f64>().ok());
    match (plan.visit_cost, measured.filter(|&it| it.is_finite() && it > 0.0)) {
        (Some(cost), _) => (cost, CostSource::Given),
        (_, Some(cost)) => (cost, CostSource::Measured),
        _ => (ASSUMED_VISIT_COST, CostSource::Assumed),
    }
}

/// The values of the call nodes.
struct Nodes<'a> {
    profile: &'a Profile,
    processes: Processes,
    time: Values<'a>,
    visits: Values<'a>,
    hits: Option<Values<'a>>,
    /// The region that each counts for.
    credited: Vec<usize>,
    model: Box<dyn TraceModel + 'a>,
    visit_cost: f64,
}

impl<'a> Nodes<'a> {
    fn read(profile: &'a Profile, plan: Plan, visit_cost: f64) -> Result<Self, Error> {
        let definitions = profile.definitions();
        let time = profile.metric("time").ok_or_else(|| Error::no_time(profile))?;
        let values = |name| profile.metric(name).map(|it| profile.values(it)).transpose();
        let hits: Option<Values> = values("hits")?;
        Ok(Self {
            profile,
            processes: Processes::of(definitions),
            time: profile.values(time)?,
            // Old profiles of tuples have only time, whose samples are the visits.
            visits: profile.values(profile.metric("visits").unwrap_or(time))?,
            credited: credited_regions(definitions),
            model: model(profile, plan, hits.is_some())?,
            hits,
            visit_cost,
        })
    }

    /// The node's costs, in the processes that have visited it.
    fn sum(&self, node: usize) -> Option<Sum> {
        let visits = self.processes.counts(Some(&self.visits), node);
        let hits = self.processes.counts(self.hits.as_ref(), node);
        let mut costs = Costs { visits: total(&visits), hits: total(&hits), ..Costs::default() };
        if costs.visits == 0 && costs.hits == 0 {
            return None;
        }
        let time = self.exclusive_time(node);
        let visitors = self.processes.locations().filter(|&(_, it)| visits[it] > 0 || hits[it] > 0);
        costs.time = visitors.fold(0.0, |sum, (location, _)| sum + time[location]);

        let region = self.credited[node];
        if paradigm(&self.profile.definitions().regions[region]) != "sampling" {
            costs.overhead = costs.visits as f64 * self.visit_cost;
        }
        let (of_visit, of_hit) = (self.model.visit(node, region), self.model.hit());
        let bytes = |(visits, hits): (&u64, &u64)| {
            visits.saturating_mul(of_visit).saturating_add(hits.saturating_mul(of_hit))
        };
        let buffers: Vec<_> = visits.iter().zip(&hits).map(bytes).collect();
        costs.bytes = total(&buffers);
        Some(Sum { costs, buffers })
    }

    fn exclusive_time(&self, node: usize) -> Vec<f64> {
        let mut row = vec![0.0; self.profile.definitions().locations.len()];
        self.time.add_stored(node, 1.0, &mut row);
        if self.time.kind() == MetricKind::Inclusive {
            for callee in self.profile.tree().children(node) {
                self.time.add_stored(callee, -1.0, &mut row);
            }
        }
        row
    }
}

fn model<'a>(
    profile: &'a Profile,
    plan: Plan,
    has_hits: bool,
) -> Result<Box<dyn TraceModel + 'a>, ReadError> {
    Ok(Box::new(ScorePTrace::new(profile.definitions(), has_hits, plan.counters)))
}

fn total(counts: &[u64]) -> u64 {
    counts.iter().copied().fold(0, u64::saturating_add)
}

/// Costs that are still being added up.
#[derive(Default)]
struct Sum {
    costs: Costs,
    /// The bytes, by slot.
    buffers: Vec<u64>,
}

impl Sum {
    fn add(&mut self, part: &Self) {
        let costs = &mut self.costs;
        costs.bytes = costs.bytes.saturating_add(part.costs.bytes);
        costs.visits = costs.visits.saturating_add(part.costs.visits);
        costs.hits = costs.hits.saturating_add(part.costs.hits);
        costs.time += part.costs.time;
        costs.overhead += part.costs.overhead;
        costs.is_lower_bound |= part.costs.is_lower_bound;
        self.buffers.resize(part.buffers.len(), 0);
        for (sum, bytes) in self.buffers.iter_mut().zip(&part.buffers) {
            *sum = sum.saturating_add(*bytes);
        }
    }

    fn finished(&self) -> Costs {
        Costs { max_buffer: self.buffers.iter().copied().max().unwrap_or(0), ..self.costs }
    }
}

/// The sums of the groups.
#[derive(Default)]
struct Table {
    /// Without what is filtered.
    all: Sum,
    groups: BTreeMap<Group, Sum>,
}

impl Table {
    fn add(&mut self, group: Group, part: &Sum) {
        self.groups.entry(group).or_default().add(part);
        if group != Group::Filtered {
            self.all.add(part);
        }
    }

    fn finished(&self) -> Vec<GroupScore> {
        let sums = [(&Group::All, &self.all)].into_iter().chain(&self.groups);
        sums.map(|(&group, sum)| GroupScore { group, costs: sum.finished() }).collect()
    }
}
