//! The counted metrics of a call path or region.

use tactus_formats::cube::{MetricKind, Profile, ReadError};

/// Exact counts, summed over all locations. One that the profile does not define is `None`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// How often the region was entered.
    pub visits: Option<u64>,
    /// Bytes that MPI calls sent.
    pub bytes_sent: Option<u64>,
    /// Bytes that MPI calls received.
    pub bytes_received: Option<u64>,
}

impl Counts {
    /// The counts of each call node, without those of its callees.
    pub(super) fn by_node(profile: &Profile) -> Result<Vec<Self>, ReadError> {
        let visits = exclusive_totals(profile, "visits")?;
        let sent = exclusive_totals(profile, "bytes_sent")?;
        let received = exclusive_totals(profile, "bytes_received")?;
        let at = |node: usize| Self {
            visits: visits.get(node).copied(),
            bytes_sent: sent.get(node).copied(),
            bytes_received: received.get(node).copied(),
        };
        Ok((0..profile.definitions().call_nodes.len()).map(at).collect())
    }

    pub(super) fn add(&mut self, other: Self) {
        let add = |sum: Option<u64>, part| Some(sum.unwrap_or(0).saturating_add(part?));
        self.visits = add(self.visits, other.visits);
        self.bytes_sent = add(self.bytes_sent, other.bytes_sent);
        self.bytes_received = add(self.bytes_received, other.bytes_received);
    }
}

/// Empty if there is no such metric.
fn exclusive_totals(profile: &Profile, name: &str) -> Result<Vec<u64>, ReadError> {
    let Some(metric) = profile.metric(name) else { return Ok(Vec::new()) };
    let values = profile.values(metric)?;
    let nodes = &profile.definitions().call_nodes;
    let mut totals: Vec<_> = (0..nodes.len()).map(|it| values.stored_total(it).as_u64()).collect();
    if values.kind() == MetricKind::Inclusive {
        // A node's total is still inclusive here, because its children come after it.
        for (node, parent) in nodes.iter().enumerate().flat_map(|(at, it)| Some((at, it.parent?))) {
            totals[parent] = totals[parent].saturating_sub(totals[node]);
        }
    }
    Ok(totals)
}
