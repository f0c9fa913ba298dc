//! The metrics of each format, and how each gets its value from what a thread measured.

use tactus_formats::cube::write::Value;
use tactus_formats::cube::{Metric, MetricKind, Tuple, ValueType};
use tactus_merge::{Cell, Series};
use tactus_sdk::{Counter, CounterId, RecordedMetric, Statistics};

use crate::layout::Layout;
use crate::plugin_metrics;
use crate::recording::Measures;
use crate::settings::Format;

/// Score-P defines these in every profile, between the times and MPI's bytes.
const ALWAYS_DEFINED: [&str; 4] = ["bytes_put", "bytes_get", "io_bytes_read", "io_bytes_written"];

/// A metric, and its value on a thread's call path if it has one there.
struct Column {
    metric: Metric,
    value: Reading,
}

type Reading = Box<dyn Fn(&Measures) -> Option<Value>>;

/// The process's values, in the order of the metrics' ids.
pub(crate) fn series(
    format: Format,
    counters: &[Counter],
    recorded: &[RecordedMetric],
    layout: &Layout,
) -> Vec<Series> {
    let fill = |Column { metric, value }| {
        let mut cells = Vec::new();
        for &(location, ref thread) in &layout.threads {
            let cell = |(&path, measures)| Some(Cell { path, location, value: value(measures)? });
            cells.extend(thread.paths.iter().filter_map(cell));
        }
        Series { metric, cells, lacking: Default::default() }
    };
    let mut series: Vec<_> = first_columns(format, counters).into_iter().map(fill).collect();
    for (index, metric) in recorded.iter().enumerate() {
        series.extend(plugin_metrics::series(format, index, metric, layout));
    }
    series.extend(last_columns(format, counters).into_iter().map(fill));
    series
}

/// Those that Score-P puts before plugins' metrics.
fn first_columns(format: Format, counters: &[Counter]) -> Vec<Column> {
    let visits = Column::new("visits", "Visits", "occ", "Number of visits");
    let time = Column::new("time", "Time", "sec", "Wall-clock time, summed over threads");
    let min = Column::new("min_time", "Minimum Inclusive Time", "sec", "The shortest visit");
    let max = Column::new("max_time", "Maximum Inclusive Time", "sec", "The longest visit");

    let mut columns = Vec::new();
    if format == Format::ThreadTuple {
        columns.push(visits.across_threads(|path| (path.visits > 0).then_some(path.visits as f64)));
        columns.push(time.across_threads(|path| (path.visits > 0).then_some(path.own_time)));
    } else {
        columns.push(visits.unsigned(|path| Some(path.visits)));
        columns.extend((format == Format::ThreadSum).then(|| threads("num_threads")));
        columns.push(time.double(ValueType::Double, |path| Some(path.time)).inclusive());
        columns.push(min.double(ValueType::MinDouble, |path| Some(path.extremes?.0)));
        columns.push(max.double(ValueType::MaxDouble, |path| Some(path.extremes?.1)));
    }

    let unmeasured =
        ALWAYS_DEFINED.iter().filter(|&name| !counters.iter().any(|it| it.name == *name));
    columns.extend(
        unmeasured
            .map(|name| Column::new(name, name, "bytes", "Not measured").counter(format, None)),
    );
    columns
}

fn last_columns(format: Format, counters: &[Counter]) -> Vec<Column> {
    let mut columns = Vec::new();
    columns.extend((0..).zip(counters).map(|(id, Counter { name, unit, description })| {
        Column::new(name, name, unit, description).counter(format, Some(CounterId(id)))
    }));

    if matches!(format, Format::KeyThreads | Format::ClusterThreads) {
        columns.push(threads("number_of_threads"));
    }
    columns
}

fn threads(name: &str) -> Column {
    Column::new(name, "number of threads", "threads", "Threads that visited the call path")
        .unsigned(|path| Some((path.visits > 0).into()))
}

pub(crate) fn tuple(values: &Statistics) -> Tuple {
    let Statistics { count, min, max, sum, sum_of_squares } = *values;
    Tuple { count, minimum: min as f64, maximum: max as f64, sum: sum as f64, sum_of_squares }
}

impl Column {
    /// An exclusive metric that has no values yet.
    fn new(unique_name: &str, display_name: &str, unit: &str, description: &str) -> Self {
        let metric = Metric {
            parent: None,
            unique_name: unique_name.into(),
            display_name: display_name.into(),
            kind: MetricKind::Exclusive,
            value_type: ValueType::Double,
            unit: unit.into(),
            description: description.into(),
            attributes: Vec::new(),
        };
        Self { metric, value: Box::new(|_| None) }
    }

    fn inclusive(mut self) -> Self {
        self.metric.kind = MetricKind::Inclusive;
        self
    }

    fn with(self, value_type: ValueType, value: Reading) -> Self {
        Self { metric: Metric { value_type, ..self.metric }, value }
    }

    fn unsigned(self, value: impl Fn(&Measures) -> Option<u64> + 'static) -> Self {
        self.with(ValueType::Unsigned(8), Box::new(move |path| value(path).map(Value::Unsigned)))
    }

    fn double(self, of: ValueType, value: impl Fn(&Measures) -> Option<f64> + 'static) -> Self {
        self.with(of, Box::new(move |path| value(path).map(Value::Double)))
    }

    fn tuple(self, value: impl Fn(&Measures) -> Option<Tuple> + 'static) -> Self {
        let boxed = move |path: &Measures| Some(Value::Tuple(Box::new(value(path)?)));
        self.with(ValueType::TauAtomic, Box::new(boxed))
    }

    /// Statistics over the threads of a location, each of which counts as one number.
    fn across_threads(self, value: impl Fn(&Measures) -> Option<f64> + 'static) -> Self {
        self.tuple(move |path| value(path).map(Tuple::of))
    }

    fn counter(self, format: Format, id: Option<CounterId>) -> Self {
        let values = move |path: &Measures| path.counter(id?).copied();
        match format {
            Format::CubeTuple => self.tuple(move |path| Some(tuple(&values(path)?))),
            Format::ThreadTuple => self.across_threads(move |path| Some(values(path)?.sum as f64)),
            _ => self.unsigned(move |path| Some(values(path)?.sum).filter(|&sum| sum > 0)),
        }
    }
}
