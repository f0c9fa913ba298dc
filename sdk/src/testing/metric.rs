//! A host for a metric plugin under test.

use std::sync::LazyLock;
use std::time::Instant;

use crate::Failure;
use crate::metric::{Metric, MetricPlugin, Phase, Reader, Sample, Scope, Synchronicity};

extern "C" fn nanoseconds() -> u64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed().as_nanos() as u64
}

/// Takes a metric plugin through its life, as the only process of a job. Its clock counts
/// nanoseconds. Dropping the host ends the measurement and finishes the plugin.
///
/// See the [crate's example](crate).
pub struct MetricHost<P: MetricPlugin> {
    plugin: P,
    metrics: Vec<Metric>,
    /// The main thread's. None only while the host is made or dropped, or without metrics.
    reader: Option<TestReader>,
    is_measuring: bool,
}

impl<P: MetricPlugin> MetricHost<P> {
    /// Starts the plugin with the words of a user's list, and begins the measurement. Whatever a
    /// real run would warn of is an error.
    pub fn start(tokens: &[&str]) -> Result<Self, Failure> {
        let plugin = P::start(nanoseconds)?;
        let mut host = Self { plugin, metrics: Vec::new(), reader: None, is_measuring: false };
        let schedule = host.plugin.schedule();
        if schedule.synchronicity == Synchronicity::Strict && schedule.scope != Scope::Thread {
            return Err("a strict plugin must have Scope::Thread".into());
        }
        for token in tokens {
            let metrics = host.plugin.metrics(token)?;
            if metrics.is_empty() {
                return Err(format!("'{token}' stands for no metric").into());
            }
            for metric in metrics {
                if host.metrics.iter().all(|known| known.name != metric.name) {
                    host.metrics.push(metric);
                }
            }
        }
        if !host.metrics.is_empty() {
            host.reader = Some(host.new_reader()?);
            host.plugin.synchronize(true, Phase::Begin);
            host.is_measuring = true;
        }
        Ok(host)
    }

    /// The plugin itself.
    pub fn plugin(&self) -> &P {
        &self.plugin
    }

    /// What the words stand for, each once. Values come in this order.
    pub fn metrics(&self) -> &[Metric] {
        &self.metrics
    }

    /// The main thread's reader.
    ///
    /// # Panics
    /// If the list was empty.
    #[track_caller]
    pub fn reader(&mut self) -> &mut TestReader {
        self.reader.as_mut().expect("there is no reader, because no metric was asked for")
    }

    /// Works with another thread's reader, which is made and dropped on that thread.
    pub fn on_new_thread<R: Send>(
        &self,
        work: impl FnOnce(&mut TestReader) -> R + Send,
    ) -> Result<R, Failure> {
        if self.plugin.schedule().scope != Scope::Thread {
            return Err("only with Scope::Thread do other threads get a reader".into());
        }
        let (plugin, metrics) = (&self.plugin, &self.metrics);
        let run = || TestReader::new(plugin, metrics).map(|mut reader| work(&mut reader));
        std::thread::scope(|threads| threads.spawn(run).join())
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }

    /// Ends the measurement. An asynchronous plugin's last samples are taken after this.
    pub fn end(&mut self) {
        if std::mem::take(&mut self.is_measuring) {
            self.plugin.synchronize(true, Phase::End);
        }
    }

    fn new_reader(&self) -> Result<TestReader, Failure> {
        TestReader::new(&self.plugin, &self.metrics)
    }
}

impl<P: MetricPlugin> Drop for MetricHost<P> {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.end();
            self.reader = None;
            self.plugin.finish();
        }
    }
}

/// One thread's reader, with all the metrics added. A method panics if a real run would never
/// call it, given the plugin's [`Synchronicity`].
pub struct TestReader {
    reader: Box<dyn Reader>,
    synchronicity: Synchronicity,
    count: usize,
}

impl TestReader {
    fn new(plugin: &impl MetricPlugin, metrics: &[Metric]) -> Result<Self, Failure> {
        let mut reader = plugin.reader()?;
        metrics.iter().try_for_each(|metric| reader.add(metric))?;
        Ok(Self { reader, synchronicity: plugin.schedule().synchronicity, count: metrics.len() })
    }

    #[track_caller]
    fn require(&self, fitting: &[Synchronicity]) {
        let actual = self.synchronicity;
        assert!(fitting.contains(&actual), "the plugin is {actual:?}, and this is for {fitting:?}");
    }

    /// A strict plugin's raw values, as at an entry or exit.
    #[track_caller]
    pub fn read(&mut self) -> Vec<u64> {
        self.require(&[Synchronicity::Strict]);
        let mut values = vec![0; self.count];
        self.reader.read(&mut values);
        values
    }

    /// An optional plugin's raw values, as at an entry or exit after its least interval.
    #[track_caller]
    pub fn read_optional(&mut self) -> Vec<Option<u64>> {
        self.require(&[Synchronicity::Optional]);
        let mut values = vec![None; self.count];
        self.reader.read_optional(&mut values);
        values
    }

    /// An asynchronous plugin's new samples, for each metric.
    #[track_caller]
    pub fn take_samples(&mut self) -> Vec<Vec<Sample>> {
        self.require(&[Synchronicity::AsyncAtEvents, Synchronicity::Async]);
        (0..self.count).map(|index| self.reader.take_samples(index)).collect()
    }

    /// Whether a metric's values so far were extrapolated.
    pub fn is_scaled(&self, index: usize) -> bool {
        self.reader.is_scaled(index)
    }
}
