//! The functions that the governor switched off, and the call tree without them.
//!
//! Ranks decide alone, and at different times. Once a function has gone, its time is its caller's,
//! and so are its callees. So ranks can be compared only as if it had never been recorded.

use std::collections::HashMap;

use tactus_formats::cube::{ParameterValue, Profile, ReadError, marks};

/// For each region, whether any rank switched it off.
pub(crate) fn switched_off(profile: &Profile) -> Result<Vec<bool>, ReadError> {
    let definitions = profile.definitions();
    let mut went = vec![false; definitions.regions.len()];
    if let Some(metric) = profile.metric(marks::SWITCHED_OFF) {
        let values = profile.values(metric)?;
        for (node, definition) in definitions.call_nodes.iter().enumerate() {
            went[definition.region] |= values.stored_total(node).as_f64() > 0.0;
        }
    }
    Ok(went)
}

/// The call tree as it is on every rank.
pub(crate) struct CommonTree {
    /// By region.
    pub is_switched_off: Vec<bool>,
    /// For each node, the first that has its call path once the functions that went are left out.
    /// For such a function's node that is its caller's.
    pub first_alike: Vec<usize>,
}

impl CommonTree {
    pub fn of(profile: &Profile) -> Result<Self, ReadError> {
        let (nodes, is_switched_off) = (&profile.definitions().call_nodes, switched_off(profile)?);
        let mut first_alike: Vec<_> = (0..nodes.len()).collect();
        if is_switched_off.contains(&true) {
            let mut known = HashMap::new();
            for (node, definition) in nodes.iter().enumerate() {
                let Some(caller) = definition.parent.map(|it| first_alike[it]) else { continue };
                let parameters = definition.parameters.iter().map(|(name, value)| match value {
                    ParameterValue::Numeric(value) | ParameterValue::Text(value) => (name, value),
                });
                let key = (caller, definition.region, parameters.collect::<Vec<_>>());
                first_alike[node] = match is_switched_off[definition.region] {
                    true => caller,
                    false => *known.entry(key).or_insert(node),
                };
            }
        }
        Ok(Self { is_switched_off, first_alike })
    }
}
