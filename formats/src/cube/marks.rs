//! The attributes by which Tactus says how a metric's values came about.

use super::Metric;

/// Who read a plugin's metric: `thread`, `process`, `host` or `once`.
pub const SCOPE: &str = "Tactus::Scope";
/// What its values are: [`TOTAL`], [`MEAN`] or [`WEIGHT`].
pub const SUMMARY: &str = "Tactus::Summary";
/// On a [`WEIGHT`], the display name and the unit of its mean.
pub const WEIGHT_OF: &str = "Tactus::WeightOf";
/// `true` if values are derived from samples.
pub const ESTIMATE: &str = "Tactus::Estimate";
/// `true` if any location's values were extrapolated.
pub const SCALED: &str = "Tactus::Scaled";
/// `true` if a location adds up threads of which only some had the metric.
pub const PARTIAL: &str = "Tactus::Partial";
/// The [`LocationSet`](super::LocationSet) on which the metric is unknown.
pub const MISSING_ON: &str = "Tactus::MissingOn";

/// Sums over visits.
pub const TOTAL: &str = "total";
/// Means over time, callees included. The next metric is their [`WEIGHT`].
pub const MEAN: &str = "mean";
/// The seconds that the previous metric's means cover.
pub const WEIGHT: &str = "weight";

impl Metric {
    /// The value of an attribute.
    pub fn attribute(&self, key: &str) -> Option<&str> {
        self.attributes.iter().find(|(known, _)| known == key).map(|(_, value)| value.as_str())
    }

    /// Whether an attribute is `true`.
    pub fn is_marked(&self, key: &str) -> bool {
        self.attribute(key) == Some("true")
    }
}
