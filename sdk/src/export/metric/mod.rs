//! A [`MetricPlugin`] behind Score-P's C interface.

mod counters;
mod entries;
mod readers;

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Mutex, OnceLock, PoisonError, RwLock};

use super::guard::{Guard, lock};
use crate::Failure;
use crate::metric::{Clock, Metric, MetricPlugin, Schedule};
pub use entries::{extension, info};
use readers::Readers;

type Start = fn(Clock) -> Result<Box<dyn MetricPlugin>, Failure>;

/// Gives each exported plugin functions of its own, since C passes them no context.
pub trait Library {
    /// Always the same.
    fn state() -> &'static State;
}

/// All that is known of one exported plugin.
pub struct State {
    guard: Guard,
    start: Start,
    clock: OnceLock<Clock>,
    missed_the_clock: AtomicBool,
    plugin: RwLock<Option<Box<dyn MetricPlugin>>>,
    schedule: OnceLock<Schedule>,
    /// Those that the user asked for.
    metrics: Mutex<Vec<Metric>>,
    readers: Readers,
}

impl State {
    /// `subject` begins each message.
    pub const fn new(subject: &'static str, start: Start) -> Self {
        Self {
            guard: Guard::new(subject),
            start,
            clock: OnceLock::new(),
            missed_the_clock: AtomicBool::new(false),
            plugin: RwLock::new(None),
            schedule: OnceLock::new(),
            metrics: Mutex::new(Vec::new()),
            readers: Readers::new(),
        }
    }

    fn with_plugin<R>(&self, work: impl FnOnce(&dyn MetricPlugin) -> R) -> Option<R> {
        let plugin = self.plugin.read().unwrap_or_else(PoisonError::into_inner);
        self.guard.run(|| plugin.as_deref().map(work))?
    }

    fn start(&self, clock: Clock) {
        match self.guard.run(|| (self.start)(clock).map_err(|failure| failure.to_string())) {
            Some(Ok(it)) => *self.plugin.write().unwrap_or_else(PoisonError::into_inner) = Some(it),
            Some(Err(reason)) => self.guard.fail(&reason),
            None => {}
        }
    }

    /// Starts the plugin, which alone knows it.
    fn schedule(&self, clock: Clock) -> Schedule {
        *self.schedule.get_or_init(|| {
            Guard::silence_panics();
            self.guard.hold_messages();
            self.start(clock);
            self.with_plugin(|plugin| plugin.schedule()).unwrap_or(Schedule::STRICT)
        })
    }

    fn now(&self) -> u64 {
        if let Some(clock) = self.clock.get() {
            return clock();
        }
        self.missed_the_clock.store(true, SeqCst);
        0
    }

    fn initialize(&self) -> bool {
        self.guard.release_messages();
        if let Some(&clock) = self.clock.get().filter(|_| self.missed_the_clock.load(SeqCst)) {
            self.stop();
            self.start(clock);
        }
        !self.guard.has_failed()
    }

    /// Drops everything even after a panic: the host may unload the code of its threads next.
    fn stop(&self) {
        self.guard.run_anyway(|| self.readers.close());
        self.with_plugin(|plugin| plugin.finish());
        let plugin = self.plugin.write().unwrap_or_else(PoisonError::into_inner).take();
        self.guard.run_anyway(|| drop(plugin));
    }

    fn expand(&self, token: &str) -> Vec<Metric> {
        let explain = |failure| self.guard.say(&format!("{failure}; measuring without {token}"));
        let ask = |plugin: &dyn MetricPlugin| match plugin.metrics(token) {
            Ok(none) if none.is_empty() => Err("no metric matches".into()),
            other => other,
        };
        let metrics = self.with_plugin(|plugin| ask(plugin).map_err(explain).ok());
        let metrics = metrics.flatten().unwrap_or_default();
        lock(&self.metrics).extend_from_slice(&metrics);
        metrics
    }

    fn add(&'static self, name: &str) -> Option<i32> {
        let metric = lock(&self.metrics).iter().find(|metric| metric.name == name).cloned()?;
        let schedule = *self.schedule.get()?;
        let explain = |failure| self.guard.say(&format!("{failure}; measuring without {name}"));
        self.with_plugin(|plugin| {
            self.readers.add(plugin, schedule, &metric, &self.guard).map_err(explain).ok()
        })?
    }
}
